//! A whole model: a pipeline, a task and the state of its stream, behind the public methods.

mod answering;
mod arrangement;
mod attribution;
mod config;
mod fitting;
mod forgetting;
mod inspection;
mod merging;
#[cfg(feature = "python")]
mod parts;
mod prequential;
mod settings;
mod storage;
mod streaming;

#[cfg(feature = "python")]
pub(crate) use answering::PredictionMethod;
pub use attribution::Attribution;
#[cfg(feature = "python")]
pub(crate) use attribution::attributions;
pub use config::{Config, Params};
#[cfg(feature = "python")]
pub(crate) use fitting::SUBSAMPLE_ROWS;
pub(crate) use storage::ModelDescription;

use std::fmt;

use crate::data::columns::Columns;
use crate::data::outcome::{CodedTargets, LabelCodes, Outcome, Targets};
use crate::data::rows::Rows;
use crate::encode::Encoder;
use crate::ensemble::{Member, Members};
use crate::error::{Error, Result, require};
use crate::params::options::Options;
use crate::pipeline::Pipeline;
use crate::stream::{Stream, StreamContext};
use crate::support::memory::check_size;
use crate::task::Task;
use settings::Settings;

/// Any ARTMAP model, on rows in the data's own units.
#[derive(Clone)]
pub struct Model {
    config: Config,
    settings: Settings,
    features: Columns,
    pipeline: Pipeline,
    task: Box<dyn Task>,
    stream: Stream,
    rows_seen: u64,
    epochs: u64,
    /// Lower limits drop categories only when the model next learns, so that reading loses nothing.
    may_exceed_limits: bool,
}

impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Model")
            .field("config", &self.config)
            .field("features", &self.features)
            .field("outcome", &self.task.outcome())
            .field("n_categories", &self.n_categories())
            .field("rows_seen", &self.rows_seen)
            .finish_non_exhaustive()
    }
}

impl Model {
    /// A model that has learned nothing. Fails if a parameter is out of range.
    ///
    /// `config` is a model's parameters or a [`Config`], and `features` a count or names.
    pub fn new(config: impl Into<Config>, features: impl Into<Columns>) -> Result<Self> {
        let config = config.into();
        let outcome = Settings::resolve(&config)?.task.blank_outcome();
        let seed = config.options.random_state.number();
        Self::assemble(config, features.into(), outcome, seed)
    }

    /// An empty model.
    pub(crate) fn assemble(
        config: Config,
        features: Columns,
        outcome: Outcome,
        seed: u64,
    ) -> Result<Self> {
        let settings = Settings::resolve(&config)?;
        features.check("features")?;
        let encoder = Encoder::new(&config.options, &features, settings.encoder)?;
        let task = settings.task.build(outcome)?;
        let pipeline = Pipeline::new(settings.pipeline_spec(&*task, seed), encoder)?;
        Ok(Self {
            stream: Stream::new(&pipeline),
            config,
            settings,
            features,
            pipeline,
            task,
            rows_seen: 0,
            epochs: 0,
            may_exceed_limits: false,
        })
    }

    /// An empty model of the same kind, for these targets.
    fn restarted(&self, targets: Targets) -> Result<Self> {
        let seed = self.config.options.random_state.number();
        Self::assemble(self.config.clone(), self.features.clone(), Outcome::of(targets), seed)
    }

    /// Changes the parameters. Once the model has learned, only the adjustable ones may change.
    pub fn set_config(&mut self, config: impl Into<Config>) -> Result<()> {
        let config = config.into();
        *self = if self.rows_seen == 0 {
            Self::new(config, self.features.clone())?
        } else {
            self.with_config(config)?
        };
        Ok(())
    }

    /// The same categories under other parameters.
    pub(crate) fn with_config(&self, config: Config) -> Result<Self> {
        if let Some(name) = self.config.fixed_change(&config) {
            return Err(Error::Invalid(format!("{name} cannot change once the model has learned")));
        }
        self.check_memory()?;
        let settings = Settings::resolve(&config)?;
        let mut task = self.task.clone();
        task.reconfigure(&settings.task)?;
        let pipeline =
            self.pipeline.rebuilt(settings.pipeline_spec(&*task, self.pipeline.spec.seed))?;
        let mut stream = self.stream.clone();
        if let Params::Single(old) = &self.config.params
            && config.params != self.config.params
        {
            stream.note_new_params(old);
        }
        let has_new_limits = settings.limits != self.settings.limits;
        let mut model = Self {
            config,
            settings,
            features: self.features.clone(),
            pipeline,
            task,
            stream,
            may_exceed_limits: self.may_exceed_limits || has_new_limits,
            ..*self
        };
        require!(
            !has_new_limits || model.check_online().is_ok(),
            "max_categories cannot change once a batch method has learned; set it back, or call fit"
        );
        Ok(model)
    }

    /// An ensemble's voters, as models of their own. Other models have none.
    pub fn voters(&self) -> Result<Vec<Self>> {
        self.check_memory()?;
        let Members::Ensemble(ensemble) = &self.pipeline.members else { return Ok(Vec::new()) };
        ensemble.voters.iter().map(|voter| self.model_of_voter(voter)).collect()
    }

    fn model_of_voter(&self, voter: &Member) -> Result<Self> {
        let horizon = voter.limits.horizon;
        let max_categories = Some(voter.limits.max_categories)
            .filter(|&limit| limit < usize::MAX && limit >= self.classes().len());
        let options =
            Options { class_weight: None, horizon, max_categories, ..self.config.options.clone() };
        let config = Config::new(voter.algorithm.clone(), options);
        let settings = Settings::resolve(&config)?;
        let mut task = self.task.clone();
        task.reconfigure(&settings.task)?;
        let spec = settings.pipeline_spec(&*task, self.pipeline.spec.seed);
        let pipeline =
            Pipeline::of(spec, self.pipeline.encoder.clone(), Members::Single(voter.clone()));
        let mut stream = self.stream.clone();
        stream.end_warm_up(&pipeline.encoder);
        let features = self.features.clone();
        Ok(Self { config, settings, features, pipeline, task, stream, ..*self })
    }

    /// Takes more features, which all the rows so far were missing.
    pub fn add_features(&mut self, names: &[String]) -> Result<()> {
        let features = self.features.with(names)?;
        self.pipeline.widen(&self.config.options, &features)?;
        self.stream.insert_columns(self.features.count(), names.len(), &self.pipeline.encoder);
        self.features = features;
        Ok(())
    }

    /// What the labels of a batch will be to the model. Other targets need nothing.
    pub(crate) fn code_labels(&self, targets: Targets) -> Result<LabelCodes> {
        match targets {
            Targets::Labels(labels) => self.task.code_labels(labels),
            _ => Ok(LabelCodes::default()),
        }
    }

    /// Refuses a batch that the model cannot learn once it has `n_new` more classes.
    fn check_batch(&self, rows: Rows, targets: CodedTargets, n_new: usize) -> Result<()> {
        self.task.check_targets(targets, rows.count(), n_new)?;
        require!(
            rows.weights().is_none() || self.settings.takes_weights,
            "{} takes no sample_weight",
            self.config.kind()
        );
        self.features.check_rows(rows, "X", true)
    }

    /// Fails for a batch method.
    fn check_online(&mut self) -> Result<()> {
        self.task.check_online()?;
        self.pipeline.members.check_online()
    }

    /// Fails unless there is memory for the model to grow or to be copied.
    pub(crate) fn check_memory(&self) -> Result<()> {
        check_size(self.numbers())
    }

    /// About how many numbers its categories take.
    pub(crate) fn numbers(&self) -> usize {
        self.pipeline.numbers().max(self.task.numbers())
    }

    fn stream_context(&self) -> StreamContext<'_> {
        stream_context(&self.features, &*self.task, &self.settings, self.rows_seen)
    }
}

/// Takes the model's parts one by one, so that the others can be changed meanwhile.
fn stream_context<'a>(
    features: &'a Columns,
    task: &'a dyn Task,
    settings: &Settings,
    rows_seen: u64,
) -> StreamContext<'a> {
    StreamContext {
        features,
        rows_seen,
        forgets: settings.forgets,
        n_classes: task.n_classes(),
        class_rows: task.class_rows(),
        output_spans: task.output_spans(),
    }
}
