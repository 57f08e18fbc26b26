//! How trained categories answer for a row.

mod mixture;
mod neighbours;
mod vote;

pub(crate) use mixture::Mixture;
pub(crate) use neighbours::Neighbours;
pub(crate) use vote::{Vote, enhance};

use super::categories::Categories;
use super::familiarity::{FAMILIAR_ROWS, Neighbourhood, by_shares, of_few};
use super::map_field::Shares;
use super::network::NoveltyInput;
use super::search::{Identical, Ranked, best_ranked, top_ranked};
use super::workspace::Workspace;
use crate::data::rows::Rows;
use crate::geometry::{Geometry, Query};
use crate::numeric::{argmax, normalise};

/// A way of reading categories. The provided methods let the winner take all, and suit any
/// geometry whose choice is at most 1.
pub(crate) trait Readout<G: Geometry>: Clone + Send + Sync + 'static {
    /// Presents a row for reading, as opposed to learning.
    fn present(geometry: &G, x: &[f64], query: &mut Query) {
        geometry.present(x, query);
    }

    /// Whether the answer is the sum of the votes, and not the winner's class.
    const SUMS_VOTES: bool = false;

    /// The categories that vote on the presented row, each with its weight.
    fn votes(&self, categories: &Categories<G>, query: &Query) -> Vec<(Identical, f64)> {
        vec![(categories.winner(query).identical, 1.0)]
    }

    fn predict(
        &self,
        categories: &Categories<G>,
        rows: Rows,
        workspace: &mut Workspace,
        classes: &mut [usize],
    ) {
        let Workspace { queries, evidence } = workspace;
        if Self::SUMS_VOTES {
            for (x, class) in rows.iter().zip(classes) {
                *class = self.probabilities(categories, x, &mut queries[0], evidence);
            }
            return;
        }
        let together = categories.geometry.rows_together();
        for (rows, classes) in
            rows.values().chunks(together * rows.width()).zip(classes.chunks_mut(together))
        {
            categories.geometry.present_all(rows, &mut queries[..classes.len()]);
            for (class, query) in classes.iter_mut().zip(&*queries) {
                *class = categories.map.pooled_label(&categories.winner(query).identical);
            }
        }
    }

    fn probabilities(
        &self,
        categories: &Categories<G>,
        x: &[f64],
        query: &mut Query,
        evidence: &mut [f64],
    ) -> usize {
        let Categories { geometry, map, .. } = categories;
        geometry.present(x, query);
        if Self::SUMS_VOTES {
            sum_votes(self, categories, query, evidence);
            normalise(evidence);
            return argmax(evidence);
        }
        let rivals = top_ranked(geometry, query, RIVALS);
        let cost_and_shares = |it: &Ranked| (1.0 - it.choice, map.pooled_shares(&it.identical));
        grade(rivals.iter().map(cost_and_shares), evidence);
        rivals.first().map_or(map.label(0), |winner| map.pooled_label(&winner.identical))
    }

    fn recognise(
        &self,
        categories: &Categories<G>,
        row: NoveltyInput,
        workspace: &mut Workspace,
    ) -> Option<usize> {
        categories.geometry.present(row.unclipped, workspace.query());
        let passing = categories.passing(workspace.query())?;
        Some(if Self::SUMS_VOTES {
            self.probabilities(
                categories,
                row.clipped,
                &mut workspace.queries[0],
                &mut workspace.evidence,
            )
        } else {
            categories.map.pooled_label(&passing.identical)
        })
    }

    /// The presented row's [familiarity](super::familiarity).
    fn familiarity(categories: &Categories<G>, near: Neighbourhood, query: &Query) -> f64 {
        if near == Neighbourhood::Shares {
            return by_shares(categories, query);
        }
        let Categories { geometry, map, .. } = categories;
        let rate = |Ranked { identical, choice, .. }: &Ranked| {
            let rows = identical.iter().map(|&category| map.support(category)).sum();
            (geometry.closeness(identical[0], *choice, query), rows)
        };
        let winner = best_ranked(geometry, query, f64::NEG_INFINITY, |_| true);
        let first = winner.as_ref().map_or(0, |winner| winner.identical[0]);
        // Most winners have enough rows by themselves.
        match winner.as_ref().map(rate) {
            Some(winner) if winner.1 >= FAMILIAR_ROWS as u64 => {
                of_few([winner].into_iter(), FAMILIAR_ROWS)
            }
            _ => of_few(
                top_ranked(geometry, query, FAMILIAR_ROWS).iter().map(rate),
                near.few(map.rows_of_class(map.label(first))),
            ),
        }
    }

    fn published_score(
        &self,
        categories: &Categories<G>,
        unclipped: &[f64],
        query: &mut Query,
    ) -> f64 {
        categories.geometry.present(unclipped, query);
        categories.winner(query).choice
    }
}

/// Sums the presented row's votes by class.
fn sum_votes<G: Geometry>(
    readout: &impl Readout<G>,
    categories: &Categories<G>,
    query: &Query,
    evidence: &mut [f64],
) {
    evidence.fill(0.0);
    for (identical, weight) in readout.votes(categories, query) {
        let add = |(class, share): (usize, f64)| evidence[class] += weight * share;
        match identical[..] {
            [only] => categories.map.shares(only).for_each(add),
            _ => categories.map.pooled_shares(&identical).into_iter().for_each(add),
        }
    }
}

/// The best category alone decides.
#[derive(Clone)]
pub(crate) struct Winner;

impl<G: Geometry> Readout<G> for Winner {}

/// How many categories a winner's probabilities are graded by.
pub(crate) const RIVALS: usize = 8;
/// Added to every cost, so that a row inside a category is not yet a certainty.
const SOFTNESS: f64 = 0.01;
/// How fast a rival's weight falls with its cost.
const SHARPNESS: i32 = 8;

/// Probabilities in which no class exceeds the winner's.
///
/// `rivals` gives the cost and the class shares of the best categories, best first. A class
/// gets the weight of its strongest rival, and at least a small part of the weakest one's.
pub(crate) fn grade(rivals: impl Iterator<Item = (f64, Shares)>, evidence: &mut [f64]) {
    evidence.fill(0.0);
    let mut winning_cost = None;
    let mut weight = 1.0;
    for (cost, shares) in rivals {
        let cost = cost.max(0.0) + SOFTNESS;
        let ratio = *winning_cost.get_or_insert(cost) / cost;
        weight = (0..SHARPNESS).map(|_| ratio.min(1.0)).product();
        let largest = shares.iter().map(|entry| entry.1).fold(0.0, f64::max);
        for (class, share) in shares {
            evidence[class] = evidence[class].max(weight * (share / largest));
        }
    }
    let least = weight / (2 * RIVALS * evidence.len()) as f64;
    for value in evidence.iter_mut() {
        *value = value.max(least);
    }
    normalise(evidence);
}
