//! ARTMAP classifiers: they learn in one pass, take new classes at any time, and hold
//! categories that a person can read.
//!
//! A [`Model`] is any of the estimators of the Python package `artmap_rs`, by name. It scales
//! its input itself. A [`ModelFile`] saves it, and opens files that Python saved.
//!
//! ```
//! use artmap_rs::{Model, Monitor, Params, Rows, Spec, Targets};
//!
//! let params = Params::from_json(
//!     r#"{"vigilance": 0.9, "alpha": 0.001, "learning_rate": 1, "match_tracking": "MT+",
//!         "epsilon": 1e-10, "max_iter": 1, "bounds": "auto", "max_categories": null}"#,
//! )?;
//! let mut model = Model::new(Spec::new("FuzzyARTMAP", params, 2, 2))?;
//! let monitor = &mut Monitor::silent();
//! let rows = Rows::new(&[1.0, 20.0, 5.0, 80.0], 2)?;
//! model.partial_fit(rows, Targets::Classes(&[0, 1]), monitor)?;
//! assert_eq!(model.predict(Rows::new(&[4.5, 70.0], 2)?, 1, monitor)?, [1]);
//! # Ok::<(), artmap_rs::Error>(())
//! ```

mod artmap;
#[cfg(feature = "python")]
mod bindings;
mod error;
mod eviction;
mod geometry;
pub mod limits;
mod map_field;
mod memory;
mod model;
mod models;
mod monitor;
mod network;
mod numeric;
mod params;
mod persist;
mod readout;
mod rows;
mod scaling;
mod search;
mod spread;
#[cfg(test)]
mod testing;
mod threads;

pub use error::{Error, Result};
pub use geometry::simplex::Simplex;
pub use model::{Model, Spec};
pub use monitor::Monitor;
pub use numeric::simd::{available_levels, force_level};
pub use params::Params;
pub use persist::archive::{Archive, Tensor, Values};
pub use persist::{FORMAT_VERSION, ModelFile};
pub use rows::{Rows, Targets};
