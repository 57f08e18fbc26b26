//! The rounds in which `fit` adds its modules on several inputs.

use super::Additive;
use super::drawing::{FIT_AXES, InputDraws};
use super::fitting::JUDGED_ROWS;
use super::inputs::{Cells, position_of};
use super::selection::{Residuals, best_modules};
use super::trainer::Trainer;
use crate::encode::Encoder;
use crate::error::Result;
use crate::numeric::random::splitmix64;

const ROUNDS: usize = 4;
/// The training before each round: its epochs, its rate, and what G starts at.
const QUICK_EPOCHS: usize = 2;
const QUICK_RATE: f64 = 1.0 / 3.0;
const QUICK_FIRST_SQUARE: f32 = 4.0;

impl Additive {
    /// Adds modules in rounds, each for the errors that a quickly trained map field leaves.
    pub(super) fn choose_modules(
        &mut self,
        encoder: &Encoder,
        trainer: &mut Trainer,
        measured_cells: &dyn Fn(&Self) -> Cells,
    ) -> Result<()> {
        for round in 0..ROUNDS {
            let count =
                if self.inputs.len() > 1 { (self.spec.n_modules + round) / ROUNDS } else { 0 };
            if round > 0 && count == 0 {
                continue;
            }
            let mut field = self.empty_field(QUICK_FIRST_SQUARE)?;
            for _ in 0..QUICK_EPOCHS {
                self.field = trainer.epoch(self, &mut field, &self.fit_rates(QUICK_RATE))?;
            }
            self.importances = self.measure_importances(&mut measured_cells(self));
            if round == 0 {
                self.order_levels();
                trainer.batches.iter_mut().for_each(|it| it.cells.place_levels(&self.inputs));
            }
            let place = round % trainer.batches.len();
            let batch = &mut trainer.batches[place];
            batch.find_winners(&self.modules, trainer.threads, trainer.monitor)?;
            let weights = &batch.weights[..batch.len().min(JUDGED_ROWS)];
            let gradients = &batch.gradients(&self.field, self.loss(), weights.len());
            self.modules.extend(best_modules(
                count,
                &self.inputs,
                &InputDraws::new(&self.drawing_weights(encoder), FIT_AXES),
                Residuals { cells: &batch.cells, gradients, weights },
                splitmix64(!self.spec.seed, round as u64),
                trainer.threads,
                trainer.monitor,
            )?);
            self.add_tables();
        }
        Ok(())
    }

    /// Puts each level at the number that its own module has learned, for the output in which the
    /// levels differ most.
    fn order_levels(&mut self) {
        for (number, module) in self.modules.iter().enumerate() {
            let table = module.only_input().and_then(|input| self.inputs[input].levels.as_mut());
            let Some(table) = table.filter(|table| table.positions.len() > 3) else { continue };
            let effects = |output: usize| -> Vec<f64> {
                let categories = 0..table.positions.len();
                categories.map(|category| self.field.get(number, category)[output].into()).collect()
            };
            let outputs = (0..self.field.n_outputs()).map(effects);
            let spread = |effects: &Vec<f64>| crate::numeric::dot(effects, effects);
            let Some(effects) = outputs.max_by(|a, b| spread(a).total_cmp(&spread(b))) else {
                continue;
            };
            let least = effects.iter().copied().fold(0.0, f64::min);
            let span = effects.iter().copied().fold(1e-30, f64::max) - least;
            table.positions = effects.iter().map(|it| position_of((it - least) / span)).collect();
        }
    }
}
