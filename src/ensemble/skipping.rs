//! Making voters differ where the rows have only one order: a quarter of them pass over each row.

use smallvec::{SmallVec, smallvec};

use super::quota::Quota;
use crate::art::network::{FitObserver, Network};
use crate::art::training::TrainingSet;
use crate::numeric::random::{shuffle, splitmix64};

/// One voter in this many passes over each row.
const VOTERS_PER_SKIP: usize = 4;
/// No voter skips the first rows of a class, which it could not do without.
const UNSKIPPED_ROWS: u64 = 32;

/// For each voter, whether it passes over a row.
pub(super) type SkipFlags = SmallVec<[bool; 64]>;

/// The flags for a row that comes after `earlier` others of its class.
pub(super) fn skip_flags(n_voters: usize, earlier: u64, seed: u64) -> SkipFlags {
    let mut skips = smallvec![false; n_voters];
    if earlier >= UNSKIPPED_ROWS {
        skips[..n_voters / VOTERS_PER_SKIP].fill(true);
        shuffle(&mut skips, splitmix64(!seed, earlier));
    }
    skips
}

/// For each voter, the rows that it would pass over if `data` came as a stream.
pub(super) fn skipped_rows(n_voters: usize, data: TrainingSet, seed: u64) -> Vec<Vec<bool>> {
    let mut skipped = vec![vec![false; data.classes.len()]; n_voters];
    let mut class_rows = vec![0; data.classes.iter().max().map_or(0, |class| class + 1)];
    for &row in data.order {
        let earlier = &mut class_rows[data.classes[row]];
        for (rows, is_skipped) in skipped.iter_mut().zip(skip_flags(n_voters, *earlier, seed)) {
            rows[row] = is_skipped;
        }
        *earlier += 1;
    }
    skipped
}

/// Has a voter pass over some rows in `fit`, and passes its answers on to another observer.
pub(super) struct SkipMaskObserver<'a> {
    /// It may be empty, for no rows.
    pub is_skipped: &'a [bool],
    pub quota: Option<&'a Quota>,
    pub other: &'a mut dyn FitObserver,
}

impl FitObserver for SkipMaskObserver<'_> {
    fn wants(&self, row: usize) -> bool {
        self.other.wants(row)
    }

    fn observe(&mut self, row: usize, x: &[f64], network: &dyn Network) {
        self.other.observe(row, x, network);
    }

    fn skips(&self, row: usize, network: &dyn Network) -> bool {
        self.is_skipped.get(row) == Some(&true)
            || self.quota.is_some_and(|it| it.excludes(row, network))
    }
}
