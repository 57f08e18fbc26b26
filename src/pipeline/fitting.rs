//! Training a pipeline on a whole table.

use super::Pipeline;
use crate::additive::{Additive, HeldOutAnswers, WeightedRows};
use crate::art::training::{Outputs, TrainingSet};
use crate::data::rows::Rows;
use crate::encode::Encoder;
use crate::ensemble::{Blend, Members, PoolingFit, grid_boxes};
use crate::error::Result;
use crate::support::{memory::reserved, monitor::Monitor};

/// The rows from which an additive model learns what is familiar.
const FAMILIAR_ROWS: usize = 1512;
/// Up to this many numbers, rows that are read again and again are encoded only once.
const CACHED_NUMBERS: usize = 1 << 26;

/// The translated rows of `fit`, with what they are mapped to.
#[derive(Clone, Copy)]
pub(crate) struct FitData<'a> {
    pub rows: Rows<'a>,
    pub classes: &'a [usize],
    pub outputs: Outputs<'a>,
    pub order: &'a [usize],
    pub threads: usize,
    /// The number of classes, if an ensemble is to learn its pooling too.
    pub pooled_classes: Option<usize>,
}

impl Pipeline {
    /// Trains the empty members, and returns the number of epochs.
    pub fn fit(&mut self, data: FitData, monitor: &mut Monitor) -> Result<usize> {
        let FitData { rows, classes, outputs, order, threads, pooled_classes } = data;
        if self.lone_additive().is_some() {
            return self.fit_alone(data, monitor);
        }
        let encoder = &self.encoder;
        let dim = encoder.dim();
        let is_reread = self.members.all().len() > 1 || self.members.check_online().is_err();
        let mut cache = Vec::new();
        if is_reread && !encoder.is_plain() && rows.count() * dim <= CACHED_NUMBERS {
            cache = encoded(encoder, rows, monitor)?;
        }
        let source = |chosen: &[usize], out: &mut [f64]| {
            if cache.is_empty() {
                encoder.encode_chosen(rows, chosen, out);
                return;
            }
            for (&row, x) in chosen.iter().zip(out.chunks_exact_mut(dim)) {
                x.copy_from_slice(&cache[row * dim..][..dim]);
            }
        };
        let set = TrainingSet { source: &source, dim, classes, outputs, order, threads };
        let is_ensemble = matches!(self.members, Members::Ensemble(_));
        let pooled_classes = pooled_classes.filter(|_| is_ensemble);
        let mut pooling = pooled_classes.map(|n_classes| PoolingFit::new(n_classes, rows));
        let epochs = self.members.fit(set, rows, pooling.as_mut(), monitor)?;
        match pooling {
            Some(pooling) if self.spec.blends(classes, pooling.n_classes) => {
                self.fit_blend(data, &pooling, monitor)
            }
            _ => Ok(epochs),
        }
    }

    fn fit_alone(&mut self, data: FitData, monitor: &mut Monitor) -> Result<usize> {
        let FitData { rows, classes, outputs, order, threads, .. } = data;
        let Self { spec, encoder, members, .. } = self;
        let source = &|chosen: &[usize], out: &mut [f64]| encoder.encode_chosen(rows, chosen, out);
        let set = TrainingSet { source, dim: encoder.dim(), classes, outputs, order, threads };
        let member = &mut members.all_mut()[0];
        let context = spec.context(encoder);
        grid_boxes::fit(member, context, set, rows, FAMILIAR_ROWS, spec.seed, monitor)?;
        *member = member.rebuilt(member.algorithm.clone(), context)?;
        members.flush(monitor)?;
        Ok(self.fit_additive(data, monitor)?.0)
    }

    fn fit_additive(
        &mut self,
        data: FitData,
        monitor: &mut Monitor,
    ) -> Result<(usize, HeldOutAnswers)> {
        let mut additive = self.spec.empty_additive()?;
        let weights = &data.rows.relative_weights();
        let FitData { rows, classes, outputs, threads, .. } = data;
        let rows = WeightedRows { rows, classes, values: outputs.values, weights };
        let outcome = additive.fit(&self.encoder, rows, threads, monitor)?;
        self.additive = Some(additive);
        Ok(outcome)
    }

    /// Trains an additive model, and weighs it against the voters on the rows that it held out.
    fn fit_blend(
        &mut self,
        data: FitData,
        voters: &PoolingFit,
        monitor: &mut Monitor,
    ) -> Result<usize> {
        let (epochs, held_out) = self.fit_additive(data, monitor)?;
        let classes = self.additive.as_ref().map_or(Vec::new(), Additive::classes);
        let answers =
            held_out.rows.into_iter().zip(held_out.probabilities.chunks_exact(classes.len()));
        self.blend = Some(Blend::fitted(&classes, answers, voters, data.classes, monitor)?);
        Ok(epochs)
    }
}

fn encoded(encoder: &Encoder, rows: Rows, monitor: &mut Monitor) -> Result<Vec<f64>> {
    let len = rows.count() * encoder.dim();
    let mut coordinates = reserved(len)?;
    coordinates.resize(len, 0.0);
    let mut slots = coordinates.chunks_exact_mut(encoder.dim());
    for block in rows.blocks() {
        for (row, x) in block.iter().zip(&mut slots) {
            encoder.encode(row, x);
        }
        monitor.advance(0)?;
    }
    Ok(coordinates)
}
