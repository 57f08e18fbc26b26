//! Means of rows, each with a weight. The choice and the match are minus the squared distance.
//!
//! A missing coordinate is NaN, and counts for nothing in a distance. A category that has had only
//! such rows has a stand-in there.

mod screen;

use fearless_simd::{Simd, dispatch};

use super::layer::{Layer, Quantity};
use super::{Candidate, Change, Geometry, Offsets, Query, Visitor, space::Space};
use crate::error::Result;
use crate::numeric::simd::{Block, LANES, Wide, level};
use crate::numeric::{put, put_row, swap_remove_row, tiles::Tiles, widened};
use crate::tensors::{Reader, SCALED, Writer};
pub(super) use screen::RoughSquares;
use screen::Screen;

/// Stands in for a missing coordinate in the very first category.
const MIDDLE: f64 = 0.5;
/// No weight fades further, so that products of them stay above 0.
const LEAST_WEIGHT: f64 = 1e-6;
const MOST_WEIGHT: f64 = 1e18;

#[derive(Clone)]
pub(crate) struct Centroids {
    dim: usize,
    diagonal: f64,
    means: Vec<f64>,
    /// The rows of each, less what has faded.
    weights: Vec<f64>,
    /// For each coordinate of each mean, the weight of the rows that had it.
    known: Vec<f64>,
    tiles: Tiles,
    screen: Screen,
    /// The vigilance, as the greatest squared distance at which a category learns a row.
    pub reach: f64,
}

#[inline(always)]
fn kernel<S: Simd>(simd: S, tiles: &Tiles, x: &[f64], squares: &mut Vec<f64>) {
    let mut out = Block::default();
    for tile in tiles.iter() {
        let mut sum = Wide::splat(simd, 0.0);
        for (mean, &x) in tile.iter().zip(x).filter(|(_, x)| !x.is_nan()) {
            let deviation = Wide::splat(simd, x) - Wide::load(simd, mean);
            sum = sum + deviation * deviation;
        }
        sum.store(&mut out);
        squares.extend_from_slice(&out.0);
    }
}

impl Centroids {
    pub fn new(space: Space) -> Self {
        let (dim, diagonal) = (space.dim, space.diagonal());
        let (means, weights, known) = (Vec::new(), Vec::new(), Vec::new());
        let (tiles, screen) = (Tiles::new(dim), Screen::new(dim));
        Self { dim, diagonal, means, weights, known, tiles, screen, reach: 0.0 }
    }

    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    pub fn mean(&self, category: usize) -> &[f64] {
        &self.means[category * self.dim..][..self.dim]
    }

    /// Fills `squares` with the squared distance from a point to each category.
    pub fn squared_distances(&self, x: &[f64], squares: &mut Vec<f64>) {
        squares.clear();
        squares.reserve(self.len() + LANES);
        dispatch!(level(), simd => kernel(simd, &self.tiles, x, squares));
        squares.truncate(self.len());
    }

    /// A missing coordinate is taken to be as far out as the known ones are.
    #[inline(always)]
    fn closeness_at(&self, squared_distance: f64, n_known: usize) -> f64 {
        let whole = squared_distance * (self.dim as f64 / n_known as f64);
        if n_known == 0 { -1.0 } else { -whole.sqrt() / self.diagonal }
    }

    #[inline(always)]
    fn squared_distance(&self, category: usize, x: &[f64]) -> f64 {
        let known = self.mean(category).iter().zip(x).filter(|(_, x)| !x.is_nan());
        known.fold(0.0, |sum, (mean, x)| sum + (x - mean) * (x - mean))
    }

    /// Adds the rows of `other` to a category. `other` stays as it is.
    pub fn absorb(&mut self, category: usize, other: usize) {
        let point = self.mean(other).to_vec();
        let known = self.known[other * self.dim..][..self.dim].to_vec();
        self.weights[category] += self.weights[other];
        self.add(category, &point, known.into_iter());
    }

    /// Multiplies the weights and the reach, so that the latest rows count most.
    pub fn fade(&mut self, factor: f64) {
        let fade = |weight: &mut f64| *weight = (*weight * factor).max(LEAST_WEIGHT);
        self.weights.iter_mut().for_each(fade);
        self.known.iter_mut().filter(|known| **known > 0.0).for_each(fade);
        self.reach *= factor;
    }

    /// Moves a mean towards a point, which has a weight on each axis.
    fn add(&mut self, category: usize, point: &[f64], weights: impl Iterator<Item = f64>) {
        let own = category * self.dim..(category + 1) * self.dim;
        let axes = self.means[own.clone()].iter_mut().zip(&mut self.known[own]);
        for ((mean, known), (at, weight)) in axes.zip(point.iter().zip(weights)) {
            if weight > 0.0 {
                *known += weight;
                *mean += weight / *known * (at - *mean);
            }
        }
        self.lay_out_one(category);
    }

    fn lay_out_one(&mut self, category: usize) {
        let mean = &self.means[category * self.dim..][..self.dim];
        self.tiles.put(category, mean.iter().copied());
        self.screen.put(category, mean);
    }

    fn lay_out(&mut self) {
        (self.tiles, self.screen) = (Tiles::new(self.dim), Screen::new(self.dim));
        (0..self.len()).for_each(|category| self.lay_out_one(category));
    }
}

impl Geometry for Centroids {
    const AVERAGES_ROWS: bool = true;

    fn len(&self) -> usize {
        self.weights.len()
    }

    fn numbers_per_category(&self) -> usize {
        4 * self.dim + 1
    }

    fn present(&self, x: &[f64], query: &mut Query) {
        query.set_input(x);
        self.screen.measure(x, &mut query.rough_squares);
    }

    fn scan(&self, query: &Query, floor: f64, visit: &mut impl Visitor) {
        self.screen.sweep(&query.rough_squares, |index| {
            let choice = -self.squared_distance(index, &query.input);
            -visit(Candidate { index, choice, matched: choice }).max(floor)
        });
    }

    fn attainable(&self, _query: &Query, _vigilance: f64) -> f64 {
        -self.reach
    }

    fn all_closeness(&self, query: &Query) -> Vec<f64> {
        let mut all = Vec::new();
        self.squared_distances(&query.input, &mut all);
        let n_known = query.input.iter().filter(|at| !at.is_nan()).count();
        all.iter_mut().for_each(|square| *square = self.closeness_at(*square, n_known));
        all
    }

    fn faded_rows(&self) -> Option<&[f64]> {
        Some(&self.weights)
    }

    fn closeness(&self, category: usize, _choice: f64, query: &Query) -> f64 {
        let n_known = query.input.iter().filter(|at| !at.is_nan()).count();
        self.closeness_at(self.squared_distance(category, &query.input), n_known)
    }

    fn offsets(&self, category: usize, x: &[f64]) -> Offsets {
        let mean = self.mean(category);
        let x = completed(x, |axis| mean[axis]);
        let distance = crate::numeric::distance(&x, mean);
        let is_inside = distance * distance <= self.reach;
        Offsets { is_inside, ..Offsets::radial(distance, mean, &x) }
    }

    /// A category is always within reach of its own row.
    fn duplicates(&self, _query: &Query) -> Vec<usize> {
        Vec::new()
    }

    fn are_identical(&self, _first: usize, _second: usize) -> bool {
        false
    }

    fn learn(&mut self, category: usize, query: &Query) -> bool {
        self.weights[category] += 1.0;
        self.add(category, &query.input, presence(&query.input));
        false
    }

    /// Missing coordinates are those of the nearest category.
    fn commit(&mut self, slot: usize, query: &Query) {
        let mut mean = query.input.clone();
        if mean.iter().any(|at| at.is_nan()) {
            let squares = (0..self.len()).map(|it| (it, self.squared_distance(it, &query.input)));
            let nearest = squares.min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| self.mean(it.0));
            mean = completed(&query.input, |axis| nearest.map_or(MIDDLE, |mean| mean[axis]));
        }
        put_row(&mut self.means, slot, &mean);
        put_row(&mut self.known, slot, &presence(&query.input).collect::<Vec<_>>());
        put(&mut self.weights, slot, 1.0);
        self.lay_out_one(slot);
    }

    fn remove(&mut self, category: usize) {
        swap_remove_row(&mut self.means, category, self.dim);
        swap_remove_row(&mut self.known, category, self.dim);
        self.weights.swap_remove(category);
        self.tiles.truncate(self.len());
        self.screen.pop();
        if category < self.len() {
            self.lay_out_one(category);
        }
    }

    fn append(&mut self, other: &Self) {
        self.means.extend(&other.means);
        self.known.extend(&other.known);
        self.weights.extend(&other.weights);
        self.reach = self.reach.max(other.reach);
        self.lay_out();
    }

    /// The reach follows the mean square of the stretches, at the median category.
    fn follow(&mut self, Change { axis_map, added, .. }: Change) {
        let Some(axis_map) = axis_map else { return };
        if self.len() > 0 {
            let means = self.means.chunks_exact(self.dim);
            let growths = means.map(|mean| axis_map.mean_square_stretch(mean)).collect();
            self.reach = (self.reach * crate::numeric::median(growths)).min(f64::MAX);
        }
        self.means.chunks_exact_mut(self.dim).for_each(|mean| axis_map.move_point(mean));
        self.means = widened(&self.means, self.dim, added);
        let known = self.known.chunks_exact(self.dim).zip(&self.weights);
        let widen = |(known, &weight): (&[f64], &f64)| [known, &vec![weight; added.len()]].concat();
        self.known = known.flat_map(widen).collect();
        self.dim += added.len();
        self.lay_out();
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.matrix("means", &self.means, self.dim);
        out.matrix("known", &self.known, self.dim);
        out.vector("weights", &self.weights);
        out.float("reach", self.reach);
    }

    fn read(&mut self, saved: &mut Reader) -> Result<()> {
        let len = saved.rows("weights")?;
        self.means = saved.floats("means", &[len, self.dim], SCALED)?;
        self.weights = saved.floats("weights", &[len], LEAST_WEIGHT..=MOST_WEIGHT)?;
        self.known = saved.floats("known", &[len, self.dim], 0.0..=MOST_WEIGHT)?;
        self.reach = saved.float("reach", 0.0..=f64::MAX)?;
        self.lay_out();
        Ok(())
    }

    fn export(&self) -> Layer {
        let or_missing = |(&mean, &known): (&f64, &f64)| if known > 0.0 { mean } else { f64::NAN };
        let means = self.means.iter().zip(&self.known).map(or_missing);
        Layer::new("centroids")
            .floats("means", Quantity::Position, &[self.len(), self.dim], means)
            .floats("weights", Quantity::Plain, &[self.len()], self.weights.clone())
    }
}

/// 1 for each coordinate that is there, and 0 for one that is missing.
fn presence(x: &[f64]) -> impl Iterator<Item = f64> {
    x.iter().map(|at| f64::from(!at.is_nan()))
}

fn completed(x: &[f64], stand_in: impl Fn(usize) -> f64) -> Vec<f64> {
    x.iter().enumerate().map(|(axis, &at)| if at.is_nan() { stand_in(axis) } else { at }).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::art::search::{best, top_ranked};
    use crate::support::testing::{at_every_level, grown, points, seeded};

    proptest! {
        #![proptest_config(seeded(40))]
        #[test]
        fn the_screen_equals_the_plain_scan(
            dim in 1..40usize, steps in prop::sample::select(vec![0, 3]), seed: u64,
            // Rows that differ by less than single precision shows, or that overflow it.
            (start, span) in prop::sample::select(vec![(0.0, 1.0), (0.7, 1e-7), (0.0, 1e-25), (0.0, 1e39)]),
        ) {
            let rows = |seed, count| -> Vec<f64> {
                points(seed, count * dim, steps).iter().map(|at| start + span * at).collect()
            };
            let centroids = grown(Centroids::new(Space::cube(dim)), &rows(seed, 200), dim);
            let mut queries = rows(!seed, 8);
            queries[0] = f64::NAN;
            at_every_level(|| {
                let (mut query, mut squares) = (Query::default(), Vec::new());
                for x in queries.chunks(dim) {
                    centroids.squared_distances(x, &mut squares);
                    let mut order: Vec<usize> = (0..squares.len()).collect();
                    order.sort_by(|&a, &b| squares[a].total_cmp(&squares[b]));
                    centroids.present(x, &mut query);
                    let second = best(&centroids, &query, -squares[order[5]], |it| it.index != order[0]);
                    assert_eq!(second.map(|it| (it.index, -it.choice)), Some((order[1], squares[order[1]])));
                    let top = top_ranked(&centroids, &query, 5);
                    assert!(top.iter().map(|it| it.identical[0]).eq(order[..5].iter().copied()));
                }
            });
        }
    }
}
