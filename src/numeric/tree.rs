//! A k-d tree that knows the least value of each key component below every node.
//!
//! A box stored as (lower, −upper) makes those minima its group's bounding box, so a search
//! can skip whole groups. The shape of the tree affects speed alone.

use std::ops::Range;

use super::tiles::Tiles;
use super::{argmax, greater, lesser, swap_remove_row};

#[derive(Clone)]
pub(crate) struct Tree {
    layout: Layout,
    root: Node,
}

#[derive(Clone, Copy)]
struct Layout {
    /// Numbers in a key.
    width: usize,
    /// Those from the first of these up to the second may be split on.
    axes: (usize, usize),
    /// A leaf splits on reaching this power of two.
    capacity: usize,
    is_tiled: bool,
}

#[derive(Clone)]
enum Node {
    Leaf(Leaf),
    Branch(Box<Branch>),
}

/// Items that lie close together.
#[derive(Clone)]
pub(crate) struct Leaf {
    pub ids: Vec<usize>,
    keys: Vec<f64>,
    /// The keys again, if the tree is tiled.
    pub tiles: Tiles,
}

#[derive(Clone)]
struct Branch {
    /// The minima of the two children, one after the other.
    minima: Box<[f64]>,
    children: [Node; 2],
    axis: usize,
    pivot: f64,
    len: usize,
    built_len: usize,
    edits: usize,
}

impl Tree {
    /// A tree for keys of `width` numbers, of which `axes` may be split on.
    pub fn new(width: usize, axes: Range<usize>) -> Self {
        Self::with_layout(width, axes, 16, false)
    }

    /// The same, with large leaves that are laid out for SIMD.
    pub fn tiled(width: usize, axes: Range<usize>) -> Self {
        Self::with_layout(width, axes, 128, true)
    }

    fn with_layout(width: usize, axes: Range<usize>, capacity: usize, is_tiled: bool) -> Self {
        let layout = Layout { width, axes: (axes.start, axes.end), capacity, is_tiled };
        Self { layout, root: Node::Leaf(Leaf::new(layout)) }
    }

    pub fn insert(&mut self, id: usize, key: &[f64]) {
        self.root.insert(id, key, self.layout);
    }

    /// Removes an item, given the key that it was inserted with.
    pub fn remove(&mut self, id: usize, key: &[f64]) {
        self.root.remove(id, key, self.layout);
    }

    /// Changes every key and all minima. `edit` must keep each component's order, and leave alone
    /// those that are split on. The tree must not be tiled.
    pub fn edit_keys(&mut self, edit: impl Fn(&mut [f64])) {
        self.root.edit_keys(self.layout.width, &edit);
    }

    /// Visits every leaf whose `bound` is within the cutoff, promising ones first.
    ///
    /// `bound` must not fall when a component of its argument rises, and may be infinite to
    /// rule a group out. `visit` is given the cutoff, and returns the new one.
    #[inline]
    pub fn search_leaves(
        &self,
        cutoff: f64,
        bound: impl Fn(&[f64]) -> f64,
        mut visit: impl FnMut(&Leaf, f64) -> f64,
    ) {
        self.root.search(&mut lesser(cutoff, f64::MAX), &bound, &mut visit);
    }

    /// Visits every item whose `bound` is within the cutoff. `visit` returns the new cutoff.
    #[inline]
    pub fn search(
        &self,
        cutoff: f64,
        bound: impl Fn(&[f64]) -> f64,
        mut visit: impl FnMut(usize) -> f64,
    ) {
        let width = self.layout.width;
        self.search_leaves(cutoff, &bound, |leaf, mut cutoff| {
            for (slot, &id) in leaf.ids.iter().enumerate() {
                if bound(leaf.key(slot, width)) <= cutoff {
                    cutoff = lesser(visit(id), cutoff);
                }
            }
            cutoff
        });
    }

    /// Visits the items of every group that `open` accepts, given its minima and its size.
    pub fn descend(
        &self,
        open: &mut impl FnMut(&[f64], usize) -> bool,
        visit: &mut impl FnMut(usize, &[f64]),
    ) {
        self.root.descend(self.layout.width, open, visit);
    }

    /// Visits the items whose keys pass `may_hold`, until `is_found` accepts one.
    pub fn any(
        &self,
        may_hold: impl Fn(&[f64]) -> bool,
        mut is_found: impl FnMut(usize) -> bool,
    ) -> bool {
        let mut found = false;
        let bound = |key: &[f64]| if may_hold(key) { 0.0 } else { f64::INFINITY };
        self.search(0.0, bound, |id| {
            found = is_found(id);
            if found { -1.0 } else { 0.0 }
        });
        found
    }
}

impl Node {
    fn len(&self) -> usize {
        match self {
            Node::Leaf(leaf) => leaf.ids.len(),
            Node::Branch(branch) => branch.len,
        }
    }

    fn search(
        &self,
        cutoff: &mut f64,
        bound: &impl Fn(&[f64]) -> f64,
        visit: &mut impl FnMut(&Leaf, f64) -> f64,
    ) {
        match self {
            Node::Leaf(leaf) => *cutoff = lesser(visit(leaf, *cutoff), *cutoff),
            Node::Branch(branch) => {
                let (left, right) = branch.minima.split_at(branch.minima.len() / 2);
                let bounds = [bound(left), bound(right)];
                let nearer = usize::from(bounds[1] < bounds[0]);
                for side in [nearer, 1 - nearer] {
                    if bounds[side] <= *cutoff {
                        branch.children[side].search(cutoff, bound, visit);
                    }
                }
            }
        }
    }

    fn descend(
        &self,
        width: usize,
        open: &mut impl FnMut(&[f64], usize) -> bool,
        visit: &mut impl FnMut(usize, &[f64]),
    ) {
        match self {
            Node::Leaf(leaf) => {
                leaf.ids.iter().enumerate().for_each(|(slot, &id)| visit(id, leaf.key(slot, width)))
            }
            Node::Branch(branch) => {
                for (side, child) in branch.children.iter().enumerate() {
                    if open(&branch.minima[side * width..][..width], child.len()) {
                        child.descend(width, open, visit);
                    }
                }
            }
        }
    }

    fn insert(&mut self, id: usize, key: &[f64], layout: Layout) {
        let needs_rebuild = match self {
            Node::Leaf(leaf) => {
                leaf.push(id, key, layout);
                // Equal keys cannot be split, so a crowded leaf tries again only as it doubles.
                leaf.ids.len() >= layout.capacity && leaf.ids.len().is_power_of_two()
            }
            Node::Branch(branch) => {
                let side = branch.side(key);
                branch.children[side].insert(id, key, layout);
                lower_to(&mut branch.minima[side * layout.width..], key);
                branch.len += 1;
                branch.edits += 1;
                branch.is_stale()
            }
        };
        if needs_rebuild {
            let mut all = Leaf::new(layout);
            self.gather(&mut all);
            *self = Node::build(&all, &mut (0..all.ids.len()).collect::<Vec<_>>(), layout);
        }
    }

    fn remove(&mut self, id: usize, key: &[f64], layout: Layout) {
        match self {
            Node::Leaf(leaf) => leaf.remove(id, layout),
            Node::Branch(branch) => {
                let side = branch.side(key);
                branch.children[side].remove(id, key, layout);
                branch.len -= 1;
                let minima = &mut branch.minima[side * layout.width..][..layout.width];
                if minima.iter().zip(key).any(|(least, value)| least == value) {
                    branch.children[side].write_minima(minima);
                }
            }
        }
    }

    fn edit_keys(&mut self, width: usize, edit: &impl Fn(&mut [f64])) {
        match self {
            Node::Leaf(leaf) => leaf.keys.chunks_exact_mut(width).for_each(edit),
            Node::Branch(branch) => {
                branch.minima.chunks_exact_mut(width).for_each(edit);
                branch.children.iter_mut().for_each(|child| child.edit_keys(width, edit));
            }
        }
    }

    fn write_minima(&self, minima: &mut [f64]) {
        let keys = match self {
            Node::Leaf(leaf) => &leaf.keys[..],
            Node::Branch(branch) => &branch.minima[..],
        };
        // An empty leaf keeps its old minima, which are still valid and stay finite.
        if let Some((first, rest)) = keys.split_at_checked(minima.len()) {
            minima.copy_from_slice(first);
            rest.chunks_exact(first.len()).for_each(|key| lower_to(minima, key));
        }
    }

    fn gather(&self, into: &mut Leaf) {
        match self {
            Node::Leaf(leaf) => {
                into.ids.extend(&leaf.ids);
                into.keys.extend(&leaf.keys);
            }
            Node::Branch(branch) => branch.children.iter().for_each(|child| child.gather(into)),
        }
    }

    fn build(all: &Leaf, slots: &mut [usize], layout: Layout) -> Node {
        let key = |slot: usize| all.key(slot, layout.width);
        let Some((axis, pivot, middle)) = split(slots, layout, |slot, axis| key(slot)[axis]) else {
            let mut leaf = Leaf::new(layout);
            slots.iter().for_each(|&slot| leaf.push(all.ids[slot], key(slot), layout));
            return Node::Leaf(leaf);
        };
        let len = slots.len();
        let halves: [&mut [usize]; 2] = slots.split_at_mut(middle).into();
        let children = halves.map(|half| Node::build(all, half, layout));
        let mut minima = vec![0.0; 2 * layout.width].into_boxed_slice();
        for (child, minima) in children.iter().zip(minima.chunks_exact_mut(layout.width)) {
            child.write_minima(minima);
        }
        Node::Branch(Box::new(Branch {
            minima,
            children,
            axis,
            pivot,
            len,
            built_len: len,
            edits: 0,
        }))
    }
}

impl Leaf {
    fn new(layout: Layout) -> Self {
        Self { ids: Vec::new(), keys: Vec::new(), tiles: Tiles::new(layout.width) }
    }

    #[inline(always)]
    fn key(&self, slot: usize, width: usize) -> &[f64] {
        &self.keys[slot * width..][..width]
    }

    fn push(&mut self, id: usize, key: &[f64], layout: Layout) {
        if layout.is_tiled {
            self.tiles.put(self.ids.len(), key.iter().copied());
        }
        self.ids.push(id);
        self.keys.extend(key);
    }

    fn remove(&mut self, id: usize, layout: Layout) {
        let Some(slot) = self.ids.iter().position(|&other| other == id) else { return };
        self.ids.swap_remove(slot);
        let last = self.ids.len() * layout.width;
        if layout.is_tiled {
            self.tiles.put(slot, self.keys[last..].iter().copied());
            self.tiles.truncate(self.ids.len());
        }
        swap_remove_row(&mut self.keys, slot, layout.width);
    }
}

impl Branch {
    fn side(&self, key: &[f64]) -> usize {
        usize::from(key[self.axis] >= self.pivot)
    }

    /// Waiting for as many edits as it had items keeps the cost of rebuilding logarithmic.
    fn is_stale(&self) -> bool {
        let larger = self.children[0].len().max(self.children[1].len());
        self.edits > self.built_len
            && (4 * larger > 3 * self.len || self.edits > 8 * self.built_len)
    }
}

/// How far `x` lies outside the box at the start of a key, along each axis.
#[inline(always)]
pub(crate) fn gaps(key: &[f64], x: &[f64]) -> impl Iterator<Item = f64> {
    let sides = key.iter().zip(&key[x.len()..]).zip(x);
    sides.map(|((lower, negated_upper), x)| greater(greater(lower - x, x + negated_upper), 0.0))
}

fn lower_to(minima: &mut [f64], key: &[f64]) {
    for (least, &value) in minima.iter_mut().zip(key) {
        *least = lesser(value, *least);
    }
}

/// Orders `slots` around the median of their widest axis: (axis, pivot, how many lie below).
fn split(
    slots: &mut [usize],
    layout: Layout,
    value: impl Fn(usize, usize) -> f64,
) -> Option<(usize, f64, usize)> {
    let axes = layout.axes.0..layout.axes.1;
    if slots.len() < layout.capacity || axes.is_empty() {
        return None;
    }
    let spread = |axis: usize| {
        let values = slots.iter().map(|&slot| value(slot, axis));
        values.clone().fold(f64::MIN, greater) - values.fold(f64::MAX, lesser)
    };
    let axis = axes.start + argmax(&axes.map(spread).collect::<Vec<_>>());
    slots.sort_unstable_by(|&a, &b| value(a, axis).total_cmp(&value(b, axis)));
    let middle = (1..slots.len())
        .filter(|&i| value(slots[i - 1], axis) < value(slots[i], axis))
        .min_by_key(|i| i.abs_diff(slots.len() / 2))?;
    Some((axis, value(slots[middle], axis), middle))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::testing::{seeded, uniform};
    use proptest::prelude::*;
    use std::collections::BTreeMap;

    proptest! {
        #![proptest_config(seeded(48))]
        /// Keys are points on a grid, where many are equal, and drift so that the tree must rebuild.
        #[test]
        fn searches_find_what_a_plain_scan_finds(
            dim in 1..4usize, steps in 1..200u8, drift in 0.0..0.01f64, is_tiled: bool, seed: u64,
        ) {
            let mut tree = if is_tiled { Tree::tiled(2 * dim, 0..2 * dim) } else { Tree::new(2 * dim, 0..2 * dim) };
            let mut items = BTreeMap::<usize, Vec<f64>>::new();
            for (edit, draws) in uniform(seed, 1500 * (dim + 1)).chunks(dim + 1).enumerate() {
                let id = (draws[dim] * 700.0) as usize;
                let point = draws[..dim].iter().map(|v| ((v + drift * edit as f64) * f64::from(steps)).round());
                let key: Vec<f64> = point.clone().chain(point.map(|value| -value)).collect();
                if let Some(old) = items.remove(&id) {
                    tree.remove(id, &old);
                }
                if edit % 4 != 3 {
                    tree.insert(id, &key);
                    items.insert(id, key.clone());
                }
                if edit % 20 == 19 {
                    let gap = |other: &[f64]| other.iter().zip(&key).map(|(a, b)| (a - b).max(0.0)).sum::<f64>();
                    let (mut near, mut nearest) = (Vec::new(), f64::INFINITY);
                    tree.any(|other| gap(other) <= 9.0, |id| { near.push(id); false });
                    tree.search(nearest, gap, |id| { nearest = gap(&items[&id]); nearest });
                    near.sort_unstable();
                    let expected = items.iter().filter(|item| gap(item.1) <= 9.0).map(|item| *item.0);
                    prop_assert_eq!(near, expected.collect::<Vec<_>>());
                    prop_assert_eq!(nearest, items.values().map(|other| gap(other)).fold(f64::INFINITY, f64::min));
                }
            }
        }
    }
}
