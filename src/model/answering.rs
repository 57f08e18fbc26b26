//! Answers for batches of rows, on any number of threads.

use super::Model;
use crate::error::{Error, Result, require};
use crate::geometry::Query;
use crate::memory::reserved;
use crate::monitor::Monitor;
use crate::network::{Probe, Reader};
use crate::numeric::argmax;
use crate::rows::Rows;
use crate::threads;

/// Rows times numbers in the model: about the 0.1 ms that starting threads costs.
const SMALL_WORK: usize = 1 << 20;
/// Tasks for each thread, so that none is left waiting long for the last.
const TASKS_PER_THREAD: usize = 32;

/// Rows that are scaled together, and that a model may score together.
const ROWS_TOGETHER: usize = 4;

/// One row on its way through a model, with one thread's working space.
struct Desk<'a> {
    reader: &'a dyn Reader,
    row: &'a [f64],
    clipped: &'a [f64],
    query: &'a mut Query,
    evidence: &'a mut [f64],
}

/// Answers for several clipped rows at once if it can, like [`Reader::predict_together`].
type Together<T> = fn(&dyn Reader, &[f64], &mut [Query], &mut [f64], &mut [T]) -> bool;

impl Model {
    /// Each row's class. Vigilance is ignored, so there always is one.
    pub fn predict(&self, rows: Rows, threads: usize, monitor: &mut Monitor) -> Result<Vec<usize>> {
        let together: Together<usize> = |reader, rows, queries, evidence, out| {
            reader.predict_together(rows, queries, evidence, out)
        };
        self.answer_with(together, rows, 1, threads, monitor, |desk, out| {
            out[0] = desk.reader.predict(desk.clipped, desk.query, desk.evidence);
        })
    }

    /// A row of probabilities for each row. Its first largest entry is the predicted class.
    pub fn predict_proba(
        &self,
        rows: Rows,
        threads: usize,
        monitor: &mut Monitor,
    ) -> Result<Vec<f64>> {
        self.answer(rows, self.n_classes(), threads, monitor, |desk, out| {
            let class = desk.reader.probabilities(desk.clipped, desk.query, out);
            let first_largest = argmax(out);
            if first_largest != class {
                out[class] = out[first_largest].next_up();
            }
        })
    }

    /// A regressor's outputs for each row.
    pub fn predict_values(
        &self,
        rows: Rows,
        threads: usize,
        monitor: &mut Monitor,
    ) -> Result<Vec<f64>> {
        let refusal = || Error::Invalid(format!("{} is not a regressor", self.spec.kind));
        let module = self.target_module.as_ref().ok_or_else(refusal)?;
        self.answer(rows, self.spec.n_targets, threads, monitor, |desk, out| {
            desk.reader.probabilities(desk.clipped, desk.query, desk.evidence);
            module.average(desk.evidence, out);
        })
    }

    /// Each row's class, or `None` where the model abstains.
    pub fn predict_or_abstain(
        &self,
        rows: Rows,
        threads: usize,
        monitor: &mut Monitor,
    ) -> Result<Vec<Option<usize>>> {
        self.answer(rows, 1, threads, monitor, |desk, out| {
            let probe = Probe { unclipped: &self.unclipped(desk.row), clipped: desk.clipped };
            out[0] = desk.reader.recognise(probe, desk.query, desk.evidence);
        })
    }

    /// How familiar each row is. Higher is nearer to what was learned.
    pub fn score_samples(
        &self,
        rows: Rows,
        threads: usize,
        monitor: &mut Monitor,
    ) -> Result<Vec<f64>> {
        self.answer(rows, 1, threads, monitor, |desk, out| {
            out[0] = desk.reader.familiarity(&self.unclipped(desk.row), desk.query);
        })
    }

    /// Each row's winning category. An ensemble has none of its own.
    pub fn apply(
        &self,
        rows: Rows,
        threads: usize,
        monitor: &mut Monitor,
    ) -> Result<Vec<Option<usize>>> {
        self.answer(rows, 1, threads, monitor, |desk, out| {
            out[0] = desk.reader.strongest(desk.clipped, desk.query, &|_, _| true);
        })
    }

    /// For each row, the strongest category of the predicted class and then of any other class.
    /// Without classes, the two strongest categories.
    pub fn rivals(
        &self,
        rows: Rows,
        threads: usize,
        monitor: &mut Monitor,
    ) -> Result<Vec<Option<usize>>> {
        self.answer(
            rows,
            2,
            threads,
            monitor,
            |Desk { reader, clipped, query, evidence, .. }, out| {
                let has_classes = self.task == crate::models::Task::Classification;
                let predicted = has_classes.then(|| reader.predict(clipped, query, evidence));
                let deciding = reader
                    .strongest(clipped, query, &|_, class| Some(class) == predicted)
                    .or_else(|| reader.strongest(clipped, query, &|_, _| true));
                let is_rival = |index, class| Some(index) != deciding && Some(class) != predicted;
                (out[0], out[1]) = (deciding, reader.strongest(clipped, query, &is_rival));
            },
        )
    }

    /// Whether answering so many rows is too quick to be worth another thread.
    pub(crate) fn is_small_work(&self, rows: Rows) -> bool {
        rows.count().saturating_mul(self.network.numbers() + 256) < SMALL_WORK
    }

    fn unclipped(&self, row: &[f64]) -> Vec<f64> {
        let mut x = vec![0.0; row.len()];
        self.scaler.scale_unclipped(row, &mut x);
        x
    }

    /// Has `answer` fill in `width` results for each row.
    fn answer<T: Send + Default + Clone>(
        &self,
        rows: Rows,
        width: usize,
        threads: usize,
        monitor: &mut Monitor,
        answer: impl Fn(Desk, &mut [T]) + Sync,
    ) -> Result<Vec<T>> {
        self.answer_with(|_, _, _, _, _| false, rows, width, threads, monitor, answer)
    }

    fn answer_with<T: Send + Default + Clone>(
        &self,
        together: Together<T>,
        rows: Rows,
        width: usize,
        threads: usize,
        monitor: &mut Monitor,
        answer: impl Fn(Desk, &mut [T]) + Sync,
    ) -> Result<Vec<T>> {
        require!(self.rows_seen > 0, "the model has learned nothing yet");
        self.columns().check(rows)?;
        let len = rows.count().saturating_mul(width);
        let mut results = reserved(len)?;
        results.resize(len, T::default());
        let threads = if self.is_small_work(rows) { 1 } else { threads.clamp(1, rows.count()) };
        let task_rows = if threads == 1 {
            rows.count()
        } else {
            rows.count().div_ceil(threads * TASKS_PER_THREAD)
        };
        threads::for_each(
            results.chunks_mut(task_rows * width).enumerate(),
            threads,
            monitor,
            |(task, results), monitor| {
                let (reader, dim) = (self.network.reader(), rows.width());
                let (mut scaled, mut evidence) =
                    (vec![0.0; ROWS_TOGETHER * dim], vec![0.0; self.n_classes()]);
                let mut queries: [Query; ROWS_TOGETHER] = Default::default();
                for (group, results) in results.chunks_mut(ROWS_TOGETHER * width).enumerate() {
                    let (first, count) = (
                        task * task_rows + group * ROWS_TOGETHER,
                        ROWS_TOGETHER.min(results.len() / width),
                    );
                    (0..count).for_each(|i| {
                        self.scaler.scale(rows.get(first + i), &mut scaled[i * dim..][..dim])
                    });
                    let is_done = together(
                        reader,
                        &scaled[..count * dim],
                        &mut queries[..count],
                        &mut evidence,
                        results,
                    );
                    for i in 0..count {
                        if !is_done {
                            let (row, clipped) = (rows.get(first + i), &scaled[i * dim..][..dim]);
                            answer(
                                Desk {
                                    reader,
                                    row,
                                    clipped,
                                    query: &mut queries[0],
                                    evidence: &mut evidence,
                                },
                                &mut results[i * width..][..width],
                            );
                        }
                        monitor.tick()?;
                    }
                }
                Ok(())
            },
        )?;
        Ok(results)
    }
}
