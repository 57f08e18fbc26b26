//! GraphART, which is ours. It learns small categories in one pass and bounded memory, and reads
//! clusters from a graph of them.

mod clusters;
mod groups;
mod links;
mod numbering;

use super::builder::{Built, EncoderNeeds, Limits, NetworkBuilder, TaskKind};
use super::centroids;
use crate::art::categories::Categories;
use crate::art::grouped::{Grouped, Grouping, Module, links_layer};
use crate::encode::Coding;
use crate::error::{Result, require};
use crate::geometry::{Query, centroids::Centroids, layer::Layer, space::Space};
use crate::params::constraints::LIMIT;
use crate::params::parameters;
use crate::tensors::{Reader, Writer};
use links::Links;
use numbering::Numbering;

/// A stream's clusters are reviewed after this share of its rows so far, or at most so many.
const REVIEW_SHARE: u64 = 4;
const LONGEST_PERIOD: u64 = 4096;
/// The same for the rows that fall near categories which no review has seen.
const NEW_ROWS_SHARE: u64 = 128;
const LEAST_NEW_ROWS: u64 = 4;
const MOST_NEW_ROWS: u64 = 512;
/// How many of each category's links a user is shown.
const SHOWN_LINKS: usize = 3;

parameters! {
    /// GraphART: finds clusters of any shape, and how many there are. Its `max_categories` is 500.
    pub struct GraphArt {
        /// `None` finds the number.
        adjustable n_clusters: Option<usize> = None, LIMIT;
    }
}

impl NetworkBuilder for GraphArt {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let budget = centroids::budget(limits)?;
        let kept = centroids::kept(budget);
        require!(
            self.n_clusters.is_none_or(|count| count <= kept),
            "n_clusters must be at most {kept}, since max_categories={budget} can leave no more categories"
        );
        let graph = Graph {
            n_clusters: self.n_clusters,
            budget,
            numbering: Numbering::default(),
            reviewed_at: 0,
            new_rows: 0,
            is_fitting: false,
        };
        Ok(Box::new(Grouped::new(vec![centroids::module(space, limits)], graph)))
    }

    fn task(&self) -> TaskKind {
        TaskKind::Clustering
    }

    fn needs(&self) -> EncoderNeeds {
        EncoderNeeds { coding: Coding::Densities, ..EncoderNeeds::euclidean() }
    }
}

/// Between *reviews* of the graph, a new category has the cluster of the nearest. They come at
/// counts of rows, so neither batches nor questions change them.
#[derive(Clone)]
struct Graph {
    n_clusters: Option<usize>,
    budget: usize,
    numbering: Numbering,
    /// The count of rows at the latest review.
    reviewed_at: u64,
    /// The rows since then whose nearest category it did not see.
    new_rows: u64,
    is_fitting: bool,
}

impl Graph {
    fn is_review_due(&self, time: u64) -> bool {
        time - self.reviewed_at >= (time / REVIEW_SHARE).clamp(1, LONGEST_PERIOD)
            || self.new_rows >= (time / NEW_ROWS_SHARE).clamp(LEAST_NEW_ROWS, MOST_NEW_ROWS)
    }

    fn review(&mut self, Categories { geometry, map, .. }: &Categories<Centroids>) {
        let groups = clusters::find(geometry, self.n_clusters);
        let was_seen = |category| map.born(category) < self.reviewed_at;
        self.numbering.update(&groups, geometry.weights(), was_seen);
        self.reviewed_at = map.clock();
        self.new_rows = 0;
    }
}

impl Grouping for Graph {
    type Shape = Centroids;

    fn learn(&mut self, modules: &mut [Module<Centroids>], x: &[f64], query: &mut Query) -> bool {
        let categories = &mut modules[0].categories;
        let step = centroids::learn(categories, self.budget, x, query);
        self.new_rows += u64::from(step.nearest.is_some_and(|(_, born)| born >= self.reviewed_at));
        if step.has_founded {
            self.numbering.push_like(step.nearest.map(|(category, _)| category));
        }
        step.dropped.into_iter().for_each(|category| self.note_removed(category));
        if !self.is_fitting && (step.has_faded || self.is_review_due(categories.map.clock())) {
            self.review(categories);
        }
        false
    }

    fn cluster(&self, _modules: &[Module<Centroids>], category: usize) -> usize {
        self.numbering.of(category)
    }

    fn note_removed(&mut self, category: usize) {
        self.numbering.remove(category);
    }

    fn begin_fit(&mut self) {
        self.is_fitting = true;
    }

    fn end_fit(&mut self, modules: &[Module<Centroids>]) {
        self.is_fitting = false;
        self.review(&modules[0].categories);
    }

    fn inherit(&mut self, earlier: &Self, modules: &[Module<Centroids>]) {
        *self = Self { n_clusters: self.n_clusters, budget: self.budget, ..earlier.clone() };
        if self.n_clusters != earlier.n_clusters && modules[0].categories.map.len() > 0 {
            // No category counts as seen, so the numbers start afresh.
            self.reviewed_at = 0;
            self.review(&modules[0].categories);
        }
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        self.numbering.write(out);
        out.count("reviewed_at", self.reviewed_at);
        out.count("new_rows", self.new_rows);
    }

    fn read(&mut self, saved: &mut Reader, modules: &[Module<Centroids>]) -> Result<()> {
        let map = &modules[0].categories.map;
        self.numbering = Numbering::read(saved, map.len())?;
        self.reviewed_at = saved.count("reviewed_at")?.min(map.clock());
        self.new_rows = saved.count("new_rows")?;
        Ok(())
    }

    fn relations(&self, modules: &[Module<Centroids>]) -> Option<Layer> {
        Some(links_layer(&Links::of(&modules[0].categories.geometry).strongest(SHOWN_LINKS)))
    }
}
