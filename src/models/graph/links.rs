//! How strongly each pair of categories is linked. With n for weights and d for distances:
//!
//! ```text
//! vote_ij   = n_j exp(−2 d_ij² / h_i)          for the neighbours j of i, of which i is one
//! density_i = Σ_j vote_ij / h_i                over its geometric mean
//! link_ij   = √(v_ij v_ji)                     for votes v that sum to n_i density_i^¼ c
//! ```
//!
//! h_i is the squared width of a neighbourhood. With the mean weight m, c is min(√m, 4) / m, so that
//! more rows make a valley surer, up to a point. The constants were chosen on the benchmark sets.

use crate::geometry::{Geometry, centroids::Centroids};
use crate::limits::MAX_CENTROIDS;
use crate::numeric::plain::exp_of_negative;

const NEIGHBOURS: usize = 60;
/// A neighbourhood reaches at least so many other categories. It also holds so many rows, or in a
/// small table this share of them.
const WIDTH_NEIGHBOURS: usize = 5;
const WIDTH_ROWS: f64 = 15.0;
const WIDTH_SHARE: f64 = 0.25;
const MOST_CERTAINTY: f64 = 4.0;
/// The dimension is estimated from so many neighbours.
const THINNESS_NEIGHBOURS: usize = 12;
/// Every pair has this over d⁴ too, so that distant groups are joined nearest first.
const FAINT: f64 = 1e-22;
const FAINT_SOFTNESS: f64 = 1e-3;
/// Categories can coincide once a scale has changed.
const LEAST_SQUARE: f64 = 1e-24;

pub(super) struct Links {
    pub weights: Vec<f64>,
    /// For each pair, its link over the product of its weights.
    pub strengths: Vec<f64>,
    /// For each category, about 1 over the dimension in which those around it lie.
    pub thinness: Vec<f64>,
}

/// A squared distance whose lowest bits make way for the category at it. It sorts as an integer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Neighbour(u64);

impl Neighbour {
    const INDEX_BITS: u64 = MAX_CENTROIDS.next_power_of_two() as u64 - 1;

    fn new(square: f64, category: usize) -> Self {
        Self(square.to_bits() & !Self::INDEX_BITS | category as u64)
    }

    fn category(self) -> usize {
        (self.0 & Self::INDEX_BITS) as usize
    }

    fn square(self) -> f64 {
        f64::from_bits(self.0 & !Self::INDEX_BITS)
    }
}

/// One category's view of those near it.
struct Neighbourhood {
    /// Nearest first.
    members: Vec<Neighbour>,
    squared_width: f64,
    total_vote: f64,
}

impl Neighbourhood {
    fn new(squared_distances: &[f64], weights: &[f64], least_rows: f64) -> Self {
        let mut members: Vec<Neighbour> = squared_distances
            .iter()
            .enumerate()
            .map(|(it, &square)| Neighbour::new(square, it))
            .collect();
        let last = NEIGHBOURS.min(members.len()) - 1;
        members.select_nth_unstable(last);
        let mut members = members[..=last].to_vec();
        members.sort_unstable();

        let mut rows = 0.0;
        let with_enough_rows = members.iter().position(|member| {
            rows += weights[member.category()];
            rows >= least_rows
        });
        let edge = with_enough_rows.unwrap_or(last).max(WIDTH_NEIGHBOURS).min(last);
        let squared_width = members[edge].square().max(LEAST_SQUARE);
        let vote = |&it: &Neighbour| {
            weights[it.category()] * exp_of_negative(-2.0 * it.square() / squared_width)
        };
        Self { total_vote: members.iter().map(vote).sum(), squared_width, members }
    }

    fn log_density(&self) -> f64 {
        libm::log(self.total_vote / self.squared_width)
    }

    /// The mean logarithm of the distance to a far neighbour over that to each nearer one.
    fn thinness(&self) -> f64 {
        let others = &self.members[1..self.members.len().min(THINNESS_NEIGHBOURS + 1)];
        let Some((&far, nearer)) = others.split_last().filter(|_| others.len() > 1) else {
            return 0.0;
        };
        let square = |member: Neighbour| member.square().max(LEAST_SQUARE);
        let ratios = nearer.iter().map(|&near| square(far) / square(near));
        crate::numeric::log_product(ratios) / 2.0 / nearer.len() as f64
    }
}

impl Links {
    pub fn of(centroids: &Centroids) -> Self {
        let (len, weights) = (centroids.len(), centroids.weights());
        let total: f64 = weights.iter().sum();
        let least_rows = WIDTH_ROWS.min(WIDTH_SHARE * total);
        let squares = &mut Vec::new();
        let mut strengths = Vec::with_capacity(len * len);
        let mut neighbourhoods = Vec::with_capacity(len);
        for category in 0..len {
            centroids.squared_distances(centroids.mean(category), squares);
            neighbourhoods.push(Neighbourhood::new(squares, weights, least_rows));
            let softened = squares.iter().map(|square| square + FAINT_SOFTNESS);
            strengths.extend(softened.map(|square| FAINT / (square * square)));
        }

        let weighted = neighbourhoods.iter().zip(weights);
        let mean_log_density = weighted.map(|(it, n)| n * it.log_density()).sum::<f64>() / total;
        let mean_weight = total / len as f64;
        let certainty = mean_weight.sqrt().min(MOST_CERTAINTY) / mean_weight;
        // The root of what a vote is multiplied by, over the category's own weight.
        let factor = |it: &Neighbourhood| {
            let density_factor = libm::exp((it.log_density() - mean_log_density) / 4.0);
            (density_factor * certainty / it.total_vote).sqrt()
        };
        let factors: Vec<f64> = neighbourhoods.iter().map(factor).collect();
        for (i, own) in neighbourhoods.iter().enumerate() {
            for member in own.members.iter().filter(|member| member.category() > i) {
                let (j, square) = (member.category(), member.square());
                let other = &neighbourhoods[j];
                if other.members.last().is_some_and(|&last| Neighbour::new(square, i) <= last) {
                    let decay = 1.0 / own.squared_width + 1.0 / other.squared_width;
                    let kernel = exp_of_negative(-square * decay);
                    strengths[i * len + j] += factors[i] * factors[j] * kernel;
                    strengths[j * len + i] = strengths[i * len + j];
                }
            }
        }
        let thinness = neighbourhoods.iter().map(Neighbourhood::thinness).collect();
        Self { weights: weights.to_vec(), strengths, thinness }
    }

    /// The pairs in which either is among the `count` strongest of the other, unless they are faint.
    pub fn strongest(&self, count: usize) -> Vec<(usize, usize)> {
        let faintest = FAINT / (FAINT_SOFTNESS * FAINT_SOFTNESS);
        let mut pairs = Vec::new();
        for (i, row) in self.strengths.chunks_exact(self.weights.len()).enumerate() {
            let mut others: Vec<usize> =
                (0..row.len()).filter(|&j| j != i && row[j] > faintest).collect();
            others.sort_by(|&a, &b| row[b].total_cmp(&row[a]));
            pairs.extend(others.into_iter().take(count).map(|j| (i.min(j), i.max(j))));
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }
}
