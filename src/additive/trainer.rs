//! One epoch over batches of training rows.

use super::Additive;
use super::batch::Batch;
use super::map_field::{MapField, Rates};
use crate::error::Result;
use crate::support::monitor::Monitor;

/// An epoch's result is the mean of the map field at about so many times.
const SNAPSHOTS: usize = 8;
/// The most visits between two looks at the monitor.
const MOST_VISITS: usize = 4096;
/// Beyond this many winners, they are found again in each epoch.
const MOST_KEPT_WINNERS: usize = 1 << 28;

pub(super) struct Trainer<'a, 'm> {
    pub batches: Vec<Batch>,
    pub threads: usize,
    pub monitor: &'a mut Monitor<'m>,
}

impl Trainer<'_, '_> {
    /// Trains a field of the `model` once on all the batches. Returns its mean over that time.
    pub fn epoch(
        &mut self,
        model: &Additive,
        field: &mut MapField,
        rates: &[f32],
    ) -> Result<MapField> {
        let n_visits: usize = self.batches.iter().map(|batch| batch.visits.len()).sum();
        let stride = n_visits.div_ceil(SNAPSHOTS).min(MOST_VISITS);
        let mut mean = field.clone();
        let mut totals = vec![0.0; model.spec.n_values + 1];
        let mut n_done = 0;
        let mut n_winners = 0;
        for batch in &mut self.batches {
            batch.find_winners(&model.modules, self.threads, self.monitor)?;
            for visits in batch.visits.chunks(stride) {
                batch.train(field, visits, model.loss(), Rates::plain(rates), &mut totals);
                n_done += visits.len();
                mean.move_towards(field, visits.len() as f32 / n_done as f32);
                self.monitor.advance(visits.len() as u64)?;
            }
            n_winners += batch.len() * model.modules.len();
            if n_winners > MOST_KEPT_WINNERS {
                batch.drop_winners();
            }
        }
        // Adagrad takes short steps on large errors, so rare large targets would leave a bias.
        if let [errors @ .., weight] = &totals[..]
            && *weight > 0.0
        {
            mean.subtract(&errors.iter().map(|error| (error / weight) as f32).collect::<Vec<_>>());
        }
        Ok(mean)
    }
}
