//! The extension module `artmap_rs._core`.

mod calls;
mod convert;
mod labels;
mod model;
mod row;
mod simplex;

use pyo3::prelude::*;

#[pymodule(gil_used = true)]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{model::PyModel, row::PlainRow, simplex::PySimplex};

    #[pymodule_export]
    const ANY_DECIMALS: u64 = crate::encode::ANY_DECIMALS;
    #[pymodule_export]
    const OTHER_LEVELS_BIT: usize = crate::rules::OTHER_BIT;
    #[pymodule_export]
    const STOP_REASONS: [&str; 4] = crate::models::STOP_REASONS;
    #[pymodule_export]
    const SUBSAMPLE_ROWS: usize = crate::learner::SUBSAMPLE_ROWS;

    /// Some `classes` as JSON, with these `labels` among them.
    #[pyfunction]
    fn classes_including(classes: &str, labels: Vec<crate::Label>) -> PyResult<String> {
        let mut classes: crate::data::outcome::Classes = super::convert::from_json(classes)?;
        classes.add(classes.code_labels(&labels, usize::MAX)?.new);
        Ok(serde_json::json!(classes).to_string())
    }

    /// All the parameters of a model as JSON, once they are checked and have their defaults.
    #[pyfunction]
    fn checked_params(kind: &str, params: &str) -> PyResult<String> {
        Ok(serde_json::json!(super::convert::config(kind, params)?.to_fields()).to_string())
    }

    /// The instruction sets of this machine, fastest first.
    #[pyfunction]
    fn simd_levels() -> Vec<&'static str> {
        crate::numeric::simd::available_levels()
    }

    /// Forces an instruction set on the whole process.
    #[pyfunction]
    fn force_simd_level(name: &str) -> PyResult<()> {
        Ok(crate::numeric::simd::force_level(name)?)
    }
}
