//! The boxes by which a list of rules, or an additive model, tells strange rows.
//!
//! Those keep no row, so these must not give one away. Each box is the cell of a grid in which the
//! mean of a group of rows lies.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::calibration_rows::{FEW_STATES, MOST_SCORES, checksum};
use super::{BuildContext, Member};
use crate::art::artmap::Artmap;
use crate::art::categories::{Limits, SearchSettings};
use crate::art::familiarity::FAMILIAR_ROWS;
use crate::art::readout::Winner;
use crate::art::training::{Example, TrainingSet};
use crate::data::rows::Rows;
use crate::error::Result;
use crate::geometry::{Geometry, Query, hyperbox::Hyperboxes};
use crate::models::{FuzzyArtmap, Probart};
use crate::numeric::random::draw;
use crate::support::{memory::check_size, monitor::Monitor};

/// The rows that one vigilance leaves in too small a group go on to the next.
const VIGILANCES: [f64; 5] = [0.9, 0.8, 0.7, 0.5, 0.0];
/// The cells along each axis.
const CELLS: f64 = 32.0;

/// Gives an empty `member` its boxes, and the scores of rows that had no part in them.
/// The time grows with the square of `most_rows`.
pub(crate) fn fit(
    member: &mut Member,
    context: BuildContext,
    data: TrainingSet,
    translated: Rows,
    most_rows: usize,
    seed: u64,
    monitor: &mut Monitor,
) -> Result<()> {
    let mut distinct = data.order.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    let places = draw(distinct.len(), most_rows, seed);
    let drawn: Vec<usize> = places.into_iter().map(|place| distinct[place]).collect();
    let mut seen = BTreeSet::new();
    let is_new = |&row: &usize| seen.insert(checksum(translated.get(row)));
    let unrepeated: Vec<usize> = drawn.iter().copied().filter(is_new).collect();
    let rows = if unrepeated.len() < FEW_STATES { drawn } else { unrepeated };
    let (calibration_rows, grouped) = rows.split_at(MOST_SCORES.min(rows.len() / 2));
    let mut groups = groups(context, TrainingSet { order: grouped, ..data }, monitor)?;
    groups.sort_by_key(|group| Reverse(group.len()));
    groups.truncate(context.limits.max_categories);

    let boxes =
        Hyperboxes::new(member.view.space(context.encoder), FuzzyArtmap::default().alpha, 1.0);
    let mut network = Artmap::new(boxes, SearchSettings::unsupervised(0.0, Limits::NONE), Winner);
    let mut query = Query::default();
    let mut add_box = |lower: &[f64], upper: &[f64], rows: &[usize]| {
        let (boxes, map) = (&mut network.categories.geometry, &mut network.categories.map);
        let category = boxes.len();
        member.view.with(lower, |corner| boxes.present(corner, &mut query));
        boxes.commit(category, &query);
        member.view.with(upper, |corner| boxes.present(corner, &mut query));
        boxes.learn(category, &query);
        // Counts by class could single out a row.
        let class = commonest_class(rows, data.classes);
        map.commit(category, class);
        for _ in rows {
            map.record(category, class);
        }
    };
    for group in &groups {
        let lower = cell_of_mean(TrainingSet { order: group, ..data }, monitor)?;
        let upper: Vec<f64> = lower.iter().map(|at| at + 1.0 / CELLS).collect();
        add_box(&lower, &upper, group);
    }
    if groups.is_empty() {
        add_box(&vec![0.0; data.dim], &vec![1.0; data.dim], grouped);
    }
    member.network = Box::new(network);

    TrainingSet { order: calibration_rows, ..data }.for_each(monitor, |x, _| {
        member.scores.push_back(member.familiarity(x, &mut query));
        Ok(())
    })
}

fn commonest_class(rows: &[usize], classes: &[usize]) -> usize {
    let mut own: Vec<usize> = rows.iter().map(|&row| classes[row]).collect();
    own.sort_unstable();
    own.chunk_by(usize::eq).max_by_key(|equal| equal.len()).map_or(0, |equal| equal[0])
}

/// Groups of near rows, each of which is large enough to hide any one of them.
fn groups(
    context: BuildContext,
    data: TrainingSet,
    monitor: &mut Monitor,
) -> Result<Vec<Vec<usize>>> {
    let context = BuildContext { limits: Limits::NONE, ..context };
    let mut groups = Vec::new();
    let mut waiting = data.order.to_vec();
    let mut query = Query::default();
    for vigilance in VIGILANCES {
        let algorithm = Probart { vigilance, ..Probart::default() }.into();
        let mut clusters = Member::new(algorithm, Default::default(), context, true)?;
        let mut rows_by_category = BTreeMap::<_, Vec<usize>>::new();
        TrainingSet { order: &waiting, ..data }.for_each(monitor, |x, row| {
            let example = Example { x, class: 0, outputs: Default::default() };
            let category = clusters.learn(example, &mut query)?.place.category();
            rows_by_category.entry(category).or_default().push(row);
            check_size(clusters.network.numbers())
        })?;
        let (large, small): (Vec<_>, Vec<_>) =
            rows_by_category.into_values().partition(|rows| rows.len() >= FAMILIAR_ROWS);
        groups.extend(large);
        waiting = small.concat();
    }
    Ok(groups)
}

/// The lower corner of the cell that has the mean of the rows.
fn cell_of_mean(rows: TrainingSet, monitor: &mut Monitor) -> Result<Vec<f64>> {
    let mut sums = vec![0.0; rows.dim];
    rows.for_each(monitor, |x, _| {
        for (sum, value) in sums.iter_mut().zip(x) {
            *sum += value;
        }
        Ok(())
    })?;
    let cell = |sum: f64| (CELLS * sum / rows.order.len() as f64).floor().min(CELLS - 1.0) / CELLS;
    Ok(sums.into_iter().map(cell).collect())
}
