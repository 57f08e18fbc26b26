//! Bayesian Polytope ARTMAP (Liao and Wu): both layers learn every row. A simplex answers for
//! the rows inside it, and the Gaussians for the rest (eq. 7).

use super::bayesian::{BayesianArtmap, bayesian_layer};
use super::{Built, polytope};
use crate::error::Result;
use crate::geometry::{Query, simplex::Mesh};
use crate::limits::MAX_COUNT;
use crate::monitor::Monitor;
use crate::network::{Network, Online, Probe, Reader, TrainingSet, fit_by_epochs};
use crate::params::Params;
use crate::persist::archive::Archive;
use crate::scaling::{Scaler, Widening};

#[derive(Clone)]
struct BayesianPolytope {
    gaussians: BayesianArtmap,
    mesh: Mesh,
    min_support: u64,
}

pub(super) fn bayesian_polytope_artmap(params: &Params, dim: usize) -> Built {
    Ok(Box::new(BayesianPolytope {
        gaussians: bayesian_layer(params, dim)?,
        mesh: polytope::mesh(params, dim, false)?,
        min_support: params.integer("min_support", 0..=MAX_COUNT)? as u64,
    }))
}

impl BayesianPolytope {
    fn simplex_class(&self, x: &[f64]) -> Option<usize> {
        self.mesh.containing(x, self.min_support).next().map(|(_, class)| class)
    }
}

impl Reader for BayesianPolytope {
    /// Inside a simplex, half of the probability is its class's and the Gaussians share the rest.
    fn probabilities(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize {
        let gaussian_class = self.gaussians.probabilities(x, query, evidence);
        let Some(class) = self.simplex_class(x) else { return gaussian_class };
        evidence[class] += 1.0;
        evidence.iter_mut().for_each(|value| *value /= 2.0);
        class
    }

    fn predict(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize {
        self.simplex_class(x).unwrap_or_else(|| self.gaussians.predict(x, query, evidence))
    }

    fn recognise(&self, probe: Probe, query: &mut Query, evidence: &mut [f64]) -> Option<usize> {
        let inside = self
            .simplex_class(probe.unclipped)
            .filter(|_| self.mesh.offset(probe.unclipped) == 0.0);
        inside.or_else(|| {
            let gaussian_class = self.gaussians.recognise(probe, query, evidence)?;
            Some(self.simplex_class(probe.clipped).unwrap_or(gaussian_class))
        })
    }

    fn familiarity(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        self.gaussians.familiarity(unclipped, query)
    }

    /// The Gaussians are numbered first, then the simplexes.
    fn strongest(
        &self,
        x: &[f64],
        query: &mut Query,
        admit: &dyn Fn(usize, usize) -> bool,
    ) -> Option<usize> {
        let mut simplexes = self
            .mesh
            .containing(x, self.min_support)
            .map(|(i, class)| (self.gaussians.n_categories() + i, class));
        let simplex = simplexes.find(|&(index, class)| admit(index, class));
        simplex.map(|(index, _)| index).or_else(|| self.gaussians.strongest(x, query, admit))
    }
}

impl Online for BayesianPolytope {
    /// The Gaussians have first call on `max_categories`, since they can answer everywhere.
    fn learn(&mut self, x: &[f64], class: usize, query: &mut Query) -> bool {
        self.gaussians.learn(x, class, query);
        self.mesh.learn(x, class);
        let limit = self.gaussians.categories.rules.max_categories;
        self.mesh.trim(limit, limit.saturating_sub(self.gaussians.n_categories()));
        true
    }

    fn widen(&mut self, widening: &Widening) {
        self.gaussians.widen(widening);
        self.mesh.widen(widening);
    }

    fn relabel(&mut self, new_classes: &[usize]) {
        self.gaussians.relabel(new_classes);
        self.mesh.relabel(new_classes);
    }
}

impl Network for BayesianPolytope {
    fn n_categories(&self) -> usize {
        self.gaussians.n_categories() + self.mesh.n_categories()
    }

    fn numbers(&self) -> usize {
        self.gaussians.numbers() + self.mesh.numbers()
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

    fn is_scale_sensitive(&self) -> bool {
        self.gaussians.is_scale_sensitive()
    }

    fn needs_spread(&self) -> bool {
        self.gaussians.needs_spread()
    }

    fn calibrate(&mut self, spread: f64) {
        self.gaussians.calibrate(spread);
    }

    fn settle(&mut self) -> bool {
        self.gaussians.settle()
    }

    fn write(&self, archive: &mut Archive) {
        self.gaussians.write(archive);
        archive.write_section("mesh", |section| self.mesh.write(section));
    }

    fn read(&mut self, archive: &mut Archive, n_classes: usize) -> Result<()> {
        self.gaussians.read(archive, n_classes)?;
        self.mesh.read(&mut archive.section("mesh"), n_classes)
    }

    fn export(&self, scaler: &Scaler, archive: &mut Archive) {
        self.gaussians.export(scaler, archive);
        self.mesh.export(scaler, archive);
    }
}
