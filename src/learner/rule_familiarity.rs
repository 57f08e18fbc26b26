//! The boxes by which a list of rules tells strange rows.
//!
//! Rules are made to be handed over, so these must not give a row away. Each box is the cell of a
//! grid in which the mean of a group of rows lies.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::art::artmap::Artmap;
use crate::art::categories::{Limits, SearchSettings};
use crate::art::network::TrainingSet;
use crate::art::readout::{FAMILIAR_ROWS, Winner};
use crate::ensemble::{BuildContext, MOST_SCORES, Member};
use crate::error::Result;
use crate::geometry::{Geometry, Query, hyperbox::Hyperboxes};
use crate::models::{FuzzyArtmap, Probart};
use crate::numeric::random::draw;
use crate::support::{memory::check_size, monitor::Monitor};

/// More rows than this barely move the threshold, and wide ones take quadratic time.
const MOST_ROWS: usize = 5000;
/// The rows that one vigilance leaves in too small a group go on to the next.
const VIGILANCES: [f64; 5] = [0.9, 0.8, 0.7, 0.5, 0.0];
/// The cells along each axis.
const CELLS: f64 = 32.0;

/// Gives an empty `unit` its boxes, and the scores of rows that had no part in them.
pub(super) fn summarise(
    unit: &mut Member,
    site: BuildContext,
    data: TrainingSet,
    seed: u64,
    monitor: &mut Monitor,
) -> Result<()> {
    let places = draw(data.order.len(), MOST_ROWS, seed);
    let rows: Vec<usize> = places.into_iter().map(|place| data.order[place]).collect();
    let (probes, grouped) = rows.split_at(MOST_SCORES.min(rows.len() / 2));
    let mut groups = groups(site, TrainingSet { order: grouped, ..data }, monitor)?;
    groups.sort_by_key(|group| Reverse(group.len()));
    groups.truncate(site.limits.max_categories);

    let boxes = Hyperboxes::new(unit.view.space(site.encoder), FuzzyArtmap::default().alpha, 1.0);
    let mut network = Artmap::new(boxes, SearchSettings::unsupervised(0.0, Limits::NONE), Winner);
    let mut query = Query::default();
    let mut add_box = |lower: &[f64], upper: &[f64], support: usize| {
        let (boxes, map) = (&mut network.categories.geometry, &mut network.categories.map);
        let category = boxes.len();
        unit.view.with(lower, |corner| boxes.present(corner, &mut query));
        boxes.commit(category, &query);
        unit.view.with(upper, |corner| boxes.present(corner, &mut query));
        boxes.learn(category, &query);
        map.commit(category, 0);
        (0..support).for_each(|_| map.record(category, 0));
    };
    for group in &groups {
        let lower = cell_of_mean(TrainingSet { order: group, ..data }, monitor)?;
        let upper: Vec<f64> = lower.iter().map(|at| at + 1.0 / CELLS).collect();
        add_box(&lower, &upper, group.len());
    }
    if groups.is_empty() {
        add_box(&vec![0.0; data.dim], &vec![1.0; data.dim], grouped.len());
    }
    unit.network = Box::new(network);

    TrainingSet { order: probes, ..data }.for_each(monitor, |x, _| {
        unit.scores.push_back(unit.familiarity(x, &mut query));
        Ok(())
    })
}

/// Groups of near rows, each of which is large enough to hide any one of them.
fn groups(site: BuildContext, data: TrainingSet, monitor: &mut Monitor) -> Result<Vec<Vec<usize>>> {
    let site = BuildContext { limits: Limits::NONE, ..site };
    let mut groups = Vec::new();
    let mut waiting = data.order.to_vec();
    let mut query = Query::default();
    for vigilance in VIGILANCES {
        let algorithm = Probart { vigilance, ..Probart::default() }.into();
        let mut clusters = Member::new(algorithm, Default::default(), site, true)?;
        let mut members = BTreeMap::<_, Vec<usize>>::new();
        TrainingSet { order: &waiting, ..data }.for_each(monitor, |x, row| {
            let category = clusters.learn(x, 0, &mut query)?.place.category();
            members.entry(category).or_default().push(row);
            check_size(clusters.network.numbers())
        })?;
        let (large, small): (Vec<_>, Vec<_>) =
            members.into_values().partition(|rows| rows.len() >= FAMILIAR_ROWS);
        groups.extend(large);
        waiting = small.concat();
    }
    Ok(groups)
}

/// The lower corner of the cell that has the mean of the rows.
fn cell_of_mean(rows: TrainingSet, monitor: &mut Monitor) -> Result<Vec<f64>> {
    let mut sums = vec![0.0; rows.dim];
    rows.for_each(monitor, |x, _| {
        sums.iter_mut().zip(x).for_each(|(sum, value)| *sum += value);
        Ok(())
    })?;
    let cell = |sum: f64| (CELLS * sum / rows.order.len() as f64).floor().min(CELLS - 1.0) / CELLS;
    Ok(sums.into_iter().map(cell).collect())
}
