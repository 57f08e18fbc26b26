//! What a model has learned, as arrays in the data's units.

use std::collections::BTreeMap;

use super::{Model, TargetModule};
use crate::data::{labels::Label, outcome::Outcome};
use crate::encode::view::WeightSpec;
use crate::ensemble::Members;
use crate::error::Result;
use crate::geometry::layer::{Layer, Quantity};
use crate::numeric::normalise;
use crate::tensors::Tensor;

impl Model {
    /// The categories, under names such as `boxes.lower`. An ensemble has none of its own.
    ///
    /// They are the fields of Python's shape records, with each class as its place in
    /// [`Model::classes`].
    pub fn shapes(&self) -> Result<BTreeMap<String, Tensor>> {
        self.check_memory()?;
        let Members::Single(unit) = &self.body else { return Ok(BTreeMap::new()) };
        let mut layers = Vec::new();
        for layer in unit.network.export() {
            let layer = self.encoder.decode_layer(layer, &unit.view)?;
            layers.push(match &self.target_module {
                Some(module) => with_outputs(layer, module),
                None if self.outcome == Outcome::Clusters => layer.counts(
                    "labels",
                    (0..self.n_categories()).map(|j| self.clusters.number(j) as u64),
                ),
                None => layer,
            });
        }
        layers.extend(self.target_module.as_ref().map(TargetModule::export).transpose()?);
        Ok(layers.into_iter().flat_map(named).collect())
    }

    /// Each feature's bounds and what training has shown of it, under names such as `columns.low`.
    pub fn scaling(&self) -> BTreeMap<String, Tensor> {
        named(self.encoder.export()).collect()
    }

    /// The levels that it knows in a column, unless that holds numbers.
    pub fn levels(&self, column: usize) -> Option<&[Label]> {
        self.encoder.levels(column)
    }

    /// Each voter's share of the say in an ensemble's answers. Other models have no voters.
    pub fn voter_weights(&self) -> Vec<f64> {
        let Members::Voting(voting) = &self.body else { return Vec::new() };
        shares(voting.says().collect())
    }

    /// The rows that it keeps to learn its scales from, with each level as its place in
    /// [`Model::levels`], or −1 if it has none.
    pub fn kept_rows(&self) -> &[f64] {
        self.sample.rows().values()
    }

    /// How much each feature counts in a distance, or in a list of rules. They sum to 1.
    pub fn feature_importances(&self) -> Vec<f64> {
        if let Some(list) = &self.rule_list {
            return shares(list.rows_tested(self.encoder.width()));
        }
        let first = self.body.units()[0].lens;
        let lens = match &self.body {
            Members::Single(_) => first,
            Members::Voting(_) if self.config.is_drift() => {
                WeightSpec { twice_gamma_shape: 0, ..first }
            }
            Members::Voting(_) => WeightSpec::default(),
        };
        shares(lens.weights(&self.encoder))
    }
}

/// Weights that sum to 1, and are equal if all were 0.
fn shares(mut weights: Vec<f64>) -> Vec<f64> {
    if weights.iter().all(|&weight| weight == 0.0) {
        weights.fill(1.0);
    }
    normalise(&mut weights);
    weights
}

fn named(Layer { name, fields }: Layer) -> impl Iterator<Item = (String, Tensor)> {
    fields.into_iter().map(move |(field, _, tensor)| (format!("{name}.{field}"), tensor))
}

/// Adds what each of a regressor's boxes predicts by itself.
fn with_outputs(layer: Layer, module: &TargetModule) -> Layer {
    if let Some(means) = &module.means {
        let shape = [means.means.len() / module.n_outputs(), module.n_outputs()];
        return layer.floats("outputs", Quantity::Plain, &shape, means.means.clone());
    }
    let [sizes, classes, counts] =
        ["class_entries", "entry_classes", "entry_counts"].map(|name| layer.list(name));
    let (width, mut start) = (module.n_outputs(), 0);
    let mut outputs = vec![0.0; sizes.len() * width];
    for (&size, out) in sizes.iter().zip(outputs.chunks_exact_mut(width)) {
        let entries = start..start + size as usize;
        // A box that won no row in the last epoch still has its one cluster of targets.
        let support = counts[entries.clone()].iter().sum::<u64>() as f64;
        let share = |at: usize| if size == 1 { 1.0 } else { counts[at] as f64 / support };
        start = entries.end;
        module.average(entries.map(|at| (classes[at] as usize, share(at))), out);
    }
    let shape = [sizes.len(), width];
    layer.floats("outputs", Quantity::Plain, &shape, outputs)
}
