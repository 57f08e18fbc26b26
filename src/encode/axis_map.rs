//! How an encoder differs from the one before it.

use std::sync::Arc;

use super::axes::{Axes, Role};
use super::{Encoder, Scales};
use crate::geometry::space::AxisMap;
use crate::tensors::SCALED;

/// What networks have to follow.
#[derive(Default)]
pub(crate) struct EncoderChange {
    pub(super) rescaling: Option<Rescaling>,
    /// For each axis that was appended, the coordinate that all earlier rows have on it.
    pub added: Vec<f64>,
    /// Whether sizes are to be set by the present spread.
    pub has_new_spread: bool,
    /// Whether views are to take the present weights.
    pub has_new_weights: bool,
}

impl EncoderChange {
    pub fn axis_map(&self) -> Option<&dyn AxisMap> {
        self.rescaling.as_ref().map(|rescaling| rescaling as &dyn AxisMap)
    }

    pub fn is_empty(&self) -> bool {
        self.rescaling.is_none()
            && self.added.is_empty()
            && !self.has_new_spread
            && !self.has_new_weights
    }
}

/// The way from one scale of each column to another, through the data's units.
pub(super) struct Rescaling {
    axes: Arc<Axes>,
    old: Scales,
    new: Scales,
}

impl Rescaling {
    pub fn between(old: &Encoder, new: &Encoder) -> Self {
        Self { axes: old.axes.clone(), old: old.scales.clone(), new: new.scales.clone() }
    }
}

impl AxisMap for Rescaling {
    fn position(&self, axis: usize, at: f64) -> f64 {
        let column = self.axes.columns[axis];
        match (self.axes.roles[axis], &self.old, &self.new) {
            (Role::Number, Scales::Linear(old), Scales::Linear(new)) => {
                let shift = (old.low[column] - new.low[column]) / new.unit[column];
                // `forget` can narrow a range so far that the ratio overflows.
                let ratio = (old.range(column) / new.unit[column]).min(f64::MAX);
                (at * ratio + shift).clamp(0.0, 1.0)
            }
            (Role::Number, Scales::Robust(old), Scales::Robust(new)) => {
                new[column].at(old[column].invert(at).0).clamp(*SCALED.start(), *SCALED.end())
            }
            _ => at,
        }
    }

    fn stretch(&self, axis: usize, at: f64) -> f64 {
        let column = self.axes.columns[axis];
        match (self.axes.roles[axis], &self.old, &self.new) {
            // A constant column had no unit, so its lengths stay.
            (Role::Number, Scales::Linear(old), Scales::Linear(new)) => {
                Some((old.range(column) / new.unit[column]).min(1e20))
                    .filter(|&ratio| ratio > 0.0)
                    .unwrap_or(1.0)
            }
            // Slopes change abruptly at knots, so a short stretch of the axis is measured instead.
            (Role::Number, ..) => {
                let rise = self.position(axis, at + SECANT) - self.position(axis, at - SECANT);
                (rise / (2.0 * SECANT)).max(1e-3)
            }
            _ => 1.0,
        }
    }

    fn is_affine(&self) -> bool {
        matches!(self.old, Scales::Linear(_))
    }
}

/// About the reach of a category along one axis.
const SECANT: f64 = 0.05;
