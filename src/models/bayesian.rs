//! Bayesian ARTMAP (Vigdor and Lerner, 2007), as Liao and Wu describe it, and Gaussian ARTMAP
//! (Williamson, 1996). Both are read as a mixture.

use super::Built;
use crate::artmap::{Artmap, Rules};
use crate::error::{Result, require};
use crate::geometry::gaussian::{Form, Gaussians, MatchTest, Settings, Width};
use crate::limits::MAX_FULL_COVARIANCE_FEATURES;
use crate::map_field::Acceptance;
use crate::params::{FRACTION, NON_NEGATIVE, POSITIVE, Params, UNIT, VOLUME};
use crate::readout::Mixture;
use crate::search::MatchTracking;

/// After a reset, a match in logarithms must be better by this much.
const LOG_STEP: f64 = 1e-9;
/// The same for a likelihood.
const LIKELIHOOD_STEP: f64 = 1e-10;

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
        width: category_width(params, form, dim)?,
        initial_variance_ratio: params
            .number_or_auto("initial_variance_ratio", FRACTION)?
            .unwrap_or(auto_ratio),
        smoothing: params.number_or_auto("smoothing", NON_NEGATIVE)?.unwrap_or(auto_smoothing),
    };
    let rules = Rules {
        tracking: MatchTracking::Offset(LOG_STEP),
        acceptance: Acceptance::Share(params.number("min_class_probability", UNIT)?),
        ..Rules::unsupervised(0.0, params.limit("max_categories")?)
    };
    Ok(Artmap::new(Gaussians::new(dim, settings), rules, Mixture::new(dim)))
}

/// `category_width="auto"`, as a share of the data's spread. See [`auto_initial_std`].
fn auto_category_width(form: Form, dim: usize) -> f64 {
    if form == Form::Full { 0.25 } else { (dim as f64 / 200.0).clamp(0.25, 1.0) }
}

fn category_width(params: &Params, form: Form, dim: usize) -> Result<Width> {
    let width = params.number_or_auto("category_width", POSITIVE)?;
    let Some(volume) = params.number_or_none("max_hypervolume", VOLUME)? else {
        return Ok(width.map_or(Width::OfSpread(auto_category_width(form, dim)), Width::Given));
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
    // On wide rows every likelihood is far below the usual step, so a step must be relative.
    let (test, step) = match (params.number_or_auto("epsilon", UNIT)?, width) {
        (None, None) => (MatchTest::LogLikelihood, LOG_STEP),
        (epsilon, _) => (MatchTest::Likelihood, epsilon.unwrap_or(LIKELIHOOD_STEP)),
    };
    let settings = Settings {
        form: Form::Diagonal,
        test,
        width: width.map_or(Width::OfSpread(auto_initial_std(dim)), Width::Given),
        initial_variance_ratio: 1.0,
        smoothing: 0.0,
    };
    let rules = Rules::tracked(params, MatchTracking::with_step(params, step)?)?;
    Ok(Box::new(Artmap::new(Gaussians::new(dim, settings), rules, Mixture::new(dim))))
}

/// `initial_std="auto"`, as a share of the data's spread. In many dimensions a narrow young
/// category matches no second row as well as a mature one of another class does.
fn auto_initial_std(dim: usize) -> f64 {
    (dim as f64 / 40.0).clamp(0.5, 4.0)
}
