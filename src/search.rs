//! The one search loop: vigilance and match tracking, for every geometry.

use smallvec::{SmallVec, smallvec};
use std::collections::BTreeSet;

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
        Self::with_step(params, params.number("epsilon", UNIT)?)
    }

    pub fn with_step(params: &Params, epsilon: f64) -> Result<Self> {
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

/// A category that leads the search order, together with any at the very same point.
///
/// Equal rows with different labels leave a category for each. In answering they count as one,
/// or whichever label came first would beat any number of the other.
#[derive(Debug, PartialEq)]
pub(crate) struct Leader {
    pub choice: f64,
    /// By rising index.
    pub members: SmallVec<[usize; 2]>,
}

/// Far more than the choices of identical categories can differ by.
const TIE: f64 = 1e-12;

/// The first `count` admitted categories that reach `floor`, and then all that tie with the last.
#[inline]
fn ranking<G: Geometry>(
    geometry: &G,
    query: &Query,
    floor: f64,
    count: usize,
    admit: impl Fn(&Candidate) -> bool,
) -> SmallVec<[Candidate; 12]> {
    let (mut first, mut rest) = (SmallVec::<[Candidate; 12]>::new(), Vec::new());
    let (mut cutoff, is_everyone) = (f64::NEG_INFINITY, count > geometry.len());
    geometry.scan(query, floor, &mut |candidate| {
        if !(candidate.matched >= floor && candidate.choice >= cutoff && admit(&candidate)) {
            return cutoff;
        }
        if is_everyone {
            rest.push(candidate);
            return cutoff;
        }
        first.insert(first.partition_point(|other| other.ranks_before(&candidate)), candidate);
        if let Some(last) = first.get(count - 1) {
            cutoff = last.choice - TIE;
            rest.extend(first.get(count).filter(|next| next.choice >= cutoff));
            first.truncate(count);
        }
        cutoff
    });
    if !rest.is_empty() {
        rest.retain(|candidate| candidate.choice >= cutoff);
        rest.sort_by(|a, b| b.choice.total_cmp(&a.choice).then(a.index.cmp(&b.index)));
        first.extend(rest);
    }
    first
}

/// The first of `ranked`, with those after it that are identical to it.
#[inline]
fn gather<G: Geometry>(geometry: &G, ranked: &[Candidate]) -> Option<Leader> {
    let (first, rest) = ranked.split_first()?;
    let mut members: SmallVec<[usize; 2]> = smallvec![first.index];
    for other in rest.iter().take_while(|other| other.choice >= first.choice - TIE) {
        members.extend(Some(other.index).filter(|&j| geometry.are_identical(first.index, j)));
    }
    members.sort_unstable();
    Some(Leader { choice: first.choice, members })
}

/// [`best`], with the categories that are identical to it.
#[inline]
pub(crate) fn leader<G: Geometry>(
    geometry: &G,
    query: &Query,
    floor: f64,
    admit: impl Fn(&Candidate) -> bool,
) -> Option<Leader> {
    gather(geometry, &ranking(geometry, query, floor, 1, admit))
}

/// The first `count` categories in the search order, whatever their match.
pub(crate) fn leaders<G: Geometry>(geometry: &G, query: &Query, count: usize) -> Vec<Leader> {
    let ranked = ranking(geometry, query, f64::NEG_INFINITY, count, |_| true);
    let (mut leaders, mut gathered) = (Vec::new(), BTreeSet::new());
    for place in 0..ranked.len().min(count) {
        if !gathered.contains(&ranked[place].index) {
            leaders.extend(gather(geometry, &ranked[place..]).inspect(|leader| {
                if leader.members.len() > 1 {
                    gathered.extend(leader.members.iter().copied());
                }
            }));
        }
    }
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
