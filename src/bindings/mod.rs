//! The extension module `artmap_rs._core`.

mod calls;
mod convert;
mod model;
mod simplex;

use pyo3::prelude::*;

#[pymodule(gil_used = true)]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{model::PyModel, simplex::PySimplex};

    #[pymodule_export]
    const MAX_VOTERS: usize = crate::limits::MAX_VOTERS;

    /// The instruction sets of this machine, fastest first.
    #[pyfunction]
    fn simd_levels() -> Vec<&'static str> {
        crate::available_levels()
    }

    /// Forces an instruction set on the whole process.
    #[pyfunction]
    fn force_simd_level(name: &str) -> PyResult<()> {
        Ok(crate::force_level(name)?)
    }

    /// Leaves either the old file or the whole new one, whatever happens.
    #[pyfunction]
    fn write_atomically(py: Python, path: std::path::PathBuf, data: &[u8]) -> PyResult<()> {
        py.detach(|| crate::persist::write_atomically(&path, data))
            .map_err(|error| super::convert::at_path(error, path))
    }
}
