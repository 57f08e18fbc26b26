//! One simplex, in any dimension.

use smallvec::SmallVec;

use crate::numeric::game::game_value;
use crate::numeric::inverse::invert;
use crate::numeric::min_norm::distance_to_hull;
use crate::numeric::{distance, dot, greater, lesser};

/// Barycentric coordinates within this of zero count as on the facet.
pub(super) const TOLERANCE: f64 = 1e-9;

/// The convex hull of d + 1 affinely independent points in d dimensions.
#[derive(Clone)]
pub(crate) struct Simplex {
    dim: usize,
    vertices: Vec<f64>,
    /// The gradient of each barycentric coordinate.
    gradients: Vec<f64>,
}

impl Simplex {
    /// The simplex of `dim + 1` rows of `dim` numbers, unless they are flat.
    pub fn new(vertices: Vec<f64>, dim: usize) -> Option<Self> {
        if dim == 0 || vertices.len() != (dim + 1) * dim {
            return None;
        }
        let inverse = invert(dim, |i, edge| vertices[(edge + 1) * dim + i] - vertices[i])?;
        let first = (0..dim).map(|i| -inverse[i..].iter().step_by(dim).sum::<f64>());
        let gradients = first.chain(inverse.iter().copied()).collect();
        Some(Self { dim, vertices, gradients })
    }

    pub(super) fn vertices(&self) -> std::slice::ChunksExact<'_, f64> {
        self.vertices.chunks_exact(self.dim)
    }

    /// The weights that make `x` of the vertices.
    #[inline]
    pub fn barycentric(&self, x: &[f64]) -> impl Iterator<Item = f64> {
        self.gradients.chunks_exact(self.dim).enumerate().map(move |(k, gradient)| {
            let terms = gradient.iter().zip(x).zip(&self.vertices);
            f64::from(k == 0) + terms.map(|((g, x), origin)| g * (x - origin)).sum::<f64>()
        })
    }

    /// Whether `x` is inside or on the surface.
    pub fn contains(&self, x: &[f64]) -> bool {
        self.barycentric(x).all(|weight| weight >= -TOLERANCE)
    }

    /// The Euclidean distance from `x` to the nearest point of the simplex.
    pub fn distance(&self, x: &[f64]) -> f64 {
        if self.contains(x) {
            return 0.0;
        }
        let shifted = self.vertices().flat_map(|vertex| vertex.iter().zip(x).map(|(v, x)| v - x));
        distance_to_hull(&shifted.collect::<SmallVec<[f64; 64]>>(), self.dim)
    }

    /// The least height over the longest edge: near zero for a sliver.
    pub(super) fn thickness(&self) -> f64 {
        let steepest = self.gradients.chunks_exact(self.dim).map(|g| dot(g, g)).fold(0.0, greater);
        let edges = self
            .vertices()
            .enumerate()
            .flat_map(|(k, a)| self.vertices().take(k).map(move |b| distance(a, b)));
        1.0 / (steepest.sqrt() * edges.fold(0.0, greater))
    }

    /// The bounding box, as the lower corner and then the negated upper one.
    pub(super) fn bounding_box(&self) -> impl Iterator<Item = f64> {
        let least =
            move |sign: f64, i: usize| self.vertices().map(|v| sign * v[i]).fold(f64::MAX, lesser);
        [1.0, -1.0].into_iter().flat_map(move |sign| (0..self.dim).map(move |i| least(sign, i)))
    }

    /// False only if a box, given like [`Simplex::bounding_box`], lies wholly beyond a facet.
    #[inline]
    pub(super) fn may_meet(&self, bounds: &[f64]) -> bool {
        self.gradients.chunks_exact(self.dim).enumerate().all(|(k, gradient)| {
            let rise = |i: usize| {
                let corner = if gradient[i] < 0.0 { bounds[i] } else { -bounds[self.dim + i] };
                gradient[i] * (corner - self.vertices[i])
            };
            f64::from(k == 0) + (0..self.dim).map(rise).sum::<f64>() >= -1e3 * TOLERANCE
        })
    }

    /// The overlap test: whether the interiors meet.
    ///
    /// They do if some mix of one's vertices has only positive coordinates in the other. A facet
    /// of either usually shows that none has; above two dimensions it takes a linear programme.
    pub fn overlaps(&self, other: &Self) -> bool {
        let Some(coordinates) = other.coordinates_of(self) else { return false };
        self.coordinates_of(other).is_some()
            && game_value(&coordinates, self.dim + 1).is_none_or(|value| value > TOLERANCE)
    }

    /// Row k holds coordinate k of each of `other`'s vertices, scaled to a largest size of 1.
    /// `None` as soon as a facet separates the two.
    fn coordinates_of(&self, other: &Self) -> Option<SmallVec<[f64; 64]>> {
        let n = self.dim + 1;
        let mut matrix: SmallVec<[f64; 64]> = smallvec::smallvec![0.0; n * n];
        for (column, vertex) in other.vertices().enumerate() {
            match self.vertices().position(|own| own == vertex) {
                Some(shared) => matrix[shared * n + column] = 1.0,
                None => self
                    .barycentric(vertex)
                    .enumerate()
                    .for_each(|(k, b)| matrix[k * n + column] = b),
            }
        }
        for row in matrix.chunks_exact_mut(n) {
            let largest = row.iter().map(|entry| entry.abs()).fold(f64::MIN_POSITIVE, greater);
            row.iter_mut().for_each(|entry| *entry /= largest);
            if row.iter().all(|&entry| entry <= TOLERANCE) {
                return None;
            }
        }
        Some(matrix)
    }
}
