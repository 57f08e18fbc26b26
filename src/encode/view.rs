//! The encoder's axes as one network sees them: each multiplied by its weight, and some left out.

use serde::{Deserialize, Serialize};

use super::axes::Role;
use super::{Encoder, Spread};
use crate::data::rows::Rows;
use crate::error::Result;
use crate::geometry::space::{AxisMap, Space, UNIFORM_SPREAD};
use crate::numeric::random::{gamma, splitmix64};
use crate::support::memory::with_buffer;
use crate::tensors::{Reader, Writer, consistent};

/// No column counts for less than this share of the weightiest, so that it can still be decoded.
const LEAST_WEIGHT: f64 = 1e-4;

/// How one network's weights of the columns follow from the model's.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct WeightSpec {
    /// The powers of the early and of the late weights, whose product it takes.
    pub powers: [f64; 2],
    /// It multiplies each by a draw from the gamma distribution of half this shape, unless 0.
    #[serde(rename = "jitter")]
    pub twice_gamma_shape: u8,
    pub seed: u64,
    /// After `fit`, it leaves out the columns below this share of the weightiest.
    pub cutoff: f64,
    /// It leaves out the axes of the levels of a column that has more than so many.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub most_levels: Option<usize>,
}

impl Default for WeightSpec {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl WeightSpec {
    /// The geometric mean of the early and the late weights, on all the columns.
    pub const DEFAULT: Self =
        Self { powers: [0.5, 0.5], twice_gamma_shape: 0, seed: 0, cutoff: 0.0, most_levels: None };

    pub fn is_valid(&self) -> bool {
        self.powers.iter().chain([&self.cutoff]).all(|value| (0.0..=1.0).contains(value))
    }

    /// Whether a network may have this axis of the encoder, if its column has enough weight.
    fn takes_axis(&self, encoder: &Encoder, axis: usize) -> bool {
        let n_levels = encoder.levels(encoder.axes.columns[axis]).map_or(0, <[_]>::len);
        encoder.axes.roles[axis] == Role::Missing
            || self.most_levels.is_none_or(|most| n_levels <= most)
    }

    /// How many of the encoder's axes a network may have.
    pub fn n_axes(&self, encoder: &Encoder) -> usize {
        (0..encoder.dim()).filter(|&axis| self.takes_axis(encoder, axis)).count()
    }

    pub fn is_random(&self) -> bool {
        self.twice_gamma_shape > 0
    }

    /// Each column's weight, with 1 for the weightiest that has an axis.
    pub fn weights(&self, encoder: &Encoder) -> Vec<f64> {
        let mut weights = vec![0.0; encoder.width()];
        for column in (0..encoder.width()).filter(|&column| encoder.axes.is_used(column)) {
            weights[column] = match encoder.weighting.weights() {
                Some(model) => self.blend(model.early[column], model.late[column]),
                None => 1.0,
            };
            if self.is_random() {
                let seed = splitmix64(self.seed, column as u64);
                weights[column] *= gamma(self.twice_gamma_shape, seed);
            }
        }
        let largest = weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        for weight in &mut weights {
            *weight /= largest;
        }
        weights
    }

    fn blend(&self, early: f64, late: f64) -> f64 {
        let [early_power, late_power] = self.powers;
        // Weights that the user gave stay exact.
        if early == late && early_power + late_power == 1.0 {
            return late;
        }
        libm::pow(early, early_power) * libm::pow(late, late_power)
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct View {
    /// The encoder's axis behind each of the network's.
    pub(super) axes: Vec<usize>,
    /// What each is multiplied by.
    pub(super) scales: Vec<f64>,
    /// See [`Space::total_weight`].
    total_weight: f64,
    /// Whether it shows the encoder's axes just as they are.
    is_identity: bool,
}

/// What a view needs to know of a network.
#[derive(Clone, Copy)]
pub(crate) struct ViewSpec {
    pub weights: WeightSpec,
    /// Whether the network sums squares along the axes.
    pub squares: bool,
}

impl View {
    /// The view of a new network. Only `is_final` weights may leave a column out, since it could
    /// never come back.
    pub fn new(encoder: &Encoder, spec: ViewSpec, is_final: bool) -> Self {
        let weights = spec.weights.weights(encoder);
        let cutoff = if is_final { spec.weights.cutoff } else { 0.0 };
        let weight = |axis: usize| weights[encoder.axes.columns[axis]];
        let mut axes: Vec<usize> =
            (0..encoder.dim()).filter(|&axis| spec.weights.takes_axis(encoder, axis)).collect();
        let largest = axes.iter().copied().map(weight).fold(0.0, f64::max);
        axes.retain(|&axis| weight(axis) > 0.0 && weight(axis) >= cutoff * largest);
        if axes.is_empty() {
            axes.push(0);
        }
        Self::weighted(axes, encoder, &weights, spec)
    }

    /// The same view under the encoder's present weights, with those of its axes from `first_new`
    /// on that have any weight, up to `max_axes` in all.
    pub fn renewed(
        &self,
        encoder: &Encoder,
        spec: ViewSpec,
        first_new: usize,
        max_axes: usize,
    ) -> Self {
        let weights = spec.weights.weights(encoder);
        let has_weight = |&axis: &usize| {
            weights[encoder.axes.columns[axis]] > 0.0 && spec.weights.takes_axis(encoder, axis)
        };
        let new = (first_new..encoder.dim()).filter(has_weight);
        let axes = self.axes.iter().copied().chain(new).take(max_axes).collect();
        Self::weighted(axes, encoder, &weights, spec)
    }

    fn weighted(axes: Vec<usize>, encoder: &Encoder, weights: &[f64], spec: ViewSpec) -> Self {
        let mut columns: Vec<usize> = axes.iter().map(|&axis| encoder.axes.columns[axis]).collect();
        let largest =
            columns.iter().map(|&column| weights[column]).fold(f64::MIN_POSITIVE, f64::max);
        let weight = |column: usize| (weights[column] / largest).max(LEAST_WEIGHT);
        let scale =
            |&column: &usize| if spec.squares { weight(column).sqrt() } else { weight(column) };
        let scales = columns.iter().map(scale).collect();
        columns.sort_unstable();
        columns.dedup();
        let total_weight = columns.into_iter().map(weight).sum::<f64>().max(1.0);
        Self::of(axes, scales, total_weight, encoder)
    }

    fn of(axes: Vec<usize>, scales: Vec<f64>, total_weight: f64, encoder: &Encoder) -> Self {
        let has_all_axes = axes.iter().copied().eq(0..encoder.dim());
        let is_identity = has_all_axes && scales.iter().all(|&scale| scale == 1.0);
        Self { axes, scales, total_weight, is_identity }
    }

    /// Whether its space is the papers' unit cube.
    fn is_cube(&self) -> bool {
        self.is_identity && self.total_weight == self.axes.len() as f64
    }

    pub fn dim(&self) -> usize {
        self.axes.len()
    }

    pub fn space(&self, encoder: &Encoder) -> Space {
        let spread = match &encoder.spread {
            None => UNIFORM_SPREAD,
            Some(spread) if self.is_cube() => spread.adopted(),
            Some(spread) => {
                let parts = self.axes.iter().zip(&self.scales);
                let variances = parts.map(|(&axis, scale)| scale * scale * spread.variance(axis));
                Spread::root(variances.sum::<f64>() / self.total_weight)
            }
        };
        Space { dim: self.dim(), total_weight: self.total_weight, spread }
    }

    /// Whether a geometry that was built for this view is right for `other` too.
    pub fn has_size_of(&self, other: &Self) -> bool {
        (self.dim(), self.total_weight) == (other.dim(), other.total_weight)
    }

    pub fn is_identity(&self) -> bool {
        self.is_identity
    }

    /// Writes an encoded row's coordinates in this view.
    #[inline]
    fn project(&self, x: &[f64], out: &mut [f64]) {
        for ((out, &axis), scale) in out.iter_mut().zip(&self.axes).zip(&self.scales) {
            *out = x[axis] * scale;
        }
    }

    /// The same for several rows, one after another in `out`.
    pub fn project_all(&self, rows: Rows, out: &mut [f64]) {
        for (x, out) in rows.iter().zip(out.chunks_exact_mut(self.dim())) {
            self.project(x, out);
        }
    }

    /// Calls `read` with an encoded row as the network sees it.
    #[inline]
    pub fn with<T>(&self, x: &[f64], read: impl FnOnce(&[f64]) -> T) -> T {
        if self.is_identity {
            return read(x);
        }
        with_buffer(self.dim(), |projected| {
            self.project(x, projected);
            read(projected)
        })
    }

    /// Sums a value for each of its axes by the user's columns.
    pub fn by_column(&self, encoder: &Encoder, parts: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; encoder.width()];
        for (&axis, part) in self.axes.iter().zip(parts) {
            sums[encoder.axes.columns[axis]] += part;
        }
        sums
    }

    /// The coordinates of earlier rows on the axes that it has beyond those of `old`, given
    /// those on the encoder's axes from `first_new` on.
    pub fn added(&self, old: &Self, first_new: usize, coordinates: &[f64]) -> Vec<f64> {
        let parts = self.axes.iter().zip(&self.scales).skip(old.dim());
        parts.map(|(&axis, scale)| coordinates[axis - first_new] * scale).collect()
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        if !self.is_cube() {
            out.indices("axes", &self.axes);
            out.vector("scales", &self.scales);
            out.float("total_weight", self.total_weight);
        }
    }

    pub fn read(saved: &mut Reader, encoder: &Encoder) -> Result<Self> {
        let dim = encoder.axes.len();
        if !saved.has("axes") {
            return Ok(Self::of((0..dim).collect(), vec![1.0; dim], dim as f64, encoder));
        }
        let axes = saved.indices("axes", dim)?;
        consistent(!axes.is_empty() && axes.is_sorted_by(|a, b| a < b), "axes")?;
        let scales = saved.floats("scales", &[axes.len()], LEAST_WEIGHT..=1.0)?;
        let total_weight = saved.float("total_weight", 1.0..=axes.len() as f64)?;
        Ok(Self::of(axes, scales, total_weight, encoder))
    }
}

/// How a network's coordinates move when the encoder or its own view changes.
pub(crate) struct ViewMap<'a> {
    pub old: &'a View,
    pub new: &'a View,
    /// How the encoder's coordinates move, if they do.
    pub inner: Option<&'a dyn AxisMap>,
}

impl AxisMap for ViewMap<'_> {
    fn position(&self, axis: usize, old: f64) -> f64 {
        let mut at = old / self.old.scales[axis];
        if let Some(inner) = self.inner {
            at = inner.position(self.old.axes[axis], at);
        }
        at * self.new.scales[axis]
    }

    /// Step by step for all the axes, so that none waits for another.
    fn move_point(&self, point: &mut [f64]) {
        for (value, scale) in point.iter_mut().zip(&self.old.scales) {
            *value /= scale;
        }
        if let Some(inner) = self.inner {
            for (value, &axis) in point.iter_mut().zip(&self.old.axes) {
                *value = inner.position(axis, *value);
            }
        }
        for (value, scale) in point.iter_mut().zip(&self.new.scales) {
            *value *= scale;
        }
    }

    fn stretch(&self, axis: usize, at: f64) -> f64 {
        let (old, new) = (self.old.scales[axis], self.new.scales[axis]);
        let inner = self.inner.map_or(1.0, |inner| inner.stretch(self.old.axes[axis], at / old));
        inner * (new / old)
    }

    fn weight(&self, axis: usize) -> f64 {
        self.old.scales[axis] * self.old.scales[axis]
    }

    fn is_affine(&self) -> bool {
        self.inner.is_none_or(AxisMap::is_affine)
    }
}
