//! Ellipsoids (Anagnostopoulos and Georgiopoulos, 2001): one major axis of direction u, and
//! minor axes μ times as long. With D twice the largest radius:
//!
//! ```text
//! distance = sqrt(|x − m|² − (1 − μ²) (u · (x − m))²) / μ,  or |x − m| while u = 0
//! reach    = max(R, distance)
//! choice   = (D − R − reach) / (D − 2R + α)        match = 1 − (R + reach) / D
//! ```

use fearless_simd::{Simd, dispatch};

use super::ball::{self, BallSettings, Balls};
use super::layer::{Layer, Quantity};
use super::scores::Scores;
use super::tile_index::{Key, Shape, TileIndex};
use super::{Change, Geometry, Offsets, Query, Visitor};
use crate::error::Result;
use crate::numeric::simd::{Wide, level};
use crate::numeric::{ROUNDING, dot, greater, put_row, swap_remove_row, tiles::Tiles};
use crate::tensors::{Reader, SCALED, Writer};

/// A record is the centre, u, the radius, and μ or else 1 while u = 0.
#[derive(Clone)]
struct Ellipsoid {
    dim: usize,
    settings: BallSettings,
    /// μ.
    axis_ratio: f64,
}

impl Ellipsoid {
    #[inline(always)]
    fn kernel<S: Simd>(&self, simd: S, tiles: &Tiles, x: &[f64], scores: &mut Scores) {
        let (zero, diameter) =
            (Wide::splat(simd, 0.0), Wide::splat(simd, 2.0 * self.settings.max_radius));
        for (tile, out) in tiles.iter().zip(scores.tiles_for(tiles.len())) {
            let (mut squared, mut along) = (zero, zero);
            for ((&x, centre), direction) in x.iter().zip(tile).zip(&tile[x.len()..]) {
                let deviation = Wide::splat(simd, x) - Wide::load(simd, centre);
                squared = squared + deviation * deviation;
                along = along + deviation * Wide::load(simd, direction);
            }
            let (radius, ratio) =
                (Wide::load(simd, &tile[2 * x.len()]), Wide::load(simd, &tile[2 * x.len() + 1]));
            let flattened = squared - along * along * (1.0 - self.axis_ratio * self.axis_ratio);
            let reach = radius.max(flattened.max(zero).sqrt() / ratio);
            ((diameter - radius - reach) / (diameter - radius * 2.0 + self.settings.alpha))
                .store(&mut out.choices);
            (Wide::splat(simd, 1.0) - (radius + reach) / diameter).store(&mut out.matches);
        }
    }
}

impl Shape for Ellipsoid {
    fn dim(&self) -> usize {
        self.dim
    }

    fn fields(&self) -> usize {
        2 * self.dim + 2
    }

    /// An ellipsoid lies within the sphere of its radius.
    fn outline(&self, record: &[f64]) -> Key {
        ball::outline(&record[..self.dim], record[2 * self.dim])
    }

    fn highest(&self, _: &[f64], _: &[f64], squares: impl Iterator<Item = f64>) -> (f64, f64) {
        ball::highest(squares, 2.0 * self.settings.max_radius, self.settings.alpha)
    }

    fn score(&self, tiles: &Tiles, x: &[f64], scores: &mut Scores) {
        dispatch!(level(), simd => self.kernel(simd, tiles, x, scores));
    }
}

#[derive(Clone)]
pub(crate) struct Ellipsoids {
    balls: Balls,
    /// u, which a category's second distinct row sets for good.
    directions: Vec<f64>,
    tile_index: TileIndex<Ellipsoid>,
}

impl Ellipsoids {
    pub fn new(dim: usize, settings: BallSettings, axis_ratio: f64) -> Self {
        // Along a needle the distance is a difference of nearly equal squares, which no bound holds for.
        let tile_index = TileIndex::new(Ellipsoid { dim, settings, axis_ratio }, axis_ratio >= 0.1);
        Self { balls: Balls::new(dim, settings), directions: Vec::new(), tile_index }
    }

    fn axis_ratio(&self, category: usize) -> f64 {
        if self.has_direction(category) { self.tile_index.shape.axis_ratio } else { 1.0 }
    }

    /// x − m, and the distance of the equations.
    fn deviation(&self, category: usize, x: &[f64]) -> (Vec<f64>, f64) {
        let deviation: Vec<f64> =
            x.iter().zip(self.balls.centre(category)).map(|(x, m)| x - m).collect();
        let (along, ratio) = (dot(&deviation, self.direction(category)), self.axis_ratio(category));
        let flattened = dot(&deviation, &deviation) - along * along * (1.0 - ratio * ratio);
        (deviation, greater(flattened, 0.0).sqrt() / ratio)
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
        let ratio = self.axis_ratio(category);
        let direction = &self.directions[category * self.balls.dim..][..self.balls.dim];
        let vectors = self.balls.centre(category).iter().chain(direction).copied();
        self.tile_index.put(category, vectors.chain([self.balls.radii[category], ratio]));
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
        self.tile_index.present(x, query);
    }

    fn scan(&self, query: &Query, floor: f64, visit: &mut impl Visitor) {
        self.tile_index.scan(query, floor, visit);
    }

    fn closeness(&self, category: usize, _choice: f64, query: &Query) -> f64 {
        self.balls.closeness(category, &query.input)
    }

    fn offsets(&self, category: usize, x: &[f64]) -> Offsets {
        let (_, distance) = self.deviation(category, x);
        Offsets::radial(distance - self.balls.radii[category], self.balls.centre(category), x)
    }

    fn duplicates(&self, query: &Query) -> Vec<usize> {
        self.tile_index
            .at(&query.input, |&category| self.balls.is_duplicate(category, &query.input))
    }

    fn are_identical(&self, first: usize, second: usize) -> bool {
        self.balls.are_identical(first, second)
    }

    fn learn(&mut self, category: usize, query: &Query) -> bool {
        let (deviation, distance) = self.deviation(category, &query.input);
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
        self.tile_index.truncate(self.len());
        if category < self.len() {
            self.refresh(category);
        }
    }

    fn append(&mut self, other: &Self) {
        self.balls.append(&other.balls);
        self.directions.extend(&other.directions);
        (self.tile_index.tiles.len()..self.len()).for_each(|category| self.refresh(category));
    }

    fn follow(&mut self, change: Change) {
        let Some(axis_map) = change.axis_map else { return };
        let stretched = |category: usize| -> Vec<f64> {
            let parts =
                self.direction(category).iter().zip(self.balls.centre(category)).enumerate();
            let parts = parts.map(|(axis, (u, &at))| u * axis_map.stretch(axis, at));
            parts.chain(change.added.iter().map(|_| 0.0)).collect()
        };
        let directions: Vec<_> = (0..self.len()).map(stretched).collect();
        self.balls.follow(axis_map, change.added);
        self.tile_index =
            self.tile_index.emptied(Ellipsoid { dim: self.balls.dim, ..self.tile_index.shape });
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
        let (dim, ratio) = (self.balls.dim, self.tile_index.shape.axis_ratio);
        let eccentricity = (1.0 - ratio * ratio).sqrt();
        let directions = self.directions.iter().enumerate();
        let foci = directions.map(|(at, u)| eccentricity * self.balls.radii[at / dim] * u);
        let layer = self.balls.export("ellipsoids", ratio);
        layer.floats("foci", Quantity::Length, &[self.len(), dim], foci)
    }
}
