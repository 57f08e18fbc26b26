//! The shapes of categories. A geometry owns all its categories, so it can lay them out for
//! SIMD and index them.

pub(crate) mod ball;
pub(crate) mod centroids;
pub(crate) mod ellipsoid;
pub(crate) mod eviction;
pub(crate) mod gaussian;
pub(crate) mod hyperbox;
pub(crate) mod layer;
pub(crate) mod patterns;
mod scores;
pub(crate) mod simplex;
pub(crate) mod space;
pub(crate) mod sphere;
mod tile_index;

use crate::error::Result;
use crate::numeric::{greater, simd::LANES};
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer};
use layer::Layer;
use space::Change;

/// A category's response to a row. Higher is better for both values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Candidate {
    pub index: usize,
    pub choice: f64,
    pub matched: f64,
}

impl Candidate {
    /// The search order: by falling choice, with ties to the lower index.
    #[inline]
    pub fn ranks_before(&self, other: &Self) -> bool {
        self.choice > other.choice || (self.choice == other.choice && self.index < other.index)
    }
}

/// A row's distance from a category, in a part for each axis.
pub(crate) struct Offsets {
    pub parts: Vec<f64>,
    pub is_inside: bool,
}

impl Offsets {
    /// Parts a Euclidean `distance` as the squares of the way from `centre` to `x` are parted.
    fn radial(distance: f64, centre: &[f64], x: &[f64]) -> Self {
        let (is_inside, whole) = (distance <= 1e-9, crate::numeric::distance(centre, x));
        let part = |(centre, x): (&f64, &f64)| {
            if is_inside { 0.0 } else { distance * ((x - centre) / whole) * ((x - centre) / whole) }
        };
        Self { parts: centre.iter().zip(x).map(part).collect(), is_inside }
    }
}

/// What the distance to a category's centre counts for in [`Geometry::closeness`], beside that to
/// its surface.
const CENTRE_COST: f64 = 0.25;

/// How far `x` is from a box along one axis, for ranking boxes that may all hold it.
#[inline]
pub(crate) fn extent_cost(lower: f64, upper: f64, x: f64) -> f64 {
    let outside = greater(greater(lower - x, x - upper), 0.0);
    outside + CENTRE_COST * (x - (lower + upper) / 2.0).abs()
}

/// Takes a candidate, and returns the lowest choice that is still of interest.
pub(crate) trait Visitor: FnMut(Candidate) -> f64 {}

impl<F: FnMut(Candidate) -> f64> Visitor for F {}

/// How many rows a geometry may score at once.
pub(crate) const TOGETHER: usize = 4;

/// The row being presented, and what has been computed from it. Its buffers are reused from row to
/// row, and by voters of any shape.
#[derive(Clone, Default)]
pub(crate) struct Query {
    input: Vec<f64>,
    scores: scores::Scores,
    /// Whether a tile index has left all the scores there, or scores groups as it scans.
    is_scored: bool,
    /// For a scan that scores groups as it comes to them.
    group_scores: std::cell::RefCell<scores::Scores>,
    boxes: hyperbox::BoxScratch,
    patterns: patterns::PatternScratch,
    rough_squares: centroids::RoughSquares,
    /// How far the row is from the nearest category, if its read-out has had to find that out.
    pub nearest_cost: f64,
}

impl Query {
    fn set_input(&mut self, x: &[f64]) {
        self.input.clear();
        self.input.extend_from_slice(x);
    }
}

/// Categories of one shape that compete for a row by choice and match.
pub(crate) trait Geometry: Clone + Send + Sync + 'static {
    /// Whether a category is an average of its rows. One that encloses them instead is ruined by
    /// a far row.
    const AVERAGES_ROWS: bool = false;

    /// Whether [`Geometry::follow`] is all that it needs, even if the space's size changes.
    const FOLLOWS_SIZE: bool = false;

    fn len(&self) -> usize;

    /// About how many numbers one category takes.
    fn numbers_per_category(&self) -> usize;

    /// About how many numbers they all take, up to the end of the tile that the next would join.
    fn numbers(&self) -> usize {
        (self.len() + 1).next_multiple_of(LANES) * self.numbers_per_category()
    }

    /// Starts work on the scaled row `x`. The methods that take a query refer to it.
    fn present(&self, x: &[f64], query: &mut Query);

    /// The same for several rows, one after another in `rows`, with a query for each.
    fn present_all(&self, rows: &[f64], queries: &mut [Query]) {
        let rows = rows.chunks_exact(rows.len() / queries.len());
        rows.zip(queries).for_each(|(x, query)| self.present(x, query));
    }

    /// How many rows are best presented at once, up to [`TOGETHER`].
    fn rows_together(&self) -> usize {
        1
    }

    /// Offers categories to `visit`, in any order and each at most once. It may leave out only
    /// those whose match is below `floor` or whose choice is below what `visit` last returned.
    fn scan(&self, query: &Query, floor: f64, visit: &mut impl Visitor);

    /// Every category's [`Geometry::closeness`], up to rounding.
    fn all_closeness(&self, query: &Query) -> Vec<f64> {
        let mut all = vec![f64::MIN; self.len()];
        self.scan(query, f64::NEG_INFINITY, &mut |Candidate { index, choice, .. }| {
            all[index] = self.closeness(index, choice, query);
            f64::NEG_INFINITY
        });
        all
    }

    /// The rows of each category, if old ones count for less.
    fn faded_rows(&self) -> Option<&[f64]> {
        None
    }

    /// The least match that passes `vigilance`, allowing for rounding and for the match's scale.
    fn attainable(&self, _query: &Query, vigilance: f64) -> f64 {
        vigilance
    }

    /// How near the row is to the rows of a category that has this `choice`. It must vary inside
    /// a category too, and barely move as that grows, or a threshold would reject all of it at once.
    fn closeness(&self, category: usize, choice: f64, query: &Query) -> f64;

    /// Brings any edge that is a row's own value within the least and the most on each axis.
    fn clip(&mut self, _extents: &[(f64, f64)]) {}

    /// How far the scaled row `x` is from a category, and along which axes.
    fn offsets(&self, category: usize, x: &[f64]) -> Offsets;

    /// The categories that a new one at this row would merely repeat.
    fn duplicates(&self, query: &Query) -> Vec<usize>;

    /// Whether two categories are the same point, up to rounding.
    fn are_identical(&self, first: usize, second: usize) -> bool;

    /// Moves a category towards the row. Returns whether another epoch could differ for it.
    fn learn(&mut self, category: usize, query: &Query) -> bool;

    /// Founds a category on the row, in place of category `slot` or one past the last.
    fn commit(&mut self, slot: usize, query: &Query);

    /// Drops a category. The last takes its index.
    fn remove(&mut self, category: usize);

    /// Appends the categories of a geometry with the same space and parameters.
    fn append(&mut self, other: &Self);

    /// Gives an empty geometry the categories of one on the same axes.
    fn inherit(&mut self, earlier: &Self) {
        self.append(earlier);
    }

    /// Keeps the categories in their place in the data's units. If the space's size changes, the
    /// caller then has a geometry that was built for the new one inherit them.
    fn follow(&mut self, change: Change);

    /// Brings up to date whatever only answering needs, which learning may put off.
    fn flush(&mut self, _monitor: &mut Monitor) -> Result<()> {
        Ok(())
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>);

    /// Fills an empty geometry with what [`Geometry::write`] wrote.
    fn read(&mut self, saved: &mut Reader) -> Result<()>;

    fn export(&self) -> Layer;
}
