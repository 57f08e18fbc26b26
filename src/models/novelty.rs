//! NoveltyART, which is ours. It tells strange rows by their distance from shares of all the others.

use super::builder::{Built, EncoderNeeds, Limits, NetworkBuilder, TaskKind};
use super::centroids;
use crate::art::grouped::{Grouped, Grouping, Module};
use crate::encode::Coding;
use crate::geometry::{Query, centroids::Centroids, space::Space};
use crate::params::{Setting, constraints::Constraint, parameters};

const CONTAMINATION: Constraint<Setting> =
    Constraint::new(r#""auto" or a number above 0 and at most 0.5"#, |share| {
        share.given().is_none_or(|share| share > 0.0 && share <= 0.5)
    });

parameters! {
    /// NoveltyART: finds anomalies without labels. A row is one if its
    /// [score](crate::Model::score_samples) is below the [threshold](crate::Model::threshold).
    /// Its `max_categories` is 500.
    pub struct NoveltyArt {
        /// The share of rows like the training rows that are anomalies. `Auto` is `abstain_rate`.
        adjustable contamination: Setting = Setting::Auto, CONTAMINATION;
    }
}

impl NetworkBuilder for NoveltyArt {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let summary = Summary { budget: centroids::budget(limits)? };
        Ok(Box::new(Grouped::new(vec![centroids::module(space, limits)], summary)))
    }

    fn task(&self) -> TaskKind {
        TaskKind::Detection
    }

    fn needs(&self) -> EncoderNeeds {
        EncoderNeeds { coding: Coding::Deviations, ..EncoderNeeds::euclidean() }
    }
}

/// Categories that only sum up the rows, and form no clusters.
#[derive(Clone)]
struct Summary {
    budget: usize,
}

impl Grouping for Summary {
    type Shape = Centroids;

    fn learn(&mut self, modules: &mut [Module<Centroids>], x: &[f64], query: &mut Query) -> bool {
        centroids::learn(&mut modules[0].categories, self.budget, x, query);
        false
    }

    fn cluster(&self, _modules: &[Module<Centroids>], category: usize) -> usize {
        category
    }
}
