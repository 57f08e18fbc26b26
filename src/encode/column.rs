//! What an encoder knows of one column, by the type of its values.

use super::curve::Curve;
use super::levels::Levels;
use super::linear::Linear;
use super::ranges::Range;
use crate::data::{columns::Columns, format::Format};
use crate::error::{Result, require};
use crate::numeric::{greater, lesser};
use crate::params::options::{Bounds, Categorical, Feature, Options};

/// A column that has been empty so far is one of numbers, until it has text.
#[derive(Clone)]
pub(super) enum Column {
    Numbers(Numbers),
    Levels(Levels),
}

impl Column {
    /// The columns of a model that has seen no row.
    pub fn all_empty(options: &Options, features: &Columns) -> Result<Vec<Self>> {
        let width = features.count();
        let scales = match &options.bounds {
            Bounds::Auto => vec![Scale::Robust(Curve::straight(0.0, 0.0)); width],
            Bounds::MinMax => vec![Scale::Linear(Linear::default()); width],
            Bounds::Given(low, high) => {
                Linear::given(low, high, width)?.into_iter().map(Scale::Linear).collect()
            }
        };
        let mut columns: Vec<Self> =
            scales.into_iter().map(|scale| Self::Numbers(Numbers::new(scale))).collect();
        if let Categorical::Also(declared) = &options.categorical_features {
            for feature in declared {
                let place = match feature {
                    Feature::Place(place) => *place,
                    Feature::Name(name) => features.find(name, "categorical_features")?,
                };
                require!(place < width, "categorical_features must be below {width}, got {place}");
                columns[place] = Self::Levels(Levels::new(true));
            }
        }
        Ok(columns)
    }

    pub fn numbers(&self) -> Option<&Numbers> {
        if let Self::Numbers(numbers) = self { Some(numbers) } else { None }
    }

    pub fn numbers_mut(&mut self) -> Option<&mut Numbers> {
        if let Self::Numbers(numbers) = self { Some(numbers) } else { None }
    }

    pub fn levels(&self) -> Option<&Levels> {
        if let Self::Levels(levels) = self { Some(levels) } else { None }
    }

    pub fn levels_mut(&mut self) -> Option<&mut Levels> {
        if let Self::Levels(levels) = self { Some(levels) } else { None }
    }

    pub fn scale(&self) -> Option<&Scale> {
        self.numbers().map(|numbers| &numbers.scale)
    }

    pub fn linear(&self) -> Option<Linear> {
        if let Some(Scale::Linear(linear)) = self.scale() { Some(*linear) } else { None }
    }

    pub fn curve(&self) -> Option<&Curve> {
        if let Some(Scale::Robust(curve)) = self.scale() { Some(curve) } else { None }
    }

    /// Whether a value that is not missing has the same coordinates in both.
    pub fn encodes_like(&self, other: &Self) -> bool {
        self.scale() == other.scale() && self.levels() == other.levels()
    }
}

/// A column of numbers.
#[derive(Clone)]
pub(super) struct Numbers {
    pub scale: Scale,
    /// It stands in for a missing value. It is NaN until it has been learned.
    pub median: f64,
    pub format: Format,
}

/// The map from a column's numbers to its axis.
#[derive(Clone, PartialEq)]
pub(super) enum Scale {
    Linear(Linear),
    Robust(Curve),
}

impl Numbers {
    pub fn new(scale: Scale) -> Self {
        Self { scale, median: f64::NAN, format: Format::Plain }
    }

    /// What a missing value counts as.
    pub fn imputed(&self, seen: Range) -> f64 {
        if self.median.is_nan() { seen.least / 2.0 + seen.most / 2.0 } else { self.median }
    }

    /// The coordinate of a value. If `is_clipped`, it is within what training has allowed.
    #[inline]
    pub fn at(&self, value: f64, seen: Range, is_clipped: bool) -> f64 {
        let value = if value.is_nan() { self.imputed(seen) } else { value };
        match &self.scale {
            Scale::Linear(linear) if is_clipped => linear.clipped_at(value, seen),
            Scale::Linear(linear) => linear.at(value),
            Scale::Robust(curve) if is_clipped => {
                curve.at(lesser(greater(value, seen.least), seen.most))
            }
            Scale::Robust(curve) => curve.at(value),
        }
    }

    /// The value at a coordinate.
    pub fn value_at(&self, coordinate: f64) -> f64 {
        match &self.scale {
            Scale::Linear(linear) => linear.low + coordinate * linear.span(),
            Scale::Robust(curve) => curve.invert(coordinate).0,
        }
    }
}
