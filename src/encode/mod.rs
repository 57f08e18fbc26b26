//! From the user's columns to a geometry's axes, and back. Nothing else knows the data's units.
//!
//! A row is first *translated*, so that each level is its place in a list, and then *encoded*.

mod axes;
mod balance;
mod by_column;
mod calendar;
mod change;
mod column;
mod completion;
mod curve;
mod decoding;
mod fitting;
mod levels;
mod linear;
mod numeric_text;
mod off_axes;
mod ranges;
mod sample;
mod spread;
mod storage;
mod streaming;
mod stretches;
mod targets;
mod translation;
mod typical;
mod typing;
pub(crate) mod view;
mod weight_limits;
pub(crate) mod weights;
mod withdrawal;

pub(crate) use change::EncoderChange;
pub(crate) use completion::PatternCompleter;
pub(crate) use levels::{Levels, MAX_LEVELS};
pub(crate) use off_axes::FAMILIAR_OFFSET;
#[cfg(feature = "python")]
pub(crate) use ranges::ANY_DECIMALS;
pub(crate) use sample::{LabelledRow, Sample};
pub(crate) use storage::Vocabulary;
pub(crate) use weight_limits::FEW_LEVELS;
pub(crate) use withdrawal::Extents;

use std::sync::Arc;

use crate::data::{columns::Columns, format::Format, labels::Label, rows::Rows};
use crate::error::Result;
use crate::params::options::{Bounds, Options};
use axes::{Axes, Role};
use column::{Column, Numbers, Scale};
use linear::{Linear, RowScale};
use ranges::Ranges;
use spread::Spread;
use weights::Weighting;

/// What an encoder does beyond what the user's options spell out.
#[derive(Clone, Copy)]
pub(crate) struct EncoderSettings {
    pub learns_weights: bool,
    /// Whether robust scales follow the ranks even of columns without skew.
    pub ranks_all: bool,
    /// Whether a stream is to keep a sample even if the encoder has no use for one.
    pub keeps_sample: bool,
    pub coding: Coding,
}

/// What a network's coordinates must be good for.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Coding {
    /// Telling rows apart.
    #[default]
    Distances,
    /// Being read as bits, which are set above ½. So every indicator is 0 or 1.
    Bits,
    /// Finding where rows are dense. A scale must not fill a valley between clusters, and a column
    /// must not make one. So scales are straight, a missing value is NaN and has no axis, and
    /// learned weights are [balanced](Encoder::balance_weights).
    Densities,
    /// Measuring how far out a row is. Numbers are in standard deviations, and learned weights only
    /// bring levels to that scale.
    Deviations,
}

impl Coding {
    /// Whether weights can be learned for it without targets.
    pub fn needs_no_targets(self) -> bool {
        matches!(self, Self::Densities | Self::Deviations)
    }
}

/// Where the scales of the numbers come from.
#[derive(Clone, Copy, PartialEq)]
enum Scaling {
    /// From the user, so that no row can change them.
    Fixed,
    /// From the least and greatest value.
    MinMax,
    /// From the quantiles.
    Robust { ranks_all: bool },
}

/// The parts that seldom change are shared, since a stream copies its encoder for every batch.
#[derive(Clone)]
pub(crate) struct Encoder {
    scaling: Scaling,
    columns: Arc<Vec<Column>>,
    /// The features whose parts follow the last feature, in that order.
    timestamps: Arc<Vec<usize>>,
    ranges: Ranges,
    axes: Arc<Axes>,
    /// The columns' linear scales again, laid out for SIMD.
    row_scale: Option<Arc<RowScale>>,
    /// Kept only for a model that has a size to set by it.
    spread: Option<Spread>,
    weighting: Weighting,
    keeps_sample: bool,
    coding: Coding,
}

impl Encoder {
    pub fn new(options: &Options, features: &Columns, settings: EncoderSettings) -> Result<Self> {
        let scaling = match options.bounds {
            Bounds::Auto => Scaling::Robust { ranks_all: settings.ranks_all },
            Bounds::MinMax => Scaling::MinMax,
            Bounds::Given(..) => Scaling::Fixed,
        };
        let columns = Column::all_empty(options, features)?;
        let EncoderSettings { learns_weights, keeps_sample, coding, .. } = settings;
        let weighting = match Weighting::new(&options.feature_weights, features, learns_weights)? {
            Weighting::Learned(weights) if coding.needs_no_targets() => {
                Weighting::Balanced(weights)
            }
            weighting => weighting,
        };
        Ok(Self { keeps_sample, coding, ..Self::of(scaling, columns, weighting) })
    }

    /// An encoder of plain numbers, over their range.
    pub fn min_max(width: usize) -> Self {
        let column = Column::Numbers(Numbers::new(Scale::Linear(Linear::new(0.0, 0.0))));
        Self::of(Scaling::MinMax, vec![column; width], Weighting::Equal)
    }

    fn of(scaling: Scaling, columns: Vec<Column>, weighting: Weighting) -> Self {
        let width = columns.len();
        Self {
            scaling,
            columns: Arc::new(columns),
            timestamps: Arc::default(),
            ranges: Ranges::empty(width),
            axes: Arc::new(Axes::plain(width)),
            row_scale: None,
            spread: None,
            weighting,
            keeps_sample: false,
            coding: Coding::Distances,
        }
    }

    /// Says whether any network needs the spread.
    pub fn track_spread(&mut self, is_needed: bool) {
        if !is_needed {
            self.spread = None;
        } else if self.spread.is_none() {
            self.spread = Some(Spread::new(self.dim()));
        }
    }

    /// The number of its columns: the user's, and then the parts of their timestamps.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The number of axes.
    pub fn dim(&self) -> usize {
        self.axes.len()
    }

    /// The levels that it knows in a column, unless that holds numbers.
    pub fn levels(&self, column: usize) -> Option<&[Label]> {
        Some(self.columns.get(column)?.levels()?.labels())
    }

    /// What the numbers of a column stand for.
    pub fn format(&self, column: usize) -> &Format {
        self.columns[column].numbers().map_or(&Format::Plain, |numbers| &numbers.format)
    }

    /// Whether the user has given the scales, so that no row can change them.
    pub fn is_fixed(&self) -> bool {
        self.scaling == Scaling::Fixed
    }

    /// Linear scales take in a stream's batch as a whole, through [`Encoder::include`]. Robust ones
    /// take in each row when its turn comes, so that the result does not depend on the batches.
    pub fn is_linear(&self) -> bool {
        matches!(self.scaling, Scaling::Fixed | Scaling::MinMax)
    }

    /// Whether it needs a sample of a stream's rows, to go on learning its scales or its weights.
    pub fn is_adaptive(&self) -> bool {
        self.learns_weights() || self.balances_weights() || !self.is_linear() || self.keeps_sample
    }

    pub fn learns_weights(&self) -> bool {
        matches!(self.weighting, Weighting::Learned(_))
    }

    pub fn balances_weights(&self) -> bool {
        matches!(self.weighting, Weighting::Balanced(_))
    }

    /// See [`Coding::Densities`].
    pub fn keeps_densities(&self) -> bool {
        self.coding == Coding::Densities
    }

    /// Whether it only scales each column linearly, which is as quick as copying the row.
    pub fn is_plain(&self) -> bool {
        self.is_linear() && self.axes.is_plain()
    }

    /// Encodes a translated row for learning or for choosing its class.
    #[inline]
    pub fn encode(&self, row: &[f64], out: &mut [f64]) {
        match &self.row_scale {
            Some(scale) if self.axes.is_plain() && !has_missing(row) => scale.apply(row, out),
            _ => self.encode_axes(row, true, out),
        }
    }

    /// The same for the rows with these numbers.
    pub fn encode_chosen(&self, rows: Rows, chosen: &[usize], out: &mut [f64]) {
        // Encoding branches on each value, so it would wait for scattered rows one at a time.
        std::hint::black_box(chosen.iter().map(|&row| rows.get(row)[0]).sum::<f64>());
        for (&row, x) in chosen.iter().zip(out.chunks_exact_mut(self.dim())) {
            self.encode(rows.get(row), x);
        }
    }

    /// Encodes a row for judging how familiar it is, together with its [`Encoder::offset`].
    pub fn encode_unclipped(&self, row: &[f64], out: &mut [f64]) {
        self.encode_axes(row, false, out);
    }

    fn encode_axes(&self, row: &[f64], is_clipped: bool, out: &mut [f64]) {
        for (out, (column, role)) in out.iter_mut().zip(self.axes.iter()) {
            *out = match role {
                Role::Constant => 0.0,
                _ if self.keeps_densities() && row[column].is_nan() => f64::NAN,
                Role::Number => {
                    let is_clipped = is_clipped || self.is_later(column, row[column]);
                    self.coordinate(column, row[column], is_clipped)
                }
                _ if self.coding == Coding::Bits => role.indicator(row[column]).ceil(),
                _ => role.indicator(row[column]),
            };
        }
    }

    /// Where a value lies on its column's axis for numbers.
    #[inline]
    fn coordinate(&self, column: usize, value: f64, is_clipped: bool) -> f64 {
        match &self.columns[column] {
            Column::Numbers(numbers) => numbers.at(value, self.ranges.get(column), is_clipped),
            Column::Levels(_) => 0.0,
        }
    }

    /// Whether a missing value in a column would need an axis that it does not have.
    fn lacks_axis_for_missing(&self, column: usize) -> bool {
        !self.keeps_densities() && !self.axes.has(column, Role::Missing)
    }

    /// Whether a column holds numbers, and has had one.
    fn has_numbers(&self, column: usize) -> bool {
        self.columns[column].numbers().is_some() && !self.ranges.is_empty(column)
    }

    /// Takes columns that have been missing so far, the first of them at this `place`.
    fn insert_columns(&mut self, place: usize, columns: Vec<Column>) {
        let count = columns.len();
        Arc::make_mut(&mut self.columns).splice(place..place, columns);
        Arc::make_mut(&mut self.axes).insert_columns(place, count);
        self.ranges.insert_columns(place, count);
        self.update_row_scale();
    }

    /// Copies the columns first if they are shared.
    fn column_mut(&mut self, column: usize) -> &mut Column {
        &mut Arc::make_mut(&mut self.columns)[column]
    }

    /// Call once the bounds or the ranges have changed.
    fn update_row_scale(&mut self) {
        if self.is_linear() {
            let scales = self.columns.iter().map(|column| column.linear().unwrap_or_default());
            self.row_scale = Some(Arc::new(RowScale::new(scales, &self.ranges)));
        }
    }
}

#[inline]
fn has_missing(row: &[f64]) -> bool {
    // Without an early exit the test is vectorised.
    row.iter().fold(false, |any, value| any | value.is_nan())
}
