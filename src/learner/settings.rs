//! A model's parameters with every `"auto"` resolved. Whatever one parameter decides about
//! another is decided here.

use super::{Config, Params};
use crate::art::categories::Limits;
use crate::encode::{Coding, EncoderSettings};
use crate::ensemble::MembersRecipe;
use crate::error::{Result, require};
use crate::models::{Algorithm, BoxOutput, Probart, TargetSettings, TaskKind};
use crate::params::options::{Bounds, FeatureWeights, Options};
use crate::pipeline::{AdditiveRole, PipelineSpec};
use crate::rules::RuleArtmap;
use crate::task::{ClassifierSettings, RegressorSettings, Task, TaskSpec};

/// An additive model tells strange rows by at most so many boxes, of this vigilance.
const FAMILIAR_BOXES: usize = 256;
const FAMILIAR_VIGILANCE: f64 = 0.85;

#[derive(Clone)]
pub(super) struct Settings {
    pub encoder: EncoderSettings,
    pub recipe: MembersRecipe,
    pub task: TaskSpec,
    pub limits: Limits,
    /// The share of ordinary rows to abstain on. `None` takes the published rule.
    pub abstain_rate: Option<f64>,
    /// Whether the latest rows count for more than the first.
    pub forgets: bool,
    /// Whether `fit` shuffles the rows. Under a horizon their order is their age.
    pub shuffles: bool,
    /// Whether `fit` learns the rows as a stream would, since their order is their meaning.
    pub fits_as_stream: bool,
    /// Whether `fit` takes weights for the rows, and whether a stream does.
    pub takes_weights: bool,
    pub streams_weights: bool,
    additive: Option<AdditiveRole>,
}

impl Settings {
    /// Fails if a parameter is out of range.
    pub fn resolve(config: &Config) -> Result<Self> {
        config.check()?;
        let Config { params, options } = config;
        let is_drift = matches!(params, Params::Drift(_));
        let forgets = is_drift || options.horizon.is_some();
        let max_categories = options.max_categories.unwrap_or(usize::MAX);
        let task = task_spec(config, max_categories, forgets)?;
        let is_additive = config.is_additive();
        let coding = match params {
            Params::Single(algorithm) => algorithm.builder().needs().coding,
            _ => Coding::Distances,
        };
        let can_learn_weights = !matches!(task, TaskSpec::Clusterer) || coding.needs_no_targets();
        require!(
            coding != Coding::Bits
                || matches!(options.feature_weights, FeatureWeights::Auto | FeatureWeights::Equal),
            "feature_weights must be \"auto\" or \"equal\" for {}, which counts bits",
            config.kind()
        );
        let encoder = EncoderSettings {
            learns_weights: learns_weights(options, can_learn_weights)? && !is_additive,
            ranks_all: matches!(params, Params::Voting(_) | Params::Drift(_)) || is_additive,
            keeps_sample: is_additive,
            coding,
        };
        Ok(Self {
            encoder,
            recipe: recipe(config),
            task,
            limits: Limits {
                max_categories: if is_additive { FAMILIAR_BOXES } else { max_categories },
                horizon: options.horizon,
            },
            abstain_rate: abstain_rate(config),
            forgets,
            shuffles: options.shuffle && options.horizon.is_none(),
            fits_as_stream: is_drift,
            takes_weights: is_additive || matches!(params, Params::Voting(_) | Params::Rules(_)),
            streams_weights: is_additive,
            additive: additive_role(config),
        })
    }

    pub fn pipeline_spec(&self, task: &dyn Task, seed: u64) -> PipelineSpec {
        PipelineSpec {
            recipe: self.recipe.clone(),
            limits: self.limits,
            n_means: task.n_means(),
            additive: self.additive,
            n_values: task.output_spans().len(),
            seed,
        }
    }
}

fn abstain_rate(Config { params, options }: &Config) -> Option<f64> {
    let Params::Single(Algorithm::NoveltyArt(params)) = params else { return options.abstain_rate };
    // It has no published rule.
    params.contamination.given().or(options.abstain_rate).or(Options::default().abstain_rate)
}

fn additive_role(config: &Config) -> Option<AdditiveRole> {
    let alone = |n_modules| Some(AdditiveRole { n_modules, is_alone: true });
    match &config.params {
        Params::Additive(params) => alone(params.n_modules),
        Params::AdditiveRegressor(params) => alone(params.n_modules),
        Params::Voting(params) if params.has_additive_part() => {
            Some(AdditiveRole { n_modules: params.n_modules, is_alone: false })
        }
        _ => None,
    }
}

fn recipe(config: &Config) -> MembersRecipe {
    match config.params.clone() {
        Params::Single(algorithm) => MembersRecipe::Single(algorithm),
        Params::Voting(params) => {
            MembersRecipe::Voting { params, varies_rows: config.options.shuffle }
        }
        Params::Drift(params) => MembersRecipe::Drift(params),
        Params::Rules(_) => {
            let [finest, _] = RuleArtmap::networks();
            MembersRecipe::Single(finest)
        }
        Params::Additive(_) | Params::AdditiveRegressor(_) => MembersRecipe::Single(
            Probart { vigilance: FAMILIAR_VIGILANCE, ..Default::default() }.into(),
        ),
    }
}

fn task_spec(config: &Config, max_categories: usize, forgets: bool) -> Result<TaskSpec> {
    let options = &config.options;
    let kind = config.task();
    require!(
        kind == Some(TaskKind::Classification) || options.class_weight.is_none(),
        "class_weight must be None without classes"
    );
    let classifier = ClassifierSettings {
        class_weight: options.class_weight.clone(),
        // Unless the model forgets, each class needs a category.
        max_classes: if forgets { usize::MAX } else { max_categories },
    };
    let Some(kind) = kind else { return Ok(TaskSpec::AdditiveRegressor) };
    Ok(match (&config.params, kind) {
        (Params::Rules(params), _) => TaskSpec::RuleList(classifier, params.clone()),
        (_, TaskKind::Classification) => TaskSpec::Classifier(classifier),
        (_, TaskKind::Clustering) => TaskSpec::Clusterer,
        (_, TaskKind::Detection) => TaskSpec::Detector,
        (_, TaskKind::Regression(TargetSettings { alpha, vigilance, box_output })) => {
            let keeps_means = match box_output {
                BoxOutput::Mean => true,
                BoxOutput::Center => false,
                // Given bounds ask for the published algorithm.
                BoxOutput::Auto => !matches!(options.bounds, Bounds::Given(..)),
            };
            let is_robust = options.bounds == Bounds::Auto;
            TaskSpec::Regressor(RegressorSettings {
                alpha,
                vigilance,
                max_categories,
                keeps_means,
                is_robust,
            })
        }
    })
}

fn learns_weights(options: &Options, can_learn: bool) -> Result<bool> {
    match options.feature_weights {
        FeatureWeights::Auto => Ok(can_learn && options.bounds == Bounds::Auto),
        FeatureWeights::Learned => {
            require!(can_learn, "feature_weights cannot be learned without targets");
            Ok(true)
        }
        _ => Ok(false),
    }
}
