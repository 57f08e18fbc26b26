//! Revising each rule now that the others are known: its cuts are moved, replaced or dropped.
//!
//! A row's value to a rule is how much better the rule serves it than the later ones would.

use super::RuleArtmap;
use super::grid::{Cut, Grid};
use super::growth::{Draft, tally};
use crate::error::Result;
use crate::numeric::argmax;
use crate::support::monitor::Monitor;

const MOST_ROUNDS: usize = 3;
/// What it is worth to a row to be answered rightly.
const RIGHT_ANSWER: f64 = 2.0;
/// The weight of its log likelihood, by which a rule pays that only makes a rare class likelier.
const LIKELIHOOD: f64 = 0.5;

pub(super) fn revise(
    drafts: &mut Vec<Draft>,
    params: &RuleArtmap,
    grid: &Grid,
    monitor: &mut Monitor,
) -> Result<()> {
    for _ in 0..MOST_ROUNDS {
        let before = drafts.clone();
        for place in (0..drafts.len()).rev() {
            let rows = values(drafts, place, grid);
            match revised(drafts[place].clone(), &rows, params.max_conditions, grid, monitor)? {
                Some(draft) => drafts[place] = draft,
                None => drop(drafts.remove(place)),
            }
        }
        if *drafts == before {
            break;
        }
    }
    drop_idle(drafts, grid);
    Ok(())
}

fn first(drafts: &[Draft], grid: &Grid, row: usize) -> usize {
    drafts.iter().take_while(|draft| !grid.passes(draft, row)).count()
}

/// The rows that reach the rule at `place`, each with its value to that rule.
fn values(drafts: &[Draft], place: usize, grid: &Grid) -> Vec<(usize, f64)> {
    // Each rule starts from one row, shared among the classes.
    let mut counts = vec![vec![1.0 / grid.n_classes as f64; grid.n_classes]; drafts.len() + 1];
    let firsts: Vec<usize> = (0..grid.classes.len()).map(|row| first(drafts, grid, row)).collect();
    firsts.iter().zip(&grid.classes).for_each(|(&rule, &class)| counts[rule][class] += 1.0);
    let merits = |counts: &Vec<f64>| {
        let (total, answer) = (counts.iter().sum::<f64>(), argmax(counts));
        let merit = |(class, rows): (usize, &f64)| {
            LIKELIHOOD * libm::log(rows / total) + RIGHT_ANSWER * f64::from(class == answer)
        };
        counts.iter().enumerate().map(merit).collect()
    };
    let merits: Vec<Vec<f64>> = counts.iter().map(merits).collect();
    let value = |row: usize| {
        let (later, class) =
            (place + 1 + first(&drafts[place + 1..], grid, row), grid.classes[row]);
        (row, merits[place][class] - merits[later][class])
    };
    (0..firsts.len()).filter(|&row| firsts[row] >= place).map(value).collect()
}

/// A better draft or the same, unless it does not pay for its conditions.
fn revised(
    mut draft: Draft,
    rows: &[(usize, f64)],
    max_conditions: usize,
    grid: &Grid,
    monitor: &mut Monitor,
) -> Result<Option<Draft>> {
    let kept = |draft: &[Cut]| -> Vec<_> {
        rows.iter().copied().filter(|row| grid.passes(draft, row.0)).collect()
    };
    let score = |draft: &[Cut]| tally(&kept(draft)).sum - grid.price_of(draft);
    // The place after the last is for a further cut.
    for place in (0..max_conditions.min(draft.len() + 1)).rev() {
        let (before, after) = (&draft[..place], draft.get(place + 1..).unwrap_or_default());
        let without = [before, after].concat();
        let cuts = grid.best_cuts(&kept(&without), |kept| kept.sum, monitor)?;
        let replaced = cuts.first().map(|&(_, cut)| [before, &[cut], after].concat());
        for other in [without].into_iter().chain(replaced).filter(|other| !other.is_empty()) {
            // Rounding alone is no reason to move a threshold.
            if score(&other) > score(&draft) + 1e-9 {
                draft = other;
            }
        }
    }
    Ok((score(&draft) > 0.0).then_some(draft))
}

/// Drops the rules that earlier ones have left no row. If the default has none, the last rule
/// becomes the default.
fn drop_idle(drafts: &mut Vec<Draft>, grid: &Grid) {
    let mut is_used = vec![false; drafts.len() + 1];
    (0..grid.classes.len()).for_each(|row| is_used[first(drafts, grid, row)] = true);
    let mut uses = is_used.iter();
    drafts.retain(|_| uses.next() == Some(&true));
    if uses.next() == Some(&false) {
        drafts.pop();
    }
}
