//! Answers for batches of rows, block by block and on any number of threads.

use super::{Model, Reasons};
use crate::art::network::{Answers, NoveltyInput, Workspace};
use crate::data::{outcome::Outcome, rows::Rows};
use crate::ensemble::NoveltyCalibration;
use crate::error::{Error, Result, require};
use crate::support::memory::{check_free, reserved};
use crate::support::{monitor::Monitor, threads};

/// Tasks for each thread, so that none is left waiting long for the last.
const TASKS_PER_THREAD: usize = 32;
/// The most rows that are encoded and answered together, while a voter stays in the cache.
const BLOCK_ROWS: usize = 256;
/// Rows times numbers in a block, so that Ctrl-C does not wait for a large model.
const BLOCK_WORK: usize = 1 << 28;
/// Rows times axes and classes in a block, so that it stays in the cache too.
const BLOCK_NUMBERS: usize = 1 << 14;
/// How far a row may lie from the value of columns that never varied, and still be recognised.
const FAMILIAR_OFFSET: f64 = 0.25;

/// Rows that are put to a model, and how the work is to run.
pub(crate) struct BatchPredictor<'a, 'm> {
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

impl<'a, 'm> BatchPredictor<'a, 'm> {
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
        self.by_block(1, |network, block, workspace, out| {
            network.predict(block.encoded, workspace, out)
        })
    }

    pub fn probabilities(self) -> Result<Vec<f64>> {
        self.model.require_classes()?;
        let n_classes = self.model.n_classes();
        self.by_block(n_classes, |network, block, workspace, out| {
            network.all_probabilities(block.encoded, workspace, out)
        })
    }

    pub fn values(self) -> Result<Vec<f64>> {
        let model = self.model;
        let refusal = || Error::Invalid(format!("{} is not a regressor", model.config.kind()));
        let module = model.target_module.as_ref().ok_or_else(refusal)?;
        self.by_row(module.n_outputs(), |network, x, workspace, out| {
            if let Some(means) = &module.means {
                return means.average(&network.contributors(x, workspace.query()), out);
            }
            network.probabilities(x, &mut workspace.queries[0], &mut workspace.evidence);
            module.average(
                workspace.evidence.iter().copied().enumerate().filter(|entry| entry.1 > 0.0),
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
        let (gauge, rate) = (
            NoveltyCalibration::new(self.model.body.units()),
            self.model.config.options.abstain_rate,
        );
        let threshold = rate.and_then(|rate| gauge.threshold(rate));
        self.by_probe(|network, probe, offset, workspace| match threshold {
            _ if offset > FAMILIAR_OFFSET => None,
            Some(least) => (gauge.familiarity(probe.unclipped, workspace.query()) - offset
                >= least)
                .then(|| network.predict_one(probe.clipped, workspace)),
            None => network.recognise(probe, workspace),
        })
    }

    pub fn familiarity(self) -> Result<Vec<f64>> {
        let gauge = self
            .model
            .config
            .options
            .abstain_rate
            .map(|_| NoveltyCalibration::new(self.model.body.units()));
        let body = &self.model.body;
        self.by_probe(|_, probe, offset, workspace| match &gauge {
            Some(gauge) => gauge.familiarity(probe.unclipped, workspace.query()) - offset,
            None => body.published_score(probe.unclipped, workspace.query()) - offset,
        })
    }

    pub fn winners(self) -> Result<Vec<Option<usize>>> {
        self.by_row(1, |network, x, workspace, out| {
            out[0] = network.strongest(x, workspace.query(), &|_, _| true)
        })
    }

    pub fn reasons(self) -> Result<Vec<Reasons>> {
        let model = self.model;
        check_free(size_of_val(self.rows.values()))?;
        self.by_row(1, |network, x, workspace, out| {
            out[0] = model.reasons_for(network, x, workspace)
        })
    }

    /// `answer` also gets how far the row lies off the axes.
    fn by_probe<T: Send + Default + Clone>(
        self,
        answer: impl Fn(&dyn Answers, NoveltyInput, f64, &mut Workspace) -> T + Sync,
    ) -> Result<Vec<T>> {
        let encoder = &self.model.encoder;
        self.by_block(1, |network, block, workspace, out| {
            let mut unclipped = vec![0.0; encoder.dim()];
            for ((row, clipped), out) in block.raw.iter().zip(block.encoded.iter()).zip(out) {
                let offset = encoder.encode_unclipped(row, &mut unclipped);
                *out = answer(
                    network,
                    NoveltyInput { unclipped: &unclipped, clipped },
                    offset,
                    workspace,
                );
            }
        })
    }

    /// Has `answer` fill in `width` results for each encoded row.
    fn by_row<T: Send + Default + Clone>(
        self,
        width: usize,
        answer: impl Fn(&dyn Answers, &[f64], &mut Workspace, &mut [T]) + Sync,
    ) -> Result<Vec<T>> {
        self.by_block(width, |network, block, workspace, out| {
            for (x, out) in block.encoded.iter().zip(out.chunks_exact_mut(width)) {
                answer(network, x, workspace, out);
            }
        })
    }

    fn by_block<T: Send + Default + Clone>(
        self,
        width: usize,
        answer: impl Fn(&dyn Answers, Block, &mut Workspace, &mut [T]) + Sync,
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
        let threads = Some(threads.clamp(1, rows.count()))
            .filter(|&n| n > 1 && !model.is_small_work(rows))
            .unwrap_or(1);
        let task_rows =
            rows.count().div_ceil(if threads == 1 { 1 } else { threads * TASKS_PER_THREAD });
        let dim = model.encoder.dim();
        let affordable = (BLOCK_WORK / model.body.numbers().max(1))
            .min(BLOCK_NUMBERS / (dim + model.n_classes()));
        let block_rows = affordable.clamp(4, BLOCK_ROWS).min(task_rows);
        let work = |(task, results): (usize, &mut [T]),
                    workspace: &mut Workspace,
                    monitor: &mut Monitor| {
            let mut encoded = vec![0.0; block_rows * dim];
            for (number, out) in results.chunks_mut(block_rows * width).enumerate() {
                let raw = rows.slice(task * task_rows + number * block_rows, out.len() / width);
                let encoded = match model.rule_list {
                    Some(_) => raw,
                    None => model.encoder.encode_all(raw, &mut encoded),
                };
                answer(network, Block { raw, encoded }, workspace, out);
                monitor.advance(raw.count() as u64)?;
            }
            Ok(())
        };
        threads::for_each(
            results.chunks_mut(task_rows * width).enumerate(),
            threads,
            monitor,
            |task, monitor| {
                Workspace::with(model.n_classes(), |workspace| work(task, workspace, monitor))
            },
        )?;
        Ok(results)
    }
}
