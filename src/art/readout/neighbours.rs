//! Reading boxes as near neighbours, whose weight falls with their distance and their size.

use super::{RIVALS, Readout, SOFTNESS};
use crate::art::categories::Categories;
use crate::art::search::{Leader, leaders};
use crate::geometry::{Query, hyperbox::Hyperboxes};

/// What a box's size costs, beside its distance from the row.
const SIZE_COST: f64 = 0.05;

#[derive(Clone)]
pub(crate) struct Neighbours;

impl Readout<Hyperboxes> for Neighbours {
    const SUMS_BALLOTS: bool = true;

    fn ballots(&self, categories: &Categories<Hyperboxes>, query: &Query) -> Vec<(Leader, f64)> {
        let boxes = &categories.geometry;
        let price = |leader: Leader| {
            let tightness = boxes.tightness(leader.members[0]);
            let distance = (tightness - leader.matched).max(0.0);
            (leader, distance + SIZE_COST * (1.0 - tightness).max(0.0) + SOFTNESS)
        };
        let mut ballots: Vec<_> = leaders(boxes, query, RIVALS).into_iter().map(price).collect();
        let least = ballots.iter().map(|ballot| ballot.1).fold(f64::MAX, f64::min);
        for (_, cost) in &mut ballots {
            let cube = (least / *cost) * (least / *cost) * (least / *cost);
            *cost = cube * cube;
        }
        ballots
    }
}
