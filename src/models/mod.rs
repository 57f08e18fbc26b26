//! One file for each paper: its parameters, and how its model is put together.

pub(crate) mod art_emap;
pub(crate) mod bayesian;
mod bayesian_polytope;
mod boosted;
mod fuzzy;
mod polytope;
mod rounded;
pub(crate) mod voting;

use crate::error::{Error, Result};
use crate::network::Network;
use crate::params::Params;

/// What a model learns from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Task {
    Clustering,
    Classification,
    Regression,
}

type Built = Result<Box<dyn Network>>;
type Builder = fn(&Params, usize) -> Built;

/// Every model, by the name of its estimator.
const MODELS: [(&str, Task, Builder); 14] = [
    ("FuzzyART", Task::Clustering, fuzzy::fuzzy_art),
    ("FuzzyARTMAP", Task::Classification, fuzzy::fuzzy_artmap),
    ("PROBART", Task::Classification, fuzzy::probart),
    ("ARTEMAP", Task::Classification, art_emap::art_emap),
    ("BoostedARTMAP", Task::Classification, boosted::boosted_artmap),
    ("BayesianARTMAP", Task::Classification, bayesian::bayesian_artmap),
    ("GaussianARTMAP", Task::Classification, bayesian::gaussian_artmap),
    ("PolytopeARTMAP", Task::Classification, polytope::polytope_artmap),
    ("BayesianPolytopeARTMAP", Task::Classification, bayesian_polytope::bayesian_polytope_artmap),
    ("HypersphereARTMAP", Task::Classification, rounded::hypersphere_artmap),
    ("EllipsoidARTMAP", Task::Classification, rounded::ellipsoid_artmap),
    ("FuzzyARTMAPRegressor", Task::Regression, fuzzy::fuzzy_artmap_regressor),
    ("PROBARTRegressor", Task::Regression, fuzzy::probart_regressor),
    ("VotingARTMAP", Task::Classification, voting::voting_artmap),
];

/// An empty network of the named kind, for rows of `dim` features.
pub(crate) fn build(kind: &str, params: &Params, dim: usize) -> Result<(Task, Box<dyn Network>)> {
    let entry = MODELS.iter().find(|entry| entry.0 == kind);
    let (_, task, builder) =
        entry.ok_or_else(|| Error::Invalid(format!("there is no model called {kind:?}")))?;
    Ok((*task, builder(params, dim)?))
}
