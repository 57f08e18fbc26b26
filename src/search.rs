//! The one search loop: vigilance and match tracking, for every geometry.

use crate::error::Result;
use crate::geometry::{Candidate, Geometry, Query};
use crate::params::{Params, UNIT};

/// What becomes of the vigilance when a category of the wrong class passes it.
#[derive(Clone, Copy)]
pub(crate) enum MatchTracking {
    /// It moves to the category's match plus this: ε for MT+, −ε for MT−.
    Offset(f64),
    Off,
}

impl MatchTracking {
    pub fn from_params(params: &Params) -> Result<Self> {
        let epsilon = params.number("epsilon", UNIT)?;
        let modes =
            [("MT+", Self::Offset(epsilon)), ("MT-", Self::Offset(-epsilon)), ("off", Self::Off)];
        params.choice("match_tracking", &modes)
    }
}

/// The first category in the search order that has a match of at least `floor` and is admitted.
#[inline]
pub(crate) fn best<G: Geometry>(
    geometry: &G,
    query: &Query,
    floor: f64,
    admit: impl Fn(&Candidate) -> bool,
) -> Option<Candidate> {
    let mut best: Option<Candidate> = None;
    geometry.scan(query, floor, &mut |candidate| {
        if candidate.matched >= floor
            && best.is_none_or(|best| candidate.ranks_before(&best))
            && admit(&candidate)
        {
            best = Some(candidate);
        }
        best.map_or(f64::NEG_INFINITY, |best| best.choice)
    });
    best
}

/// The first `count` categories in the search order, whatever their match.
pub(crate) fn leaders<G: Geometry>(geometry: &G, query: &Query, count: usize) -> Vec<Candidate> {
    let mut leaders: Vec<Candidate> = Vec::new();
    let is_everyone = count >= geometry.len();
    geometry.scan(query, f64::NEG_INFINITY, &mut |candidate| {
        if is_everyone {
            leaders.push(candidate);
            return f64::NEG_INFINITY;
        }
        leaders.insert(leaders.partition_point(|other| other.ranks_before(&candidate)), candidate);
        leaders.truncate(count);
        leaders.get(count - 1).map_or(f64::NEG_INFINITY, |last| last.choice)
    });
    leaders.sort_by(|a, b| b.choice.total_cmp(&a.choice).then(a.index.cmp(&b.index)));
    leaders
}

/// Goes down the search order to the first category that passes vigilance and is accepted.
///
/// Taking the best passing category again and again needs no sort. Each must rank after the
/// last reset, because MT− can lower the vigilance for categories that were already passed over.
pub(crate) fn resonate<G: Geometry>(
    geometry: &G,
    query: &Query,
    vigilance: f64,
    tracking: MatchTracking,
    accepts: impl Fn(usize) -> bool,
) -> Option<usize> {
    let mut floor = geometry.attainable(query, vigilance);
    let MatchTracking::Offset(offset) = tracking else {
        return best(geometry, query, floor, |candidate| accepts(candidate.index)).map(|c| c.index);
    };
    let mut last_reset: Option<Candidate> = None;
    loop {
        let is_later =
            |candidate: &Candidate| last_reset.is_none_or(|reset| reset.ranks_before(candidate));
        let candidate = best(geometry, query, floor, is_later)?;
        if accepts(candidate.index) {
            return Some(candidate.index);
        }
        (floor, last_reset) = (candidate.matched + offset, Some(candidate));
    }
}
