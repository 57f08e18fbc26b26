//! Taking categories and classes out of a model.

use super::Model;
use crate::data::labels::Label;
use crate::encode::Extents;
use crate::ensemble::Members;
use crate::error::{Error, Result, require};
use crate::pipeline::Pipeline;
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
            model.stream.end_warm_up(&model.pipeline.encoder);
        }
        if !categories.is_empty() {
            model.remove_categories(categories)?;
        }
        if !classes.is_empty() {
            model.remove_classes(classes)?;
        }
        let members = &mut model.pipeline.members;
        require!(
            members.all().iter().any(|member| !member.network.is_empty()),
            "a model must keep a category that can answer any row; start a new one instead"
        );
        members.flush(&mut Monitor::silent())?;
        *self = model;
        Ok(())
    }

    fn remove_categories(&mut self, categories: &[usize]) -> Result<()> {
        require!(
            !self.config.is_additive(),
            "the categories of an additive model only answer together, so none can be forgotten"
        );
        let Members::Single(member) = &mut self.pipeline.members else {
            return Err(Error::Invalid("an ensemble has no categories of its own".to_owned()));
        };
        let count = member.network.n_categories();
        require!(
            categories.iter().all(|&index| index < count),
            "there are only {count} categories"
        );
        let mut highest_first = categories.to_vec();
        highest_first.sort_unstable_by(|a, b| b.cmp(a));
        highest_first.dedup();
        for &category in &highest_first {
            member.online()?.remove(category);
        }
        if !member.network.shares_clusters() {
            self.task.note_dropped(&highest_first, member.network.n_categories());
        }
        Ok(())
    }

    fn remove_classes(&mut self, labels: &[Label]) -> Result<()> {
        let is_forgotten = &self.mark_classes(labels)?;
        let new_classes = &places_of_kept(is_forgotten);
        let mut without_any_trace = self.pipeline.members.clone();
        without_any_trace.forget(is_forgotten, new_classes, true)?;

        self.task.drop_classes(is_forgotten);
        self.stream.forget(is_forgotten);
        self.stream.relabel(new_classes);
        self.pipeline.forget(is_forgotten, new_classes)?;

        let untouched_extents = self.extents(&without_any_trace);
        self.clip_shared_categories(&without_any_trace, &untouched_extents)?;
        let mut encoder = self.pipeline.encoder.clone();
        encoder.forget_levels(&untouched_extents);
        let sample = self.stream.sample();
        let unsampled_share = self.stream.unsampled_share(&encoder, self.stream_context());
        let stands_for_all = !sample.is_empty() && unsampled_share == 0.0;
        let extents = self.extents(&self.pipeline.members);
        let change = encoder.withdraw(&extents, stands_for_all.then(|| sample.rows()))?;
        self.stream.change_encoder(&mut self.pipeline, encoder, &change)
    }

    /// A box that also held forgotten rows may have one as its corner. A voter that has no such
    /// category, or an additive model, shows how far the other rows reach, and so where that box can be cut.
    fn clip_shared_categories(&mut self, untouched: &Members, extents: &Extents) -> Result<()> {
        let is_additive = self.config.is_additive();
        let Pipeline { encoder, members, .. } = &mut self.pipeline;
        let pairs = members.all().iter().zip(untouched.all());
        let has_shared: Vec<bool> = pairs
            .map(|(all, pure)| all.network.n_categories() > pure.network.n_categories())
            .collect();
        if !(has_shared.contains(&false) || is_additive) {
            return Ok(());
        }
        for (member, has_shared) in members.all_mut().iter_mut().zip(has_shared) {
            if has_shared {
                let extents = extents.in_view(encoder, &member.view);
                member.online()?.clip(&extents);
            }
        }
        Ok(())
    }

    /// For each class, whether it is among the `labels`.
    fn mark_classes(&self, labels: &[Label]) -> Result<Vec<bool>> {
        let Some(classes) = self.task.classes() else {
            return Err(Error::Invalid(format!("{} has no classes", self.config.kind())));
        };
        let mut is_marked = vec![false; classes.labels.len()];
        for label in labels {
            let Some(class) = classes.code(label) else {
                return Err(Error::Invalid(format!(
                    "there is no class {}",
                    serde_json::json!(label)
                )));
            };
            is_marked[class] = true;
        }
        require!(is_marked.contains(&false), "a model must keep a class; start a new one instead");
        Ok(is_marked)
    }

    /// How far the categories and the sample reach.
    fn extents(&self, members: &Members) -> Extents {
        let encoder = &self.pipeline.encoder;
        let mut extents = Extents::none(encoder);
        for member in members.all() {
            for layer in member.network.export() {
                extents.include(encoder, &layer, &member.view);
            }
        }
        // Its member's boxes mix the classes, and hold only some of the rows.
        if let Some(additive) = self.pipeline.lone_additive() {
            extents.replace(encoder, &additive.reached_values(encoder));
        }
        extents.include_rows(encoder, self.stream.sample().rows());
        extents
    }
}

/// For each class, how many before it stay.
fn places_of_kept(is_dropped: &[bool]) -> Vec<usize> {
    let mut places = Vec::with_capacity(is_dropped.len());
    let mut kept = 0;
    for &is_dropped in is_dropped {
        places.push(kept);
        kept += usize::from(!is_dropped);
    }
    places
}
