//! `class_weight`: answers in which each class's evidence is multiplied by its weight.

use super::Model;
use crate::art::network::{Admit, Answers, Desk, Probe};
use crate::data::{labels::Label, outcome::Outcome};
use crate::error::{Result, require};
use crate::geometry::Query;
use crate::numeric::{argmax, normalise};
use crate::params::options::ClassWeight;

/// Added to every probability, so that a large enough weight can always tell.
const LEAST_EVIDENCE: f64 = 1e-6;
/// Under a larger ratio of weights, the mere doubt that a model leaves would win every row for a
/// class that it has hardly seen.
const MOST_IMBALANCE: f64 = 200.0;

pub(super) struct Weighted<'a> {
    inner: &'a dyn Answers,
    weights: Vec<f64>,
}

impl Model {
    /// The body's answers under `class_weight`, if that is set.
    pub(super) fn weighted(&self) -> Option<Weighted<'_>> {
        let Outcome::Classes(classes) = &self.outcome else { return None };
        let mut weights = vec![1.0; classes.labels.len()];
        match self.config.options.class_weight.as_ref()? {
            ClassWeight::Balanced => {
                let least =
                    self.class_rows.iter().copied().max().unwrap_or(0) as f64 / MOST_IMBALANCE;
                for (weight, &rows) in weights.iter_mut().zip(&self.class_rows) {
                    *weight = if rows > 0 { 1.0 / (rows as f64).max(least) } else { 0.0 };
                }
            }
            ClassWeight::Given { items } => {
                let known =
                    items.iter().filter_map(|(label, weight)| Some((classes.code(label)?, weight)));
                known.for_each(|(class, &weight)| weights[class] = weight);
            }
        }
        weights
            .iter()
            .any(|&weight| weight > 1e-100)
            .then(|| Weighted { inner: self.answers(), weights })
    }

    /// With all the classes at hand, a label that is none of them beside a class that has no
    /// weight is a slip.
    pub(super) fn check_class_weight(&self) -> Result<()> {
        let (Some(ClassWeight::Given { items }), Outcome::Classes(classes)) =
            (&self.config.options.class_weight, &self.outcome)
        else {
            return Ok(());
        };
        let is_silenced =
            |label: &Label| items.iter().any(|item| item.1 == 0.0 && item.0 == *label);
        require!(
            !classes.labels.iter().all(is_silenced),
            "class_weight must not be 0 for every class"
        );
        let unknown: Vec<_> = items.iter().filter(|item| classes.code(&item.0).is_none()).collect();
        require!(
            unknown.is_empty() || items.len() - unknown.len() == classes.labels.len(),
            "class_weight must have the labels of y as its keys, and {} is none",
            serde_json::json!(unknown[0].0)
        );
        Ok(())
    }
}

impl Weighted<'_> {
    /// Weighs the probabilities for which the class was `unweighted`, and returns the new class.
    pub fn reweigh(&self, unweighted: usize, evidence: &mut [f64]) -> usize {
        evidence
            .iter_mut()
            .zip(&self.weights)
            .for_each(|(value, weight)| *value = (*value + LEAST_EVIDENCE) * weight);
        normalise(evidence);
        Some(argmax(evidence))
            .filter(|&best| evidence[best] > evidence[unweighted])
            .unwrap_or(unweighted)
    }
}

impl Answers for Weighted<'_> {
    fn probabilities(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize {
        self.reweigh(self.inner.probabilities(x, query, evidence), evidence)
    }

    fn recognise(&self, probe: Probe, desk: &mut Desk) -> Option<usize> {
        self.inner.recognise(probe, desk).map(|_| self.predict_one(probe.clipped, desk))
    }

    fn strongest(&self, x: &[f64], query: &mut Query, admit: Admit) -> Option<usize> {
        self.inner.strongest(x, query, admit)
    }
}
