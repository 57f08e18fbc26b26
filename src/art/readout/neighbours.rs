//! Reading boxes as near neighbours, whose weight falls with their distance and their size.

use smallvec::smallvec;

use super::Readout;
use crate::art::categories::Categories;
use crate::art::familiarity::{Neighbourhood, of_few};
use crate::art::map_field::Acceptance;
use crate::art::search::Identical;
use crate::geometry::{Geometry, Query, hyperbox::Hyperboxes};
use crate::numeric::{argmax, normalise};

#[derive(Clone)]
pub(crate) struct Neighbours;

/// Gives `count` each of the presented row's neighbours, with the weight (least cost / cost)⁶.
/// Returns the least cost.
#[inline(always)]
fn weigh_neighbours(
    categories: &Categories<Hyperboxes>,
    query: &Query,
    mut count: impl FnMut(usize, f64),
) -> f64 {
    categories.geometry.with_nearest(query, |nearest| {
        let least = nearest[0].cost();
        let n_tied = nearest.iter().take_while(|neighbour| neighbour.cost() == least).count();
        let (tied, later) = nearest.split_at(n_tied);
        if let [only] = tied {
            count(only.index(), 1.0);
        } else {
            // Equal rows with different labels leave a box for each, and the commoner must win.
            let rows = |category: usize| categories.map.support(category).max(1) as f64;
            let mean_rows = tied.iter().map(|it| rows(it.index())).sum::<f64>() / n_tied as f64;
            for neighbour in tied {
                count(neighbour.index(), rows(neighbour.index()) / mean_rows);
            }
        }
        for neighbour in later {
            let ratio = least / neighbour.cost();
            let cube = ratio * ratio * ratio;
            count(neighbour.index(), cube * cube);
        }
        least
    })
}

impl Readout<Hyperboxes> for Neighbours {
    const SUMS_VOTES: bool = true;

    fn votes(&self, categories: &Categories<Hyperboxes>, query: &Query) -> Vec<(Identical, f64)> {
        let mut votes = Vec::new();
        weigh_neighbours(categories, query, |category, weight| {
            votes.push((smallvec![category], weight));
        });
        votes
    }

    fn familiarity(categories: &Categories<Hyperboxes>, near: Neighbourhood, query: &Query) -> f64 {
        let Categories { geometry, map, .. } = categories;
        geometry.with_nearest(query, |nearest| {
            let n_rows = near.few(map.rows_of_class(map.label(nearest[0].index())));
            let nearest = nearest.iter().map(|neighbour| neighbour.index());
            of_few(nearest.map(|j| (geometry.closeness(j, 0.0, query), map.support(j))), n_rows)
        })
    }

    fn probabilities(
        &self,
        categories: &Categories<Hyperboxes>,
        x: &[f64],
        query: &mut Query,
        evidence: &mut [f64],
    ) -> usize {
        let Categories { geometry, map, search } = categories;
        geometry.present(x, query);
        evidence.fill(0.0);
        let least_cost =
            weigh_neighbours(categories, query, |category, weight| match search.acceptance {
                Acceptance::OneLabel => evidence[map.label(category)] += weight,
                Acceptance::Share(_) => {
                    for (class, share) in map.shares(category) {
                        evidence[class] += weight * share;
                    }
                }
            });
        query.nearest_cost = least_cost;
        normalise(evidence);
        argmax(evidence)
    }
}
