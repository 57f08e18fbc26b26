//! Hypersphere and Ellipsoid ARTMAP (Anagnostopoulos and Georgiopoulos, 2000 and 2001): Fuzzy
//! ARTMAP's search on other shapes.

use super::Built;
use crate::artmap::{Artmap, Rules};
use crate::geometry::{ellipsoid::Ellipsoids, sphere::Spheres};
use crate::params::Params;
use crate::readout::Winner;

pub(super) fn hypersphere_artmap(params: &Params, dim: usize) -> Built {
    Ok(Box::new(Artmap::new(
        Spheres::from_params(params, dim)?,
        Rules::supervised(params)?,
        Winner,
    )))
}

pub(super) fn ellipsoid_artmap(params: &Params, dim: usize) -> Built {
    Ok(Box::new(Artmap::new(
        Ellipsoids::from_params(params, dim)?,
        Rules::supervised(params)?,
        Winner,
    )))
}
