//! What a model keeps of a stream's rows, so that its encoder can go on learning.
//!
//! A stream starts in [`WarmUp`] if its first rows would be learned at a poor scale. It then
//! becomes [`Adapting`] if its encoder learns from a sample, and otherwise `Fixed`.

mod adapting;
mod batch;
mod row;
mod warm_up;

pub(crate) use batch::PendingRescale;
pub(crate) use row::{RowBuffers, RowEffect};
pub(crate) use warm_up::EarlierParams;

use crate::art::training::Outputs;
use crate::data::columns::Columns;
use crate::encode::{Encoder, EncoderChange, LabelledRow, Sample};
use crate::error::Result;
use crate::models::Algorithm;
use crate::pipeline::Pipeline;
use crate::tensors::{Reader, Writer};
use adapting::Adapting;
use warm_up::WarmUp;

#[derive(Clone)]
pub(crate) enum Stream {
    /// It keeps no rows.
    Fixed,
    WarmUp(WarmUp),
    Adapting(Adapting),
}

/// What a stream must know of its model.
#[derive(Clone, Copy)]
pub(crate) struct StreamContext<'a> {
    pub features: &'a Columns,
    pub rows_seen: u64,
    /// Whether the latest rows count for more than the first.
    pub forgets: bool,
    /// The classes of the map field.
    pub n_classes: usize,
    /// A classifier's rows of each class so far.
    pub class_rows: &'a [u64],
    /// See [`Outputs::spans`].
    pub output_spans: &'a [f64],
}

impl<'a> StreamContext<'a> {
    fn outputs(&self, values: &'a [f64]) -> Outputs<'a> {
        Outputs { values, spans: self.output_spans }
    }
}

impl Stream {
    /// The state of a model that has learned nothing.
    pub fn new(pipeline: &Pipeline) -> Self {
        if pipeline.encoder.is_adaptive() || pipeline.needs_true_scale() {
            Self::WarmUp(WarmUp::default())
        } else {
            Self::Fixed
        }
    }

    /// The state after `fit`, which keeps none of its rows.
    pub fn after_fit(encoder: &Encoder, n_rows: u64) -> Self {
        if encoder.is_adaptive() {
            Self::Adapting(Adapting::after_fit(n_rows))
        } else {
            Self::Fixed
        }
    }

    /// The rows that it keeps.
    pub fn sample(&self) -> &Sample {
        static EMPTY: Sample = Sample::EMPTY;
        match self {
            Self::Fixed => &EMPTY,
            Self::WarmUp(warm_up) => &warm_up.rows,
            Self::Adapting(adapting) => &adapting.sample,
        }
    }

    fn sample_mut(&mut self) -> Option<&mut Sample> {
        match self {
            Self::Fixed => None,
            Self::WarmUp(warm_up) => Some(&mut warm_up.rows),
            Self::Adapting(adapting) => Some(&mut adapting.sample),
        }
    }

    /// The share of the model's rows that its sample should stand for and does not.
    pub fn unsampled_share(&self, encoder: &Encoder, context: StreamContext) -> f64 {
        match self {
            Self::Adapting(adapting) => adapting.unsampled_share(encoder, context),
            _ => 0.0,
        }
    }

    /// Sees to it that the rows so far are never learned again.
    pub fn end_warm_up(&mut self, encoder: &Encoder) {
        let Self::WarmUp(warm_up) = self else { return };
        if warm_up.rows.is_empty() {
            return;
        }
        *self = if encoder.is_adaptive() {
            Self::Adapting(Adapting::after_warm_up(std::mem::take(&mut warm_up.rows)))
        } else {
            Self::Fixed
        };
    }

    /// See [`Pipeline::change_encoder`].
    pub fn change_encoder(
        &mut self,
        pipeline: &mut Pipeline,
        encoder: Encoder,
        change: &EncoderChange,
    ) -> Result<()> {
        pipeline.change_encoder(encoder, change)?;
        self.clear_encoded_rows();
        Ok(())
    }

    fn clear_encoded_rows(&mut self) {
        if let Self::Adapting(adapting) = self {
            adapting.reference = None;
        }
    }

    /// Notes that the rows so far were learned under `old`, which is about to change.
    pub fn note_new_params(&mut self, old: &Algorithm) {
        if let Self::WarmUp(warm_up) = self {
            warm_up.note_new_params(old);
        }
    }

    pub fn earlier_params(&self) -> EarlierParams {
        match self {
            Self::WarmUp(warm_up) => warm_up.earlier_params.clone(),
            _ => Vec::new(),
        }
    }

    /// Renumbers the classes.
    pub fn relabel(&mut self, new_classes: &[usize]) {
        if let Some(sample) = self.sample_mut() {
            sample.relabel(new_classes);
        }
    }

    /// Drops the rows of some classes.
    pub fn forget(&mut self, is_forgotten: &[bool]) {
        if let Some(sample) = self.sample_mut() {
            sample.forget(is_forgotten);
        }
    }

    /// Gives its rows missing values in the `count` columns that the `encoder` has taken from `place` on.
    pub fn insert_columns(&mut self, place: usize, count: usize, encoder: &Encoder) {
        let Some(sample) = self.sample_mut() else { return };
        sample.insert_columns(place, count);
        // Wider rows may leave room for fewer.
        let capacity = Sample::capacity(encoder);
        if sample.len() >= capacity {
            sample.truncate(capacity);
            self.clear_encoded_rows();
            self.end_warm_up(encoder);
        }
    }

    /// Goes on as the stream of a model that has taken in `others`, and so has `rows_seen`.
    pub fn merge(&mut self, others: &[&Self], rows_seen: u64, encoder: &Encoder) {
        self.end_warm_up(encoder);
        if let Self::Adapting(adapting) = self {
            adapting.fitted_rows += others.iter().map(|other| other.fitted_rows()).sum::<u64>();
            adapting.next_refit = 2 * rows_seen;
        }
    }

    fn fitted_rows(&self) -> u64 {
        if let Self::Adapting(adapting) = self { adapting.fitted_rows } else { 0 }
    }

    pub fn write<'a>(&'a self, width: usize, out: &mut Writer<'a>) {
        let next_refit = if let Self::Adapting(adapting) = self { adapting.next_refit } else { 0 };
        out.count("fitted_rows", self.fitted_rows());
        out.section("sample", |out| {
            self.sample().write(width, out);
            out.count("next_refit", next_refit);
        });
    }

    pub fn read(
        saved: &mut Reader,
        earlier_params: EarlierParams,
        pipeline: &Pipeline,
        context: StreamContext,
    ) -> Result<Self> {
        let fitted_rows = saved.count("fitted_rows")?.min(context.rows_seen);
        let sample = saved.section("sample", |saved| {
            Sample::read(saved, &pipeline.encoder, context.n_classes, context.output_spans.len())
        })?;
        let next_refit = saved.section("sample", |saved| saved.count("next_refit"))?;
        Ok(if next_refit == 0 && sample.len() as u64 == context.rows_seen {
            Self::WarmUp(WarmUp::restored(sample, earlier_params, pipeline)?)
        } else if pipeline.encoder.is_adaptive() {
            Self::Adapting(Adapting { sample, next_refit, fitted_rows, reference: None })
        } else {
            Self::Fixed
        })
    }
}
