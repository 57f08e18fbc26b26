//! What a mesh gives up, when it is told to or to stay within `max_categories`.

use std::collections::BTreeSet;

use super::mesh::Mesh;
use super::points::{Point, Role};
use crate::geometry::eviction::{self, Occupant, Usage};

#[derive(Clone, Copy)]
enum Victim {
    Cell(usize),
    Point(usize),
}

impl Mesh {
    /// Drops the least useful points and simplexes until both limits hold.
    pub fn trim(&mut self, max_points: usize, max_categories: usize) {
        loop {
            let victim = if self.n_categories() > max_categories {
                self.least_useful(self.policy.counts_loose)
            } else if self.points.len() > max_points {
                self.oldest_inner_point().or_else(|| self.least_useful(true))
            } else {
                None
            };
            match victim {
                Some(Victim::Cell(index)) => self.dissolve_cell(index),
                Some(Victim::Point(id)) => self.points.remove(id),
                None => return,
            }
        }
    }

    /// Learns again from only `max_points` of its points, if it has more. Dropping them one by one
    /// would take quadratic time.
    pub fn thin_out(&mut self, max_points: usize) {
        let mut ids = self.points.by_age();
        let occupant = |&id: &usize| {
            let Point { class, usage, .. } = self.points[id];
            Occupant { id, class, size: 1, usage }
        };
        let occupants = ids.iter().map(occupant).collect();
        let surplus = BTreeSet::from_iter(eviction::surplus(occupants, max_points, self.clock));
        if !surplus.is_empty() {
            ids.retain(|id| !surplus.contains(id));
            self.relearn(self.axes.clone(), ids);
        }
    }

    /// Drops the simplexes and the points of some classes.
    pub fn forget(&mut self, is_forgotten: &[bool]) {
        for index in (0..self.cells.len()).rev() {
            if is_forgotten[self.cells[index].class] {
                self.remove_cell(index);
            }
        }
        for id in self.points.by_age() {
            if is_forgotten[self.points[id].class] {
                self.points.remove(id);
            }
        }
        // The origin is the first row, of which only the constant columns are needed.
        self.axes.iter().for_each(|&axis| self.origin[axis] = 0.0);
    }

    /// Drops a simplex or a loose point, by its index among the categories.
    pub fn remove(&mut self, category: usize) {
        match category.checked_sub(self.cells.len()) {
            Some(place) => self.points.remove(self.points.loose()[place]),
            None => drop(self.remove_cell(category)),
        }
    }

    /// Inner points go first, because they predict nothing.
    fn oldest_inner_point(&self) -> Option<Victim> {
        let inner = self.points.iter().filter(|(_, point)| point.role == Role::Inner);
        inner.min_by_key(|(_, point)| point.usage.born).map(|(id, _)| Victim::Point(id))
    }

    /// A simplex also holds the rows at its corners, and leaves them behind.
    fn least_useful(&self, may_be_loose: bool) -> Option<Victim> {
        let size = self.axes.len() + 1;
        let cells = self.cells.iter().enumerate().map(|(index, cell)| {
            let usage = Usage { hits: cell.usage.hits + size as u64, ..cell.usage };
            Occupant { id: Victim::Cell(index), class: cell.class, size, usage }
        });
        let loose = self.points.loose().iter().filter(|_| may_be_loose).map(|&id| {
            let Point { class, usage, .. } = self.points[id];
            Occupant { id: Victim::Point(id), class, size: 1, usage }
        });
        eviction::least_useful(cells.chain(loose), None, self.clock)
    }
}
