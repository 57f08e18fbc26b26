//! Fuzzy ART's boxes, as complement-coded weights w = (lower, 1 − upper).
//!
//! Equation numbers are those of Verzi et al. (1998). |v| is the sum of v in index order.

mod bytes;
mod closeness;
mod groups;
mod index;
mod lanes;
mod nearest;
pub(crate) mod payload;
mod shortlist;
#[cfg(test)]
mod tests;
mod top_k;

use fearless_simd::dispatch;
use std::cell::RefCell;

use super::layer::{Layer, Quantity};
use super::space::{Change, Space};
use super::{Candidate, Geometry, Offsets, Query, TOGETHER, Visitor, extent_cost};
use crate::error::Result;
use crate::numeric::{ROUNDING, are_close, greater, lesser, put, put_row};
use crate::numeric::{plain::map_in_eights, simd::level};
use crate::tensors::{Reader, SCALED, Writer};
use index::{Index, Kind, Purpose};

/// More than 1 − (1 − x) can differ from x.
const CORNER_ROUNDING: f64 = 4.0 * f64::EPSILON;

/// What only boxes keep in a [`Query`].
#[derive(Clone, Default)]
pub(super) struct BoxScratch {
    coarse: bytes::CoarseScores,
    neighbours: RefCell<Vec<shortlist::Neighbour>>,
}

/// The weights, and the equations on them. Every index must agree with [`BoxWeights::respond`].
#[derive(Clone)]
struct BoxWeights {
    dim: usize,
    /// The d of the equations: [`Space::total_weight`].
    total: f64,
    alpha: f64,
    values: Vec<f64>,
    /// |w| of each category.
    norms: Vec<f64>,
    /// For the first categories, a match below which no search wants them.
    vigilances: Vec<f64>,
}

impl BoxWeights {
    #[inline]
    fn get(&self, category: usize) -> &[f64] {
        &self.values[category * 2 * self.dim..][..2 * self.dim]
    }

    /// What a sum over all the axes has beyond `total`. It is 0 in the papers' space.
    #[inline(always)]
    fn surplus(&self) -> f64 {
        self.dim as f64 - self.total
    }

    /// |v|.
    #[inline]
    fn norm(&self, v: impl IntoIterator<Item = f64>) -> f64 {
        v.into_iter().sum::<f64>() - self.surplus()
    }

    /// Files of format 2 can have a box whose lower corner is above its upper one. It was a point
    /// on those axes, and becomes one again.
    fn mend_inverted(&self, weight: &mut [f64]) {
        if self.norm(weight.iter().copied()) / self.total <= 1.0 + 1e-6 {
            return;
        }
        let (lower, complement) = weight.split_at_mut(self.dim);
        for (lower, complement) in lower.iter().zip(complement) {
            *complement = lesser(*complement, 1.0 - lower);
        }
    }

    /// α + |w|. A change of weights can leave a box larger than the space.
    #[inline(always)]
    fn denominator(&self, category: usize) -> f64 {
        self.alpha + greater(self.norms[category], 0.0)
    }

    /// A little less than the |I ∧ w| that a box's own vigilance asks for.
    fn least_overlap(&self, category: usize) -> f64 {
        self.vigilances.get(category).map_or(f64::MIN, |vigilance| (vigilance - 1e-9) * self.total)
    }

    /// The choice (eq. 1) and the match (eq. 2), from |I ∧ w|.
    #[inline(always)]
    fn candidate(&self, index: usize, overlap: f64) -> Candidate {
        Candidate {
            index,
            choice: overlap / self.denominator(index),
            matched: overlap / self.total,
        }
    }

    #[inline]
    fn respond(&self, category: usize, input: &[f64]) -> Candidate {
        let overlap = self.norm(input.iter().zip(self.get(category)).map(|(&i, &w)| lesser(i, w)));
        self.candidate(category, overlap)
    }
}

#[derive(Clone)]
pub(crate) struct Hyperboxes {
    weights: BoxWeights,
    learning_rate: f64,
    index: Index,
    purpose: Purpose,
}

impl Hyperboxes {
    pub fn new(
        Space { dim, total_weight: total, .. }: Space,
        alpha: f64,
        learning_rate: f64,
    ) -> Self {
        let weights = BoxWeights {
            dim,
            total,
            alpha,
            values: Vec::new(),
            norms: Vec::new(),
            vigilances: Vec::new(),
        };
        Self {
            index: Index::new(Kind::Lanes, &weights),
            weights,
            learning_rate,
            purpose: Purpose::Search,
        }
    }

    /// The same boxes, indexed for [`Hyperboxes::with_nearest`].
    pub fn for_neighbours(self) -> Self {
        Self { purpose: Purpose::Neighbours, ..self }
    }

    /// The best match that a category can still give: |w| / d.
    pub fn tightness(&self, category: usize) -> f64 {
        self.weights.norms[category] / self.weights.total
    }

    /// One coordinate of a box's lower and upper corners.
    pub fn extent(&self, category: usize, column: usize) -> (f64, f64) {
        let weight = self.weights.get(category);
        (weight[column], 1.0 - weight[self.weights.dim + column])
    }

    /// Each box's own vigilance, if they have any. Scans may leave out a box that falls short of it.
    pub fn vigilances(&self) -> &[f64] {
        &self.weights.vigilances
    }

    /// The given categories, in the given order, with `vigilances` for all or for none.
    pub fn subset(&self, categories: &[usize], vigilances: Vec<f64>) -> Self {
        let space = Space { total_weight: self.weights.total, ..Space::cube(self.weights.dim) };
        let mut subset = Self::new(space, self.weights.alpha, self.learning_rate);
        subset.weights.vigilances = vigilances;
        subset.replace_all(categories.iter().flat_map(|&j| self.weights.get(j)).copied().collect());
        subset
    }

    /// Appends a category to a [`Hyperboxes::subset`] that has a vigilance for each.
    pub fn push(&mut self, query: &Query, vigilance: f64) {
        self.weights.vigilances.push(vigilance);
        self.commit(self.len(), query);
    }

    /// The same for a copy of a category of `other`, with its vigilance.
    pub fn push_copy(&mut self, other: &Self, category: usize) {
        self.weights.vigilances.push(other.vigilances()[category]);
        self.edit(self.len(), |values| values.extend(other.weights.get(category)));
    }

    /// One category's response to a row that has been presented to any boxes of this space.
    pub fn respond(&self, category: usize, query: &Query) -> Candidate {
        self.weights.respond(category, &query.input)
    }

    /// w ← β (I ∧ w) + (1 − β) w, for a `rate` β. Returns whether the box changed.
    pub fn learn_at(&mut self, rate: f64, category: usize, query: &Query) -> bool {
        let learned = |i: f64, w: f64| rate * lesser(i, w) + (1.0 - rate) * w;
        let pairs = query.input.iter().zip(self.weights.get(category));
        let changes = dispatch!(level(), _simd => pairs.fold(false, |any, (&i, &w)| any | (learned(i, w) != w)));
        if changes {
            self.edit(category, |values| {
                let weight = &mut values[category * query.input.len()..];
                let pairs = weight.iter_mut().zip(&query.input);
                dispatch!(level(), _simd => pairs.for_each(|(w, &i)| *w = learned(i, *w)));
            });
        }
        changes
    }

    fn replace_all(&mut self, values: Vec<f64>) {
        let dim = self.weights.dim;
        self.weights.norms =
            values.chunks_exact(2 * dim).map(|w| self.weights.norm(w.iter().copied())).collect();
        self.weights.values = values;
        self.index = Index::new(self.best_index(), &self.weights);
    }

    fn best_index(&self) -> Kind {
        self.purpose.fastest_index(self.weights.dim, self.len())
    }

    /// Changes or appends one weight through `edit`, keeping the index in step.
    fn edit(&mut self, slot: usize, edit: impl FnOnce(&mut Vec<f64>)) {
        if slot < self.len() {
            self.index.forget(slot, &self.weights);
        }
        edit(&mut self.weights.values);
        let norm = self.weights.norm(self.weights.get(slot).iter().copied());
        put(&mut self.weights.norms, slot, norm);
        match self.best_index() {
            kind if kind == self.index.kind() => self.index.note(slot, &self.weights),
            kind => self.index = Index::new(kind, &self.weights),
        }
    }
}

impl Geometry for Hyperboxes {
    const FOLLOWS_SIZE: bool = true;

    fn len(&self) -> usize {
        self.weights.norms.len()
    }

    fn numbers_per_category(&self) -> usize {
        2 * self.weights.dim + 1
    }

    #[inline]
    fn present(&self, x: &[f64], query: &mut Query) {
        self.present_all(x, std::slice::from_mut(query));
    }

    fn present_all(&self, rows: &[f64], queries: &mut [Query]) {
        let dim = self.weights.dim;
        dispatch!(level(), simd => {
            for (row, Query { input, .. }) in queries.iter_mut().enumerate() {
                input.resize(2 * dim, 0.0);
                let (x, (plain, complement)) = (&rows[row * dim..][..dim], input.split_at_mut(dim));
                map_in_eights(x, plain, |value| value);
                map_in_eights(x, complement, |value| 1.0 - value);
            }
            self.index.present(simd, &self.weights, queries);
        });
    }

    /// The exact scores of several rows would push many boxes out of the cache.
    fn rows_together(&self) -> usize {
        if self.index.kind() == Kind::Lanes && self.len() > 256 { 1 } else { TOGETHER }
    }

    #[inline]
    fn scan(&self, query: &Query, floor: f64, visit: &mut impl Visitor) {
        self.index.scan(&self.weights, query, floor, visit);
    }

    /// |I| may round to just below d, and a repeated point must still match its own box.
    fn attainable(&self, query: &Query, vigilance: f64) -> f64 {
        if vigilance < 1.0 - 1e-6 {
            return vigilance;
        }
        vigilance.min(self.weights.norm(query.input.iter().copied()) / self.weights.total)
    }

    fn closeness(&self, category: usize, _choice: f64, query: &Query) -> f64 {
        let (lower, complement) = self.weights.get(category).split_at(self.weights.dim);
        let cost = |((&lower, complement), &x): ((&f64, &f64), &f64)| {
            extent_cost(lower, 1.0 - complement, x)
        };
        -lower.iter().zip(complement).zip(&query.input).map(cost).sum::<f64>() / self.weights.total
    }

    fn all_closeness(&self, query: &Query) -> Vec<f64> {
        let x = &query.input[..self.weights.dim];
        dispatch!(level(), simd => closeness::of_all(simd, &self.weights, x))
    }

    fn clip(&mut self, extents: &[(f64, f64)]) {
        let mut values = self.weights.values.clone();
        for weight in values.chunks_exact_mut(2 * extents.len()) {
            let (lower, complement) = weight.split_at_mut(extents.len());
            for (axis, &(least, most)) in extents.iter().enumerate() {
                lower[axis] = lower[axis].clamp(least, most);
                complement[axis] = complement[axis].clamp(1.0 - most, 1.0 - least);
            }
        }
        self.replace_all(values);
    }

    /// The L1 distance, over d.
    fn offsets(&self, category: usize, x: &[f64]) -> Offsets {
        let part = |(axis, &x): (usize, &f64)| {
            let (lower, upper) = self.extent(category, axis);
            let gap = greater(lower - x, x - upper);
            if gap > 10.0 * ROUNDING { gap / self.weights.total } else { 0.0 }
        };
        let parts: Vec<f64> = x.iter().enumerate().map(part).collect();
        Offsets { is_inside: parts.iter().all(|&part| part == 0.0), parts }
    }

    fn duplicates(&self, query: &Query) -> Vec<usize> {
        let mut duplicates = Vec::new();
        let slack = 4.0 * ROUNDING * self.weights.dim as f64 / self.weights.total;
        self.scan(
            query,
            self.attainable(query, 1.0) - slack,
            &mut |Candidate { index, .. }| {
                duplicates
                    .extend(Some(index).filter(|&j| are_close(self.weights.get(j), &query.input)));
                f64::NEG_INFINITY
            },
        );
        duplicates
    }

    fn are_identical(&self, first: usize, second: usize) -> bool {
        let mut extents = (0..self.weights.dim).map(|column| self.extent(first, column));
        are_close(self.weights.get(first), self.weights.get(second))
            && extents.all(|(lower, upper)| upper - lower <= 2.0 * ROUNDING)
    }

    fn learn(&mut self, category: usize, query: &Query) -> bool {
        self.learn_at(self.learning_rate, category, query)
    }

    fn commit(&mut self, slot: usize, query: &Query) {
        self.edit(slot, |values| put_row(values, slot, &query.input));
    }

    fn remove(&mut self, category: usize) {
        let last = self.len() - 1;
        let moved = self.weights.get(last).to_vec();
        if category < last {
            self.edit(category, |values| put_row(values, category, &moved));
        }
        self.index.drop_last(&self.weights);
        self.weights.values.truncate(last * moved.len());
        self.weights.norms.pop();
    }

    fn append(&mut self, other: &Self) {
        for weight in other.weights.values.chunks_exact(2 * self.weights.dim) {
            self.edit(self.len(), |values| values.extend(weight));
        }
    }

    fn follow(&mut self, Change { axis_map, added, total_weight, .. }: Change) {
        let Some(axis_map) = axis_map else { return };
        let dim = self.weights.dim;
        let mut values = Vec::with_capacity(self.len() * 2 * (dim + added.len()));
        let mut lower = vec![0.0; dim];
        let mut upper = vec![0.0; dim];
        for category in 0..self.len() {
            for axis in 0..dim {
                let (low, high) = self.extent(category, axis);
                lower[axis] = low;
                // A steep scale would magnify the rounding that parts the corners of a point.
                upper[axis] = if high - low <= CORNER_ROUNDING { low } else { high };
            }
            axis_map.move_point(&mut lower);
            axis_map.move_point(&mut upper);
            let complements =
                lower.iter().zip(&upper).map(|(&low, &high)| 1.0 - greater(high, low));
            values.extend(lower.iter().chain(added));
            values.extend(complements.chain(added.iter().map(|at| 1.0 - at)));
        }
        self.weights.dim = dim + added.len();
        self.weights.total = total_weight;
        self.replace_all(values);
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.matrix("weights", &self.weights.values, 2 * self.weights.dim);
    }

    fn read(&mut self, saved: &mut Reader) -> Result<()> {
        let shape = [saved.rows("weights")?, 2 * self.weights.dim];
        let mut values = saved.floats("weights", &shape, SCALED)?;
        for weight in values.chunks_exact_mut(shape[1]) {
            self.weights.mend_inverted(weight);
        }
        self.replace_all(values);
        Ok(())
    }

    fn export(&self) -> Layer {
        let dim = self.weights.dim;
        let extents = (0..self.len() * dim).map(|at| self.extent(at / dim, at % dim));
        let shape = [self.len(), dim];
        Layer::new("boxes")
            .floats("lower", Quantity::Lower, &shape, extents.clone().map(|e| e.0))
            // 1 − (1 − x) may round to just below x.
            .floats("upper", Quantity::Upper, &shape, extents.map(|e| e.1.max(e.0)))
    }
}
