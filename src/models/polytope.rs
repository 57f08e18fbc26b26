//! Polytope ARTMAP (Amorim, Fernández Delgado and Barro, 2007), reconstructed from the account
//! of Liao and Wu.

use super::Built;
use crate::error::Result;
use crate::geometry::Query;
use crate::geometry::simplex::{Mesh, Neighbour};
use crate::limits::MAX_SIMPLEX_DIM;
use crate::monitor::Monitor;
use crate::network::{Network, Online, Probe, Reader, TrainingSet, fit_by_epochs};
use crate::params::Params;
use crate::persist::archive::Archive;
use crate::readout::{RIVALS, grade};
use crate::scaling::{Scaler, Widening};

#[derive(Clone)]
struct Polytope {
    mesh: Mesh,
    max_categories: usize,
}

pub(super) fn mesh(params: &Params, dim: usize, counts_loose: bool) -> Result<Mesh> {
    Ok(Mesh::new(dim, params.integer("max_simplex_dim", 0..=MAX_SIMPLEX_DIM)?, counts_loose))
}

pub(super) fn polytope_artmap(params: &Params, dim: usize) -> Built {
    Ok(Box::new(Polytope {
        mesh: mesh(params, dim, true)?,
        max_categories: params.limit("max_categories")?,
    }))
}

impl Polytope {
    /// Eq. 1 and 2: the choice falls with distance, so the nearest category wins for any γ.
    fn winner(&self, x: &[f64]) -> Neighbour {
        let out_of_reach = Neighbour { index: 0, class: 0, distance: f64::MAX };
        self.admitted_winner(x, &|_, _| true).unwrap_or(out_of_reach)
    }

    fn admitted_winner(
        &self,
        x: &[f64],
        admit: &dyn Fn(usize, usize) -> bool,
    ) -> Option<Neighbour> {
        self.best_supported(self.mesh.nearest(x, 1, admit).pop()?, admit)
    }

    /// Among loose points at one place, support decides.
    fn best_supported(
        &self,
        nearest: Neighbour,
        admit: &dyn Fn(usize, usize) -> bool,
    ) -> Option<Neighbour> {
        let identical = self.mesh.with_identical(nearest, admit).into_iter();
        identical.rev().max_by_key(|entry| entry.1).map(|entry| entry.0)
    }
}

impl Reader for Polytope {
    fn probabilities(&self, x: &[f64], _query: &mut Query, evidence: &mut [f64]) -> usize {
        let rivals = self.mesh.nearest(x, RIVALS, &|_, _| true);
        // Over the cube's diagonal, a distance is on the scale of the other shapes' costs.
        let diagonal = (x.len() as f64).sqrt();
        let graded = rivals.iter().map(|&rival| {
            let identical = self.mesh.with_identical(rival, &|_, _| true).into_iter();
            let shares = identical.map(|(point, rows)| (point.class, rows as f64));
            (rival.distance / diagonal, shares.collect())
        });
        grade(graded, evidence);
        let winner = rivals.first().and_then(|&first| self.best_supported(first, &|_, _| true));
        winner.map_or(0, |winner| winner.class)
    }

    fn predict(&self, x: &[f64], _query: &mut Query, _evidence: &mut [f64]) -> usize {
        self.winner(x).class
    }

    /// Abstains farther from every category than the nearby points are from one another.
    fn recognise(&self, probe: Probe, query: &mut Query, _evidence: &mut [f64]) -> Option<usize> {
        let is_near =
            -self.familiarity(probe.unclipped, query) <= self.mesh.spacing_near(probe.unclipped);
        is_near.then(|| self.winner(probe.clipped).class)
    }

    fn familiarity(&self, unclipped: &[f64], _query: &mut Query) -> f64 {
        -libm::hypot(self.winner(unclipped).distance, self.mesh.offset(unclipped))
    }

    fn strongest(
        &self,
        x: &[f64],
        _query: &mut Query,
        admit: &dyn Fn(usize, usize) -> bool,
    ) -> Option<usize> {
        self.admitted_winner(x, admit).map(|winner| winner.index)
    }
}

impl Online for Polytope {
    fn learn(&mut self, x: &[f64], class: usize, _query: &mut Query) -> bool {
        self.mesh.learn(x, class);
        self.mesh.trim(self.max_categories, self.max_categories);
        true
    }

    fn widen(&mut self, widening: &Widening) {
        self.mesh.widen(widening);
    }

    fn relabel(&mut self, new_classes: &[usize]) {
        self.mesh.relabel(new_classes);
    }
}

impl Network for Polytope {
    fn n_categories(&self) -> usize {
        self.mesh.n_categories()
    }

    fn numbers(&self) -> usize {
        self.mesh.numbers()
    }

    fn reader(&self) -> &dyn Reader {
        self
    }

    fn online(&mut self) -> Option<&mut dyn Online> {
        Some(self)
    }

    fn fit(&mut self, data: TrainingSet, monitor: &mut Monitor) -> Result<usize> {
        fit_by_epochs(self, data, 1, monitor, |_| {})
    }

    fn write(&self, archive: &mut Archive) {
        self.mesh.write(archive);
    }

    fn read(&mut self, archive: &mut Archive, n_classes: usize) -> Result<()> {
        self.mesh.read(archive, n_classes)
    }

    fn export(&self, scaler: &Scaler, archive: &mut Archive) {
        self.mesh.export(scaler, archive);
    }
}
