//! Bayesian ART and ARTMAP (Vigdor and Lerner, 2007), as Liao and Wu describe them.

use super::builder::{Built, EncoderNeeds, Limits, NetworkBuilder, TaskKind};
use crate::art::{
    artmap::Artmap, categories::SearchSettings, map_field::Acceptance, readout::Mixture,
};
use crate::error::{Result, require};
use crate::geometry::gaussian::{Form, Gaussians, LOG_STEP, MatchTest, Settings, Width};
use crate::geometry::space::Space;
use crate::limits::MAX_FULL_COVARIANCE_FEATURES;
use crate::params::constraints::{
    AUTO_OR_FRACTION, AUTO_OR_NON_NEGATIVE, AUTO_OR_POSITIVE, Constraint, FRACTION, UNIT,
};
use crate::params::{Setting, parameters};

/// On up to this many axes, full covariances gain from the room that light axes leave them.
const FEW_AXES: usize = 100;
/// A cluster's automatic width, as a share of the spread of the data.
const CLUSTER_SHARE: f64 = 0.3;

pub(super) const FORM: Constraint<Form> = Constraint::any(r#"one of ["diag", "full"]"#);
pub(super) const VOLUME: Constraint<Option<f64>> =
    Constraint::new("None or a number from 1e-300 to 1e300", |volume| {
        volume.is_none_or(|volume| (1e-300..=1e300).contains(&volume))
    });

pub(super) const VOLUME_TEST: Constraint<VolumeTest> =
    Constraint::any(r#"one of ["smoothed", "raw"]"#);

/// Which covariance a category is searched and tested by. With no smoothing they are the same.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum VolumeTest {
    /// The one that prediction uses.
    Smoothed,
    /// The one without smoothing. It lets a category that is thin on one axis spread along others.
    Raw,
}

parameters! {
    /// Bayesian ARTMAP: Gaussians of limited volume, read by Bayes' rule.
    pub struct BayesianArtmap {
        /// The size limit σ, so that S_max = σ^(2d). `Auto` follows the spread of the data.
        fixed category_width: Setting = Setting::Auto, AUTO_OR_POSITIVE;
        /// The paper's S_max, in place of `category_width`.
        fixed max_hypervolume: Option<f64> = None, VOLUME;
        /// A new category's variance over σ². `Auto` is at most 0.5, or 1 for full covariance.
        fixed initial_variance_ratio: Setting = Setting::Auto, AUTO_OR_FRACTION;
        /// The least share of a category's rows that a row's class must reach by joining it.
        adjustable min_class_probability: f64 = 1.0, UNIT;
        /// Prediction adds this times σ² to every variance. `Auto` is 1, or 0.5 for full covariance.
        adjustable smoothing: Setting = Setting::Auto, AUTO_OR_NON_NEGATIVE;
        fixed covariance: Form = Form::Diagonal, FORM;
        fixed volume_test: VolumeTest = VolumeTest::Smoothed, VOLUME_TEST;
    }
}

parameters! {
    /// Bayesian ART: clusters rows into Gaussians of limited volume.
    pub struct BayesianArt {
        /// The size limit σ, so that S_max = σ^(2d). `Auto` follows the spread of the data.
        fixed category_width: Setting = Setting::Auto, AUTO_OR_POSITIVE;
        /// The paper's S_max, in place of `category_width`.
        fixed max_hypervolume: Option<f64> = None, VOLUME;
        /// A new category's variance over σ².
        fixed initial_variance_ratio: f64 = 1.0, FRACTION;
        fixed covariance: Form = Form::Full, FORM;
    }
}

impl BayesianArt {
    /// The classifier that learns the same categories from one class.
    fn as_classifier(&self) -> BayesianArtmap {
        BayesianArtmap {
            category_width: self.category_width,
            max_hypervolume: self.max_hypervolume,
            initial_variance_ratio: Setting::Given(self.initial_variance_ratio),
            min_class_probability: 0.0,
            smoothing: Setting::Given(0.0),
            covariance: self.covariance,
            volume_test: VolumeTest::Raw,
        }
    }
}

impl NetworkBuilder for BayesianArt {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let gaussians = self.as_classifier().gaussians(space, CLUSTER_SHARE)?;
        let search = SearchSettings::clustering(0.0, limits, 1);
        Ok(Box::new(Artmap::new(gaussians, search, Mixture::new(space.dim))))
    }

    fn task(&self) -> TaskKind {
        TaskKind::Clustering
    }

    fn needs(&self) -> EncoderNeeds {
        self.as_classifier().needs()
    }
}

pub(super) type BayesianLayer = Artmap<Gaussians, Mixture>;

impl NetworkBuilder for BayesianArtmap {
    fn network(&self, space: Space, limits: Limits) -> Built {
        Ok(Box::new(self.layer(space, limits)?))
    }

    fn needs(&self) -> EncoderNeeds {
        let spread = self.category_width == Setting::Auto && self.max_hypervolume.is_none();
        let max_axes = (self.covariance == Form::Full).then_some(MAX_FULL_COVARIANCE_FEATURES);
        EncoderNeeds { spread, max_axes, ..EncoderNeeds::euclidean() }
    }
}

impl BayesianArtmap {
    pub(super) fn layer(&self, space: Space, limits: Limits) -> Result<BayesianLayer> {
        // In many dimensions one mature category would outbid all narrow new ones.
        let share = match self.covariance {
            Form::Diagonal => (space.total_weight / 200.0).clamp(0.25, 1.0),
            Form::Full => 0.25,
        };
        let search = SearchSettings {
            tracking_offset: Some(LOG_STEP),
            acceptance: Acceptance::Share(self.min_class_probability),
            ..SearchSettings::unsupervised(0.0, limits)
        };
        Ok(Artmap::new(self.gaussians(space, share)?, search, Mixture::new(space.dim)))
    }

    /// An automatic width is this `share` of the spread.
    fn gaussians(&self, space: Space, share: f64) -> Result<Gaussians> {
        let (form, dim) = (self.covariance, space.dim);
        require!(
            form == Form::Diagonal || dim <= MAX_FULL_COVARIANCE_FEATURES,
            "covariance=\"full\" is limited to {MAX_FULL_COVARIANCE_FEATURES} features, got {dim}; use \"diag\""
        );
        let (auto_ratio, auto_smoothing) = if form == Form::Full { (1.0, 0.5) } else { (0.5, 1.0) };
        // Light axes barely vary. Counted in full, they would leave the others room without end.
        let has_much_room = form == Form::Diagonal || dim > FEW_AXES;
        let fill =
            if has_much_room && self.needs().spread && self.volume_test == VolumeTest::Smoothed {
                space.total_weight / dim as f64
            } else {
                1.0
            };
        let settings = Settings {
            fill,
            form,
            test: MatchTest::Volume,
            width: self.width(space, share)?,
            initial_variance_ratio: self
                .initial_variance_ratio
                .given()
                .unwrap_or(auto_ratio * fill),
            smoothing: self.smoothing.given().unwrap_or(auto_smoothing),
            learns_smoothed: self.volume_test == VolumeTest::Smoothed,
        };
        Ok(Gaussians::new(space, settings))
    }

    fn width(&self, space: Space, share: f64) -> Result<Width> {
        let Some(volume) = self.max_hypervolume else {
            return Ok(self.category_width.given().map_or(Width::OfSpread(share), Width::Given));
        };
        require!(
            self.category_width == Setting::Auto,
            "max_hypervolume takes the place of category_width; give only one of them"
        );
        let width = libm::pow(volume, 0.5 / space.dim as f64);
        require!(
            (1e-30..=1e30).contains(&width),
            "max_hypervolume={volume:e} means a category_width of {width:e}, outside 1e-30 to 1e30"
        );
        Ok(Width::Given(width))
    }
}
