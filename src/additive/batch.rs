//! Training rows in the form that a map field learns from.

use super::boxes::ROWS_TOGETHER;
use super::inputs::Cells;
use super::loss::Loss;
use super::map_field::{MapField, Rates};
use super::module::Module;
use crate::error::Result;
use crate::numeric::random::shuffle;
use crate::support::{memory::reserved, monitor::Monitor, threads};

/// A row that is heavier than this is visited several times, so that no step overshoots.
const HEAVIEST_VISIT: f32 = 1.5;

pub(super) struct Batch {
    pub cells: Cells,
    /// Row by row. See [`Loss`].
    pub targets: Vec<f32>,
    pub weights: Vec<f32>,
    /// The rows in the order of an epoch.
    pub visits: Vec<usize>,
    /// Row by row, with room for `capacity` modules.
    winners: Vec<u16>,
    capacity: usize,
    /// How many modules those have been found for.
    n_found: usize,
}

impl Batch {
    /// `capacity` is the most modules that there will be.
    pub fn new(cells: Cells, targets: Vec<f32>, weights: Vec<f32>, capacity: usize) -> Self {
        let copies = |(row, &weight)| std::iter::repeat_n(row, n_visits(weight));
        let mut visits: Vec<usize> = weights.iter().enumerate().flat_map(copies).collect();
        if visits.len() > weights.len() {
            shuffle(&mut visits, 0);
        }
        let capacity = capacity.max(1);
        Self { cells, targets, weights, visits, winners: Vec::new(), capacity, n_found: 0 }
    }

    pub fn len(&self) -> usize {
        self.cells.n_rows
    }

    #[inline]
    pub fn target(&self, row: usize) -> &[f32] {
        let width = self.targets.len() / self.len();
        &self.targets[row * width..][..width]
    }

    /// Finds the winners in the modules that have been added since the last call.
    pub fn find_winners(
        &mut self,
        modules: &[Module],
        threads: usize,
        monitor: &mut Monitor,
    ) -> Result<()> {
        let Self { cells, winners, capacity, n_found, .. } = self;
        let (capacity, first_module) = (*capacity, *n_found);
        if winners.is_empty() {
            *winners = reserved(cells.n_rows * capacity)?;
            winners.resize(cells.n_rows * capacity, 0);
        }
        if first_module == modules.len() {
            return Ok(());
        }
        let find = |(number, block): (usize, &mut [u16]), monitor: &mut Monitor| {
            let found = &mut [0; ROWS_TOGETHER][..block.len() / capacity];
            for (place, module) in modules.iter().enumerate().skip(first_module) {
                module.find_winners(cells, number * ROWS_TOGETHER, found);
                for (row, &winner) in block.chunks_exact_mut(capacity).zip(&*found) {
                    row[place] = winner;
                }
            }
            monitor.advance(0)
        };
        let blocks = winners.chunks_mut(ROWS_TOGETHER * capacity).enumerate();
        threads::for_each(blocks, threads, monitor, find)?;
        *n_found = modules.len();
        Ok(())
    }

    pub fn drop_winners(&mut self) {
        self.winners = Vec::new();
        self.n_found = 0;
    }

    fn winners_of(&self, row: usize) -> &[u16] {
        &self.winners[row * self.capacity..][..self.n_found]
    }

    /// Takes a step for each of these `visits`. Adds up their gradients, and then their weights, in
    /// `totals`.
    pub fn train(
        &self,
        field: &mut MapField,
        visits: &[usize],
        loss: Loss,
        rates: Rates,
        totals: &mut [f64],
    ) {
        let mut visits = visits.iter().map(|&row| (row, self.winners_of(row)));
        field.train(&mut visits, rates, &mut |row, scores| {
            let weight = self.weights[row] / n_visits(self.weights[row]) as f32;
            loss.gradient(self.target(row), weight, scores);
            for (total, &term) in totals.iter_mut().zip(scores.iter().chain([&weight])) {
                *total += f64::from(term);
            }
        });
    }

    /// The scores of its first `n_rows`, row by row.
    pub fn scores(&self, field: &MapField, n_rows: usize) -> Vec<f32> {
        field.scores(&mut (0..n_rows).map(|row| self.winners_of(row)))
    }

    /// The same with each row's gradient, at the weight 1, in place of its scores.
    pub fn gradients(&self, field: &MapField, loss: Loss, n_rows: usize) -> Vec<f32> {
        let mut scores = self.scores(field, n_rows);
        for (row, scores) in scores.chunks_exact_mut(field.n_outputs()).enumerate() {
            loss.gradient(self.target(row), 1.0, scores);
        }
        scores
    }

    /// The sum over its rows of the weighted loss.
    pub fn loss(&self, field: &MapField, loss: Loss) -> f64 {
        let gradients = self.gradients(field, loss, self.len());
        let rows = gradients.chunks_exact(field.n_outputs()).zip(&self.weights).enumerate();
        rows.map(|(row, (own, &weight))| {
            f64::from(weight) * loss.of_gradient(self.target(row), own)
        })
        .sum()
    }
}

#[inline]
fn n_visits(weight: f32) -> usize {
    1 + (weight * (1.0 / HEAVIEST_VISIT)) as usize
}
