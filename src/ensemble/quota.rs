//! How much of a large table one default voter learns in `fit`.
//!
//! Each voter has its own order, so each holds another part of the table.

use crate::art::network::Network;

/// The most rows that it learns, beside the first of each class.
const MOST_ROWS: usize = 16_384;
/// It is also full at so many numbers. Three times as many gained 0.04 in skill.
const MOST_NUMBERS: usize = 64_000;
const FIRST_OF_CLASS: u8 = 16;

pub(super) struct Quota {
    /// For each row, whether it is among the first of its class, and whether among the first of all.
    is_needed: Vec<bool>,
    is_early: Vec<bool>,
    most_categories: usize,
}

impl Quota {
    pub fn new(order: &[usize], classes: &[usize], most_categories: usize) -> Self {
        let mut is_needed = vec![false; classes.len()];
        let mut is_early = vec![false; classes.len()];
        let mut class_rows = vec![0; classes.iter().max().map_or(0, |class| class + 1)];
        for (time, &row) in order.iter().enumerate() {
            is_early[row] |= time < MOST_ROWS;
            if class_rows[classes[row]] < FIRST_OF_CLASS {
                class_rows[classes[row]] += 1;
                is_needed[row] = true;
            }
        }
        Self { is_needed, is_early, most_categories }
    }

    /// Whether the voter will learn a row, if it has room.
    pub fn may_include(&self, row: usize) -> bool {
        self.is_needed[row] || self.is_early[row]
    }

    pub fn excludes(&self, row: usize, network: &dyn Network) -> bool {
        let is_full =
            network.n_categories() >= self.most_categories || network.numbers() >= MOST_NUMBERS;
        !self.is_needed[row] && (is_full || !self.is_early[row])
    }
}
