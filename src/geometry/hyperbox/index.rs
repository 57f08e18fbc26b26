//! The choice among three ways of scanning boxes, which all give the same answers.

use fearless_simd::Simd;

use super::{BoxWeights, bytes::ByteBounds, groups, lanes};
use crate::geometry::{Query, Visitor, tile_index::pays_to_group};
use crate::numeric::{tiles::Tiles, tree::Tree};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Lanes,
    Bytes,
    Groups,
}

/// What the boxes are mostly asked for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Search,
    Neighbours,
    /// Every box's |I ∧ w|, so that no index can help.
    AllScores,
}

impl Purpose {
    /// For boxes learned from noisy data. `benches/kernels.rs` times each kind.
    pub fn fastest_index(self, dim: usize, len: usize) -> Kind {
        match self {
            Self::AllScores => Kind::Lanes,
            Self::Neighbours if (33..1500).contains(&len) => Kind::Bytes,
            _ if pays_to_group(dim, len) => Kind::Groups,
            // In a plane, too many boxes are too close together for bytes to tell the best one.
            _ if len > 32 && dim > 2 => Kind::Bytes,
            _ => Kind::Lanes,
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
    pub fn new(kind: Kind, weights: &BoxWeights) -> Self {
        let mut index = match kind {
            Kind::Lanes => Index::Lanes(Tiles::new(2 * weights.dim + 3)),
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
    pub fn forget(&mut self, category: usize, weights: &BoxWeights) {
        if let Index::Groups(tree) = self {
            tree.remove(category, &groups::key(category, weights));
        }
    }

    /// Call before the last category is dropped.
    pub fn drop_last(&mut self, weights: &BoxWeights) {
        let last = weights.norms.len() - 1;
        match self {
            Index::Lanes(tiles) => tiles.truncate(last),
            Index::Bytes(bounds) => bounds.drop_last(last, weights.dim),
            Index::Groups(_) => self.forget(last, weights),
        }
    }

    /// Call after a category's weight has changed.
    pub fn note(&mut self, category: usize, weights: &BoxWeights) {
        match self {
            Index::Lanes(tiles) => tiles.put(category, lanes::record(category, weights)),
            Index::Bytes(bounds) => bounds.put(category, weights),
            Index::Groups(tree) => tree.insert(category, &groups::key(category, weights)),
        }
    }

    #[inline(always)]
    pub fn present<S: Simd>(&self, simd: S, weights: &BoxWeights, queries: &mut [Query]) {
        match self {
            Index::Lanes(tiles) => {
                for query in queries {
                    lanes::score(simd, tiles, &query.input, weights, &mut query.scores);
                }
            }
            Index::Bytes(bounds) => bounds.score(simd, weights.dim, queries),
            Index::Groups(_) => {}
        }
    }

    #[inline]
    pub fn scan(&self, weights: &BoxWeights, query: &Query, floor: f64, visit: &mut impl Visitor) {
        match self {
            Index::Lanes(_) => {
                lanes::scan(&query.scores, weights, floor, f64::NEG_INFINITY, |lane| lane, visit);
            }
            Index::Bytes(bounds) => bounds.sweep(weights, query, floor, visit),
            Index::Groups(tree) => groups::scan(tree, weights, query, floor, visit),
        }
    }
}
