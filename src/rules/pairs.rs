//! Finding two columns that tell a class only together, so that no one cut would start a rule.

use super::grid::{Cut, Grid, Tally};

/// The most ways of parting the rows that are tried against one another.
const MOST_SPLITS: usize = 128;

/// A bit for each searched row.
struct RowSet(Vec<u64>);

impl RowSet {
    fn of(n_rows: usize, has: impl Fn(usize) -> bool) -> Self {
        let mut words = vec![0; n_rows.div_ceil(64)];
        (0..n_rows).filter(|&row| has(row)).for_each(|row| words[row / 64] |= 1 << (row % 64));
        Self(words)
    }

    fn within(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a & b).collect())
    }

    fn count_shared(&self, other: &Self) -> f64 {
        self.0.iter().zip(&other.0).map(|(a, b)| (a & b).count_ones()).sum::<u32>().into()
    }
}

/// A few coarse splits of each column. Each is a cut, its opposite, and the rows of the first.
pub(super) struct Pairs(Vec<([Cut; 2], RowSet)>);

impl Pairs {
    /// The columns take turns, the weightiest first.
    pub fn new(grid: &Grid, weights: &[f64]) -> Self {
        let mut columns: Vec<usize> = (0..weights.len()).collect();
        columns.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        let splits = columns.into_iter().take(MOST_SPLITS).map(|column| grid.splits(column));
        let mut turns: Vec<_> = splits.flat_map(|splits| splits.into_iter().enumerate()).collect();
        turns.sort_by_key(|(turn, _)| *turn);
        let with_rows = |(_, cuts): (usize, [Cut; 2])| {
            (cuts, RowSet::of(grid.classes.len(), |row| grid.passes(&cuts[..1], row)))
        };
        Self(turns.into_iter().take(MOST_SPLITS).map(with_rows).collect())
    }

    /// The two cuts whose open rows have the most `worth` for a class.
    pub fn best(
        &self,
        grid: &Grid,
        is_open: &[bool],
        class: usize,
        worth: impl Fn(Tally) -> f64,
    ) -> Option<[Cut; 2]> {
        let open = RowSet::of(is_open.len(), |row| is_open[row]);
        let wanted = RowSet::of(is_open.len(), |row| is_open[row] && grid.classes[row] == class);
        let tally = |open: &RowSet, wanted: &RowSet, rows: &RowSet| Tally {
            rows: open.count_shared(rows),
            sum: wanted.count_shared(rows),
        };
        let all = tally(&open, &wanted, &open);
        let sides: Vec<Tally> =
            self.0.iter().map(|split| tally(&open, &wanted, &split.1)).collect();
        let (mut best, mut most) = (None, 0.0);
        for (i, (first, rows)) in self.0.iter().enumerate() {
            let (open, wanted) = (open.within(rows), wanted.within(rows));
            for (j, (second, rows)) in self.0[..i].iter().enumerate() {
                let both = tally(&open, &wanted, rows);
                let cells = [
                    ([first[0], second[0]], both),
                    ([first[0], second[1]], sides[i] - both),
                    ([first[1], second[0]], sides[j] - both),
                    ([first[1], second[1]], all - sides[i] - (sides[j] - both)),
                ];
                for (cuts, cell) in cells {
                    if cuts[0].column != cuts[1].column && cell.rows > 0.0 && worth(cell) > most {
                        best = Some(cuts);
                        most = worth(cell);
                    }
                }
            }
        }
        best
    }
}
