//! One row of plain Python values, read without making an array of it.

use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};

use crate::data::format::Format;
use crate::data::rows::{CodedColumn, ColumnTypes, LevelKind};

#[pyclass(frozen, module = "artmap_rs._core")]
pub struct PlainRow {
    pub(super) values: Vec<f64>,
    pub(super) types: ColumnTypes,
}

#[pymethods]
impl PlainRow {
    #[classattr]
    fn n_rows() -> usize {
        1
    }

    /// Reads a dict of exactly the `names`, a list, a tuple or an array of floats. Anything else,
    /// and any cell but a float, an integer, a string or `None`, is left to Python.
    #[staticmethod]
    fn read(x: &Bound<PyAny>, names: Option<&Bound<PyList>>) -> Option<Self> {
        let row = if let Ok(dict) = x.cast_exact::<PyDict>() {
            let names = names.filter(|names| names.len() == dict.len())?;
            Self::of(names.iter().map(|name| dict.get_item(name).ok()?))?
        } else if let Ok(array) = x.cast_exact::<PyArray1<f64>>() {
            Self { values: array.to_vec().ok()?, types: ColumnTypes::default() }
        } else if let Ok(list) = x.cast_exact::<PyList>() {
            Self::of(list.iter().map(Some))?
        } else {
            Self::of(x.cast_exact::<PyTuple>().ok()?.iter().map(Some))?
        };
        (!row.values.is_empty()).then_some(row)
    }
}

impl PlainRow {
    fn of<'py>(cells: impl ExactSizeIterator<Item = Option<Bound<'py, PyAny>>>) -> Option<Self> {
        let mut values = Vec::with_capacity(cells.len());
        let mut types = ColumnTypes::default();
        for (column, cell) in cells.enumerate() {
            let cell = cell?;
            values.push(if let Ok(number) = cell.cast::<PyFloat>() {
                number.value()
            } else if cell.is_exact_instance_of::<PyInt>() {
                cell.extract::<i64>().ok()? as f64
            } else if let Ok(truth) = cell.cast::<PyBool>() {
                types.formats.push((column, Format::Boolean));
                truth.is_true().into()
            } else if cell.is_none() {
                f64::NAN
            } else {
                let level = cell.cast_exact::<PyString>().ok()?.to_str().ok()?.into();
                types.coded.push(CodedColumn {
                    column,
                    levels: vec![level],
                    kind: LevelKind::Text,
                });
                0.0
            });
        }
        Some(Self { values, types })
    }
}
