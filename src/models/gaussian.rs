//! Gaussian ART and ARTMAP (Williamson, 1996).

use super::builder::{Built, EncoderNeeds, Limits, NetworkBuilder, TRACKING, TaskKind};
use crate::art::{
    artmap::Artmap, categories::SearchSettings, readout::Mixture, search::MatchTracking,
};
use crate::geometry::gaussian::{Form, Gaussians, LOG_STEP, MatchTest, Settings, Width};
use crate::geometry::space::Space;
use crate::params::constraints::{AUTO_OR_POSITIVE, AUTO_OR_UNIT, COUNT, UNIT};
use crate::params::{Setting, parameters};

/// The usual step of match tracking.
const LIKELIHOOD_STEP: f64 = 1e-10;
/// A cluster's automatic deviation, as a share of the spread of the data.
const CLUSTER_SHARE: f64 = 0.4;

/// Diagonal Gaussians without smoothing. `share` is that of the spread which `Auto` stands for.
fn gaussians(space: Space, test: MatchTest, initial_std: Setting, share: f64) -> Gaussians {
    let settings = Settings {
        form: Form::Diagonal,
        test,
        width: initial_std.given().map_or(Width::OfSpread(share), Width::Given),
        initial_variance_ratio: 1.0,
        fill: 1.0,
        smoothing: 0.0,
        learns_smoothed: false,
    };
    Gaussians::new(space, settings)
}

parameters! {
    /// Gaussian ART: clusters rows into diagonal Gaussians.
    pub struct GaussianArt {
        /// The least exp(−z²/2) at which a category may learn a row, at Mahalanobis distance z.
        /// `Auto` admits 99.9% of a Gaussian's own rows, in any number of dimensions.
        adjustable vigilance: Setting = Setting::Auto, AUTO_OR_UNIT;
        /// A new category's standard deviation. `Auto` follows the spread of the data.
        fixed initial_std: Setting = Setting::Auto, AUTO_OR_POSITIVE;
        adjustable max_iter: usize = 1, COUNT;
    }
}

impl NetworkBuilder for GaussianArt {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let readout = Mixture::new(space.dim);
        let vigilance = self.vigilance.given().unwrap_or(readout.least_likelihood());
        let search = SearchSettings::clustering(vigilance, limits, self.max_iter);
        let gaussians = gaussians(space, MatchTest::LogLikelihood, self.initial_std, CLUSTER_SHARE);
        Ok(Box::new(Artmap::new(gaussians, search, readout)))
    }

    fn task(&self) -> TaskKind {
        TaskKind::Clustering
    }

    fn needs(&self) -> EncoderNeeds {
        EncoderNeeds { spread: self.initial_std == Setting::Auto, ..EncoderNeeds::euclidean() }
    }
}

parameters! {
    /// Gaussian ARTMAP: diagonal Gaussians of one class each, with match tracking.
    pub struct GaussianArtmap {
        /// The least exp(−z²/2) at which a category may learn a row, at Mahalanobis distance z.
        adjustable vigilance: f64 = 0.0, UNIT;
        /// A new category's standard deviation. `Auto` follows the spread of the data.
        fixed initial_std: Setting = Setting::Auto, AUTO_OR_POSITIVE;
        adjustable match_tracking: MatchTracking = MatchTracking::Plus, TRACKING;
        /// `Auto` is 1e-10 beside a given `initial_std`, and otherwise a billionth of the match.
        adjustable epsilon: Setting = Setting::Auto, AUTO_OR_UNIT;
        adjustable max_iter: usize = 1, COUNT;
    }
}

impl NetworkBuilder for GaussianArtmap {
    fn network(&self, space: Space, limits: Limits) -> Built {
        // On wide rows every likelihood is far below the usual step, so a step must be relative.
        let (test, step) = match (self.epsilon, self.initial_std) {
            (Setting::Auto, Setting::Auto) => (MatchTest::LogLikelihood, LOG_STEP),
            (epsilon, _) => (MatchTest::Likelihood, epsilon.given().unwrap_or(LIKELIHOOD_STEP)),
        };
        // There too, a narrow new category matches no second row as well as a mature one of
        // another class does.
        let share = (space.total_weight / 40.0).clamp(0.5, 4.0);
        let gaussians = gaussians(space, test, self.initial_std, share);
        let search = SearchSettings::unsupervised(self.vigilance, limits)
            .supervised(self.match_tracking.offset(step), self.max_iter);
        Ok(Box::new(Artmap::new(gaussians, search, Mixture::new(space.dim))))
    }

    fn needs(&self) -> EncoderNeeds {
        EncoderNeeds { spread: self.initial_std == Setting::Auto, ..EncoderNeeds::euclidean() }
    }
}
