//! The choice among three ways of scanning boxes, which all give the same answers.

use super::{Weights, bytes::ByteBounds, groups, lanes};
use crate::geometry::{Query, Visitor};
use crate::numeric::{tiles::Tiles, tree::Tree};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Lanes,
    Bytes,
    Groups,
}

impl Kind {
    /// The fastest kind for boxes learned from noisy data. `benches/kernels.rs` times each.
    pub fn for_size(dim: usize, len: usize) -> Self {
        const GROUPS_FROM: [usize; 7] = [0, 256, 512, 3000, 12_000, 50_000, 200_000];
        if GROUPS_FROM.get(dim).is_some_and(|&least| len >= least) {
            Kind::Groups
        } else if dim > 2 && len > 32 {
            Kind::Bytes
        } else {
            Kind::Lanes
        }
    }
}

#[derive(Clone)]
pub(super) enum Index {
    Lanes(Tiles),
    Bytes(ByteBounds),
    Groups(Tree),
}

impl Index {
    pub fn new(kind: Kind, weights: &Weights) -> Self {
        let mut index = match kind {
            Kind::Lanes => Index::Lanes(Tiles::new(2 * weights.dim + 1)),
            Kind::Bytes => Index::Bytes(ByteBounds::default()),
            Kind::Groups => Index::Groups(groups::tree(weights.dim)),
        };
        (0..weights.norms.len()).for_each(|category| index.note(category, weights));
        index
    }

    pub fn kind(&self) -> Kind {
        match self {
            Index::Lanes(_) => Kind::Lanes,
            Index::Bytes(_) => Kind::Bytes,
            Index::Groups(_) => Kind::Groups,
        }
    }

    /// Call before a category's weight changes.
    pub fn forget(&mut self, category: usize, weights: &Weights) {
        if let Index::Groups(tree) = self {
            tree.remove(category, &groups::key(category, weights));
        }
    }

    /// Call before the last category is dropped.
    pub fn drop_last(&mut self, weights: &Weights) {
        let last = weights.norms.len() - 1;
        match self {
            Index::Lanes(tiles) => tiles.truncate(last),
            Index::Bytes(bounds) => bounds.drop_last(last, weights.dim),
            Index::Groups(_) => self.forget(last, weights),
        }
    }

    /// Call after a category's weight has changed.
    pub fn note(&mut self, category: usize, weights: &Weights) {
        match self {
            Index::Lanes(tiles) => tiles.put(category, lanes::record(category, weights)),
            Index::Bytes(bounds) => bounds.put(category, weights),
            Index::Groups(tree) => tree.insert(category, &groups::key(category, weights)),
        }
    }

    #[inline]
    pub fn present(&self, weights: &Weights, query: &mut Query) {
        match self {
            Index::Lanes(tiles) => {
                lanes::score(tiles, &query.input, weights.surplus(), &mut query.scores)
            }
            Index::Bytes(bounds) => bounds.score(&query.input[..weights.dim], &mut query.coarse),
            Index::Groups(_) => {}
        }
    }

    #[inline]
    pub fn scan(&self, weights: &Weights, query: &Query, floor: f64, visit: &mut impl Visitor) {
        match self {
            Index::Lanes(_) => {
                lanes::scan(&query.scores, weights, floor, f64::NEG_INFINITY, |lane| lane, visit);
            }
            Index::Bytes(_) => query.coarse.sweep(weights, &query.input, floor, visit),
            Index::Groups(tree) => groups::scan(tree, weights, query, floor, visit),
        }
    }
}
