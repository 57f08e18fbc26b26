//! One file for each model: its parameters, and how it is put together.

mod art1;
mod art_emap;
mod batch;
mod bayesian;
mod bayesian_polytope;
mod boosted;
mod builder;
mod centroids;
mod distributed;
mod dual_vigilance;
mod fasart;
mod fuzzy;
mod gaussian;
mod graph;
mod micro;
mod novelty;
mod polytope;
mod regressors;
mod rounded;
mod smart;
mod topo;

#[cfg(feature = "python")]
pub(crate) use batch::STOP_REASONS;
pub use bayesian::VolumeTest;
pub use builder::BoxOutput;
pub(crate) use builder::{EncoderNeeds, NetworkBuilder, TargetSettings, TaskKind};
pub(crate) use centroids::USUAL_CATEGORIES;
pub use fuzzy::BoxReadout;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::params::{Fields, Parameters, refuse_rest};

macro_rules! algorithms {
    ($($kind:literal => $file:ident::$name:ident,)+) => {
        $(pub use $file::$name;)+

        /// The parameters of any model but an ensemble or a list of rules. Each struct turns into it by `into`.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(try_from = "Described", into = "Described")]
        #[non_exhaustive]
        pub enum Algorithm {
            $(#[doc = concat!("Python's `", $kind, "`.")] $name($name),)+
        }

        $(impl From<$name> for Algorithm {
            fn from(params: $name) -> Self {
                Self::$name(params)
            }
        })+

        impl Algorithm {
            /// The name of its Python estimator.
            pub fn kind(&self) -> &'static str {
                match self { $(Self::$name(_) => $kind,)+ }
            }

            pub(crate) fn builder(&self) -> &dyn NetworkBuilder {
                match self { $(Self::$name(params) => params,)+ }
            }

            /// See [`Parameters::take`].
            pub(crate) fn take(kind: &str, fields: &mut Fields) -> Result<Self> {
                match kind {
                    $($kind => $name::take(fields).map(Self::$name),)+
                    _ => Err(Error::Invalid(format!("there is no single model called {kind:?}"))),
                }
            }

            /// See [`Parameters::fixed_change`].
            pub(crate) fn fixed_change(&self, new: &Self) -> Option<&'static str> {
                match (self, new) {
                    $((Self::$name(old), Self::$name(new)) => old.fixed_change(new),)+
                    _ => Some("the kind of model"),
                }
            }
        }
    };
}

algorithms! {
    "GraphART" => graph::GraphArt,
    "NoveltyART" => novelty::NoveltyArt,
    "ART1" => art1::Art1,
    "FuzzyART" => fuzzy::FuzzyArt,
    "HypersphereART" => rounded::HypersphereArt,
    "EllipsoidART" => rounded::EllipsoidArt,
    "GaussianART" => gaussian::GaussianArt,
    "BayesianART" => bayesian::BayesianArt,
    "DualVigilanceART" => dual_vigilance::DualVigilanceArt,
    "TopoART" => topo::TopoArt,
    "SMART" => smart::Smart,
    "FuzzyARTMAP" => fuzzy::FuzzyArtmap,
    "PROBART" => fuzzy::Probart,
    "ARTEMAP" => art_emap::ArtEmap,
    "BoostedARTMAP" => boosted::BoostedArtmap,
    "MicroARTMAP" => micro::MicroArtmap,
    "DefaultARTMAP" => distributed::DefaultArtmap,
    "ARTMAPIC" => distributed::ArtmapIc,
    "DistributedARTMAP" => distributed::DistributedArtmap,
    "FasArt" => fasart::FasArt,
    "FasBackRegressor" => fasart::FasBackRegressor,
    "BayesianARTMAP" => bayesian::BayesianArtmap,
    "GaussianARTMAP" => gaussian::GaussianArtmap,
    "PolytopeARTMAP" => polytope::PolytopeArtmap,
    "BayesianPolytopeARTMAP" => bayesian_polytope::BayesianPolytopeArtmap,
    "HypersphereARTMAP" => rounded::HypersphereArtmap,
    "EllipsoidARTMAP" => rounded::EllipsoidArtmap,
    "FuzzyARTMAPRegressor" => regressors::FuzzyArtmapRegressor,
    "PROBARTRegressor" => regressors::ProbartRegressor,
}

/// An [`Algorithm`] as JSON.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Described {
    kind: String,
    params: Fields,
}

impl From<Algorithm> for Described {
    fn from(algorithm: Algorithm) -> Self {
        Self { kind: algorithm.kind().to_owned(), params: algorithm.builder().to_fields() }
    }
}

impl TryFrom<Described> for Algorithm {
    type Error = Error;

    fn try_from(Described { kind, mut params }: Described) -> Result<Self> {
        let algorithm = Self::take(&kind, &mut params)?;
        refuse_rest(&kind, &params).map(|()| algorithm)
    }
}
