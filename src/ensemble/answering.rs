//! How an ensemble answers. Each voter takes many rows in turn, while it is in the cache.

use std::sync::Mutex;

use super::pooling::{LearnedPooling, add_log_votes, log_vote};
use super::{Ensemble, Member};
use crate::art::network::{Answers, CategoryFilter, NoveltyInput};
use crate::art::workspace::Workspace;
use crate::data::rows::Rows;
use crate::geometry::Query;
use crate::numeric::{argmax, greater, lesser, normalise};

/// Far more than the order of summation can change a class's score by, for each unit of weight.
const MARGIN: f64 = 1e-9;
/// Asking any voter costs about as much as so many numbers in its categories do.
const OVERHEAD: usize = 20_000;

/// The votes on the row that was last answered, since a stream learns that row next.
/// Whatever changes a voter must clear it, as a copy does.
#[derive(Default)]
pub(super) struct LastVotesCache(Mutex<VotedRow>);

#[derive(Default)]
struct VotedRow {
    x: Vec<f64>,
    log_votes: Vec<f64>,
}

impl Clone for LastVotesCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl LastVotesCache {
    fn keep(&self, x: &[f64], log_votes: Vec<f64>) {
        if let Ok(mut last) = self.0.try_lock() {
            x.clone_into(&mut last.x);
            last.log_votes = log_votes;
        }
    }

    /// Empties it. Returns its votes if they are on `x`, and there are `len` of them.
    pub fn take(&mut self, x: &[f64], len: usize) -> Option<Vec<f64>> {
        let last = self.0.get_mut().ok()?;
        let log_votes = std::mem::take(&mut last.log_votes);
        (last.x == x && log_votes.len() == len).then_some(log_votes)
    }
}

/// How far the highest score is above the next.
fn lead(scores: &[f64]) -> f64 {
    let mut first = f64::MIN;
    let mut second = f64::MIN;
    for &score in scores {
        second = greater(second, lesser(first, score));
        first = greater(first, score);
    }
    first - second
}

impl Ensemble {
    /// The pooling's F: kind by kind, then row by row, then class by class.
    pub(super) fn log_votes(&self, rows: Rows, n_classes: usize, query: &mut Query) -> Vec<f64> {
        if self.goes_by_nearness() {
            return self.log_votes_by_nearness(rows, n_classes, query);
        }
        let mut votes = vec![0.0; rows.count() * n_classes];
        let mut log_votes = vec![0.0; self.spec.n_kinds() * votes.len()];
        for (spec, voter) in self.spec.voters.iter().zip(&self.voters) {
            voter.vote(rows.iter(), n_classes, query, &mut votes);
            add_log_votes(&mut log_votes[spec.kind * votes.len()..], spec.weight, &votes);
        }
        log_votes
    }

    fn goes_by_nearness(&self) -> bool {
        self.spec.pooling_params.is_some_and(|params| params.goes_by_nearness)
    }

    /// The same, with each vote multiplied by r^1.5, where r is the cost of the longest memory's nearest
    /// category over that of the voter's own. A short memory then speaks only where it has seen rows.
    /// A higher power suits late labels, and a lower one prompt labels.
    fn log_votes_by_nearness(&self, rows: Rows, n_classes: usize, query: &mut Query) -> Vec<f64> {
        let mut log_votes = vec![0.0; self.spec.n_kinds() * rows.count() * n_classes];
        let mut votes = vec![0.0; self.voters.len() * n_classes];
        let mut costs = vec![0.0; self.voters.len()];
        let longest = self.voters.iter().map(|voter| voter.limits.horizon).max().flatten();
        for (row, x) in rows.iter().enumerate() {
            let mut reference = f64::INFINITY;
            for (number, vote) in votes.chunks_exact_mut(n_classes).enumerate() {
                let voter = &self.voters[number];
                query.nearest_cost = f64::INFINITY;
                voter.probabilities(x, query, vote);
                costs[number] = query.nearest_cost;
                if voter.limits.horizon == longest {
                    reference = reference.min(query.nearest_cost);
                }
            }
            for ((spec, vote), cost) in
                self.spec.voters.iter().zip(votes.chunks_exact(n_classes)).zip(&costs)
            {
                let ratio = if *cost > reference { reference / cost } else { 1.0 };
                let own = &mut log_votes[(spec.kind * rows.count() + row) * n_classes..];
                add_log_votes(own, spec.weight * ratio * ratio.sqrt(), vote);
            }
        }
        log_votes
    }

    /// The voters that have any weight, those first that have the most for their cost.
    fn voters_by_value(&self) -> Vec<(f64, &Member)> {
        let weighted = self.voter_weights().zip(&self.voters);
        let mut voters: Vec<_> = weighted.filter(|&(weight, _)| weight > 0.0).collect();
        let value = |&(weight, voter): &(f64, &Member)| {
            weight / (voter.network.numbers() + OVERHEAD) as f64
        };
        voters.sort_by(|a, b| value(b).total_cmp(&value(a)));
        voters
    }

    /// Gives each row its class as soon as the voters that are left could not change it. Returns
    /// the rows that are too close to call.
    fn decide_early(
        &self,
        pooling: &LearnedPooling,
        rows: Rows,
        workspace: &mut Workspace,
        classes: &mut [usize],
    ) -> Vec<usize> {
        let n_classes = workspace.evidence.len();
        let voters = self.voters_by_value();
        let total_weight: f64 = voters.iter().map(|(weight, _)| weight).sum();
        let no_votes = &[];
        pooling.scores(no_votes, &mut workspace.evidence);
        let lead_of_offsets = lead(&workspace.evidence);

        let mut undecided: Vec<usize> = (0..rows.count()).collect();
        let mut scores = workspace.evidence.repeat(rows.count());
        let mut votes = vec![0.0; scores.len()];
        let mut weight_left = total_weight;
        for (weight, voter) in voters {
            let open_rows = undecided.iter().map(|&row| rows.get(row));
            voter.vote(open_rows, n_classes, workspace.query(), &mut votes);
            add_log_votes(&mut scores, weight, &votes);
            weight_left -= weight;
            let needed_lead = weight_left * log_vote(1.0) + MARGIN * (1.0 + total_weight);
            let greatest_lead = lead_of_offsets + (total_weight - weight_left) * log_vote(1.0);
            if needed_lead > greatest_lead {
                continue;
            }
            let mut kept = 0;
            for place in 0..undecided.len() {
                let own = place * n_classes..(place + 1) * n_classes;
                if lead(&scores[own.clone()]) > needed_lead {
                    classes[undecided[place]] = argmax(&scores[own]);
                } else {
                    undecided[kept] = undecided[place];
                    scores.copy_within(own, kept * n_classes);
                    kept += 1;
                }
            }
            undecided.truncate(kept);
            scores.truncate(kept * n_classes);
        }
        undecided
    }

    /// Each voter with its weight before any pooling is learned.
    fn weighted_voters(&self) -> impl Iterator<Item = (f64, &Member)> {
        self.spec.voters.iter().map(|spec| spec.weight).zip(&self.voters)
    }

    pub(super) fn weighted_mean(&self, mut value: impl FnMut(&Member) -> f64) -> f64 {
        let total: f64 = self.weighted_voters().map(|(weight, voter)| weight * value(voter)).sum();
        let total_weight: f64 = self.weighted_voters().map(|(weight, _)| weight).sum();
        total / total_weight
    }

    fn mean_probabilities(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) {
        let mut vote = vec![0.0; evidence.len()];
        evidence.fill(0.0);
        for (weight, voter) in self.weighted_voters() {
            voter.probabilities(x, query, &mut vote);
            for (total, share) in evidence.iter_mut().zip(&vote) {
                *total += weight * share;
            }
        }
        normalise(evidence);
    }
}

impl Answers for Ensemble {
    fn probabilities(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize {
        if let Some(pooling) = &self.pooling {
            let log_votes = self.log_votes(Rows::of(x, x.len()), evidence.len(), query);
            pooling.probabilities(&log_votes, evidence);
            self.last_votes.keep(x, log_votes);
        } else {
            self.mean_probabilities(x, query, evidence);
        }
        argmax(evidence)
    }

    fn all_probabilities(&self, rows: Rows, workspace: &mut Workspace, out: &mut [f64]) {
        let n_classes = workspace.evidence.len();
        let Some(pooling) = self.pooling.as_ref().filter(|_| rows.count() > 1) else {
            for (x, out) in rows.iter().zip(out.chunks_exact_mut(n_classes)) {
                self.probabilities(x, workspace.query(), out);
            }
            return;
        };
        let of_all_rows = self.log_votes(rows, n_classes, workspace.query());
        for (row, out) in out.chunks_exact_mut(n_classes).enumerate() {
            let kinds = of_all_rows.chunks_exact(n_classes).skip(row).step_by(rows.count());
            let log_votes: Vec<f64> = kinds.flatten().copied().collect();
            pooling.probabilities(&log_votes, out);
        }
    }

    fn predict(&self, rows: Rows, workspace: &mut Workspace, classes: &mut [usize]) {
        let undecided = match &self.pooling {
            Some(pooling) if rows.count() > 1 && !self.goes_by_nearness() => {
                self.decide_early(pooling, rows, workspace, classes)
            }
            _ => (0..rows.count()).collect(),
        };
        let Workspace { queries: [query, ..], evidence } = workspace;
        for row in undecided {
            classes[row] = self.probabilities(rows.get(row), query, evidence);
        }
    }

    /// Abstains when most of the weight does.
    fn recognise(&self, row: NoveltyInput, workspace: &mut Workspace) -> Option<usize> {
        let answering =
            self.weighted_mean(|voter| f64::from(voter.recognise(row, workspace).is_some()));
        (answering >= 0.5 - MARGIN).then(|| self.predict_one(row.clipped, workspace))
    }

    /// Only the voters have categories.
    fn strongest(&self, _x: &[f64], _query: &mut Query, _filter: CategoryFilter) -> Option<usize> {
        None
    }
}
