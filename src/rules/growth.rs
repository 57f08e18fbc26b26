//! Drafting the rules one after another, each on the rows that no earlier one covers.
//!
//! A rule grows towards a box: it takes the best cut that keeps the box's centre, again and again.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::RuleArtmap;
use super::grid::{Cut, Grid, Tally};
use super::pairs::Pairs;
use crate::error::Result;
use crate::support::monitor::Monitor;

/// How many boxes compete for each place in the list.
const CANDIDATES: usize = 80;

/// Among so many pairs, chance alone gains a few times the price of a cut.
const PAIR_PRICE: f64 = 3.0;

pub(super) type Draft = Vec<Cut>;

pub(super) fn draft_list(
    params: &RuleArtmap,
    grid: &Grid,
    boxes: &[Vec<usize>],
    pairs: &Pairs,
    monitor: &mut Monitor,
) -> Result<Vec<Draft>> {
    let (mut drafts, mut is_open) = (Vec::new(), vec![true; grid.classes.len()]);
    while drafts.len() < params.max_rules {
        let mut best = (0.0, Draft::new());
        for (class, centres) in candidates(grid, boxes, &is_open) {
            let open = (0..is_open.len()).filter(|&row| is_open[row]);
            let rows: Vec<_> =
                open.map(|row| (row, f64::from(grid.classes[row] == class))).collect();
            let all = tally(&rows);
            let growth =
                Growth { grid, max_conditions: params.max_conditions, prior: all.sum / all.rows };
            let centres: Vec<&[u16]> = centres.iter().map(|centre| &centre[..]).collect();
            growth.extend(&[], &rows, centres.clone(), &mut best, monitor)?;
            if params.max_conditions > 1
                && let Some(pair) = pairs.best(grid, &is_open, class, |kept| growth.worth(kept))
            {
                growth.extend_pair(pair, &rows, centres, &mut best, monitor)?;
            }
        }
        if best.1.is_empty() {
            break;
        }
        is_open
            .iter_mut()
            .enumerate()
            .for_each(|(row, is_open)| *is_open &= !grid.passes(&best.1, row));
        drafts.push(best.1);
    }
    Ok(drafts)
}

/// The centres of the boxes with the most open rows, by class. The classes take turns.
fn candidates(
    grid: &Grid,
    boxes: &[Vec<usize>],
    is_open: &[bool],
) -> BTreeMap<usize, Vec<Vec<u16>>> {
    let open = |rows: &Vec<usize>| rows.iter().copied().filter(|&row| is_open[row]).collect();
    let mut boxes: Vec<Vec<usize>> =
        boxes.iter().map(open).filter(|rows: &Vec<_>| !rows.is_empty()).collect();
    boxes.sort_by_key(|rows| Reverse(rows.len()));
    let mut turns = vec![0; grid.n_classes];
    boxes.sort_by_cached_key(|rows| {
        turns[grid.classes[rows[0]]] += 1;
        turns[grid.classes[rows[0]]]
    });
    let mut centres = BTreeMap::<_, Vec<_>>::new();
    for rows in boxes.iter().take(CANDIDATES) {
        centres.entry(grid.classes[rows[0]]).or_default().push(grid.centre(rows));
    }
    centres
}

pub(super) fn tally(rows: &[(usize, f64)]) -> Tally {
    Tally { rows: rows.len() as f64, sum: rows.iter().map(|row| row.1).sum() }
}

/// The search for one class's rule. A row's value is 1 if it has the class, and else 0.
struct Growth<'a> {
    grid: &'a Grid,
    max_conditions: usize,
    /// The class's share of the open rows.
    prior: f64,
}

impl Growth<'_> {
    /// The gain in log likelihood among the kept rows, times their purity.
    fn worth(&self, Tally { rows, sum }: Tally) -> f64 {
        let purity = sum / rows;
        if purity <= self.prior {
            return 0.0;
        }
        let others = if sum < rows {
            (rows - sum) * libm::log((1.0 - purity) / (1.0 - self.prior))
        } else {
            0.0
        };
        (sum * libm::log(purity / self.prior) + others) * purity
    }

    /// Moves each of two coarse cuts to its best place given the other, and goes on from there.
    fn extend_pair(
        &self,
        mut pair: [Cut; 2],
        rows: &[(usize, f64)],
        mut centres: Vec<&[u16]>,
        best: &mut (f64, Draft),
        monitor: &mut Monitor,
    ) -> Result<()> {
        let kept = |cuts: &[Cut]| -> Vec<_> {
            rows.iter().copied().filter(|row| self.grid.passes(cuts, row.0)).collect()
        };
        let price = PAIR_PRICE * self.grid.price;
        let alone = pair.map(|cut| self.worth(tally(&kept(&[cut]))));
        if self.worth(tally(&kept(&pair))) < 2.0 * (alone[0] + alone[1]) + price {
            // One cut after the other finds these as well.
            return Ok(());
        }
        for moved in [0, 1] {
            let cuts =
                self.grid.best_cuts(&kept(&[pair[1 - moved]]), |it| self.worth(it), monitor)?;
            match cuts.iter().find(|(_, cut)| cut.column == pair[moved].column) {
                Some(&(_, cut)) => pair[moved] = cut,
                None => return Ok(()),
            }
        }
        centres.retain(|centre| pair.iter().all(|cut| cut.keeps(centre[cut.column])));
        self.extend(&pair, &kept(&pair), centres, best, monitor)
    }

    /// Adds a cut to `draft`, which keeps `rows`, for each of the centres. Those that choose the
    /// same cut go on together.
    fn extend(
        &self,
        draft: &[Cut],
        rows: &[(usize, f64)],
        centres: Vec<&[u16]>,
        best: &mut (f64, Draft),
        monitor: &mut Monitor,
    ) -> Result<()> {
        let worth = self.worth(tally(rows));
        let score = worth - self.grid.price_of(draft);
        if score > best.0 {
            *best = (score, draft.to_vec());
        }
        if draft.len() == self.max_conditions {
            return Ok(());
        }
        let cuts = self.grid.best_cuts(rows, |kept| self.worth(kept), monitor)?;
        let gaining = &cuts[..cuts.partition_point(|cut| cut.0 > worth)];
        let mut groups = BTreeMap::<Cut, Vec<_>>::new();
        for centre in centres {
            if let Some(&(_, cut)) = gaining.iter().find(|(_, cut)| cut.keeps(centre[cut.column])) {
                groups.entry(cut).or_default().push(centre);
            }
        }
        groups.into_iter().try_for_each(|(cut, centres)| {
            let kept: Vec<_> =
                rows.iter().copied().filter(|row| self.grid.passes(&[cut], row.0)).collect();
            self.extend(&[draft, &[cut]].concat(), &kept, centres, best, monitor)
        })
    }
}
