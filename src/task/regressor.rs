//! A model that answers with real outputs. It clusters its targets, and maps rows to those clusters.

use std::borrow::Cow;

use super::target_module::TargetModule;
use super::{Prediction, PredictionBatch, Task, TaskSpec, Training, check_count, wrong_targets};
use crate::art::{network::Network, workspace::Workspace};
use crate::data::outcome::{CodedTargets, Outcome};
use crate::data::{columns::Columns, labels::Label, rows::Rows};
use crate::encode::Encoder;
use crate::error::Result;
use crate::geometry::Query;
use crate::geometry::layer::{Layer, Quantity};
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer};

#[derive(Clone, Copy)]
pub(crate) struct RegressorSettings {
    /// The choice parameter of the module that clusters the targets.
    pub alpha: f64,
    /// Its vigilance.
    pub vigilance: f64,
    pub max_categories: usize,
    /// Whether a box answers with the mean of its own targets, and not with its clusters' centres.
    pub keeps_means: bool,
    /// Whether wild targets are kept from squeezing the scale of the rest.
    pub is_robust: bool,
}

#[derive(Clone)]
pub(super) struct Regressor {
    outputs: Columns,
    /// Whether the one output came as a list, and not as a column.
    is_flat: bool,
    keeps_means: bool,
    module: TargetModule,
}

impl Regressor {
    pub fn new(settings: RegressorSettings, outputs: Columns, is_flat: bool) -> Result<Self> {
        outputs.check("outputs")?;
        let module = TargetModule::new(settings, outputs.count());
        Ok(Self { outputs, is_flat, keeps_means: settings.keeps_means, module })
    }

    /// Adds what each box predicts by itself: the mean of its clusters' centres.
    fn with_centres(&self, layer: Layer) -> Layer {
        let sizes = layer.list("class_entries");
        let clusters = layer.list("entry_classes");
        let counts = layer.list("entry_counts");
        let shape = [sizes.len(), self.outputs.count()];
        let mut outputs = vec![0.0; shape[0] * shape[1]];
        let mut start = 0;
        for (&size, out) in sizes.iter().zip(outputs.chunks_exact_mut(shape[1])) {
            let entries = start..start + size as usize;
            start = entries.end;
            let support = counts[entries.clone()].iter().sum::<u64>() as f64;
            // A box that won no row in the last epoch still has its one cluster of targets.
            let share = |entry: usize| if size == 1 { 1.0 } else { counts[entry] as f64 / support };
            self.module.average(entries.map(|entry| (clusters[entry] as usize, share(entry))), out);
        }
        layer.floats("outputs", Quantity::Plain, &shape, outputs)
    }
}

impl Task for Regressor {
    fn outcome(&self) -> Outcome {
        Outcome::Outputs { columns: self.outputs.clone(), is_flat: self.is_flat }
    }

    fn n_classes(&self) -> usize {
        self.module.len()
    }

    fn output_spans(&self) -> &[f64] {
        self.module.spans()
    }

    fn n_means(&self) -> Option<usize> {
        self.keeps_means.then_some(self.outputs.count())
    }

    fn numbers(&self) -> usize {
        self.module.numbers()
    }

    fn shapes(&self, mut layers: Vec<Layer>, _network: &dyn Network) -> Result<Vec<Layer>> {
        if !self.keeps_means {
            layers = layers.into_iter().map(|layer| self.with_centres(layer)).collect();
        }
        layers.push(self.module.export()?);
        Ok(layers)
    }

    fn reconfigure(&mut self, spec: &TaskSpec) -> Result<()> {
        let TaskSpec::Regressor(settings) = spec else { return Err(wrong_targets()) };
        self.module.set_settings(*settings);
        Ok(())
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.section("targets", |out| self.module.write(out));
    }

    fn read(&mut self, saved: &mut Reader, _encoder: &Encoder) -> Result<()> {
        saved.section("targets", |saved| self.module.read(saved))
    }
}

impl Training for Regressor {
    fn check_targets(&self, targets: CodedTargets, n_rows: usize, _n_new: usize) -> Result<()> {
        check_values(targets, &self.outputs, n_rows)
    }

    fn classes_for_fit<'a>(
        &mut self,
        targets: CodedTargets<'a>,
        order: &[usize],
        monitor: &mut Monitor,
    ) -> Result<Cow<'a, [usize]>> {
        let values = values_of(targets)?;
        self.module.include(values)?;
        let mut classes = vec![0; order.len()];
        let mut query = Query::default();
        for &row in order {
            classes[row] = self.module.learn(values.get(row), &mut query)?;
            monitor.advance(0)?;
        }
        Ok(Cow::Owned(classes))
    }

    fn begin_batch(
        &mut self,
        targets: CodedTargets,
        _new_classes: Vec<Label>,
    ) -> Result<Option<Vec<usize>>> {
        self.module.include(values_of(targets)?)?;
        Ok(None)
    }

    fn class_for_row(
        &mut self,
        targets: CodedTargets,
        row: usize,
        query: &mut Query,
    ) -> Result<usize> {
        self.module.learn(values_of(targets)?.get(row), query)
    }
}

impl Prediction for Regressor {
    fn predict_values(&self, batch: PredictionBatch) -> Result<Vec<f64>> {
        let members = &batch.pipeline.members;
        let n_outputs = self.outputs.count();
        batch.map_encoded(n_outputs, |block, workspace, out| {
            let Workspace { queries: [query, ..], evidence } = workspace;
            for (x, out) in block.encoded.iter().zip(out.chunks_exact_mut(n_outputs)) {
                if self.keeps_means {
                    members.first().mean_outputs(x, query, out);
                } else {
                    members.answers().probabilities(x, query, evidence);
                    let shares = evidence.iter().copied().enumerate();
                    self.module.average(shares.filter(|&(_, share)| share > 0.0), out);
                }
            }
        })
    }
}

/// Refuses targets that are not `n_rows` rows of these `outputs`.
pub(super) fn check_values(targets: CodedTargets, outputs: &Columns, n_rows: usize) -> Result<()> {
    let values = values_of(targets)?;
    outputs.check_rows(values, "y", false)?;
    check_count(n_rows, values.count())
}

pub(super) fn values_of(targets: CodedTargets) -> Result<Rows> {
    if let CodedTargets::Values(values) = targets { Ok(values) } else { Err(wrong_targets()) }
}
