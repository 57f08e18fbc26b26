//! Boxes that each have a vigilance of their own.

use crate::art::network::{FitObserver, NoveltyInput};
use crate::art::{artmap::Artmap, categories::Categories, readout::Readout, search::best};
use crate::art::{training::TrainingSet, workspace::Workspace};
use crate::error::Result;
use crate::geometry::{Geometry, Query, hyperbox::Hyperboxes};
use crate::support::monitor::Monitor;

/// Vigilance rises in decimal steps, which a match on grid data meets only up to rounding.
pub(crate) const TOLERANCE: f64 = 1e-12;

/// A trained model. Prediction ignores vigilance, so only its read-out knows them.
pub(super) type Templates = Artmap<Hyperboxes, Vigilances>;

#[derive(Clone, Default)]
pub(super) struct Vigilances(pub Vec<f64>);

impl Readout<Hyperboxes> for Vigilances {
    fn recognise(
        &self,
        categories: &Categories<Hyperboxes>,
        row: NoveltyInput,
        workspace: &mut Workspace,
    ) -> Option<usize> {
        categories.geometry.present(row.unclipped, workspace.query());
        pick(&categories.geometry, &self.0, 0.0, workspace.query()).map(|j| categories.map.label(j))
    }
}

/// The best template that the presented row matches within the template's own vigilance.
/// None of `vigilances` is below `least`.
pub(super) fn pick(
    boxes: &Hyperboxes,
    vigilances: &[f64],
    least: f64,
    query: &Query,
) -> Option<usize> {
    let picked =
        best(boxes, query, least - TOLERANCE, |c| c.matched >= vigilances[c.index] - TOLERANCE);
    picked.map(|template| template.index)
}

/// Lets an observer see answers for rows that are held out, which a batch method has none of.
/// The `finished` templates grow again in `growing`, each from the rows that it wins, one by one.
pub(super) fn replay_growth(
    finished: &Templates,
    mut growing: Templates,
    data: TrainingSet,
    observer: &mut dyn FitObserver,
    monitor: &mut Monitor,
) -> Result<()> {
    let (mut slots, mut query) = (vec![None; finished.categories.map.len()], Query::default());
    data.for_each(monitor, |x, row| {
        if observer.wants(row) && growing.categories.map.len() > 0 {
            observer.observe(row, x, &growing);
        }
        let boxes = &finished.categories.geometry;
        boxes.present(x, &mut query);
        let winner = finished.categories.winner(&query).identical[0];
        // A template can win rows that it does not hold, and must not outgrow itself for them.
        let within = |(axis, at): (usize, &f64)| {
            let (lower, upper) = boxes.extent(winner, axis);
            at.max(lower).min(upper)
        };
        let held: Vec<f64> = x.iter().enumerate().map(within).collect();
        if held != x {
            boxes.present(&held, &mut query);
        }
        let slot = &mut slots[winner];
        let Categories { geometry, map, .. } = &mut growing.categories;
        let category = *slot.get_or_insert(map.len());
        if category == map.len() {
            geometry.commit(category, &query);
            map.commit(category, data.classes[row]);
        }
        geometry.learn(category, &query);
        map.record(category, data.classes[row]);
        Ok(())
    })
}
