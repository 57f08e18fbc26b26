//! The labels that each box wins, with the boxes frozen.

use crate::art::map_field::MapField;
use crate::art::training::TrainingSet;

pub(crate) struct WinCounts {
    /// The boxes that won a row, in the order of `map`.
    pub winners: Vec<usize>,
    pub map: MapField,
    /// For each row in its order, its box's place among the winners.
    pub places: Vec<usize>,
    /// Whether a higher vigilance could part the rows that each of `winners` won.
    pub is_divisible: Vec<bool>,
}

impl WinCounts {
    /// `picks` has each row's box, of `n_boxes`.
    pub fn new(data: TrainingSet, mut picks: Vec<usize>, n_boxes: usize) -> Self {
        let winners = renumber(&mut picks, n_boxes);
        let TrainingSet { source, dim, classes, order, .. } = data;
        let mut first_rows = vec![0; winners.len()];
        picks.iter().zip(order).rev().for_each(|(&pick, &row)| first_rows[pick] = row);
        let (mut map, mut is_divisible) = (MapField::default(), vec![false; winners.len()]);
        first_rows.iter().enumerate().for_each(|(slot, &row)| map.commit(slot, classes[row]));
        let mut pair = vec![0.0; 2 * dim];
        for (&pick, &row) in picks.iter().zip(order) {
            map.record(pick, classes[row]);
            if !is_divisible[pick] && row != first_rows[pick] {
                source(&[row, first_rows[pick]], &mut pair);
                is_divisible[pick] = pair[..dim] != pair[dim..];
            }
        }
        Self { winners, map, places: picks, is_divisible }
    }
}

/// Closes the gaps in `references` to `len` templates. Returns the templates that are referred to.
pub(crate) fn renumber(references: &mut [usize], len: usize) -> Vec<usize> {
    let mut is_used = vec![false; len];
    references.iter().for_each(|&template| is_used[template] = true);
    let used: Vec<usize> = (0..len).filter(|&template| is_used[template]).collect();
    let mut new_numbers = vec![0; len];
    used.iter().enumerate().for_each(|(new, &old)| new_numbers[old] = new);
    references.iter_mut().for_each(|template| *template = new_numbers[*template]);
    used
}
