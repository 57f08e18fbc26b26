//! A regressor whose answers come from the pipeline's additive model.

use std::borrow::Cow;

use super::regressor::{check_values, values_of};
use super::{Prediction, PredictionBatch, Task, TaskSpec, Training};
use crate::data::columns::Columns;
use crate::data::outcome::{CodedTargets, Outcome};
use crate::encode::Encoder;
use crate::error::{Result, require};
use crate::geometry::Query;
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer};

#[derive(Clone)]
pub(super) struct AdditiveRegressor {
    outputs: Columns,
    /// Whether the one output came as a list, and not as a column.
    is_flat: bool,
    /// 1 for each output, since no network measures an error by them.
    spans: Vec<f64>,
}

impl AdditiveRegressor {
    pub fn new(outputs: Columns, is_flat: bool) -> Result<Self> {
        outputs.check("outputs")?;
        Ok(Self { spans: vec![1.0; outputs.count()], outputs, is_flat })
    }
}

impl Task for AdditiveRegressor {
    fn outcome(&self) -> Outcome {
        Outcome::Outputs { columns: self.outputs.clone(), is_flat: self.is_flat }
    }

    fn n_classes(&self) -> usize {
        1
    }

    fn output_spans(&self) -> &[f64] {
        &self.spans
    }

    fn reconfigure(&mut self, _spec: &TaskSpec) -> Result<()> {
        Ok(())
    }

    fn write<'a>(&'a self, _out: &mut Writer<'a>) {}

    fn read(&mut self, _saved: &mut Reader, _encoder: &Encoder) -> Result<()> {
        Ok(())
    }
}

impl Training for AdditiveRegressor {
    fn check_targets(&self, targets: CodedTargets, n_rows: usize, _n_new: usize) -> Result<()> {
        check_values(targets, &self.outputs, n_rows)
    }

    fn classes_for_fit<'a>(
        &mut self,
        targets: CodedTargets<'a>,
        _order: &[usize],
        _monitor: &mut Monitor,
    ) -> Result<Cow<'a, [usize]>> {
        Ok(Cow::Owned(vec![0; values_of(targets)?.count()]))
    }

    fn class_for_row(
        &mut self,
        _targets: CodedTargets,
        _row: usize,
        _query: &mut Query,
    ) -> Result<usize> {
        Ok(0)
    }
}

impl Prediction for AdditiveRegressor {
    fn predict_values(&self, batch: PredictionBatch) -> Result<Vec<f64>> {
        let encoder = &batch.pipeline.encoder;
        let Some(additive) = &batch.pipeline.additive else { return Ok(Vec::new()) };
        batch.map_completed(self.outputs.count(), |block, _, out| {
            additive.values(encoder, block.translated, out);
        })
    }

    fn intervals(&self, batch: PredictionBatch, coverage: f64) -> Result<Vec<f64>> {
        require!(
            0.0 < coverage && coverage < 1.0,
            "coverage must be a number above 0 and below 1, got {coverage}"
        );
        let encoder = &batch.pipeline.encoder;
        let Some(additive) = &batch.pipeline.additive else { return Ok(Vec::new()) };
        let ratios = additive.interval_ratios(coverage);
        batch.map_completed(2 * self.outputs.count(), |block, _, out| {
            additive.intervals(encoder, block.translated, &ratios, out);
        })
    }
}
