//! A model that answers with one of the labels that it has seen.

use std::borrow::Cow;

use super::batch::RowResult;
use super::class_weights::{self, ClassWeights, WeightedAnswers};
use super::far_classes::FarClasses;
use super::{Prediction, PredictionBatch, Reasons, Task, TaskSpec, Training};
use super::{check_count, novelty, reasons, wrong_targets};
use crate::art::network::Answers;
use crate::data::labels::Label;
use crate::data::outcome::{Classes, CodedTargets, LabelCodes, Outcome};
use crate::data::rows::Rows;
use crate::encode::Encoder;
use crate::error::{Result, require};
use crate::geometry::Query;
use crate::numeric::{argmax, drop_marked, make_first_largest};
use crate::params::options::ClassWeight;
use crate::pipeline::{FitData, Pipeline};
use crate::support::monitor::Monitor;
use crate::tensors::{ANY_COUNT, Reader, Writer};

#[derive(Clone)]
pub(crate) struct ClassifierSettings {
    pub class_weight: Option<ClassWeight>,
    pub max_classes: usize,
}

#[derive(Clone)]
pub(super) struct Classifier {
    settings: ClassifierSettings,
    pub classes: Classes,
    class_rows: Vec<u64>,
    far: FarClasses,
}

impl Classifier {
    pub fn new(settings: ClassifierSettings, classes: Classes) -> Result<Self> {
        classes.check(settings.max_classes)?;
        Ok(Self {
            settings,
            class_rows: vec![0; classes.labels.len()],
            classes,
            far: FarClasses::default(),
        })
    }

    pub fn set_settings(&mut self, settings: &ClassifierSettings) -> Result<()> {
        self.classes.check(settings.max_classes)?;
        let has_new_weights = settings.class_weight != self.settings.class_weight;
        self.settings = settings.clone();
        if has_new_weights {
            self.check_classes_are_all()?;
        }
        Ok(())
    }

    pub fn weights(&self) -> Option<ClassWeights> {
        let option = self.settings.class_weight.as_ref()?;
        ClassWeights::new(option, &self.classes.labels, &self.class_rows)
    }

    /// Counts the rows of `fit`, in place of any earlier ones.
    pub fn count_all(&mut self, data: FitData) {
        self.class_rows.fill(0);
        for &row in data.order {
            self.class_rows[data.classes[row]] += 1;
        }
    }

    /// Has `finish` turn each row's probabilities from an additive model, and any voters, into
    /// `width` results.
    fn map_additive<T: RowResult>(
        &self,
        batch: PredictionBatch,
        width: usize,
        finish: impl Fn(&[f64], &mut [T]) + Sync,
    ) -> Result<Vec<T>> {
        let pipeline = batch.pipeline;
        let weights = self.weights();
        batch.map_completed(width, |block, workspace, out| {
            let mut all = vec![0.0; block.translated.count() * self.n_classes()];
            pipeline.additive_probabilities(block.translated, block.encoded, workspace, &mut all);
            for (own, out) in
                all.chunks_exact_mut(self.n_classes()).zip(out.chunks_exact_mut(width))
            {
                if let Some(weights) = &weights {
                    let class = weights.apply(argmax(own), own);
                    make_first_largest(own, class);
                }
                finish(own, out);
            }
        })
    }

    /// Mends the `answers`, each with its row, that lie where only other classes have been seen.
    fn allow_for_far_classes<'a>(
        &self,
        mut batch: PredictionBatch,
        answers: impl Iterator<Item = (usize, &'a mut usize)>,
    ) -> Result<()> {
        let all = batch.rows;
        for (row, class) in answers.take_while(|_| !self.far.is_empty()) {
            if !self.far.allows(all.get(row), *class) {
                let rows = all.slice(row, 1);
                *class = argmax(&self.probabilities(PredictionBatch { rows, ..batch.again() })?);
            }
        }
        Ok(())
    }

    /// Calls `ask` with the members' answers under `class_weight`.
    fn with_answers<T>(&self, pipeline: &Pipeline, ask: impl FnOnce(&dyn Answers) -> T) -> T {
        let inner = pipeline.members.answers();
        match self.weights() {
            Some(weights) => ask(&WeightedAnswers { inner, weights }),
            None => ask(inner),
        }
    }
}

impl Task for Classifier {
    fn outcome(&self) -> Outcome {
        Outcome::Classes(self.classes.clone())
    }

    fn n_classes(&self) -> usize {
        self.classes.labels.len()
    }

    fn classes(&self) -> Option<&Classes> {
        Some(&self.classes)
    }

    fn class_rows(&self) -> &[u64] {
        &self.class_rows
    }

    fn reconfigure(&mut self, spec: &TaskSpec) -> Result<()> {
        let TaskSpec::Classifier(settings) = spec else { return Err(wrong_targets()) };
        self.set_settings(settings)
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.counts("class_rows", &[self.class_rows.len()], self.class_rows.iter().copied());
        if !self.far.is_empty() {
            out.section("far", |out| self.far.write(out));
        }
    }

    fn read(&mut self, saved: &mut Reader, encoder: &Encoder) -> Result<()> {
        let n_classes = self.n_classes();
        self.class_rows = saved.counts("class_rows", &[n_classes], ANY_COUNT)?;
        if saved.has("far.edges") {
            self.far =
                saved.section("far", |it| FarClasses::read(it, encoder.n_features(), n_classes))?;
        }
        Ok(())
    }
}

impl Training for Classifier {
    fn code_labels(&self, labels: &[Label]) -> Result<LabelCodes> {
        self.classes.code_labels(labels, self.settings.max_classes)
    }

    fn check_targets(&self, targets: CodedTargets, n_rows: usize, n_new: usize) -> Result<()> {
        let classes = classes_of(targets)?;
        let n_classes = self.n_classes() + n_new;
        require!(
            classes.iter().all(|&class| class < n_classes),
            "every class must be below {n_classes}"
        );
        check_count(n_rows, classes.len())
    }

    fn check_classes_are_all(&self) -> Result<()> {
        match &self.settings.class_weight {
            Some(option) => class_weights::check(option, &self.classes.labels, true),
            None => Ok(()),
        }
    }

    fn classes_for_fit<'a>(
        &mut self,
        targets: CodedTargets<'a>,
        _order: &[usize],
        _monitor: &mut Monitor,
    ) -> Result<Cow<'a, [usize]>> {
        classes_of(targets).map(Cow::Borrowed)
    }

    fn fit(
        &mut self,
        pipeline: &mut Pipeline,
        data: FitData,
        monitor: &mut Monitor,
    ) -> Result<usize> {
        self.count_all(data);
        pipeline.fit(data, monitor)
    }

    fn begin_batch(
        &mut self,
        _targets: CodedTargets,
        new_classes: Vec<Label>,
    ) -> Result<Option<Vec<usize>>> {
        if let Some(option) = &self.settings.class_weight
            && (!new_classes.is_empty() || self.class_rows.iter().all(|&rows| rows == 0))
        {
            let mut all = [self.classes.labels.as_slice(), &new_classes].concat();
            all.sort();
            class_weights::check(option, &all, false)?;
        }
        let moved = self.classes.add(new_classes);
        self.class_rows.resize(self.classes.labels.len(), 0);
        if let Some(moved) = &moved {
            self.far.relabel(|class| Some(moved[class]));
            // Classes only move up, so from the top each finds its place free.
            for (old, &new) in moved.iter().enumerate().rev() {
                self.class_rows.swap(old, new);
            }
        }
        Ok(moved)
    }

    fn class_for_row(
        &mut self,
        targets: CodedTargets,
        row: usize,
        _query: &mut Query,
    ) -> Result<usize> {
        Ok(classes_of(targets)?[row])
    }

    fn note_row(&mut self, row: Rows, class: usize, encoder: &Encoder, rows_seen: u64) {
        self.far.learn(row, class, &self.class_rows, encoder, rows_seen);
    }

    fn count_row(&mut self, class: usize) {
        self.class_rows[class] += 1;
    }

    fn drop_classes(&mut self, is_dropped: &[bool]) {
        let place = |class: usize| is_dropped[..class].iter().filter(|&&is| !is).count();
        self.far.relabel(|class| (!is_dropped[class]).then(|| place(class)));
        drop_marked(&mut self.classes.labels, is_dropped);
        drop_marked(&mut self.class_rows, is_dropped);
    }

    fn check_mergeable(&self) -> Result<()> {
        Ok(())
    }

    fn merge(&mut self, other: &dyn Task) {
        for (rows, more) in self.class_rows.iter_mut().zip(other.class_rows()) {
            *rows += more;
        }
    }
}

impl Prediction for Classifier {
    fn predict_classes(&self, mut batch: PredictionBatch) -> Result<Vec<usize>> {
        let mut classes = if batch.pipeline.additive.is_some() {
            self.map_additive(batch.again(), 1, |own, out| out[0] = argmax(own))?
        } else {
            self.with_answers(batch.pipeline, |answers| {
                batch.again().map_encoded(1, |block, workspace, out| {
                    answers.predict(block.encoded, workspace, out)
                })
            })?
        };
        self.allow_for_far_classes(batch, classes.iter_mut().enumerate())?;
        Ok(classes)
    }

    fn probabilities(&self, batch: PredictionBatch) -> Result<Vec<f64>> {
        let (rows, n_classes) = (batch.rows, self.n_classes());
        let mut all = if batch.pipeline.additive.is_some() {
            self.map_additive(batch, n_classes, |own, out| out.copy_from_slice(own))?
        } else {
            self.with_answers(batch.pipeline, |answers| {
                batch.map_encoded(n_classes, |block, workspace, out| {
                    answers.all_probabilities(block.encoded, workspace, out);
                })
            })?
        };
        if !self.far.is_empty() {
            rows.iter()
                .zip(all.chunks_exact_mut(n_classes))
                .for_each(|(row, own)| self.far.apply(row, own));
        }
        Ok(all)
    }

    fn predict_or_abstain(&self, mut batch: PredictionBatch) -> Result<Vec<Option<usize>>> {
        if batch.pipeline.additive.is_some() {
            let classes = self.predict_classes(batch.again())?;
            let familiar = novelty::are_familiar(batch)?;
            return Ok(familiar
                .into_iter()
                .zip(classes)
                .map(|(is, class)| is.then_some(class))
                .collect());
        }
        let mut answers =
            self.with_answers(batch.pipeline, |it| novelty::answer_or_abstain(batch.again(), it))?;
        let given =
            answers.iter_mut().enumerate().filter_map(|(row, it)| Some((row, it.as_mut()?)));
        self.allow_for_far_classes(batch, given)?;
        Ok(answers)
    }

    fn reasons(&self, mut batch: PredictionBatch) -> Result<Vec<Reasons>> {
        let predicted = self.predict_classes(batch.again())?;
        reasons::of_batch(batch, &predicted)
    }
}

fn classes_of<'a>(targets: CodedTargets<'a>) -> Result<&'a [usize]> {
    if let CodedTargets::Classes(classes) = targets { Ok(classes) } else { Err(wrong_targets()) }
}
