//! Hyperspheres (Anagnostopoulos and Georgiopoulos, 2000). With R̄ the largest radius:
//!
//! ```text
//! reach  = max(R, |x − m|)
//! choice = (R̄ − reach) / (R̄ − R + α)        match = 1 − reach / R̄
//! ```

use fearless_simd::{Simd, dispatch};

use super::ball::{self, BallSettings, Balls};
use super::scores::Scores;
use super::tile_index::{Key, Shape, TileIndex};
use super::{Change, Geometry, Layer, Offsets, Query, Visitor};
use crate::error::Result;
use crate::numeric::simd::{Wide, level};
use crate::numeric::{distance, tiles::Tiles};
use crate::tensors::{Reader, Writer};

/// A record is the centre, then the radius.
#[derive(Clone)]
struct Sphere {
    dim: usize,
    settings: BallSettings,
}

impl Sphere {
    #[inline(always)]
    fn kernel<S: Simd>(&self, simd: S, tiles: &Tiles, x: &[f64], scores: &mut Scores) {
        let largest = Wide::splat(simd, self.settings.max_radius);
        for (tile, out) in tiles.iter().zip(scores.tiles_for(tiles.len())) {
            let mut squared = Wide::splat(simd, 0.0);
            for (centre, &x) in tile.iter().zip(x) {
                let deviation = Wide::splat(simd, x) - Wide::load(simd, centre);
                squared = squared + deviation * deviation;
            }
            let radius = Wide::load(simd, &tile[x.len()]);
            let reach = radius.max(squared.sqrt());
            ((largest - reach) / (largest - radius + self.settings.alpha)).store(&mut out.choices);
            (Wide::splat(simd, 1.0) - reach / largest).store(&mut out.matches);
        }
    }
}

impl Shape for Sphere {
    fn dim(&self) -> usize {
        self.dim
    }

    fn fields(&self) -> usize {
        self.dim + 1
    }

    fn outline(&self, record: &[f64]) -> Key {
        ball::outline(&record[..self.dim], record[self.dim])
    }

    fn highest(&self, _: &[f64], _: &[f64], squares: impl Iterator<Item = f64>) -> (f64, f64) {
        ball::highest(squares, self.settings.max_radius, self.settings.alpha)
    }

    fn score(&self, tiles: &Tiles, x: &[f64], scores: &mut Scores) {
        dispatch!(level(), simd => self.kernel(simd, tiles, x, scores));
    }
}

#[derive(Clone)]
pub(crate) struct Spheres {
    balls: Balls,
    tile_index: TileIndex<Sphere>,
}

impl Spheres {
    pub fn new(dim: usize, settings: BallSettings) -> Self {
        Self {
            balls: Balls::new(dim, settings),
            tile_index: TileIndex::new(Sphere { dim, settings }, true),
        }
    }

    fn refresh(&mut self, categories: std::ops::Range<usize>) {
        for j in categories {
            self.tile_index
                .put(j, self.balls.centre(j).iter().copied().chain([self.balls.radii[j]]));
        }
    }
}

impl Geometry for Spheres {
    fn len(&self) -> usize {
        self.balls.radii.len()
    }

    fn numbers_per_category(&self) -> usize {
        2 * (self.balls.dim + 1)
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
        let centre = self.balls.centre(category);
        Offsets::radial(distance(x, centre) - self.balls.radii[category], centre, x)
    }

    fn duplicates(&self, query: &Query) -> Vec<usize> {
        self.tile_index
            .at(&query.input, |&category| self.balls.is_duplicate(category, &query.input))
    }

    fn are_identical(&self, first: usize, second: usize) -> bool {
        self.balls.are_identical(first, second)
    }

    fn learn(&mut self, category: usize, query: &Query) -> bool {
        let distance = distance(&query.input, self.balls.centre(category));
        let has_grown = self.balls.enclose(category, &query.input, distance);
        self.refresh(category..category + 1);
        has_grown
    }

    fn commit(&mut self, slot: usize, query: &Query) {
        self.balls.commit(slot, &query.input);
        self.refresh(slot..slot + 1);
    }

    fn remove(&mut self, category: usize) {
        self.balls.remove(category);
        self.tile_index.truncate(self.len());
        self.refresh(category..self.len().min(category + 1));
    }

    fn append(&mut self, other: &Self) {
        self.balls.append(&other.balls);
        self.refresh(self.tile_index.tiles.len()..self.len());
    }

    fn follow(&mut self, change: Change) {
        let Some(axis_map) = change.axis_map else { return };
        self.balls.follow(axis_map, change.added);
        self.tile_index =
            self.tile_index.emptied(Sphere { dim: self.balls.dim, ..self.tile_index.shape });
        self.refresh(0..self.len());
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        self.balls.write(out);
    }

    fn read(&mut self, saved: &mut Reader) -> Result<()> {
        self.balls.read(saved)?;
        self.refresh(0..self.len());
        Ok(())
    }

    fn export(&self) -> Layer {
        self.balls.export("spheres", 1.0)
    }
}
