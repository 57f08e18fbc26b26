//! Training the map field on a data set that is in parts. The caller takes the field from part to
//! part, as a list of numbers.

use super::fitting::{FIRST_SQUARE, MOST_HELD_OUT, n_held_out};
use super::trainer::Trainer;
use super::{Additive, WeightedRows};
use crate::encode::Encoder;
use crate::error::Result;
use crate::numeric::random::draw;
use crate::support::monitor::Monitor;

/// One part's share of an epoch.
#[derive(Clone, Copy)]
pub(crate) struct PartEpoch<'a> {
    /// How many epochs came before.
    pub number: usize,
    pub n_parts: usize,
    /// The field to go on with, unless it starts from zero.
    pub field: Option<&'a [f32]>,
    /// The result of the last epoch, which is scored on rows that the part holds out.
    pub scored: Option<&'a [f32]>,
}

/// What a part has made of the map field.
pub(crate) struct TrainedPart {
    pub last: Vec<f32>,
    /// Its mean while the part was learned.
    pub mean: Vec<f32>,
    /// The summed loss of [`PartEpoch::scored`].
    pub loss: f64,
}

impl Additive {
    pub fn train_on_part(
        &self,
        encoder: &Encoder,
        data: WeightedRows,
        epoch: PartEpoch,
        monitor: &mut Monitor,
    ) -> Result<TrainedPart> {
        let field_of = |records: Option<&[f32]>| {
            let mut field = self.empty_field(FIRST_SQUARE)?;
            records.map_or(Ok(()), |records| field.set_records(records)).map(|()| field)
        };
        let order = draw(data.rows.count(), usize::MAX, self.spec.seed);
        let count = n_held_out(order.len()).min(MOST_HELD_OUT.div_ceil(epoch.n_parts.max(1)));
        let (held_out_rows, training_rows) = order.split_at(count);
        let mut loss = 0.0;
        for mut batch in self.batches(encoder, data, held_out_rows, self.modules.len()) {
            batch.find_winners(&self.modules, 1, monitor)?;
            loss += batch.loss(&field_of(epoch.scored)?, self.loss());
        }
        let mut field = field_of(epoch.field)?;
        let rates = self.epoch_rates(epoch.number);
        let batches = self.batches(encoder, data, training_rows, self.modules.len());
        let mean = Trainer { batches, threads: 1, monitor }.epoch(self, &mut field, &rates)?;
        Ok(TrainedPart { last: field.records().to_vec(), mean: mean.records().to_vec(), loss })
    }

    /// Takes over such a field, which has learned `n_rows` in all.
    pub fn set_field(&mut self, records: &[f32], n_rows: u64) -> Result<()> {
        self.field.set_records(records)?;
        self.rows = n_rows;
        self.fitted_rows = n_rows;
        self.total_weight = n_rows as f64;
        if let super::Outputs::Classes(outputs) = &mut self.outputs {
            outputs.scale_counts(n_rows);
        }
        Ok(())
    }
}
