//! How an encoder differs from the one before it.

use std::sync::Arc;

use super::Encoder;
use super::axes::{Axes, Role};
use super::column::{Column, Scale};
use crate::geometry::space::AxisMap;
use crate::tensors::SCALED;

/// About the reach of a category along one axis.
const SECANT: f64 = 0.05;
/// No length shrinks by more, so that a Gaussian keeps a variance.
const LEAST_STRETCH: f64 = 1e-3;
/// No length grows by more, so that its square stays finite.
const MOST_STRETCH: f64 = 1e20;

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

impl Encoder {
    /// Has the spread follow the scales from those of the `old` encoder, as the networks must.
    pub(super) fn rescaled_from(&mut self, old: &Self) -> EncoderChange {
        let rescaling = Rescaling {
            axes: old.axes.clone(),
            old: old.columns.clone(),
            new: self.columns.clone(),
            is_linear: self.is_linear(),
        };
        if let Some(spread) = &mut self.spread {
            spread.follow(&rescaling);
        }
        EncoderChange { rescaling: Some(rescaling), ..EncoderChange::default() }
    }
}

/// The way from one scale of each column to another, through the data's units.
pub(super) struct Rescaling {
    axes: Arc<Axes>,
    old: Arc<Vec<Column>>,
    new: Arc<Vec<Column>>,
    is_linear: bool,
}

impl Rescaling {
    /// The old and the new scale of an axis for numbers.
    fn scales(&self, axis: usize) -> Option<(&Scale, &Scale)> {
        if self.axes.roles[axis] != Role::Number {
            return None;
        }
        let column = self.axes.columns[axis];
        self.old[column].scale().zip(self.new[column].scale())
    }
}

impl AxisMap for Rescaling {
    fn position(&self, axis: usize, at: f64) -> f64 {
        match self.scales(axis) {
            Some((Scale::Linear(old), Scale::Linear(new))) => {
                let shift = (old.low - new.low) / new.unit;
                // `forget` can narrow a range so far that the ratio overflows.
                let ratio = (old.span() / new.unit).min(f64::MAX);
                (at * ratio + shift).clamp(0.0, 1.0)
            }
            Some((Scale::Robust(old), Scale::Robust(new))) => {
                let (value, _) = old.invert(at);
                new.at(value).clamp(*SCALED.start(), *SCALED.end())
            }
            _ => at,
        }
    }

    fn stretch(&self, axis: usize, at: f64) -> f64 {
        match self.scales(axis) {
            Some((Scale::Linear(old), Scale::Linear(new))) => {
                let ratio = (old.span() / new.unit).min(MOST_STRETCH);
                // A constant column had no unit, so its lengths stay.
                if ratio > 0.0 { ratio } else { 1.0 }
            }
            // Slopes change abruptly at knots, so a short stretch of the axis is measured instead.
            Some(_) => {
                let rise = self.position(axis, at + SECANT) - self.position(axis, at - SECANT);
                (rise / (2.0 * SECANT)).max(LEAST_STRETCH)
            }
            None => 1.0,
        }
    }

    fn is_affine(&self) -> bool {
        self.is_linear
    }
}
