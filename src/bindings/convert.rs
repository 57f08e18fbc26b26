//! Arrays and errors, between Rust and Python.

use numpy::{
    IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::path::PathBuf;

use super::row::PlainRow;
use crate::data::rows::{CodedColumn, ColumnTypes, LevelKind};
use crate::{Config, Error, Format, Rows, Tensor, Values};

pub type Matrix<'py> = PyReadonlyArray2<'py, f64>;
pub type Indices<'py> = PyReadonlyArray1<'py, usize>;

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(_) | Error::Damaged(_) => PyValueError::new_err(error.to_string()),
            Error::Interrupted => PyKeyboardInterrupt::new_err(()),
            Error::OutOfMemory(_) => PyMemoryError::new_err(error.to_string()),
            Error::Io(error) => error.into(),
        }
    }
}

/// An `OSError` that names its file, as Python's own do.
pub fn at_path(error: Error, path: PathBuf) -> PyErr {
    let Error::Io(cause) = &error else { return error.into() };
    let Some(code) = cause.raw_os_error() else { return error.into() };
    // On Windows the code is Win32's, and Python derives `errno` from this fourth argument.
    PyOSError::new_err((
        code,
        cause.to_string(),
        path.into_os_string(),
        cfg!(windows).then_some(code),
    ))
}

pub fn from_json<T: DeserializeOwned>(text: &str) -> PyResult<T> {
    serde_json::from_str(text).map_err(|error| PyValueError::new_err(error.to_string()))
}

pub fn config(kind: &str, params: &str) -> PyResult<Config> {
    Ok(Config::from_fields(kind, from_json(params)?)?)
}

pub fn rows<'a>(matrix: &'a Matrix) -> PyResult<Rows<'a>> {
    if !matrix.is_c_contiguous() {
        return Err(PyValueError::new_err("the array must be in C order"));
    }
    Ok(Rows::new(matrix.as_slice()?, matrix.shape()[1])?)
}

/// A level as Python has it.
#[derive(FromPyObject)]
enum Level {
    Text(String),
    Whole(i64),
    Number(f64),
}

/// The values, and for each column that is not plain numbers its place, its levels and its kind.
#[derive(FromPyObject)]
struct RawTable<'py>(Matrix<'py>, Vec<(usize, Vec<Level>, String)>);

/// Python's `Table`, or a single row.
pub enum Table<'py> {
    Matrix(Matrix<'py>, ColumnTypes),
    Row(Bound<'py, PlainRow>),
}

impl<'py> FromPyObject<'_, 'py> for Table<'py> {
    type Error = PyErr;

    fn extract(table: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Ok(row) = table.cast_exact::<PlainRow>() {
            return Ok(Self::Row(row.to_owned()));
        }
        let label = |level: Level| match level {
            Level::Text(text) => text.into(),
            Level::Whole(whole) => whole.into(),
            Level::Number(number) => number.into(),
        };
        let RawTable(values, typed) = table.extract()?;
        let mut types = ColumnTypes::default();
        for (column, levels, kind) in typed {
            let kind = match kind.as_str() {
                "text" => LevelKind::Text,
                "declared" => LevelKind::Declared,
                "ordered" => LevelKind::Ordered,
                format => {
                    types.formats.push((column, from_json::<Format>(&format!("{format:?}"))?));
                    continue;
                }
            };
            types.coded.push(CodedColumn {
                column,
                levels: levels.into_iter().map(label).collect(),
                kind,
            });
        }
        Ok(Self::Matrix(values, types))
    }
}

impl<'py> Table<'py> {
    pub fn py(&self) -> Python<'py> {
        match self {
            Self::Matrix(values, _) => values.py(),
            Self::Row(row) => row.py(),
        }
    }

    pub fn rows(&self) -> PyResult<Rows<'_>> {
        Ok(match self {
            Self::Matrix(values, types) => rows(values)?.with_types(types)?,
            Self::Row(row) => {
                let PlainRow { values, types } = row.get();
                Rows::of(values, values.len()).with_types(types)?
            }
        })
    }
}

/// Indices for numpy, with −1 for none.
pub fn index_array(
    py: Python<'_>,
    indices: impl IntoIterator<Item = Option<usize>>,
) -> Bound<'_, PyArray1<isize>> {
    PyArray1::from_iter(
        py,
        indices.into_iter().map(|index| index.map_or(-1, |index| index as isize)),
    )
}

/// Each tensor as an array of `float64` or `int64`.
pub fn arrays(py: Python<'_>, tensors: BTreeMap<String, Tensor>) -> PyResult<Bound<'_, PyDict>> {
    let arrays = PyDict::new(py);
    for (name, tensor) in tensors {
        let array = match tensor.values {
            Values::Floats(values) => values.into_pyarray(py).reshape(tensor.shape)?.into_any(),
            Values::Counts(values) => {
                PyArray1::from_iter(py, values.into_iter().map(|count| count as i64))
                    .reshape(tensor.shape)?
                    .into_any()
            }
        };
        arrays.set_item(name, array)?;
    }
    Ok(arrays)
}
