//! A pipeline's additive model, which answers alone or together with voters.

use super::{Pipeline, PipelineSpec};
use crate::additive::{Additive, AdditiveSpec, LEAST_ROWS};
use crate::art::workspace::Workspace;
use crate::data::rows::Rows;
use crate::encode::{LabelledRow, Sample};
use crate::ensemble::Blend;
use crate::error::Result;
use crate::geometry::Query;
use crate::tensors::{Reader, Writer, consistent};

/// Its time and size grow with the classes, so with more an ensemble does without it.
const MOST_BLENDED_CLASSES: usize = 31;
/// The voters alone decide a class with fewer rows.
const LEAST_BLENDED_ROWS: u64 = 5;

#[derive(Clone, Copy)]
pub(crate) struct AdditiveRole {
    pub n_modules: usize,
    /// If not, only `fit` makes one, and it is blended with the members.
    pub is_alone: bool,
}

impl PipelineSpec {
    fn additive_spec(&self) -> AdditiveSpec {
        let n_modules = self.additive.map_or(0, |role| role.n_modules);
        let is_alone = self.additive.is_some_and(|role| role.is_alone);
        let least_class_rows = if is_alone { 1 } else { LEAST_BLENDED_ROWS };
        AdditiveSpec { n_modules, n_values: self.n_values, least_class_rows, seed: self.seed }
    }

    pub(super) fn empty_additive(&self) -> Result<Additive> {
        Additive::new(self.additive_spec())
    }

    /// An empty one, if it is to answer alone.
    pub fn lone_additive(&self) -> Result<Option<Additive>> {
        self.additive.filter(|role| role.is_alone).map(|_| self.empty_additive()).transpose()
    }

    /// Whether `fit` blends one with the members, given the class of each row.
    pub(super) fn blends(&self, classes: &[usize], n_classes: usize) -> bool {
        let mut class_rows = vec![0; n_classes];
        for &class in classes {
            class_rows[class] += 1;
        }
        let n_blended = class_rows.iter().filter(|&&rows| rows >= LEAST_BLENDED_ROWS).count();
        self.additive.is_some()
            && classes.len() >= LEAST_ROWS
            && self.limits.horizon.is_none()
            && (2..=MOST_BLENDED_CLASSES).contains(&n_blended)
    }
}

impl Pipeline {
    pub fn lone_additive(&self) -> Option<&Additive> {
        self.additive.as_ref().filter(|_| self.blend.is_none())
    }

    /// Writes each row's probabilities, if there is an additive model. Only a blend reads `encoded`.
    pub fn additive_probabilities(
        &self,
        translated: Rows,
        encoded: Rows,
        workspace: &mut Workspace,
        out: &mut [f64],
    ) {
        let Some(additive) = &self.additive else { return };
        let classes = additive.classes();
        let own = additive.probabilities(&self.encoder, translated);
        if self.blend.is_some() {
            self.members.answers().all_probabilities(encoded, workspace, out);
        }
        let rows = out.chunks_exact_mut(workspace.evidence.len());
        for (out, own) in rows.zip(own.chunks_exact(classes.len().max(1))) {
            if let Some(blend) = &self.blend {
                blend.apply(&classes, own, out);
                continue;
            }
            out.fill(0.0);
            for (&class, &probability) in classes.iter().zip(own) {
                out[class] = probability;
            }
        }
    }

    /// Has any additive model learn the row of a stream whose coordinates are `x`, before the members
    /// do. In a blend it leaves a class that came after `fit` to them.
    pub fn teach_additive(
        &mut self,
        row: LabelledRow,
        x: &[f64],
        sample: &Sample,
        class_rows: &[u64],
        query: &mut Query,
    ) -> Result<()> {
        let Some(additive) = &mut self.additive else { return Ok(()) };
        if let Some(blend) = &mut self.blend {
            let classes = additive.classes();
            if !classes.contains(&row.class) {
                return Ok(());
            }
            let own = additive.probabilities(&self.encoder, Rows::of(row.values, row.values.len()));
            let mut voted = vec![0.0; class_rows.len()];
            self.members.answers().probabilities(x, query, &mut voted);
            blend.step(&classes, &own, &voted, row.class);
        }
        additive.learn(&self.encoder, row, sample)
    }

    pub(super) fn write_additive<'a>(&'a self, out: &mut Writer<'a>) {
        if let Some(additive) = &self.additive {
            out.section("additive", |out| additive.write(out));
        }
        if let Some(blend) = &self.blend {
            out.section("blend", |out| blend.write(out));
        }
    }

    pub(super) fn read_additive(&mut self, saved: &mut Reader, n_classes: usize) -> Result<()> {
        let is_blended = saved.has("blend.strengths");
        if !is_blended && self.additive.is_none() {
            return Ok(());
        }
        consistent(self.spec.additive.is_some_and(|role| role.is_alone != is_blended), "blend")?;
        let spec = self.spec.additive_spec();
        let additive = saved
            .section("additive", |saved| Additive::read(spec, saved, &self.encoder, n_classes))?;
        let n_known = additive.classes().len();
        consistent(is_blended || n_known > 0 || spec.n_values > 0, "additive.classes")?;
        if is_blended {
            self.blend = Some(saved.section("blend", |saved| Blend::read(saved, n_known))?);
        }
        self.additive = Some(additive);
        Ok(())
    }
}
