//! Polytope ARTMAP's learning, as reconstructed in `docs/algorithms.md`.

use smallvec::SmallVec;
use std::sync::LazyLock;

use super::keys;
use super::mesh::{Cell, Corners, Growth, Mesh};
use super::nearest::{Nearest, in_steps};
use super::points::{LOOSE, Point, Role, VERTEX};
use super::shape::TOLERANCE;
use crate::geometry::eviction::Usage;
use crate::limits::MAX_SIMPLEX_DIM;

/// How many of its class's simplexes may grow towards a row.
const GROWERS: usize = 3;
const DISTRIBUTED_GROWERS: usize = 8;
/// A new polytope picks its other d corners from the d + 3 nearest.
const SPARE_CORNERS: usize = 3;
const FOUNDING_TRIES: usize = 10;
/// Over d², the least thickness of a simplex. Slivers cut across other classes.
const LEAST_THICKNESS: f64 = 0.4;

/// For each d, the first choices of d neighbours: by the sum of their ranks, then by the ranks.
static CORNER_CHOICES: LazyLock<Vec<Vec<Vec<usize>>>> = LazyLock::new(|| {
    let choices = |dim: usize| {
        let masks =
            (0u32..1 << (dim + SPARE_CORNERS)).filter(|mask| mask.count_ones() as usize == dim);
        let mut choices: Vec<Vec<usize>> =
            masks.map(|mask| crate::numeric::simd::set_bits(mask.into()).collect()).collect();
        choices.sort_by_key(|ranks| (ranks.iter().sum::<usize>(), ranks.clone()));
        choices
    };
    (0..=MAX_SIMPLEX_DIM).map(choices).collect()
});

impl Mesh {
    /// Learns one scaled row.
    pub fn learn(&mut self, x: &[f64], class: usize) {
        if self.clock == 0 && self.axes.is_empty() {
            self.origin = x.to_vec();
        }
        self.include_axes_of(x);
        self.learn_repeated(x, class, 1);
    }

    /// A column that starts to vary makes every simplex flat, so the kept points are learned again.
    fn include_axes_of(&mut self, x: &[f64]) {
        if self.axes.len() == x.len() {
            return;
        }
        let varies =
            |column: &usize| x[*column] != self.origin[*column] || self.axes.contains(column);
        let mut axes: Vec<usize> = (0..x.len()).filter(varies).collect();
        if axes.len() == self.axes.len() {
            return;
        }
        if axes.len() > self.policy.max_dim {
            axes = (0..x.len()).collect();
        }
        self.relearn(axes, self.points.by_age());
    }

    /// Starts afresh on `axes`, from the points `ids`.
    pub(super) fn relearn(&mut self, axes: Vec<usize>, ids: Vec<usize>) {
        let fresh = Self::on_axes(self.origin.clone(), axes, self.policy);
        let old = std::mem::replace(self, fresh);
        for id in ids {
            let Point { coordinates, class, usage, .. } = &old.points[id];
            // The first visit may build a simplex, which the others then support.
            for rows in [1, usage.hits.saturating_sub(1)] {
                self.learn_repeated(&old.lift(coordinates), *class, rows);
            }
        }
    }

    fn learn_repeated(&mut self, x: &[f64], class: usize, rows: u64) {
        if rows == 0 || !(self.policy.counts_loose || self.axes.len() <= self.policy.max_dim) {
            return;
        }
        let x = &self.project(x)[..];
        self.clock += rows;
        // The prediction test.
        while let Some(wrong) =
            self.cells_containing(x).into_iter().find(|&i| self.cells[i].class != class)
        {
            self.break_cell(wrong);
        }
        let id = self.points.record(x, class, rows, self.clock);
        if let Some(&index) = self.cells_containing(x).first() {
            self.cells[index].usage.hits += rows;
        } else if self.points[id].role == Role::Inner
            && !(self.builds_simplexes() && (self.grow(id) || self.found(id)))
        {
            self.points.make_loose(id);
        }
    }

    /// Has the nearest simplexes of the point's class try to reach it, as the policy says.
    fn grow(&mut self, id: usize) -> bool {
        let (x, class) = (&self.points[id].coordinates, self.points[id].class);
        let is_single = self.policy.growth == Growth::Single;
        let mut nearest = Nearest::new(if is_single { GROWERS } else { DISTRIBUTED_GROWERS });
        nearest.search(
            &self.cell_tree,
            x,
            |key| keys::may_have_class(key, class),
            |index| Some(((self.cells[index].age(), index), self.cells[index].shape.distance(x))),
        );
        let mut grown = Vec::new();
        for ((age, index), _) in nearest.into_items() {
            // A stretched simplex leaves its index to the last, so some may have moved.
            let has_age = |index: &usize| self.cells[*index].age() == age;
            let index =
                std::iter::once(index).chain(0..self.cells.len()).find(has_age).unwrap_or(index);
            let polytope = self.cells[index].polytope;
            if !grown.contains(&polytope) && self.reach(index, id) {
                grown.push(polytope);
                if is_single {
                    break;
                }
            }
        }
        !grown.is_empty()
    }

    /// Stretches a simplex to a point, or extends its polytope to it.
    fn reach(&mut self, index: usize, id: usize) -> bool {
        let Cell { shape, corners, polytope, .. } = &self.cells[index];
        let (weights, corners, polytope): (SmallVec<[f64; 8]>, _, _) =
            (shape.barycentric(&self.points[id].coordinates).collect(), corners.clone(), *polytope);
        let with_x_for = |k: usize| -> Corners {
            corners.iter().map(|&c| if c == corners[k] { id } else { c }).collect()
        };
        let ahead: Corners = (0..weights.len()).filter(|&k| weights[k] > TOLERANCE).collect();
        let mut behind: Corners = (0..weights.len()).filter(|&k| weights[k] < -TOLERANCE).collect();
        behind.sort_by(|&a, &b| in_steps(weights[a]).total_cmp(&in_steps(weights[b])));
        (ahead.len() == 1 && self.try_cell(with_x_for(ahead[0]), polytope, Some(index)))
            || behind.into_iter().any(|k| self.try_cell(with_x_for(k), polytope, None))
    }

    /// Starts a polytope from the point and nearby vertices or loose points of its class.
    fn found(&mut self, id: usize) -> bool {
        let (point, dim) = (&self.points[id], self.axes.len());
        let may_hold = |key: &[f64]| {
            keys::may_have_class(key, point.class) && keys::may_have_tier(key, VERTEX)
        };
        let nearest = self.points.nearest(&point.coordinates, dim + SPARE_CORNERS, may_hold);
        let choices = CORNER_CHOICES[dim].iter().filter(|ranks| ranks[dim - 1] < nearest.len());
        choices.take(FOUNDING_TRIES).any(|ranks| {
            let corners = std::iter::once(id).chain(ranks.iter().map(|&rank| nearest[rank].0));
            self.try_cell(corners.collect(), self.clock, None)
        })
    }

    /// Adds a simplex if it passes the overlap test, in place of `replaced` if that is given.
    fn try_cell(&mut self, corners: Corners, polytope: u64, replaced: Option<usize>) -> bool {
        let least_thickness =
            LEAST_THICKNESS / (self.axes.len() * self.axes.len()) as f64 - TOLERANCE;
        let Some(shape) =
            self.shape_of(&corners).filter(|shape| shape.thickness() >= least_thickness)
        else {
            return false;
        };
        let usage =
            replaced.map_or(Usage { hits: 0, born: self.clock }, |index| self.cells[index].usage);
        let cell = Cell { shape, class: self.points[corners[0]].class, corners, polytope, usage };
        let key = cell.key();
        let may_meet = |other: &[f64]| {
            (self.policy.growth == Growth::Single || keys::may_have_other_class(other, cell.class))
                && keys::boxes_touch(&key, other)
                && cell.shape.may_meet(other)
        };
        if self.points.has_intruder(&cell.shape, &key, cell.class)
            || self.cell_tree.any(may_meet, |index| {
                Some(index) != replaced && cell.shape.overlaps(&self.cells[index].shape)
            })
        {
            return false;
        }
        if let Some(index) = replaced {
            self.remove_cell(index);
        }
        self.add_cell(cell);
        let index = self.cells.len() - 1;
        for absorbed in self.points.inside(&self.cells[index].shape, &key, LOOSE) {
            self.points.make_inner(absorbed);
            self.cells[index].usage.hits += self.points[absorbed].usage.hits;
        }
        true
    }
}
