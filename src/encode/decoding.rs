//! From a network's coordinates back to the user's columns and units.

use super::axes::{MARK, Role};
use super::view::View;
use super::{Encoder, Scales};
use crate::error::Result;
use crate::geometry::layer::{Layer, Quantity};
use crate::support::memory::check_free;
use crate::tensors::{Tensor, Values};

/// A level of a column or, for `None`, its gaps.
type Mark = (usize, Option<usize>);

impl Encoder {
    /// A coordinate on a column's axis for numbers, in the data's units.
    pub fn decode(&self, column: usize, coordinate: f64) -> f64 {
        match &self.scales {
            Scales::Linear(linear) => linear.low[column] + coordinate * linear.range(column),
            Scales::Robust(curves) => curves[column].invert(coordinate).0,
        }
    }

    /// What a unit along that axis is in the data's units, near a coordinate.
    fn slope(&self, column: usize, coordinate: f64, quantity: Quantity) -> f64 {
        match &self.scales {
            Scales::Linear(linear) if quantity == Quantity::Length => linear.range(column),
            Scales::Linear(linear) => linear.unit[column],
            Scales::Robust(curves) => curves[column].invert(coordinate).1,
        }
    }

    /// Each level that has an axis, and each column whose gaps have one.
    fn marks(&self) -> impl Iterator<Item = (usize, Mark)> {
        self.axes.iter().enumerate().flat_map(|(axis, (column, role))| {
            let levels = match role {
                Role::Gap => vec![None],
                Role::Pair => vec![Some(0), Some(1)],
                Role::Level(level) => vec![Some(level.into())],
                Role::Number | Role::Inert => Vec::new(),
            };
            levels.into_iter().map(move |level| (axis, (column, level)))
        })
    }

    /// Puts a layer into the user's columns and units. A column that is not numbers is NaN, and
    /// the fields `least_marks` and `most_marks` have each category's share of each of `marks`.
    pub fn decode_layer(&self, layer: Layer, view: &View) -> Result<Layer> {
        let decoder = Decoder::new(self, view);
        let coordinates = |wanted: [Quantity; 2]| {
            let field = layer.fields.iter().find(|field| wanted.contains(&field.1));
            field.map_or((&[][..], 0), |field| (field.2.as_floats(), field.2.shape[0]))
        };
        let ((least, len), (most, _)) = (
            coordinates([Quantity::Position, Quantity::Lower]),
            coordinates([Quantity::Position, Quantity::Upper]),
        );
        let mut decoded = Layer::new(layer.name);
        for (name, quantity, tensor) in &layer.fields {
            let tensor = match quantity {
                Quantity::Plain => tensor.clone(),
                _ => decoder.tensor(tensor, *quantity, least)?,
            };
            decoded.fields.push((name, Quantity::Plain, tensor));
        }
        let shape = [len, self.marks().count()];
        let (least, most) = decoder.marks(least, most, len);
        Ok(decoded.floats("least_marks", Quantity::Plain, &shape, least).floats(
            "most_marks",
            Quantity::Plain,
            &shape,
            most,
        ))
    }

    /// What is known of each column.
    pub fn export(&self) -> Layer {
        let (width, seen) = (self.width(), &self.seen);
        let each = |layer: Layer, name, value: &dyn Fn(usize) -> f64| {
            let known = |i: usize| {
                if self.is_numeric(i) && !seen.is_empty(i) { value(i) } else { f64::NAN }
            };
            layer.floats(name, Quantity::Plain, &[width], (0..width).map(known))
        };
        let (low, high) = match &self.scales {
            Scales::Linear(linear) => (&linear.low, &linear.high),
            Scales::Robust(_) => (&seen.least, &seen.most),
        };
        let span = |i: usize| match &self.scales {
            Scales::Linear(_) => seen.most[i] - seen.least[i],
            Scales::Robust(curves) => curves[i].unit,
        };
        let mut layer = Layer::new("columns");
        for (name, values) in
            [("low", low), ("high", high), ("seen_low", &seen.least), ("seen_high", &seen.most)]
        {
            layer = each(layer, name, &|i| values[i]);
        }
        each(each(layer, "span", &span), "middle", &|i| self.stand_in(i))
            .counts("decimals", seen.decimals.clone())
            .counts("mark_columns", self.marks().map(|(_, mark)| mark.0 as u64))
            // 0 is a gap.
            .counts(
                "mark_levels",
                self.marks().map(|(_, mark)| mark.1.map_or(0, |level| level as u64 + 1)),
            )
    }
}

struct Decoder<'a> {
    encoder: &'a Encoder,
    view: &'a View,
    /// For each of the encoder's axes, the network's, if it has it.
    places: Vec<Option<usize>>,
    /// For each column, the network's axis for its numbers, if it has one.
    numbers: Vec<Option<usize>>,
}

impl<'a> Decoder<'a> {
    fn new(encoder: &'a Encoder, view: &'a View) -> Self {
        let (mut places, mut numbers) = (vec![None; encoder.dim()], vec![None; encoder.width()]);
        for (place, &axis) in view.axes.iter().enumerate() {
            places[axis] = Some(place);
            if encoder.axes.roles[axis] == Role::Number {
                numbers[encoder.axes.columns[axis]] = Some(place);
            }
        }
        Self { encoder, view, places, numbers }
    }

    /// Lengths and covariances are taken at the slope that the scale has at `centres`.
    fn tensor(&self, tensor: &Tensor, quantity: Quantity, centres: &[f64]) -> Result<Tensor> {
        let (dim, width, scales) = (self.view.dim(), self.encoder.width(), &self.view.scales);
        let is_matrix = quantity == Quantity::Covariance && tensor.shape.len() == 3;
        let mut shape = tensor.shape.clone();
        shape.iter_mut().rev().take(1 + usize::from(is_matrix)).for_each(|length| *length = width);
        check_free(shape.iter().product::<usize>() * size_of::<f64>())?;
        let mut values = Vec::with_capacity(shape.iter().product());
        for (number, record) in
            tensor.as_floats().chunks_exact(if is_matrix { dim * dim } else { dim }).enumerate()
        {
            let slope = |(column, axis): (usize, &Option<usize>)| {
                let axis = (*axis)?;
                Some((
                    axis,
                    self.encoder.slope(
                        column,
                        centres[number * dim + axis] / scales[axis],
                        quantity,
                    ) / scales[axis],
                ))
            };
            let slopes: Vec<_> = self.numbers.iter().enumerate().map(slope).collect();
            for (column, &found) in slopes.iter().enumerate() {
                if is_matrix {
                    let entry = |(other, with): (usize, &Option<(usize, f64)>)| match (found, *with)
                    {
                        (Some((i, across)), Some((j, down))) => {
                            record[i * dim + j] * (across * down)
                        }
                        (Some(_), None) => self.unseen(other, quantity),
                        (None, _) => {
                            self.unseen(column, quantity)
                                + with.map_or(self.unseen(other, quantity), |_| 0.0)
                        }
                    };
                    values.extend(slopes.iter().enumerate().map(entry));
                    continue;
                }
                values.push(found.map_or_else(
                    || self.unseen(column, quantity),
                    |(axis, slope)| match quantity {
                        Quantity::Length => record[axis] * slope,
                        Quantity::Covariance => record[axis] * slope * slope,
                        _ => self.encoder.decode(column, record[axis] / scales[axis]),
                    },
                ));
            }
        }
        Ok(Tensor { shape, values: Values::Floats(values) })
    }

    /// What can be said of a column whose numbers the network has no axis for.
    fn unseen(&self, column: usize, quantity: Quantity) -> f64 {
        let seen = &self.encoder.seen;
        match quantity {
            _ if !self.encoder.is_numeric(column) || seen.is_empty(column) => f64::NAN,
            Quantity::Lower => seen.least[column],
            Quantity::Upper => seen.most[column],
            _ if seen.varies(column) => f64::NAN,
            Quantity::Position => seen.least[column],
            _ => 0.0,
        }
    }

    /// The least and the most of each mark in each of `len` categories, from 0 to 1. A category
    /// may have several points, as a simplex does.
    fn marks(&self, least: &[f64], most: &[f64], len: usize) -> (Vec<f64>, Vec<f64>) {
        let (dim, marks): (_, Vec<_>) = (self.view.dim(), self.encoder.marks().collect());
        let size = (least.len() / len.max(1)).max(1);
        let extents =
            least.chunks_exact(size).zip(most.chunks_exact(size)).flat_map(|(least, most)| {
                marks.iter().map(move |&(axis, (_, level))| {
                    let Some(place) = self.places[axis] else { return (0.0, 1.0) };
                    let scale = self.view.scales[place];
                    let low = least[place..]
                        .iter()
                        .step_by(dim)
                        .fold(f64::MAX, |low, v| low.min(v / scale));
                    let high = most[place..]
                        .iter()
                        .step_by(dim)
                        .fold(f64::MIN, |high, v| high.max(v / scale));
                    let (low, high) = match (self.encoder.axes.roles[axis], level) {
                        (Role::Pair, Some(0)) => (1.0 - high, 1.0 - low),
                        (Role::Pair, _) => (low, high),
                        _ => (low / MARK, high / MARK),
                    };
                    (low.clamp(0.0, 1.0), high.clamp(0.0, 1.0))
                })
            });
        extents.unzip()
    }
}
