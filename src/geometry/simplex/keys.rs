//! How points and simplexes are filed in a [`Tree`].

use smallvec::SmallVec;

use crate::numeric::tree::{Tree, gaps};

/// Covers the tolerance by which a simplex contains points outside its bounding box.
pub(super) const PADDING: f64 = 1e-7;

pub(super) type Key = SmallVec<[f64; 16]>;

pub(super) fn tree(dim: usize) -> Tree {
    Tree::new(2 * dim + 3, 0..2 * dim)
}

/// The bounding box, the class, its negative and a tier. A group's minima then give its
/// bounding box, its range of classes and its lowest tier.
pub(super) fn key(bounding_box: impl Iterator<Item = f64>, class: usize, tier: u8) -> Key {
    bounding_box.chain([class as f64, -(class as f64), f64::from(tier)]).collect()
}

/// Renumbers the classes of a tree's keys, keeping their order.
pub(super) fn relabel(tree: &mut Tree, new_classes: &[usize]) {
    // An emptied group keeps its minima, which may be of classes that are long gone.
    let new = |class: f64| new_classes[(class as usize).min(new_classes.len() - 1)] as f64;
    tree.edit_keys(|key| {
        if let [.., least, negated_most, _] = key {
            (*least, *negated_most) = (new(*least), -new(-*negated_most));
        }
    });
}

#[inline]
pub(super) fn may_have_class(key: &[f64], class: usize) -> bool {
    (key[key.len() - 3]..=-key[key.len() - 2]).contains(&(class as f64))
}

#[inline]
pub(super) fn may_have_other_class(key: &[f64], class: usize) -> bool {
    key[key.len() - 3] != class as f64 || -key[key.len() - 2] != class as f64
}

#[inline]
pub(super) fn may_have_tier(key: &[f64], at_most: u8) -> bool {
    key[key.len() - 1] <= f64::from(at_most)
}

/// Whether the boxes of two keys touch.
#[inline]
pub(super) fn boxes_touch(a: &[f64], b: &[f64]) -> bool {
    let dim = (a.len() - 3) / 2;
    (0..dim).all(|i| a[i] + b[dim + i] <= PADDING && b[i] + a[dim + i] <= PADDING)
}

#[inline]
pub(super) fn box_contains(key: &[f64], x: &[f64]) -> bool {
    squared_distance_to_box(key, x) <= PADDING * PADDING
}

#[inline]
pub(super) fn squared_distance_to_box(key: &[f64], x: &[f64]) -> f64 {
    gaps(key, x).map(|gap| gap * gap).sum()
}
