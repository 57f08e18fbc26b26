//! From the user's columns to a geometry's axes, and back. Nothing else knows the data's units.
//!
//! A row is first *translated*, so that each level is its place in a list, and then *encoded*.

mod axes;
mod axis_map;
mod curve;
mod decoding;
mod learning;
mod levels;
mod linear;
mod seen;
mod spread;
mod storage;
pub(crate) mod view;
pub(crate) mod weights;
mod withdrawal;

pub(crate) use axis_map::EncoderChange;
pub(crate) use levels::{MAX_LEVELS, Vocabulary};
pub(crate) use withdrawal::Extents;

use std::borrow::Cow;
use std::sync::Arc;

use crate::data::{columns::Columns, rows::Rows};
use crate::error::{Result, require};
use crate::numeric::{greater, lesser};
use crate::params::options::{Bounds, FeatureWeights, Options};
use axes::{Axes, Role};
use curve::Curve;
use linear::Linear;
use seen::Seen;
use spread::Spread;
use weights::ColumnWeights;

/// The parts that seldom change are shared, since a stream copies its encoder for every batch.
#[derive(Clone)]
pub(crate) struct Encoder {
    seen: Seen,
    scales: Scales,
    vocabulary: Arc<Vocabulary>,
    /// What stands in for each column's missing numbers; if NaN, the middle of its range.
    medians: Arc<Vec<f64>>,
    axes: Arc<Axes>,
    /// Kept only for a model that has a size to set by it.
    spread: Option<Spread>,
    /// `None` is equal weights.
    weights: Option<ColumnWeights>,
    learns_weights: bool,
    /// Whether even columns without skew follow their ranks.
    bends_all: bool,
}

#[derive(Clone)]
enum Scales {
    Linear(Linear),
    Robust(Arc<Vec<Curve>>),
}

impl Encoder {
    pub fn new(options: &Options, features: &Columns, has_targets: bool) -> Result<Self> {
        let width = features.count();
        let scales = match &options.bounds {
            Bounds::Auto => Scales::Robust(Arc::new(vec![Curve::straight(0.0, 0.0); width])),
            Bounds::MinMax => Scales::Linear(Linear::min_max(width)),
            Bounds::Given(low, high) => Scales::Linear(Linear::given(low, high, width)?),
        };
        let learns_weights = match options.feature_weights {
            FeatureWeights::Auto => has_targets && options.bounds == Bounds::Auto,
            FeatureWeights::Learned => true,
            _ => false,
        };
        require!(
            has_targets || !learns_weights,
            "feature_weights cannot be learned without targets"
        );
        let weights = given_weights(&options.feature_weights, features)?;
        Ok(Self {
            scales,
            vocabulary: Arc::new(Vocabulary::declared(&options.categorical_features, features)?),
            weights: weights
                .or_else(|| learns_weights.then(|| vec![1.0; width]))
                .map(ColumnWeights::of),
            learns_weights,
            ..Self::min_max(width)
        })
    }

    /// An encoder of plain numbers, over their range.
    pub fn min_max(width: usize) -> Self {
        Self {
            seen: Seen::nothing(width),
            scales: Scales::Linear(Linear::min_max(width)),
            vocabulary: Arc::default(),
            medians: Arc::new(vec![f64::NAN; width]),
            axes: Arc::new(Axes::plain(width)),
            spread: None,
            weights: None,
            learns_weights: false,
            bends_all: false,
        }
    }

    /// Takes more columns, which have been empty so far. `features` has the old ones first.
    pub fn widen(&mut self, options: &Options, features: &Columns) -> Result<()> {
        let (blank, old) = (Self::new(options, features, self.learns_weights)?, self.width());
        match (&mut self.scales, &blank.scales) {
            (Scales::Robust(curves), Scales::Robust(new)) => {
                Arc::make_mut(curves).extend_from_slice(&new[old..])
            }
            (Scales::Linear(linear), Scales::Linear(new)) => linear.widen(new),
            _ => {}
        }
        if let Some(weights) = self.weights.as_mut().filter(|_| self.learns_weights) {
            weights.early.resize(blank.width(), 0.0);
            weights.late.resize(blank.width(), 0.0);
        } else {
            self.weights = blank.weights;
        }
        self.seen.widen(features.count());
        Arc::make_mut(&mut self.medians).resize(features.count(), f64::NAN);
        Arc::make_mut(&mut self.axes).widen(features.count());
        Ok(())
    }

    /// Has robust scales follow the ranks of every column. That is a little more accurate, and
    /// makes shapes other than boxes harder to read.
    pub fn bend_all(&mut self) {
        self.bends_all = matches!(self.scales, Scales::Robust(_));
    }

    /// Says whether any network needs the spread.
    pub fn track_spread(&mut self, is_needed: bool) {
        let spread = self.spread.take();
        self.spread = is_needed.then(|| spread.unwrap_or_else(|| Spread::new(self.dim())));
    }

    /// The number of the user's columns.
    pub fn width(&self) -> usize {
        self.medians.len()
    }

    /// The number of axes.
    pub fn dim(&self) -> usize {
        self.axes.len()
    }

    /// Whether the user has given the scale, so that no row can change it.
    pub fn is_fixed(&self) -> bool {
        matches!(&self.scales, Scales::Linear(linear) if linear.is_fixed)
    }

    /// Whether it needs a sample of a stream's rows, to go on learning its scales or its weights.
    pub fn is_adaptive(&self) -> bool {
        self.learns_weights || matches!(self.scales, Scales::Robust(_))
    }

    pub fn learns_weights(&self) -> bool {
        self.learns_weights
    }

    /// Whether a row is as quickly encoded as copied.
    pub fn is_quick(&self) -> bool {
        matches!(self.scales, Scales::Linear(_)) && self.axes.is_plain()
    }

    /// The rows' values, with each level as its place among those that the model knows.
    pub fn translate<'a>(&self, rows: Rows<'a>, features: &Columns) -> Result<Cow<'a, [f64]>> {
        self.vocabulary.translate(rows, &self.seen, features)
    }

    /// Encodes a translated row for learning or for choosing its class.
    #[inline]
    pub fn encode(&self, row: &[f64], out: &mut [f64]) {
        match &self.scales {
            Scales::Linear(linear) if self.axes.is_plain() && !has_gap(row) => {
                linear.scale(row, out)
            }
            _ => self.encode_axes(row, true, out),
        }
    }

    /// The same for several rows, at the start of `room`.
    pub fn encode_all<'a>(&self, rows: Rows, room: &'a mut [f64]) -> Rows<'a> {
        let room = &mut room[..rows.count() * self.dim()];
        rows.iter().zip(room.chunks_exact_mut(self.dim())).for_each(|(row, x)| self.encode(row, x));
        Rows::of(room, self.dim())
    }

    /// The same for the rows with these numbers.
    pub fn encode_chosen(&self, rows: Rows, chosen: &[usize], out: &mut [f64]) {
        // Encoding branches on each value, so it would wait for scattered rows one at a time.
        std::hint::black_box(chosen.iter().map(|&row| rows.get(row)[0]).sum::<f64>());
        for (&row, x) in chosen.iter().zip(out.chunks_exact_mut(self.dim())) {
            self.encode(rows.get(row), x);
        }
    }

    /// Encodes a row for judging how familiar it is. Returns how far it lies off the axes, along the
    /// columns that have none because they never varied, and by gaps that have none.
    pub fn encode_unclipped(&self, row: &[f64], out: &mut [f64]) -> f64 {
        self.encode_axes(row, false, out);
        let is_constant = |&column: &usize| {
            self.is_numeric(column)
                && !self.seen.is_empty(column)
                && !self.axes.has(column, Role::Number)
        };
        let constant = (0..self.width()).filter(is_constant);
        let is_new_gap = |&column: &usize| {
            row[column].is_nan()
                && self.axes.has(column, Role::Number)
                && !self.axes.has(column, Role::Gap)
        };
        let gaps = (0..self.width()).filter(is_new_gap).count() as f64 / self.width() as f64;
        constant.map(|column| self.coordinate(column, row[column], false).abs()).sum::<f64>()
            + axes::MARK * gaps
    }

    fn encode_axes(&self, row: &[f64], is_clipped: bool, out: &mut [f64]) {
        for (out, (column, role)) in out.iter_mut().zip(self.axes.iter()) {
            *out = match role {
                Role::Number => self.coordinate(column, row[column], is_clipped),
                _ => role.mark(row[column]),
            };
        }
    }

    #[inline]
    fn coordinate(&self, column: usize, value: f64, is_clipped: bool) -> f64 {
        let value = if value.is_nan() { self.stand_in(column) } else { value };
        match &self.scales {
            Scales::Linear(linear) => linear.at(column, value, is_clipped),
            Scales::Robust(curves) if is_clipped => curves[column]
                .at(lesser(greater(value, self.seen.least[column]), self.seen.most[column])),
            Scales::Robust(curves) => curves[column].at(value),
        }
    }

    fn stand_in(&self, column: usize) -> f64 {
        let (median, Seen { least, most, .. }) = (self.medians[column], &self.seen);
        if median.is_nan() { least[column] / 2.0 + most[column] / 2.0 } else { median }
    }

    fn is_numeric(&self, column: usize) -> bool {
        !self.vocabulary.0.contains_key(&column)
    }
}

#[inline]
fn has_gap(row: &[f64]) -> bool {
    // Without an early exit the test is vectorised.
    row.iter().fold(false, |any, value| any | value.is_nan())
}

fn given_weights(weights: &FeatureWeights, features: &Columns) -> Result<Option<Vec<f64>>> {
    let width = features.count();
    let weights = match weights {
        FeatureWeights::Each(weights) => weights.clone(),
        FeatureWeights::Named { items } => {
            let mut weights = vec![1.0; width];
            for (name, weight) in items {
                weights[features.find(name, "feature_weights")?] = *weight;
            }
            weights
        }
        _ => return Ok(None),
    };
    require!(
        weights.len() == width && weights.iter().any(|&weight| weight > 0.0),
        "feature_weights must have a number for each of the {width} features, and not all 0"
    );
    Ok(Some(weights))
}
