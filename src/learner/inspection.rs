//! What a model is and what it has learned, in the data's units.

use std::collections::BTreeMap;

use super::{Config, Model};
use crate::additive::Additive;
use crate::data::{columns::Columns, format::Format, labels::Label};
use crate::ensemble::Members;
use crate::error::Result;
use crate::geometry::layer::Layer;
use crate::numeric::normalise;
use crate::rules::Rule;
use crate::tensors::Tensor;

impl Model {
    /// Its parameters.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The columns that it takes.
    pub fn features(&self) -> &Columns {
        &self.features
    }

    /// A classifier's classes, in the order of [`Model::predict_proba`]. Other models have none.
    pub fn classes(&self) -> &[Label] {
        self.task.classes().map_or(&[], |classes| &classes.labels)
    }

    /// Whether its labels came from Python as floats.
    #[cfg(feature = "python")]
    pub(crate) fn has_float_labels(&self) -> bool {
        self.task.classes().is_some_and(|classes| classes.has_float_type())
    }

    /// A clusterer's clusters for the rows that it learned last.
    pub fn labels(&self) -> &[usize] {
        self.task.labels().unwrap_or_default()
    }

    /// The rules of a [`RuleArtmap`](crate::RuleArtmap), in order. Other models have none.
    pub fn rules(&self) -> Vec<Rule> {
        self.task.rules()
    }

    /// How many categories it has, or how many rules with the default.
    pub fn n_categories(&self) -> usize {
        self.task.n_categories(&self.pipeline)
    }

    /// How many rows it has learned.
    pub fn rows_seen(&self) -> u64 {
        self.rows_seen
    }

    /// How many epochs [`Model::fit`] took; 1 for a stream.
    pub fn epochs(&self) -> u64 {
        self.epochs
    }

    /// The categories, under names such as `boxes.lower`. An ensemble has none of its own.
    ///
    /// They are the fields of Python's shape records, with each class as its place in
    /// [`Model::classes`].
    pub fn shapes(&self) -> Result<BTreeMap<String, Tensor>> {
        self.check_memory()?;
        let Members::Single(member) = &self.pipeline.members else { return Ok(BTreeMap::new()) };
        let mut layers = Vec::new();
        for layer in member.network.export() {
            layers.push(self.pipeline.encoder.decode_layer(layer, &member.view)?);
        }
        layers.extend(self.pipeline.additive.as_ref().and_then(Additive::target_range));
        let mut layers = self.task.shapes(layers, &*member.network)?;
        layers.extend(member.network.relations());
        Ok(layers.into_iter().flat_map(named).collect())
    }

    /// Each feature's bounds and what training has shown of it, under names such as `columns.low`.
    pub fn scaling(&self) -> BTreeMap<String, Tensor> {
        named(self.pipeline.encoder.export()).collect()
    }

    /// The columns of its shapes, scaling, rules and reasons: the features, and then the parts of
    /// their timestamps, such as `hour(at)`.
    pub fn column_names(&self) -> Vec<String> {
        self.pipeline.encoder.column_names(&self.features)
    }

    /// For each of those columns, the feature that it is, or is a part of.
    pub fn column_features(&self) -> Vec<usize> {
        let encoder = &self.pipeline.encoder;
        (0..encoder.width()).map(|column| encoder.feature_of(column)).collect()
    }

    /// What the numbers of each of those columns stand for.
    pub fn formats(&self) -> Vec<Format> {
        let encoder = &self.pipeline.encoder;
        (0..encoder.width()).map(|column| encoder.format(column).clone()).collect()
    }

    /// The levels that it knows in a column, unless that holds numbers.
    pub fn levels(&self, column: usize) -> Option<&[Label]> {
        self.pipeline.encoder.levels(column)
    }

    /// Each voter's share of the weight in an ensemble's answers. Other models have no voters.
    pub fn voter_weights(&self) -> Vec<f64> {
        let Members::Ensemble(ensemble) = &self.pipeline.members else { return Vec::new() };
        shares(ensemble.voter_weights().collect())
    }

    /// The rows that it keeps to learn its scales from, with each level as its place in
    /// [`Model::levels`], 32 more than its codeword, or −1 if it has neither.
    pub fn kept_rows(&self) -> &[f64] {
        self.stream.sample().rows().values()
    }

    /// How much each feature counts in a distance, or in a list of rules. They sum to 1.
    pub fn feature_importances(&self) -> Vec<f64> {
        let mut importances = vec![0.0; self.features.count()];
        for (feature, importance) in
            self.column_features().into_iter().zip(self.column_importances())
        {
            importances[feature] += importance;
        }
        importances
    }

    /// The same for each of [`Model::column_names`].
    pub fn column_importances(&self) -> Vec<f64> {
        shares(self.task.column_weights(&self.pipeline))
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
