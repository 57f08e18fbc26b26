//! The questions that a Rust program can put to a model.

use super::{BatchPredictor, Model, Reasons};
use crate::data::{labels::Label, outcome::Outcome, rows::Rows};
use crate::error::{Result, require};
use crate::support::monitor::Monitor;

/// Rows times numbers in the model: about the 0.1 ms that starting threads costs.
const SMALL_WORK: usize = 1 << 20;
impl Model {
    /// A classifier's label for each row. Vigilance is ignored, so there always is one.
    pub fn predict(&self, rows: Rows) -> Result<Vec<&Label>> {
        let classes = self.ask(rows, |question| question.classes())?;
        Ok(classes.into_iter().map(|class| &self.classes()[class]).collect())
    }

    /// A probability of each of [`Model::classes`], row after row. A row's first largest is
    /// that of the predicted class.
    pub fn predict_proba(&self, rows: Rows) -> Result<Vec<f64>> {
        self.ask(rows, |question| question.probabilities())
    }

    /// A classifier's label for each row, or `None` where it abstains.
    pub fn predict_or_abstain(&self, rows: Rows) -> Result<Vec<Option<&Label>>> {
        self.require_classes()?;
        let classes = self.ask(rows, |question| question.recognised())?;
        Ok(classes.into_iter().map(|class| self.classes().get(class?)).collect())
    }

    /// A regressor's outputs, row after row.
    pub fn predict_values(&self, rows: Rows) -> Result<Vec<f64>> {
        self.ask(rows, |question| question.values())
    }

    /// A clusterer's cluster for each row.
    pub fn predict_clusters(&self, rows: Rows) -> Result<Vec<usize>> {
        self.ask(rows, |question| question.clusters())
    }

    /// How familiar each row is. Higher is nearer to what was learned.
    pub fn score_samples(&self, rows: Rows) -> Result<Vec<f64>> {
        self.ask(rows, |question| question.familiarity())
    }

    /// Each row's winning category. An ensemble has none of its own.
    pub fn apply(&self, rows: Rows) -> Result<Vec<Option<usize>>> {
        self.ask(rows, |question| question.winners())
    }

    /// For each row, why it gets its answer.
    pub fn explain(&self, rows: Rows) -> Result<Vec<Reasons>> {
        self.ask(rows, |question| question.reasons())
    }

    /// Whether so many rows are too quick to be worth another thread.
    pub(crate) fn is_small_work(&self, rows: Rows) -> bool {
        rows.count().saturating_mul(self.body.numbers() + 256) < SMALL_WORK
    }

    pub(super) fn ask<T>(&self, rows: Rows, answer: impl FnOnce(BatchPredictor) -> T) -> T {
        answer(BatchPredictor::new(
            self,
            rows,
            self.config.options.threads(),
            &mut Monitor::silent(),
        ))
    }

    pub(super) fn require_classes(&self) -> Result<()> {
        require!(
            matches!(self.outcome, Outcome::Classes(_)),
            "{} is not a classifier",
            self.config.kind()
        );
        Ok(())
    }
}
