//! A clusterer in which several categories share a cluster, as a complete online network.

use std::any::Any;

use super::artmap::Artmap;
use super::categories::{Categories, Dropped, Learned};
use super::familiarity::{Neighbourhood, weigh_by_shares};
use super::network::{
    Answers, CategoryFilter, FitObserver, Network, NoveltyInput, Online, fit_by_epochs,
    of_same_kind,
};
use super::readout::Winner;
use super::search::best;
use super::training::{Example, TrainingSet};
use super::workspace::Workspace;
use crate::error::Result;
use crate::geometry::{Geometry, Offsets, Query, layer::Layer, space::Change};
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer, consistent};

/// One set of categories. A network may pass rows from each to the next.
pub(crate) type Module<G> = Artmap<G, Winner>;

/// How categories learn and form clusters. Methods that take `modules` get those up to the one
/// that answers, which is the last that has a category.
pub(crate) trait Grouping: Clone + Send + Sync + 'static {
    type Shape: Geometry;

    /// Has all the modules learn a row. Returns whether another epoch could differ.
    fn learn(&mut self, modules: &mut [Module<Self::Shape>], x: &[f64], query: &mut Query) -> bool;

    /// The cluster of a category that answers.
    fn cluster(&self, modules: &[Module<Self::Shape>], category: usize) -> usize;

    /// The presented row's category, among those that pass.
    fn winner(
        &self,
        categories: &Categories<Self::Shape>,
        query: &Query,
        passes: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        best(&categories.geometry, query, f64::NEG_INFINITY, |it| passes(it.index))
            .map(|it| it.index)
    }

    /// Notes that a category that answers was dropped, and that the last took its index.
    fn note_removed(&mut self, _category: usize) {}

    /// See [`Geometry::flush`].
    fn flush(&mut self, _modules: &[Module<Self::Shape>]) {}

    /// Notes that no cluster is asked for until [`Grouping::end_fit`].
    fn begin_fit(&mut self) {}

    fn end_fit(&mut self, _modules: &[Module<Self::Shape>]) {}

    /// Takes what an `earlier` one has learned, once the modules have.
    fn inherit(&mut self, _earlier: &Self, _modules: &[Module<Self::Shape>]) {}

    fn write<'a>(&'a self, _out: &mut Writer<'a>) {}

    fn read(&mut self, _saved: &mut Reader, _modules: &[Module<Self::Shape>]) -> Result<()> {
        Ok(())
    }

    /// See [`Network::relations`].
    fn relations(&self, _modules: &[Module<Self::Shape>]) -> Option<Layer> {
        None
    }
}

/// The [`Network::relations`] of categories that are linked in pairs.
pub(crate) fn links_layer(pairs: &[(usize, usize)]) -> Layer {
    Layer::new("links")
        .counts("first", pairs.iter().map(|pair| pair.0 as u64))
        .counts("second", pairs.iter().map(|pair| pair.1 as u64))
}

#[derive(Clone)]
pub(crate) struct Grouped<R: Grouping> {
    modules: Vec<Module<R::Shape>>,
    grouping: R,
}

impl<R: Grouping> Grouped<R> {
    pub fn new(modules: Vec<Module<R::Shape>>, grouping: R) -> Self {
        Self { modules, grouping }
    }

    /// The place of the module that answers.
    fn depth(&self) -> usize {
        self.modules.iter().rposition(|module| !module.is_empty()).unwrap_or(0)
    }

    fn answering(&self) -> &Module<R::Shape> {
        &self.modules[self.depth()]
    }
}

impl<R: Grouping> Online for Grouped<R> {
    /// Clusters keep their numbers when categories move, so nobody needs to hear of that.
    fn learn(&mut self, example: Example, query: &mut Query) -> Learned {
        let has_changed = self.grouping.learn(&mut self.modules, example.x, query);
        Learned { has_changed, ..Learned::elsewhere() }
    }

    fn follow(&mut self, change: Change) {
        self.modules.iter_mut().for_each(|module| module.follow(change));
    }

    fn follows_size(&self) -> bool {
        R::Shape::FOLLOWS_SIZE
    }

    fn relabel(&mut self, _new_classes: &[usize]) {}

    fn remove(&mut self, category: usize) {
        let depth = self.depth();
        self.modules[depth].remove(category);
        self.grouping.note_removed(category);
    }

    fn forget(&mut self, _is_forgotten: &[bool], _is_strict: bool) {}

    /// The modules before the one that answers only stop growing.
    fn enforce_limits(&mut self) -> Dropped {
        let Categories { map, search, .. } = &self.answering().categories;
        let mut by_support: Vec<usize> = (0..map.len()).collect();
        by_support.sort_by_key(|&category| map.support(category));
        by_support.truncate(map.len().saturating_sub(search.limits.max_categories));
        by_support.sort_unstable();
        by_support.into_iter().rev().for_each(|category| self.remove(category));
        Dropped::new()
    }

    fn flush(&mut self, _monitor: &mut Monitor) -> Result<()> {
        self.grouping.flush(&self.modules[..=self.depth()]);
        Ok(())
    }
}

impl<R: Grouping> Answers for Grouped<R> {
    fn probabilities(&self, _x: &[f64], _query: &mut Query, evidence: &mut [f64]) -> usize {
        evidence.fill(1.0);
        0
    }

    fn recognise(&self, row: NoveltyInput, workspace: &mut Workspace) -> Option<usize> {
        self.answering().recognise(row, workspace).map(|_| 0)
    }

    fn strongest(&self, x: &[f64], query: &mut Query, filter: CategoryFilter) -> Option<usize> {
        let categories = &self.answering().categories;
        categories.geometry.present(x, query);
        self.grouping.winner(categories, query, |category| filter(category, 0))
    }
}

impl<R: Grouping> Network for Grouped<R> {
    fn n_categories(&self) -> usize {
        self.answering().n_categories()
    }

    fn numbers(&self) -> usize {
        self.modules.iter().map(Network::numbers).sum()
    }

    fn answers(&self) -> &dyn Answers {
        self
    }

    fn familiarity(&self, unclipped: &[f64], near: Neighbourhood, query: &mut Query) -> f64 {
        self.answering().familiarity(unclipped, near, query)
    }

    fn nearest(&self, x: &[f64], query: &mut Query) -> Vec<(usize, f64)> {
        let (categories, mut nearest) = (&self.answering().categories, Vec::new());
        categories.geometry.present(x, query);
        weigh_by_shares(categories, query, |category, _, share| nearest.push((category, share)));
        nearest
    }

    fn published_score(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        self.answering().published_score(unclipped, query)
    }

    fn offsets(&self, category: usize, x: &[f64]) -> Offsets {
        self.answering().offsets(category, x)
    }

    fn shares_clusters(&self) -> bool {
        true
    }

    fn cluster(&self, category: usize) -> usize {
        self.grouping.cluster(&self.modules[..=self.depth()], category)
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
        let max_epochs = self.modules[0].categories.search.max_epochs;
        let start_epoch = |network: &mut Self| {
            network.modules.iter_mut().for_each(|module| module.categories.map.clear_counts());
        };
        self.grouping.begin_fit();
        let epochs = fit_by_epochs(self, data, max_epochs, observer, monitor, start_epoch)?;
        self.grouping.end_fit(&self.modules[..=self.depth()]);
        Ok(epochs)
    }

    fn learned(&self) -> &dyn Any {
        self
    }

    fn inherit(&mut self, learned: &dyn Any) -> Result<()> {
        let earlier: &Self = of_same_kind(learned)?;
        for (module, earlier) in self.modules.iter_mut().zip(&earlier.modules) {
            module.inherit(earlier.learned())?;
        }
        self.grouping.inherit(&earlier.grouping, &self.modules[..=self.depth()]);
        self.flush(&mut Monitor::silent())
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        for (place, module) in self.modules.iter().enumerate() {
            out.section(&format!("modules.{place}"), |out| module.write(out));
        }
        self.grouping.write(out);
    }

    fn read(&mut self, saved: &mut Reader, _n_classes: usize) -> Result<()> {
        // A module's classes can be the categories of the one before it.
        let mut n_classes = 1;
        for (place, module) in self.modules.iter_mut().enumerate() {
            saved.section(&format!("modules.{place}"), |saved| module.read(saved, n_classes))?;
            n_classes = module.n_categories();
        }
        consistent(!self.is_empty(), "modules")?;
        self.grouping.read(saved, &self.modules[..=self.depth()])?;
        self.flush(&mut Monitor::silent())
    }

    /// Whatever classes its map field has, a user sees one.
    fn export(&self) -> Vec<Layer> {
        let with_one_class = |layer: Layer| {
            let support = layer.list("support").to_vec();
            layer
                .counts("class_entries", vec![1; support.len()])
                .counts("entry_classes", vec![0; support.len()])
                .counts("entry_counts", support)
        };
        self.answering().export().into_iter().map(with_one_class).collect()
    }

    fn relations(&self) -> Option<Layer> {
        self.grouping.relations(&self.modules[..=self.depth()])
    }
}
