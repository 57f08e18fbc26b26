//! Which of the ways to group the categories is the answer.

use super::groups::Groups;
use super::links::Links;
use crate::geometry::{Geometry, centroids::Centroids};

/// A wider margin asks for a deeper valley between clusters.
const MARGINS: [f64; 10] = [0.05, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.85, 0.95];
/// The place of the one that says whether there is any structure, and that serves a given count.
const USUAL: usize = 3;
/// Only partitions that nearly agree support each other.
const AGREEMENT_POWER: f64 = 12.0;
/// A group with less than this share of an average cluster's rows is not one of a given count.
const LEAST_SHARE: f64 = 0.1;
const FEW_POINTS: usize = 12;
const LEAST_REPEATS: f64 = 5.0;

/// Each category's group, as a number below the count of categories.
pub(super) fn find(centroids: &Centroids, n_clusters: Option<usize>) -> Vec<usize> {
    let groups = Groups::new(Links::of(centroids));
    match n_clusters {
        None => {
            let found = most_stable(groups);
            let is_one = found.iter().all(|&group| group == found[0]);
            if is_one && are_few_repeats(centroids) { (0..found.len()).collect() } else { found }
        }
        Some(count) => so_many(groups, centroids, count),
    }
}

/// Whether the rows only repeat a few points, which are too few for a graph to have a bottleneck.
fn are_few_repeats(centroids: &Centroids) -> bool {
    centroids.reach == 0.0
        && centroids.len() <= FEW_POINTS
        && centroids.weights().iter().sum::<f64>() >= LEAST_REPEATS * centroids.len() as f64
}

/// The partition of the margin that agrees best with all.
fn most_stable(mut groups: Groups) -> Vec<usize> {
    groups.join_until_bottleneck(MARGINS[0]);
    // All margins share those groups, which stand in for the categories from here on.
    let mut shared = groups.compacted();
    let categories = std::mem::replace(&mut shared.of_category, shared.live.clone());
    let partitions = MARGINS.map(|margin| {
        let mut groups = shared.clone();
        while groups.join_next(margin) {}
        groups.compacted()
    });
    let support = |own: &Groups| -> f64 {
        let agreements = partitions.iter().map(|other| agreement(own, other, &shared.weights));
        agreements.map(|agreement| libm::pow(agreement, AGREEMENT_POWER)).sum()
    };
    let mut chosen = &partitions[USUAL];
    if chosen.live.len() > 1 {
        chosen = &partitions[crate::numeric::argmax(&partitions.each_ref().map(support))];
    }
    categories.iter().map(|&group| chosen.of_category[group]).collect()
}

/// The adjusted Rand index of two compact partitions of things with these `weights`, and at least 0.
/// One cluster agrees with nothing.
fn agreement(first: &Groups, second: &Groups, weights: &[f64]) -> f64 {
    let (n_first, n_second) = (first.live.len(), second.live.len());
    if n_first == 1 || n_second == 1 {
        return 0.0;
    }
    let mut table = vec![0.0; n_first * n_second];
    for ((a, b), weight) in first.of_category.iter().zip(&second.of_category).zip(weights) {
        table[a * n_second + b] += weight;
    }
    let total: f64 = weights.iter().sum();
    let pairs = |weights: &[f64]| crate::numeric::dot(weights, weights) / (total * total);
    let (in_first, in_second) = (pairs(&first.weights), pairs(&second.weights));
    let expected = in_first * in_second;
    ((pairs(&table) - expected) / ((in_first + in_second) / 2.0 - expected)).max(0.0)
}

/// The last time that there are `count` large groups, as all are joined: first up to the
/// bottlenecks, and then across them. Stray categories go to the nearest.
fn so_many(mut groups: Groups, centroids: &Centroids, count: usize) -> Vec<usize> {
    let least = LEAST_SHARE * groups.weights.iter().sum::<f64>() / count as f64;
    let mut of_any_size = groups.of_category.clone();
    let mut of_large: Option<Vec<Option<usize>>> = None;
    for margin in [MARGINS[USUAL], f64::INFINITY] {
        loop {
            let is_large = |group: &usize| groups.weights[*group] >= least;
            if groups.live.len() == count {
                of_any_size.clone_from(&groups.of_category);
            }
            if groups.live.iter().copied().filter(is_large).count() == count {
                of_large =
                    Some(groups.of_category.iter().map(|&it| Some(it).filter(is_large)).collect());
            }
            if !groups.join_next(margin) {
                break;
            }
        }
        groups.forget_bottlenecks();
    }
    let Some(of_large) = of_large else { return of_any_size };
    let squares = &mut Vec::new();
    let mut nearest_large = |category: usize| {
        centroids.squared_distances(centroids.mean(category), squares);
        let others = squares.iter().zip(&of_large);
        let candidates = others.filter_map(|(square, group)| Some((square, (*group)?)));
        candidates.min_by(|a, b| a.0.total_cmp(b.0)).map_or(0, |(_, group)| group)
    };
    (0..centroids.len()).map(|it| of_large[it].unwrap_or_else(|| nearest_large(it))).collect()
}
