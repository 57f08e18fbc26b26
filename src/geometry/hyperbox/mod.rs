//! Fuzzy ART's boxes, as complement-coded weights w = (lower, 1 − upper).
//!
//! Equation numbers are those of Verzi et al. (1998). |v| is the sum of v in index order.

pub(crate) mod annexed;
mod bytes;
mod groups;
mod index;
mod lanes;
#[cfg(test)]
mod tests;

pub(super) use bytes::CoarseScores;

use super::layer::{Layer, Quantity};
use super::space::{Change, Space};
use super::{CENTRE_COST, Candidate, Geometry, Offsets, Query, Visitor};
use crate::error::Result;
use crate::numeric::{ROUNDING, are_close, greater, lesser, put, put_row};
use crate::tensors::{Reader, SCALED, Writer, consistent};
use index::{Index, Kind};

/// The weights, and the equations on them. Every index must agree with [`Weights::respond`].
#[derive(Clone)]
struct Weights {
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

impl Weights {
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

    /// α + |w|. A change of weights can leave a box larger than the space.
    #[inline(always)]
    fn denominator(&self, category: usize) -> f64 {
        self.alpha + greater(self.norms[category], 0.0)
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
    weights: Weights,
    learning_rate: f64,
    index: Index,
    /// Whether a query must get every box's |I ∧ w|, so that no index can help.
    scores_all: bool,
}

impl Hyperboxes {
    pub fn new(
        Space { dim, total_weight: total, .. }: Space,
        alpha: f64,
        learning_rate: f64,
    ) -> Self {
        let weights = Weights {
            dim,
            total,
            alpha,
            values: Vec::new(),
            norms: Vec::new(),
            vigilances: Vec::new(),
        };
        Self {
            index: Index::new(Kind::for_size(dim, 0), &weights),
            weights,
            learning_rate,
            scores_all: false,
        }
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

    fn replace_all(&mut self, values: Vec<f64>) {
        let dim = self.weights.dim;
        self.weights.norms =
            values.chunks_exact(2 * dim).map(|w| self.weights.norm(w.iter().copied())).collect();
        self.weights.values = values;
        self.index = Index::new(self.best_index(), &self.weights);
    }

    fn best_index(&self) -> Kind {
        if self.scores_all { Kind::Lanes } else { Kind::for_size(self.weights.dim, self.len()) }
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
    fn len(&self) -> usize {
        self.weights.norms.len()
    }

    fn numbers_per_category(&self) -> usize {
        2 * self.weights.dim + 1
    }

    #[inline]
    fn present(&self, x: &[f64], query: &mut Query) {
        query.input.resize(2 * x.len(), 0.0);
        let (plain, complement) = query.input.split_at_mut(x.len());
        for ((plain, complement), &value) in plain.iter_mut().zip(complement).zip(x) {
            (*plain, *complement) = (value, 1.0 - value);
        }
        self.index.present(&self.weights, query);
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
        let cost = |(axis, &x): (usize, &f64)| {
            let (lower, upper) = self.extent(category, axis);
            greater(greater(lower - x, x - upper), 0.0)
                + CENTRE_COST * (x - (lower + upper) / 2.0).abs()
        };
        -query.input[..self.weights.dim].iter().enumerate().map(cost).sum::<f64>()
            / self.weights.total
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

    fn twins(&self, query: &Query) -> Vec<usize> {
        let mut twins = Vec::new();
        let slack = 4.0 * ROUNDING * self.weights.dim as f64 / self.weights.total;
        self.scan(
            query,
            self.attainable(query, 1.0) - slack,
            &mut |Candidate { index, .. }| {
                twins.extend(Some(index).filter(|&j| are_close(self.weights.get(j), &query.input)));
                f64::NEG_INFINITY
            },
        );
        twins
    }

    fn are_identical(&self, first: usize, second: usize) -> bool {
        let mut extents = (0..self.weights.dim).map(|column| self.extent(first, column));
        are_close(self.weights.get(first), self.weights.get(second))
            && extents.all(|(lower, upper)| upper - lower <= 2.0 * ROUNDING)
    }

    /// w ← β (I ∧ w) + (1 − β) w.
    fn learn(&mut self, category: usize, query: &Query) -> bool {
        let rate = self.learning_rate;
        let learned = |i: f64, w: f64| rate * lesser(i, w) + (1.0 - rate) * w;
        let pairs = query.input.iter().zip(self.weights.get(category));
        let changes = pairs.fold(false, |changes, (&i, &w)| changes | (learned(i, w) != w));
        if changes {
            self.edit(category, |values| {
                let weight = &mut values[category * query.input.len()..];
                weight.iter_mut().zip(&query.input).for_each(|(w, &i)| *w = learned(i, *w));
            });
        }
        changes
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

    fn follow(&mut self, Change { motion, added, .. }: Change) {
        let Some(motion) = motion else { return };
        let dim = self.weights.dim;
        let mut values = Vec::with_capacity(self.len() * 2 * (dim + added.len()));
        for weight in self.weights.values.chunks_exact(2 * dim) {
            values.extend((0..dim).map(|axis| motion.position(axis, weight[axis])));
            values.extend(added);
            values
                .extend((0..dim).map(|axis| 1.0 - motion.position(axis, 1.0 - weight[dim + axis])));
            values.extend(added.iter().map(|value| 1.0 - value));
        }
        self.weights.dim += added.len();
        self.replace_all(values);
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.matrix("weights", &self.weights.values, 2 * self.weights.dim);
    }

    fn read(&mut self, saved: &mut Reader) -> Result<()> {
        let shape = [saved.rows("weights")?, 2 * self.weights.dim];
        self.replace_all(saved.floats("weights", &shape, SCALED)?);
        consistent((0..self.len()).all(|j| self.tightness(j) <= 1.0 + 1e-6), "weights")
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
