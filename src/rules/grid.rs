//! The searched rows with each column in bins, and the best ways to cut some of them.

use super::Examples;
use super::condition::{Condition, OTHER_BIT, Test, level_bit, threshold_between};
use crate::data::format::Format;
use crate::encode::{Encoder, FEW_LEVELS};
use crate::error::Result;
use crate::support::monitor::Monitor;

/// A column of numbers is cut in at most this many places.
const MOST_BOUNDS: usize = 1000;
/// A condition must gain this times the logarithm of how many there are to choose from.
const PRICE: f64 = 0.4;
/// What a further level in a set costs to read, as a share of that.
const FURTHER_LEVEL: f64 = 0.1;
/// A column of many levels with no more weight than this has not been shown to tell anything.
const USELESS_WEIGHT: f64 = 0.02;
/// The bin of a missing value. Those of numbers and of levels follow.
const MISSING: u16 = 0;

struct Column {
    /// The bin of each searched row.
    bins: Vec<u16>,
    /// Between the bins of numbers. `None` is a column of levels.
    bounds: Option<Vec<f64>>,
    /// The bins that any searched row is in, for a column of levels.
    n_levels: u32,
}

/// A [`Condition`] on bins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cut {
    pub column: usize,
    bins: Bins,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Bins {
    /// From the first to the last, and perhaps the missing values.
    Run(u16, u16, bool),
    /// A bit for each.
    Set(u32),
}

impl Cut {
    #[inline]
    pub fn keeps(&self, bin: u16) -> bool {
        match self.bins {
            Bins::Run(first, last, takes_gaps) => {
                (first..=last).contains(&bin) | (takes_gaps & (bin == MISSING))
            }
            Bins::Set(bits) => bits >> bin & 1 == 1,
        }
    }
}

/// Some rows, and the sum of a value over them.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub rows: f64,
    pub sum: f64,
}

impl std::ops::Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { rows: self.rows + other.rows, sum: self.sum + other.sum }
    }
}

impl std::ops::Sub for Tally {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { rows: self.rows - other.rows, sum: self.sum - other.sum }
    }
}

pub(super) struct Grid {
    columns: Vec<Column>,
    pub classes: Vec<usize>,
    pub n_classes: usize,
    /// What a plain condition must gain.
    pub price: f64,
}

impl Grid {
    pub fn new(examples: Examples, encoder: &Encoder, monitor: &mut Monitor) -> Result<Self> {
        let Examples { rows, searched, n_classes, .. } = examples;
        let (mut columns, mut choices) = (Vec::new(), 1);
        for column in 0..rows.width() {
            let levels = encoder.levels(column);
            let bounds = levels
                .is_none()
                .then(|| bounds(rows.present(column).collect(), encoder.format(column)));
            let weight = examples.weights[column];
            let has_many = levels.is_some_and(|levels| levels.len() > FEW_LEVELS);
            let is_unused =
                weight == 0.0 || (has_many && encoder.learns_weights() && weight <= USELESS_WEIGHT);
            let bin = |value: f64| match &bounds {
                _ if value.is_nan() || is_unused => MISSING,
                Some(bounds) => 1 + bounds.partition_point(|&bound| bound < value) as u16,
                None => 1 + level_bit(value) as u16,
            };
            let bins: Vec<u16> = searched.iter().map(|&row| bin(rows.get(row)[column])).collect();
            choices += bounds.as_ref().map_or(0, Vec::len) + levels.map_or(0, <[_]>::len);
            let filled =
                bins.iter().filter(|_| bounds.is_none()).fold(0u32, |set, bin| set | 1 << bin);
            columns.push(Column { bins, bounds, n_levels: filled.count_ones() });
            monitor.advance(0)?;
        }
        let classes = searched.iter().map(|&row| examples.classes[row]).collect();
        Ok(Self { columns, classes, n_classes, price: PRICE * libm::log(choices as f64) })
    }

    /// What some cuts must gain. Among many sets of levels, chance alone makes one look good.
    pub fn price_of(&self, cuts: &[Cut]) -> f64 {
        let price = |cut: &Cut| {
            let Bins::Set(bits) = cut.bins else { return self.price };
            let n_levels = f64::from(self.columns[cut.column].n_levels);
            let listed = bits.count_ones().min(bits.count_zeros());
            // The logarithm of the ways to go from k levels to one more.
            let choice = |k: f64| libm::log(((n_levels - k) / (k + 1.0)).max(1.0));
            let further = (1..listed).map(|k| FURTHER_LEVEL * self.price + choice(k.into()));
            self.price + choice(0.0) / 2.0 + further.sum::<f64>()
        };
        cuts.iter().map(price).sum()
    }

    #[inline]
    pub fn passes(&self, cuts: &[Cut], row: usize) -> bool {
        cuts.iter().all(|cut| cut.keeps(self.columns[cut.column].bins[row]))
    }

    /// For each column, the median bin of some rows.
    pub fn centre(&self, rows: &[usize]) -> Vec<u16> {
        let median = |column: &Column| {
            let mut bins: Vec<u16> = rows.iter().map(|&row| column.bins[row]).collect();
            *bins.select_nth_unstable(rows.len() / 2).1
        };
        self.columns.iter().map(median).collect()
    }

    /// Coarse cuts of a column, each with its opposite: at the median and the quartiles, or of each
    /// level from the commonest on.
    pub fn splits(&self, column: usize) -> Vec<[Cut; 2]> {
        let Column { bins, bounds, .. } = &self.columns[column];
        let mut sorted = bins.clone();
        sorted.sort_unstable();
        let mut splits = Vec::new();
        if let Some(bounds) = bounds {
            let last = bounds.len() as u16 + 1;
            let present = &sorted[sorted.partition_point(|&bin| bin == MISSING)..];
            for quartile in [2, 1, 3].into_iter().filter(|_| !present.is_empty() && last > 1) {
                let bin = present[quartile * (present.len() - 1) / 4].min(last - 1);
                let split = [Bins::Run(1, bin, false), Bins::Run(bin + 1, last, true)];
                if !splits.contains(&split) {
                    splits.push(split);
                }
            }
            if present.len() < sorted.len() && !present.is_empty() {
                splits.push([Bins::Run(1, 0, true), Bins::Run(1, last, false)]);
            }
        } else {
            let mut levels: Vec<&[u16]> = sorted.chunk_by(|a, b| a == b).collect();
            levels.sort_by_key(|rows| std::cmp::Reverse(rows.len()));
            // The last level is what all the others leave.
            levels.pop();
            let bits = levels.iter().map(|rows| 1 << rows[0]);
            splits.extend(bits.map(|bit: u32| [Bins::Set(bit), Bins::Set(!bit)]));
        }
        splits.into_iter().map(|split| split.map(|bins| Cut { column, bins })).collect()
    }

    /// The best cut of each kind in each column, best first, for `rows` with their values. Each is
    /// scored by the `worth` of what it keeps, less its price.
    pub fn best_cuts(
        &self,
        rows: &[(usize, f64)],
        worth: impl Fn(Tally) -> f64,
        monitor: &mut Monitor,
    ) -> Result<Vec<(f64, Cut)>> {
        let (mut found, mut tallies) = (Vec::new(), Vec::new());
        for (column, Column { bins, bounds, .. }) in self.columns.iter().enumerate() {
            tallies.clear();
            tallies.resize(2 + bounds.as_ref().map_or(OTHER_BIT, Vec::len), Tally::default());
            for &(row, sum) in rows {
                let tally = &mut tallies[usize::from(bins[row])];
                *tally = *tally + Tally { rows: 1.0, sum };
            }
            let score = |bins: Bins, kept: Tally| {
                let cut = Cut { column, bins };
                let is_proper = 0.0 < kept.rows && kept.rows < rows.len() as f64;
                is_proper.then(|| (worth(kept) - self.price_of(&[cut]), cut))
            };
            if bounds.is_some() {
                cut_numbers(&tallies, score, &mut found)
            } else {
                cut_levels(&tallies, score, &mut found)
            }
            monitor.tick_unseen()?;
        }
        found.sort_by(|a: &(f64, Cut), b| b.0.total_cmp(&a.0));
        Ok(found)
    }

    /// A rule's conditions, with those on one column side by side.
    pub fn conditions(&self, cuts: &[Cut]) -> Vec<Condition> {
        let mut sorted = cuts.to_vec();
        sorted.sort_by_key(|cut| {
            (cuts.iter().position(|other| other.column == cut.column), std::cmp::Reverse(cut.bins))
        });
        let condition = |Cut { column, bins }| {
            let bounds = self.columns[column].bounds.as_deref().unwrap_or_default();
            let (test, takes_gaps) = match bins {
                Bins::Set(bits) => (Test::Among(bits >> 1), bits & 1 == 1),
                Bins::Run(first @ 2.., _, missing) => {
                    (Test::Above(bounds[usize::from(first) - 2]), missing)
                }
                Bins::Run(_, 0, missing) => (Test::Any(false), missing),
                Bins::Run(_, last, missing) => (
                    bounds
                        .get(usize::from(last) - 1)
                        .map_or(Test::Any(true), |&it| Test::AtMost(it)),
                    missing,
                ),
            };
            Condition { column, test, takes_gaps }
        };
        sorted.into_iter().map(condition).collect()
    }
}

/// Short numbers between a column's values, at most one in each thousandth of its rows.
fn bounds(mut values: Vec<f64>, format: &Format) -> Vec<f64> {
    values.sort_unstable_by(f64::total_cmp);
    let steps: Vec<usize> = (1..values.len()).filter(|&at| values[at - 1] < values[at]).collect();
    let stride = if steps.len() > MOST_BOUNDS { values.len().div_ceil(MOST_BOUNDS) } else { 1 };
    let spaced = steps.chunk_by(|a, b| a / stride == b / stride).map(|close| close[0]);
    spaced.map(|at| threshold_between(values[at - 1], values[at], format)).collect()
}

type Scored = Option<(f64, Cut)>;

fn better(best: Scored, next: Scored) -> Scored {
    if next.map(|it| it.0) > best.map(|it| it.0) { next } else { best }
}

/// Finds the best cut that keeps the low numbers, and the best that keeps the high ones, each
/// with and without the missing values.
fn cut_numbers(
    tallies: &[Tally],
    score: impl Fn(Bins, Tally) -> Scored,
    found: &mut Vec<(f64, Cut)>,
) {
    let (missing, last) = (tallies[usize::from(MISSING)], tallies.len() as u16 - 1);
    let filled: Vec<u16> = (1..=last).filter(|&bin| tallies[usize::from(bin)].rows > 0.0).collect();
    for takes_gaps in [false, true].into_iter().filter(|&takes| !takes || missing.rows > 0.0) {
        let start = if takes_gaps { missing } else { Tally::default() };
        let (mut low, mut high, mut best_low, mut best_high) = (start, start, None, None);
        // Each cut lies halfway across the bins that these rows leave empty.
        for (rising, falling) in filled.windows(2).zip(filled.windows(2).rev()) {
            (low, high) =
                (low + tallies[usize::from(rising[0])], high + tallies[usize::from(falling[1])]);
            best_low = better(
                best_low,
                score(Bins::Run(1, (rising[0] + rising[1] - 1) / 2, takes_gaps), low),
            );
            best_high = better(
                best_high,
                score(Bins::Run((falling[0] + falling[1]).div_ceil(2), last, takes_gaps), high),
            );
        }
        found.extend(best_low.into_iter().chain(best_high));
    }
    let present = tallies[1..].iter().fold(Tally::default(), |all, &tally| all + tally);
    found.extend(
        score(Bins::Run(1, 0, true), missing)
            .into_iter()
            .chain(score(Bins::Run(1, last, false), present)),
    );
}

/// Scores each level alone, and finds the best set, which has those with the highest means.
fn cut_levels(
    tallies: &[Tally],
    score: impl Fn(Bins, Tally) -> Scored,
    found: &mut Vec<(f64, Cut)>,
) {
    let mut filled: Vec<usize> =
        (0..tallies.len()).filter(|&bin| tallies[bin].rows > 0.0).collect();
    let mean = |bin: usize| tallies[bin].sum / tallies[bin].rows;
    filled.sort_by(|&a, &b| mean(b).total_cmp(&mean(a)));
    let all: u32 = filled.iter().map(|bin| 1 << bin).sum();
    // A set is printed by what it has or by what it lacks. Levels that these rows lack go to the
    // side that is not printed, as do those that the model does not know.
    let set = |kept: u32| {
        let (dropped, other) = (all & !kept, 2 << OTHER_BIT);
        let is_shorter = dropped.count_ones() < kept.count_ones() && dropped & other == 0;
        Bins::Set(if is_shorter || kept & other != 0 { !dropped } else { kept })
    };
    let (mut bits, mut kept, mut best) = (0, Tally::default(), None);
    for &bin in &filled {
        (bits, kept) = (bits | 1 << bin, kept + tallies[bin]);
        best = better(best, score(set(bits), kept));
        found.extend(score(set(1 << bin), tallies[bin]));
    }
    found.extend(best);
}
