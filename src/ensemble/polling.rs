//! How an ensemble answers. Each voter takes many rows in turn, while it is in the cache.

use std::sync::Mutex;

use super::pool::{Pool, add_supports, support};
use super::{Member, Voting};
use crate::art::network::{Admit, Answers, NoveltyInput, Workspace};
use crate::data::rows::Rows;
use crate::geometry::Query;
use crate::numeric::{argmax, greater, lesser, normalise};

/// Far more than the order of summation can change a class's score by, for each unit of say.
const MARGIN: f64 = 1e-9;
/// Asking any voter costs about as much as so many numbers in its categories do.
const OVERHEAD: usize = 20_000;

/// The row that was last answered and its supports, since a stream learns that row next.
/// Whatever changes a voter must clear it, as a copy does.
#[derive(Default)]
pub(super) struct LastAnswer(Mutex<(Vec<f64>, Vec<f64>)>);

impl Clone for LastAnswer {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl LastAnswer {
    fn keep(&self, x: &[f64], supports: Vec<f64>) {
        if let Ok(mut last) = self.0.try_lock() {
            x.clone_into(&mut last.0);
            last.1 = supports;
        }
    }

    pub fn take(&mut self, x: &[f64]) -> Option<Vec<f64>> {
        let (row, supports) = self.0.get_mut().ok()?;
        Some(std::mem::take(supports)).filter(|supports| !supports.is_empty() && row == x)
    }
}

/// How far the highest score is above the next.
fn lead(scores: &[f64]) -> f64 {
    let (first, second) = scores.iter().fold((f64::MIN, f64::MIN), |(first, second), &score| {
        (greater(first, score), greater(second, lesser(first, score)))
    });
    first - second
}

impl Voting {
    /// The pool's F: kind by kind, then row by row, then class by class.
    pub(super) fn supports(&self, rows: Rows, n_classes: usize, query: &mut Query) -> Vec<f64> {
        let mut votes = vec![0.0; rows.count() * n_classes];
        let mut supports = vec![0.0; self.crew.n_kinds() * votes.len()];
        for (seat, voter) in self.crew.seats.iter().zip(&self.voters) {
            voter.vote(rows.iter(), n_classes, query, &mut votes);
            add_supports(&mut supports[seat.kind * votes.len()..], seat.weight, &votes);
        }
        supports
    }

    /// Gives each row its class as soon as the voters that are left could not change it. Returns
    /// the rows that are too close to call.
    fn settle_early(
        &self,
        pool: &Pool,
        rows: Rows,
        workspace: &mut Workspace,
        classes: &mut [usize],
    ) -> Vec<usize> {
        let mut voters: Vec<_> = self.says().zip(&self.voters).filter(|it| it.0 > 0.0).collect();
        let worth =
            |(say, voter): &(f64, &Member)| say / (voter.network.numbers() + OVERHEAD) as f64;
        voters.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        let (n_classes, all): (_, f64) =
            (workspace.evidence.len(), voters.iter().map(|it| it.0).sum());
        pool.scores(&[], &mut workspace.evidence);
        let (mut open, mut scores): (Vec<_>, _) =
            ((0..rows.count()).collect(), workspace.evidence.repeat(rows.count()));
        let (mut votes, mut left, head_start) =
            (vec![0.0; scores.len()], all, lead(&workspace.evidence));
        for (say, voter) in voters {
            voter.vote(
                open.iter().map(|&row| rows.get(row)),
                n_classes,
                workspace.query(),
                &mut votes,
            );
            add_supports(&mut scores, say, &votes);
            left -= say;
            let needed = left * support(1.0) + MARGIN * (1.0 + all);
            if needed > head_start + (all - left) * support(1.0) {
                continue;
            }
            let mut kept = 0;
            for place in 0..open.len() {
                let own = place * n_classes..(place + 1) * n_classes;
                if lead(&scores[own.clone()]) > needed {
                    classes[open[place]] = argmax(&scores[own]);
                } else {
                    open[kept] = open[place];
                    scores.copy_within(own, kept * n_classes);
                    kept += 1;
                }
            }
            open.truncate(kept);
            scores.truncate(kept * n_classes);
        }
        open
    }

    fn weighted(&self) -> impl Iterator<Item = (f64, &Member)> {
        self.crew.seats.iter().map(|seat| seat.weight).zip(&self.voters)
    }

    pub(super) fn weighted_mean(&self, mut value: impl FnMut(&Member) -> f64) -> f64 {
        let total: f64 = self.weighted().map(|(weight, voter)| weight * value(voter)).sum();
        total / self.weighted().map(|(weight, _)| weight).sum::<f64>()
    }
}

impl Answers for Voting {
    fn probabilities(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize {
        if let Some(pool) = &self.pool {
            let supports = self.supports(Rows::of(x, x.len()), evidence.len(), query);
            pool.probabilities(&supports, evidence);
            self.last_answer.keep(x, supports);
            return argmax(evidence);
        }
        let mut ballot = vec![0.0; evidence.len()];
        evidence.fill(0.0);
        for (weight, voter) in self.weighted() {
            voter.probabilities(x, query, &mut ballot);
            evidence.iter_mut().zip(&ballot).for_each(|(total, share)| *total += weight * share);
        }
        normalise(evidence);
        argmax(evidence)
    }

    fn all_probabilities(&self, rows: Rows, workspace: &mut Workspace, out: &mut [f64]) {
        let (n_classes, out) =
            (workspace.evidence.len(), out.chunks_exact_mut(workspace.evidence.len()));
        let Some(pool) = self.pool.as_ref().filter(|_| rows.count() > 1) else {
            return rows
                .iter()
                .zip(out)
                .for_each(|(x, out)| _ = self.probabilities(x, workspace.query(), out));
        };
        let all = self.supports(rows, n_classes, workspace.query());
        for (row, out) in out.enumerate() {
            let kinds = all.chunks_exact(n_classes).skip(row).step_by(rows.count());
            pool.probabilities(&kinds.flatten().copied().collect::<Vec<_>>(), out);
        }
    }

    fn predict(&self, rows: Rows, workspace: &mut Workspace, classes: &mut [usize]) {
        let unsettled = match &self.pool {
            Some(pool) if rows.count() > 1 => self.settle_early(pool, rows, workspace, classes),
            _ => (0..rows.count()).collect(),
        };
        for row in unsettled {
            classes[row] = self.probabilities(
                rows.get(row),
                &mut workspace.queries[0],
                &mut workspace.evidence,
            );
        }
    }

    /// Abstains when most of the weight does.
    fn recognise(&self, probe: NoveltyInput, workspace: &mut Workspace) -> Option<usize> {
        let answering =
            self.weighted_mean(|voter| f64::from(voter.recognise(probe, workspace).is_some()));
        (answering >= 0.5 - 1e-9).then(|| self.predict_one(probe.clipped, workspace))
    }

    /// Only the voters have categories.
    fn strongest(&self, _x: &[f64], _query: &mut Query, _admit: Admit) -> Option<usize> {
        None
    }
}
