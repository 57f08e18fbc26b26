//! Answers for batches of rows, on any number of threads.

use super::{Model, Reasons};
use crate::art::network::{Answers, Desk, Probe};
use crate::data::{labels::Label, rows::Rows, schema::Outcome};
use crate::ensemble::Gauge;
use crate::error::{Error, Result, require};
use crate::numeric::argmax;
use crate::support::{
    memory::{check_free, reserved},
    monitor::Monitor,
    threads,
};

/// Rows times numbers in the model: about the 0.1 ms that starting threads costs.
const SMALL_WORK: usize = 1 << 20;
/// Tasks for each thread, so that none is left waiting long for the last.
const TASKS_PER_THREAD: usize = 32;
/// The most rows that are encoded and answered together. A large model takes fewer, so that
/// Ctrl-C does not wait.
const BLOCK_ROWS: usize = 64;
/// How far a row may lie from the value of columns that never varied, and still be recognised.
const FAMILIAR_OFFSET: f64 = 0.25;

impl Model {
    /// A classifier's label for each row. Vigilance is ignored, so there always is one.
    pub fn predict(&self, rows: Rows) -> Result<Vec<&Label>> {
        let classes = self.ask(rows, |question| question.classes())?;
        Ok(classes.into_iter().map(|class| &self.classes()[class]).collect())
    }

    /// A probability of each of [`Model::classes`], row after row. A row's first largest is
    /// that of the predicted class.
    pub fn predict_proba(&self, rows: Rows) -> Result<Vec<f64>> {
        self.ask(rows, |question| question.probabilities())
    }

    /// A classifier's label for each row, or `None` where it abstains.
    pub fn predict_or_abstain(&self, rows: Rows) -> Result<Vec<Option<&Label>>> {
        self.require_classes()?;
        let classes = self.ask(rows, |question| question.recognised())?;
        Ok(classes.into_iter().map(|class| self.classes().get(class?)).collect())
    }

    /// A regressor's outputs, row after row.
    pub fn predict_values(&self, rows: Rows) -> Result<Vec<f64>> {
        self.ask(rows, |question| question.values())
    }

    /// A clusterer's cluster for each row.
    pub fn predict_clusters(&self, rows: Rows) -> Result<Vec<usize>> {
        self.ask(rows, |question| question.clusters())
    }

    /// How familiar each row is. Higher is nearer to what was learned.
    pub fn score_samples(&self, rows: Rows) -> Result<Vec<f64>> {
        self.ask(rows, |question| question.familiarity())
    }

    /// Each row's winning category. An ensemble has none of its own.
    pub fn apply(&self, rows: Rows) -> Result<Vec<Option<usize>>> {
        self.ask(rows, |question| question.winners())
    }

    /// For each row, why it gets its answer.
    pub fn explain(&self, rows: Rows) -> Result<Vec<Reasons>> {
        self.ask(rows, |question| question.reasons())
    }

    /// Whether so many rows are too quick to be worth another thread.
    pub(crate) fn is_small_work(&self, rows: Rows) -> bool {
        rows.count().saturating_mul(self.body.numbers() + 256) < SMALL_WORK
    }

    pub(super) fn ask<T>(&self, rows: Rows, answer: impl FnOnce(Question) -> T) -> T {
        answer(Question::new(self, rows, self.config.options.threads(), &mut Monitor::silent()))
    }

    fn require_classes(&self) -> Result<()> {
        require!(
            matches!(self.outcome, Outcome::Classes(_)),
            "{} is not a classifier",
            self.config.kind()
        );
        Ok(())
    }
}

/// Rows that are put to a model, and how the work is to run.
pub(crate) struct Question<'a, 'm> {
    model: &'a Model,
    rows: Rows<'a>,
    threads: usize,
    monitor: &'a mut Monitor<'m>,
}

/// Some of the rows, translated, and as they are answered for.
#[derive(Clone, Copy)]
struct Block<'a> {
    raw: Rows<'a>,
    encoded: Rows<'a>,
}

impl<'a, 'm> Question<'a, 'm> {
    pub fn new(
        model: &'a Model,
        rows: Rows<'a>,
        threads: usize,
        monitor: &'a mut Monitor<'m>,
    ) -> Self {
        Self { model, rows, threads, monitor }
    }

    pub fn classes(self) -> Result<Vec<usize>> {
        self.model.require_classes()?;
        self.by_block(1, |network, block, desk, out| network.predict(block.encoded, desk, out))
    }

    pub fn probabilities(self) -> Result<Vec<f64>> {
        self.model.require_classes()?;
        let n_classes = self.model.n_classes();
        self.by_row(n_classes, |network, x, desk, out| {
            let class = network.probabilities(x, desk.query(), out);
            let first_largest = argmax(out);
            if first_largest != class {
                out[class] = out[first_largest].next_up();
            }
        })
    }

    pub fn values(self) -> Result<Vec<f64>> {
        let model = self.model;
        let refusal = || Error::Invalid(format!("{} is not a regressor", model.config.kind()));
        let module = model.target_module.as_ref().ok_or_else(refusal)?;
        self.by_row(module.n_outputs(), |network, x, desk, out| {
            if let Some(means) = &module.means {
                return means.average(&network.contributors(x, desk.query()), out);
            }
            network.probabilities(x, &mut desk.queries[0], &mut desk.evidence);
            module.average(
                desk.evidence.iter().copied().enumerate().filter(|entry| entry.1 > 0.0),
                out,
            );
        })
    }

    pub fn clusters(self) -> Result<Vec<usize>> {
        let model = self.model;
        require!(model.outcome == Outcome::Clusters, "{} is not a clusterer", model.config.kind());
        Ok(self
            .winners()?
            .into_iter()
            .map(|winner| model.clusters.number(winner.unwrap_or(0)))
            .collect())
    }

    pub fn recognised(self) -> Result<Vec<Option<usize>>> {
        let (gauge, rate) =
            (Gauge::new(self.model.body.units()), self.model.config.options.abstain_rate);
        let threshold = rate.and_then(|rate| gauge.threshold(rate));
        self.by_probe(|network, probe, offset, desk| match threshold {
            _ if offset > FAMILIAR_OFFSET => None,
            Some(least) => (gauge.familiarity(probe.unclipped, desk.query()) - offset >= least)
                .then(|| network.predict_one(probe.clipped, desk)),
            None => network.recognise(probe, desk),
        })
    }

    pub fn familiarity(self) -> Result<Vec<f64>> {
        let gauge =
            self.model.config.options.abstain_rate.map(|_| Gauge::new(self.model.body.units()));
        let body = &self.model.body;
        self.by_probe(|_, probe, offset, desk| match &gauge {
            Some(gauge) => gauge.familiarity(probe.unclipped, desk.query()) - offset,
            None => body.published_score(probe.unclipped, desk.query()) - offset,
        })
    }

    pub fn winners(self) -> Result<Vec<Option<usize>>> {
        self.by_row(1, |network, x, desk, out| {
            out[0] = network.strongest(x, desk.query(), &|_, _| true)
        })
    }

    pub fn reasons(self) -> Result<Vec<Reasons>> {
        let model = self.model;
        check_free(size_of_val(self.rows.values()))?;
        self.by_row(1, |network, x, desk, out| out[0] = model.reasons_for(network, x, desk))
    }

    /// `answer` also gets how far the row lies off the axes.
    fn by_probe<T: Send + Default + Clone>(
        self,
        answer: impl Fn(&dyn Answers, Probe, f64, &mut Desk) -> T + Sync,
    ) -> Result<Vec<T>> {
        let encoder = &self.model.encoder;
        self.by_block(1, |network, block, desk, out| {
            let mut unclipped = vec![0.0; encoder.dim()];
            for ((row, clipped), out) in block.raw.iter().zip(block.encoded.iter()).zip(out) {
                let offset = encoder.encode_unclipped(row, &mut unclipped);
                *out = answer(network, Probe { unclipped: &unclipped, clipped }, offset, desk);
            }
        })
    }

    /// Has `answer` fill in `width` results for each encoded row.
    fn by_row<T: Send + Default + Clone>(
        self,
        width: usize,
        answer: impl Fn(&dyn Answers, &[f64], &mut Desk, &mut [T]) + Sync,
    ) -> Result<Vec<T>> {
        self.by_block(width, |network, block, desk, out| {
            for (x, out) in block.encoded.iter().zip(out.chunks_exact_mut(width)) {
                answer(network, x, desk, out);
            }
        })
    }

    fn by_block<T: Send + Default + Clone>(
        self,
        width: usize,
        answer: impl Fn(&dyn Answers, Block, &mut Desk, &mut [T]) + Sync,
    ) -> Result<Vec<T>> {
        let Self { model, rows, threads, monitor } = self;
        require!(model.rows_seen > 0, "the model has learned nothing yet");
        model.features.check_rows(rows, "X", true)?;
        let values = model.encoder.translate(rows, &model.features)?;
        let (rows, weighted) = (Rows::of(&values, rows.width()), model.weighted());
        let network = weighted.as_ref().map_or(model.answers(), |weighted| weighted);
        let len = rows.count().saturating_mul(width);
        let mut results = reserved(len)?;
        results.resize(len, T::default());
        let threads = if model.is_small_work(rows) { 1 } else { threads.clamp(1, rows.count()) };
        let task_rows =
            rows.count().div_ceil(if threads == 1 { 1 } else { threads * TASKS_PER_THREAD });
        let block_rows =
            (4 * SMALL_WORK / model.body.numbers().max(1)).clamp(4, BLOCK_ROWS).min(task_rows);
        let dim = model.encoder.dim();
        let work = |(task, results): (usize, &mut [T]), monitor: &mut Monitor| {
            let (mut encoded, mut desk) =
                (vec![0.0; block_rows * dim], Desk::new(model.n_classes()));
            for (number, out) in results.chunks_mut(block_rows * width).enumerate() {
                let raw = rows.slice(task * task_rows + number * block_rows, out.len() / width);
                let encoded = match model.rule_list {
                    Some(_) => raw,
                    None => model.encoder.encode_all(raw, &mut encoded),
                };
                answer(network, Block { raw, encoded }, &mut desk, out);
                monitor.advance(raw.count() as u64)?;
            }
            Ok(())
        };
        threads::for_each(
            results.chunks_mut(task_rows * width).enumerate(),
            threads,
            monitor,
            work,
        )?;
        Ok(results)
    }
}
