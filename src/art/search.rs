//! The one search loop: vigilance and match tracking, for every geometry.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::collections::BTreeSet;

use crate::geometry::{Candidate, Geometry, Query};

/// What becomes of the vigilance when a category of the wrong class passes it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum MatchTracking {
    /// It moves to the category's match plus `epsilon`.
    #[serde(rename = "MT+")]
    Plus,
    /// It moves to the category's match minus `epsilon`.
    #[serde(rename = "MT-")]
    Minus,
    /// It stays.
    #[serde(rename = "off")]
    Off,
}

impl MatchTracking {
    /// What is added to the match, unless the vigilance stays.
    pub(crate) fn offset(self, epsilon: f64) -> Option<f64> {
        match self {
            Self::Plus => Some(epsilon),
            Self::Minus => Some(-epsilon),
            Self::Off => None,
        }
    }
}

/// The first category in the search order that has a match of at least `floor` and passes.
#[inline]
pub(crate) fn best<G: Geometry>(
    geometry: &G,
    query: &Query,
    floor: f64,
    passes: impl Fn(&Candidate) -> bool,
) -> Option<Candidate> {
    let mut best: Option<Candidate> = None;
    geometry.scan(query, floor, &mut |candidate| {
        if candidate.matched >= floor
            && best.is_none_or(|best| candidate.ranks_before(&best))
            && passes(&candidate)
        {
            best = Some(candidate);
        }
        best.map_or(f64::NEG_INFINITY, |best| best.choice)
    });
    best
}

/// A category at its place in the search order, together with any at the very same point.
///
/// Equal rows with different labels leave a category for each. In answering they count as one,
/// or whichever label came first would beat any number of the other.
#[derive(Debug, PartialEq)]
pub(crate) struct Ranked {
    pub choice: f64,
    pub matched: f64,
    pub identical: Identical,
}

/// Identical categories, by rising index.
pub(crate) type Identical = SmallVec<[usize; 2]>;

/// Far more than the choices of identical categories can differ by.
const TIE: f64 = 1e-11;

/// The first `count` categories, and then all that tie with the last.
#[inline]
fn ranking<G: Geometry>(geometry: &G, query: &Query, count: usize) -> Ranking {
    if count > FEW {
        return long_ranking(geometry, query, count);
    }
    let mut first = Ranking::new();
    let mut tied = Vec::new();
    let mut cutoff = f64::NEG_INFINITY;
    geometry.scan(query, f64::NEG_INFINITY, &mut |candidate| {
        if candidate.choice < cutoff {
            return cutoff;
        }
        insert_in_order(&mut first, candidate);
        if let Some(last) = first.get(count - 1) {
            cutoff = last.choice - TIE;
            tied.extend(first.get(count).filter(|next| next.choice >= cutoff));
            first.truncate(count);
        }
        cutoff
    });
    if !tied.is_empty() {
        first.extend(in_search_order(tied, cutoff));
    }
    first
}

/// The same by sorting afterwards.
fn long_ranking<G: Geometry>(geometry: &G, query: &Query, count: usize) -> Ranking {
    let mut all = Vec::new();
    geometry.scan(query, f64::NEG_INFINITY, &mut |candidate| {
        all.push(candidate);
        f64::NEG_INFINITY
    });
    let mut cutoff = f64::NEG_INFINITY;
    if count <= all.len() {
        let (_, last, _) =
            all.select_nth_unstable_by(count - 1, |a, b| b.choice.total_cmp(&a.choice));
        cutoff = last.choice - TIE;
    }
    in_search_order(all, cutoff).into()
}

/// Those whose choice is at least `cutoff`.
fn in_search_order(mut candidates: Vec<Candidate>, cutoff: f64) -> Vec<Candidate> {
    candidates.retain(|candidate| candidate.choice >= cutoff);
    candidates.sort_by(|a, b| b.choice.total_cmp(&a.choice).then(a.index.cmp(&b.index)));
    candidates
}

/// So many are put in order as they come, and more are sorted afterwards.
const FEW: usize = 16;

type Ranking = SmallVec<[Candidate; FEW]>;

#[inline]
fn insert_in_order(ranked: &mut Ranking, candidate: Candidate) {
    let mut place = ranked.len();
    ranked.push(candidate);
    let ranked = &mut ranked[..];
    while place > 0 && candidate.ranks_before(&ranked[place - 1]) {
        ranked[place] = ranked[place - 1];
        place -= 1;
    }
    ranked[place] = candidate;
}

/// A category, with those of `others` that are identical to it.
#[inline]
fn with_identical<G: Geometry>(geometry: &G, first: Candidate, others: &[Candidate]) -> Ranked {
    let mut identical = Identical::from_buf_and_len([first.index, 0], 1);
    for other in others.iter().filter(|other| other.choice >= first.choice - TIE) {
        if geometry.are_identical(first.index, other.index) {
            identical.push(other.index);
        }
    }
    if identical.len() > 1 {
        identical.sort_unstable();
    }
    Ranked { choice: first.choice, matched: first.matched, identical }
}

/// [`best`], with the categories that are identical to it.
#[inline]
pub(crate) fn best_ranked<G: Geometry>(
    geometry: &G,
    query: &Query,
    floor: f64,
    passes: impl Fn(&Candidate) -> bool,
) -> Option<Ranked> {
    let mut best: Option<Candidate> = None;
    let mut near: SmallVec<[Candidate; 4]> = SmallVec::new();
    geometry.scan(query, floor, &mut |mut candidate| {
        if candidate.matched >= floor && passes(&candidate) {
            let best = best.get_or_insert(candidate);
            if candidate.ranks_before(best) {
                std::mem::swap(best, &mut candidate);
            }
            if candidate.choice >= best.choice - TIE && candidate.index != best.index {
                near.push(candidate);
            }
        }
        best.map_or(f64::NEG_INFINITY, |best| best.choice - TIE)
    });
    best.map(|best| with_identical(geometry, best, &near))
}

/// The first `count` categories in the search order, whatever their match.
pub(crate) fn top_ranked<G: Geometry>(geometry: &G, query: &Query, count: usize) -> Vec<Ranked> {
    let ranked = ranking(geometry, query, count);
    let mut top = Vec::with_capacity(ranked.len());
    let mut gathered = BTreeSet::new();
    for (place, &first) in ranked.iter().enumerate().take(count) {
        if gathered.contains(&first.index) {
            continue;
        }
        let later = &ranked[place + 1..];
        let tied = later.iter().take_while(|other| other.choice >= first.choice - TIE).count();
        let next = with_identical(geometry, first, &later[..tied]);
        if next.identical.len() > 1 {
            gathered.extend(next.identical.iter().copied());
        }
        top.push(next);
    }
    top
}

/// Goes down the search order to the first category that passes vigilance and is accepted.
///
/// Taking the best passing category again and again needs no sort. Each must rank after the
/// last reset, because MT− can lower the vigilance for categories that were already passed over.
pub(crate) fn resonate<G: Geometry>(
    geometry: &G,
    query: &Query,
    vigilance: f64,
    tracking_offset: Option<f64>,
    accepts: impl Fn(usize) -> bool,
) -> Option<usize> {
    let mut floor = geometry.attainable(query, vigilance);
    let Some(offset) = tracking_offset else {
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
        floor = candidate.matched + offset;
        last_reset = Some(candidate);
    }
}
