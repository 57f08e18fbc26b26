//! All the parameters of a model.

use crate::additive::{AdditiveArtmap, AdditiveArtmapRegressor};
use crate::ensemble::{DriftArtmap, VotingArtmap};
use crate::error::{Result, require};
use crate::models::{Algorithm, TaskKind, USUAL_CATEGORIES};
use crate::params::{Fields, Parameters, options::Options, refuse_rest};
use crate::rules::RuleArtmap;

const VOTING: &str = "VotingARTMAP";
const RULES: &str = "RuleARTMAP";
const ADDITIVE: &str = "AdditiveARTMAP";
const ADDITIVE_REGRESSOR: &str = "AdditiveARTMAPRegressor";
const DRIFT: &str = "DriftARTMAP";

/// The parameters that are particular to a model. Each model's struct turns into it by `into`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Params {
    /// One network.
    Single(Algorithm),
    /// An ensemble.
    Voting(VotingArtmap),
    /// An ensemble for streams that change.
    Drift(DriftArtmap),
    /// A list of rules.
    Rules(RuleArtmap),
    /// A sum over modules.
    Additive(AdditiveArtmap),
    /// The same for real outputs.
    AdditiveRegressor(AdditiveArtmapRegressor),
}

impl Params {
    fn default_options(&self) -> Options {
        match self {
            Self::Drift(_) => {
                Options { max_categories: Some(1000), shuffle: false, ..Options::default() }
            }
            Self::Single(Algorithm::GraphArt(_) | Algorithm::NoveltyArt(_)) => {
                Options { max_categories: Some(USUAL_CATEGORIES), ..Options::default() }
            }
            _ => Options::default(),
        }
    }
}

impl<T: Into<Algorithm>> From<T> for Params {
    fn from(params: T) -> Self {
        Self::Single(params.into())
    }
}

macro_rules! params_from {
    ($($variant:ident: $type:ty,)+) => {$(
        impl From<$type> for Params {
            fn from(params: $type) -> Self {
                Self::$variant(params)
            }
        }
    )+};
}
params_from! {
    Voting: VotingArtmap,
    Drift: DriftArtmap,
    Rules: RuleArtmap,
    Additive: AdditiveArtmap,
    AdditiveRegressor: AdditiveArtmapRegressor,
}

/// A model's own parameters, and those that all models have.
#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    /// Which model it is, with its own parameters.
    pub params: Params,
    /// The rest.
    pub options: Options,
}

impl<T: Into<Params>> From<T> for Config {
    fn from(params: T) -> Self {
        let params = params.into();
        Self { options: params.default_options(), params }
    }
}

impl Config {
    /// A model with other options than the default ones.
    pub fn new(params: impl Into<Params>, options: Options) -> Self {
        Self { params: params.into(), options }
    }

    /// The name of its Python estimator.
    pub fn kind(&self) -> &'static str {
        match &self.params {
            Params::Single(algorithm) => algorithm.kind(),
            Params::Voting(_) => VOTING,
            Params::Drift(_) => DRIFT,
            Params::Rules(_) => RULES,
            Params::Additive(_) => ADDITIVE,
            Params::AdditiveRegressor(_) => ADDITIVE_REGRESSOR,
        }
    }

    /// Reads the parameters of a Python estimator or of a file.
    pub(crate) fn from_fields(kind: &str, mut fields: Fields) -> Result<Self> {
        let config = Self::take(kind, &mut fields)?;
        refuse_rest(kind, &fields)?;
        Ok(config)
    }

    /// The same, leaving behind the fields that the model does not have.
    pub(crate) fn take(kind: &str, fields: &mut Fields) -> Result<Self> {
        let params: Params = match kind {
            VOTING => VotingArtmap::take(fields)?.into(),
            DRIFT => DriftArtmap::take(fields)?.into(),
            RULES => RuleArtmap::take(fields)?.into(),
            ADDITIVE => AdditiveArtmap::take(fields)?.into(),
            ADDITIVE_REGRESSOR => AdditiveArtmapRegressor::take(fields)?.into(),
            _ => Algorithm::take(kind, fields)?.into(),
        };
        Ok(Self { options: params.default_options().updated(fields)?, params })
    }

    pub(crate) fn to_fields(&self) -> Fields {
        let mut fields = self.own().to_fields();
        fields.extend(self.options.to_fields());
        fields
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.own().check()?;
        require!(
            matches!(self.params, Params::Single(_) | Params::Voting(_))
                || self.options.horizon.is_none(),
            "horizon must be None for {}",
            self.kind()
        );
        require!(
            !self.is_additive() || self.options.max_categories.is_none(),
            "max_categories must be None for {}, whose size follows from n_modules",
            self.kind()
        );
        self.options.check()
    }

    /// See [`Parameters::fixed_change`].
    pub(crate) fn fixed_change(&self, new: &Self) -> Option<&'static str> {
        let own = match (&self.params, &new.params) {
            (Params::Single(old), Params::Single(new)) => old.fixed_change(new),
            (Params::Voting(old), Params::Voting(new)) => old.fixed_change(new),
            (Params::Drift(old), Params::Drift(new)) => old.fixed_change(new),
            (Params::Rules(old), Params::Rules(new)) => old.fixed_change(new),
            (Params::Additive(old), Params::Additive(new)) => old.fixed_change(new),
            (Params::AdditiveRegressor(old), Params::AdditiveRegressor(new)) => {
                old.fixed_change(new)
            }
            _ => Some("the kind of model"),
        };
        own.or_else(|| self.options.fixed_change(&new.options))
    }

    /// `None` for an additive regressor, which maps rows to no classes.
    pub(crate) fn task(&self) -> Option<TaskKind> {
        match &self.params {
            Params::Single(algorithm) => Some(algorithm.builder().task()),
            Params::AdditiveRegressor(_) => None,
            _ => Some(TaskKind::Classification),
        }
    }

    pub(super) fn is_additive(&self) -> bool {
        matches!(self.params, Params::Additive(_) | Params::AdditiveRegressor(_))
    }

    fn own(&self) -> &dyn Parameters {
        match &self.params {
            Params::Single(algorithm) => algorithm.builder(),
            Params::Voting(voting) => voting,
            Params::Drift(drift) => drift,
            Params::Rules(rules) => rules,
            Params::Additive(additive) => additive,
            Params::AdditiveRegressor(additive) => additive,
        }
    }
}
