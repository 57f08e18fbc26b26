//! Answers for batches of rows, block by block and on any number of threads.

use std::borrow::Cow;

use crate::additive::ROWS_TOGETHER;
use crate::art::workspace::Workspace;
use crate::data::rows::Rows;
use crate::error::Result;
use crate::pipeline::{FitData, Pipeline};
use crate::support::{memory::reserved, monitor::Monitor, threads};

/// Parts for each thread, so that none is left waiting long for the last.
const PARTS_PER_THREAD: usize = 32;
/// The rows that are encoded and answered together, while a voter stays in the cache.
const LEAST_BLOCK_ROWS: usize = 4;
const MOST_BLOCK_ROWS: usize = 256;
/// Rows times numbers in a block, so that Ctrl-C does not wait for a large model.
const BLOCK_WORK: usize = 1 << 28;
/// Rows times axes and classes in a block, so that it stays in the cache too.
const BLOCK_NUMBERS: usize = 1 << 14;
/// Rows times numbers in the model: about the 0.1 ms that starting threads costs.
const SMALL_WORK: usize = 1 << 20;
/// A row costs about as much as so many numbers in the model do, whatever its size.
const ROW_OVERHEAD: usize = 256;

/// Whether so many rows are too quick to be worth another thread.
pub(crate) fn is_small_work(pipeline: &Pipeline, n_rows: usize) -> bool {
    n_rows.saturating_mul(pipeline.numbers() + ROW_OVERHEAD) < SMALL_WORK
}

/// Rows that are put to a model, and how the work is to run.
pub(crate) struct PredictionBatch<'a, 'm> {
    pub pipeline: &'a Pipeline,
    /// Translated.
    pub rows: Rows<'a>,
    /// The classes of the map field.
    pub n_classes: usize,
    /// How many rows the model has learned.
    pub rows_seen: u64,
    /// How many of those had each of a classifier's classes.
    pub class_rows: &'a [u64],
    /// The share of ordinary rows to abstain on. `None` takes the model's published rule.
    pub abstain_rate: Option<f64>,
    pub threads: usize,
    pub monitor: &'a mut Monitor<'m>,
}

/// Some of the rows, in both forms.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    /// The place of its first row in the batch.
    pub first: usize,
    pub translated: Rows<'a>,
    pub encoded: Rows<'a>,
}

/// What a row can be answered with.
pub(super) trait RowResult: Send + Default + Clone {}

impl<T: Send + Default + Clone> RowResult for T {}

impl<'a, 'm> PredictionBatch<'a, 'm> {
    /// The rows that a model without classes has just learned.
    pub(super) fn of_fit(
        pipeline: &'a Pipeline,
        data: FitData<'a>,
        monitor: &'a mut Monitor<'m>,
    ) -> Self {
        let FitData { rows, threads, .. } = data;
        let rows_seen = rows.count() as u64;
        Self {
            pipeline,
            rows,
            n_classes: 1,
            rows_seen,
            class_rows: &[],
            abstain_rate: None,
            threads,
            monitor,
        }
    }

    /// The same rows, for one of several questions.
    pub fn again(&mut self) -> PredictionBatch<'_, 'm> {
        PredictionBatch { monitor: self.monitor, ..*self }
    }

    /// One answer for each encoded row.
    pub(super) fn map_rows<T: RowResult>(
        self,
        answer: impl Fn(&[f64], &mut Workspace) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.map_encoded(1, |block, workspace, out| {
            for (x, out) in block.encoded.iter().zip(out) {
                *out = answer(x, workspace);
            }
        })
    }

    /// Has `answer` fill in `width` results for each row of a block.
    pub(super) fn map_encoded<T: RowResult>(
        self,
        width: usize,
        answer: impl Fn(Block, &mut Workspace, &mut [T]) + Sync,
    ) -> Result<Vec<T>> {
        let pipeline = self.pipeline;
        let encoder = &pipeline.encoder;
        let completer = encoder.has_unknown_cells(self.rows).then(|| pipeline.pattern_completer());
        self.map_blocks(width, |first, translated, buffer, workspace, out| {
            buffer.resize(translated.count() * encoder.dim(), 0.0);
            for (row, x) in translated.iter().zip(buffer.chunks_exact_mut(encoder.dim())) {
                encoder.encode(row, x);
                if let Some(completer) = &completer {
                    completer.complete_unknown(row, x);
                }
            }
            let encoded = Rows::of(buffer, encoder.dim());
            answer(Block { first, translated, encoded }, workspace, out);
        })
    }

    /// The same for an additive model. Cells that are no evidence are filled in in the translated
    /// rows too, and the rows are encoded only if that or a blend needs it.
    pub(super) fn map_completed<T: RowResult>(
        self,
        width: usize,
        answer: impl Fn(Block, &mut Workspace, &mut [T]) + Sync,
    ) -> Result<Vec<T>> {
        let pipeline = self.pipeline;
        let encoder = &pipeline.encoder;
        let completer = encoder.has_unknown_cells(self.rows).then(|| pipeline.pattern_completer());
        let is_blended = pipeline.blend.is_some();
        self.map_blocks(width, |first, translated, buffer, workspace, out| {
            let mut completed = Cow::Borrowed(translated.values());
            buffer.resize(translated.count() * encoder.dim(), 0.0);
            for (number, x) in buffer.chunks_exact_mut(encoder.dim()).enumerate() {
                let row = translated.slice(number, 1);
                let completer = completer.as_ref().filter(|_| encoder.has_unknown_cells(row));
                if is_blended || completer.is_some() {
                    encoder.encode(row.values(), x);
                }
                if let Some(completer) = completer {
                    completer.complete_unknown(row.values(), x);
                    let cells = &mut completed.to_mut()[number * row.width()..][..row.width()];
                    completer.complete_cells(cells, x);
                }
            }
            let translated = Rows::of(&completed, translated.width());
            let encoded = Rows::of(buffer, encoder.dim());
            answer(Block { first, translated, encoded }, workspace, out);
        })
    }

    /// Has `answer` fill in `width` results for each translated row.
    pub(super) fn map_translated<T: RowResult>(
        self,
        width: usize,
        answer: impl Fn(&[f64], &mut Workspace, &mut [T]) + Sync,
    ) -> Result<Vec<T>> {
        self.map_blocks(width, |_, rows, _, workspace, out| {
            for (row, out) in rows.iter().zip(out.chunks_exact_mut(width)) {
                answer(row, workspace, out);
            }
        })
    }

    /// `answer` also gets the place of the block's first row, and a buffer that is reused from block to block.
    fn map_blocks<T: RowResult>(
        self,
        width: usize,
        answer: impl Fn(usize, Rows, &mut Vec<f64>, &mut Workspace, &mut [T]) + Sync,
    ) -> Result<Vec<T>> {
        let Self { pipeline, rows, n_classes, mut threads, monitor, .. } = self;
        let len = rows.count().saturating_mul(width);
        let mut results = reserved(len)?;
        results.resize(len, T::default());

        threads = threads.clamp(1, rows.count());
        if threads > 1 && is_small_work(pipeline, rows.count()) {
            threads = 1;
        }
        let n_parts = if threads == 1 { 1 } else { threads * PARTS_PER_THREAD };
        let part_rows = rows.count().div_ceil(n_parts);
        let rows_in_time = BLOCK_WORK / pipeline.numbers().max(1);
        let rows_in_cache = BLOCK_NUMBERS / (pipeline.encoder.dim() + n_classes);
        let least_rows = if pipeline.additive.is_some() { ROWS_TOGETHER } else { LEAST_BLOCK_ROWS };
        let block_rows = rows_in_time.min(rows_in_cache).clamp(least_rows, MOST_BLOCK_ROWS);
        let block_rows = block_rows - block_rows % least_rows;

        let answer_part = |(part, results): (usize, &mut [T]), monitor: &mut Monitor| {
            Workspace::with(n_classes, |workspace| {
                let mut buffer = Vec::new();
                for (number, out) in results.chunks_mut(block_rows * width).enumerate() {
                    let first = part * part_rows + number * block_rows;
                    let block = rows.slice(first, out.len() / width);
                    answer(first, block, &mut buffer, workspace, out);
                    monitor.advance(block.count() as u64)?;
                }
                Ok(())
            })
        };
        let parts = results.chunks_mut(part_rows * width).enumerate();
        threads::for_each(parts, threads, monitor, answer_part)?;
        Ok(results)
    }
}
