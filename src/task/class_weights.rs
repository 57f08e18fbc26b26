//! `class_weight`: answers in which each class's evidence is multiplied by its weight.

use crate::art::network::{Answers, CategoryFilter, NoveltyInput};
use crate::art::workspace::Workspace;
use crate::data::labels::Label;
use crate::error::{Error, Result, require};
use crate::geometry::Query;
use crate::numeric::{argmax, normalise};
use crate::params::options::ClassWeight;

/// Added to every probability, so that a large enough weight can always tell.
const LEAST_EVIDENCE: f64 = 1e-6;
/// Under a larger ratio of weights, the mere doubt that a model leaves would win every row for a
/// class that it has hardly seen.
const MOST_IMBALANCE: f64 = 200.0;
/// If all the weights are below this, their products with the evidence could all be 0.
const LEAST_WEIGHT: f64 = 1e-100;

/// A weight for each class.
pub(super) struct ClassWeights(Vec<f64>);

impl ClassWeights {
    /// `None` if no class has any weight yet.
    pub fn new(option: &ClassWeight, classes: &[Label], class_rows: &[u64]) -> Option<Self> {
        let mut weights = vec![1.0; classes.len()];
        match option {
            ClassWeight::Balanced => {
                let most_rows = class_rows.iter().copied().max().unwrap_or(0);
                let least_rows = most_rows as f64 / MOST_IMBALANCE;
                for (weight, &rows) in weights.iter_mut().zip(class_rows) {
                    *weight = if rows > 0 { 1.0 / (rows as f64).max(least_rows) } else { 0.0 };
                }
            }
            ClassWeight::Given { items } => {
                for (key, weight) in items {
                    if let Some(class) = class_of(classes, key) {
                        weights[class] = *weight;
                    }
                }
            }
        }
        weights.iter().any(|&weight| weight > LEAST_WEIGHT).then_some(Self(weights))
    }

    /// Weighs the probabilities for which the class was `unweighted`, and returns the new class.
    pub fn apply(&self, unweighted: usize, evidence: &mut [f64]) -> usize {
        for (value, weight) in evidence.iter_mut().zip(&self.0) {
            *value = (*value + LEAST_EVIDENCE) * weight;
        }
        normalise(evidence);
        let best = argmax(evidence);
        if evidence[best] > evidence[unweighted] { best } else { unweighted }
    }
}

/// Refuses weights that would be lost on these sorted `classes`. Unless those are all that there
/// will be, a key that is none of them may be a class that is yet to come.
pub(super) fn check(option: &ClassWeight, classes: &[Label], are_all: bool) -> Result<()> {
    let ClassWeight::Given { items } = option else { return Ok(()) };
    let mut weights = vec![None; classes.len()];
    let mut unknown_keys = Vec::new();
    for (key, weight) in items {
        match class_of(classes, key) {
            Some(class) => weights[class] = Some(*weight),
            None => unknown_keys.push(key),
        }
    }
    let are_all_zero = weights.iter().all(|&weight| weight == Some(0.0));
    require!(
        !(are_all_zero && (are_all || classes.len() > 1)),
        "class_weight must not be 0 for every class"
    );
    // A key that is no class is a mistake only beside a class that has no weight.
    if !weights.contains(&None) {
        return Ok(());
    }
    let is_text = |label: &Label| label.number().is_none();
    for key in unknown_keys {
        if are_all || is_text(key) != is_text(&classes[0]) {
            return Err(Error::Invalid(format!(
                "class_weight must have the labels of y as its keys, and {} is none; \
                 for a class that is yet to come, give the known ones weights too",
                serde_json::json!(key)
            )));
        }
    }
    Ok(())
}

/// The place of a key among sorted classes. As in a Python dict, 1 and true are one key.
fn class_of(classes: &[Label], key: &Label) -> Option<usize> {
    let equal_key = match *key {
        Label::Bool(truth) => Label::Integer(truth.into()),
        Label::Integer(bit @ (0 | 1)) => Label::Bool(bit == 1),
        _ => return classes.binary_search(key).ok(),
    };
    classes.binary_search(key).or_else(|_| classes.binary_search(&equal_key)).ok()
}

pub(super) struct WeightedAnswers<'a> {
    pub inner: &'a dyn Answers,
    pub weights: ClassWeights,
}

impl Answers for WeightedAnswers<'_> {
    fn probabilities(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize {
        let unweighted = self.inner.probabilities(x, query, evidence);
        self.weights.apply(unweighted, evidence)
    }

    fn recognise(&self, row: NoveltyInput, workspace: &mut Workspace) -> Option<usize> {
        self.inner.recognise(row, workspace)?;
        Some(self.predict_one(row.clipped, workspace))
    }

    fn strongest(&self, x: &[f64], query: &mut Query, filter: CategoryFilter) -> Option<usize> {
        self.inner.strongest(x, query, filter)
    }
}
