//! How far the rows of each class reach, so that forgetting one can narrow the encoder to the rest.

use super::inputs::{Cells, GAP, Input, coordinate_of};
use crate::encode::{Encoder, MAX_LEVELS};
use crate::error::Result;
use crate::tensors::{Reader, Writer};

/// Positions are rounded inwards to multiples of this, so that they give no value away.
const STEP: u32 = 1024;
/// The least and the most position before there is any.
const NOTHING: Extent = [u32::MAX, 0];

/// For numbers, the least and the most position. For levels, nothing and a bit for each named one.
type Extent = [u32; 2];

/// One class's extent in each input. Inputs that came later have none.
#[derive(Clone, Default)]
pub(super) struct Reach(Vec<Extent>);

impl Reach {
    /// Takes in one of the `cells`' rows, which has these translated `values`.
    pub fn include(&mut self, inputs: &[Input], cells: &Cells, row: usize, values: &[f64]) {
        self.0.resize(inputs.len(), NOTHING);
        for (place, (input, [least, most])) in inputs.iter().zip(&mut self.0).enumerate() {
            let position = u32::from(cells.positions(place)[row]);
            let value = values[input.column];
            if input.levels.is_none() && position != u32::from(GAP) {
                *least = position.next_multiple_of(STEP).min(*least);
                *most = (position - position % STEP).max(*most);
            } else if (0.0..MAX_LEVELS as f64).contains(&value) {
                *most |= 1 << value as u32;
            }
        }
    }

    /// Translated values that stand for its rows in an input.
    pub fn values(&self, place: usize, input: &Input, encoder: &Encoder) -> Vec<f64> {
        let [least, most] = self.0.get(place).copied().unwrap_or(NOTHING);
        if input.levels.is_some() {
            let levels = (0..MAX_LEVELS as u32).filter(|level| most >> level & 1 == 1);
            return levels.map(f64::from).collect();
        }
        let value = |position| encoder.decode(input.column, coordinate_of(narrow(position)));
        if least == NOTHING[0] { Vec::new() } else { vec![value(least), value(most)] }
    }

    /// Stays in its place when the positions of an input of numbers have `moved`.
    pub fn follow(&mut self, input: usize, moved: &dyn Fn(u16) -> u16) {
        if let Some(extent) = self.0.get_mut(input).filter(|extent| **extent != NOTHING) {
            *extent = extent.map(|position| moved(narrow(position)).into());
        }
    }

    pub fn write_all<'a>(all: &'a [Self], n_inputs: usize, out: &mut Writer<'a>) {
        let extents = move |reach: &'a Self| {
            (0..n_inputs).flat_map(|input| reach.0.get(input).copied().unwrap_or(NOTHING))
        };
        out.counts("reach", &[all.len(), n_inputs, 2], all.iter().flat_map(extents).map(u64::from));
    }

    pub fn read_all(saved: &mut Reader, n_classes: usize, n_inputs: usize) -> Result<Vec<Self>> {
        let words = saved.counts("reach", &[n_classes, n_inputs, 2], 1 << u32::BITS)?;
        let mut extents = words.as_chunks().0.iter().map(|pair| pair.map(|word| word as u32));
        Ok((0..n_classes).map(|_| Self(extents.by_ref().take(n_inputs).collect())).collect())
    }
}

fn narrow(position: u32) -> u16 {
    position.min(u16::MAX.into()) as u16
}
