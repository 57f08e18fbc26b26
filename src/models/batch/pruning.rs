//! Deleting the boxes that do no more than answer for one row, which may have a wrong label.

use super::{TOLERANCE, WinCounts};
use crate::art::{search::best, training::TrainingSet};
use crate::error::Result;
use crate::geometry::{Geometry, Query, hyperbox::Hyperboxes};
use crate::support::monitor::Monitor;

/// A box stays if, without it, at least so many more training rows would be answered wrongly.
const LEAST_GAIN: i64 = 2;
/// One that is right for this share of its class's rows stays for any gain, or a small class would
/// lose all its boxes.
const LARGE_SHARE: f64 = 0.1;

/// One that alone holds so many rows stays too, so that the boxes still show where the rows are.
const LEAST_HELD_ALONE: usize = 10;

/// A row's best box, and its second best if there is another.
struct Ranking {
    first: usize,
    second: Option<usize>,
    /// Whether the row lies in the first and not in the second.
    is_held_alone: bool,
}

/// The boxes that pay for themselves, and the rows that they win.
pub(crate) fn prune(
    mut boxes: Hyperboxes,
    data: TrainingSet,
    monitor: &mut Monitor,
) -> Result<(Hyperboxes, WinCounts)> {
    let mut class_rows = vec![0u64; data.classes.iter().max().map_or(0, |class| class + 1)];
    data.order.iter().for_each(|&row| class_rows[data.classes[row]] += 1);
    loop {
        let ranks = best_two(&boxes, data, monitor)?;
        let win_counts =
            WinCounts::new(data, ranks.iter().map(|rank| rank.first).collect(), boxes.len());
        let mut kept = win_counts.winners.clone();
        // Each box needs a label first, and so must win a row.
        if kept.len() == boxes.len() {
            kept = paying(&win_counts, &ranks, data, &class_rows);
        }
        if kept.len() == boxes.len() {
            return Ok((boxes, win_counts));
        }
        boxes = boxes.subset(&kept, kept.iter().map(|&j| boxes.vigilances()[j]).collect());
    }
}

fn best_two(boxes: &Hyperboxes, data: TrainingSet, monitor: &mut Monitor) -> Result<Vec<Ranking>> {
    let boxes = boxes.subset(&Vec::from_iter(0..boxes.len()), Vec::new());
    let mut ranks = Vec::with_capacity(data.order.len());
    let mut query = Query::default();
    data.for_each(monitor, |x, _| {
        boxes.present(x, &mut query);
        let best_but = |other: Option<usize>| {
            best(&boxes, &query, f64::NEG_INFINITY, |it| Some(it.index) != other).map(|it| it.index)
        };
        let first = best_but(None).unwrap_or(0);
        let second = best_but(Some(first));
        let holds = |j: usize| boxes.respond(j, &query).matched >= boxes.tightness(j) - TOLERANCE;
        let is_held_alone = holds(first) && !second.is_some_and(holds);
        ranks.push(Ranking { first, second, is_held_alone });
        Ok(())
    })?;
    Ok(ranks)
}

/// The boxes that stay for now. One that would take over rows of a deleted box is among them.
fn paying(
    win_counts: &WinCounts,
    ranks: &[Ranking],
    data: TrainingSet,
    class_rows: &[u64],
) -> Vec<usize> {
    let map = &win_counts.map;
    let mut gains = vec![0; map.len()];
    let mut heirs = vec![Vec::new(); map.len()];
    let mut held_alone = vec![0; map.len()];
    for (&Ranking { first, second, is_held_alone }, &row) in ranks.iter().zip(data.order) {
        let is_right = |category: usize| map.label(category) == data.classes[row];
        gains[first] += i64::from(is_right(first)) - i64::from(second.is_some_and(is_right));
        heirs[first].extend(second);
        held_alone[first] += usize::from(is_held_alone);
    }
    let is_spare = |&category: &usize| {
        let class = map.label(category);
        let is_large = map.count(category, class) as f64 >= LARGE_SHARE * class_rows[class] as f64;
        let needed = if is_large { 1 } else { LEAST_GAIN };
        gains[category] < needed && held_alone[category] < LEAST_HELD_ALONE
    };
    let mut spare: Vec<usize> = (0..map.len()).filter(is_spare).collect();
    spare.sort_by_key(|&category| (gains[category], map.support(category)));

    let mut class_boxes = vec![0; class_rows.len()];
    (0..map.len()).for_each(|category| class_boxes[map.label(category)] += 1);
    let mut is_deleted = vec![false; map.len()];
    let mut is_heir = vec![false; map.len()];
    for category in spare {
        let others = &mut class_boxes[map.label(category)];
        if *others > 1 && !is_heir[category] && !heirs[category].iter().any(|&j| is_deleted[j]) {
            *others -= 1;
            is_deleted[category] = true;
            heirs[category].iter().for_each(|&heir| is_heir[heir] = true);
        }
    }
    (0..map.len()).filter(|&category| !is_deleted[category]).collect()
}
