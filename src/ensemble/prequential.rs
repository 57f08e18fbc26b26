//! The votes that voters give for rows just before they learn them, from which `fit` learns the
//! pooling.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::pooling::{PoolingExample, add_log_votes};
use crate::art::network::{FitObserver, Network};
use crate::art::training::TrainingSet;
use crate::data::rows::Rows;
use crate::geometry::Query;
use crate::numeric::random::draw;

const MOST_ROWS: usize = 4000;
/// With many classes or kinds, there are fewer rows.
const MOST_NUMBERS: usize = 1 << 24;
/// Sums are kept in whole multiples of this, so that the order in which threads add cannot matter.
const RESOLUTION: f64 = 1.0 / (1u64 << 40) as f64;
/// The place of a row that is not scored.
const UNSCORED: u16 = u16::MAX;

/// What `fit` needs to learn a pooling, and the pooled answers that it finds on the way.
pub(crate) struct PoolingFit {
    pub n_classes: usize,
    /// For each of all the rows.
    pub(super) weights: Vec<f64>,
    /// The probabilities for some rows, from before the voters learned them.
    pub(super) answers: BTreeMap<usize, Vec<f64>>,
}

impl PoolingFit {
    pub fn new(n_classes: usize, rows: Rows) -> Self {
        // A lighter row comes to the voters only by chance, which is its weight.
        let mut weights: Vec<f64> =
            (0..rows.count()).map(|row| rows.weight(row).max(1.0)).collect();
        let mean = weights.iter().sum::<f64>() / weights.len() as f64;
        weights.iter_mut().for_each(|weight| *weight /= mean);
        Self { n_classes, weights, answers: BTreeMap::new() }
    }
}

pub(super) struct PrequentialVotes {
    /// The rows that are scored, in rising order.
    rows: Vec<usize>,
    /// For each of all the rows, its place among those.
    places: Vec<u16>,
    n_kinds: usize,
    n_classes: usize,
    /// For each row and kind: the summed log vote of each class, then how many have voted.
    sums: Mutex<Vec<u64>>,
}

impl PrequentialVotes {
    pub fn new(data: TrainingSet, n_kinds: usize, n_classes: usize, seed: u64) -> Self {
        let count = MOST_ROWS.min(MOST_NUMBERS / (n_kinds * n_kinds * n_classes));
        let mut rows = draw(data.classes.len(), count, seed);
        rows.sort_unstable();
        let mut places = vec![UNSCORED; data.classes.len()];
        for (place, &row) in rows.iter().enumerate() {
            places[row] = place as u16;
        }
        let sums = Mutex::new(vec![0; rows.len() * n_kinds * (n_classes + 1)]);
        Self { rows, places, n_kinds, n_classes, sums }
    }

    /// For a voter that will learn `data`. It is not asked about the first row of a class.
    pub fn recorder(&self, data: TrainingSet) -> VoteRecorder<'_> {
        let mut is_wanted = vec![true; self.rows.len()];
        for row in data.first_of_each_class().filter(|&row| self.places[row] != UNSCORED) {
            is_wanted[usize::from(self.places[row])] = false;
        }
        let query = Query::default();
        VoteRecorder { scores: self, is_wanted, query, places: Vec::new(), votes: Vec::new() }
    }

    /// Takes in the votes of a voter of this `kind`.
    pub fn add(&self, kind: usize, recorder: VoteRecorder) {
        let mut log_votes = vec![0.0; recorder.votes.len()];
        // In whole multiples of the resolution, sums do not depend on the order of the threads.
        add_log_votes(&mut log_votes, 1.0 / RESOLUTION, &recorder.votes);
        let mut sums = self.sums.lock().unwrap_or_else(PoisonError::into_inner);
        for (place, log_votes) in recorder.places.iter().zip(log_votes.chunks_exact(self.n_classes))
        {
            let sums = &mut sums[(place * self.n_kinds + kind) * (self.n_classes + 1)..];
            for (sum, &log_vote) in sums.iter_mut().zip(log_votes) {
                // It is never negative, and the signed conversion is much the faster.
                *sum += log_vote as i64 as u64;
            }
            sums[self.n_classes] += 1;
        }
    }

    /// The rows that every kind has voted on, and an example for each. `classes` and `weights` are
    /// those of all the rows.
    pub fn into_examples(
        self,
        classes: &[usize],
        weights: &[f64],
    ) -> (Vec<usize>, Vec<PoolingExample>) {
        let sums = self.sums.into_inner().unwrap_or_else(PoisonError::into_inner);
        let width = self.n_classes + 1;
        let mut rows = Vec::new();
        let mut examples = Vec::new();
        for (sums, row) in sums.chunks_exact(self.n_kinds * width).zip(self.rows) {
            let kinds = sums.chunks_exact(width).filter_map(<[u64]>::split_last);
            if kinds.clone().any(|(&n_voters, _)| n_voters == 0) {
                continue;
            }
            let mut log_votes = Vec::with_capacity(self.n_kinds * self.n_classes);
            for (&n_voters, sums) in kinds {
                log_votes.extend(sums.iter().map(|&sum| sum as f64 * RESOLUTION / n_voters as f64));
            }
            rows.push(row);
            examples.push(PoolingExample { log_votes, class: classes[row], weight: weights[row] });
        }
        (rows, examples)
    }
}

/// Collects one voter's votes during `fit`.
pub(super) struct VoteRecorder<'a> {
    scores: &'a PrequentialVotes,
    /// For each of the scored rows.
    is_wanted: Vec<bool>,
    query: Query,
    /// The places of the rows that the voter has voted on, and its probabilities for each.
    places: Vec<usize>,
    votes: Vec<f64>,
}

impl FitObserver for VoteRecorder<'_> {
    fn wants(&self, row: usize) -> bool {
        self.is_wanted.get(usize::from(self.scores.places[row])) == Some(&true)
    }

    fn observe(&mut self, row: usize, x: &[f64], network: &dyn Network) {
        let start = self.votes.len();
        self.votes.resize(start + self.scores.n_classes, 0.0);
        network.answers().probabilities(x, &mut self.query, &mut self.votes[start..]);
        let place = self.scores.places[row].into();
        self.places.push(place);
        // It will have learned a row that comes again.
        self.is_wanted[place] = false;
    }
}
