//! A mesh as tensors: for the model file, and for the user.

use std::rc::Rc;

use super::mesh::{Cell, Corners, Mesh};
use super::points::Role;
use crate::error::Result;
use crate::geometry::eviction::Usage;
use crate::geometry::layer::{Layer, Quantity};
use crate::tensors::{ANY_COUNT, Reader, SCALED, Writer, consistent, inconsistent};

impl Mesh {
    /// Points are written by age, so that the file does not depend on their ids.
    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        let (dim, ids) = (self.axes.len(), Rc::new(self.points.by_age()));
        let mut rows = vec![0; ids.iter().max().map_or(0, |id| id + 1)];
        ids.iter().enumerate().for_each(|(row, &id)| rows[id] = row as u64);
        let rows = Rc::new(rows);
        let row_of = move |&id: &usize| rows[id];
        let points = (0..ids.len()).map(move |row| &self.points[ids[row]]);
        let (cells, loose) = (self.cells.iter(), self.points.loose());
        out.count("clock", self.clock);
        out.vector("origin", &self.origin);
        out.indices("axes", &self.axes);
        let coordinates = points.clone().flat_map(|point| &point.coordinates).copied();
        out.floats("points", &[points.len(), dim], coordinates);
        out.counts("point_classes", &[points.len()], points.clone().map(|p| p.class as u64));
        out.section("point", |out| Usage::write_all(points.map(|point| point.usage), out));
        out.counts("loose", &[loose.len()], loose.iter().map(row_of.clone()));
        let corners = cells.clone().flat_map(|cell| &cell.corners).map(row_of);
        out.counts("corners", &[cells.len(), dim + 1], corners);
        out.counts("polytopes", &[cells.len()], cells.clone().map(|cell| cell.polytope));
        out.section("simplex", |out| Usage::write_all(cells.map(|cell| cell.usage), out));
    }

    pub fn read(&mut self, saved: &mut Reader, n_classes: usize) -> Result<()> {
        let axes = saved.indices("axes", self.origin.len())?;
        consistent(axes.is_sorted_by(|a, b| a < b), "axes")?;
        let origin = saved.floats("origin", &[self.origin.len()], SCALED)?;
        *self = Self::on_axes(origin, axes, self.policy);
        self.clock = saved.count("clock")?;
        self.read_points(saved, n_classes)?;
        self.read_cells(saved)?;
        for id in saved.indices("loose", self.points.len())? {
            consistent(self.points[id].role == Role::Inner, "loose")?;
            self.points.make_loose(id);
        }
        Ok(())
    }

    fn read_points(&mut self, saved: &mut Reader, n_classes: usize) -> Result<()> {
        let (len, dim) = (saved.rows("point_classes")?, self.axes.len());
        let classes = saved.counts("point_classes", &[len], n_classes as u64)?;
        let coordinates = saved.floats("points", &[len, dim], SCALED)?;
        for (row, usage) in
            saved.section("point", |saved| Usage::read_all(saved, len))?.into_iter().enumerate()
        {
            self.points.add(coordinates[row * dim..][..dim].to_vec(), classes[row] as usize, usage);
        }
        Ok(())
    }

    fn read_cells(&mut self, saved: &mut Reader) -> Result<()> {
        let (len, width) = (saved.rows("polytopes")?, self.axes.len() + 1);
        consistent(len == 0 || self.builds_simplexes(), "polytopes")?;
        let polytopes = saved.counts("polytopes", &[len], ANY_COUNT)?;
        let corners = saved.counts("corners", &[len, width], self.points.len() as u64)?;
        let usages = saved.section("simplex", |saved| Usage::read_all(saved, len))?;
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

    /// The simplexes and, where they are categories, the loose points.
    pub fn export(&self) -> Vec<Layer> {
        let (cells, dim) = (self.cells.iter(), self.origin.len());
        let vertices = cells.clone().flat_map(|cell| cell.shape.vertices());
        let shape = [cells.len(), self.axes.len() + 1, dim];
        let simplexes = Layer::new("simplexes")
            .counts("dim", [if self.builds_simplexes() { self.axes.len() as u64 } else { 0 }])
            .floats("vertices", Quantity::Position, &shape, vertices.flat_map(|v| self.lift(v)))
            .counts("labels", cells.clone().map(|cell| cell.class as u64))
            .counts("polytope", cells.clone().map(|cell| cell.polytope))
            .counts("support", cells.map(|cell| cell.usage.hits));
        if !self.policy.counts_loose {
            return vec![simplexes];
        }
        let loose = self.points.loose().iter().map(|&id| &self.points[id]);
        let rows = loose.clone().flat_map(|point| self.lift(&point.coordinates));
        let loose = Layer::new("loose_points")
            .floats("points", Quantity::Position, &[loose.len(), dim], rows)
            .counts("labels", loose.clone().map(|point| point.class as u64))
            .counts("support", loose.map(|point| point.usage.hits));
        vec![simplexes, loose]
    }
}
