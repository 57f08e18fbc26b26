//! Reading boxes by a vote of the best, as ART-EMAP does.

use super::{Readout, sum_votes};
use crate::art::categories::Categories;
use crate::art::search::{Identical, Ranked, top_ranked};
use crate::art::{network::NoveltyInput, workspace::Workspace};
use crate::geometry::{Query, hyperbox::Hyperboxes};
use crate::numeric::{argmax, normalise};

/// The `n_active` best categories vote with weight T^p, and the class totals are raised to q.
#[derive(Clone)]
pub(crate) struct Vote {
    pub n_active: usize,
    /// p.
    pub contrast: f64,
    /// q.
    pub class_contrast: f64,
    pub decision_criterion: f64,
}

impl Vote {
    /// A vote whose totals are left as they are. `None` has every category vote.
    pub fn plain(n_active: Option<usize>, contrast: f64) -> Self {
        let n_active = n_active.unwrap_or(usize::MAX);
        Self { n_active, contrast, class_contrast: 1.0, decision_criterion: 1.0 }
    }
}

/// (value / largest)^exponent: the ratios of value^exponent, without its underflow.
pub(crate) fn enhance(value: f64, largest: f64, exponent: f64) -> f64 {
    if value == largest { 1.0 } else { libm::pow(value / largest, exponent) }
}

impl Readout<Hyperboxes> for Vote {
    const SUMS_VOTES: bool = true;

    /// In a weighted space a far row's choice can be negative.
    fn votes(&self, categories: &Categories<Hyperboxes>, query: &Query) -> Vec<(Identical, f64)> {
        let voters = top_ranked(&categories.geometry, query, self.n_active);
        let best = voters.first().map_or(0.0, |first| first.choice);
        let weigh = |voter: Ranked| {
            let weight = if best < 0.0 {
                f64::from(voter.choice == best)
            } else {
                enhance(voter.choice.max(0.0), best, self.contrast)
            };
            (voter.identical, weight)
        };
        voters.into_iter().map(weigh).collect()
    }

    fn probabilities(
        &self,
        categories: &Categories<Hyperboxes>,
        x: &[f64],
        query: &mut Query,
        evidence: &mut [f64],
    ) -> usize {
        Self::present(&categories.geometry, x, query);
        sum_votes(self, categories, query, evidence);
        let class = argmax(evidence);
        let largest = evidence[class];
        for total in evidence.iter_mut().filter(|total| **total > 0.0) {
            *total = enhance(*total, largest, self.class_contrast);
        }
        normalise(evidence);
        class
    }

    fn recognise(
        &self,
        categories: &Categories<Hyperboxes>,
        row: NoveltyInput,
        workspace: &mut Workspace,
    ) -> Option<usize> {
        let Workspace { queries: [query, ..], evidence } = workspace;
        Self::present(&categories.geometry, row.unclipped, query);
        categories.passing(query)?;
        let class = self.probabilities(categories, row.clipped, query, evidence);
        let is_decisive =
            |other| other == class || evidence[class] >= self.decision_criterion * evidence[other];
        (0..evidence.len()).all(is_decisive).then_some(class)
    }
}
