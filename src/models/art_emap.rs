//! ART-EMAP (Carpenter and Ross, 1995): Fuzzy ARTMAP, read by a vote of its best categories.

use super::{Built, fuzzy::boxes};
use crate::artmap::{Categories, Rules};
use crate::error::Result;
use crate::geometry::{Query, hyperbox::Hyperboxes};
use crate::network::Probe;
use crate::numeric::{argmax, normalise};
use crate::params::{AT_LEAST_ONE, NON_NEGATIVE, POSITIVE, Params};
use crate::readout::Readout;
use crate::search::leaders;

pub(super) fn art_emap(params: &Params, dim: usize) -> Built {
    let vote = Vote {
        class_contrast: params.number("class_contrast", POSITIVE)?,
        decision_criterion: params.number("decision_criterion", AT_LEAST_ONE)?,
        ..Vote::averaging(params)?
    };
    boxes(params, dim, Rules::supervised(params)?, vote)
}

/// The `n_active` best categories vote with weight T^p, and the class totals are raised to q.
#[derive(Clone)]
pub(super) struct Vote {
    n_active: usize,
    /// p.
    contrast: f64,
    /// q.
    class_contrast: f64,
    decision_criterion: f64,
}

impl Vote {
    /// A vote whose totals are left as they are, to weight a regressor's outputs.
    pub fn averaging(params: &Params) -> Result<Self> {
        let (n_active, contrast) =
            (params.limit("n_active")?, params.number("contrast", NON_NEGATIVE)?);
        Ok(Self { n_active, contrast, class_contrast: 1.0, decision_criterion: 1.0 })
    }
}

/// (value / largest)^exponent: the ratios of value^exponent, without its underflow.
fn enhance(value: f64, largest: f64, exponent: f64) -> f64 {
    if value == largest { 1.0 } else { libm::pow(value / largest, exponent) }
}

impl Readout<Hyperboxes> for Vote {
    fn predict(
        &self,
        categories: &Categories<Hyperboxes>,
        x: &[f64],
        query: &mut Query,
        evidence: &mut [f64],
    ) -> usize {
        self.probabilities(categories, x, query, evidence)
    }

    fn probabilities(
        &self,
        categories: &Categories<Hyperboxes>,
        x: &[f64],
        query: &mut Query,
        evidence: &mut [f64],
    ) -> usize {
        Self::present(&categories.geometry, x, query);
        let voters = leaders(&categories.geometry, query, self.n_active);
        evidence.fill(0.0);
        for voter in &voters {
            let weight = enhance(voter.choice, voters[0].choice, self.contrast);
            for (class, share) in categories.map.pooled_shares(&voter.members) {
                evidence[class] += weight * share;
            }
        }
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
        probe: Probe,
        query: &mut Query,
        evidence: &mut [f64],
    ) -> Option<usize> {
        Self::present(&categories.geometry, probe.unclipped, query);
        categories.passing(query)?;
        let class = self.probabilities(categories, probe.clipped, query, evidence);
        let is_decisive =
            |other| other == class || evidence[class] >= self.decision_criterion * evidence[other];
        (0..evidence.len()).all(is_decisive).then_some(class)
    }
}
