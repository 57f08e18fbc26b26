//! Hypersphere and Ellipsoid ART and ARTMAP (Anagnostopoulos and Georgiopoulos, 2000 and 2001):
//! the Fuzzy models' search on other shapes.

use super::builder::{Built, EncoderNeeds, Limits, NetworkBuilder, TRACKING, TaskKind};
use crate::art::{
    artmap::Artmap, categories::SearchSettings, readout::Winner, search::MatchTracking,
};
use crate::geometry::{ball::BallSettings, ellipsoid::Ellipsoids, space::Space, sphere::Spheres};
use crate::params::constraints::{AUTO_OR_POSITIVE, COUNT, FRACTION, POSITIVE, UNIT};
use crate::params::{Setting, parameters};

fn spheres(space: Space, max_radius: Setting, alpha: f64, learning_rate: f64) -> Spheres {
    let max_radius = max_radius.given().unwrap_or(space.diagonal() / 2.0);
    Spheres::new(space.dim, BallSettings { alpha, learning_rate, max_radius })
}

fn ellipsoids(
    space: Space,
    axis_ratio: f64,
    max_radius: Setting,
    alpha: f64,
    learning_rate: f64,
) -> Ellipsoids {
    let max_radius = max_radius.given().unwrap_or(space.diagonal() / (2.0 * axis_ratio));
    Ellipsoids::new(space.dim, BallSettings { alpha, learning_rate, max_radius }, axis_ratio)
}

parameters! {
    /// Hypersphere ART: [`FuzzyArt`](super::FuzzyArt) with spheres in place of boxes.
    pub struct HypersphereArt {
        /// The paper's R̄. `Auto` is half the unit cube's diagonal.
        fixed max_radius: Setting = Setting::Auto, AUTO_OR_POSITIVE;
        adjustable vigilance: f64 = 0.6, UNIT;
        adjustable alpha: f64 = 1e-3, POSITIVE;
        adjustable learning_rate: f64 = 1.0, FRACTION;
        adjustable max_iter: usize = 1, COUNT;
    }
}

impl NetworkBuilder for HypersphereArt {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let search = SearchSettings::clustering(self.vigilance, limits, self.max_iter);
        let spheres = spheres(space, self.max_radius, self.alpha, self.learning_rate);
        Ok(Box::new(Artmap::new(spheres, search, Winner)))
    }

    fn task(&self) -> TaskKind {
        TaskKind::Clustering
    }

    fn needs(&self) -> EncoderNeeds {
        EncoderNeeds::euclidean()
    }
}

parameters! {
    /// Ellipsoid ART: each cluster is stretched along the line of its first two rows.
    pub struct EllipsoidArt {
        /// The paper's μ: the minor axes over the major one.
        fixed axis_ratio: f64 = 0.8, FRACTION;
        /// Half the paper's D. `Auto` makes D the unit cube's diagonal over `axis_ratio`.
        fixed max_radius: Setting = Setting::Auto, AUTO_OR_POSITIVE;
        adjustable vigilance: f64 = 0.7, UNIT;
        adjustable alpha: f64 = 1e-3, POSITIVE;
        adjustable learning_rate: f64 = 1.0, FRACTION;
        adjustable max_iter: usize = 1, COUNT;
    }
}

impl NetworkBuilder for EllipsoidArt {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let search = SearchSettings::clustering(self.vigilance, limits, self.max_iter);
        let shapes =
            ellipsoids(space, self.axis_ratio, self.max_radius, self.alpha, self.learning_rate);
        Ok(Box::new(Artmap::new(shapes, search, Winner)))
    }

    fn task(&self) -> TaskKind {
        TaskKind::Clustering
    }

    fn needs(&self) -> EncoderNeeds {
        EncoderNeeds::euclidean()
    }
}

parameters! {
    /// Hypersphere ARTMAP: [`FuzzyArtmap`](super::FuzzyArtmap) with spheres in place of boxes.
    pub struct HypersphereArtmap {
        /// The paper's R̄. `Auto` is half the unit cube's diagonal.
        fixed max_radius: Setting = Setting::Auto, AUTO_OR_POSITIVE;
        adjustable vigilance: f64 = 0.95, UNIT;
        adjustable alpha: f64 = 1e-3, POSITIVE;
        adjustable learning_rate: f64 = 1.0, FRACTION;
        adjustable match_tracking: MatchTracking = MatchTracking::Plus, TRACKING;
        adjustable epsilon: f64 = 1e-10, UNIT;
        adjustable max_iter: usize = 1, COUNT;
    }
}

impl NetworkBuilder for HypersphereArtmap {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let search = SearchSettings::unsupervised(self.vigilance, limits)
            .supervised(self.match_tracking.offset(self.epsilon), self.max_iter);
        let spheres = spheres(space, self.max_radius, self.alpha, self.learning_rate);
        Ok(Box::new(Artmap::new(spheres, search, Winner)))
    }

    fn needs(&self) -> EncoderNeeds {
        EncoderNeeds::euclidean()
    }
}

parameters! {
    /// Ellipsoid ARTMAP: each category is stretched along the line of its first two rows.
    pub struct EllipsoidArtmap {
        /// The paper's μ: the minor axes over the major one.
        fixed axis_ratio: f64 = 0.8, FRACTION;
        /// Half the paper's D. `Auto` makes D the unit cube's diagonal over `axis_ratio`.
        fixed max_radius: Setting = Setting::Auto, AUTO_OR_POSITIVE;
        adjustable vigilance: f64 = 0.95, UNIT;
        adjustable alpha: f64 = 1e-3, POSITIVE;
        adjustable learning_rate: f64 = 1.0, FRACTION;
        adjustable match_tracking: MatchTracking = MatchTracking::Plus, TRACKING;
        adjustable epsilon: f64 = 1e-10, UNIT;
        adjustable max_iter: usize = 1, COUNT;
    }
}

impl NetworkBuilder for EllipsoidArtmap {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let search = SearchSettings::unsupervised(self.vigilance, limits)
            .supervised(self.match_tracking.offset(self.epsilon), self.max_iter);
        let shapes =
            ellipsoids(space, self.axis_ratio, self.max_radius, self.alpha, self.learning_rate);
        Ok(Box::new(Artmap::new(shapes, search, Winner)))
    }

    fn needs(&self) -> EncoderNeeds {
        EncoderNeeds::euclidean()
    }
}
