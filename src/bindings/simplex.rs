//! One simplex as a Python class, so that its geometry can be checked against scipy.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::geometry::simplex::Simplex;

#[pyclass(frozen, name = "Simplex", module = "artmap_rs._core")]
pub struct PySimplex {
    simplex: Simplex,
    dim: usize,
}

impl PySimplex {
    fn check(&self, dim: usize) -> PyResult<&Simplex> {
        let refusal =
            || PyValueError::new_err(format!("expected {} dimensions, got {dim}", self.dim));
        (dim == self.dim).then_some(&self.simplex).ok_or_else(refusal)
    }
}

#[pymethods]
impl PySimplex {
    #[new]
    fn new(vertices: Vec<Vec<f64>>) -> PyResult<Self> {
        let dim = vertices.first().map_or(0, Vec::len);
        let simplex = Simplex::new(vertices.concat(), dim);
        let refusal =
            || PyValueError::new_err("a simplex needs d + 1 affinely independent vertices");
        Ok(Self { simplex: simplex.ok_or_else(refusal)?, dim })
    }

    fn distance(&self, x: Vec<f64>) -> PyResult<f64> {
        Ok(self.check(x.len())?.distance(&x))
    }

    fn overlaps(&self, other: &Self) -> PyResult<bool> {
        Ok(self.check(other.dim)?.overlaps(&other.simplex))
    }
}
