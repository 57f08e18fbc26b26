//! Telling a column of levels from a quantity that was read as text.
//!
//! A few whole numbers beside a word, such as 2, 4 and "more", are levels. Many numbers, or
//! fractions, or a rare word among them, are a quantity.

use super::levels::LevelCounts;
use crate::data::labels::Label;
use crate::error::{Error, Result};

/// So many distinct numbers are a quantity, if there are also so many for each distinct word.
const MANY_NUMBERS: usize = 10;
const NUMBERS_PER_WORD: usize = 3;
/// Words are strays if at most one cell in so many has one.
const CELLS_PER_STRAY: usize = 10;

/// Refuses a batch's levels if, with the `earlier` ones, they look like a quantity.
pub(super) fn refuse_quantity(
    mut counts: LevelCounts,
    earlier: &[&Label],
    column: impl FnOnce() -> String,
) -> Result<()> {
    let n_cells: usize = counts.values().sum();
    for &label in earlier {
        counts.entry(label.clone()).or_default();
    }
    let (numbers, words): (Vec<_>, Vec<_>) =
        counts.iter().partition(|(label, _)| quantity(label).is_some());
    let word_cells: usize = words.iter().map(|&(_, count)| count).sum();
    let has_fraction =
        numbers.iter().any(|(label, _)| quantity(label).is_some_and(|it| it.fract() != 0.0));

    let has_many_numbers = numbers.len() >= MANY_NUMBERS.max(NUMBERS_PER_WORD * words.len());
    let is_measured = has_fraction && (words.is_empty() || numbers.len() > words.len().max(2));
    let has_strays =
        earlier.is_empty() && word_cells > 0 && CELLS_PER_STRAY * word_cells <= n_cells;
    if !(has_many_numbers || is_measured || has_strays) {
        return Ok(());
    }
    let found = match words.iter().max_by_key(|&&(_, count)| count) {
        Some((stray, _)) => {
            format!("is nearly all numbers, but has '{stray}', which is not a number")
        }
        None => format!("has numbers written as text, such as '{}'", numbers[0].0),
    };
    Err(Error::Invalid(format!(
        "{} {found}; convert the column to numbers, or list it in categorical_features",
        column()
    )))
}

/// The number that a label spells, also as in "$48,000" or "12%".
fn quantity(label: &Label) -> Option<f64> {
    let bare = || Label::from(label.to_string().replace([',', '$', '€', '£', '%'], ""));
    label.spelled_number().or_else(|| bare().spelled_number())
}
