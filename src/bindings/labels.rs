//! Labels, and a batch's targets, between Python and Rust.

use numpy::PyReadonlyArray1;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyString};
use std::borrow::Cow;

use super::convert::{Indices, Matrix, rows};
use crate::data::outcome::{CodedTargets, LabelCodes};
use crate::error::require;
use crate::{Label, Model, Result, Rows, Targets};

impl FromPyObject<'_, '_> for Label {
    type Error = PyErr;

    fn extract(label: Borrowed<PyAny>) -> PyResult<Self> {
        Ok(if let Ok(text) = label.cast::<PyString>() {
            text.to_str()?.into()
        } else if let Ok(truth) = label.cast::<PyBool>() {
            truth.is_true().into()
        } else if let Ok(number) = label.cast::<PyFloat>() {
            number.value().into()
        } else {
            label
                .extract::<i64>()
                .map(Self::from)
                .or_else(|_| label.extract::<u64>().map(Self::from))?
        })
    }
}

/// One of a model's classes, in the type that its labels came in.
pub fn label_object(py: Python, model: &Model, class: usize) -> PyResult<Py<PyAny>> {
    match model.classes()[class] {
        Label::Integer(whole) if model.has_float_labels() => (whole as f64).into_py_any(py),
        Label::Integer(whole) => i64::try_from(whole)
            .map_or_else(|_| (whole as u64).into_py_any(py), |it| it.into_py_any(py)),
        Label::Bool(truth) => truth.into_py_any(py),
        Label::Real(real) => real.into_py_any(py),
        Label::Text(ref text) => text.into_py_any(py),
    }
}

/// Python's `Targets.for_core()`: a batch's own classes and each row's place among them, or a
/// regressor's outputs, or neither; and any weights of the rows.
pub struct PyTargets<'py>(
    Vec<Label>,
    Option<Indices<'py>>,
    Option<Matrix<'py>>,
    Option<PyReadonlyArray1<'py, f64>>,
);

/// A derived conversion would hide the cause of an error.
impl<'py> FromPyObject<'_, 'py> for PyTargets<'py> {
    type Error = PyErr;

    fn extract(targets: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        targets
            .extract()
            .map(|(labels, places, values, weights)| Self(labels, places, values, weights))
    }
}

impl PyTargets<'_> {
    /// The classes that are new to `model`, and each row's place among all.
    pub fn label_codes(&self, model: &Model) -> PyResult<(Vec<Label>, Cow<'_, [usize]>)> {
        let Some(places) = &self.1 else { return Ok(Default::default()) };
        let LabelCodes { new, codes } = model.code_labels(Targets::Labels(&self.0))?;
        Ok((new, recoded(places.as_slice()?, &codes)?))
    }

    pub fn weigh<'a>(&'a self, rows: Rows<'a>) -> PyResult<Rows<'a>> {
        let Some(weights) = &self.3 else { return Ok(rows) };
        Ok(rows.weighted(weights.as_slice()?)?)
    }

    pub fn coded<'a>(&'a self, codes: &'a [usize]) -> PyResult<CodedTargets<'a>> {
        Ok(match self {
            Self(_, Some(_), ..) => CodedTargets::Classes(codes),
            Self(_, None, Some(values), _) => CodedTargets::Values(rows(values)?),
            Self(_, None, None, _) => CodedTargets::None,
        })
    }
}

fn recoded<'a>(places: &'a [usize], codes: &[usize]) -> Result<Cow<'a, [usize]>> {
    if codes.iter().copied().eq(0..codes.len()) {
        return Ok(Cow::Borrowed(places));
    }
    require!(
        places.iter().all(|&place| place < codes.len()),
        "every class must be below {}",
        codes.len()
    );
    Ok(places.iter().map(|&place| codes[place]).collect())
}
