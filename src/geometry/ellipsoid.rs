//! Ellipsoids (Anagnostopoulos and Georgiopoulos, 2001): one major axis of direction u, and
//! minor axes μ times as long. With D twice the largest radius:
//!
//! ```text
//! distance = sqrt(|x − m|² − (1 − μ²) (u · (x − m))²) / μ,  or |x − m| while u = 0
//! reach    = max(R, distance)
//! choice   = (D − R − reach) / (D − 2R + α)        match = 1 − (R + reach) / D
//! ```

use fearless_simd::{Simd, dispatch};

use super::Offsets;
use super::ball::{BallSettings, Balls};
use super::layer::{Layer, Quantity};
use super::{Change, Geometry, Query, Visitor, scores::TileScores};
use crate::error::Result;
use crate::numeric::simd::{Block, LANES, Wide, level};
use crate::numeric::{ROUNDING, dot, put_row, swap_remove_row, tiles::Tiles};
use crate::tensors::{Reader, SCALED, Writer};

#[derive(Clone)]
pub(crate) struct Ellipsoids {
    balls: Balls,
    /// μ.
    axis_ratio: f64,
    /// u, which a category's second distinct row sets for good.
    directions: Vec<f64>,
    /// The centre, u, the radius, and μ or else 1 while u = 0.
    tiles: Tiles,
}

impl Ellipsoids {
    pub fn new(dim: usize, settings: BallSettings, axis_ratio: f64) -> Self {
        let balls = Balls::new(dim, settings);
        Self { balls, axis_ratio, directions: Vec::new(), tiles: Tiles::new(2 * dim + 2) }
    }

    fn direction(&self, category: usize) -> &[f64] {
        &self.directions[category * self.balls.dim..][..self.balls.dim]
    }

    fn has_direction(&self, category: usize) -> bool {
        self.direction(category).iter().any(|&component| component != 0.0)
    }

    fn point_along(&mut self, category: usize, vector: Vec<f64>) {
        let length = dot(&vector, &vector).sqrt();
        let unit =
            vector.iter().map(|component| if length > 1e-150 { component / length } else { 0.0 });
        put_row(&mut self.directions, category, &unit.collect::<Vec<_>>());
    }

    fn refresh(&mut self, category: usize) {
        let ratio = if self.has_direction(category) { self.axis_ratio } else { 1.0 };
        let direction = &self.directions[category * self.balls.dim..][..self.balls.dim];
        let vectors = self.balls.centre(category).iter().chain(direction).copied();
        self.tiles.put(category, vectors.chain([self.balls.radii[category], ratio]));
    }

    #[inline(always)]
    fn kernel<S: Simd>(&self, simd: S, x: &[f64], distances: &mut [Block], out: &mut [TileScores]) {
        let (zero, diameter) =
            (Wide::splat(simd, 0.0), Wide::splat(simd, 2.0 * self.balls.max_radius));
        for ((tile, distances), out) in self.tiles.iter().zip(distances).zip(out) {
            let (mut squared, mut along) = (zero, zero);
            for ((&x, centre), direction) in x.iter().zip(tile).zip(&tile[x.len()..]) {
                let deviation = Wide::splat(simd, x) - Wide::load(simd, centre);
                squared = squared + deviation * deviation;
                along = along + deviation * Wide::load(simd, direction);
            }
            let (radius, ratio) =
                (Wide::load(simd, &tile[2 * x.len()]), Wide::load(simd, &tile[2 * x.len() + 1]));
            let flattened = squared - along * along * (1.0 - self.axis_ratio * self.axis_ratio);
            let distance = flattened.max(zero).sqrt() / ratio;
            let reach = radius.max(distance);
            distance.store(distances);
            ((diameter - radius - reach) / (diameter - radius * 2.0 + self.balls.alpha))
                .store(&mut out.choices);
            (Wide::splat(simd, 1.0) - (radius + reach) / diameter).store(&mut out.matches);
        }
    }
}

impl Geometry for Ellipsoids {
    fn len(&self) -> usize {
        self.balls.radii.len()
    }

    fn numbers_per_category(&self) -> usize {
        4 * (self.balls.dim + 1)
    }

    fn present(&self, x: &[f64], query: &mut Query) {
        query.set_input(x);
        let Query { scores, work, .. } = query;
        work.resize(self.len().div_ceil(LANES), Block::default());
        let out = scores.tiles_for(self.len());
        dispatch!(level(), simd => self.kernel(simd, x, work, out));
    }

    fn scan(&self, query: &Query, floor: f64, visit: &mut impl Visitor) {
        query.scores.sweep(floor, visit);
    }

    fn closeness(&self, category: usize, _choice: f64, query: &Query) -> f64 {
        self.balls.closeness(category, &query.input)
    }

    fn offsets(&self, category: usize, x: &[f64]) -> Offsets {
        let mut query = Query::default();
        self.present(x, &mut query);
        let distance = query.work[category / LANES].0[category % LANES];
        Offsets::radial(distance - self.balls.radii[category], self.balls.centre(category), x)
    }

    fn twins(&self, query: &Query) -> Vec<usize> {
        self.balls.twins(&query.input)
    }

    fn are_identical(&self, first: usize, second: usize) -> bool {
        self.balls.are_identical(first, second)
    }

    fn learn(&mut self, category: usize, query: &Query) -> bool {
        let deviation =
            query.input.iter().zip(self.balls.centre(category)).map(|(x, m)| x - m).collect();
        let distance = query.work[category / LANES].0[category % LANES];
        let has_grown = self.balls.enclose(category, &query.input, distance);
        if !self.has_direction(category) && distance > ROUNDING {
            self.point_along(category, deviation);
        }
        self.refresh(category);
        has_grown
    }

    fn commit(&mut self, slot: usize, query: &Query) {
        self.balls.commit(slot, &query.input);
        self.point_along(slot, vec![0.0; self.balls.dim]);
        self.refresh(slot);
    }

    fn remove(&mut self, category: usize) {
        self.balls.remove(category);
        swap_remove_row(&mut self.directions, category, self.balls.dim);
        self.tiles.truncate(self.len());
        if category < self.len() {
            self.refresh(category);
        }
    }

    fn append(&mut self, other: &Self) {
        self.balls.append(&other.balls);
        self.directions.extend(&other.directions);
        (self.tiles.len()..self.len()).for_each(|category| self.refresh(category));
    }

    fn follow(&mut self, change: Change) {
        let Some(motion) = change.motion else { return };
        let stretched = |category: usize| -> Vec<f64> {
            let parts =
                self.direction(category).iter().zip(self.balls.centre(category)).enumerate();
            let parts = parts.map(|(axis, (u, &at))| u * motion.stretch(axis, at));
            parts.chain(change.added.iter().map(|_| 0.0)).collect()
        };
        let directions: Vec<_> = (0..self.len()).map(stretched).collect();
        self.balls.follow(motion, change.added);
        self.tiles = Tiles::new(2 * self.balls.dim + 2);
        for (category, direction) in directions.into_iter().enumerate() {
            self.point_along(category, direction);
            self.refresh(category);
        }
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        self.balls.write(out);
        out.matrix("directions", &self.directions, self.balls.dim);
    }

    fn read(&mut self, saved: &mut Reader) -> Result<()> {
        self.balls.read(saved)?;
        self.directions = saved.floats("directions", &[self.len(), self.balls.dim], SCALED)?;
        (0..self.len()).for_each(|category| self.refresh(category));
        Ok(())
    }

    fn export(&self) -> Layer {
        let (dim, ratio) = (self.balls.dim, self.axis_ratio);
        let eccentricity = (1.0 - ratio * ratio).sqrt();
        let directions = self.directions.iter().enumerate();
        let foci = directions.map(|(at, u)| eccentricity * self.balls.radii[at / dim] * u);
        let layer = self.balls.export("ellipsoids", ratio);
        layer.floats("foci", Quantity::Length, &[self.len(), dim], foci)
    }
}
