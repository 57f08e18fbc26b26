//! What a model is for. Each task owns its state, its answers and its storage, and refuses the
//! calls that belong to another.

mod additive_regressor;
mod batch;
mod class_weights;
mod classifier;
mod clusterer;
mod detector;
mod far_classes;
mod novelty;
mod reasons;
mod regressor;
mod rule_list;
mod target_module;

pub(crate) use batch::PredictionBatch;
#[cfg(feature = "python")]
pub(crate) use batch::is_small_work;
pub(crate) use classifier::ClassifierSettings;
pub(crate) use novelty::departures;
pub use reasons::Reasons;
pub(crate) use regressor::RegressorSettings;

use dyn_clone::DynClone;
use std::borrow::Cow;

use crate::additive::Additive;
use crate::art::network::Network;
use crate::data::labels::Label;
use crate::data::outcome::{Classes, CodedTargets, LabelCodes, Outcome};
use crate::data::rows::Rows;
use crate::encode::Encoder;
use crate::error::{Error, Result};
use crate::geometry::{Query, layer::Layer};
use crate::pipeline::{FitData, Pipeline};
use crate::rules::{Rule, RuleArtmap};
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer};
use additive_regressor::AdditiveRegressor;
use classifier::Classifier;
use clusterer::Clusterer;
use detector::Detector;
use regressor::Regressor;
use rule_list::RuleClassifier;

/// Which task a model has, with the parameters that concern it.
#[derive(Clone)]
pub(crate) enum TaskSpec {
    Classifier(ClassifierSettings),
    RuleList(ClassifierSettings, RuleArtmap),
    Regressor(RegressorSettings),
    AdditiveRegressor,
    Clusterer,
    Detector,
}

impl TaskSpec {
    /// What a model answers with before it has seen any targets.
    pub fn blank_outcome(&self) -> Outcome {
        match self {
            Self::Classifier(_) | Self::RuleList(..) => Outcome::Classes(Classes::default()),
            Self::Regressor(_) | Self::AdditiveRegressor => {
                Outcome::Outputs { columns: 1.into(), is_flat: true }
            }
            Self::Clusterer | Self::Detector => Outcome::Clusters,
        }
    }

    /// A task that has learned nothing.
    pub fn build(&self, outcome: Outcome) -> Result<Box<dyn Task>> {
        Ok(match (self.clone(), outcome) {
            (Self::Classifier(settings), Outcome::Classes(classes)) => {
                Box::new(Classifier::new(settings, classes)?)
            }
            (Self::RuleList(settings, params), Outcome::Classes(classes)) => {
                Box::new(RuleClassifier::new(Classifier::new(settings, classes)?, params))
            }
            (Self::Regressor(settings), Outcome::Outputs { columns, is_flat }) => {
                Box::new(Regressor::new(settings, columns, is_flat)?)
            }
            (Self::AdditiveRegressor, Outcome::Outputs { columns, is_flat }) => {
                Box::new(AdditiveRegressor::new(columns, is_flat)?)
            }
            (Self::Clusterer, Outcome::Clusters) => Box::new(Clusterer::default()),
            (Self::Detector, Outcome::Clusters) => Box::new(Detector),
            _ => return Err(wrong_targets()),
        })
    }
}

pub(crate) trait Task: Training + Prediction + DynClone + Send + Sync {
    fn outcome(&self) -> Outcome;

    /// The classes of the map field.
    fn n_classes(&self) -> usize;

    /// The classes that a user can name.
    fn classes(&self) -> Option<&Classes> {
        None
    }

    /// How many rows it has learned of each of those.
    fn class_rows(&self) -> &[u64] {
        &[]
    }

    /// The length of each real output's range.
    fn output_spans(&self) -> &[f64] {
        &[]
    }

    /// How many outputs each category is to keep the mean of, if any.
    fn n_means(&self) -> Option<usize> {
        None
    }

    /// About how many numbers it holds that grow with the rows.
    fn numbers(&self) -> usize {
        0
    }

    /// How many things a user can be told that a row belongs to.
    fn n_categories(&self, pipeline: &Pipeline) -> usize {
        pipeline.lone_additive().map_or(pipeline.members.n_categories(), Additive::n_categories)
    }

    /// How much each column counts, on any scale.
    fn column_weights(&self, pipeline: &Pipeline) -> Vec<f64> {
        pipeline.column_weights()
    }

    /// Adds its own part to the `layers` of a single member's `network`.
    fn shapes(&self, layers: Vec<Layer>, _network: &dyn Network) -> Result<Vec<Layer>> {
        Ok(layers)
    }

    fn rules(&self) -> Vec<Rule> {
        Vec::new()
    }

    /// The clusters of the rows that were learned last, if it keeps them.
    fn labels(&self) -> Option<&[usize]> {
        None
    }

    /// Takes over the parameters of a `spec` of its own kind.
    fn reconfigure(&mut self, spec: &TaskSpec) -> Result<()>;

    fn write<'a>(&'a self, out: &mut Writer<'a>);

    /// Fills a task that has learned nothing.
    fn read(&mut self, saved: &mut Reader, encoder: &Encoder) -> Result<()>;
}

dyn_clone::clone_trait_object!(Task);

/// A task's part in learning. It turns targets into classes of the map field.
pub(crate) trait Training {
    /// What these labels will be to it.
    fn code_labels(&self, _labels: &[Label]) -> Result<LabelCodes> {
        Ok(LabelCodes::default())
    }

    /// Refuses targets that it could not learn for so many rows, with so many more classes.
    /// By default it takes none.
    fn check_targets(&self, targets: CodedTargets, _n_rows: usize, _n_new: usize) -> Result<()> {
        if let CodedTargets::None = targets { Ok(()) } else { Err(wrong_targets()) }
    }

    /// Refuses parameters that are wrong if no more classes are to come.
    fn check_classes_are_all(&self) -> Result<()> {
        Ok(())
    }

    /// The class of each row of `fit`. Without targets, all rows are of one class.
    fn classes_for_fit<'a>(
        &mut self,
        _targets: CodedTargets<'a>,
        order: &[usize],
        _monitor: &mut Monitor,
    ) -> Result<Cow<'a, [usize]>> {
        Ok(Cow::Owned(vec![0; order.len()]))
    }

    /// Trains the pipeline's empty members, and itself. Returns the number of epochs.
    fn fit(
        &mut self,
        pipeline: &mut Pipeline,
        data: FitData,
        monitor: &mut Monitor,
    ) -> Result<usize> {
        pipeline.fit(data, monitor)
    }

    /// Fails unless it can learn from a stream.
    fn check_online(&self) -> Result<()> {
        Ok(())
    }

    /// Makes ready for a batch of a stream, or fails and changes nothing. Returns the new places
    /// of the old classes, if the `new_classes` have moved any.
    fn begin_batch(
        &mut self,
        _targets: CodedTargets,
        _new_classes: Vec<Label>,
    ) -> Result<Option<Vec<usize>>> {
        Ok(None)
    }

    /// The class of one of that batch's rows, which is about to be learned.
    fn class_for_row(
        &mut self,
        _targets: CodedTargets,
        _row: usize,
        _query: &mut Query,
    ) -> Result<usize> {
        Ok(0)
    }

    /// Sees that row as the user gave it, while the `encoder` has yet to, after `rows_seen` others.
    fn note_row(&mut self, _row: Rows, _class: usize, _encoder: &Encoder, _rows_seen: u64) {}

    /// Notes that a row of a stream has been learned.
    fn count_row(&mut self, _class: usize) {}

    /// Notes that these categories were dropped in turn, and that `n_left` remain.
    fn note_dropped(&mut self, _dropped: &[usize], _n_left: usize) {}

    /// Notes that all the categories were learned afresh.
    fn note_restart(&mut self) {}

    /// Keeps the [`Task::labels`] of a batch.
    fn set_labels(&mut self, _labels: Vec<usize>) {}

    /// Drops some of its [`Task::classes`].
    fn drop_classes(&mut self, _is_dropped: &[bool]) {}

    fn check_mergeable(&self) -> Result<()> {
        Err(Error::Invalid("only classifiers can be merged".into()))
    }

    /// Takes in the counts of a task with the same classes.
    fn merge(&mut self, _other: &dyn Task) {}
}

/// A task's answers, each for a batch of rows.
pub(crate) trait Prediction {
    fn predict_classes(&self, _batch: PredictionBatch) -> Result<Vec<usize>> {
        Err(is_not_a("classifier"))
    }

    fn probabilities(&self, _batch: PredictionBatch) -> Result<Vec<f64>> {
        Err(is_not_a("classifier"))
    }

    fn predict_values(&self, _batch: PredictionBatch) -> Result<Vec<f64>> {
        Err(is_not_a("regressor"))
    }

    /// The lower and the upper bound of each output of each row.
    fn intervals(&self, _batch: PredictionBatch, _coverage: f64) -> Result<Vec<f64>> {
        Err(is_not_a("regressor with intervals"))
    }

    fn predict_clusters(&self, _batch: PredictionBatch) -> Result<Vec<usize>> {
        Err(is_not_a("clusterer"))
    }

    /// Each row's class of the map field, or `None` where the model abstains.
    fn predict_or_abstain(&self, batch: PredictionBatch) -> Result<Vec<Option<usize>>> {
        let answers = batch.pipeline.members.answers();
        novelty::answer_or_abstain(batch, answers)
    }

    fn familiarity(&self, batch: PredictionBatch) -> Result<Vec<f64>> {
        novelty::familiarity(batch)
    }

    /// Each row's winner. An additive model has one in each module.
    fn winners(&self, batch: PredictionBatch) -> Result<Vec<Option<usize>>> {
        let encoder = &batch.pipeline.encoder;
        if let Some(additive) = batch.pipeline.lone_additive() {
            return batch.map_completed(additive.n_modules().max(1), |block, _, out| {
                additive.winners(encoder, block.translated, out);
            });
        }
        let answers = batch.pipeline.members.answers();
        batch.map_rows(|x, workspace| answers.strongest(x, workspace.query(), &|_, _| true))
    }

    fn reasons(&self, batch: PredictionBatch) -> Result<Vec<Reasons>> {
        reasons::of_batch(batch, &[])
    }
}

fn is_not_a(task: &str) -> Error {
    Error::Invalid(format!("the model is not a {task}"))
}

fn wrong_targets() -> Error {
    Error::Invalid("the model does not learn from this kind of target".into())
}

fn check_count(n_rows: usize, n_targets: usize) -> Result<()> {
    crate::error::require!(n_targets == n_rows, "X has {n_rows} rows, but y has {n_targets}");
    Ok(())
}
