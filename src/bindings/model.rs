//! Every model as one Python class.
//!
//! Readers work on a snapshot and hold no lock. A writer copies the model only if a snapshot
//! is in use. The estimator lets one writer in at a time.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::{PyBytes, PyDict};
use std::sync::{Arc, LockResult, Mutex, MutexGuard, PoisonError};

use super::calls::{monitored, report};
use super::convert::{self, Indices, Matrix, arrays, index_array};
use crate::{Archive, Error, Model, ModelFile, Monitor, Params, Result, Rows, Spec};

type Answer<T> = fn(&Model, Rows, usize, &mut Monitor) -> Result<Vec<T>>;
type Floats<'py> = PyResult<Bound<'py, PyArray1<f64>>>;
type Positions<'py> = PyResult<Bound<'py, PyArray1<isize>>>;

#[pyclass(frozen, name = "Model", module = "artmap_rs._core")]
pub struct PyModel(Mutex<Arc<Model>>);

impl From<Model> for PyModel {
    fn from(model: Model) -> Self {
        Self(Mutex::new(Arc::new(model)))
    }
}

impl PyModel {
    fn snapshot(&self, py: Python) -> Arc<Model> {
        self.0.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// `change` must not call into Python: a signal handler may want this lock.
    fn edit<T: Send>(
        &self,
        py: Python,
        is_small: bool,
        change: impl FnOnce(&mut Model) -> Result<T> + Send,
    ) -> Result<T> {
        let apply = |locked: LockResult<MutexGuard<Arc<Model>>>| {
            let mut model = locked.unwrap_or_else(PoisonError::into_inner);
            if Arc::strong_count(&model) > 1 {
                model.check_room()?;
            }
            change(Arc::make_mut(&mut model))
        };
        // The lock's holder may be waiting for the GIL, so neither path waits with the GIL held.
        if is_small {
            apply(self.0.lock_py_attached(py))
        } else {
            py.detach(|| apply(self.0.lock()))
        }
    }

    fn ask<T: Send>(&self, x: &Matrix, threads: usize, answer: Answer<T>) -> PyResult<Vec<T>> {
        let (model, rows) = (self.snapshot(x.py()), convert::rows(x)?);
        monitored(x.py(), model.is_small_work(rows), None, |monitor| {
            answer(&model, rows, threads, monitor)
        })
    }
}

#[pymethods]
impl PyModel {
    #[new]
    fn new(
        kind: &str,
        params: &str,
        n_features: usize,
        n_targets: usize,
        feature_names: Option<Vec<String>>,
    ) -> PyResult<Self> {
        let spec = Spec::new(kind, Params::from_json(params)?, n_features, n_targets);
        Ok(Model::new(Spec { feature_names, ..spec })?.into())
    }

    /// The model, the notes as JSON, and the attachments.
    #[staticmethod]
    fn from_bytes<'py>(
        py: Python<'py>,
        data: &[u8],
    ) -> PyResult<(Self, String, Bound<'py, PyDict>)> {
        let file = py.detach(|| ModelFile::from_bytes(data))?;
        Ok((file.model.into(), file.notes.to_string(), arrays(py, file.attachments)?))
    }

    fn to_bytes<'py>(
        &self,
        py: Python<'py>,
        notes: &str,
        labels: Option<Indices>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let notes = serde_json::from_str(notes)
            .map_err(|error| Error::Invalid(format!("the model cannot be saved: {error}")))?;
        let (model, mut attachments) = (self.snapshot(py), Archive::default());
        if let Some(labels) = labels {
            let labels = labels.as_slice()?;
            attachments.put_counts(
                "labels",
                &[labels.len()],
                labels.iter().map(|&label| label as u64),
            );
        }
        model.check_room()?;
        let bytes = py.detach(|| {
            ModelFile { model: Arc::unwrap_or_clone(model), notes, attachments }.to_bytes()
        })?;
        PyBytes::new_with(py, bytes.len(), |copy| {
            copy.copy_from_slice(&bytes);
            Ok(())
        })
    }

    #[staticmethod]
    fn merge(py: Python, params: &str, first: &Self, others: Vec<PyRef<Self>>) -> PyResult<Self> {
        let parts: Vec<_> = std::iter::once(first)
            .chain(others.iter().map(|other| &**other))
            .map(|part| part.snapshot(py))
            .collect();
        let spec = Spec { params: Params::from_json(params)?, ..parts[0].spec().clone() };
        Ok(py
            .detach(|| Model::merge(spec, &parts.iter().map(|part| &**part).collect::<Vec<_>>()))?
            .into())
    }

    fn with_params(&self, py: Python, params: &str) -> PyResult<Self> {
        let (model, params) = (self.snapshot(py), Params::from_json(params)?);
        Ok(py.detach(|| model.with_params(params))?.into())
    }

    fn with_classes(
        &self,
        py: Python,
        new_classes: Vec<usize>,
        n_classes: usize,
    ) -> PyResult<Self> {
        let model = self.snapshot(py);
        model.check_room()?;
        let mut model = Arc::unwrap_or_clone(model);
        model.add_classes(&new_classes, n_classes)?;
        Ok(model.into())
    }

    fn voters(&self, py: Python) -> PyResult<Vec<Self>> {
        Ok(self.snapshot(py).voters()?.into_iter().map(Self::from).collect())
    }

    #[getter]
    fn kind(&self, py: Python) -> String {
        self.snapshot(py).spec().kind.clone()
    }

    /// The parameters that it was built from, as JSON.
    #[getter]
    fn params(&self, py: Python) -> String {
        self.snapshot(py).spec().params.to_json()
    }

    #[getter]
    fn n_features(&self, py: Python) -> usize {
        self.snapshot(py).spec().n_features
    }

    #[getter]
    fn n_targets(&self, py: Python) -> usize {
        self.snapshot(py).spec().n_targets
    }

    #[getter]
    fn feature_names(&self, py: Python) -> Option<Vec<String>> {
        self.snapshot(py).spec().feature_names.clone()
    }

    #[getter]
    fn n_categories(&self, py: Python) -> usize {
        self.snapshot(py).n_categories()
    }

    #[getter]
    fn rows_seen(&self, py: Python) -> u64 {
        self.snapshot(py).rows_seen()
    }

    #[getter]
    fn epochs(&self, py: Python) -> u64 {
        self.snapshot(py).epochs()
    }

    /// A model that stays as this one is now. Nothing is copied until one of them learns.
    fn frozen(&self, py: Python) -> Self {
        Self(Mutex::new(self.snapshot(py)))
    }

    fn shapes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let model = self.snapshot(py);
        arrays(py, py.detach(|| model.shapes())?)
    }

    fn scaling<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        arrays(py, self.snapshot(py).scaling())
    }

    /// A new model of the same spec, trained on these rows.
    fn fitted(
        &self,
        x: Matrix,
        classes: Option<Indices>,
        values: Option<Matrix>,
        order: Option<Indices>,
        threads: usize,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let (rows, targets) = (convert::rows(&x)?, convert::targets(&classes, &values)?);
        let order = order.as_ref().map(Indices::as_slice).transpose()?;
        let mut model = Arc::unwrap_or_clone(self.snapshot(x.py()));
        monitored(x.py(), false, progress.as_ref(), |monitor| {
            model.fit(rows, targets, order, threads, monitor)
        })?;
        Ok(model.into())
    }

    /// Learns in spells of about 50 ms. Between them the lock is free and signals are handled.
    fn partial_fit(
        &self,
        x: Matrix,
        classes: Option<Indices>,
        values: Option<Matrix>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<()> {
        let (py, rows, targets) =
            (x.py(), convert::rows(&x)?, convert::targets(&classes, &values)?);
        let model = self.snapshot(py);
        let is_small = rows.count() == 1 && model.is_small_work(rows);
        let mut plan =
            Some(monitored(py, is_small, None, move |monitor| model.plan(rows, targets, monitor))?);
        let mut done = 0;
        while done < rows.count() {
            let spell = |model: &mut Model| {
                plan.take().map_or(Ok(()), |plan| model.adopt(plan))?;
                let before = model.rows_seen();
                match model.learn_from(done, rows, targets, &mut Monitor::new(|_| false)) {
                    Ok(()) | Err(Error::Interrupted) => Ok(model.rows_seen() - before),
                    Err(error) => Err(error),
                }
            };
            let learned = self.edit(py, is_small, spell)?;
            done += learned as usize;
            report(py, progress.as_ref(), learned)?;
        }
        Ok(())
    }

    fn predict<'py>(&self, x: Matrix<'py>, threads: usize) -> Positions<'py> {
        Ok(index_array(x.py(), self.ask(&x, threads, Model::predict)?.into_iter().map(Some)))
    }

    fn predict_or_abstain<'py>(&self, x: Matrix<'py>, threads: usize) -> Positions<'py> {
        Ok(index_array(x.py(), self.ask(&x, threads, Model::predict_or_abstain)?))
    }

    fn apply<'py>(&self, x: Matrix<'py>, threads: usize) -> Positions<'py> {
        Ok(index_array(x.py(), self.ask(&x, threads, Model::apply)?))
    }

    fn rivals<'py>(&self, x: Matrix<'py>, threads: usize) -> Positions<'py> {
        Ok(index_array(x.py(), self.ask(&x, threads, Model::rivals)?))
    }

    fn predict_proba<'py>(&self, x: Matrix<'py>, threads: usize) -> Floats<'py> {
        Ok(self.ask(&x, threads, Model::predict_proba)?.into_pyarray(x.py()))
    }

    fn predict_values<'py>(&self, x: Matrix<'py>, threads: usize) -> Floats<'py> {
        Ok(self.ask(&x, threads, Model::predict_values)?.into_pyarray(x.py()))
    }

    fn score_samples<'py>(&self, x: Matrix<'py>, threads: usize) -> Floats<'py> {
        Ok(self.ask(&x, threads, Model::score_samples)?.into_pyarray(x.py()))
    }
}
