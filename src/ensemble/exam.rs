//! The answers that voters give for rows just before they learn them.

use std::sync::{Mutex, PoisonError};

use super::pool::add_supports;
use crate::art::network::{FitObserver, Network, TrainingSet};
use crate::geometry::Query;
use crate::numeric::random::draw;

const MOST_ROWS: usize = 4000;
/// With many classes or kinds, there are fewer rows.
const MOST_NUMBERS: usize = 1 << 24;
/// Sums are kept in whole numbers of this, so that the order in which threads add cannot matter.
const GRAIN: f64 = 1.0 / (1u64 << 40) as f64;

/// The place of a row that is not asked.
const UNASKED: u16 = u16::MAX;

pub(super) struct Exam {
    /// The rows that are asked, in rising order.
    rows: Vec<usize>,
    /// For each of all the rows, its place among those.
    places: Vec<u16>,
    n_kinds: usize,
    n_classes: usize,
    /// For each row and kind: the summed support of each class, then how many have answered.
    sums: Mutex<Vec<u64>>,
}

impl Exam {
    pub fn new(data: TrainingSet, n_kinds: usize, n_classes: usize, seed: u64) -> Self {
        let count = MOST_ROWS.min(MOST_NUMBERS / (n_kinds * n_kinds * n_classes));
        let (mut rows, mut places) =
            (draw(data.classes.len(), count, seed), vec![UNASKED; data.classes.len()]);
        rows.sort_unstable();
        rows.iter().zip(0..).for_each(|(&row, place)| places[row] = place);
        let sums = Mutex::new(vec![0; rows.len() * n_kinds * (n_classes + 1)]);
        Self { rows, places, n_kinds, n_classes, sums }
    }

    /// A voter that will learn `data`. It is not asked about the first row of a class.
    pub fn candidate(&self, data: TrainingSet) -> VoterAnswers<'_> {
        let (mut is_met, mut is_excused) =
            (vec![false; self.n_classes], vec![false; self.rows.len()]);
        let is_first = |row: &&usize| !std::mem::replace(&mut is_met[data.classes[**row]], true);
        for &row in data.order.iter().filter(is_first).take(self.n_classes) {
            is_excused.get_mut(usize::from(self.places[row])).into_iter().for_each(|it| *it = true);
        }
        VoterAnswers {
            exam: self,
            is_excused,
            query: Query::default(),
            answered: Vec::new(),
            votes: Vec::new(),
        }
    }

    /// Takes in the answers of a voter of this `kind`.
    pub fn collect(&self, kind: usize, VoterAnswers { answered, votes, .. }: VoterAnswers) {
        let mut supports = vec![0.0; votes.len()];
        add_supports(&mut supports, 1.0 / GRAIN, &votes);
        let mut sums = self.sums.lock().unwrap_or_else(PoisonError::into_inner);
        for (place, supports) in answered.into_iter().zip(supports.chunks_exact(self.n_classes)) {
            let sums = &mut sums[(place * self.n_kinds + kind) * (self.n_classes + 1)..];
            sums.iter_mut().zip(supports).for_each(|(sum, &support)| *sum += support as i64 as u64);
            sums[self.n_classes] += 1;
        }
    }

    /// F and the row, for each row that every kind has answered.
    pub fn into_results(self) -> Vec<(Vec<f64>, usize)> {
        let (sums, width) =
            (self.sums.into_inner().unwrap_or_else(PoisonError::into_inner), self.n_classes + 1);
        let means = |kind: &[u64]| {
            let (&voters, sums) = kind.split_last()?;
            (voters > 0).then(|| {
                sums.iter().map(|&sum| sum as f64 * GRAIN / voters as f64).collect::<Vec<_>>()
            })
        };
        let result = |(sums, row): (&[u64], usize)| {
            Some((sums.chunks_exact(width).map(means).collect::<Option<Vec<_>>>()?.concat(), row))
        };
        sums.chunks_exact(self.n_kinds * width).zip(self.rows).filter_map(result).collect()
    }
}

pub(super) struct VoterAnswers<'a> {
    exam: &'a Exam,
    is_excused: Vec<bool>,
    query: Query,
    /// The places of the rows that it has answered, and its probabilities for each.
    answered: Vec<usize>,
    votes: Vec<f64>,
}

impl FitObserver for VoterAnswers<'_> {
    fn asks(&self, row: usize) -> bool {
        self.is_excused.get(usize::from(self.exam.places[row])) == Some(&false)
    }

    fn hear(&mut self, row: usize, x: &[f64], network: &dyn Network) {
        let start = self.votes.len();
        self.votes.resize(start + self.exam.n_classes, 0.0);
        network.answers().probabilities(x, &mut self.query, &mut self.votes[start..]);
        self.answered.push(self.exam.places[row].into());
    }
}
