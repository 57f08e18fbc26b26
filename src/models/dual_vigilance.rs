//! Dual vigilance Fuzzy ART (Brito da Silva, Elnabarawy and Wunsch, 2019).

use super::builder::{Built, Limits, NetworkBuilder, TaskKind};
use crate::art::categories::{Place, SearchSettings};
use crate::art::grouped::{Grouped, Grouping, Module};
use crate::art::{readout::Winner, search::best};
use crate::error::{Result, require};
use crate::geometry::{Geometry, Query, hyperbox::Hyperboxes, space::Space};
use crate::limits::MAX_COUNT;
use crate::params::constraints::{AUTO_OR_UNIT, COUNT, FRACTION, POSITIVE, UNIT};
use crate::params::{Setting, parameters};
use crate::tensors::{Reader, Writer, consistent};

parameters! {
    /// Dual vigilance ART: a box that is founded near another joins its cluster.
    pub struct DualVigilanceArt {
        /// The least match at which a box may learn a row.
        adjustable vigilance: f64 = 0.9, UNIT;
        /// The least match at which a row belongs to a box's cluster. `Auto` is half as far again
        /// from 1 as `vigilance` is.
        adjustable lower_vigilance: Setting = Setting::Auto, AUTO_OR_UNIT;
        adjustable alpha: f64 = 1e-3, POSITIVE;
        adjustable learning_rate: f64 = 1.0, FRACTION;
        adjustable max_iter: usize = 1, COUNT;
    }
}

impl NetworkBuilder for DualVigilanceArt {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let vigilance = self.vigilance;
        let lower_vigilance = self.lower_vigilance.given().unwrap_or(1.0 - 1.5 * (1.0 - vigilance));
        require!(
            lower_vigilance <= vigilance,
            "lower_vigilance must be at most vigilance, got {lower_vigilance} and {vigilance}"
        );
        let boxes = Hyperboxes::new(space, self.alpha, self.learning_rate);
        let search = SearchSettings::clustering(vigilance, limits, self.max_iter);
        let grouping = DualVigilance { lower_vigilance, clusters: Vec::new() };
        Ok(Box::new(Grouped::new(vec![Module::new(boxes, search, Winner)], grouping)))
    }

    fn task(&self) -> TaskKind {
        TaskKind::Clustering
    }
}

#[derive(Clone)]
struct DualVigilance {
    lower_vigilance: f64,
    /// The cluster of each box.
    clusters: Vec<usize>,
}

impl Grouping for DualVigilance {
    type Shape = Hyperboxes;

    fn learn(&mut self, modules: &mut [Module<Hyperboxes>], x: &[f64], query: &mut Query) -> bool {
        let categories = &mut modules[0].categories;
        let boxes = &categories.geometry;
        boxes.present(x, query);
        let near = best(boxes, query, boxes.attainable(query, self.lower_vigilance), |_| true);
        let upper = boxes.attainable(query, categories.search.vigilance);
        let place = match near {
            Some(near) if near.matched >= upper => Place::Join(near.index),
            _ => categories.place_if_unmatched(0, query),
        };
        if let Place::Found(_) = place {
            let next = || self.clusters.iter().max().map_or(0, |last| last + 1);
            self.clusters.push(near.map_or_else(next, |near| self.clusters[near.index]));
        }
        let learned = categories.learn_at(place, 0, query);
        learned.dropped.into_iter().for_each(|category| self.note_removed(category));
        learned.has_changed
    }

    fn cluster(&self, _modules: &[Module<Hyperboxes>], category: usize) -> usize {
        self.clusters[category]
    }

    fn note_removed(&mut self, category: usize) {
        self.clusters.swap_remove(category);
    }

    fn inherit(&mut self, earlier: &Self, _modules: &[Module<Hyperboxes>]) {
        self.clusters.clone_from(&earlier.clusters);
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.indices("clusters", &self.clusters);
    }

    fn read(&mut self, saved: &mut Reader, modules: &[Module<Hyperboxes>]) -> Result<()> {
        self.clusters = saved.indices("clusters", MAX_COUNT)?;
        consistent(self.clusters.len() == modules[0].categories.map.len(), "clusters")
    }
}
