//! How familiar a row is: its mean closeness to the nearest training rows, each of which has the
//! closeness of its category.

use std::iter::repeat_n;

use super::categories::Categories;
use crate::geometry::{Geometry, Query};

/// A row is familiar only if this many training rows were near it.
pub(crate) const FAMILIAR_ROWS: usize = 5;
/// Without labels, so many of all the rows are counted. The least share finds what is new, and the
/// greatest what is rare, even if it has been learned.
const SHARES: [f64; 3] = [0.002, 0.02, 0.1];
const LEAST_ROWS: f64 = 3.0;
/// Sums and differences of many scores stay finite.
const LEAST_FAMILIARITY: f64 = -1e100;
/// A category is at the row itself if its closeness is within this of 0.
const SAME_PLACE: f64 = 1e-12;
/// Among fewer rows, leaving one out would make it stranger than any row beside it.
const LEAST_TO_LEAVE_OUT: f64 = 10.0;
/// The low bits of a closeness make way for its category's index.
const INDEX_BITS: u64 = (1 << 30) - 1;

/// Which of the training rows count as near.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Neighbourhood {
    /// The nearest few.
    Few,
    /// The same, but no more than the nearest one's class has.
    FewOfClass,
    /// See [`by_shares`].
    Shares,
}

impl Neighbourhood {
    /// How many are a few. `class_rows` counts those of the nearest one's class, in any parts.
    pub fn few(self, class_rows: impl Iterator<Item = u64>) -> usize {
        if self != Self::FewOfClass {
            return FAMILIAR_ROWS;
        }
        let mut total = 0;
        for rows in class_rows {
            total += rows as usize;
            if total >= FAMILIAR_ROWS {
                break;
            }
        }
        total.clamp(1, FAMILIAR_ROWS)
    }
}

/// `nearest` gives the closeness and the support of the best categories, best first.
pub(crate) fn of_few(nearest: impl Iterator<Item = (f64, u64)>, n_rows: usize) -> f64 {
    let mut total = 0.0;
    let mut count = 0.0;
    let rows = nearest.flat_map(|(closeness, rows)| repeat_n(closeness, rows.max(1) as usize));
    for closeness in rows.take(n_rows) {
        total += closeness;
        count += 1.0;
    }
    // `max` also replaces the NaN of a row that is out of every category's reach.
    f64::max(total / count, LEAST_FAMILIARITY)
}

/// The mean, over the [`SHARES`], of the presented row's closeness to so many of all the rows.
pub(crate) fn by_shares<G: Geometry>(categories: &Categories<G>, query: &Query) -> f64 {
    let mut total = 0.0;
    weigh_by_shares(categories, query, |_, closeness, weight| total += weight * closeness);
    f64::max(total, LEAST_FAMILIARITY)
}

/// Gives `count` each category that has a part in that mean, with its closeness and its weight.
pub(crate) fn weigh_by_shares<G: Geometry>(
    Categories { geometry, map, .. }: &Categories<G>,
    query: &Query,
    mut count: impl FnMut(usize, f64, f64),
) {
    let faded = geometry.faded_rows();
    let rows_of = |it: usize| faded.map_or_else(|| map.support(it).max(1) as f64, |rows| rows[it]);
    let all: f64 = (0..map.len()).map(rows_of).sum();
    let all_closeness = geometry.all_closeness(query);
    let mut ends = [0.0; SHARES.len()];
    let mut met = 0.0;
    for (place, category) in closest_first(&all_closeness).enumerate() {
        let closeness = all_closeness[category];
        let mut rows = rows_of(category);
        if place == 0 {
            // A row that has been learned is not its own neighbour.
            let is_itself = closeness.abs() < SAME_PLACE && all >= LEAST_TO_LEAVE_OUT;
            let own = if is_itself { rows.min(1.0) } else { 0.0 };
            rows -= own;
            ends = SHARES.map(|share| (share * all).max(LEAST_ROWS).min(all - own));
        }
        let weight: f64 = ends.iter().map(|end| (end - met).clamp(0.0, rows) / end).sum();
        if weight > 0.0 {
            count(category, closeness, weight / SHARES.len() as f64);
        }
        met += rows;
        if met >= ends[SHARES.len() - 1] {
            break;
        }
    }
}

/// The categories by falling closeness, to about six digits. They are sorted as they are needed.
fn closest_first(all_closeness: &[f64]) -> impl Iterator<Item = usize> {
    let key = |(index, closeness): (usize, &f64)| {
        let bits = closeness.to_bits();
        let falling = if closeness.is_sign_negative() { bits } else { i64::MAX as u64 - bits };
        falling & !INDEX_BITS | index as u64
    };
    let mut keys: Vec<u64> = all_closeness.iter().enumerate().map(key).collect();
    let mut sorted = 0;
    (0..keys.len()).map(move |place| {
        if place == sorted {
            let (len, rest) = (keys.len(), &mut keys[sorted..]);
            let last = (len / 8).max(sorted).min(rest.len() - 1);
            rest.select_nth_unstable(last).0.sort_unstable();
            sorted += last + 1;
        }
        (keys[place] & INDEX_BITS) as usize
    })
}
