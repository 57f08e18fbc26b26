//! Bayesian ARTMAP (Vigdor and Lerner, 2007), as Liao and Wu describe it, and Gaussian ARTMAP
//! (Williamson, 1996). Both are read as a mixture.

use super::Built;
use crate::artmap::{Artmap, Categories, Rules};
use crate::error::{Result, require};
use crate::geometry::gaussian::{Form, Gaussians, MatchTest, Settings, Width};
use crate::geometry::{Candidate, Query};
use crate::limits::MAX_FULL_COVARIANCE_FEATURES;
use crate::map_field::Acceptance;
use crate::network::Probe;
use crate::numeric::{argmax, normalise};
use crate::params::{FRACTION, NON_NEGATIVE, POSITIVE, Params, UNIT, VOLUME};
use crate::readout::Readout;
use crate::search::MatchTracking;

/// `category_width="auto"`, as a share of the data's spread.
const AUTO_CATEGORY_WIDTH: f64 = 0.25;
/// `initial_std="auto"`, likewise.
const AUTO_INITIAL_STD: f64 = 0.5;
/// After a reset, the log volume must be smaller by this much.
const VOLUME_STEP: f64 = 1e-9;
/// Terms of eq. 8 this far below the largest, in logarithms, are lost in its rounding.
const NEGLIGIBLE: f64 = 37.0;
/// The most that the terms which `predict` puts off can add up to, relative to the largest.
const SMALL_TERMS: f64 = 0.25;

pub(super) type BayesianArtmap = Artmap<Gaussians, Mixture>;

pub(super) fn bayesian_artmap(params: &Params, dim: usize) -> Built {
    Ok(Box::new(bayesian_layer(params, dim)?))
}

pub(super) fn bayesian_layer(params: &Params, dim: usize) -> Result<BayesianArtmap> {
    let form = params.choice("covariance", &[("diag", Form::Diagonal), ("full", Form::Full)])?;
    require!(
        form == Form::Diagonal || dim <= MAX_FULL_COVARIANCE_FEATURES,
        "covariance=\"full\" is limited to {MAX_FULL_COVARIANCE_FEATURES} features, got {dim}; use \"diag\""
    );
    let (auto_ratio, auto_smoothing) = if form == Form::Full { (1.0, 0.5) } else { (0.5, 1.0) };
    let settings = Settings {
        form,
        test: MatchTest::Volume,
        width: category_width(params, dim)?,
        initial_variance_ratio: params
            .number_or_auto("initial_variance_ratio", FRACTION)?
            .unwrap_or(auto_ratio),
        smoothing: params.number_or_auto("smoothing", NON_NEGATIVE)?.unwrap_or(auto_smoothing),
    };
    let rules = Rules {
        tracking: MatchTracking::Offset(VOLUME_STEP),
        acceptance: Acceptance::Share(params.number("min_class_probability", UNIT)?),
        ..Rules::unsupervised(0.0, params.limit("max_categories")?)
    };
    Ok(Artmap::new(Gaussians::new(dim, settings), rules, Mixture::new(dim)))
}

fn category_width(params: &Params, dim: usize) -> Result<Width> {
    let width = params.number_or_auto("category_width", POSITIVE)?;
    let Some(volume) = params.number_or_none("max_hypervolume", VOLUME)? else {
        return Ok(width.map_or(Width::OfSpread(AUTO_CATEGORY_WIDTH), Width::Given));
    };
    require!(
        width.is_none(),
        "max_hypervolume takes the place of category_width; give only one of them"
    );
    let width = libm::pow(volume, 0.5 / dim as f64);
    require!(
        (1e-30..=1e30).contains(&width),
        "max_hypervolume={volume:e} means a category_width of {width:e}, outside 1e-30 to 1e30"
    );
    Ok(Width::Given(width))
}

pub(super) fn gaussian_artmap(params: &Params, dim: usize) -> Built {
    let width = params.number_or_auto("initial_std", POSITIVE)?;
    let settings = Settings {
        form: Form::Diagonal,
        test: MatchTest::Likelihood,
        width: width.map_or(Width::OfSpread(AUTO_INITIAL_STD), Width::Given),
        initial_variance_ratio: 1.0,
        smoothing: 0.0,
    };
    Ok(Box::new(Artmap::new(
        Gaussians::new(dim, settings),
        Rules::supervised(params)?,
        Mixture::new(dim),
    )))
}

/// Eq. 8: P(c | x) ∝ Σ_j n_jc Normal(x; μ_j, Σ_j).
#[derive(Clone)]
pub(super) struct Mixture {
    /// The squared Mahalanobis distance within which a Gaussian has 99.9% of its mass.
    reach: f64,
}

impl Mixture {
    fn new(dim: usize) -> Self {
        // The χ² quantile by Wilson and Hilferty's cube, with the normal quantile 3.09.
        let variance = 2.0 / (9.0 * dim as f64);
        let root = 1.0 - variance + 3.09 * variance.sqrt();
        Self { reach: dim as f64 * root * root * root }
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
    first.filter(|first| first.is_finite()).unwrap_or_else(|| {
        add(0, 1.0);
        f64::MIN
    })
}

/// Sums the presented row's terms by class, and returns the class with the most.
fn sum_by_class(
    categories: &Categories<Gaussians>,
    query: &Query,
    depth: f64,
    evidence: &mut [f64],
) -> usize {
    evidence.fill(0.0);
    terms(&categories.geometry, query, depth, |category, term| {
        categories.map.shares(category).for_each(|(class, share)| evidence[class] += term * share);
    });
    argmax(evidence)
}

impl Readout<Gaussians> for Mixture {
    fn present(gaussians: &Gaussians, x: &[f64], query: &mut Query) {
        gaussians.present_smoothed(x, query);
    }

    /// Sums the large terms first. The small ones are needed only if they could change the class.
    fn predict(
        &self,
        categories: &Categories<Gaussians>,
        x: &[f64],
        query: &mut Query,
        evidence: &mut [f64],
    ) -> usize {
        categories.geometry.present_smoothed(x, query);
        let depth = libm::log(categories.map.len() as f64 / SMALL_TERMS);
        let class = sum_by_class(categories, query, depth, evidence);
        let is_beaten =
            |other: usize| other == class || evidence[other] + 1.01 * SMALL_TERMS < evidence[class];
        if (0..evidence.len()).all(is_beaten) {
            class
        } else {
            sum_by_class(categories, query, NEGLIGIBLE, evidence)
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
        probe: Probe,
        query: &mut Query,
        evidence: &mut [f64],
    ) -> Option<usize> {
        let (floor, mut is_reached) = (-self.reach / 2.0, false);
        categories.geometry.present_smoothed(probe.unclipped, query);
        categories.geometry.scan_smoothed(query, floor, &mut |candidate| {
            is_reached |= candidate.matched >= floor;
            if is_reached { f64::INFINITY } else { f64::NEG_INFINITY }
        });
        is_reached.then(|| self.predict(categories, probe.clipped, query, evidence))
    }

    /// The logarithm of the mixture's density.
    fn familiarity(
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
