//! The two-module ARTMAPs, in which a second Fuzzy ART clusters the targets.

use super::builder::{
    BoxOutput, Built, Limits, NetworkBuilder, TRACKING, TargetSettings, TaskKind,
};
use crate::art::regression::RegressionNetwork;
use crate::art::{
    artmap::Artmap, categories::SearchSettings, readout::Vote, search::MatchTracking,
};
use crate::geometry::{hyperbox::Hyperboxes, space::Space};
use crate::params::constraints::{
    COUNT, Constraint, FRACTION, LIMIT, NON_NEGATIVE, POSITIVE, UNIT,
};
use crate::params::parameters;

const OUTPUT: Constraint<BoxOutput> = Constraint::any(r#"one of ["auto", "mean", "center"]"#);

fn regression(alpha: f64, vigilance: f64, box_output: BoxOutput) -> TaskKind {
    TaskKind::Regression(TargetSettings { alpha, vigilance, box_output })
}

parameters! {
    /// [`FuzzyArtmap`](super::FuzzyArtmap) for real outputs: each box maps to one cluster of
    /// targets, and the boxes vote as in [`ArtEmap`](super::ArtEmap).
    pub struct FuzzyArtmapRegressor {
        /// The vigilance of the module that clusters the targets. Higher gives finer outputs.
        adjustable target_vigilance: f64 = 0.95, UNIT;
        fixed box_output: BoxOutput = BoxOutput::Auto, OUTPUT;
        adjustable n_active: Option<usize> = Some(10), LIMIT;
        adjustable contrast: f64 = 30.0, NON_NEGATIVE;
        adjustable vigilance: f64 = 0.9, UNIT;
        adjustable alpha: f64 = 1e-3, POSITIVE;
        adjustable learning_rate: f64 = 1.0, FRACTION;
        adjustable match_tracking: MatchTracking = MatchTracking::Plus, TRACKING;
        adjustable epsilon: f64 = 1e-10, UNIT;
        adjustable max_iter: usize = 1, COUNT;
    }
}

impl FuzzyArtmapRegressor {
    fn artmap(&self, space: Space, limits: Limits) -> Artmap<Hyperboxes, Vote> {
        let search = SearchSettings::unsupervised(self.vigilance, limits)
            .supervised(self.match_tracking.offset(self.epsilon), self.max_iter);
        let boxes = Hyperboxes::new(space, self.alpha, self.learning_rate);
        Artmap::new(boxes, search, Vote::plain(self.n_active, self.contrast))
    }
}

impl NetworkBuilder for FuzzyArtmapRegressor {
    fn network(&self, space: Space, limits: Limits) -> Built {
        Ok(Box::new(self.artmap(space, limits)))
    }

    fn network_with_means(&self, space: Space, limits: Limits, n_outputs: usize) -> Built {
        Ok(Box::new(RegressionNetwork::new(self.artmap(space, limits), n_outputs, None)))
    }

    fn task(&self) -> TaskKind {
        regression(self.alpha, self.target_vigilance, self.box_output)
    }
}

parameters! {
    /// [`Probart`](super::Probart) for real outputs: each box averages the targets that it has won.
    pub struct ProbartRegressor {
        adjustable target_vigilance: f64 = 0.95, UNIT;
        fixed box_output: BoxOutput = BoxOutput::Auto, OUTPUT;
        adjustable n_active: Option<usize> = Some(10), LIMIT;
        adjustable contrast: f64 = 30.0, NON_NEGATIVE;
        adjustable vigilance: f64 = 0.95, UNIT;
        adjustable alpha: f64 = 1e-3, POSITIVE;
        adjustable learning_rate: f64 = 1.0, FRACTION;
    }
}

impl ProbartRegressor {
    fn artmap(&self, space: Space, limits: Limits) -> Artmap<Hyperboxes, Vote> {
        let search = SearchSettings::unsupervised(self.vigilance, limits);
        let boxes = Hyperboxes::new(space, self.alpha, self.learning_rate);
        Artmap::new(boxes, search, Vote::plain(self.n_active, self.contrast))
    }
}

impl NetworkBuilder for ProbartRegressor {
    fn network(&self, space: Space, limits: Limits) -> Built {
        Ok(Box::new(self.artmap(space, limits)))
    }

    fn network_with_means(&self, space: Space, limits: Limits, n_outputs: usize) -> Built {
        Ok(Box::new(RegressionNetwork::new(self.artmap(space, limits), n_outputs, None)))
    }

    fn task(&self) -> TaskKind {
        regression(self.alpha, self.target_vigilance, self.box_output)
    }
}
