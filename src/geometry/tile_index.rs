//! The records of round categories, laid out for SIMD. In few dimensions many are also filed in
//! a tree, so that a scan can skip whole groups of them.

use smallvec::SmallVec;

use super::scores::Scores;
use super::{Candidate, Query, Visitor};
use crate::numeric::tree::{Tree, gaps};
use crate::numeric::{ROUNDING, tiles::Tiles};

/// Far above the rounding error of a bound, far below a difference worth pruning.
const SLACK: f64 = 1e-6;

/// Whether groups beat scoring every category of a model that has learned noisy data.
pub(super) fn pays_to_group(dim: usize, len: usize) -> bool {
    const GROUPS_FROM: [usize; 7] = [0, 256, 700, 3000, 12_000, 50_000, 200_000];
    GROUPS_FROM.get(dim).is_some_and(|&least| len >= least)
}

pub(super) type Key = SmallVec<[f64; 24]>;

/// What a tile index must know of a shape.
pub(super) trait Shape: Clone {
    fn dim(&self) -> usize;

    /// The numbers in a record.
    fn fields(&self) -> usize;

    /// What a record is filed by: a box as (lower, −upper), one more number to split on, and any
    /// others whose minima [`Shape::highest`] needs.
    fn outline(&self, record: &[f64]) -> Key;

    /// The highest choice and match in a group, from the minima of its records and of its
    /// outlines. `squares` has the squared distances from the row to its box, axis by axis.
    fn highest(
        &self,
        record: &[f64],
        outline: &[f64],
        squares: impl Iterator<Item = f64>,
    ) -> (f64, f64);

    /// Scores records, which may have more fields after their own.
    fn score(&self, tiles: &Tiles, x: &[f64], scores: &mut Scores);
}

#[derive(Clone)]
pub(super) struct TileIndex<S> {
    pub shape: S,
    pub tiles: Tiles,
    /// Each key is a record and then its outline.
    tree: Option<Tree>,
    may_group: bool,
}

impl<S: Shape> TileIndex<S> {
    pub fn new(shape: S, may_group: bool) -> Self {
        Self { tiles: Tiles::new(shape.fields()), shape, tree: None, may_group }
    }

    /// The same with no records, for another shape.
    pub fn emptied(&self, shape: S) -> Self {
        Self::new(shape, self.may_group)
    }

    /// Sets record `slot`, or appends it when `slot` is one past the end.
    pub fn put(&mut self, slot: usize, record: impl IntoIterator<Item = f64>) {
        self.unfile(slot);
        self.tiles.put(slot, record);
        let (Self { shape, tiles, .. }, mut unfiled) = (&*self, slot..slot + 1);
        if self.tree.is_none() && pays_to_group(shape.dim(), tiles.len()) && self.may_group {
            let axes = shape.fields()..shape.fields() + 2 * shape.dim() + 1;
            unfiled = 0..tiles.len();
            self.tree = Some(Tree::tiled(key(shape, tiles, 0).len(), axes));
        }
        if let Some(tree) = &mut self.tree {
            unfiled.for_each(|slot| tree.insert(slot, &key(&self.shape, &self.tiles, slot)));
        }
    }

    /// Forgets the records from `len` on.
    pub fn truncate(&mut self, len: usize) {
        (len..self.tiles.len()).for_each(|slot| self.unfile(slot));
        self.tiles.truncate(len);
    }

    fn unfile(&mut self, slot: usize) {
        if let Some(tree) = self.tree.as_mut().filter(|_| slot < self.tiles.len()) {
            tree.remove(slot, &key(&self.shape, &self.tiles, slot));
        }
    }

    /// See [`Geometry::present`](super::Geometry::present).
    pub fn present(&self, x: &[f64], query: &mut Query) {
        query.set_input(x);
        query.is_scored = self.tree.is_none();
        if query.is_scored {
            self.shape.score(&self.tiles, x, &mut query.scores);
        }
    }

    /// See [`Geometry::scan`](super::Geometry::scan).
    pub fn scan(&self, query: &Query, floor: f64, mut visit: impl Visitor) {
        let Some(tree) = self.tree.as_ref().filter(|_| !query.is_scored) else {
            return query.scores.sweep(floor, visit);
        };
        let negated_choice = |minima: &[f64]| {
            let (record, outline) = minima.split_at(self.shape.fields());
            let squares = gaps(outline, &query.input).map(|gap| gap * gap * (1.0 - SLACK));
            let (choice, matched) = self.shape.highest(record, outline, squares);
            if matched + 1e-12 < floor { f64::INFINITY } else { -choice - 1e-12 }
        };
        let scores = &mut query.group_scores.borrow_mut();
        tree.search_leaves(f64::INFINITY, negated_choice, |leaf, negated_cutoff| {
            let mut cutoff = -negated_cutoff;
            self.shape.score(&leaf.tiles, &query.input, scores);
            scores.sweep_from(cutoff, floor, |candidate| {
                cutoff = visit(Candidate { index: leaf.ids[candidate.index], ..candidate });
                cutoff
            });
            -cutoff
        });
    }

    /// The records that `is_wanted`, given that only those whose boxes hold `x` can be.
    pub fn at(&self, x: &[f64], is_wanted: impl Fn(&usize) -> bool) -> Vec<usize> {
        let Some(tree) = &self.tree else {
            return (0..self.tiles.len()).filter(is_wanted).collect();
        };
        let (mut found, fields) = (Vec::new(), self.shape.fields());
        let may_hold = |key: &[f64]| gaps(&key[fields..], x).all(|gap| gap <= ROUNDING);
        tree.any(may_hold, |slot| {
            found.extend(Some(slot).filter(&is_wanted));
            false
        });
        found
    }
}

fn key(shape: &impl Shape, tiles: &Tiles, slot: usize) -> Key {
    let mut key: Key = tiles.record(slot).collect();
    key.extend(shape.outline(&key));
    key
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::ball::BallSettings;
    use super::super::gaussian::{Form, Gaussians, MatchTest, Settings, Width};
    use super::super::{Geometry, ellipsoid::Ellipsoids, space::Space, sphere::Spheres};
    use super::*;
    use crate::art::search::best;
    use crate::support::testing::{at_every_level, grown, points, seeded};

    /// A scan without a floor or a cutoff skips nothing.
    fn assert_groups_equal_the_plain_scan<G: Geometry>(empty: G, dim: usize, seed: u64, steps: u8) {
        let rows = points(seed, 4000 * dim, steps);
        let (geometry, mut query) = (grown(empty, &rows, dim), Query::default());
        assert!(pays_to_group(dim, geometry.len()));
        for x in points(!seed, 6 * dim, steps).chunks(dim).chain(rows.rchunks(dim).take(4)) {
            geometry.present(x, &mut query);
            assert!(!query.is_scored);
            let mut plain = Vec::new();
            geometry.scan(&query, f64::NEG_INFINITY, &mut |candidate| {
                plain.push(candidate);
                f64::NEG_INFINITY
            });
            assert_eq!(plain.len(), geometry.len());
            plain.sort_by(|a, b| b.choice.total_cmp(&a.choice).then(a.index.cmp(&b.index)));
            // A floor that equals a match exactly is the hardest case for a bound.
            let admit = |it: &Candidate| !it.index.is_multiple_of(3);
            at_every_level(|| {
                for floor in plain.iter().take(20).map(|it| it.matched) {
                    let expected = plain.iter().find(|it| it.matched >= floor && admit(it));
                    assert_eq!(best(&geometry, &query, floor, admit).as_ref(), expected);
                }
            });
        }
    }

    proptest! {
        #![proptest_config(seeded(12))]
        #[test]
        fn groups_of_balls_equal_the_plain_scan(
            dim in 1..3usize, steps in prop::sample::select(vec![0, 20]), seed: u64,
            ratio in prop::sample::select(vec![0.1, 0.8]),
        ) {
            let settings = BallSettings { alpha: 1e-3, learning_rate: 1.0, max_radius: 0.7 };
            assert_groups_equal_the_plain_scan(Spheres::new(dim, settings), dim, seed, steps);
            assert_groups_equal_the_plain_scan(Ellipsoids::new(dim, settings, ratio), dim, seed, steps);
        }

        #[test]
        fn groups_of_gaussians_equal_the_plain_scan(
            dim in 1..3usize, steps in prop::sample::select(vec![0, 20]), seed: u64,
            form in prop::sample::select(vec![Form::Diagonal, Form::Full]), learns_smoothed: bool,
        ) {
            for test in [MatchTest::Likelihood, MatchTest::LogLikelihood, MatchTest::Volume] {
                let (width, initial_variance_ratio) = (Width::Given(0.03), 0.5);
                let settings = Settings { form, test, width, initial_variance_ratio, smoothing: 1.0, learns_smoothed, fill: 1.0 };
                assert_groups_equal_the_plain_scan(Gaussians::new(Space::cube(dim), settings), dim, seed, steps);
            }
        }
    }
}
