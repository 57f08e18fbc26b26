//! Joining models that learned different parts of one data set.

use super::Model;
use crate::encode::EncoderChange;
use crate::error::{Result, require};
use crate::support::monitor::Monitor;

impl Model {
    /// A model with its own categories and those of `others`; for ensembles, voter by voter.
    ///
    /// All must be classifiers with the same classes and parameters that see the features alike,
    /// as they do under given bounds. An ensemble's additive part cannot be joined, and is left out.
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
            merged.pipeline.encoder.merge(&other.pipeline.encoder)?;
            merged.pipeline.members.merge(&other.pipeline.members)?;
            merged.task.merge(&*other.task);
            merged.rows_seen += other.rows_seen;
            merged.epochs = merged.epochs.max(other.epochs);
        }
        let pipeline = &mut merged.pipeline;
        pipeline.additive = None;
        pipeline.blend = None;
        if pipeline.members.all().iter().any(|it| it.limits.max_categories < usize::MAX) {
            pipeline.members.enforce_limits()?;
        }
        let streams: Vec<_> = others.iter().map(|other| &other.stream).collect();
        merged.stream.merge(&streams, merged.rows_seen, &pipeline.encoder);
        let mut change = EncoderChange::default();
        change.has_new_spread = pipeline.encoder.adopt_spread(true);
        let context = pipeline.spec.context(&pipeline.encoder);
        pipeline.members.follow(&change, context, &mut Monitor::silent())?;
        Ok(merged)
    }

    /// Fails, saying why, unless models of this kind can be merged.
    pub(crate) fn check_mergeable(&self) -> Result<()> {
        self.task.check_mergeable()?;
        require!(!self.config.is_additive(), "additive models cannot be joined");
        require!(
            self.config.options.max_categories.is_none(),
            "max_categories cannot hold across parts; leave it at None"
        );
        require!(!self.settings.forgets, "a model that forgets must see all its rows in order");
        let empty = self.pipeline.members.emptied(self.pipeline.context())?;
        empty.clone().merge(&empty)
    }
}
