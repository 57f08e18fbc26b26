//! Centres and radii that grow to enclose rows: what spheres and ellipsoids have in common.

use super::CENTRE_COST;
use super::layer::{Layer, Quantity};
use super::space::AxisMap;
use super::tile_index::Key;
use crate::error::Result;
use crate::numeric::{ROUNDING, are_close, put, put_row, swap_remove_row, widened};
use crate::tensors::{Reader, SCALED, Writer};

#[derive(Clone, Copy)]
pub(crate) struct BallSettings {
    pub alpha: f64,
    pub learning_rate: f64,
    pub max_radius: f64,
}

/// Groups are split by radius as well as by place: one large ball makes its group hard to rule out.
const RADIUS_WEIGHT: f64 = 4.0;

/// See [`Shape::outline`](super::tile_index::Shape::outline).
pub(super) fn outline(centre: &[f64], radius: f64) -> Key {
    let corners = centre.iter().map(|at| at - radius).chain(centre.iter().map(|at| -at - radius));
    corners.chain([RADIUS_WEIGHT * radius]).collect()
}

/// The highest choice and match of balls whose surfaces are at least so far away, where `limit`
/// is the R̄ of spheres or the D of ellipsoids.
pub(super) fn highest(squares: impl Iterator<Item = f64>, limit: f64, alpha: f64) -> (f64, f64) {
    let gap = squares.sum::<f64>().sqrt();
    ((limit - gap) / (limit + alpha), 1.0 - gap / limit)
}

#[derive(Clone)]
pub(super) struct Balls {
    pub dim: usize,
    pub max_radius: f64,
    learning_rate: f64,
    centres: Vec<f64>,
    pub radii: Vec<f64>,
}

impl Balls {
    pub fn new(dim: usize, BallSettings { learning_rate, max_radius, .. }: BallSettings) -> Self {
        Self { dim, max_radius, learning_rate, centres: Vec::new(), radii: Vec::new() }
    }

    pub fn centre(&self, category: usize) -> &[f64] {
        &self.centres[category * self.dim..][..self.dim]
    }

    /// See [`Geometry::closeness`](super::Geometry::closeness).
    pub fn closeness(&self, category: usize, x: &[f64]) -> f64 {
        let distance = crate::numeric::distance(x, self.centre(category));
        -((distance - self.radii[category]).max(0.0) + CENTRE_COST * distance) / self.max_radius
    }

    pub fn is_duplicate(&self, category: usize, x: &[f64]) -> bool {
        self.radii[category] <= ROUNDING && are_close(self.centre(category), x)
    }

    pub fn are_identical(&self, first: usize, second: usize) -> bool {
        self.radii[first].max(self.radii[second]) <= ROUNDING
            && are_close(self.centre(first), self.centre(second))
    }

    /// Grows towards a row at `distance`. At rate 1 the far side stays and the near one reaches it.
    pub fn enclose(&mut self, category: usize, x: &[f64], distance: f64) -> bool {
        let (radius, step) = (self.radii[category], self.learning_rate / 2.0);
        if distance <= radius {
            return false;
        }
        for (centre, x) in self.centres[category * self.dim..].iter_mut().zip(x) {
            *centre += step * (x - *centre) * (1.0 - radius / distance);
        }
        self.radii[category] = (radius + step * (distance - radius)).min(self.max_radius);
        // The row that set the radius lies on the surface only up to rounding.
        distance > radius * (1.0 + 1e-12)
    }

    pub fn commit(&mut self, slot: usize, x: &[f64]) {
        put_row(&mut self.centres, slot, x);
        put(&mut self.radii, slot, 0.0);
    }

    pub fn remove(&mut self, category: usize) {
        swap_remove_row(&mut self.centres, category, self.dim);
        self.radii.swap_remove(category);
    }

    pub fn append(&mut self, other: &Self) {
        self.centres.extend(&other.centres);
        // An automatic limit shrinks with the space.
        self.radii.extend(other.radii.iter().map(|radius| radius.min(self.max_radius)));
    }

    /// A ball cannot stretch along one axis, so its radius follows their root mean square.
    pub fn follow(&mut self, axis_map: &dyn AxisMap, added: &[f64]) {
        for (centre, radius) in self.centres.chunks_exact_mut(self.dim).zip(&mut self.radii) {
            *radius = (*radius * axis_map.mean_square_stretch(centre).sqrt()).min(self.max_radius);
            axis_map.move_point(centre);
        }
        self.centres = widened(&self.centres, self.dim, added);
        self.dim += added.len();
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.matrix("centers", &self.centres, self.dim);
        out.vector("radii", &self.radii);
    }

    pub fn read(&mut self, saved: &mut Reader) -> Result<()> {
        let len = saved.rows("radii")?;
        self.centres = saved.floats("centers", &[len, self.dim], SCALED)?;
        self.radii = saved.floats("radii", &[len], 0.0..=f64::MAX)?;
        self.radii.iter_mut().for_each(|radius| *radius = radius.min(self.max_radius));
        Ok(())
    }

    /// The centres, and `share` of each radius along every axis.
    pub fn export(&self, name: &'static str, share: f64) -> Layer {
        let shape = [self.radii.len(), self.dim];
        let radii =
            self.radii.iter().flat_map(|radius| std::iter::repeat_n(share * radius, self.dim));
        Layer::new(name)
            .floats("centers", Quantity::Position, &shape, self.centres.iter().copied())
            .floats("radii", Quantity::Length, &shape, radii)
    }
}
