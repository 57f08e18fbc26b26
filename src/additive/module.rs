//! A module gives each row one of its categories, by a few of the inputs.

use fearless_simd::{Simd, dispatch};
use smallvec::SmallVec;
use std::ops::Range;

use super::boxes::{ByteBoxes, MOST_AXES, MOST_BOXES, Point, ROWS_TOGETHER, Resonance};
use super::inputs::{Cells, GAP, Input, scattered};
use crate::error::Result;
use crate::numeric::simd::level;
use crate::tensors::{Reader, Writer, consistent};

/// Fewer rows than this are quicker one by one.
const FEW_ROWS: usize = 8;
/// The gain at which the greatest position is the greatest byte.
pub(super) const FULL_GAIN: u16 = 256;
const POINT_BITS: usize = 8 * MOST_AXES;

/// One input as a module sees it.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub input: usize,
    /// What a position is multiplied by, in 65,536ths.
    pub gain: u16,
    /// Unless it is 0, the levels lie in a random order that follows from it.
    pub salt: u16,
}

impl Axis {
    #[inline(always)]
    fn byte_of(self, position: u16) -> u8 {
        ((u32::from(position) * u32::from(self.gain)) >> 16) as u8
    }

    /// The middle of the positions that have this byte.
    fn position_of(self, byte: u8) -> u16 {
        ((f64::from(byte) + 0.5) * 65_536.0 / f64::from(self.gain)) as u16
    }

    #[inline(always)]
    fn read(self, cells: &Cells, rows: Range<usize>, bytes: &mut [u8]) {
        if self.salt == 0 {
            for (byte, &position) in bytes.iter_mut().zip(&cells.positions(self.input)[rows]) {
                *byte = self.byte_of(position);
            }
        } else {
            for (byte, &category) in bytes.iter_mut().zip(&cells.codes(self.input)[rows]) {
                *byte = self.byte_of(scattered(category, self.salt));
            }
        }
    }
}

pub(super) type Axes = SmallVec<[Axis; MOST_AXES]>;

#[derive(Clone)]
pub(super) enum Module {
    /// Fuzzy ART.
    Boxes(Axes, ByteBoxes),
    /// A category for each level of one input or, without this many low bits, each position.
    Table { input: usize, shift: u32 },
}

impl Module {
    pub fn n_categories(&self, inputs: &[Input]) -> usize {
        match self {
            Self::Boxes(_, boxes) => boxes.len(),
            Self::Table { input, shift } => match &inputs[*input].levels {
                Some(table) => table.positions.len(),
                None => 1 << (u16::BITS - shift),
            },
        }
    }

    pub fn inputs(&self) -> SmallVec<[usize; MOST_AXES]> {
        match self {
            Self::Boxes(axes, _) => axes.iter().map(|axis| axis.input).collect(),
            Self::Table { input, .. } => [*input].into_iter().collect(),
        }
    }

    /// The input whose own module it is, if it has only one.
    pub fn only_input(&self) -> Option<usize> {
        if let [input] = self.inputs()[..] { Some(input) } else { None }
    }

    /// Has the boxes learn these of the rows.
    pub fn learn_all(&mut self, cells: &Cells, rows: impl Iterator<Item = usize>) {
        let Self::Boxes(axes, boxes) = self else { return };
        dispatch!(level(), simd => for row in rows {
            boxes.learn(simd, &point(axes, cells, row));
        });
    }

    #[inline(always)]
    pub fn learn<S: Simd>(&mut self, simd: S, cells: &Cells, row: usize) -> Resonance {
        match self {
            Self::Boxes(axes, boxes) => boxes.learn(simd, &point(axes, cells, row)),
            Self::Table { input, shift } => {
                Resonance { category: (cells.codes(*input)[row] >> *shift).into(), parent: None }
            }
        }
    }

    /// Writes the winners of the rows from `first` on.
    pub fn find_winners(&self, cells: &Cells, first: usize, winners: &mut [u16]) {
        dispatch!(level(), simd => self.find_winners_with(simd, cells, first, winners));
    }

    #[inline(always)]
    fn find_winners_with<S: Simd>(&self, simd: S, cells: &Cells, first: usize, out: &mut [u16]) {
        match self {
            Self::Table { input, shift } => {
                for (winner, code) in out.iter_mut().zip(&cells.codes(*input)[first..]) {
                    *winner = code >> shift;
                }
            }
            Self::Boxes(axes, boxes) if out.len() < FEW_ROWS => {
                for (row, winner) in out.iter_mut().enumerate() {
                    *winner = boxes.winner(simd, &point(axes, cells, first + row)) as u16;
                }
            }
            Self::Boxes(axes, boxes) => {
                let mut points = [[0; ROWS_TOGETHER]; MOST_AXES];
                for (number, out) in out.chunks_mut(ROWS_TOGETHER).enumerate() {
                    let start = first + number * ROWS_TOGETHER;
                    for (axis, bytes) in axes.iter().zip(&mut points) {
                        axis.read(cells, start..start + out.len(), bytes);
                    }
                    for (winner, &byte) in out.iter_mut().zip(&boxes.winners(simd, &points)) {
                        *winner = byte.into();
                    }
                }
            }
        }
    }

    /// The winners of the first `n_rows`.
    pub fn winners(&self, cells: &Cells, n_rows: usize) -> Vec<u16> {
        let mut winners = vec![0; n_rows];
        self.find_winners(cells, 0, &mut winners);
        winners
    }

    /// Keeps the boxes in their place when the positions of an input of numbers have `moved`.
    pub fn follow(&mut self, input: usize, moved: &dyn Fn(u16) -> u16) {
        let Self::Boxes(axes, boxes) = self else { return };
        let Some(place) = axes.iter().position(|axis| axis.input == input) else { return };
        let axis = axes[place];
        for category in 0..boxes.len() {
            let mut corners = boxes.get(category);
            for corner in corners.iter_mut().filter(|corner| corner[place] != axis.byte_of(GAP)) {
                corner[place] = axis.byte_of(moved(axis.position_of(corner[place])));
            }
            corners[1][place] = corners[1][place].max(corners[0][place]);
            boxes.put(category, corners);
        }
    }
}

#[inline(always)]
fn point(axes: &[Axis], cells: &Cells, row: usize) -> Point {
    let mut x = Point::default();
    for (axis, byte) in axes.iter().zip(&mut x) {
        axis.read(cells, row..row + 1, std::slice::from_mut(byte));
    }
    x
}

/// A table has one axis, with its shift for the gain, and 0 for `most_boxes`.
pub(super) fn write_all<'a>(modules: &'a [Module], out: &mut Writer<'a>) {
    let mut shapes = Vec::new();
    let mut all_axes = Vec::new();
    let mut corners = Vec::new();
    for module in modules {
        match module {
            Module::Table { input, shift } => {
                shapes.extend([1, 0, 0, 0]);
                all_axes.extend([*input as u64, u64::from(*shift), 0]);
            }
            Module::Boxes(axes, boxes) => {
                let shape = [axes.len(), boxes.most_boxes, boxes.size_limit.into(), boxes.len()];
                shapes.extend(shape.map(|count| count as u64));
                for axis in axes {
                    all_axes.extend([axis.input as u64, axis.gain.into(), axis.salt.into()]);
                }
                corners.extend((0..boxes.len()).flat_map(|category| boxes.get(category)).map(word));
            }
        }
    }
    out.counts("shapes", &[modules.len(), 4], shapes.into_iter());
    out.counts("axes", &[all_axes.len() / 3, 3], all_axes.into_iter());
    out.counts("corners", &[corners.len() / 2, 2], corners.into_iter());
}

pub(super) fn read_all(saved: &mut Reader, inputs: &[Input]) -> Result<Vec<Module>> {
    let shapes = saved.counts("shapes", &[saved.rows("shapes")?, 4], MOST_BOXES as u64 + 1)?;
    let axes = saved.counts("axes", &[saved.rows("axes")?, 3], u32::MAX.into())?;
    let corners = saved.counts("corners", &[saved.rows("corners")?, 2], 1 << POINT_BITS)?;
    let mut all_axes = axes.as_chunks().0.iter().map(|&[input, gain, salt]| Axis {
        input: input as usize,
        gain: gain as u16,
        salt: salt as u16,
    });
    let mut corners = corners.as_chunks().0.iter().map(|words| words.map(point_of_word));
    let mut modules = Vec::new();
    for shape in shapes.as_chunks().0 {
        let [n_axes, most_boxes, size_limit, len] = shape.map(|count| count as usize);
        let axes: Axes = all_axes.by_ref().take(n_axes).collect();
        let are_known = axes.iter().all(|axis| axis.input < inputs.len());
        consistent((1..=MOST_AXES).contains(&n_axes) && axes.len() == n_axes && are_known, "axes")?;
        if most_boxes == 0 {
            let Axis { input, gain, .. } = axes[0];
            consistent(u32::from(gain) < u16::BITS, "axes")?;
            modules.push(Module::Table { input, shift: gain.into() });
            continue;
        }
        consistent(axes.iter().all(|axis| (1..=FULL_GAIN).contains(&axis.gain)), "axes")?;
        let mut boxes = ByteBoxes::new(n_axes, size_limit as u8, most_boxes);
        for [lower, upper] in corners.by_ref().take(len) {
            consistent(lower.iter().zip(&upper).all(|(lower, upper)| lower <= upper), "corners")?;
            boxes.put(boxes.len(), [lower, upper]);
        }
        consistent(boxes.len() == len && len > 0 && size_limit < 255, "shapes")?;
        modules.push(Module::Boxes(axes, boxes));
    }
    Ok(modules)
}

fn word(point: Point) -> u64 {
    point.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

fn point_of_word(word: u64) -> Point {
    std::array::from_fn(|axis| word.to_le_bytes()[axis])
}
