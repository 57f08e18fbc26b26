//! Every model as one Python class.
//!
//! Readers work on a snapshot and hold no lock. A writer copies the model only if a snapshot
//! is in use. The estimator lets one writer in at a time.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::{PyBytes, PyDict};
use serde_json::json;
use std::path::PathBuf;
use std::sync::{Arc, LockResult, Mutex, MutexGuard, PoisonError};

use super::calls::{monitored, report};
use super::convert::{self, Matrix, Table, arrays, at_path, from_json, index_array};
use super::labels::{PyTargets, label_object};
use crate::additive::PartEpoch;
use crate::learner::{PredictionMethod, attributions};
use crate::support::monitor::Monitor;
use crate::task::departures;
use crate::{Error, Label, Model, Result, Targets};

type Floats<'py> = PyResult<Bound<'py, PyArray1<f64>>>;
type Singles<'py> = Bound<'py, PyArray1<f32>>;
type Positions<'py> = PyResult<Bound<'py, PyArray1<isize>>>;

#[pyclass(frozen, name = "Model", module = "artmap_rs._core")]
pub struct PyModel(Mutex<Arc<Model>>);

impl From<Model> for PyModel {
    fn from(model: Model) -> Self {
        Self(Mutex::new(Arc::new(model)))
    }
}

impl PyModel {
    fn lock(&self, py: Python) -> MutexGuard<'_, Arc<Model>> {
        self.0.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner)
    }

    fn snapshot(&self, py: Python) -> Arc<Model> {
        self.lock(py).clone()
    }

    fn copy(&self, py: Python) -> Result<Model> {
        let model = self.snapshot(py);
        model.check_memory().map(|()| Arc::unwrap_or_clone(model))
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
                model.check_memory()?;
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

    fn ask<T: Send>(
        &self,
        x: &Table,
        threads: usize,
        method: impl PredictionMethod<T>,
    ) -> PyResult<T> {
        let (model, rows) = (self.snapshot(x.py()), x.rows()?);
        monitored(x.py(), model.is_small_work(rows), None, |monitor| {
            model.ask_on(rows, threads, monitor, method)
        })
    }
}

/// Parameters, columns and outcomes cross the border as the JSON that a file has for them.
#[pymethods]
impl PyModel {
    #[new]
    fn new(kind: &str, params: &str, features: &str, outcome: &str, seed: u64) -> PyResult<Self> {
        let config = convert::config(kind, params)?;
        Ok(Model::assemble(config, from_json(features)?, from_json(outcome)?, seed)?.into())
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: &[u8]) -> PyResult<Self> {
        Ok(py.detach(|| Model::from_bytes(data))?.into())
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let model = self.snapshot(py);
        let bytes = py.detach(|| model.to_bytes())?;
        PyBytes::new_with(py, bytes.len(), |copy| {
            copy.copy_from_slice(&bytes);
            Ok(())
        })
    }

    fn __sizeof__(&self, py: Python) -> PyResult<usize> {
        Ok(self.snapshot(py).memory_size()?)
    }

    /// `params` may differ from the model's own only in how calls run.
    fn save(&self, py: Python, path: PathBuf, params: &str) -> PyResult<()> {
        let model = self.snapshot(py);
        let config = convert::config(model.config().kind(), params)?;
        py.detach(|| model.save_as(&config, &path)).map_err(|error| at_path(error, path))
    }

    fn check_mergeable(&self, py: Python) -> PyResult<()> {
        Ok(self.snapshot(py).check_mergeable()?)
    }

    fn merged(&self, py: Python, others: Vec<PyRef<Self>>) -> PyResult<Self> {
        let (first, others): (_, Vec<_>) =
            (self.snapshot(py), others.iter().map(|other| other.snapshot(py)).collect());
        let others: Vec<&Model> = others.iter().map(|other| &**other).collect();
        Ok(py.detach(|| first.merged(&others))?.into())
    }

    /// A parameter that differs in `params`, and that may not change any more.
    fn fixed_change(&self, py: Python, params: &str) -> PyResult<Option<&'static str>> {
        let model = self.snapshot(py);
        Ok(model.config().fixed_change(&convert::config(model.config().kind(), params)?))
    }

    fn with_params(&self, py: Python, params: &str) -> PyResult<Self> {
        let model = self.snapshot(py);
        let config = convert::config(model.config().kind(), params)?;
        Ok(py.detach(|| model.with_config(config))?.into())
    }

    fn with_features(&self, py: Python, names: Vec<String>) -> PyResult<Self> {
        let mut model = self.copy(py)?;
        model.add_features(&names)?;
        Ok(model.into())
    }

    fn without(&self, py: Python, labels: &str, categories: Vec<usize>) -> PyResult<Self> {
        let (mut model, labels) = (self.copy(py)?, from_json::<Vec<_>>(labels)?);
        py.detach(|| model.forget(&labels, &categories))?;
        Ok(model.into())
    }

    fn voters(&self, py: Python) -> PyResult<Vec<Self>> {
        Ok(self.snapshot(py).voters()?.into_iter().map(Self::from).collect())
    }

    #[getter]
    fn kind(&self, py: Python) -> &'static str {
        self.snapshot(py).config().kind()
    }

    #[getter]
    fn params(&self, py: Python) -> String {
        json!(self.snapshot(py).config().to_fields()).to_string()
    }

    #[getter]
    fn outcome(&self, py: Python) -> String {
        json!(self.snapshot(py).describe().outcome).to_string()
    }

    #[getter]
    fn n_classes(&self, py: Python) -> usize {
        self.snapshot(py).classes().len()
    }

    #[getter]
    fn n_features(&self, py: Python) -> usize {
        self.snapshot(py).features().count()
    }

    #[getter]
    fn feature_names(&self, py: Python) -> Option<Vec<String>> {
        self.snapshot(py).features().names().map(<[_]>::to_vec)
    }

    /// The known levels of each column that has them, by its place.
    #[getter]
    fn levels(&self, py: Python) -> String {
        json!(self.snapshot(py).describe().vocabulary.levels).to_string()
    }

    #[getter]
    fn column_names(&self, py: Python) -> Vec<String> {
        self.snapshot(py).column_names()
    }

    #[getter]
    fn column_features(&self, py: Python) -> Vec<usize> {
        self.snapshot(py).column_features()
    }

    #[getter]
    fn column_importances(&self, py: Python) -> Vec<f64> {
        self.snapshot(py).column_importances()
    }

    #[getter]
    fn formats(&self, py: Python) -> String {
        json!(self.snapshot(py).formats()).to_string()
    }

    /// The rows' numbers in each of the model's columns.
    fn translate<'py>(&self, x: Table<'py>) -> Floats<'py> {
        Ok(self.ask(&x, 1, |_, batch| Ok(batch.rows.values().to_vec()))?.into_pyarray(x.py()))
    }

    #[getter]
    fn feature_importances<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        self.snapshot(py).feature_importances().into_pyarray(py)
    }

    #[getter]
    fn rules(&self, py: Python) -> String {
        json!(self.snapshot(py).rules()).to_string()
    }

    #[getter]
    fn voter_weights<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        self.snapshot(py).voter_weights().into_pyarray(py)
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

    #[getter]
    fn labels<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<isize>> {
        index_array(py, self.snapshot(py).labels().iter().copied().map(Some))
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

    /// A copy of this model, trained afresh on the rows, which are one `part` of a data set.
    fn fitted(
        &self,
        x: Table,
        y: PyTargets,
        part: u64,
        threads: usize,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let model = Arc::unwrap_or_clone(self.snapshot(x.py()));
        let (_, codes) = y.label_codes(&model)?;
        let (rows, targets) = (y.weigh(x.rows()?)?, y.coded(&codes)?);
        let fit = |monitor: &mut Monitor| model.fitted(rows, targets, part, threads, monitor);
        Ok(monitored(x.py(), false, progress.as_ref(), fit)?.into())
    }

    #[getter]
    fn has_additive_part(&self, py: Python) -> bool {
        self.snapshot(py).has_additive_part()
    }

    /// What becomes of a map field on one of `n_parts`, its mean meanwhile, and the loss of `scored`.
    fn train_on_part<'py>(
        &self,
        x: Table<'py>,
        y: PyTargets,
        number: usize,
        n_parts: usize,
        field: Option<PyReadonlyArray1<f32>>,
        scored: Option<PyReadonlyArray1<f32>>,
    ) -> PyResult<(Singles<'py>, Singles<'py>, f64)> {
        let model = self.snapshot(x.py());
        let (_, codes) = y.label_codes(&model)?;
        let (rows, targets) = (x.rows()?, y.coded(&codes)?);
        let field = field.as_ref().map(|field| field.as_slice()).transpose()?;
        let scored = scored.as_ref().map(|scored| scored.as_slice()).transpose()?;
        let epoch = PartEpoch { number, n_parts, field, scored };
        let train = |monitor: &mut Monitor| model.train_on_part(rows, targets, epoch, monitor);
        let part = monitored(x.py(), false, None, train)?;
        Ok((part.last.into_pyarray(x.py()), part.mean.into_pyarray(x.py()), part.loss))
    }

    /// A copy that stands for `n_rows`, with any map field that was trained on them.
    fn standing_for(
        &self,
        py: Python,
        n_rows: u64,
        field: Option<PyReadonlyArray1<f32>>,
        epochs: u64,
    ) -> PyResult<Self> {
        let mut model = self.copy(py)?;
        let field = field.as_ref().map(|field| field.as_slice()).transpose()?;
        model.stand_for(n_rows, field.map(|field| (field, epochs)))?;
        Ok(model.into())
    }

    /// Learns in spells of about 50 ms. Between them the lock is free and signals are handled.
    fn partial_fit(
        &self,
        x: Table,
        y: PyTargets,
        threads: usize,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<()> {
        let (py, model) = (x.py(), self.snapshot(x.py()));
        let (new, codes) = y.label_codes(&model)?;
        let (rows, targets) = (y.weigh(x.rows()?)?, y.coded(&codes)?);
        let weighted = model.weighted_rows(rows, targets, new.len())?;
        let (rows, targets) =
            weighted.as_ref().map_or((rows, targets), |it| it.view(rows, targets));
        if rows.count() == 0 {
            return Ok(());
        }
        let is_small = rows.count() == 1 && model.is_small_work(rows);
        let plan =
            monitored(py, is_small, None, |monitor| model.plan(rows, targets, new, monitor))?;
        let backup = Some(model).filter(|_| plan.needs_backup);
        let mut plan = Some(plan);
        let mut done = 0;
        while done < rows.count() {
            let spell = |model: &mut Model| {
                let (before, timer) = (model.rows_seen(), &mut Monitor::new(|_| false));
                let outcome = match plan.take() {
                    Some(plan) => model.carry_out(plan, rows, targets, timer),
                    None => model.learn_from(done, rows, targets, timer),
                };
                match outcome {
                    Ok(()) | Err(Error::Interrupted) => Ok(model.rows_seen() - before),
                    Err(error) => Err(error),
                }
            };
            let learned = self.edit(py, is_small, spell).inspect_err(|_| {
                if let Some(backup) = &backup {
                    *self.lock(py) = backup.clone();
                }
            })?;
            done += learned as usize;
            report(py, progress.as_ref(), learned)?;
        }
        if !self.snapshot(py).keeps_labels() {
            return Ok(());
        }
        let labels = self.ask(&x, threads, |task, batch| task.predict_clusters(batch))?;
        self.edit(py, is_small, |model| {
            model.set_labels(labels);
            Ok(())
        })?;
        Ok(())
    }

    /// Learns one row of a classifier, without the cost of arrays.
    fn learn_one(&self, x: Table, label: Label) -> PyResult<()> {
        let (rows, labels) = (x.rows()?, [label]);
        let learn = |model: &mut Model| {
            model.learn_batch(rows, Targets::Labels(&labels), &mut Monitor::silent())
        };
        let is_small = self.snapshot(x.py()).is_small_work(rows);
        Ok(self.edit(x.py(), is_small, learn)?)
    }

    /// The same for a model without targets.
    fn learn_unlabelled(&self, x: Table) -> PyResult<()> {
        let rows = x.rows()?;
        let is_small = self.snapshot(x.py()).is_small_work(rows);
        Ok(self.edit(x.py(), is_small, |model| model.partial_fit(rows, Targets::None))?)
    }

    /// A copy that has learned the rows, and its answer just before each, as a place among its classes.
    fn tested_classes<'py>(
        &self,
        x: Table<'py>,
        y: PyTargets,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<(Self, Bound<'py, PyArray1<isize>>)> {
        let (mut model, rows) = (self.copy(x.py())?, x.rows()?);
        let (new, codes) = y.label_codes(&model)?;
        let run = |monitor: &mut Monitor| model.tested_classes(rows, &codes, new, monitor);
        let answers = monitored(x.py(), false, progress.as_ref(), run)?;
        Ok((model.into(), index_array(x.py(), answers)))
    }

    fn tested_values<'py>(
        &self,
        x: Table<'py>,
        values: Matrix,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<(Self, Bound<'py, PyArray1<f64>>)> {
        let (mut model, rows, values) = (self.copy(x.py())?, x.rows()?, convert::rows(&values)?);
        let run = |monitor: &mut Monitor| model.tested_values(rows, values, monitor);
        let answers = monitored(x.py(), false, progress.as_ref(), run)?;
        Ok((model.into(), answers.into_pyarray(x.py())))
    }

    fn predict<'py>(&self, x: Table<'py>, threads: usize) -> Positions<'py> {
        Ok(index_array(
            x.py(),
            self.ask(&x, threads, |task, batch| task.predict_classes(batch))?.into_iter().map(Some),
        ))
    }

    /// The label of the first row, without the cost of arrays.
    fn predict_one(&self, x: Table) -> PyResult<Py<PyAny>> {
        let frozen = self.frozen(x.py());
        let class = frozen.ask(&x, 1, |task, batch| task.predict_classes(batch))?[0];
        label_object(x.py(), &frozen.snapshot(x.py()), class)
    }

    fn predict_clusters<'py>(&self, x: Table<'py>, threads: usize) -> Positions<'py> {
        Ok(index_array(
            x.py(),
            self.ask(&x, threads, |task, batch| task.predict_clusters(batch))?
                .into_iter()
                .map(Some),
        ))
    }

    fn predict_or_abstain<'py>(&self, x: Table<'py>, threads: usize) -> Positions<'py> {
        Ok(index_array(
            x.py(),
            self.ask(&x, threads, |task, batch| task.predict_or_abstain(batch))?,
        ))
    }

    fn apply<'py>(&self, x: Table<'py>, threads: usize) -> Positions<'py> {
        Ok(index_array(x.py(), self.ask(&x, threads, |task, batch| task.winners(batch))?))
    }

    fn explain(&self, x: Table, threads: usize) -> PyResult<String> {
        Ok(json!(self.ask(&x, threads, |task, batch| task.reasons(batch))?).to_string())
    }

    fn departures<'py>(&self, x: Table<'py>, threads: usize) -> Floats<'py> {
        Ok(self.ask(&x, threads, |_, batch| departures(batch))?.concat().into_pyarray(x.py()))
    }

    #[getter]
    fn threshold(&self, py: Python) -> Option<f64> {
        self.snapshot(py).threshold()
    }

    fn attribute(&self, x: Table, threads: usize) -> PyResult<String> {
        let (model, rows) = (self.snapshot(x.py()), x.rows()?);
        let ask = |monitor: &mut Monitor| model.ask_on(rows, threads, monitor, attributions);
        Ok(json!(monitored(x.py(), false, None, ask)?).to_string())
    }

    fn predict_proba<'py>(&self, x: Table<'py>, threads: usize) -> Floats<'py> {
        Ok(self.ask(&x, threads, |task, batch| task.probabilities(batch))?.into_pyarray(x.py()))
    }

    fn predict_values<'py>(&self, x: Table<'py>, threads: usize) -> Floats<'py> {
        Ok(self.ask(&x, threads, |task, batch| task.predict_values(batch))?.into_pyarray(x.py()))
    }

    fn predict_interval<'py>(&self, x: Table<'py>, coverage: f64, threads: usize) -> Floats<'py> {
        let bounds = self.ask(&x, threads, |task, batch| task.intervals(batch, coverage))?;
        Ok(bounds.into_pyarray(x.py()))
    }

    fn score_samples<'py>(&self, x: Table<'py>, threads: usize) -> Floats<'py> {
        Ok(self.ask(&x, threads, |task, batch| task.familiarity(batch))?.into_pyarray(x.py()))
    }
}
