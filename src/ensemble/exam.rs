//! The answers that voters give for rows just before they learn them.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use super::pool::support;
use crate::art::network::{Network, TrainingSet, Witness};
use crate::geometry::Query;
use crate::numeric::random::draw;

const MOST_ROWS: usize = 4000;
/// With many classes or kinds, there are fewer rows.
const MOST_NUMBERS: usize = 1 << 24;
/// Sums are kept in whole numbers of this, so that the order in which threads add cannot matter.
const GRAIN: f64 = 1.0 / (1u64 << 40) as f64;

pub(super) struct Exam {
    /// The rows that are asked, in rising order.
    rows: Vec<usize>,
    n_kinds: usize,
    n_classes: usize,
    /// For each row and kind: the summed support of each class, then how many have answered.
    sums: Mutex<Vec<u64>>,
}

impl Exam {
    pub fn new(data: TrainingSet, n_kinds: usize, n_classes: usize, seed: u64) -> Self {
        let count = MOST_ROWS.min(MOST_NUMBERS / (n_kinds * n_kinds * n_classes));
        let mut rows = draw(data.classes.len(), count, seed);
        rows.sort_unstable();
        let sums = Mutex::new(vec![0; rows.len() * n_kinds * (n_classes + 1)]);
        Self { rows, n_kinds, n_classes, sums }
    }

    /// A voter that will learn `data`. It is not asked about the first row of a class.
    pub fn candidate(&self, kind: usize, data: TrainingSet) -> impl Witness + use<'_> {
        let mut is_met = vec![false; self.n_classes];
        let is_first = |row: &usize| !std::mem::replace(&mut is_met[data.classes[*row]], true);
        let excused = data.order.iter().copied().filter(is_first).collect();
        Candidate {
            exam: self,
            kind,
            excused,
            query: Query::default(),
            ballot: vec![0.0; self.n_classes],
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

struct Candidate<'a> {
    exam: &'a Exam,
    kind: usize,
    excused: BTreeSet<usize>,
    query: Query,
    ballot: Vec<f64>,
}

impl Witness for Candidate<'_> {
    fn asks(&self, row: usize) -> bool {
        self.exam.rows.binary_search(&row).is_ok() && !self.excused.contains(&row)
    }

    fn hear(&mut self, row: usize, x: &[f64], network: &dyn Network) {
        network.answers().probabilities(x, &mut self.query, &mut self.ballot);
        let Exam { rows, n_kinds, n_classes, sums } = self.exam;
        let start =
            (rows.partition_point(|&other| other < row) * n_kinds + self.kind) * (n_classes + 1);
        let mut sums = sums.lock().unwrap_or_else(PoisonError::into_inner);
        let parts = self.ballot.iter().map(|&probability| (support(probability) / GRAIN) as u64);
        sums[start..].iter_mut().zip(parts.chain([1])).for_each(|(sum, part)| *sum += part);
    }
}
