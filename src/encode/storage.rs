//! An encoder as tensors and levels. What the papers' plain scaling does not need is left out.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::axes::{Axes, Role};
use super::column::{Column, Numbers, Scale};
use super::curve::Curve;
use super::levels::{Levels, MAX_LEVELS};
use super::linear::Linear;
use super::weights::Weighting;
use super::{Encoder, Scaling};
use crate::data::format::Format;
use crate::error::Result;
use crate::tensors::{FINITE, Reader, Writer, consistent, inconsistent};

/// The code in a file of the role of the first level. The other levels follow.
const FIRST_LEVEL_CODE: u64 = 4;
/// The same for the first bit of a codeword.
const FIRST_BIT_CODE: u64 = FIRST_LEVEL_CODE + MAX_LEVELS as u64;

fn role_code(role: Role) -> u64 {
    match role {
        Role::Number => 0,
        Role::Missing => 1,
        Role::TwoLevels => 2,
        Role::Constant => 3,
        Role::Level(level) => FIRST_LEVEL_CODE + u64::from(level),
        Role::CodewordBit(bit) => FIRST_BIT_CODE + u64::from(bit),
    }
}

fn role_of_code(code: u64) -> Role {
    match code {
        0 => Role::Number,
        1 => Role::Missing,
        2 => Role::TwoLevels,
        3 => Role::Constant,
        FIRST_BIT_CODE.. => Role::CodewordBit((code - FIRST_BIT_CODE) as u8),
        _ => Role::Level((code - FIRST_LEVEL_CODE) as u8),
    }
}

/// The levels and the formats of the user's columns that have any, by their places.
#[derive(Clone, Default)]
pub(crate) struct Vocabulary {
    pub levels: BTreeMap<usize, Levels>,
    pub formats: BTreeMap<usize, Format>,
}

impl Encoder {
    pub fn vocabulary(&self) -> Vocabulary {
        let mut vocabulary = Vocabulary::default();
        for (place, column) in self.columns[..self.n_features()].iter().enumerate() {
            match column {
                Column::Levels(levels) => {
                    vocabulary.levels.insert(place, levels.clone());
                }
                Column::Numbers(numbers) if numbers.format != Format::Plain => {
                    vocabulary.formats.insert(place, numbers.format.clone());
                }
                Column::Numbers(_) => {}
            }
        }
        vocabulary
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.section("scaler", |out| self.write_columns(out));
        if !self.timestamps.is_empty() {
            out.indices("timestamps", &self.timestamps);
        }
        if !self.axes.is_plain() {
            let codes = self.axes.roles.iter().map(|&role| role_code(role));
            out.indices("axes.columns", &self.axes.columns);
            out.counts("axes.roles", &[self.dim()], codes);
        }
        if let Some(spread) = &self.spread {
            out.section("spread", |out| spread.write(out));
        }
        if let Weighting::Learned(weights) | Weighting::Balanced(weights) = &self.weighting {
            out.section("feature_weights", |out| weights.write(out));
        }
    }

    /// Every tensor has an entry for each column, which means nothing for a column of levels.
    fn write_columns<'a>(&'a self, out: &mut Writer<'a>) {
        let shape = [self.width()];
        self.ranges.write(out);
        let medians = self.columns.iter().map(|it| it.numbers().map_or(f64::NAN, |it| it.median));
        if medians.clone().any(|median| !median.is_nan()) {
            out.floats("medians", &shape, medians);
        }
        if self.is_linear() {
            let maps = self.columns.iter().map(|column| column.linear().unwrap_or_default());
            out.floats("low", &shape, maps.clone().map(|map| map.low));
            out.floats("high", &shape, maps.map(|map| map.high));
            return;
        }
        if self.scaling == (Scaling::Robust { ranks_all: true }) {
            out.counts("bends_all", &[1], [1].into_iter());
        }
        let curves = self.columns.iter().map(Column::curve);
        let knots = curves.clone().map(|curve| curve.map_or(&[(0.0, 0.0)][..], |it| &it.knots));
        let values = knots.clone().flatten().flat_map(|&(value, coordinate)| [value, coordinate]);
        out.floats("knots", &[knots.clone().map(<[_]>::len).sum(), 2], values);
        out.counts("n_knots", &shape, knots.map(|knots| knots.len() as u64));
        out.floats("units", &shape, curves.map(|curve| curve.map_or(1.0, |it| it.unit)));
    }

    /// Reads all but the spread, which only the networks can say whether to expect.
    pub fn read(&mut self, saved: &mut Reader, vocabulary: Vocabulary) -> Result<()> {
        let n_features = self.n_features();
        if saved.has("timestamps") {
            let features = saved.indices("timestamps", n_features)?;
            consistent(features.len() <= n_features && !self.is_linear(), "timestamps")?;
            for feature in features {
                self.add_parts_of(feature);
            }
        }
        let mut columns = saved.section("scaler", |saved| self.read_numbers(saved))?;
        for (place, format) in vocabulary.formats {
            let numbers = columns[..n_features].get_mut(place).and_then(Column::numbers_mut);
            consistent(format != Format::Ordered(Vec::new()), "formats")?;
            numbers.ok_or_else(|| inconsistent("formats"))?.format = format;
        }
        for (place, levels) in vocabulary.levels {
            consistent(place < n_features && levels.is_valid(), "levels")?;
            columns[place] = Column::Levels(levels);
        }
        self.columns = Arc::new(columns);
        self.axes = Arc::new(saved.section("axes", |saved| read_axes(saved, self.width()))?);
        let fits_column = |(column, role): (usize, Role)| {
            let n_levels = self.levels(column).map_or(0, <[_]>::len);
            match role {
                Role::Number => self.has_numbers(column),
                Role::Level(level) => usize::from(level) < n_levels,
                Role::TwoLevels => n_levels >= 2,
                Role::CodewordBit(_) => self.levels(column).is_some(),
                Role::Missing | Role::Constant => true,
            }
        };
        consistent(self.axes.iter().all(fits_column), "axes")?;
        self.update_row_scale();
        if let Weighting::Learned(weights) | Weighting::Balanced(weights) = &mut self.weighting {
            saved.section("feature_weights", |saved| weights.read(saved))?;
        }
        Ok(())
    }

    /// Reads the ranges, and every column as one of numbers.
    fn read_numbers(&mut self, saved: &mut Reader) -> Result<Vec<Column>> {
        let width = self.width();
        self.ranges.read(saved)?;
        let mut medians = vec![f64::NAN; width];
        if saved.has("medians") {
            medians = saved.cells("medians", &[width])?;
        }
        let scales = if self.is_linear() {
            read_linear(saved, width)?
        } else {
            let ranks_all = saved.has("bends_all") && saved.counts("bends_all", &[1], 2)? == [1];
            self.scaling = Scaling::Robust { ranks_all };
            read_curves(saved, width)?
        };
        let column = |(place, (scale, median))| {
            Column::Numbers(Numbers { scale, median, format: self.format(place).clone() })
        };
        Ok(scales.into_iter().zip(medians).enumerate().map(column).collect())
    }

    pub fn read_spread(&mut self, saved: &mut Reader) -> Result<()> {
        self.reset_spread();
        match &mut self.spread {
            Some(spread) => saved.section("spread", |saved| spread.read(saved)),
            None => Ok(()),
        }
    }
}

fn read_axes(saved: &mut Reader, width: usize) -> Result<Axes> {
    if !saved.has("columns") {
        return Ok(Axes::plain(width));
    }
    let columns = saved.indices("columns", width)?;
    consistent(!columns.is_empty(), "columns")?;
    let codes = saved.counts("roles", &[columns.len()], FIRST_BIT_CODE + u64::from(u16::BITS))?;
    let mut axes = Axes::none(width);
    for (column, code) in columns.into_iter().zip(codes) {
        axes.push(column, role_of_code(code));
    }
    Ok(axes)
}

fn read_linear(saved: &mut Reader, width: usize) -> Result<Vec<Scale>> {
    let lows = saved.floats("low", &[width], FINITE)?;
    let highs = saved.floats("high", &[width], FINITE)?;
    let mut scales = Vec::with_capacity(width);
    for (low, high) in lows.into_iter().zip(highs) {
        let linear = Linear::new(low, high);
        consistent(linear.is_valid(), "high")?;
        scales.push(Scale::Linear(linear));
    }
    Ok(scales)
}

fn read_curves(saved: &mut Reader, width: usize) -> Result<Vec<Scale>> {
    let len = saved.rows("knots")?;
    let pairs = saved.floats("knots", &[len, 2], FINITE)?;
    let sizes = saved.counts("n_knots", &[width], len as u64 + 1)?;
    let units = saved.floats("units", &[width], 5e-324..=f64::MAX)?;
    let mut knots = pairs.as_chunks().0.iter().map(|&[value, coordinate]| (value, coordinate));
    let mut scales = Vec::with_capacity(width);
    for (size, unit) in sizes.into_iter().zip(units) {
        let curve = Curve { knots: knots.by_ref().take(size as usize).collect(), unit };
        consistent(curve.is_valid(), "knots")?;
        scales.push(Scale::Robust(curve));
    }
    Ok(scales)
}
