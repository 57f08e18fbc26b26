//! Joining models that learned different parts of one data set.

use super::Model;
use crate::data::outcome::Outcome;
use crate::encode::EncoderChange;
use crate::error::{Result, require};
use crate::support::monitor::Monitor;

impl Model {
    /// A model with its own categories and those of `others`; for ensembles, voter by voter.
    ///
    /// All must be classifiers with the same classes and parameters that see the features alike,
    /// as they do under given bounds.
    pub fn merged(&self, others: &[&Self]) -> Result<Self> {
        self.check_mergeable()?;
        self.check_memory()?;
        let mut merged = self.clone();
        for other in others {
            require!(
                other.features == self.features
                    && other.classes() == self.classes()
                    && other.rows_seen.min(self.rows_seen) > 0,
                "models to merge must be trained, on the same features and classes"
            );
            merged.encoder.merge(&other.encoder)?;
            merged.body.merge(&other.body)?;
            merged
                .class_rows
                .iter_mut()
                .zip(&other.class_rows)
                .for_each(|(rows, more)| *rows += more);
            merged.rows_seen += other.rows_seen;
            merged.fitted_rows += other.fitted_rows;
            merged.epochs = merged.epochs.max(other.epochs);
        }
        merged.sample.next_refit = 2 * merged.rows_seen;
        merged.sample = merged.sample.grown_up(&merged.encoder);
        let mut revision = EncoderChange::default();
        revision.has_new_spread = merged.encoder.adopt_spread(true);
        merged.body = merged.body.following(
            &revision,
            merged.site(&merged.encoder),
            &mut Monitor::silent(),
        )?;
        Ok(merged)
    }

    /// Fails, saying why, unless models of this kind can be merged.
    pub(crate) fn check_mergeable(&self) -> Result<()> {
        require!(matches!(self.outcome, Outcome::Classes(_)), "only classifiers can be merged");
        require!(
            self.config.options.max_categories.is_none(),
            "max_categories cannot hold across parts; leave it at None"
        );
        require!(!self.config.forgets(), "a model that forgets must see all its rows in order");
        require!(self.rule_list.is_none(), "lists of rules cannot be joined");
        let empty = self.body.emptied(self.site(&self.encoder))?;
        empty.clone().merge(&empty)
    }
}
