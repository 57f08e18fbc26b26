//! Categories, a learning rule and a read-out, as a complete online network.

use std::any::Any;

use super::categories::{Categories, Dropped, Learned, SearchSettings};
use super::familiarity::Neighbourhood;
use super::map_field::MapField;
use super::network::{
    Answers, CategoryFilter, FitObserver, Network, NoveltyInput, Online, fit_by_epochs,
    of_same_kind,
};
use super::readout::Readout;
use super::search::best_ranked;
use super::training::{Example, TrainingSet};
use super::workspace::Workspace;
use crate::data::rows::Rows;
use crate::error::Result;
use crate::geometry::layer::{Layer, Quantity};
use crate::geometry::{Candidate, Geometry, Offsets, Query, space::Change};
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer};

/// How categories learn a row.
pub(crate) trait LearningRule<G: Geometry>: Clone + Send + Sync + 'static {
    fn learn(
        &self,
        categories: &mut Categories<G>,
        x: &[f64],
        class: usize,
        query: &mut Query,
    ) -> Learned;
}

/// The one category that the search ends at learns the row.
#[derive(Clone)]
pub(crate) struct WinnerLearns;

impl<G: Geometry> LearningRule<G> for WinnerLearns {
    #[inline]
    fn learn(
        &self,
        categories: &mut Categories<G>,
        x: &[f64],
        class: usize,
        query: &mut Query,
    ) -> Learned {
        categories.learn(x, class, query)
    }
}

#[derive(Clone)]
pub(crate) struct Artmap<G, R, L = WinnerLearns> {
    pub categories: Categories<G>,
    pub readout: R,
    learning: L,
}

impl<G: Geometry, R: Readout<G>> Artmap<G, R> {
    pub fn new(geometry: G, search: SearchSettings, readout: R) -> Self {
        Self { categories: Categories::new(geometry, search), readout, learning: WinnerLearns }
    }

    pub fn learning_by<L>(self, learning: L) -> Artmap<G, R, L> {
        Artmap { categories: self.categories, readout: self.readout, learning }
    }
}

impl<G: Geometry, R, L> Artmap<G, R, L> {
    /// The categories, each with the given vigilance.
    pub fn layer(&self, vigilances: impl Iterator<Item = f64>) -> Layer {
        let Categories { geometry, map, .. } = &self.categories;
        let layer = map.export(geometry.export());
        layer.floats("vigilance", Quantity::Plain, &[map.len()], vigilances.take(map.len()))
    }
}

impl<G: Geometry, R: Readout<G>, L: LearningRule<G>> Online for Artmap<G, R, L> {
    #[inline]
    fn learn(&mut self, example: Example, query: &mut Query) -> Learned {
        self.learning.learn(&mut self.categories, example.x, example.class, query)
    }

    fn skip(&mut self) {
        self.categories.skip();
    }

    fn follow(&mut self, change: Change) {
        self.categories.geometry.follow(change);
    }

    fn follows_size(&self) -> bool {
        G::FOLLOWS_SIZE
    }

    fn relabel(&mut self, new_classes: &[usize]) {
        self.categories.map.relabel(new_classes);
    }

    fn remove(&mut self, category: usize) {
        self.categories.remove(category);
    }

    fn forget(&mut self, is_forgotten: &[bool], is_strict: bool) {
        for category in (0..self.n_categories()).rev() {
            let can_stay = self.categories.map.forget(category, is_forgotten, is_strict);
            if !can_stay {
                self.categories.remove(category);
            }
        }
    }

    fn clip(&mut self, extents: &[(f64, f64)]) {
        self.categories.geometry.clip(extents);
    }

    fn enforce_limits(&mut self) -> Dropped {
        self.categories.enforce_limits()
    }

    fn flush(&mut self, monitor: &mut Monitor) -> Result<()> {
        self.categories.geometry.flush(monitor)
    }
}

impl<G: Geometry, R: Readout<G>, L: LearningRule<G>> Answers for Artmap<G, R, L> {
    fn probabilities(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize {
        self.readout.probabilities(&self.categories, x, query, evidence)
    }

    fn predict(&self, rows: Rows, workspace: &mut Workspace, classes: &mut [usize]) {
        self.readout.predict(&self.categories, rows, workspace, classes);
    }

    fn recognise(&self, row: NoveltyInput, workspace: &mut Workspace) -> Option<usize> {
        self.readout.recognise(&self.categories, row, workspace)
    }

    fn strongest(&self, x: &[f64], query: &mut Query, filter: CategoryFilter) -> Option<usize> {
        let Categories { geometry, map, .. } = &self.categories;
        R::present(geometry, x, query);
        let passes = |candidate: &Candidate| filter(candidate.index, map.label(candidate.index));
        let identical = best_ranked(geometry, query, f64::NEG_INFINITY, passes)?.identical;
        let class = map.pooled_label(&identical);
        // Reversed, so that a tie goes to the lowest index.
        identical.into_iter().rev().max_by_key(|&category| map.count(category, class))
    }
}

impl<G: Geometry, R: Readout<G>, L: LearningRule<G>> Network for Artmap<G, R, L> {
    fn n_categories(&self) -> usize {
        self.categories.map.len()
    }

    fn numbers(&self) -> usize {
        self.categories.geometry.numbers()
    }

    fn answers(&self) -> &dyn Answers {
        self
    }

    fn familiarity(&self, unclipped: &[f64], near: Neighbourhood, query: &mut Query) -> f64 {
        R::present(&self.categories.geometry, unclipped, query);
        R::familiarity(&self.categories, near, query)
    }

    fn published_score(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        self.readout.published_score(&self.categories, unclipped, query)
    }

    fn offsets(&self, category: usize, x: &[f64]) -> Offsets {
        self.categories.geometry.offsets(category, x)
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
        let max_epochs = self.categories.search.max_epochs;
        let start_epoch = |network: &mut Self| network.categories.map.clear_counts();
        fit_by_epochs(self, data, max_epochs, observer, monitor, start_epoch)
    }

    /// The read-out is no part of it, since that may change.
    fn learned(&self) -> &dyn Any {
        &self.categories
    }

    fn inherit(&mut self, learned: &dyn Any) -> Result<()> {
        self.categories.inherit(of_same_kind(learned)?);
        self.flush(&mut Monitor::silent())
    }

    fn merge(&mut self, learned: &dyn Any) -> Result<()> {
        let other: &Categories<G> = of_same_kind(learned)?;
        self.categories.geometry.append(&other.geometry);
        self.categories.map.append(&other.map);
        Ok(())
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        self.categories.geometry.write(out);
        self.categories.map.write(out);
    }

    fn read(&mut self, saved: &mut Reader, n_classes: usize) -> Result<()> {
        let Categories { geometry, map, .. } = &mut self.categories;
        geometry.read(saved)?;
        *map = MapField::read(saved, geometry.len(), n_classes)?;
        geometry.flush(&mut Monitor::silent())
    }

    fn export(&self) -> Vec<Layer> {
        vec![self.layer(std::iter::repeat(self.categories.search.vigilance))]
    }
}
