//! The questions that a Rust program can put to a model.

use super::Model;
use crate::data::{labels::Label, rows::Rows};
use crate::ensemble::FamiliarityScorer;
use crate::error::{Result, require};
use crate::support::monitor::Monitor;
use crate::task::departures;
use crate::task::{PredictionBatch, Reasons, Task};

/// One of the methods of [`Prediction`](crate::task::Prediction).
pub(crate) trait PredictionMethod<T>:
    FnOnce(&dyn Task, PredictionBatch) -> Result<T> + Send
{
}

impl<T, F: FnOnce(&dyn Task, PredictionBatch) -> Result<T> + Send> PredictionMethod<T> for F {}

impl Model {
    /// A classifier's label for each row. Vigilance is ignored, so there always is one.
    pub fn predict(&self, rows: Rows) -> Result<Vec<&Label>> {
        let classes = self.ask(rows, |task, batch| task.predict_classes(batch))?;
        Ok(classes.into_iter().map(|class| &self.classes()[class]).collect())
    }

    /// A probability of each of [`Model::classes`], row after row. A row's first largest is
    /// that of the predicted class.
    pub fn predict_proba(&self, rows: Rows) -> Result<Vec<f64>> {
        self.ask(rows, |task, batch| task.probabilities(batch))
    }

    /// A classifier's label for each row, or `None` where it abstains.
    pub fn predict_or_abstain(&self, rows: Rows) -> Result<Vec<Option<&Label>>> {
        require!(self.task.classes().is_some(), "the model is not a classifier");
        let classes = self.ask(rows, |task, batch| task.predict_or_abstain(batch))?;
        Ok(classes.into_iter().map(|class| self.classes().get(class?)).collect())
    }

    /// A regressor's outputs, row after row.
    pub fn predict_values(&self, rows: Rows) -> Result<Vec<f64>> {
        self.ask(rows, |task, batch| task.predict_values(batch))
    }

    /// An [`AdditiveArtmapRegressor`](crate::AdditiveArtmapRegressor)'s lower and upper bound for
    /// each output, row after row. They hold about the share `coverage` of the true values.
    pub fn predict_interval(&self, rows: Rows, coverage: f64) -> Result<Vec<f64>> {
        self.ask(rows, |task, batch| task.intervals(batch, coverage))
    }

    /// A clusterer's cluster for each row.
    pub fn predict_clusters(&self, rows: Rows) -> Result<Vec<usize>> {
        self.ask(rows, |task, batch| task.predict_clusters(batch))
    }

    /// How familiar each row is. Higher is nearer to what was learned.
    pub fn score_samples(&self, rows: Rows) -> Result<Vec<f64>> {
        self.ask(rows, |task, batch| task.familiarity(batch))
    }

    /// The [`Model::score_samples`] below which it abstains. It has none under its published rule,
    /// or before it has scored a training row.
    pub fn threshold(&self) -> Option<f64> {
        FamiliarityScorer::new(self.pipeline.members.all()).threshold(self.settings.abstain_rate?)
    }

    /// For each row, the share that each of [`Model::column_names`] has in how strange it is.
    pub fn departures(&self, rows: Rows) -> Result<Vec<Vec<f64>>> {
        self.ask(rows, |_, batch| departures(batch))
    }

    /// Each row's winning category. An ensemble has none of its own, and an additive model has one
    /// in each module.
    pub fn apply(&self, rows: Rows) -> Result<Vec<Option<usize>>> {
        self.ask(rows, |task, batch| task.winners(batch))
    }

    /// For each row, the category or the rule that gives its answer, and why. For an ensemble or an
    /// additive model, see [`Model::attribute`].
    pub fn explain(&self, rows: Rows) -> Result<Vec<Reasons>> {
        self.ask(rows, |task, batch| task.reasons(batch))
    }

    /// Whether so many rows are too quick to be worth another thread.
    #[cfg(feature = "python")]
    pub(crate) fn is_small_work(&self, rows: Rows) -> bool {
        crate::task::is_small_work(&self.pipeline, rows.count())
    }

    pub(super) fn ask<T>(&self, rows: Rows, method: impl PredictionMethod<T>) -> Result<T> {
        self.ask_on(rows, self.config.options.threads(), &mut Monitor::silent(), method)
    }

    /// Checks and translates the rows, and has the task answer for them.
    pub(crate) fn ask_on<T>(
        &self,
        rows: Rows,
        threads: usize,
        monitor: &mut Monitor,
        method: impl PredictionMethod<T>,
    ) -> Result<T> {
        require!(self.rows_seen > 0, "the model has learned nothing yet");
        self.features.check_rows(rows, "X", true)?;
        let translated = self.pipeline.encoder.translate(rows, &self.features)?;
        let batch = PredictionBatch {
            pipeline: &self.pipeline,
            rows: Rows::of(&translated, self.pipeline.encoder.width()),
            n_classes: self.task.n_classes(),
            rows_seen: self.rows_seen,
            class_rows: self.task.class_rows(),
            abstain_rate: self.settings.abstain_rate,
            threads,
            monitor,
        };
        method(&*self.task, batch)
    }
}
