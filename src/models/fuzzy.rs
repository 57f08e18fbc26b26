//! Fuzzy ART, Fuzzy ARTMAP (Carpenter et al., 1992) and PROBART (Marriott and Harrison, 1995),
//! as Verzi et al. (1998) describe them.

use super::{Built, art_emap::Vote};
use crate::artmap::{Artmap, Rules};
use crate::geometry::hyperbox::Hyperboxes;
use crate::params::Params;
use crate::readout::{Readout, Winner};

pub(super) fn boxes(
    params: &Params,
    dim: usize,
    rules: Rules,
    readout: impl Readout<Hyperboxes>,
) -> Built {
    Ok(Box::new(Artmap::new(Hyperboxes::from_params(params, dim)?, rules, readout)))
}

pub(super) fn fuzzy_art(params: &Params, dim: usize) -> Built {
    let rules = Rules { max_epochs: params.count("max_iter")?, ..Rules::from_vigilance(params)? };
    boxes(params, dim, rules, Winner)
}

pub(super) fn fuzzy_artmap(params: &Params, dim: usize) -> Built {
    boxes(params, dim, Rules::supervised(params)?, Winner)
}

pub(super) fn probart(params: &Params, dim: usize) -> Built {
    boxes(params, dim, Rules::from_vigilance(params)?, Winner)
}

pub(super) fn fuzzy_artmap_regressor(params: &Params, dim: usize) -> Built {
    boxes(params, dim, Rules::supervised(params)?, Vote::averaging(params)?)
}

pub(super) fn probart_regressor(params: &Params, dim: usize) -> Built {
    boxes(params, dim, Rules::from_vigilance(params)?, Vote::averaging(params)?)
}
