//! Choosing modules where the error is.
//!
//! A candidate is worth what a step on its categories would gain on rows other than their own:
//!
//! ```text
//! Σ over its categories of (|Σ g|² − Σ |g|²) / (rows + 10)
//! ```

use super::drawing::InputDraws;
use super::inputs::{Cells, Input};
use super::module::Module;
use crate::error::Result;
use crate::numeric::random::splitmix64;
use crate::support::{monitor::Monitor, threads};

/// The rows that a candidate learns its boxes from.
const LEARNED_ROWS: usize = 1000;
/// Candidates that are drawn for each that is kept.
const CANDIDATES: usize = 3;
/// What is added to the rows of a category.
const PRIOR_ROWS: f32 = 10.0;

/// The first rows of some cells, with the gradient that the modules so far leave on each.
pub(super) struct Residuals<'a> {
    pub cells: &'a Cells,
    /// Row by row, at the weight 1.
    pub gradients: &'a [f32],
    pub weights: &'a [f32],
}

/// Has a module learn a run of rows that are in random order.
pub(super) fn learn_some(module: &mut Module, cells: &Cells, seed: u64) {
    let first = (seed % cells.n_rows as u64) as usize;
    let rows = (first..cells.n_rows).chain(0..first);
    module.learn_all(cells, rows.take(LEARNED_ROWS));
}

/// The best `count` of some candidates.
pub(super) fn best_modules(
    count: usize,
    inputs: &[Input],
    draws: &InputDraws,
    residuals: Residuals,
    seed: u64,
    threads: usize,
    monitor: &mut Monitor,
) -> Result<Vec<Module>> {
    let terms = Terms::of(&residuals);
    let n_candidates = CANDIDATES * count;
    let mut candidates: Vec<(f32, Module)> =
        (0..n_candidates).map(|number| (0.0, draws.module(inputs, number, seed))).collect();
    let judge = |(number, (worth, module)): (usize, &mut (f32, Module)), monitor: &mut Monitor| {
        learn_some(module, residuals.cells, splitmix64(!seed, number as u64));
        let winners = module.winners(residuals.cells, residuals.weights.len());
        *worth = terms.worth(&winners, module.n_categories(inputs));
        monitor.advance(0)
    };
    threads::for_each(candidates.iter_mut().enumerate(), threads, monitor, judge)?;
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(candidates.into_iter().take(count).map(|(_, module)| module).collect())
}

/// For each of these modules, what it is worth.
pub(super) fn worths(modules: &[Module], inputs: &[Input], residuals: Residuals) -> Vec<f32> {
    let terms = Terms::of(&residuals);
    let worth = |module: &Module| {
        terms.worth(
            &module.winners(residuals.cells, residuals.weights.len()),
            module.n_categories(inputs),
        )
    };
    modules.iter().map(worth).collect()
}

/// For each row: its weight, |g|², and g, in whole vectors of four.
struct Terms {
    parts: Vec<[f32; 4]>,
    n_parts: usize,
}

impl Terms {
    fn of(&Residuals { gradients, weights, .. }: &Residuals) -> Self {
        let n_outputs = gradients.len() / weights.len();
        let n_parts = (2 + n_outputs).div_ceil(4);
        let mut parts = vec![[0.0; 4]; weights.len() * n_parts];
        let rows = gradients.chunks_exact(n_outputs).zip(weights);
        for (parts, (gradient, &weight)) in parts.chunks_exact_mut(n_parts).zip(rows) {
            let terms = parts.as_flattened_mut();
            terms[0] = weight;
            for (output, slope) in gradient.iter().enumerate() {
                terms[1] += (weight * slope) * (weight * slope);
                terms[2 + output] = weight * slope;
            }
        }
        Self { parts, n_parts }
    }

    fn worth(&self, winners: &[u16], n_categories: usize) -> f32 {
        let mut sums = vec![[0.0; 4]; n_categories * self.n_parts];
        for part in 0..self.n_parts {
            for (&winner, terms) in
                winners.iter().zip(self.parts[part..].iter().step_by(self.n_parts))
            {
                let sum = &mut sums[usize::from(winner) * self.n_parts + part];
                *sum = std::array::from_fn(|lane| sum[lane] + terms[lane]);
            }
        }
        let of_category = |sums: &[[f32; 4]]| {
            let sums = sums.as_flattened();
            let square: f32 = sums[2..].iter().map(|sum| sum * sum).sum();
            (square - sums[1]) / (sums[0] + PRIOR_ROWS)
        };
        sums.chunks_exact(self.n_parts).map(of_category).sum()
    }
}
