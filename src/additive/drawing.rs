//! Which inputs a new module looks at, and how finely.

use super::Additive;
use super::boxes::{ByteBoxes, MOST_BOXES};
use super::inputs::{Input, UNIT};
use super::module::{Axes, Axis, FULL_GAIN, Module};
use crate::numeric::random::{gamma, splitmix64, uniform};

/// Modules take these counts of axes in turn. A stream cannot choose among many, and fares better
/// with fewer axes.
pub(super) const FIT_AXES: [usize; 4] = [2, 2, 3, 5];
pub(super) const STREAM_AXES: [usize; 4] = [2, 2, 3, 4];
/// They also take about these counts of boxes in turn.
const BOXES: [f64; 3] = [24.0, 100.0, 400.0];
/// The same for the own modules of an input of numbers.
const OWN_BOXES: [f64; 2] = [4.0, 32.0];
const IMPORTANCE_POWER: f64 = 1.25;
/// The lengths of a module's axes are drawn from the gamma distribution of half this shape.
const TWICE_GAMMA_SHAPE: u8 = 6;
/// A module has at most this many times the boxes that it is meant to have.
const SPARE: f64 = 4.0;
/// The greatest size that leaves a byte room to say that a box fails vigilance.
const LARGEST_SIZE: f64 = 254.0;
/// If so many draws give too few different inputs, the first ones make up for it.
const MOST_DRAWS: u64 = 256;

/// From so many rows on, the weightiest inputs of numbers get a table of short intervals, which
/// leaves out so many bits of a position.
const TABLE_SHIFTS: [(u64, u32); 2] = [(256, 7), (4096, 4)];
const INPUTS_WITH_TABLES: usize = 16;
pub(super) const MOST_TABLES: usize = TABLE_SHIFTS.len() * INPUTS_WITH_TABLES;

/// The modules that look at one input alone.
pub(super) fn own_modules(place: usize, input: &Input) -> Vec<Module> {
    if input.levels.is_some() {
        return vec![Module::Table { input: place, shift: 0 }];
    }
    let axis = Axis { input: place, gain: FULL_GAIN, salt: 0 };
    OWN_BOXES.map(|count| empty_module([axis].into_iter().collect(), &[1.0], count)).into()
}

impl Additive {
    /// Adds the tables of intervals that are due after its rows.
    pub(super) fn add_tables(&mut self) {
        let is_numbers = |&input: &usize| self.inputs[input].levels.is_none();
        let mut weightiest: Vec<usize> = (0..self.inputs.len()).filter(is_numbers).collect();
        weightiest.sort_by(|&a, &b| self.importances[b].total_cmp(&self.importances[a]));
        for (_, shift) in TABLE_SHIFTS.into_iter().filter(|it| self.rows >= it.0) {
            let input_of = |module: &Module| match *module {
                Module::Table { input, shift: own } if own == shift => Some(input),
                _ => None,
            };
            let served: Vec<usize> = self.modules.iter().filter_map(input_of).collect();
            let others = weightiest.iter().filter(|input| !served.contains(input));
            let due = others.take(INPUTS_WITH_TABLES.saturating_sub(served.len()));
            self.modules.extend(due.map(|&input| Module::Table { input, shift }));
        }
    }
}

/// Draws inputs in proportion to a power of their importance.
pub(super) struct InputDraws {
    /// The sum of the chances up to each.
    totals: Vec<f64>,
    axes: [usize; 4],
}

impl InputDraws {
    pub fn new(importances: &[f64], axes: [usize; 4]) -> Self {
        let least = 0.01 * importances.iter().copied().fold(1e-30, f64::max);
        let mut total = 0.0;
        let add = |&importance: &f64| {
            total += libm::pow(importance.max(least), IMPORTANCE_POWER);
            total
        };
        Self { totals: importances.iter().map(add).collect(), axes }
    }

    /// The empty module that has this `number`.
    pub fn module(&self, inputs: &[Input], number: usize, seed: u64) -> Module {
        let seed = splitmix64(seed, number as u64);
        let n_axes = self.axes[number % self.axes.len()].min(inputs.len());
        let total = self.totals[inputs.len() - 1];
        let is_scattered = uniform(!seed, 0) < 0.5;
        let mut axes = Axes::new();
        let mut lengths = Vec::new();
        for draw in 0.. {
            let at = total * uniform(seed, draw);
            let mut input = self.totals.partition_point(|&sum| sum < at);
            if draw >= MOST_DRAWS {
                input = (draw - MOST_DRAWS) as usize;
            }
            if axes.iter().any(|axis| axis.input == input) {
                continue;
            }
            let seed = splitmix64(!seed, draw + 1);
            // Two levels, and the category for all others, have only one order.
            let has_orders = inputs[input].levels.as_ref().is_some_and(|it| it.positions.len() > 3);
            let salt = if is_scattered && has_orders { seed as u16 | 1 } else { 0 };
            axes.push(Axis { input, gain: FULL_GAIN, salt });
            lengths.push(gamma(TWICE_GAMMA_SHAPE, seed));
            if axes.len() == n_axes {
                break;
            }
        }
        let mean = libm::pow(lengths.iter().product(), 1.0 / lengths.len() as f64);
        lengths.iter_mut().for_each(|length| *length /= mean);
        empty_module(axes, &lengths, BOXES[number % BOXES.len()])
    }
}

/// A module with about `count` boxes, whose axes have these `lengths`. The longest takes as many of
/// a byte's steps as the size limit allows.
fn empty_module(mut axes: Axes, lengths: &[f64], count: f64) -> Module {
    let n_axes = axes.len() as f64;
    let size_limit = n_axes * libm::pow(count, -1.0 / n_axes);
    let full_steps = UNIT / f64::from(FULL_GAIN);
    let longest = lengths.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let steps = (full_steps / longest).min(LARGEST_SIZE / size_limit);
    for (axis, length) in axes.iter_mut().zip(lengths) {
        let gain = f64::from(FULL_GAIN) * length * steps / full_steps;
        axis.gain = (gain.round() as u16).clamp(1, FULL_GAIN);
    }
    let most_boxes = ((SPARE * count) as usize).min(MOST_BOXES);
    let boxes = ByteBoxes::new(axes.len(), (size_limit * steps) as u8, most_boxes);
    Module::Boxes(axes, boxes)
}
