//! Bayesian Polytope ARTMAP (Liao and Wu): both layers learn every row. A simplex answers for
//! the rows inside it, and the Gaussians for the rest (eq. 7).

use std::any::Any;

use super::bayesian::{BayesianArtmap, BayesianLayer, FORM, VOLUME, VOLUME_TEST, VolumeTest};
use super::builder::{Built, EncoderNeeds, Limits, NetworkBuilder};
use super::polytope::{GROWTH, SIMPLEX_DIM};
use crate::art::categories::{Dropped, Learned};
use crate::art::familiarity::Neighbourhood;
use crate::art::network::{
    Answers, CategoryFilter, FitObserver, Network, NoveltyInput, Online, fit_by_epochs,
    of_same_kind,
};
use crate::art::training::{Example, TrainingSet};
use crate::art::workspace::Workspace;
use crate::data::rows::Rows;
use crate::error::Result;
use crate::geometry::simplex::{Growth, Mesh, Policy};
use crate::geometry::space::{Change, Space};
use crate::geometry::{Offsets, Query, gaussian::Form, layer::Layer};
use crate::params::constraints::{
    AUTO_OR_FRACTION, AUTO_OR_NON_NEGATIVE, AUTO_OR_POSITIVE, Constraint, UNIT,
};
use crate::params::{Setting, parameters};
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer};

parameters! {
    /// Bayesian Polytope ARTMAP: the simplexes of [`PolytopeArtmap`](super::PolytopeArtmap) where
    /// one class is alone, and the Gaussians of [`BayesianArtmap`] elsewhere.
    pub struct BayesianPolytopeArtmap {
        /// A simplex decides only once this many rows have fallen inside it. 0 is the paper's rule.
        adjustable min_support: u64 = 1, Constraint::any("an integer of at least 0");
        fixed max_simplex_dim: usize = 6, SIMPLEX_DIM;
        fixed growth: Growth = Growth::Single, GROWTH;
        fixed category_width: Setting = Setting::Auto, AUTO_OR_POSITIVE;
        fixed max_hypervolume: Option<f64> = None, VOLUME;
        fixed initial_variance_ratio: Setting = Setting::Auto, AUTO_OR_FRACTION;
        adjustable min_class_probability: f64 = 1.0, UNIT;
        adjustable smoothing: Setting = Setting::Auto, AUTO_OR_NON_NEGATIVE;
        fixed covariance: Form = Form::Diagonal, FORM;
        fixed volume_test: VolumeTest = VolumeTest::Smoothed, VOLUME_TEST;
    }
}

impl BayesianPolytopeArtmap {
    fn bayesian(&self) -> BayesianArtmap {
        BayesianArtmap {
            category_width: self.category_width,
            max_hypervolume: self.max_hypervolume,
            initial_variance_ratio: self.initial_variance_ratio,
            min_class_probability: self.min_class_probability,
            smoothing: self.smoothing,
            covariance: self.covariance,
            volume_test: self.volume_test,
        }
    }
}

impl NetworkBuilder for BayesianPolytopeArtmap {
    fn network(&self, space: Space, limits: Limits) -> Built {
        Ok(Box::new(BayesianPolytope {
            gaussians: self.bayesian().layer(space, limits.without_horizon()?)?,
            mesh: Mesh::new(
                space.dim,
                Policy { max_dim: self.max_simplex_dim, counts_loose: false, growth: self.growth },
            ),
            min_support: self.min_support,
        }))
    }

    fn needs(&self) -> EncoderNeeds {
        self.bayesian().needs()
    }
}

#[derive(Clone)]
struct BayesianPolytope {
    gaussians: BayesianLayer,
    mesh: Mesh,
    min_support: u64,
}

impl BayesianPolytope {
    /// The Gaussians have first call on `max_categories`, since they can answer everywhere.
    fn trim(&mut self) {
        let limit = self.gaussians.categories.search.limits.max_categories;
        self.mesh.trim(limit, limit.saturating_sub(self.gaussians.n_categories()));
    }

    fn simplex_class(&self, x: &[f64]) -> Option<usize> {
        self.mesh.containing(x, self.min_support).next().map(|(_, class)| class)
    }
}

impl Answers for BayesianPolytope {
    /// Inside a simplex, half of the probability is its class's and the Gaussians share the rest.
    fn probabilities(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize {
        let gaussian_class = self.gaussians.probabilities(x, query, evidence);
        let Some(class) = self.simplex_class(x) else { return gaussian_class };
        evidence[class] += 1.0;
        evidence.iter_mut().for_each(|value| *value /= 2.0);
        class
    }

    fn predict(&self, rows: Rows, workspace: &mut Workspace, classes: &mut [usize]) {
        for (x, class) in rows.iter().zip(classes) {
            *class =
                self.simplex_class(x).unwrap_or_else(|| self.gaussians.predict_one(x, workspace));
        }
    }

    fn recognise(&self, row: NoveltyInput, workspace: &mut Workspace) -> Option<usize> {
        let inside =
            self.simplex_class(row.unclipped).filter(|_| self.mesh.offset(row.unclipped) == 0.0);
        inside.or_else(|| {
            let gaussian_class = self.gaussians.recognise(row, workspace)?;
            Some(self.simplex_class(row.clipped).unwrap_or(gaussian_class))
        })
    }

    /// The Gaussians are numbered first, then the simplexes.
    fn strongest(&self, x: &[f64], query: &mut Query, filter: CategoryFilter) -> Option<usize> {
        let mut simplexes = self
            .mesh
            .containing(x, self.min_support)
            .map(|(i, class)| (self.gaussians.n_categories() + i, class));
        let simplex = simplexes.find(|&(index, class)| filter(index, class));
        simplex.map(|(index, _)| index).or_else(|| self.gaussians.strongest(x, query, filter))
    }
}

impl Online for BayesianPolytope {
    fn learn(&mut self, example: Example, query: &mut Query) -> Learned {
        let learned = self.gaussians.learn(example, query);
        self.mesh.learn(example.x, example.class);
        self.trim();
        learned
    }

    fn follow(&mut self, change: Change) {
        self.gaussians.follow(change);
        self.mesh.follow(change);
        self.trim();
    }

    fn relabel(&mut self, new_classes: &[usize]) {
        self.gaussians.relabel(new_classes);
        self.mesh.relabel(new_classes);
    }

    fn remove(&mut self, category: usize) {
        match category.checked_sub(self.gaussians.n_categories()) {
            Some(simplex) => self.mesh.remove(simplex),
            None => self.gaussians.remove(category),
        }
    }

    fn forget(&mut self, is_forgotten: &[bool], is_strict: bool) {
        self.gaussians.forget(is_forgotten, is_strict);
        self.mesh.forget(is_forgotten);
    }

    fn enforce_limits(&mut self) -> Dropped {
        let dropped = self.gaussians.enforce_limits();
        self.mesh.thin_out(self.gaussians.categories.search.limits.max_categories);
        self.trim();
        dropped
    }

    fn flush(&mut self, monitor: &mut Monitor) -> Result<()> {
        self.gaussians.flush(monitor)
    }
}

impl Network for BayesianPolytope {
    fn n_categories(&self) -> usize {
        self.gaussians.n_categories() + self.mesh.n_categories()
    }

    fn is_empty(&self) -> bool {
        self.gaussians.is_empty()
    }

    fn familiarity(&self, unclipped: &[f64], near: Neighbourhood, query: &mut Query) -> f64 {
        self.gaussians.familiarity(unclipped, near, query)
    }

    fn published_score(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        self.gaussians.published_score(unclipped, query)
    }

    fn offsets(&self, category: usize, x: &[f64]) -> Offsets {
        match category.checked_sub(self.gaussians.n_categories()) {
            Some(simplex) => self.mesh.offsets(simplex, x),
            None => self.gaussians.offsets(category, x),
        }
    }

    fn numbers(&self) -> usize {
        self.gaussians.numbers() + self.mesh.numbers()
    }

    fn answers(&self) -> &dyn Answers {
        self
    }

    fn online(&mut self) -> Option<&mut dyn Online> {
        Some(self)
    }

    fn fit(
        &mut self,
        data: TrainingSet,
        observer: &mut dyn FitObserver,
        monitor: &mut Monitor,
    ) -> Result<usize> {
        fit_by_epochs(self, data, 1, observer, monitor, |_| {})
    }

    fn learned(&self) -> &dyn Any {
        self
    }

    fn inherit(&mut self, learned: &dyn Any) -> Result<()> {
        let earlier: &Self = of_same_kind(learned)?;
        self.mesh.clone_from(&earlier.mesh);
        self.gaussians.inherit(earlier.gaussians.learned())
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        self.gaussians.write(out);
        out.section("mesh", |out| self.mesh.write(out));
    }

    fn read(&mut self, saved: &mut Reader, n_classes: usize) -> Result<()> {
        self.gaussians.read(saved, n_classes)?;
        saved.section("mesh", |saved| self.mesh.read(saved, n_classes))
    }

    fn export(&self) -> Vec<Layer> {
        self.gaussians.export().into_iter().chain(self.mesh.export()).collect()
    }
}
