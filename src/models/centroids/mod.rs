//! Summing up any number of rows in a bounded set of centroids, as GraphART and NoveltyART do.

mod merging;

pub(super) use merging::kept;

use super::builder::Limits;
use crate::art::categories::{Categories, Dropped, Place, SearchSettings};
use crate::art::{grouped::Module, readout::Winner, search::best};
use crate::error::{Result, require};
use crate::geometry::{Geometry, Query, centroids::Centroids, space::Space};
use crate::limits::MAX_CENTROIDS;

pub(crate) const USUAL_CATEGORIES: usize = 500;
/// Under a horizon, the weights fade this often within it.
const STEPS_PER_HORIZON: u64 = 4;

/// How many categories there may be.
pub(super) fn budget(limits: Limits) -> Result<usize> {
    let budget = match limits.max_categories {
        usize::MAX => USUAL_CATEGORIES,
        given => given,
    };
    require!(
        budget <= MAX_CENTROIDS,
        "max_categories must be at most {MAX_CENTROIDS} for a model that merges them, got {budget}"
    );
    Ok(budget)
}

/// It merges categories to keep to its budget, so the search need not.
pub(super) fn module(space: Space, limits: Limits) -> Module<Centroids> {
    let limits = Limits { horizon: limits.horizon, ..Limits::NONE };
    Module::new(Centroids::new(space), SearchSettings::unsupervised(0.0, limits), Winner)
}

/// What became of the categories when they learned a row.
pub(super) struct Step {
    /// The category that was nearest, by its index beforehand, and when it was founded.
    pub nearest: Option<(usize, u64)>,
    pub has_founded: bool,
    pub dropped: Dropped,
    pub has_faded: bool,
}

pub(super) fn learn(
    categories: &mut Categories<Centroids>,
    budget: usize,
    x: &[f64],
    query: &mut Query,
) -> Step {
    let Categories { geometry, map, .. } = &*categories;
    geometry.present(x, query);
    let nearest = best(geometry, query, f64::NEG_INFINITY, |_| true);
    let learner = nearest.filter(|nearest| -nearest.matched <= geometry.reach);
    let nearest = nearest.map(|it| (it.index, map.born(it.index)));
    let place = learner.map_or(Place::Found(map.len()), |it| Place::Join(it.index));
    let mut dropped = categories.learn_at(place, 0, query).dropped;
    if categories.map.len() > budget {
        dropped.extend(merging::make_room(categories, budget));
    }
    Step { nearest, has_founded: learner.is_none(), dropped, has_faded: fade_if_due(categories) }
}

fn fade_if_due(categories: &mut Categories<Centroids>) -> bool {
    let Some(horizon) = categories.search.limits.horizon else { return false };
    let period = (horizon as u64).div_ceil(STEPS_PER_HORIZON);
    let is_due = categories.map.clock().is_multiple_of(period);
    if is_due {
        categories.geometry.fade(libm::exp(-(period as f64) / horizon as f64));
    }
    is_due
}
