//! Joining models that learned different parts of one data set.

use super::{Model, Spec, settle};
use crate::error::{Error, Result, require};
use crate::memory::check_size;
use crate::monitor::Monitor;
use crate::persist::archive::Archive;

impl Model {
    /// A model of `spec` with the categories of all `parts`; for ensembles, voter by voter.
    ///
    /// The parts must have the same bounds, classes and kinds of category.
    pub fn merge(spec: Spec, parts: &[&Self]) -> Result<Self> {
        let mut merged = Self::new(spec)?;
        require!(
            merged.network.is_mergeable() && merged.target_module.is_none(),
            "boosted, polytope and regression models cannot be merged"
        );
        require!(
            merged.spec.params.limit("max_categories")? == usize::MAX,
            "models cannot be merged under max_categories"
        );
        let mut joined: Option<Archive> = None;
        for part in parts {
            let shape = |model: &Self| {
                (
                    model.spec.kind.clone(),
                    model.spec.n_features,
                    model.spec.n_targets,
                    model.network.needs_spread(),
                )
            };
            require!(
                shape(part) == shape(&merged) && part.rows_seen > 0,
                "models to merge must be trained and alike"
            );
            check_size(parts.iter().map(|part| part.network.numbers()).sum())?;
            let categories = part.to_archive().section("network");
            if let Some(joined) = &mut joined {
                joined.concatenate(categories)?;
                merged.scaler.merge(&part.scaler)?;
            } else {
                joined = Some(categories);
                merged.scaler.read(&mut part.scaling())?;
            }
            merged.spread.merge(&part.spread);
            merged.rows_seen += part.rows_seen;
            merged.epochs = merged.epochs.max(part.epochs);
        }
        let mut joined =
            joined.ok_or_else(|| Error::Invalid("there are no models to merge".to_owned()))?;
        merged.network.read(&mut joined, merged.spec.n_targets)?;
        if merged.network.needs_spread() {
            merged
                .spread
                .adopt(&merged.scaler, true)
                .into_iter()
                .for_each(|spread| merged.network.calibrate(spread));
        }
        settle(&mut *merged.network, &mut Monitor::silent())?;
        Ok(merged)
    }
}
