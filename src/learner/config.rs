//! All the parameters of a model.

use crate::ensemble::VotingArtmap;
use crate::error::Result;
use crate::models::{Algorithm, Task};
use crate::params::{Fields, Parameters, options::Options, refuse_rest};

const VOTING: &str = "VotingARTMAP";

/// The parameters that are particular to a model. Each model's struct turns into it by `into`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Params {
    /// One network.
    Single(Algorithm),
    /// An ensemble.
    Voting(VotingArtmap),
}

impl<T: Into<Algorithm>> From<T> for Params {
    fn from(params: T) -> Self {
        Self::Single(params.into())
    }
}

impl From<VotingArtmap> for Params {
    fn from(params: VotingArtmap) -> Self {
        Self::Voting(params)
    }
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
        Self::new(params, Options::default())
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
        }
    }

    /// Reads the parameters of a Python estimator or of a file.
    pub(crate) fn from_fields(kind: &str, mut fields: Fields) -> Result<Self> {
        let config = Self::take(kind, &mut fields)?;
        refuse_rest(kind, &fields).map(|()| config)
    }

    /// The same, leaving behind the fields that the model does not have.
    pub(crate) fn take(kind: &str, fields: &mut Fields) -> Result<Self> {
        let params = match kind {
            VOTING => VotingArtmap::take(fields)?.into(),
            _ => Algorithm::take(kind, fields)?.into(),
        };
        Ok(Self { params, options: Options::take(fields)? })
    }

    pub(crate) fn to_fields(&self) -> Fields {
        let mut fields = self.own().to_fields();
        fields.extend(self.options.to_fields());
        fields
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.own().check()?;
        self.options.check()
    }

    /// See [`Parameters::fixed_change`].
    pub(crate) fn fixed_change(&self, new: &Self) -> Option<&'static str> {
        let own = match (&self.params, &new.params) {
            (Params::Single(old), Params::Single(new)) => old.fixed_change(new),
            (Params::Voting(old), Params::Voting(new)) => old.fixed_change(new),
            _ => Some("the kind of model"),
        };
        own.or_else(|| self.options.fixed_change(&new.options))
    }

    pub(crate) fn task(&self) -> Task {
        match &self.params {
            Params::Single(algorithm) => algorithm.design().task(),
            Params::Voting(_) => Task::Classification,
        }
    }

    fn own(&self) -> &dyn Parameters {
        match &self.params {
            Params::Single(algorithm) => algorithm.design(),
            Params::Voting(voting) => voting,
        }
    }
}
