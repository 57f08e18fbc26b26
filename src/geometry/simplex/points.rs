//! The training points that a mesh keeps, each once.

use super::keys::{self, Key};
use super::nearest::Nearest;
use super::shape::Simplex;
use crate::geometry::eviction::Usage;
use crate::numeric::{are_close, distance, put, tree::Tree};

/// Tiers in the tree, so that a search can ask for loose points, or those and vertices.
pub(super) const LOOSE: u8 = 0;
pub(super) const VERTEX: u8 = 1;
pub(super) const INNER: u8 = 2;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// The paper's single-vector category, at this place in [`Points::loose`].
    Loose(usize),
    /// A vertex of this many simplexes.
    Vertex(usize),
    /// Inside a simplex. It keeps other classes out, and predicts again if the simplex breaks.
    Inner,
}

#[derive(Clone)]
pub(super) struct Point {
    pub coordinates: Vec<f64>,
    pub class: usize,
    pub usage: Usage,
    pub role: Role,
}

impl Point {
    fn tier(&self) -> u8 {
        match self.role {
            Role::Loose(_) => LOOSE,
            Role::Vertex(_) => VERTEX,
            Role::Inner => INNER,
        }
    }

    fn key(&self) -> Key {
        let corner = self.coordinates.iter().copied();
        keys::key(corner.clone().chain(corner.map(|value| -value)), self.class, self.tier())
    }
}

/// Points by id. An id is reused after its point is dropped, so only age may break a tie.
#[derive(Clone)]
pub(super) struct Points {
    slots: Vec<Option<Point>>,
    free: Vec<usize>,
    loose: Vec<usize>,
    pub tree: Tree,
}

impl std::ops::Index<usize> for Points {
    type Output = Point;

    fn index(&self, id: usize) -> &Point {
        self.slots[id].as_ref().expect("only unreferenced points are dropped")
    }
}

impl Points {
    pub fn new(dim: usize) -> Self {
        Self { slots: Vec::new(), free: Vec::new(), loose: Vec::new(), tree: keys::tree(dim) }
    }

    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    pub fn loose(&self) -> &[usize] {
        &self.loose
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &Point)> + Clone {
        self.slots.iter().enumerate().filter_map(|(id, slot)| Some((id, slot.as_ref()?)))
    }

    pub fn by_age(&self) -> Vec<usize> {
        self.oldest_first(self.iter().map(|(id, _)| id).collect())
    }

    fn oldest_first(&self, mut ids: Vec<usize>) -> Vec<usize> {
        ids.sort_by_key(|&id| self[id].usage.born);
        ids
    }

    fn get_mut(&mut self, id: usize) -> &mut Point {
        self.slots[id].as_mut().expect("only unreferenced points are dropped")
    }

    /// Adds an inner point.
    pub fn add(&mut self, coordinates: Vec<f64>, class: usize, usage: Usage) -> usize {
        let (id, point) = (
            self.free.pop().unwrap_or(self.slots.len()),
            Point { coordinates, class, usage, role: Role::Inner },
        );
        self.tree.insert(id, &point.key());
        put(&mut self.slots, id, Some(point));
        id
    }

    /// The points at `x`, up to rounding, whose keys pass `may_hold`; oldest first.
    pub fn at(&self, x: &[f64], may_hold: impl Fn(&[f64]) -> bool) -> Vec<usize> {
        let is_here = |id: usize| are_close(&self[id].coordinates, x);
        self.select(|key| may_hold(key) && keys::box_contains(key, x), is_here)
    }

    /// Counts `rows` at this point, which is added unless it repeats one of its class.
    pub fn record(&mut self, x: &[f64], class: usize, rows: u64, now: u64) -> usize {
        let repeated = self.at(x, |key| keys::may_have_class(key, class)).first().copied();
        let id =
            repeated.unwrap_or_else(|| self.add(x.to_vec(), class, Usage { hits: 0, born: now }));
        self.get_mut(id).usage.hits += rows;
        id
    }

    /// Drops a point that is not a vertex.
    pub fn remove(&mut self, id: usize) {
        self.set_role(id, Role::Inner);
        self.tree.remove(id, &self[id].key());
        self.slots[id] = None;
        self.free.push(id);
    }

    pub fn make_loose(&mut self, id: usize) {
        self.set_role(id, Role::Loose(self.loose.len()));
        self.loose.push(id);
    }

    pub fn make_inner(&mut self, id: usize) {
        self.set_role(id, Role::Inner);
    }

    pub fn add_use(&mut self, id: usize) {
        let uses = if let Role::Vertex(uses) = self[id].role { uses } else { 0 };
        self.set_role(id, Role::Vertex(uses + 1));
    }

    /// Returns whether the vertex is now unused, and so inner.
    pub fn drop_use(&mut self, id: usize) -> bool {
        let role = match self[id].role {
            Role::Vertex(uses) if uses > 1 => Role::Vertex(uses - 1),
            _ => Role::Inner,
        };
        self.set_role(id, role);
        role == Role::Inner
    }

    fn set_role(&mut self, id: usize, role: Role) {
        let (old_key, old_role) =
            (self[id].key(), std::mem::replace(&mut self.get_mut(id).role, role));
        if let Role::Loose(place) = old_role {
            self.loose.swap_remove(place);
            if let Some(&moved) = self.loose.get(place) {
                self.get_mut(moved).role = Role::Loose(place);
            }
        }
        let key = self[id].key();
        if key != old_key {
            self.tree.remove(id, &old_key);
            self.tree.insert(id, &key);
        }
    }

    pub fn relabel(&mut self, new_classes: &[usize]) {
        self.slots.iter_mut().flatten().for_each(|point| point.class = new_classes[point.class]);
        keys::relabel(&mut self.tree, new_classes);
    }

    /// Changes every point's coordinates.
    pub fn edit_all(&mut self, dim: usize, edit: impl Fn(&mut Point)) {
        self.tree = keys::tree(dim);
        for (id, slot) in self.slots.iter_mut().enumerate() {
            if let Some(point) = slot {
                edit(point);
                self.tree.insert(id, &point.key());
            }
        }
    }

    /// The `count` nearest points whose keys pass `may_hold`, with their distances.
    pub fn nearest(
        &self,
        x: &[f64],
        count: usize,
        may_hold: impl Fn(&[f64]) -> bool,
    ) -> Vec<(usize, f64)> {
        let mut nearest = Nearest::new(count);
        nearest.search(&self.tree, x, may_hold, |id| {
            Some(((self[id].usage.born, id), distance(x, &self[id].coordinates)))
        });
        nearest.into_items().map(|((_, id), distance)| (id, distance)).collect()
    }

    /// Whether `simplex`, filed under `key`, contains a point of a class other than `class`.
    pub fn has_intruder(&self, simplex: &Simplex, key: &[f64], class: usize) -> bool {
        self.tree.any(
            |other| {
                keys::may_have_other_class(other, class)
                    && keys::boxes_touch(key, other)
                    && simplex.may_meet(other)
            },
            |id| simplex.contains(&self[id].coordinates),
        )
    }

    /// The points of one tier inside `simplex`, filed under `key`, oldest first.
    pub fn inside(&self, simplex: &Simplex, key: &[f64], tier: u8) -> Vec<usize> {
        self.select(
            |other| keys::may_have_tier(other, tier) && keys::boxes_touch(key, other),
            |id| self[id].tier() == tier && simplex.contains(&self[id].coordinates),
        )
    }

    fn select(
        &self,
        may_hold: impl Fn(&[f64]) -> bool,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let mut found = Vec::new();
        self.tree.any(may_hold, |id| {
            found.extend(is_wanted(id).then_some(id));
            false
        });
        self.oldest_first(found)
    }
}
