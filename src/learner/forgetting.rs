//! Taking things out of a model: categories, classes, and what lower limits have no room for.

use super::Model;
use crate::data::{labels::Label, outcome::Outcome};
use crate::encode::Extents;
use crate::ensemble::Members;
use crate::error::{Error, Result, require};
use crate::numeric::drop_marked;
use crate::support::monitor::Monitor;

impl Model {
    /// Drops categories, by the indices that [`Model::apply`] gives, and then whole classes.
    /// Other categories may take those indices. On failure nothing changes.
    pub fn forget(&mut self, classes: &[Label], categories: &[usize]) -> Result<()> {
        self.check_online()?;
        self.check_memory()?;
        let mut model = self.clone();
        if !(classes.is_empty() && categories.is_empty()) {
            // Learning the first rows again would bring back what is dropped.
            model.sample = model.sample.grown_up(&model.encoder);
        }
        model.remove_categories(categories)?;
        model.remove_classes(classes)?;
        require!(
            model.body.units().iter().any(|unit| !unit.network.is_empty()),
            "a model must keep a category that can answer any row; start a new one instead"
        );
        model.body.flush(&mut Monitor::silent())?;
        *self = model;
        Ok(())
    }

    fn remove_categories(&mut self, categories: &[usize]) -> Result<()> {
        if categories.is_empty() {
            return Ok(());
        }
        let (count, mut falling) = (self.n_categories(), categories.to_vec());
        let Members::Single(unit) = &mut self.body else {
            return Err(Error::Invalid("an ensemble has no categories of its own".to_owned()));
        };
        require!(falling.iter().all(|&index| index < count), "there are only {count} categories");
        falling.sort_unstable_by(|a, b| b.cmp(a));
        falling.dedup();
        let network = unit.online()?;
        falling.iter().for_each(|&category| network.remove(category));
        self.note_dropped(&falling);
        Ok(())
    }

    fn remove_classes(&mut self, labels: &[Label]) -> Result<()> {
        if labels.is_empty() {
            return Ok(());
        }
        let Outcome::Classes(classes) = &self.outcome else {
            return Err(Error::Invalid(format!("{} has no classes", self.config.kind())));
        };
        let mut is_forgotten = vec![false; classes.labels.len()];
        for label in labels {
            let refusal =
                || Error::Invalid(format!("there is no class {}", serde_json::json!(label)));
            is_forgotten[classes.code(label).ok_or_else(refusal)?] = true;
        }
        require!(
            is_forgotten.contains(&false),
            "a model must keep a class; start a new one instead"
        );
        let mut untouched = self.body.clone();
        untouched.forget(&is_forgotten, &closed_up(&is_forgotten), true)?;
        self.drop_classes(&is_forgotten)?;
        let mut encoder = self.encoder.clone();
        encoder.forget_levels(&self.extents(&untouched));
        let is_sampled = self.sample.len() > 0 && self.unsampled_share() == 0.0;
        let sample = is_sampled.then(|| self.sample.rows());
        let revision = encoder.withdraw(&self.extents(&self.body), sample)?;
        self.revise(encoder, &revision)
    }

    /// Takes some classes out of the labels, the categories and the sample.
    fn drop_classes(&mut self, is_dropped: &[bool]) -> Result<()> {
        if let Outcome::Classes(classes) = &mut self.outcome {
            drop_marked(&mut classes.labels, is_dropped);
        }
        drop_marked(&mut self.class_rows, is_dropped);
        self.sample.forget(is_dropped);
        let new_classes = closed_up(is_dropped);
        self.sample.relabel(&new_classes);
        self.body.forget(is_dropped, &new_classes, false)
    }

    /// How far the categories and the sample reach.
    fn extents(&self, body: &Members) -> Extents {
        let mut extents = Extents::of(&self.encoder, self.sample.rows());
        for unit in body.units() {
            for layer in unit.network.export() {
                extents.include(&self.encoder, &layer, &unit.view);
            }
        }
        extents
    }

    /// Drops the categories that its limits have no room for.
    pub(super) fn enforce_limits(&mut self) -> Result<()> {
        for place in 0..self.body.units().len() {
            let dropped = self.body.units_mut()[place].online()?.enforce_limits();
            self.note_dropped(&dropped);
        }
        self.body.flush(&mut Monitor::silent())
    }

    /// Keeps what it holds beside the categories in step with them.
    fn note_dropped(&mut self, dropped: &[usize]) {
        if let Some(means) = self.box_means() {
            dropped.iter().for_each(|&category| means.remove(category));
        }
        self.keep_cluster_numbers(dropped);
    }

    pub(super) fn keep_cluster_numbers(&mut self, dropped: &[usize]) {
        if self.outcome == Outcome::Clusters {
            self.clusters.remove(dropped, self.n_categories());
        }
    }
}

/// For each class, how many before it stay.
fn closed_up(is_dropped: &[bool]) -> Vec<usize> {
    let count = |kept: &mut usize, &is_dropped: &bool| {
        Some(std::mem::replace(kept, *kept + usize::from(!is_dropped)))
    };
    is_dropped.iter().scan(0, count).collect()
}
