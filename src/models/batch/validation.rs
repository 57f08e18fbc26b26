//! A goal of `"auto"`: the one at which held-out rows fare best.

use std::collections::BTreeMap;

use super::{Method, Path, Raising, Templates};
use crate::art::{network::Answers, training::TrainingSet, workspace::Workspace};
use crate::error::Result;
use crate::support::monitor::Monitor;
use crate::support::threads;

const FOLDS: usize = 5;
/// Folds are run until this many rows have been held out, so large data needs only one.
const ENOUGH_HELD_OUT: usize = 2000;
/// A fold ends this many epochs after its best, if its measure has also halved since.
const PATIENCE: usize = 5;

/// The measure and the held-out mistakes after each epoch of one fold.
type Curve = Vec<(f64, usize)>;

pub(super) fn choose_goal<M: Method>(
    method: &M,
    empty: &Templates,
    data: TrainingSet,
    monitor: &mut Monitor,
) -> Result<f64> {
    let folds = assign_folds(data);
    let needed = (ENOUGH_HELD_OUT * FOLDS).div_ceil(data.order.len()).min(FOLDS);
    let mut curves = vec![Curve::new(); needed];
    threads::for_each(
        curves.iter_mut().enumerate(),
        data.threads,
        monitor,
        |(fold, curve), monitor| {
            let rows = |is_held_out: bool| -> Vec<usize> {
                let chosen = data
                    .order
                    .iter()
                    .zip(&folds)
                    .filter(|entry| (*entry.1 == Some(fold as u8)) == is_held_out);
                chosen.map(|entry| *entry.0).collect()
            };
            let (training, held_out) = (rows(false), rows(true));
            let sets = [&training, &held_out].map(|order| TrainingSet { order, ..data });
            *curve = trace(method, empty, sets[0], sets[1], monitor)?;
            Ok(())
        },
    )?;
    Ok(best_threshold(&curves, M::PREFERS_FEW_BOXES))
}

/// Deals each class's rows to the folds in turn. The only row of a class is never held out.
fn assign_folds(data: TrainingSet) -> Vec<Option<u8>> {
    let mut sizes = BTreeMap::<usize, usize>::new();
    data.order.iter().for_each(|&row| *sizes.entry(data.classes[row]).or_default() += 1);
    let mut turns = BTreeMap::<usize, usize>::new();
    let deal = |&row: &usize| {
        let class = data.classes[row];
        let turn = turns.entry(class).or_insert(class);
        *turn += 1;
        (sizes[&class] > 1).then_some((*turn % FOLDS) as u8)
    };
    data.order.iter().map(deal).collect()
}

fn trace(
    method: &impl Method,
    empty: &Templates,
    training: TrainingSet,
    held_out: TrainingSet,
    monitor: &mut Monitor,
) -> Result<Curve> {
    // The limit on categories is for the final model, which then shows that it stopped short.
    let mut path = method.path(training, empty.categories.geometry.clone(), 0.0, Raising::Broad);
    let (mut curve, mut workspace, mut best) = (Curve::new(), Workspace::default(), 0);
    while curve.len() < method.max_epochs() {
        let epoch = path.next_epoch(monitor)?;
        let (templates, error) = (epoch.templates(empty), epoch.measure);
        let mut mistakes = 0;
        held_out.for_each(monitor, |x, row| {
            mistakes +=
                usize::from(templates.predict_one(x, &mut workspace) != held_out.classes[row]);
            Ok(())
        })?;
        curve.push((error, mistakes));
        if mistakes <= curve[best].1 {
            best = curve.len() - 1;
        } else if curve.len() > best + PATIENCE && error <= curve[best].0 / 2.0 {
            break;
        }
        if path.raise(&epoch).is_some() {
            break;
        }
    }
    Ok(curve)
}

/// The goal with the fewest mistakes over all folds; the lowest on a tie, since the
/// held-out rows then show no sign of overfitting.
fn best_threshold(curves: &[Curve], prefers_few_boxes: bool) -> f64 {
    let mistakes_at = |threshold: f64| -> usize {
        let stops = curves
            .iter()
            .filter_map(|curve| curve.iter().find(|epoch| epoch.0 <= threshold).or(curve.last()));
        stops.map(|epoch| epoch.1).sum()
    };
    let scored = curves.iter().flatten().map(|epoch| (mistakes_at(epoch.0), epoch.0));
    let scored: Vec<(usize, f64)> = scored.collect();
    let best = scored.iter().min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let (fewest, goal) = best.copied().unwrap_or_default();
    // A count's standard error is about its root.
    let as_good =
        scored.iter().filter(|other| prefers_few_boxes && other.0 <= fewest + fewest.isqrt());
    as_good.fold(goal, |goal, other| goal.max(other.1))
}
