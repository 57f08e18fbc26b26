//! A mesh as tensors: for the model file, and for the user.

use super::mesh::{Cell, Corners, Mesh};
use super::points::Role;
use crate::error::Result;
use crate::eviction::Usage;
use crate::persist::archive::{ANY_COUNT, Archive, SCALED, consistent, inconsistent};
use crate::scaling::Scaler;

impl Mesh {
    /// Points are written by age, so that the file does not depend on their ids.
    pub fn write(&self, archive: &mut Archive) {
        let (dim, ids) = (self.axes.len(), self.points.by_age());
        let mut rows = vec![0; ids.iter().max().map_or(0, |id| id + 1)];
        ids.iter().enumerate().for_each(|(row, &id)| rows[id] = row as u64);
        let (points, cells) = (ids.iter().map(|&id| &self.points[id]), self.cells.iter());
        archive.put_counts("clock", &[], [self.clock]);
        archive.put_floats("origin", &[self.origin.len()], self.origin.clone());
        archive.put_counts("axes", &[dim], self.axes.iter().map(|&axis| axis as u64));
        archive.put_floats(
            "points",
            &[ids.len(), dim],
            points.clone().flat_map(|point| point.coordinates.clone()),
        );
        archive.put_counts(
            "point_classes",
            &[ids.len()],
            points.clone().map(|point| point.class as u64),
        );
        archive.write_section("point", |section| {
            Usage::write_all(points.map(|point| point.usage), section)
        });
        archive.put_counts(
            "loose",
            &[self.points.loose().len()],
            self.points.loose().iter().map(|&id| rows[id]),
        );
        archive.put_counts(
            "corners",
            &[cells.len(), dim + 1],
            cells.clone().flat_map(|cell| &cell.corners).map(|&id| rows[id]),
        );
        archive.put_counts("polytopes", &[cells.len()], cells.clone().map(|cell| cell.polytope));
        archive.write_section("simplex", |section| {
            Usage::write_all(cells.map(|cell| cell.usage), section)
        });
    }

    pub fn read(&mut self, archive: &mut Archive, n_classes: usize) -> Result<()> {
        let (n_features, dim) = (self.origin.len(), archive.rows("axes")?);
        let axes = archive.counts("axes", &[dim], n_features as u64)?;
        consistent(axes.is_sorted_by(|a, b| a < b), "axes")?;
        let origin = archive.floats("origin", &[n_features], SCALED)?;
        *self = Self::on_axes(
            origin,
            axes.into_iter().map(|axis| axis as usize).collect(),
            self.max_dim,
            self.counts_loose,
        );
        self.clock = archive.count("clock")?;
        self.read_points(archive, n_classes)?;
        self.read_cells(archive)?;
        let n_loose = archive.rows("loose")?;
        for id in archive.counts("loose", &[n_loose], self.points.len() as u64)? {
            consistent(self.points[id as usize].role == Role::Inner, "loose")?;
            self.points.make_loose(id as usize);
        }
        consistent(!self.counts_loose || self.n_categories() > 0, "loose")
    }

    fn read_points(&mut self, archive: &mut Archive, n_classes: usize) -> Result<()> {
        let (len, dim) = (archive.rows("point_classes")?, self.axes.len());
        let classes = archive.counts("point_classes", &[len], n_classes as u64)?;
        let coordinates = archive.floats("points", &[len, dim], SCALED)?;
        for (row, usage) in
            Usage::read_all(&mut archive.section("point"), len)?.into_iter().enumerate()
        {
            self.points.add(coordinates[row * dim..][..dim].to_vec(), classes[row] as usize, usage);
        }
        Ok(())
    }

    fn read_cells(&mut self, archive: &mut Archive) -> Result<()> {
        let (len, width) = (archive.rows("polytopes")?, self.axes.len() + 1);
        consistent(len == 0 || self.builds_simplexes(), "polytopes")?;
        let polytopes = archive.counts("polytopes", &[len], ANY_COUNT)?;
        let corners = archive.counts("corners", &[len, width], self.points.len() as u64)?;
        let usages = Usage::read_all(&mut archive.section("simplex"), len)?;
        for ((corners, polytope), usage) in corners.chunks_exact(width).zip(polytopes).zip(usages) {
            let corners: Corners = corners.iter().map(|&id| id as usize).collect();
            let shape = self.shape_of(&corners).ok_or_else(|| inconsistent("corners"))?;
            self.add_cell(Cell {
                shape,
                class: self.points[corners[0]].class,
                corners,
                polytope,
                usage,
            });
        }
        Ok(())
    }

    /// Writes the sections `simplexes` and, where they are categories, `loose_points`.
    pub fn export(&self, scaler: &Scaler, archive: &mut Archive) {
        let (cells, n_features) = (self.cells.iter(), self.origin.len());
        let dim = if self.builds_simplexes() { self.axes.len() } else { 0 };
        archive.write_section("simplexes", |section| {
            let vertices = cells
                .clone()
                .flat_map(|cell| cell.shape.vertices())
                .flat_map(|vertex| self.lift(vertex));
            section.put_counts("dim", &[], [dim as u64]);
            section.put_floats(
                "vertices",
                &[cells.len(), self.axes.len() + 1, n_features],
                scaler.positions(vertices),
            );
            section.put_counts(
                "labels",
                &[cells.len()],
                cells.clone().map(|cell| cell.class as u64),
            );
            section.put_counts("polytope", &[cells.len()], cells.clone().map(|cell| cell.polytope));
            section.put_counts(
                "support",
                &[cells.len()],
                cells.clone().map(|cell| cell.usage.hits),
            );
        });
        if self.counts_loose {
            let loose = self.points.loose().iter().map(|&id| &self.points[id]);
            archive.write_section("loose_points", |section| {
                let rows = loose.clone().flat_map(|point| self.lift(&point.coordinates));
                section.put_floats("points", &[loose.len(), n_features], scaler.positions(rows));
                section.put_counts(
                    "labels",
                    &[loose.len()],
                    loose.clone().map(|point| point.class as u64),
                );
                section.put_counts(
                    "support",
                    &[loose.len()],
                    loose.clone().map(|point| point.usage.hits),
                );
            });
        }
    }
}
