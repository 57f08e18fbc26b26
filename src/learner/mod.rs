//! A whole model: an encoder, the networks behind it, and what they answer with.

mod adapting;
mod answering;
mod box_means;
mod clusters;
mod config;
mod fitting;
mod forgetting;
mod inspection;
mod merging;
mod prequential;
mod question;
mod reasons;
mod rule_familiarity;
mod rule_list;
mod sample;
mod storage;
mod streaming;
mod target_module;
mod targets;
mod weighting;

pub use config::{Config, Params};
pub(crate) use question::BatchPredictor;
pub use reasons::Reasons;
pub(crate) use storage::Description;

use std::fmt;

use crate::art::network::Answers;
use crate::data::columns::Columns;
use crate::data::labels::Label;
use crate::data::outcome::{Classes, Outcome};
use crate::encode::view::WeightSpec;
use crate::encode::{Encoder, EncoderSettings};
use crate::ensemble::{BuildContext, Member, Members, Voting};
use crate::error::{Error, Result, require};
use crate::models::TaskKind;
use crate::params::options::{Bounds, FeatureWeights, Options};
use crate::rules::{RuleArtmap, RuleList};
use crate::support::memory::check_size;
use box_means::BoxMeans;
use clusters::Clusters;
use sample::Sample;
use target_module::TargetModule;

/// Any ARTMAP model, on rows in the data's own units.
#[derive(Clone)]
pub struct Model {
    config: Config,
    features: Columns,
    outcome: Outcome,
    /// Where all its random draws come from.
    seed: u64,
    encoder: Encoder,
    body: Members,
    target_module: Option<TargetModule>,
    clusters: Clusters,
    /// If there is one, it answers in place of the body.
    rule_list: Option<RuleList>,
    sample: Sample,
    /// How many rows of each class it has learned.
    class_rows: Vec<u64>,
    rows_seen: u64,
    /// How many of those `fit` learned and left out of the sample, if a stream would keep one.
    fitted_rows: u64,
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
            .field("outcome", &self.outcome)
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
        let outcome = match config.task() {
            TaskKind::Clustering => Outcome::Clusters,
            TaskKind::Classification => Outcome::Classes(Classes::default()),
            TaskKind::Regression(_) => Outcome::Outputs { columns: 1.into(), is_flat: true },
        };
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
        config.check()?;
        features.check("features")?;
        let options = &config.options;
        let is_classifier = config.task() == TaskKind::Classification;
        require!(
            is_classifier || options.class_weight.is_none(),
            "class_weight must be None without classes"
        );
        let has_targets = config.task() != TaskKind::Clustering;
        let learns_weights = match options.feature_weights {
            FeatureWeights::Auto => has_targets && options.bounds == Bounds::Auto,
            FeatureWeights::Learned => true,
            _ => false,
        };
        require!(
            has_targets || !learns_weights,
            "feature_weights cannot be learned without targets"
        );
        let ranks_all = matches!(config.params, Params::Voting(_) | Params::Drift(_));
        let mut encoder =
            Encoder::new(options, &features, EncoderSettings { learns_weights, ranks_all })?;
        let site = BuildContext { encoder: &encoder, limits: config.limits(), n_classes: 0 };
        let body = new_body(&config.params, seed, options.shuffle, site, false)?;
        encoder.track_spread(body.needs().spread);
        let target_module = match (config.task(), &outcome) {
            (TaskKind::Clustering, Outcome::Clusters) => None,
            (TaskKind::Classification, Outcome::Classes(classes)) => {
                classes.check(config.max_classes()).map(|()| None)?
            }
            (TaskKind::Regression(settings), Outcome::Outputs { columns, .. }) => {
                columns.check("outputs")?;
                Some(TargetModule::new(settings, columns.count(), &config))
            }
            _ => return Err(wrong_targets(&config)),
        };
        let n_classes =
            if let Outcome::Classes(classes) = &outcome { classes.labels.len() } else { 0 };
        Ok(Self {
            encoder,
            class_rows: vec![0; n_classes],
            config,
            features,
            outcome,
            seed,
            body,
            target_module,
            clusters: Clusters::default(),
            rule_list: None,
            sample: Sample::default(),
            rows_seen: 0,
            fitted_rows: 0,
            epochs: 0,
            may_exceed_limits: false,
        })
    }

    /// Its parameters.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The columns that it takes.
    pub fn features(&self) -> &Columns {
        &self.features
    }

    /// A classifier's classes, in the order of [`Model::predict_proba`]. Other models have none.
    pub fn classes(&self) -> &[Label] {
        if let Outcome::Classes(classes) = &self.outcome { &classes.labels } else { &[] }
    }

    /// Whether its labels came from Python as floats.
    #[cfg(feature = "python")]
    pub(crate) fn has_float_labels(&self) -> bool {
        matches!(&self.outcome, Outcome::Classes(classes) if classes.has_float_type())
    }

    /// How many categories it has, or how many rules with the default.
    pub fn n_categories(&self) -> usize {
        let in_body = || self.body.units().iter().map(|unit| unit.network.n_categories()).sum();
        self.rule_list.as_ref().map_or_else(in_body, |list| list.rules.len())
    }

    /// How many rows it has learned.
    pub fn rows_seen(&self) -> u64 {
        self.rows_seen
    }

    /// How many epochs [`Model::fit`] took; 1 for a stream.
    pub fn epochs(&self) -> u64 {
        self.epochs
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
        let mut description = Description { config, ..self.describe() };
        if let Params::Single(old) = &self.config.params
            && description.config.params != self.config.params
        {
            self.sample.note_change(old, &mut description.earlier_params);
        }
        let mut model = Self::restore(description, &mut self.tensors().into_reader())?;
        require!(
            model.config.limits() == self.config.limits() || model.check_online().is_ok(),
            "max_categories cannot change once a batch method has learned; set it back, or call fit"
        );
        if model.config.options.class_weight != self.config.options.class_weight {
            model.check_class_weight(model.classes(), true)?;
        }
        Ok(model)
    }

    /// An ensemble's voters, as models of their own. Other models have none.
    pub fn voters(&self) -> Result<Vec<Self>> {
        self.check_memory()?;
        let as_model = |voter: &Member| Self {
            config: Config::new(
                voter.algorithm.clone(),
                Options {
                    class_weight: None,
                    horizon: voter.limits.horizon,
                    ..self.config.options.clone()
                },
            ),
            features: self.features.clone(),
            outcome: self.outcome.clone(),
            encoder: {
                let mut encoder = self.encoder.clone();
                encoder.track_spread(voter.algorithm.builder().needs().spread);
                encoder
            },
            class_rows: self.class_rows.clone(),
            body: Members::Single(voter.clone()),
            target_module: None,
            clusters: Clusters::default(),
            rule_list: None,
            sample: self.sample.grown_up(&self.encoder),
            ..*self
        };
        let voters =
            if let Members::Voting(voting) = &self.body { &voting.voters[..] } else { &[] };
        Ok(voters.iter().map(as_model).collect())
    }

    /// Takes more features, in which all the rows so far had a gap.
    pub fn add_features(&mut self, names: &[String]) -> Result<()> {
        let features = self.features.with(names)?;
        self.encoder.widen(&self.config.options, &features)?;
        self.sample.widen(names.len());
        self.sample.fit_capacity(&self.encoder);
        self.features = features;
        Ok(())
    }

    /// Fails unless there is memory for the model to grow or to be copied.
    pub(crate) fn check_memory(&self) -> Result<()> {
        check_size(self.numbers())
    }

    /// About how many numbers its categories take.
    pub(crate) fn numbers(&self) -> usize {
        let targets = self.target_module.as_ref().map_or(0, TargetModule::numbers);
        self.body.numbers().max(targets)
    }

    /// What chooses the classes.
    fn answers(&self) -> &dyn Answers {
        self.rule_list.as_ref().map_or(self.body.answers(), |list| list)
    }

    /// Fails for a batch method.
    fn check_online(&mut self) -> Result<()> {
        require!(
            !matches!(self.config.params, Params::Rules(_)),
            "a list of rules can only be learned by fit"
        );
        self.body.check_online()
    }

    fn box_means(&mut self) -> Option<&mut BoxMeans> {
        self.target_module.as_mut()?.means.as_mut()
    }

    fn site<'a>(&self, encoder: &'a Encoder) -> BuildContext<'a> {
        BuildContext { encoder, limits: self.config.limits(), n_classes: self.n_classes() }
    }

    /// The empty body that the parameters call for on this encoder. See [`Member::new`] for `is_final`.
    fn new_body(&self, encoder: &Encoder, is_final: bool) -> Result<Members> {
        let is_shuffled =
            if let Members::Voting(voting) = &self.body { voting.crew.is_shuffled } else { false };
        new_body(&self.config.params, self.seed, is_shuffled, self.site(encoder), is_final)
    }

    /// The classes of the map field. A regressor's are the categories of its targets.
    fn n_classes(&self) -> usize {
        match &self.outcome {
            Outcome::Clusters => 1,
            Outcome::Classes(classes) => classes.labels.len(),
            Outcome::Outputs { .. } => self.target_module.as_ref().map_or(0, TargetModule::len),
        }
    }
}

fn new_body(
    params: &Params,
    seed: u64,
    is_shuffled: bool,
    site: BuildContext,
    is_final: bool,
) -> Result<Members> {
    match params {
        Params::Single(algorithm) => {
            Member::new(algorithm.clone(), WeightSpec::default(), site, is_final)
                .map(Members::Single)
        }
        Params::Voting(voting) => {
            // A stream may start with few of its axes.
            let crew =
                voting.crew(site.encoder.dim().max(site.encoder.width()), seed, is_shuffled)?;
            Voting::new(crew, seed, site, is_final).map(Members::Voting)
        }
        Params::Rules(_) => {
            let [kept, _] = RuleArtmap::networks();
            Member::new(kept, WeightSpec::default(), site, is_final).map(Members::Single)
        }
        Params::Drift(drift) => {
            Voting::new(drift.crew(seed), seed, site, false).map(Members::Voting)
        }
    }
}

fn wrong_targets(config: &Config) -> Error {
    Error::Invalid(format!("{} does not learn from this kind of target", config.kind()))
}
