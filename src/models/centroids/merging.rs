//! How a full model makes room: by Ward's merges, from which it also takes its vigilance.

use crate::art::categories::Categories;
use crate::geometry::{Geometry, centroids::Centroids};
use crate::numeric::median;

/// How many categories are left once a model has outgrown this budget.
pub(in crate::models) fn kept(budget: usize) -> usize {
    budget - budget / 4
}

/// The category that it is cheapest to merge one with.
#[derive(Clone, Copy)]
struct Partner {
    index: usize,
    /// What merging adds to the sum of squares.
    cost: f64,
    squared_distance: f64,
}

fn partner(centroids: &Centroids, own: usize, is_gone: &[bool], squares: &mut Vec<f64>) -> Partner {
    let weights = centroids.weights();
    let mut best = Partner { index: own, cost: f64::INFINITY, squared_distance: 0.0 };
    centroids.squared_distances(centroids.mean(own), squares);
    for (index, (&squared_distance, &weight)) in squares.iter().zip(weights).enumerate() {
        let (product, total) = (weights[own] * weight, weights[own] + weight);
        if squared_distance * product < best.cost * total && index != own && !is_gone[index] {
            best = Partner { index, cost: squared_distance * product / total, squared_distance };
        }
    }
    best
}

/// Merges the cheapest pair again and again, and returns the categories as they were dropped.
///
/// The reach becomes the median squared distance within those pairs. Their cost would rise with
/// the rows, and a long stream could then found no category for a new cluster.
pub(super) fn make_room(categories: &mut Categories<Centroids>, budget: usize) -> Vec<usize> {
    let Categories { geometry, map, .. } = categories;
    let len = geometry.len();
    let squares = &mut Vec::new();
    let mut is_gone = vec![false; len];
    let mut partners: Vec<Partner> =
        (0..len).map(|own| partner(geometry, own, &is_gone, squares)).collect();
    let mut squared_distances = Vec::new();
    for _ in kept(budget)..len {
        let left = (0..len).filter(|&category| !is_gone[category]);
        let Some(a) = left.min_by(|&a, &b| partners[a].cost.total_cmp(&partners[b].cost)) else {
            break;
        };
        let Partner { index: b, squared_distance, .. } = partners[a];
        squared_distances.push(squared_distance);
        // The heavier keeps its age and its cluster.
        let (stays, goes) =
            if geometry.weights()[b] > geometry.weights()[a] { (b, a) } else { (a, b) };
        geometry.absorb(stays, goes);
        map.absorb(stays, goes);
        is_gone[goes] = true;
        // To any other, the merged pair is no cheaper than the cheaper of the two was.
        for own in (0..len).filter(|&own| !is_gone[own]) {
            if own == stays || [a, b].contains(&partners[own].index) {
                partners[own] = partner(geometry, own, &is_gone, squares);
            }
        }
    }
    geometry.reach = median(squared_distances);
    let dropped: Vec<usize> = (0..len).rev().filter(|&category| is_gone[category]).collect();
    dropped.iter().for_each(|&category| categories.remove(category));
    dropped
}
