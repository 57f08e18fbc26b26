//! An encoder as tensors. What the papers' plain scaling does not need is left out.

use std::sync::Arc;

use super::axes::{Axes, Role};
use super::{Curve, Encoder, Scales, Vocabulary};
use crate::error::Result;
use crate::tensors::{FINITE, Reader, Writer, consistent};

impl Encoder {
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.section("scaler", |out| {
            self.seen.write(out);
            if self.medians.iter().any(|median| !median.is_nan()) {
                out.vector("medians", &self.medians);
            }
            if self.bends_all {
                out.counts("bends_all", &[1], [1].into_iter());
            }
            match &self.scales {
                Scales::Linear(linear) => linear.write(out),
                Scales::Robust(curves) => write_curves(curves, out),
            }
        });
        out.section("axes", |out| self.axes.write(out));
        if let Some(spread) = &self.spread {
            out.section("spread", |out| spread.write(out));
        }
        if let Some(weights) = self.weights.as_ref().filter(|_| self.learns_weights) {
            out.section("feature_weights", |out| weights.write(out));
        }
    }

    /// Reads all but the spread, which only the networks can say whether to expect.
    pub fn read(&mut self, saved: &mut Reader, vocabulary: Vocabulary) -> Result<()> {
        let width = self.width();
        saved.section("scaler", |saved| {
            self.seen.read(saved)?;
            if saved.has("medians") {
                self.medians = Arc::new(saved.cells("medians", &[width])?);
            }
            self.bends_all = saved.has("bends_all") && saved.counts("bends_all", &[1], 2)? == [1];
            match &mut self.scales {
                Scales::Linear(linear) => linear.read(saved, &self.seen),
                Scales::Robust(curves) => {
                    read_curves(saved, width).map(|read| *curves = Arc::new(read))
                }
            }
        })?;
        self.axes = Arc::new(saved.section("axes", |saved| Axes::read(saved, width))?);
        let n_levels = |column: usize| vocabulary.0.get(&column).map(|levels| levels.labels.len());
        let is_known = |(column, role): (usize, Role)| match role {
            Role::Number => n_levels(column).is_none() && !self.seen.is_empty(column),
            Role::Level(level) => n_levels(column) > Some(level.into()),
            Role::Pair => n_levels(column) >= Some(2),
            Role::Gap | Role::Inert => true,
        };
        consistent(vocabulary.is_valid(width) && self.axes.iter().all(is_known), "axes")?;
        self.vocabulary = Arc::new(vocabulary);
        let Some(weights) = self.weights.as_mut().filter(|_| self.learns_weights) else {
            return Ok(());
        };
        saved.section("feature_weights", |saved| weights.read(saved))
    }

    pub fn read_spread(&mut self, saved: &mut Reader) -> Result<()> {
        self.reset_spread();
        self.spread
            .iter_mut()
            .try_for_each(|spread| saved.section("spread", |saved| spread.read(saved)))
    }
}

fn write_curves<'a>(curves: &'a [Curve], out: &mut Writer<'a>) {
    let knots = curves.iter().flat_map(|curve| &curve.knots);
    out.counts("n_knots", &[curves.len()], curves.iter().map(|curve| curve.knots.len() as u64));
    out.floats("knots", &[knots.clone().count(), 2], knots.flat_map(|knot| [knot.0, knot.1]));
    out.floats("units", &[curves.len()], curves.iter().map(|curve| curve.unit));
}

fn read_curves(saved: &mut Reader, width: usize) -> Result<Vec<Curve>> {
    let len = saved.rows("knots")?;
    let (knots, sizes) = (
        saved.floats("knots", &[len, 2], FINITE)?,
        saved.counts("n_knots", &[width], len as u64 + 1)?,
    );
    let units = saved.floats("units", &[width], 5e-324..=f64::MAX)?;
    let mut knots = knots.as_chunks().0.iter().map(|&[value, coordinate]| (value, coordinate));
    let curve = |(size, unit): (u64, f64)| {
        let knots: Vec<_> = knots.by_ref().take(size as usize).collect();
        let do_rise = knots.is_sorted_by(|a, b| a.0 < b.0 && a.1 < b.1 && (b.0 - a.0).is_finite());
        let are_scaled = knots.iter().all(|knot| (0.0..=1.0).contains(&knot.1));
        consistent(!knots.is_empty() && do_rise && are_scaled, "knots")
            .map(|()| Curve { knots, unit })
    };
    sizes.into_iter().zip(units).map(curve).collect()
}
