//! Boxes that each have a vigilance of their own.

use crate::art::network::{Desk, Probe};
use crate::art::{artmap::Artmap, categories::Categories, readout::Readout, search::best};
use crate::geometry::{Geometry, Query, hyperbox::Hyperboxes};

/// Vigilance rises in decimal steps, which a match on grid data meets only up to rounding.
pub(super) const TOLERANCE: f64 = 1e-12;

/// A trained model. Prediction ignores vigilance, so only its read-out knows them.
pub(super) type Templates = Artmap<Hyperboxes, Vigilances>;

#[derive(Clone, Default)]
pub(super) struct Vigilances(pub Vec<f64>);

impl Readout<Hyperboxes> for Vigilances {
    fn recognise(
        &self,
        categories: &Categories<Hyperboxes>,
        probe: Probe,
        desk: &mut Desk,
    ) -> Option<usize> {
        categories.geometry.present(probe.unclipped, desk.query());
        pick(&categories.geometry, &self.0, 0.0, desk.query()).map(|j| categories.map.label(j))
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
