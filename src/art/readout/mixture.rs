//! Reading Gaussians as a mixture.

use super::Readout;
use crate::art::categories::Categories;
use crate::art::map_field::MapField;
use crate::art::{network::NoveltyInput, workspace::Workspace};
use crate::data::rows::Rows;
use crate::geometry::gaussian::Gaussians;
use crate::geometry::{Candidate, Query, TOGETHER};
use crate::numeric::{argmax, normalise};

/// Terms this far below the largest, in logarithms, are lost in its rounding.
const NEGLIGIBLE: f64 = 37.0;
/// The most that the terms which a scan puts off can add up to, relative to the largest.
const SMALL_TERMS: f64 = 0.25;
/// The same for each group that is put off, in a first try and then in a second.
const SMALL_GROUPS: [f64; 2] = [0.5, 0.02];
/// In far larger logarithms the rounding would outgrow the margins of [`sure_class`].
const LARGEST_LOGARITHM: f64 = 1e5;

/// Eq. 8 of Liao and Wu: P(c | x) ∝ Σ_j n_jc Normal(x; μ_j, Σ_j).
#[derive(Clone)]
pub(crate) struct Mixture {
    /// The squared Mahalanobis distance within which a Gaussian has 99.9% of its mass.
    reach: f64,
}

impl Mixture {
    pub fn new(dim: usize) -> Self {
        // The χ² quantile by Wilson and Hilferty's cube, with the normal quantile 3.09.
        let variance = 2.0 / (9.0 * dim as f64);
        let root = 1.0 - variance + 3.09 * variance.sqrt();
        Self { reach: dim as f64 * root * root * root }
    }

    /// exp(−z²/2) at the edge of that mass, or the least number above 0.
    pub fn least_likelihood(&self) -> f64 {
        libm::exp(-self.reach / 2.0).max(f64::MIN_POSITIVE)
    }
}

/// Gives `add` the presented row's terms that are within `depth` of the first in logarithms,
/// relative to it. The first is all but the largest; returns its logarithm.
fn terms(gaussians: &Gaussians, query: &Query, depth: f64, mut add: impl FnMut(usize, f64)) -> f64 {
    let mut first = None;
    gaussians.scan_smoothed(
        query,
        f64::NEG_INFINITY,
        &mut |Candidate { index, choice, .. }| {
            let first = *first.get_or_insert(choice);
            // Only for a row absurdly far away can a later term be much larger.
            add(index, libm::exp((choice - first).min(NEGLIGIBLE)));
            first - depth
        },
    );
    match first {
        Some(first) if first.is_finite() => first,
        _ => {
            // The row is out of every category's reach.
            add(0, 1.0);
            f64::MIN
        }
    }
}

fn add_term(map: &MapField, evidence: &mut [f64], category: usize, term: f64) {
    for (class, share) in map.shares(category) {
        evidence[class] += term * share;
    }
}

/// Sums the presented row's terms by class, and returns the class with the most.
fn sum_by_class(
    categories: &Categories<Gaussians>,
    query: &Query,
    depth: f64,
    evidence: &mut [f64],
) -> usize {
    evidence.fill(0.0);
    terms(&categories.geometry, query, depth, |j, term| {
        add_term(&categories.map, evidence, j, term)
    });
    argmax(evidence)
}

/// The class with the most evidence, unless terms that sum to at most `rest` could change it.
fn sure_class(evidence: &[f64], rest: f64) -> Option<usize> {
    let class = argmax(evidence);
    // The margins cover rough exponentials, and rounding in another order of summation.
    let is_beaten = |other: usize| evidence[other] + 1.01 * rest < 0.999 * evidence[class];
    (0..evidence.len()).all(|other| other == class || is_beaten(other)).then_some(class)
}

/// The presented row's class. The small terms are summed only if they could change it.
fn class_by_scan(categories: &Categories<Gaussians>, query: &Query, evidence: &mut [f64]) -> usize {
    let depth = libm::log(categories.map.len() as f64 / SMALL_TERMS);
    sum_by_class(categories, query, depth, evidence);
    sure_class(evidence, SMALL_TERMS)
        .unwrap_or_else(|| sum_by_class(categories, query, NEGLIGIBLE, evidence))
}

/// The same without scoring every category, where the model has groups and they decide it.
fn class_by_groups(
    categories: &Categories<Gaussians>,
    x: &[f64],
    evidence: &mut [f64],
) -> Option<usize> {
    let groups = categories.geometry.groups()?;
    let largest = groups.largest(x);
    if !(-LARGEST_LOGARITHM..LARGEST_LOGARITHM).contains(&largest) {
        return None;
    }
    SMALL_GROUPS.into_iter().find_map(|tolerance| {
        evidence.fill(0.0);
        let add = |category, term| add_term(&categories.map, evidence, category, term);
        let rest = groups.sum(x, largest, tolerance, add);
        sure_class(evidence, rest)
    })
}

impl Readout<Gaussians> for Mixture {
    fn present(gaussians: &Gaussians, x: &[f64], query: &mut Query) {
        gaussians.present_smoothed(x, query);
    }

    fn predict(
        &self,
        categories: &Categories<Gaussians>,
        rows: Rows,
        workspace: &mut Workspace,
        classes: &mut [usize],
    ) {
        let gaussians = &categories.geometry;
        let Workspace { queries, evidence } = workspace;
        if gaussians.groups().is_some() {
            for (x, class) in rows.iter().zip(classes) {
                *class = class_by_groups(categories, x, evidence).unwrap_or_else(|| {
                    gaussians.present_smoothed(x, &mut queries[0]);
                    class_by_scan(categories, &queries[0], evidence)
                });
            }
            return;
        }
        let together = rows.values().chunks(TOGETHER * rows.width());
        for (rows, classes) in together.zip(classes.chunks_mut(TOGETHER)) {
            gaussians.present_all_smoothed(rows, &mut queries[..classes.len()]);
            for (class, query) in classes.iter_mut().zip(&*queries) {
                *class = class_by_scan(categories, query, evidence);
            }
        }
    }

    fn probabilities(
        &self,
        categories: &Categories<Gaussians>,
        x: &[f64],
        query: &mut Query,
        evidence: &mut [f64],
    ) -> usize {
        categories.geometry.present_smoothed(x, query);
        let class = sum_by_class(categories, query, NEGLIGIBLE, evidence);
        normalise(evidence);
        class
    }

    /// Abstains outside the 99.9% ellipsoid of every category.
    fn recognise(
        &self,
        categories: &Categories<Gaussians>,
        row: NoveltyInput,
        workspace: &mut Workspace,
    ) -> Option<usize> {
        let floor = -self.reach / 2.0;
        let query = workspace.query();
        let mut is_reached = false;
        categories.geometry.present_smoothed(row.unclipped, query);
        categories.geometry.scan_smoothed(query, floor, &mut |candidate| {
            is_reached |= candidate.matched >= floor;
            if is_reached { f64::INFINITY } else { f64::NEG_INFINITY }
        });
        is_reached.then(|| {
            let mut class = [0];
            self.predict(
                categories,
                Rows::of(row.clipped, row.clipped.len()),
                workspace,
                &mut class,
            );
            class[0]
        })
    }

    /// The logarithm of the mixture's density.
    fn published_score(
        &self,
        categories: &Categories<Gaussians>,
        unclipped: &[f64],
        query: &mut Query,
    ) -> f64 {
        let mut total = 0.0;
        categories.geometry.present_smoothed(unclipped, query);
        let largest = terms(&categories.geometry, query, NEGLIGIBLE, |_, term| total += term);
        largest + libm::log(total / categories.geometry.total_count() as f64)
    }
}
