//! From a network's coordinates back to the user's columns and units.

use super::axes::{INDICATOR, Role};
use super::column::{Numbers, Scale};
use super::curve::DEVIATIONS;
use super::ranges::Range;
use super::view::View;
use super::{Coding, Encoder};
use crate::error::Result;
use crate::geometry::layer::{Layer, Quantity};
use crate::support::memory::check_free;
use crate::tensors::{Tensor, Values};

/// On a standardised axis, usual values lie within three standard deviations of the mean.
const USUAL: f64 = 3.0 / DEVIATIONS;

/// A level that has an axis or, for `None`, the missing values of a column that have one.
#[derive(Clone, Copy)]
struct Indicator {
    axis: usize,
    column: usize,
    level: Option<usize>,
}

impl Encoder {
    /// A coordinate on a column's axis for numbers, in the data's units.
    pub fn decode(&self, column: usize, coordinate: f64) -> f64 {
        self.columns[column].numbers().map_or(f64::NAN, |numbers| numbers.value_at(coordinate))
    }

    /// What a unit along that axis is in the data's units, near a coordinate.
    fn slope(&self, column: usize, coordinate: f64, quantity: Quantity) -> f64 {
        match self.columns[column].scale() {
            Some(Scale::Linear(linear)) if quantity == Quantity::Length => linear.span(),
            Some(Scale::Linear(linear)) => linear.unit,
            Some(Scale::Robust(curve)) => curve.invert(coordinate).1,
            None => f64::NAN,
        }
    }

    fn indicators(&self) -> Vec<Indicator> {
        let mut indicators = Vec::new();
        for (axis, (column, role)) in self.axes.iter().enumerate() {
            let mut add = |level| indicators.push(Indicator { axis, column, level });
            match role {
                Role::Missing => add(None),
                Role::Level(level) => add(Some(level.into())),
                Role::TwoLevels => {
                    add(Some(0));
                    add(Some(1));
                }
                Role::Number | Role::Constant | Role::CodewordBit(_) => {}
            }
        }
        indicators
    }

    /// Puts a layer into the user's columns and units. A column that is not numbers is NaN. The
    /// fields `least_indicators` and `most_indicators` have each category's share of each indicator.
    pub fn decode_layer(&self, layer: Layer, view: &View) -> Result<Layer> {
        let decoder = Decoder::new(self, view);
        let lower = layer.corners(Quantity::Lower);
        let upper = layer.corners(Quantity::Upper);
        let len = lower.map_or(0, |tensor| tensor.shape[0]);
        let [lower, upper] = [lower, upper].map(|tensor| tensor.map_or(&[][..], Tensor::as_floats));

        let mut decoded = Layer::new(layer.name);
        for (name, quantity, tensor) in &layer.fields {
            let tensor = match quantity {
                Quantity::Plain => tensor.clone(),
                _ => decoder.tensor(tensor, *quantity, lower)?,
            };
            decoded.fields.push((name, Quantity::Plain, tensor));
        }

        let indicators = self.indicators();
        // A category may have several points, as a simplex does.
        let size = (lower.len() / len.max(1)).max(1);
        let (mut least, mut most) = (Vec::new(), Vec::new());
        for (lower, upper) in lower.chunks_exact(size).zip(upper.chunks_exact(size)) {
            for &indicator in &indicators {
                let (low, high) = decoder.shares(indicator, lower, upper);
                least.push(low);
                most.push(high);
            }
        }
        let shape = [len, indicators.len()];
        let decoded = decoded.floats("least_indicators", Quantity::Plain, &shape, least);
        Ok(decoded.floats("most_indicators", Quantity::Plain, &shape, most))
    }

    /// What is known of each column.
    pub fn export(&self) -> Layer {
        type Statistic = fn(&Numbers, Range) -> f64;
        let usual: [Statistic; 2] = match self.coding {
            Coding::Deviations if !self.is_linear() => [
                |numbers, seen| numbers.value_at(0.5 - USUAL).clamp(seen.least, seen.most),
                |numbers, seen| numbers.value_at(0.5 + USUAL).clamp(seen.least, seen.most),
            ],
            _ => [|_, seen| seen.least, |_, seen| seen.most],
        };
        let statistics: [(&str, Statistic); 8] = [
            ("usual_low", usual[0]),
            ("usual_high", usual[1]),
            ("low", |numbers, seen| bounds(numbers, seen).least),
            ("high", |numbers, seen| bounds(numbers, seen).most),
            ("seen_low", |_, seen| seen.least),
            ("seen_high", |_, seen| seen.most),
            ("span", usual_span),
            ("middle", Numbers::imputed),
        ];
        let mut layer = Layer::new("columns");
        for (name, statistic) in statistics {
            let value = |column: usize| match self.columns[column].numbers() {
                Some(numbers) if self.has_numbers(column) => {
                    statistic(numbers, self.ranges.get(column))
                }
                _ => f64::NAN,
            };
            layer =
                layer.floats(name, Quantity::Plain, &[self.width()], (0..self.width()).map(value));
        }
        let indicators = self.indicators();
        // Levels count from 1, and 0 is a missing value.
        let level_number = |it: &Indicator| it.level.map_or(0, |level| level as u64 + 1);
        layer
            .counts("decimals", self.ranges.decimals.clone())
            .counts("indicator_columns", indicators.iter().map(|it| it.column as u64))
            .counts("indicator_levels", indicators.iter().map(level_number))
    }
}

fn bounds(numbers: &Numbers, seen: Range) -> Range {
    match &numbers.scale {
        Scale::Linear(linear) => Range { least: linear.low, most: linear.high },
        Scale::Robust(_) => seen,
    }
}

/// The length of the range that most rows lie in.
fn usual_span(numbers: &Numbers, seen: Range) -> f64 {
    match &numbers.scale {
        Scale::Linear(_) => seen.most - seen.least,
        Scale::Robust(curve) => curve.unit,
    }
}

/// A network's axis for a column's numbers, and what a unit along it is in the data's units.
#[derive(Clone, Copy)]
struct NumberAxis {
    axis: usize,
    slope: f64,
}

struct Decoder<'a> {
    encoder: &'a Encoder,
    view: &'a View,
    /// For each of the encoder's axes, the network's, if it has it.
    places: Vec<Option<usize>>,
    /// For each column, the network's axis for its numbers, if it has one.
    number_axes: Vec<Option<usize>>,
}

impl<'a> Decoder<'a> {
    fn new(encoder: &'a Encoder, view: &'a View) -> Self {
        let mut places = vec![None; encoder.dim()];
        let mut number_axes = vec![None; encoder.width()];
        for (place, &axis) in view.axes.iter().enumerate() {
            places[axis] = Some(place);
            if encoder.axes.roles[axis] == Role::Number {
                number_axes[encoder.axes.columns[axis]] = Some(place);
            }
        }
        Self { encoder, view, places, number_axes }
    }

    /// Lengths and covariances are taken at the slope that the scale has at `centres`.
    fn tensor(&self, tensor: &Tensor, quantity: Quantity, centres: &[f64]) -> Result<Tensor> {
        let dim = self.view.dim();
        let is_matrix = quantity == Quantity::Covariance && tensor.shape.len() == 3;
        let mut shape = tensor.shape.clone();
        let first_decoded = shape.len() - if is_matrix { 2 } else { 1 };
        shape[first_decoded..].fill(self.encoder.width());
        let len: usize = shape.iter().product();
        check_free(len * size_of::<f64>())?;

        let mut values = Vec::with_capacity(len);
        let records = tensor.as_floats().chunks_exact(if is_matrix { dim * dim } else { dim });
        for (record, centre) in records.zip(centres.chunks_exact(dim)) {
            let axes = self.axes_at(centre, quantity);
            for column in 0..axes.len() {
                if is_matrix {
                    let entry = |other| self.covariance(record, &axes, column, other);
                    values.extend((0..axes.len()).map(entry));
                } else {
                    values.push(self.value(record, axes[column], column, quantity));
                }
            }
        }
        Ok(Tensor { shape, values: Values::Floats(values) })
    }

    fn axes_at(&self, centre: &[f64], quantity: Quantity) -> Vec<Option<NumberAxis>> {
        let with_slope = |column: usize, axis: usize| {
            let scale = self.view.scales[axis];
            let slope = self.encoder.slope(column, centre[axis] / scale, quantity) / scale;
            NumberAxis { axis, slope }
        };
        let columns = self.number_axes.iter().enumerate();
        columns.map(|(column, axis)| axis.map(|axis| with_slope(column, axis))).collect()
    }

    fn value(
        &self,
        record: &[f64],
        axis: Option<NumberAxis>,
        column: usize,
        quantity: Quantity,
    ) -> f64 {
        let Some(NumberAxis { axis, slope }) = axis else {
            return self.without_axis(column, quantity);
        };
        match quantity {
            Quantity::Length => record[axis] * slope,
            Quantity::Covariance => record[axis] * slope * slope,
            _ => self.encoder.decode(column, record[axis] / self.view.scales[axis]),
        }
    }

    /// The entry of a full covariance for two columns.
    fn covariance(&self, matrix: &[f64], axes: &[Option<NumberAxis>], i: usize, j: usize) -> f64 {
        let unknown = |column: usize| self.without_axis(column, Quantity::Covariance);
        match (axes[i], axes[j]) {
            (Some(a), Some(b)) => matrix[a.axis * self.view.dim() + b.axis] * (a.slope * b.slope),
            (Some(_), None) => unknown(j),
            (None, Some(_)) => unknown(i),
            (None, None) => unknown(i) + unknown(j),
        }
    }

    /// What can be said of a column whose numbers the network has no axis for.
    fn without_axis(&self, column: usize, quantity: Quantity) -> f64 {
        if !self.encoder.has_numbers(column) {
            return f64::NAN;
        }
        let seen = self.encoder.ranges.get(column);
        match quantity {
            Quantity::Lower => seen.least,
            Quantity::Upper => seen.most,
            _ if seen.varies() => f64::NAN,
            Quantity::Position => seen.least,
            _ => 0.0,
        }
    }

    /// The least and the most of an indicator over one category's points, from 0 to 1.
    fn shares(&self, indicator: Indicator, lower: &[f64], upper: &[f64]) -> (f64, f64) {
        let Some(place) = self.places[indicator.axis] else { return (0.0, 1.0) };
        let (dim, scale) = (self.view.dim(), self.view.scales[place]);
        let low = lower[place..].iter().step_by(dim).map(|at| at / scale).fold(f64::MAX, f64::min);
        let high = upper[place..].iter().step_by(dim).map(|at| at / scale).fold(f64::MIN, f64::max);
        let (low, high) = match (self.encoder.axes.roles[indicator.axis], indicator.level) {
            (Role::TwoLevels, Some(0)) => (1.0 - high, 1.0 - low),
            (Role::TwoLevels, _) => (low, high),
            _ => (low / INDICATOR, high / INDICATOR),
        };
        (low.clamp(0.0, 1.0), high.clamp(0.0, 1.0))
    }
}
