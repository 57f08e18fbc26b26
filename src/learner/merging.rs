//! Joining models that learned different parts of one data set.

use super::{Config, Description, Model};
use crate::data::schema::Outcome;
use crate::error::{Error, Result, require};
use crate::support::monitor::Monitor;

impl Model {
    /// A model of `config` with the categories of all `parts`; for ensembles, voter by voter.
    ///
    /// The parts must be classifiers with the same bounds, classes and parameters.
    pub fn merge(config: impl Into<Config>, parts: &[&Self]) -> Result<Self> {
        let first =
            parts.first().ok_or_else(|| Error::Invalid("there are no models to merge".into()))?;
        let config = config.into();
        Self::merge_seeded(config.options.random_state.number(), config, first, parts)
    }

    pub(crate) fn merge_seeded(
        seed: u64,
        config: Config,
        first: &Self,
        parts: &[&Self],
    ) -> Result<Self> {
        let Description { features, outcome, crew, .. } = first.describe();
        let mut merged = Self::assemble(config, features, outcome, seed, crew)?;
        merged.check_mergeable()?;
        for part in parts {
            require!(
                part.features == merged.features
                    && part.classes() == merged.classes()
                    && part.rows_seen > 0,
                "models to merge must be trained, on the same features and classes"
            );
            merged.body.merge(&part.body)?;
            merged.encoder.merge(&part.encoder)?;
            merged.rows_seen += part.rows_seen;
            merged.epochs = merged.epochs.max(part.epochs);
        }
        if let Some(change) = merged.encoder.renew().change() {
            merged.body.follow(change)?;
        }
        merged.body.settle(&mut Monitor::silent())?;
        Ok(merged)
    }

    /// Fails, saying why, unless models of this kind can be merged.
    pub(crate) fn check_mergeable(&self) -> Result<()> {
        require!(matches!(self.outcome, Outcome::Classes(_)), "only classifiers can be merged");
        require!(
            self.config.options.max_categories.is_none(),
            "max_categories cannot hold across parts; leave it at None"
        );
        let empty = self.body.emptied(self.encoder.space(), usize::MAX)?;
        empty.clone().merge(&empty)
    }
}
