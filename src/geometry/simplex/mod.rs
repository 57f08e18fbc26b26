//! Polytope ARTMAP's simplexes. They have no vigilance and no choice to search by, so
//! [`Mesh`] has its own way of learning and is not a [`Geometry`](super::Geometry).

mod eviction;
mod keys;
mod learning;
mod mesh;
mod nearest;
mod points;
mod shape;
mod storage;

pub use mesh::Growth;
pub(crate) use mesh::{Mesh, Neighbour, Policy};
#[cfg(feature = "python")]
pub(crate) use shape::Simplex;
