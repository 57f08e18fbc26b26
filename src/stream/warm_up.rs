//! The start of a stream. All its rows are kept, and learned again at a better scale whenever
//! their count doubles.

use super::{LabelledRow, Sample, StreamContext};
use crate::additive::Additive;
use crate::art::training::Example;
use crate::encode::{Encoder, view::WeightSpec};
use crate::ensemble::{Member, Members, checksum};
use crate::error::Result;
use crate::geometry::Query;
use crate::models::Algorithm;
use crate::pipeline::{Pipeline, PipelineSpec};
use crate::support::{memory::check_size, monitor::Monitor};
use crate::tensors::consistent;

/// The parameters that a single model had before its present ones, each with the count of rows
/// at which it ended.
pub(crate) type EarlierParams = Vec<(usize, Algorithm)>;

#[derive(Clone, Default)]
pub(crate) struct WarmUp {
    /// In order.
    pub(super) rows: Sample,
    pub(super) earlier_params: EarlierParams,
}

impl WarmUp {
    pub(super) fn restored(
        rows: Sample,
        earlier_params: EarlierParams,
        pipeline: &Pipeline,
    ) -> Result<Self> {
        let present = &pipeline.members.first().algorithm;
        for (_, earlier) in &earlier_params {
            consistent(earlier.fixed_change(present).is_none(), "earlier_params")?;
        }
        Ok(Self { rows, earlier_params })
    }

    pub(super) fn note_new_params(&mut self, old: &Algorithm) {
        let rows_before = self.earlier_params.last().map_or(0, |(end, _)| *end);
        if self.rows.len() > rows_before {
            self.earlier_params.push((self.rows.len(), old.clone()));
        }
    }

    /// Adds a row, fits `encoder` to all the rows, and learns them again. On failure nothing changes.
    pub(super) fn restart(
        &mut self,
        pipeline: &mut Pipeline,
        mut encoder: Encoder,
        row: LabelledRow,
        context: StreamContext,
    ) -> Result<()> {
        let monitor = &mut Monitor::silent();
        let mut longer = self.clone();
        longer.rows.push(row);
        encoder.observe(row.values);
        encoder.find_identifiers(longer.rows.rows());
        longer.rows.fit_encoder(&mut encoder, longer.rows.rows(), pipeline.spec.seed, monitor)?;
        let additive = longer.replay_additive(&pipeline.spec, &encoder)?;
        pipeline.members = longer.replay(&pipeline.spec, &encoder, context, monitor)?;
        pipeline.additive = additive;
        pipeline.encoder = encoder;
        *self = longer;
        Ok(())
    }

    /// The additive model that has learned the rows on this encoder, if there is one on a stream.
    fn replay_additive(&self, spec: &PipelineSpec, encoder: &Encoder) -> Result<Option<Additive>> {
        let Some(mut additive) = spec.lone_additive()? else { return Ok(None) };
        additive.prepare(encoder, &self.rows);
        let mut earlier = Sample::default();
        for row in (0..self.rows.len()).map(|time| self.rows.get(time)) {
            additive.learn(encoder, row, &earlier)?;
            earlier.push(row);
        }
        Ok(Some(additive))
    }

    /// Members that have learned the rows on this encoder, each under the parameters of its time.
    pub(super) fn replay(
        &self,
        spec: &PipelineSpec,
        encoder: &Encoder,
        context: StreamContext,
        monitor: &mut Monitor,
    ) -> Result<Members> {
        let mut earlier_params = self.earlier_params.iter();
        let mut next_members = || -> Result<(usize, Members)> {
            let Some((end, algorithm)) = earlier_params.next() else {
                return Ok((usize::MAX, spec.new_members(encoder, false)?));
            };
            let context = spec.context(encoder);
            let member = Member::new(algorithm.clone(), WeightSpec::default(), context, false)?;
            Ok((*end, Members::Single(member)))
        };
        let mut x = vec![0.0; encoder.dim()];
        let mut query = Query::default();
        let mut class_rows = vec![0; context.n_classes];
        let mut time = 0;
        let (mut end, mut members) = next_members()?;
        loop {
            while time < end.min(self.rows.len()) {
                check_size(members.numbers())?;
                let row = self.rows.get(time);
                encoder.encode(row.values, &mut x);
                let example =
                    Example { x: &x, class: row.class, outputs: context.outputs(row.targets) };
                members.learn(
                    example,
                    checksum(row.values),
                    time as u64,
                    &class_rows,
                    &mut query,
                )?;
                monitor.advance(0)?;
                class_rows[row.class] += 1;
                time += 1;
            }
            if end == usize::MAX {
                return Ok(members);
            }
            let earlier = members;
            (end, members) = next_members()?;
            members.all_mut()[0].inherit(earlier.first())?;
        }
    }
}
