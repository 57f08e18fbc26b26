//! Learning row by row. The modules grow as Fuzzy ART does, and the least useful are now and then
//! drawn again.

use fearless_simd::dispatch;

use super::drawing::{InputDraws, STREAM_AXES, own_modules};
use super::inputs::Cells;
use super::map_field::{MapField, Rates};
use super::module::Module;
use super::values::TargetScale;
use super::{Additive, Outputs};
use crate::data::rows::Rows;
use crate::encode::{Encoder, LabelledRow, Sample};
use crate::error::Result;
use crate::numeric::random::splitmix64;
use crate::numeric::simd::level;

/// What G starts at, and what it is multiplied by at each step, so that the model follows drift.
pub(super) const FIRST_SQUARE: f32 = 0.3;
const DECAY: f32 = 0.999;
const CLASS_RATE: f64 = 0.1;
const VALUE_RATE: f64 = 0.06;
/// The most of a regressor's error that one step of the map field takes away.
const MOST_GAIN: f32 = 0.5;
/// The steps that are taken on the first row of a class.
const FIRST_STEPS: usize = 16;
/// Up to so many rows, a regressor learns a kept row again with each new one.
const EARLY_ROWS: u64 = 512;
/// The share of the modules that a review replaces. From so many rows on it shrinks.
const REPLACED_SHARE: f64 = 0.15;
const SETTLING_ROWS: f64 = 2048.0;
/// The rows of overdue classes that are learned again with each new row.
const REHEARSALS: u64 = 4;
/// The modules are reviewed whenever the count of rows doubles, and at each multiple of the period.
const FIRST_REVIEW: u64 = 32;
const REVIEW_PERIOD: u64 = 4096;
/// A row counts as at most so many of the mean weight.
const HEAVIEST: f64 = 100.0;
/// A regressor's map field takes no error as more than so many units.
const LARGEST_ERROR: f64 = 4.0;

impl Additive {
    /// Sets up a model that has learned nothing for the rows that it is about to learn.
    pub fn prepare(&mut self, encoder: &Encoder, sample: &Sample) {
        if let Outputs::Values(outputs) = &mut self.outputs {
            outputs.scales = target_scales(sample, self.spec.n_values);
        }
        self.add_own_modules(encoder, sample.rows());
    }

    /// Learns a row. `sample` has some of the earlier ones.
    pub fn learn(&mut self, encoder: &Encoder, row: LabelledRow, sample: &Sample) -> Result<()> {
        let rows = Rows::of(row.values, row.values.len());
        let streamed = self.rows - self.fitted_rows;
        let is_due = streamed.is_power_of_two() || streamed.is_multiple_of(REVIEW_PERIOD);
        // A few new rows must not overrule what `fit` learned from many.
        if is_due && streamed >= FIRST_REVIEW.max(self.fitted_rows) && sample.len() > 1 {
            self.review(encoder, sample)?;
        }
        self.add_own_modules(encoder, rows);
        self.add_random_modules(encoder);
        for input in &mut self.inputs {
            input.add_levels(rows);
        }
        let mut output = 0;
        let mut n_steps = 1;
        if let Outputs::Classes(outputs) = &mut self.outputs {
            if outputs.output_of(row.class).is_none() {
                n_steps = FIRST_STEPS;
            }
            output = outputs.count(row.class, self.rows, &mut self.field)?;
        }
        self.rows += 1;
        self.total_weight += row.weight;
        for _ in 0..n_steps {
            self.step(encoder, row, output);
        }
        self.rehearse(encoder, sample);
        Ok(())
    }

    /// Gives their own modules to the columns that have begun to vary.
    fn add_own_modules(&mut self, encoder: &Encoder, rows: Rows) {
        let added = self.add_inputs(encoder);
        if added.is_empty() {
            return;
        }
        let cells = Cells::of_all(&self.inputs, encoder, rows);
        for place in added {
            self.modules.extend(own_modules(place, &self.inputs[place]));
            if let Outputs::Values(outputs) = &mut self.outputs
                && self.inputs[place].levels.is_none()
            {
                outputs.line.add_term(place, &cells, self.spec.n_values);
            }
        }
    }

    /// Draws the modules on several inputs, once there are several.
    fn add_random_modules(&mut self, encoder: &Encoder) {
        let is_shared = |module: &Module| module.only_input().is_none();
        if self.inputs.len() < 2 || self.spec.n_modules == 0 || self.modules.iter().any(is_shared) {
            return;
        }
        let draws = InputDraws::new(&self.drawing_weights(encoder), STREAM_AXES);
        let draw = |number| draws.module(&self.inputs, number, self.spec.seed);
        self.modules.extend((0..self.spec.n_modules).map(draw));
    }

    /// Has every module learn the row, and returns its categories. A new box starts with the numbers
    /// of the one that would have answered.
    fn resonate(&mut self, cells: &Cells) -> Vec<u16> {
        let mut fields = vec![&mut self.field];
        if let Outputs::Values(outputs) = &mut self.outputs {
            fields.push(&mut outputs.sizes.field);
        }
        let mut winners = Vec::with_capacity(self.modules.len());
        dispatch!(level(), simd => for (number, module) in self.modules.iter_mut().enumerate() {
            let resonance = module.learn(simd, cells, 0);
            let last = module.n_categories(&self.inputs) - 1;
            for field in &mut fields {
                field.make_room(number, last);
                if let Some(parent) = resonance.parent {
                    inherit(field, number, parent, resonance.category);
                }
            }
            winners.push(resonance.category as u16);
        });
        winners
    }

    /// One step on a row. A classifier is also given its `output`.
    fn step(&mut self, encoder: &Encoder, row: LabelledRow, output: usize) {
        let cells = Cells::of(&self.inputs, encoder, [row.values].into_iter());
        let winners = self.resonate(&cells);
        if let Outputs::Classes(outputs) = &mut self.outputs {
            outputs.reaches[output].include(&self.inputs, &cells, 0, row.values);
        }
        let weight = (row.weight * self.rows as f64 / self.total_weight).min(HEAVIEST);
        let rate = if self.spec.n_values > 0 { VALUE_RATE } else { CLASS_RATE };
        // Where errors are small beside the unit, G decays until a step would overshoot.
        let most_gain = (self.spec.n_values > 0).then_some(MOST_GAIN);
        let rates = Rates { rates: &self.rates(rate), decay: DECAY, most_gain };
        let visit = &mut [(0, &winners[..])].into_iter();
        match &mut self.outputs {
            Outputs::Classes(outputs) if outputs.classes().len() < 2 => {}
            Outputs::Classes(outputs) => self.field.train(visit, rates, &mut |_, scores| {
                outputs.loss().gradient(&[output as f32], weight as f32, scores);
            }),
            Outputs::Values(outputs) => {
                let mut errors = Vec::new();
                self.field.train(visit, rates, &mut |_, scores| {
                    let mut sums = outputs.line.values(&cells, scores.len(), None);
                    sums.iter_mut().zip(&*scores).for_each(|(sum, &it)| *sum += f64::from(it));
                    errors = outputs.step(&cells, &sums, row.targets, weight);
                    for (score, error) in scores.iter_mut().zip(&errors) {
                        *score = (weight * error.clamp(-LARGEST_ERROR, LARGEST_ERROR)) as f32;
                    }
                });
                outputs.sizes.learn(&winners, &errors);
            }
        }
    }

    /// Learns kept rows again: those of classes that have stayed away, which a shared map field
    /// would forget, or a young regressor's.
    fn rehearse(&mut self, encoder: &Encoder, sample: &Sample) {
        let Outputs::Classes(outputs) = &self.outputs else {
            if self.rows < EARLY_ROWS && !sample.is_empty() {
                let slot = splitmix64(self.spec.seed, self.rows) % sample.len() as u64;
                self.step(encoder, sample.get(slot as usize), 0);
            }
            return;
        };
        if !outputs.overdue(self.rows).any(|is_overdue| is_overdue) {
            return;
        }
        let overdue: Vec<bool> = outputs.overdue(self.rows).collect();
        let output = |slot: usize| Some((slot, outputs.output_of(sample.get(slot).class)?));
        let rows: Vec<_> =
            (0..sample.len()).filter_map(output).filter(|it| overdue[it.1]).collect();
        for turn in (0..REHEARSALS).filter(|_| !rows.is_empty()) {
            let draw = splitmix64(self.spec.seed ^ turn, self.rows) % rows.len() as u64;
            let (slot, output) = rows[draw as usize];
            self.step(encoder, sample.get(slot), output);
        }
    }

    /// Measures the importances and a regressor's units again, and replaces the least useful modules.
    fn review(&mut self, encoder: &Encoder, sample: &Sample) -> Result<()> {
        self.rescale_targets(sample)?;
        let mut cells = Cells::of_all(&self.inputs, encoder, sample.rows());
        self.importances = self.measure_importances(&mut cells);
        let shared = (0..self.modules.len()).filter(|&it| self.modules[it].only_input().is_none());
        let mut modules: Vec<_> = shared.map(|it| (it, self.moments(it, &cells))).collect();
        modules.sort_by(|(_, (_, a)), (_, (_, b))| a.total_cmp(b));
        let share = REPLACED_SHARE * (SETTLING_ROWS / self.rows as f64).sqrt().min(1.0);
        modules.truncate((share * modules.len() as f64) as usize);
        let draws = InputDraws::new(&self.drawing_weights(encoder), STREAM_AXES);
        let seed = splitmix64(self.spec.seed, self.rows);
        for (number, (means, _)) in modules {
            let mut module =
                draws.module(&self.inputs, splitmix64(seed, number as u64) as u16 as usize, seed);
            module.learn_all(&cells, 0..cells.n_rows);
            let len = module.n_categories(&self.inputs);
            self.modules[number] = module;
            self.field.restart(number, len, &means);
            if let Outputs::Values(outputs) = &mut self.outputs {
                outputs.sizes.field.restart(number, len, &vec![0.0; means.len()]);
            }
        }
        self.add_tables();
        Ok(())
    }

    fn rescale_targets(&mut self, sample: &Sample) -> Result<()> {
        let Outputs::Values(outputs) = &mut self.outputs else { return Ok(()) };
        let mut factors = Vec::new();
        for (old, new) in outputs.scales.iter_mut().zip(target_scales(sample, self.spec.n_values)) {
            // A jump in the targets says nothing of the size of the effects.
            let mut unit = new.unit;
            if old.unit > 0.0 {
                unit = unit.clamp(old.unit / 2.0, 2.0 * old.unit);
            }
            factors.push(if unit > 0.0 { old.unit / unit } else { 1.0 });
            old.unit = unit;
        }
        self.field = self.field.converted(factors.len(), |old, new| {
            for ((new, old), &factor) in new.iter_mut().zip(old).zip(&factors) {
                *new = old * factor as f32;
            }
        })?;
        outputs.line.rescale(&factors);
        outputs.sizes.rescale(&factors);
        Ok(())
    }
}

fn inherit(field: &mut MapField, module: usize, parent: usize, category: usize) {
    let numbers = field.get(module, parent).to_vec();
    field.set(module, category, &numbers);
}

fn target_scales(sample: &Sample, n_outputs: usize) -> Vec<TargetScale> {
    let scale = |output: usize| {
        let rows = (0..sample.len()).map(|slot| sample.get(slot));
        let (targets, weights): (Vec<_>, Vec<_>) =
            rows.map(|it| (it.targets[output], it.weight)).unzip();
        TargetScale::of(&targets, &weights)
    };
    (0..n_outputs).map(scale).collect()
}
