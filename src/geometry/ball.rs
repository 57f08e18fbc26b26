//! Centres and radii that grow to enclose rows: what spheres and ellipsoids have in common.

use crate::error::Result;
use crate::numeric::{ROUNDING, are_close, put, put_row, rows_equal_to};
use crate::params::{FRACTION, POSITIVE, Params};
use crate::persist::archive::{Archive, SCALED};
use crate::scaling::{Scaler, Widening};

#[derive(Clone)]
pub(super) struct Balls {
    pub dim: usize,
    pub alpha: f64,
    pub max_radius: f64,
    learning_rate: f64,
    centres: Vec<f64>,
    pub radii: Vec<f64>,
}

impl Balls {
    pub fn from_params(params: &Params, dim: usize, auto_max_radius: f64) -> Result<Self> {
        Ok(Self {
            dim,
            alpha: params.number("alpha", POSITIVE)?,
            max_radius: params.number_or_auto("max_radius", POSITIVE)?.unwrap_or(auto_max_radius),
            learning_rate: params.number("learning_rate", FRACTION)?,
            centres: Vec::new(),
            radii: Vec::new(),
        })
    }

    pub fn centre(&self, category: usize) -> &[f64] {
        &self.centres[category * self.dim..][..self.dim]
    }

    pub fn twins(&self, x: &[f64]) -> Vec<usize> {
        rows_equal_to(&self.centres, x)
            .filter(|&category| self.radii[category] <= ROUNDING)
            .collect()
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

    /// A ball cannot stretch along one feature, so its radius follows their root mean square.
    pub fn widen(&mut self, widening: &Widening) {
        self.centres.chunks_exact_mut(self.dim).for_each(|centre| widening.move_point(centre));
        let squares =
            (0..self.dim).map(|column| widening.stretch(column) * widening.stretch(column));
        let stretch = (squares.sum::<f64>() / self.dim as f64).sqrt();
        self.radii.iter_mut().for_each(|radius| *radius *= stretch);
    }

    pub fn write(&self, archive: &mut Archive) {
        archive.put_floats("centers", &[self.radii.len(), self.dim], self.centres.clone());
        archive.put_floats("radii", &[self.radii.len()], self.radii.clone());
    }

    pub fn read(&mut self, archive: &mut Archive) -> Result<()> {
        let len = archive.rows("radii")?;
        self.centres = archive.floats("centers", &[len, self.dim], SCALED)?;
        self.radii = archive.floats("radii", &[len], 0.0..=self.max_radius)?;
        Ok(())
    }

    /// Writes the centres, and `share` of each radius in every feature's units.
    pub fn export(&self, scaler: &Scaler, share: f64, archive: &mut Archive) {
        let shape = [self.radii.len(), self.dim];
        archive.put_floats("centers", &shape, scaler.positions(self.centres.iter().copied()));
        let radii =
            self.radii.iter().flat_map(|r| (0..self.dim).map(move |i| scaler.length(i, share * r)));
        archive.put_floats("radii", &shape, radii);
    }
}
