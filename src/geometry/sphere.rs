//! Hyperspheres (Anagnostopoulos and Georgiopoulos, 2000). With R̄ the largest radius:
//!
//! ```text
//! reach  = max(R, |x − m|)
//! choice = (R̄ − reach) / (R̄ − R + α)        match = 1 − reach / R̄
//! ```

use fearless_simd::{Simd, dispatch};

use super::{Geometry, Query, Visitor, ball::Balls, scores::TileScores};
use crate::error::Result;
use crate::numeric::simd::{Wide, level};
use crate::numeric::{distance, tiles::Tiles};
use crate::params::Params;
use crate::persist::archive::Archive;
use crate::scaling::{Scaler, Widening};

#[derive(Clone)]
pub(crate) struct Spheres {
    balls: Balls,
    /// The centre, then the radius.
    tiles: Tiles,
}

impl Spheres {
    pub fn from_params(params: &Params, dim: usize) -> Result<Self> {
        let half_diagonal = (dim as f64).sqrt() / 2.0;
        Ok(Self {
            balls: Balls::from_params(params, dim, half_diagonal)?,
            tiles: Tiles::new(dim + 1),
        })
    }

    fn refresh(&mut self, categories: std::ops::Range<usize>) {
        for j in categories {
            self.tiles.put(j, self.balls.centre(j).iter().copied().chain([self.balls.radii[j]]));
        }
    }

    #[inline(always)]
    fn kernel<S: Simd>(&self, simd: S, x: &[f64], out: &mut [TileScores]) {
        let largest = Wide::splat(simd, self.balls.max_radius);
        for (tile, out) in self.tiles.iter().zip(out) {
            let mut squared = Wide::splat(simd, 0.0);
            for (centre, &x) in tile.iter().zip(x) {
                let deviation = Wide::splat(simd, x) - Wide::load(simd, centre);
                squared = squared + deviation * deviation;
            }
            let radius = Wide::load(simd, &tile[x.len()]);
            let reach = radius.max(squared.sqrt());
            ((largest - reach) / (largest - radius + self.balls.alpha)).store(&mut out.choices);
            (Wide::splat(simd, 1.0) - reach / largest).store(&mut out.matches);
        }
    }
}

impl Geometry for Spheres {
    const NAME: &str = "spheres";

    fn len(&self) -> usize {
        self.balls.radii.len()
    }

    fn numbers_per_category(&self) -> usize {
        2 * (self.balls.dim + 1)
    }

    fn present(&self, x: &[f64], query: &mut Query) {
        query.set_input(x);
        let out = query.scores.tiles_for(self.len());
        dispatch!(level(), simd => self.kernel(simd, x, out));
    }

    fn scan(&self, query: &Query, floor: f64, visit: &mut impl Visitor) {
        query.scores.sweep(floor, visit);
    }

    fn twins(&self, query: &Query) -> Vec<usize> {
        self.balls.twins(&query.input)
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

    fn widen(&mut self, widening: &Widening) {
        self.balls.widen(widening);
        self.refresh(0..self.len());
    }

    fn write(&self, archive: &mut Archive) {
        self.balls.write(archive);
    }

    fn read(&mut self, archive: &mut Archive) -> Result<()> {
        self.balls.read(archive)?;
        self.refresh(0..self.len());
        Ok(())
    }

    fn export(&self, scaler: &Scaler, archive: &mut Archive) {
        self.balls.export(scaler, 1.0, archive);
    }
}
