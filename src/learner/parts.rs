//! Going on with an additive model that was fitted on a sample of a data set in parts.

use super::Model;
use crate::additive::{PartEpoch, TrainedPart, WeightedRows};
use crate::data::{outcome::CodedTargets, rows::Rows};
use crate::error::{Error, Result};
use crate::stream::Stream;
use crate::support::monitor::Monitor;

impl Model {
    pub(crate) fn has_additive_part(&self) -> bool {
        self.pipeline.additive.is_some()
    }

    /// See [`Additive::train_on_part`](crate::additive::Additive::train_on_part).
    pub(crate) fn train_on_part(
        &self,
        rows: Rows,
        targets: CodedTargets,
        epoch: PartEpoch,
        monitor: &mut Monitor,
    ) -> Result<TrainedPart> {
        let additive = self.pipeline.additive.as_ref().ok_or_else(lacks_additive)?;
        self.check_batch(rows, targets, 0)?;
        let encoder = &self.pipeline.encoder;
        let translated = encoder.translate(rows, &self.features)?;
        let data = WeightedRows {
            rows: Rows::of(&translated, encoder.width()),
            classes: &(0..rows.count()).filter_map(|row| targets.class(row)).collect::<Vec<_>>(),
            values: targets.all_values(),
            weights: &rows.relative_weights(),
        };
        additive.train_on_part(encoder, data, epoch, monitor)
    }

    /// Takes its sample as that of `n_rows`, on which any `field` was trained for so many epochs.
    pub(crate) fn stand_for(&mut self, n_rows: u64, field: Option<(&[f32], u64)>) -> Result<()> {
        if let Some((field, epochs)) = field {
            self.pipeline.additive.as_mut().ok_or_else(lacks_additive)?.set_field(field, n_rows)?;
            if let Some(blend) = &mut self.pipeline.blend {
                blend.favour_additive(self.rows_seen as f64 / n_rows.max(self.rows_seen) as f64);
            }
            self.epochs = epochs;
        }
        self.rows_seen = n_rows;
        self.stream = Stream::after_fit(&self.pipeline.encoder, n_rows);
        Ok(())
    }
}

fn lacks_additive() -> Error {
    Error::Invalid("the model has no additive part".into())
}
