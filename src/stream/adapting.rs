//! A stream whose encoder goes on learning from a sample: a uniform one, or the latest rows if the
//! model forgets.
//!
//! All of it happens at counts of rows that are fixed in advance, so batches do not matter.

use super::{LabelledRow, Sample, StreamContext};
use crate::data::rows::Rows;
use crate::encode::weights::{ReferenceRows, WeightStep};
use crate::encode::{Encoder, EncoderChange};
use crate::error::Result;
use crate::numeric::random::splitmix64;
use crate::pipeline::Pipeline;
use crate::support::monitor::Monitor;

/// New weights reach the networks this many times while the rows double, since each time means
/// going over all categories.
const UPDATES_PER_DOUBLING: u64 = 8;
const LEAST_ROWS_PER_UPDATE: u64 = 128;
/// A network that forgets gets them twice in its horizon, within these counts of rows.
const SHORTEST_PERIOD: usize = 32;
const LONGEST_PERIOD: usize = 512;
/// Once the rows of `fit` are less than this share, the stream's sample stands for all.
const NEGLIGIBLE_SHARE: f64 = 0.05;

#[derive(Clone)]
pub(crate) struct Adapting {
    pub(super) sample: Sample,
    /// The count of rows at which the scales are next fitted.
    pub(super) next_refit: u64,
    /// How many of the model's rows `fit` learned. The sample has none of those.
    pub(super) fitted_rows: u64,
    /// The sample under the present encoder, if that has been needed since it last changed.
    pub(super) reference: Option<ReferenceRows>,
}

impl Adapting {
    pub(super) fn after_fit(n_rows: u64) -> Self {
        Self { sample: Sample::EMPTY, next_refit: 2 * n_rows, fitted_rows: n_rows, reference: None }
    }

    pub(super) fn after_warm_up(sample: Sample) -> Self {
        Self { next_refit: 2 * sample.len() as u64, sample, fitted_rows: 0, reference: None }
    }

    pub(super) fn unsampled_share(&self, encoder: &Encoder, context: StreamContext) -> f64 {
        let mut span = context.rows_seen;
        if context.forgets {
            span = span.min(Sample::capacity(encoder) as u64);
        }
        let streamed = context.rows_seen - self.fitted_rows;
        let share = span.saturating_sub(streamed) as f64 / span as f64;
        if share >= NEGLIGIBLE_SHARE { share } else { 0.0 }
    }

    /// Does what is due to the encoder before it encodes a row with these `values`.
    pub(super) fn update_encoder(
        &mut self,
        pipeline: &mut Pipeline,
        values: &[f64],
        context: StreamContext,
    ) -> Result<()> {
        let count = context.rows_seen;
        let step = (1 << count.ilog2()) / UPDATES_PER_DOUBLING;
        let period = LEAST_ROWS_PER_UPDATE.max(step);
        let mut needs_new_scales = count >= self.next_refit;
        if count.is_multiple_of(LEAST_ROWS_PER_UPDATE) && !self.sample.is_empty() {
            let encoder = &mut pipeline.encoder;
            encoder.review_identifiers(self.sample.rows());
            needs_new_scales |= context.forgets
                && self.unsampled_share(encoder, context) == 0.0
                && encoder.has_stale_scale(self.sample.rows());
            if encoder.learns_weights() {
                encoder.limit_weights(self.sample.rows(), &self.sample.all_groups());
            }
        }
        // Rows beyond the ends of a scale are drawn together, and would seem dense.
        needs_new_scales |= pipeline.encoder.keeps_densities()
            && count.is_multiple_of(step)
            && self.unsampled_share(&pipeline.encoder, context) == 0.0;
        if needs_new_scales || count.is_multiple_of(period) {
            self.refit(pipeline, needs_new_scales, context)?;
        } else if context.forgets && pipeline.encoder.learns_weights() {
            update_short_memories(pipeline, count as usize)?;
        }
        let encoder = &mut pipeline.encoder;
        if !encoder.is_linear() && self.unsampled_share(encoder, context) > 0.0 {
            encoder.add_to_spread(Rows::of(values, values.len()), &mut Monitor::silent())?;
        }
        Ok(())
    }

    /// Hands the networks the present weights and spread, and perhaps new scales.
    fn refit(
        &mut self,
        pipeline: &mut Pipeline,
        needs_new_scales: bool,
        context: StreamContext,
    ) -> Result<()> {
        let mut encoder = pipeline.encoder.clone();
        let unsampled_share = self.unsampled_share(&encoder, context);
        let mut change = EncoderChange::default();
        if needs_new_scales {
            change = encoder.refit(self.sample.rows(), unsampled_share);
        }
        let is_balanced = needs_new_scales && unsampled_share < 0.5 && encoder.balances_weights();
        if is_balanced {
            encoder.balance_weights(self.sample.rows());
        }
        if unsampled_share == 0.0 && !self.sample.is_empty() {
            encoder.reset_spread();
            encoder.add_to_spread(self.sample.rows(), &mut Monitor::silent())?;
        }
        change.has_new_spread = encoder.adopt_spread(false);
        change.has_new_weights = is_balanced || encoder.learns_weights();
        pipeline.change_encoder(encoder, &change)?;
        self.reference = None;
        if context.rows_seen >= self.next_refit {
            self.next_refit = 2 * context.rows_seen;
        }
        Ok(())
    }

    /// Takes one step of the weights for a row whose coordinates are `x`.
    pub(super) fn step_weights(
        &mut self,
        encoder: &mut Encoder,
        row: LabelledRow,
        x: &[f64],
        rows_seen: u64,
    ) -> Result<()> {
        let capacity = Sample::capacity(encoder);
        // A few new rows must not overrule what `fit` learned from many.
        if rows_seen - self.fitted_rows < self.fitted_rows.min(capacity as u64) {
            return Ok(());
        }
        let reference = match &mut self.reference {
            Some(reference) => reference,
            none => none.insert(encoder.reference_rows(self.sample.rows(), capacity)?),
        };
        // Several outputs take turns.
        let output = rows_seen as usize % row.targets.len().max(1);
        let groups = &self.sample.groups(output, Some(row));
        let len = self.sample.len();
        let step =
            WeightStep { x, group: groups[len], reference, groups, window: 0..len, own: None };
        encoder.step_weights(step);
        Ok(())
    }

    /// Gives a row the same chance of being in the sample as every earlier one or, in a model that
    /// forgets, the place of the oldest.
    pub(super) fn offer(
        &mut self,
        pipeline: &Pipeline,
        row: LabelledRow,
        x: &[f64],
        context: StreamContext,
    ) {
        let capacity = Sample::capacity(&pipeline.encoder);
        let streamed = context.rows_seen - self.fitted_rows;
        let slot = if self.sample.len() < capacity {
            self.sample.len()
        } else if context.forgets {
            streamed as usize % capacity
        } else {
            (splitmix64(pipeline.spec.seed ^ 1, context.rows_seen) % (streamed + 1)) as usize
        };
        if slot >= capacity {
            return;
        }
        self.sample.put(slot, row);
        if let Some(reference) = &mut self.reference {
            reference.set(slot, x);
        }
    }
}

/// Hands the present weights to the members whose period has come. Which features matter can
/// drift too.
fn update_short_memories(pipeline: &mut Pipeline, rows_seen: usize) -> Result<()> {
    if !rows_seen.is_multiple_of(SHORTEST_PERIOD) {
        return Ok(());
    }
    let context = pipeline.spec.context(&pipeline.encoder);
    let mut change = EncoderChange::default();
    change.has_new_weights = true;
    for member in pipeline.members.all_mut() {
        let half_horizon = member.limits.horizon.map_or(LONGEST_PERIOD, |rows| rows / 2);
        let period = half_horizon.clamp(SHORTEST_PERIOD, LONGEST_PERIOD).next_power_of_two();
        if rows_seen.is_multiple_of(period) {
            member.follow(&change, context)?;
        }
    }
    pipeline.members.flush(&mut Monitor::silent())
}
