//! From the user's columns to a geometry's axes, and back. Nothing else knows the data's units.

mod linear;
mod seen;
mod spread;

use crate::data::rows::Rows;
use crate::error::Result;
use crate::geometry::layer::{Layer, Quantity};
use crate::geometry::space::{Change, Motion, Space};
use crate::params::options::Bounds;
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Values, Writer};
use linear::{Scaler, Widening};
use spread::Spread;

#[derive(Clone)]
pub(crate) struct Encoder {
    scaler: Scaler,
    /// Kept only for a model that has a size to set by it.
    spread: Option<Spread>,
}

/// How an encoder differs from the one before it.
#[derive(Default)]
pub(crate) struct Revision {
    widening: Option<Widening>,
    spread: Option<f64>,
}

impl Revision {
    /// What categories have to follow, if anything.
    pub fn change(&self) -> Option<Change<'_>> {
        let motion = self.widening.as_ref().map(|widening| widening as &dyn Motion);
        (motion.is_some() || self.spread.is_some())
            .then_some(Change { motion, spread: self.spread })
    }
}

impl Encoder {
    pub fn new(bounds: &Bounds, n_columns: usize, tracks_spread: bool) -> Result<Self> {
        let spread = tracks_spread.then(|| Spread::new(n_columns));
        Ok(Self { scaler: Scaler::new(bounds, n_columns)?, spread })
    }

    pub fn space(&self) -> Space {
        let space = Space::new(self.scaler.width());
        Space { spread: self.spread.as_ref().map_or(space.spread, Spread::adopted), ..space }
    }

    /// Whether the user has given the scale, so that no row can change it.
    pub fn is_fixed(&self) -> bool {
        self.scaler.is_fixed
    }

    /// The same, for a model that may not need the spread.
    pub fn copy(&self, tracks_spread: bool) -> Self {
        Self { scaler: self.scaler.clone(), spread: self.spread.clone().filter(|_| tracks_spread) }
    }

    /// The encoder after these training rows. `describe` names a column for an error.
    pub fn including(
        &self,
        rows: Rows,
        describe: impl Fn(usize) -> String,
        monitor: &mut Monitor,
    ) -> Result<(Self, Revision)> {
        let (scaler, widening) = self.scaler.including(rows, describe, monitor)?;
        let mut next = Self { scaler, spread: self.spread.clone() };
        if let Some(spread) = &mut next.spread {
            widening.iter().for_each(|widening| spread.follow(widening));
            let mut x = vec![0.0; rows.width()];
            for block in rows.blocks() {
                for row in block.iter() {
                    next.scaler.scale(row, &mut x);
                    spread.add(&x);
                }
                monitor.advance(0)?;
            }
        }
        let spread = next.adopt_spread(false);
        Ok((next, Revision { widening, spread }))
    }

    /// Brings the spread up to date, however little it has drifted.
    pub fn renew(&mut self) -> Revision {
        Revision { widening: None, spread: self.adopt_spread(true) }
    }

    fn adopt_spread(&mut self, is_forced: bool) -> Option<f64> {
        self.spread.as_mut()?.adopt(|axis| self.scaler.seen.varies(axis), is_forced)
    }

    /// Takes in what an encoder with the same bounds has seen of other rows.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        if let Some((spread, other)) = self.spread.as_mut().zip(other.spread.as_ref()) {
            spread.merge(other);
        }
        self.scaler.merge(&other.scaler)
    }

    /// Encodes a row for learning or for choosing its class.
    #[inline]
    pub fn encode(&self, row: &[f64], out: &mut [f64]) {
        self.scaler.scale(row, out);
    }

    /// Encodes a row for judging how familiar it is.
    #[inline]
    pub fn encode_unclipped(&self, row: &[f64], out: &mut [f64]) {
        self.scaler.scale_unclipped(row, out);
    }

    /// A coordinate in the data's units.
    pub fn decode(&self, axis: usize, coordinate: f64) -> f64 {
        self.scaler.low[axis] + self.scaler.length(axis, coordinate)
    }

    /// Puts a layer into the data's units.
    pub fn decode_layer(&self, mut layer: Layer) -> Layer {
        let (dim, unit) = (self.scaler.width(), &self.scaler.unit);
        for (_, quantity, tensor) in &mut layer.fields {
            let Values::Floats(values) = &mut tensor.values else { continue };
            let is_matrix = tensor.shape.len() == 3;
            for (at, value) in values.iter_mut().enumerate() {
                let axis = at % dim;
                *value = match quantity {
                    Quantity::Plain => break,
                    Quantity::Position => self.decode(axis, *value),
                    Quantity::Length => self.scaler.length(axis, *value),
                    Quantity::Covariance if is_matrix => {
                        *value * (unit[at / dim % dim] * unit[axis])
                    }
                    Quantity::Covariance => *value * unit[axis] * unit[axis],
                };
            }
        }
        layer
    }

    /// Each column's bounds, and what training has shown of it.
    pub fn export(&self) -> Layer {
        let Scaler { low, high, seen, .. } = &self.scaler;
        let lists =
            [("low", low), ("high", high), ("seen_low", &seen.least), ("seen_high", &seen.most)];
        let add = |layer: Layer, (name, values): (_, &Vec<f64>)| {
            layer.floats(name, Quantity::Plain, &[values.len()], values.clone())
        };
        lists.into_iter().fold(Layer::new("columns"), add).counts("decimals", seen.decimals.clone())
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.section("scaler", |out| self.scaler.write(out));
        if let Some(spread) = &self.spread {
            out.section("spread", |out| spread.write(out));
        }
    }

    pub fn read(&mut self, saved: &mut Reader) -> Result<()> {
        saved.section("scaler", |saved| self.scaler.read(saved))?;
        let Some(spread) = &mut self.spread else { return Ok(()) };
        saved.section("spread", |saved| spread.read(saved))
    }
}
