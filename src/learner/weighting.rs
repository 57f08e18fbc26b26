//! `class_weight`: answers in which each class's evidence is multiplied by its weight.

use super::Model;
use crate::art::network::{Admit, Answers, NoveltyInput, Workspace};
use crate::data::{labels::Label, outcome::Outcome};
use crate::error::{Error, Result, require};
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
                let known = items.iter().filter_map(|(label, weight)| {
                    Some((class_of(&classes.labels, label)?, weight))
                });
                known.for_each(|(class, &weight)| weights[class] = weight);
            }
        }
        weights
            .iter()
            .any(|&weight| weight > 1e-100)
            .then(|| Weighted { inner: self.answers(), weights })
    }

    /// Refuses weights that would be lost on these sorted `classes`. Unless those are all that
    /// there will be, a key that is none of them may be a class that is yet to come.
    pub(super) fn check_class_weight(&self, classes: &[Label], are_all: bool) -> Result<()> {
        let Some(ClassWeight::Given { items }) = &self.config.options.class_weight else {
            return Ok(());
        };
        let mut weights = vec![None; classes.len()];
        let mut unknown = Vec::new();
        for (key, weight) in items {
            match class_of(classes, key) {
                Some(class) => weights[class] = Some(*weight),
                None => unknown.push(key),
            }
        }
        let are_all_zero = weights.iter().all(|&weight| weight == Some(0.0));
        require!(
            !(are_all_zero && (are_all || classes.len() > 1)),
            "class_weight must not be 0 for every class"
        );
        let is_text = |label: &Label| label.number().is_none();
        // A key that is no class, beside a class that has no weight, is a slip.
        let is_slip = |key: &&Label| {
            let is_other_type = classes.first().is_some_and(|class| is_text(class) != is_text(key));
            (are_all || is_other_type) && weights.contains(&None)
        };
        match unknown.into_iter().find(is_slip) {
            Some(key) => Err(Error::Invalid(format!(
                "class_weight must have the labels of y as its keys, and {} is none; \
                 for a class that is yet to come, give the known ones weights too",
                serde_json::json!(key)
            ))),
            None => Ok(()),
        }
    }

    /// The same for a stream that is about to get some `new` classes.
    pub(super) fn check_class_weight_with(&self, new: &[Label]) -> Result<()> {
        if self.config.options.class_weight.is_none() {
            return Ok(());
        }
        let mut classes = [self.classes(), new].concat();
        classes.sort();
        self.check_class_weight(&classes, false)
    }
}

/// The place of a key among sorted classes. As in a Python dict, 1 and true are one key.
fn class_of(classes: &[Label], key: &Label) -> Option<usize> {
    let twin = match *key {
        Label::Bool(truth) => Label::Integer(truth.into()),
        Label::Integer(bit @ (0 | 1)) => Label::Bool(bit == 1),
        _ => return classes.binary_search(key).ok(),
    };
    classes.binary_search(key).or_else(|_| classes.binary_search(&twin)).ok()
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

    fn recognise(&self, probe: NoveltyInput, workspace: &mut Workspace) -> Option<usize> {
        self.inner.recognise(probe, workspace).map(|_| self.predict_one(probe.clipped, workspace))
    }

    fn strongest(&self, x: &[f64], query: &mut Query, admit: Admit) -> Option<usize> {
        self.inner.strongest(x, query, admit)
    }
}
