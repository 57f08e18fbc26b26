//! Learning one row of a stream, in each of its states.

use super::{LabelledRow, Sample, Stream, StreamContext};
use crate::art::categories::Dropped;
use crate::art::training::Example;
use crate::data::rows::Rows;
use crate::ensemble::checksum;
use crate::error::Result;
use crate::geometry::Query;
use crate::pipeline::Pipeline;

/// Working space that is reused from row to row.
pub(crate) struct RowBuffers<'a> {
    pub x: Vec<f64>,
    pub query: &'a mut Query,
}

/// What became of a single member's categories when a row was learned.
pub(crate) enum RowEffect {
    /// They kept their indices, except as dropping these moved them.
    Learned(Dropped),
    /// They were all learned afresh.
    Restarted,
}

impl Stream {
    /// Learns one row as the user gave it, whole or not at all.
    pub fn learn_row(
        &mut self,
        pipeline: &mut Pipeline,
        row: Rows,
        class: usize,
        targets: &[f64],
        context: StreamContext,
        buffers: &mut RowBuffers,
    ) -> Result<RowEffect> {
        let weight = row.weight(0);
        if let Self::WarmUp(warm_up) = self
            && pipeline.encoder.is_adaptive()
            && (context.rows_seen + 1).is_power_of_two()
        {
            let mut encoder = pipeline.encoder.clone();
            encoder.count_levels(row);
            let values = &encoder.translate_for_stream(row, context.features)?;
            warm_up.restart(
                pipeline,
                encoder,
                LabelledRow { values, class, targets, weight },
                context,
            )?;
            self.end_full_warm_up(pipeline);
            return Ok(RowEffect::Restarted);
        }
        let mut values = pipeline.encoder.translate_for_stream(row, context.features)?;
        if pipeline.encoder.must_change_for(row, &values) {
            let mut encoder = pipeline.encoder.clone();
            encoder.count_levels(row);
            values = encoder.translate_for_stream(row, context.features)?;
            let change = encoder.add_axes_for(&values);
            if context.rows_seen == 0 {
                pipeline.members = pipeline.spec.new_members(&encoder, false)?;
                pipeline.encoder = encoder;
            } else {
                self.change_encoder(pipeline, encoder, &change)?;
            }
        } else {
            pipeline.encoder.observe(&values);
        }
        let row = LabelledRow { values: &values, class, targets, weight };
        self.learn_translated(pipeline, row, context, buffers).map(RowEffect::Learned)
    }

    fn learn_translated(
        &mut self,
        pipeline: &mut Pipeline,
        row: LabelledRow,
        context: StreamContext,
        RowBuffers { x, query }: &mut RowBuffers,
    ) -> Result<Dropped> {
        if let Self::Adapting(adapting) = self {
            adapting.update_encoder(pipeline, row.values, context)?;
        }
        x.resize(pipeline.encoder.dim(), 0.0);
        pipeline.encoder.encode(row.values, x);
        if let Self::Adapting(adapting) = self
            && pipeline.encoder.learns_weights()
        {
            adapting.step_weights(&mut pipeline.encoder, row, x, context.rows_seen)?;
        }
        let example = Example { x, class: row.class, outputs: context.outputs(row.targets) };
        pipeline.teach_additive(row, x, self.sample(), context.class_rows, query)?;
        let StreamContext { rows_seen, class_rows, .. } = context;
        let learned =
            pipeline.members.learn(example, checksum(row.values), rows_seen, class_rows, query)?;
        match self {
            Self::Fixed => {}
            Self::WarmUp(warm_up) => {
                warm_up.rows.push(row);
                self.end_full_warm_up(pipeline);
            }
            Self::Adapting(adapting) => adapting.offer(pipeline, row, x, context),
        }
        Ok(learned.dropped)
    }

    fn end_full_warm_up(&mut self, pipeline: &Pipeline) {
        if self.sample().len() >= Sample::capacity(&pipeline.encoder) {
            self.end_warm_up(&pipeline.encoder);
        }
    }
}
