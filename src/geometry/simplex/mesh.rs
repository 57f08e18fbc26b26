//! Labelled simplexes and points, and the questions that can be asked of them.

use smallvec::{SmallVec, smallvec};

use super::keys::{self, Key};
use super::nearest::Nearest;
use super::points::{INNER, LOOSE, Point, Points, Role};
use super::shape::Simplex;
use crate::geometry::Offsets;
use crate::geometry::eviction::Usage;
use crate::geometry::space::Change;
use crate::numeric::{distance, tree::Tree};

/// How many neighbours measure the spacing of the points around one of them.
const SPACING_NEIGHBOURS: usize = 10;

pub(super) type Corners = SmallVec<[usize; 8]>;

/// A simplex whose corners are kept points of one class.
#[derive(Clone)]
pub(super) struct Cell {
    pub shape: Simplex,
    pub corners: Corners,
    pub class: usize,
    /// Shared by cells that grew from one another.
    pub polytope: u64,
    /// Its hits are its support: the rows that fell inside it.
    pub usage: Usage,
}

impl Cell {
    /// Older cells come first. No polytope grows twice for one row.
    pub fn age(&self) -> (u64, u64) {
        (self.usage.born, self.polytope)
    }

    pub fn key(&self) -> Key {
        keys::key(self.shape.bounding_box(), self.class, 0)
    }
}

/// A simplex or a loose point near a row.
#[derive(Clone, Copy)]
pub(crate) struct Neighbour {
    /// Simplexes come first, then loose points.
    pub index: usize,
    pub class: usize,
    pub distance: f64,
}

/// The order of equally near categories: a simplex before a loose point, and then the oldest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Rank {
    is_loose: bool,
    age: (u64, u64),
    index: usize,
    class: usize,
}

/// Which polytopes grow towards a row that lies in none.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Growth {
    /// The nearest that can, and no two simplexes overlap.
    Single,
    /// All the near ones that can, and simplexes of one class may overlap.
    Distributed,
}

#[derive(Clone, Copy)]
pub(crate) struct Policy {
    pub max_dim: usize,
    /// Whether loose points are categories. If not, they serve only to build simplexes.
    pub counts_loose: bool,
    pub growth: Growth,
}

#[derive(Clone)]
pub(crate) struct Mesh {
    pub(super) policy: Policy,
    /// The first row, which gives the value of the constant columns.
    pub(super) origin: Vec<f64>,
    /// The columns that the mesh lives in: those that vary, or all once they exceed `max_dim`.
    pub(super) axes: Vec<usize>,
    pub(super) points: Points,
    pub(super) cells: Vec<Cell>,
    pub(super) cell_tree: Tree,
    pub(super) clock: u64,
}

impl Mesh {
    pub fn new(n_features: usize, policy: Policy) -> Self {
        Self::on_axes(vec![0.0; n_features], Vec::new(), policy)
    }

    pub(super) fn on_axes(origin: Vec<f64>, axes: Vec<usize>, policy: Policy) -> Self {
        let (points, cell_tree) = (Points::new(axes.len()), keys::tree(axes.len()));
        Self { policy, origin, axes, points, cells: Vec::new(), cell_tree, clock: 0 }
    }

    pub fn n_categories(&self) -> usize {
        self.cells.len() + if self.policy.counts_loose { self.points.loose().len() } else { 0 }
    }

    pub fn numbers(&self) -> usize {
        let dim = self.axes.len();
        self.points.len() * (3 * dim + 10) + self.cells.len() * 2 * (dim + 2) * (dim + 2)
    }

    pub(super) fn builds_simplexes(&self) -> bool {
        (1..=self.policy.max_dim).contains(&self.axes.len())
    }

    /// A row's coordinates on the mesh's axes.
    pub(super) fn project(&self, x: &[f64]) -> SmallVec<[f64; 16]> {
        self.axes.iter().map(|&axis| x[axis]).collect()
    }

    /// The row with these coordinates on the mesh's axes.
    pub(super) fn lift(&self, coordinates: &[f64]) -> Vec<f64> {
        let mut x = self.origin.clone();
        self.axes.iter().zip(coordinates).for_each(|(&axis, &value)| x[axis] = value);
        x
    }

    /// How far a row lies off the mesh, along the constant columns.
    pub fn offset(&self, x: &[f64]) -> f64 {
        distance(x, &self.lift(&self.project(x)))
    }

    pub(super) fn shape_of(&self, corners: &[usize]) -> Option<Simplex> {
        let vertices = corners.iter().flat_map(|&id| &self.points[id].coordinates);
        Simplex::new(vertices.copied().collect(), self.axes.len())
    }

    pub(super) fn add_cell(&mut self, cell: Cell) {
        cell.corners.iter().for_each(|&id| self.points.add_use(id));
        self.cell_tree.insert(self.cells.len(), &cell.key());
        self.cells.push(cell);
    }

    /// Removes a cell, and returns the corners that nothing else uses. The last cell takes its index.
    pub(super) fn remove_cell(&mut self, index: usize) -> Corners {
        let cell = self.cells.swap_remove(index);
        self.cell_tree.remove(index, &cell.key());
        if let Some(moved) = self.cells.get(index) {
            self.cell_tree.remove(self.cells.len(), &moved.key());
            self.cell_tree.insert(index, &moved.key());
        }
        cell.corners.into_iter().filter(|&id| self.points.drop_use(id)).collect()
    }

    /// Removes a cell, leaving its unused corners loose.
    pub(super) fn dissolve_cell(&mut self, index: usize) {
        self.remove_cell(index).into_iter().for_each(|id| self.points.make_loose(id));
    }

    /// Removes a cell, leaving loose its unused corners and the points that only it held.
    pub(super) fn break_cell(&mut self, index: usize) {
        let (shape, key) = (self.cells[index].shape.clone(), self.cells[index].key());
        self.dissolve_cell(index);
        self.free_uncovered(self.points.inside(&shape, &key, INNER));
    }

    /// Makes loose those of the inner points `ids` that are in no simplex.
    fn free_uncovered(&mut self, ids: Vec<usize>) {
        for id in ids {
            if self.cells_containing(&self.points[id].coordinates).is_empty() {
                self.points.make_loose(id);
            }
        }
    }

    /// The cells that contain projected `x`, oldest first. Several may, on their surfaces.
    pub(super) fn cells_containing(&self, x: &[f64]) -> Corners {
        let mut found = Corners::new();
        self.cell_tree.any(
            |key| keys::box_contains(key, x),
            |index| {
                found.extend(self.cells[index].shape.contains(x).then_some(index));
                false
            },
        );
        found.sort_by_key(|&index| self.cells[index].age());
        found
    }

    /// The (index, class) of the simplexes that contain a row and have enough support, oldest first.
    pub fn containing(&self, x: &[f64], min_support: u64) -> impl Iterator<Item = (usize, usize)> {
        let found = if self.cells.is_empty() {
            Corners::new()
        } else {
            self.cells_containing(&self.project(x))
        };
        let supported =
            found.into_iter().filter(move |&index| self.cells[index].usage.hits >= min_support);
        supported.map(|index| (index, self.cells[index].class))
    }

    /// The nearest simplexes and loose points whose index and class are admitted.
    pub fn nearest(
        &self,
        x: &[f64],
        count: usize,
        admit: &dyn Fn(usize, usize) -> bool,
    ) -> Vec<Neighbour> {
        let (x, mut nearest) = (self.project(x), Nearest::new(count));
        nearest.search(
            &self.points.tree,
            &x,
            |key| keys::may_have_tier(key, LOOSE),
            |id| {
                let point = &self.points[id];
                let Role::Loose(place) = point.role else { return None };
                let index = self.cells.len() + place;
                let Point { class, usage, .. } = *point;
                let rank = Rank { is_loose: true, age: (usage.born, 0), index, class };
                admit(index, class).then(|| (rank, distance(&x, &point.coordinates)))
            },
        );
        nearest.search(
            &self.cell_tree,
            &x,
            |_| true,
            |index| {
                let cell @ &Cell { class, ref shape, .. } = &self.cells[index];
                let rank = Rank { is_loose: false, age: cell.age(), index, class };
                admit(index, class).then(|| (rank, shape.distance(&x)))
            },
        );
        nearest
            .into_items()
            .map(|(Rank { index, class, .. }, distance)| Neighbour { index, class, distance })
            .collect()
    }

    /// A neighbour and the admitted loose points at its very place, oldest first, with their rows.
    pub fn with_identical(
        &self,
        neighbour: Neighbour,
        admit: &dyn Fn(usize, usize) -> bool,
    ) -> SmallVec<[(Neighbour, u64); 2]> {
        let Some(place) = neighbour.index.checked_sub(self.cells.len()) else {
            return smallvec![(neighbour, 1)];
        };
        let x = &self.points[self.points.loose()[place]].coordinates;
        let ids = self.points.at(x, |key| keys::may_have_tier(key, LOOSE));
        let loose = ids.into_iter().filter_map(|id| {
            let Point { role: Role::Loose(place), class, usage, .. } = self.points[id] else {
                return None;
            };
            let index = self.cells.len() + place;
            admit(index, class)
                .then_some((Neighbour { index, class, ..neighbour }, usage.hits.max(1)))
        });
        loose.collect()
    }

    /// See [`Geometry::offsets`](crate::geometry::Geometry::offsets).
    pub fn offsets(&self, category: usize, x: &[f64]) -> Offsets {
        let projected = self.project(x);
        let (distance, corners) = match category.checked_sub(self.cells.len()) {
            Some(place) => {
                let id = &self.points.loose()[place];
                (distance(&projected, &self.points[*id].coordinates), std::slice::from_ref(id))
            }
            None => {
                (self.cells[category].shape.distance(&projected), &self.cells[category].corners[..])
            }
        };
        let sum =
            |axis: usize| corners.iter().map(|&id| self.points[id].coordinates[axis]).sum::<f64>();
        let centre: Vec<f64> =
            (0..self.axes.len()).map(|axis| sum(axis) / corners.len() as f64).collect();
        Offsets::radial(distance, &self.lift(&centre), &self.lift(&projected))
    }

    /// The distances of the kept points that are nearest to a row, each with its rows and its class.
    pub fn nearest_rows(&self, x: &[f64], count: usize) -> Vec<(f64, u64, usize)> {
        let nearest = self.points.nearest(&self.project(x), count, |_| true).into_iter();
        nearest.map(|(id, at)| (at, self.points[id].usage.hits, self.points[id].class)).collect()
    }

    /// The rows of each kept point of a class.
    pub fn rows_of_class(&self, class: usize) -> impl Iterator<Item = u64> {
        let own = self.points.iter().filter(move |(_, point)| point.class == class);
        own.map(|(_, point)| point.usage.hits.max(1))
    }

    /// The distance from the kept point nearest to a row to that point's tenth neighbour.
    pub fn spacing_near(&self, x: &[f64]) -> f64 {
        let around = |x: &[f64], count| self.points.nearest(x, count, |_| true).pop();
        let nearest = around(&self.project(x), 1);
        nearest
            .and_then(|(id, _)| around(&self.points[id].coordinates, SPACING_NEIGHBOURS + 1))
            .map_or(0.0, |last| last.1)
    }

    /// Stretching the axes changes neither what a simplex contains nor what it overlaps. Bending
    /// them does, so the points are then learned again.
    pub fn follow(&mut self, change: Change) {
        let Some(axis_map) = change.axis_map else { return };
        axis_map.move_point(&mut self.origin);
        self.origin.extend(change.added);
        self.points.edit_all(self.axes.len(), |point| {
            for (value, &axis) in point.coordinates.iter_mut().zip(&self.axes) {
                *value = axis_map.position(axis, *value);
            }
        });
        if !axis_map.is_affine() && self.builds_simplexes() {
            return self.relearn(self.axes.clone(), self.points.by_age());
        }
        let n_cells = self.cells.len();
        for index in (0..n_cells).rev() {
            match self.shape_of(&self.cells[index].corners) {
                Some(shape) => self.cells[index].shape = shape,
                None => self.dissolve_cell(index),
            }
        }
        self.refile_cells();
        if self.cells.len() < n_cells {
            let mut inner = self.points.by_age();
            inner.retain(|&id| self.points[id].role == Role::Inner);
            self.free_uncovered(inner);
        }
    }

    pub fn relabel(&mut self, new_classes: &[usize]) {
        self.points.relabel(new_classes);
        self.cells.iter_mut().for_each(|cell| cell.class = new_classes[cell.class]);
        keys::relabel(&mut self.cell_tree, new_classes);
    }

    fn refile_cells(&mut self) {
        self.cell_tree = keys::tree(self.axes.len());
        self.cells
            .iter()
            .enumerate()
            .for_each(|(index, cell)| self.cell_tree.insert(index, &cell.key()));
    }
}
