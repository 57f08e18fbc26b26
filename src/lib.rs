//! ARTMAP classifiers: they learn in one pass, take new classes at any time, and hold
//! categories that a person can read.
//!
//! A [`Model`] is any estimator of the Python package `artmap_rs`. Make one from a struct of
//! parameters such as [`FuzzyArtmap`], or [load](Model::load) one that Python saved. It scales
//! its input itself.
//!
//! ```
//! use artmap_rs::{FuzzyArtmap, Model, Rows, Targets};
//!
//! let params = FuzzyArtmap { vigilance: 0.8, ..Default::default() };
//! let mut model = Model::new(params, ["celsius", "rpm"])?;
//! let rows = Rows::new(&[21.0, 900.0, 85.0, 300.0], 2)?;
//! model.partial_fit(rows, Targets::Labels(&["normal".into(), "jammed".into()]))?;
//! assert_eq!(model.predict(Rows::new(&[80.0, 350.0], 2)?)?[0].to_string(), "jammed");
//! # Ok::<(), artmap_rs::Error>(())
//! ```
//!
//! A parameter has the same name, meaning and default as in Python. An *adjustable* one may
//! [change](Model::set_config) after the model has learned, and a *fixed* one may not.

// Each module uses only those above it.
mod error;
pub mod limits;

mod numeric;
mod support;
mod tensors;

mod data;
mod geometry;
mod params;

mod art;
mod encode;

mod models;

mod additive;
mod ensemble;
mod rules;

mod pipeline;

mod stream;
mod task;

mod learner;

mod file;

#[cfg(feature = "python")]
mod bindings;

pub use additive::{AdditiveArtmap, AdditiveArtmapRegressor};
pub use art::search::MatchTracking;
pub use data::columns::Columns;
pub use data::format::Format;
pub use data::labels::Label;
pub use data::outcome::Targets;
pub use data::rows::Rows;
pub use data::table::Table;
pub use ensemble::{DriftArtmap, Pooling, VotingArtmap};
pub use error::{Error, Result};
pub use file::FORMAT_VERSION;
pub use geometry::gaussian::Form as Covariance;
pub use geometry::simplex::Growth;
pub use learner::{Attribution, Config, Model, Params};
pub use models::*;
pub use params::Setting;
pub use params::options::{
    Bounds, Categorical, ClassWeight, Feature, FeatureWeights, Options, PerFeature, Seed,
};
pub use rules::{Condition, Rule, RuleArtmap, Test};
pub use task::Reasons;
pub use tensors::{Tensor, Values};
