//! The rows of `fit` for the models that take weights.
//!
//! The rows are sorted, and equal ones are merged, so that a weight of k gives the same model as k
//! copies of the row in any order.

use std::cmp::Ordering;

use crate::data::{outcome::CodedTargets, rows::Rows, selection::Selection};
use crate::error::Result;
use crate::numeric::random::uniform;

/// Whole weights are counts of rows if they add up to at most so many for each row, or so many in
/// all. Otherwise only their ratios matter.
const MOST_MEAN_COUNT: f64 = 4.0;
const SMALL_TOTAL: f64 = 4096.0;
/// With fewer distinct rows than this, and many copies of each, later rows will be copies too.
const FEW_ROWS: usize = 200;
/// So they will if more than one distinct row in so many differs from another only in its target.
const ROWS_PER_CONFLICT: usize = 10;

/// The number of a row, and its weight.
type Entry = (usize, f64);

/// Rows with weights. Copies stay merged, so that none is held out while another is learned, unless
/// the table is one in which rows recur by nature.
pub(super) fn arranged(rows: Rows, targets: CodedTargets, may_sort: bool) -> Result<Selection> {
    let mut entries: Vec<Entry> = (0..rows.count()).map(|row| (row, rows.weight(row))).collect();
    scale(&mut entries);
    if may_sort {
        entries = merged(entries, rows, targets);
        if rows_recur(&entries, rows) {
            entries = entries.into_iter().flat_map(split).collect();
        }
    }
    Selection::of(rows, targets, &entries)
}

/// Each row about as many times as its weight, for the networks that take no weights.
pub(super) fn visits(weights: &[f64], seed: u64) -> Vec<usize> {
    let copies = |(row, weight): (usize, &f64)| {
        let is_rounded_up = uniform(seed, row as u64) <= weight.fract();
        std::iter::repeat_n(row, *weight as usize + usize::from(is_rounded_up))
    };
    let visits: Vec<usize> = weights.iter().enumerate().flat_map(copies).collect();
    if visits.is_empty() { vec![0] } else { visits }
}

fn total(entries: &[Entry]) -> f64 {
    entries.iter().map(|entry| entry.1).sum()
}

fn scale(entries: &mut [Entry]) {
    let n_rows = entries.len() as f64;
    let total = total(entries);
    let mut wanted = n_rows;
    if entries.iter().all(|entry| entry.1.fract() == 0.0) {
        if total <= SMALL_TOTAL.max(MOST_MEAN_COUNT * n_rows) {
            return;
        }
        wanted = wanted.max(SMALL_TOTAL);
    }
    for (_, weight) in entries {
        *weight = *weight / total * wanted;
    }
}

/// The order does not depend on the columns' units.
fn merged(mut entries: Vec<Entry>, rows: Rows, targets: CodedTargets) -> Vec<Entry> {
    let order = |&(a, _): &Entry, &(b, _): &Entry| {
        compare(rows.get(a), rows.get(b))
            .then_with(|| targets.class(a).cmp(&targets.class(b)))
            .then_with(|| compare(targets.values(a), targets.values(b)))
    };
    entries.sort_unstable_by(|a, b| order(a, b).then(a.1.total_cmp(&b.1)));
    entries.chunk_by(|a, b| order(a, b).is_eq()).map(|equal| (equal[0].0, total(equal))).collect()
}

/// A gap comes after every number.
fn compare(first: &[f64], second: &[f64]) -> Ordering {
    let order = |(a, b): (&f64, &f64)| a.partial_cmp(b).unwrap_or(a.is_nan().cmp(&b.is_nan()));
    first.iter().zip(second).map(order).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

fn rows_recur(merged: &[Entry], rows: Rows) -> bool {
    let is_conflict = |pair: &&[Entry]| compare(rows.get(pair[0].0), rows.get(pair[1].0)).is_eq();
    let n_conflicts = merged.windows(2).filter(is_conflict).count();
    let has_many_copies = total(merged) > MOST_MEAN_COUNT * merged.len() as f64;
    ROWS_PER_CONFLICT * n_conflicts > merged.len() || (merged.len() < FEW_ROWS && has_many_copies)
}

/// Copies of a row that weigh at most 1 each.
fn split((row, weight): Entry) -> impl Iterator<Item = Entry> {
    std::iter::repeat_n((row, weight / weight.ceil()), weight.ceil() as usize)
}
