//! Categories and a read-out, as a complete online network.

use std::any::Any;

use super::categories::{Categories, Dropped, Learned, SearchSettings};
use super::map_field::MapField;
use super::network::{
    Admit, Answers, FitObserver, Network, NoveltyInput, Online, TrainingSet, Workspace,
    fit_by_epochs,
};
use super::readout::Readout;
use super::search::{Ranked, best_ranked};
use crate::data::rows::Rows;
use crate::error::{Error, Result};
use crate::geometry::layer::{Layer, Quantity};
use crate::geometry::{Candidate, Geometry, Offsets, Query, space::Change};
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer};

#[derive(Clone)]
pub(crate) struct Artmap<G, R> {
    pub categories: Categories<G>,
    pub readout: R,
}

impl<G: Geometry, R: Readout<G>> Artmap<G, R> {
    pub fn new(geometry: G, search: SearchSettings, readout: R) -> Self {
        Self { categories: Categories::new(geometry, search), readout }
    }

    /// The categories, each with the given vigilance.
    pub fn layer(&self, vigilances: impl Iterator<Item = f64>) -> Layer {
        let Categories { geometry, map, .. } = &self.categories;
        let layer = map.export(geometry.export());
        layer.floats("vigilance", Quantity::Plain, &[map.len()], vigilances.take(map.len()))
    }
}

impl<G: Geometry, R: Readout<G>> Online for Artmap<G, R> {
    fn learn(&mut self, x: &[f64], class: usize, query: &mut Query) -> Learned {
        self.readout.learn(&mut self.categories, x, class, query)
    }

    fn skip(&mut self) {
        self.categories.skip();
    }

    fn nudge(&mut self, category: usize, x: &[f64], step: f64) {
        R::nudge(&mut self.categories.geometry, category, x, step);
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
            if !self.categories.map.forget(category, is_forgotten, is_strict) {
                self.categories.remove(category);
            }
        }
    }

    fn enforce_limits(&mut self) -> Dropped {
        self.categories.enforce_limits()
    }

    fn flush(&mut self, monitor: &mut Monitor) -> Result<()> {
        self.categories.geometry.flush(monitor)
    }
}

impl<G: Geometry, R: Readout<G>> Answers for Artmap<G, R> {
    fn probabilities(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize {
        self.readout.probabilities(&self.categories, x, query, evidence)
    }

    fn predict(&self, rows: Rows, workspace: &mut Workspace, classes: &mut [usize]) {
        self.readout.predict(&self.categories, rows, workspace, classes);
    }

    fn recognise(&self, row: NoveltyInput, workspace: &mut Workspace) -> Option<usize> {
        self.readout.recognise(&self.categories, row, workspace)
    }

    fn contributors(&self, x: &[f64], query: &mut Query) -> Vec<(usize, f64)> {
        let Categories { geometry, map, .. } = &self.categories;
        R::present(geometry, x, query);
        let votes = self.readout.votes(&self.categories, query);
        let total: f64 = votes.iter().map(|ballot| ballot.1).sum();
        let mut shares = Vec::with_capacity(votes.len());
        for (identical, weight) in votes {
            // Identical categories part their weight by support.
            let rows = |&category: &usize| map.support(category).max(1) as f64;
            let all_rows: f64 = identical.iter().map(rows).sum();
            shares.extend(identical.iter().map(|j| (*j, weight / total * (rows(j) / all_rows))));
        }
        shares
    }

    fn strongest(&self, x: &[f64], query: &mut Query, admit: Admit) -> Option<usize> {
        let Categories { geometry, map, .. } = &self.categories;
        R::present(geometry, x, query);
        let admit = |candidate: &Candidate| admit(candidate.index, map.label(candidate.index));
        let Ranked { identical, .. } = best_ranked(geometry, query, f64::NEG_INFINITY, admit)?;
        let class = map.pooled_label(&identical);
        identical.into_iter().rev().max_by_key(|&category| map.count(category, class))
    }
}

impl<G: Geometry, R: Readout<G>> Network for Artmap<G, R> {
    fn n_categories(&self) -> usize {
        self.categories.map.len()
    }

    fn familiarity(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        R::present(&self.categories.geometry, unclipped, query);
        R::familiarity(&self.categories, query)
    }

    fn published_score(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        self.readout.published_score(&self.categories, unclipped, query)
    }

    fn offsets(&self, category: usize, x: &[f64]) -> Offsets {
        self.categories.geometry.offsets(category, x)
    }

    fn numbers(&self) -> usize {
        self.categories.geometry.numbers()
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
        let max_epochs = self.categories.search.max_epochs;
        fit_by_epochs(self, data, max_epochs, observer, monitor, |this| {
            this.categories.map.clear_counts()
        })
    }

    fn merge(&mut self, other: &dyn Network) -> Result<()> {
        let other = (other as &dyn Any).downcast_ref::<Self>();
        let other = other.ok_or_else(|| Error::Invalid("models to merge must be alike".into()))?;
        self.categories.geometry.append(&other.categories.geometry);
        self.categories.map.append(&other.categories.map);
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
