//! What a batch changes before its rows are learned. That is worked out on a copy, so that bad
//! input changes nothing.

use std::borrow::Cow;

use super::{Stream, StreamContext};
use crate::data::rows::Rows;
use crate::encode::Encoder;
use crate::ensemble::Members;
use crate::error::Result;
use crate::pipeline::Pipeline;
use crate::support::monitor::Monitor;

/// Beside learning a batch, it is cheap to copy a model of up to this many times its numbers.
const CHEAP_COPY: usize = 4;

pub(crate) struct PendingRescale {
    /// The encoder, if it differs.
    encoder: Option<Box<Encoder>>,
    /// The members at the new scale, if that differs.
    members: Option<Box<Members>>,
    /// Whether a row could be refused once the model has begun to change, or it is cheaper to
    /// assume so than to find out.
    pub may_fail_midway: bool,
}

impl Stream {
    pub fn plan(
        &self,
        pipeline: &Pipeline,
        rows: Rows,
        context: StreamContext,
        monitor: &mut Monitor,
    ) -> Result<PendingRescale> {
        let encoder = pipeline.encoder.with_column_types(rows, context.features)?;
        let values = encoder.translate_for_stream(rows, context.features)?;
        let translated = Rows::of(&values, encoder.width());
        let changes_encoder =
            |row| encoder.must_change_for(rows.slice(row, 1), translated.get(row));
        let may_fail_midway = self.restarts_within(rows.count(), context.rows_seen)
            || CHEAP_COPY * rows.values().len() >= pipeline.numbers()
            || (0..rows.count()).any(changes_encoder);

        if encoder.is_linear() && !(self.sample().is_empty() && encoder.already_covers(translated))
        {
            let mut encoder = encoder.into_owned();
            let members = self.rescale(pipeline, &mut encoder, translated, context, monitor)?;
            let members = members.map(Box::new);
            return Ok(PendingRescale {
                encoder: Some(Box::new(encoder)),
                members,
                may_fail_midway,
            });
        }
        encoder.check_range(translated, |column| context.features.describe(column, "X"))?;
        let encoder = match encoder {
            Cow::Owned(encoder) => Some(Box::new(encoder)),
            Cow::Borrowed(_) => None,
        };
        Ok(PendingRescale { encoder, members: None, may_fail_midway })
    }

    pub fn adopt(&mut self, pipeline: &mut Pipeline, plan: PendingRescale) {
        if let Some(encoder) = plan.encoder {
            let width = pipeline.encoder.width();
            pipeline.replace_encoder(*encoder);
            if pipeline.encoder.width() > width {
                self.insert_columns(width, pipeline.encoder.width() - width, &pipeline.encoder);
            }
        }
        if let Some(members) = plan.members {
            pipeline.members = *members;
            self.clear_encoded_rows();
        }
    }

    /// Whether the members may be built afresh in the course of so many more rows.
    fn restarts_within(&self, n_rows: usize, rows_seen: u64) -> bool {
        let is_warm_up = matches!(self, Self::WarmUp(_));
        rows_seen == 0 || (is_warm_up && reaches_power_of_two(rows_seen, n_rows))
    }

    /// Widens linear scales to take in the translated `rows`. Returns the members at the new
    /// scales, unless they stay as they are.
    fn rescale(
        &self,
        pipeline: &Pipeline,
        encoder: &mut Encoder,
        rows: Rows,
        context: StreamContext,
        monitor: &mut Monitor,
    ) -> Result<Option<Members>> {
        let is_first = context.rows_seen == 0;
        let describe = |column| context.features.describe(column, "X");
        let mut change = encoder.include(rows, describe, monitor)?;
        // An adaptive encoder gets its axes and its spread from the sample, if that can give them.
        if !encoder.is_adaptive() || self.unsampled_share(encoder, context) > 0.0 {
            if is_first {
                let n_rows = if encoder.needs_sample(rows) { rows.count() } else { 1 };
                encoder.choose_axes(rows.slice(0, n_rows), rows);
            }
            encoder.add_to_spread(rows, monitor)?;
            change.has_new_spread = encoder.adopt_spread(false);
        }
        if is_first {
            return pipeline.spec.new_members(encoder, false).map(Some);
        }
        if let Self::WarmUp(warm_up) = self
            && !encoder.is_adaptive()
            && reaches_power_of_two(context.rows_seen, rows.count())
        {
            encoder.adopt_spread(true);
            return warm_up.replay(&pipeline.spec, encoder, context, monitor).map(Some);
        }
        if change.is_empty() {
            return Ok(None);
        }
        pipeline.members.following(&change, pipeline.spec.context(encoder), monitor).map(Some)
    }
}

/// Whether the count of rows comes to a power of two in the course of so many more.
fn reaches_power_of_two(rows_seen: u64, n_more: usize) -> bool {
    (rows_seen + 1).next_power_of_two() <= rows_seen + n_more as u64
}
