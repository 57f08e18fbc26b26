//! Reading boxes as near neighbours, whose weight falls with their distance and their size.

use smallvec::smallvec;

use super::{Readout, familiarity};
use crate::art::categories::Categories;
use crate::art::map_field::Acceptance;
use crate::art::search::Members;
use crate::geometry::{Geometry, Query, hyperbox::Hyperboxes};
use crate::numeric::{argmax, normalise};

#[derive(Clone)]
pub(crate) struct Neighbours;

/// Gives `count` each of the presented row's neighbours, with the weight (least cost / cost)⁶.
#[inline(always)]
fn poll(categories: &Categories<Hyperboxes>, query: &Query, mut count: impl FnMut(usize, f64)) {
    let room = &mut query.neighbours.borrow_mut();
    let nearest = categories.geometry.nearest(query, room);
    let least = nearest[0].cost();
    let (first, later) =
        nearest.split_at(nearest.iter().take_while(|it| it.cost() == least).count());
    // Equal rows with different labels leave a box for each, and the commoner must win.
    let rows = |category: usize| categories.map.support(category).max(1) as f64;
    if let [only] = first {
        count(only.index(), 1.0);
    } else {
        let mean = first.iter().map(|it| rows(it.index())).sum::<f64>() / first.len() as f64;
        first.iter().for_each(|it| count(it.index(), rows(it.index()) / mean));
    }
    for neighbour in later {
        let ratio = least / neighbour.cost();
        count(neighbour.index(), (ratio * ratio * ratio) * (ratio * ratio * ratio));
    }
}

impl Readout<Hyperboxes> for Neighbours {
    const SUMS_BALLOTS: bool = true;

    fn ballots(&self, categories: &Categories<Hyperboxes>, query: &Query) -> Vec<(Members, f64)> {
        let mut ballots = Vec::new();
        poll(categories, query, |category, weight| ballots.push((smallvec![category], weight)));
        ballots
    }

    fn familiarity(
        Categories { geometry, map, .. }: &Categories<Hyperboxes>,
        query: &Query,
    ) -> f64 {
        let room = &mut query.neighbours.borrow_mut();
        let nearest = geometry.nearest(query, room).iter().map(|neighbour| neighbour.index());
        familiarity(nearest.map(|j| (geometry.closeness(j, 0.0, query), map.support(j))))
    }

    fn probabilities(
        &self,
        categories: &Categories<Hyperboxes>,
        x: &[f64],
        query: &mut Query,
        evidence: &mut [f64],
    ) -> usize {
        let Categories { geometry, map, rules } = categories;
        geometry.present(x, query);
        evidence.fill(0.0);
        poll(categories, query, |category, weight| match rules.acceptance {
            Acceptance::OneLabel => evidence[map.label(category)] += weight,
            _ => map.shares(category).for_each(|(class, share)| evidence[class] += weight * share),
        });
        normalise(evidence);
        argmax(evidence)
    }
}
