//! Fuzzy ART, Fuzzy ARTMAP (Carpenter et al., 1992) and PROBART (Marriott and Harrison, 1995),
//! as Verzi et al. (1998) describe them.

use super::builder::{Built, Limits, NetworkBuilder, TRACKING, TaskKind};
use crate::art::{
    artmap::Artmap, categories::SearchSettings, readout::Neighbours, readout::Winner,
    search::MatchTracking,
};
use crate::geometry::{hyperbox::Hyperboxes, space::Space};
use crate::params::constraints::{COUNT, Constraint, FRACTION, POSITIVE, UNIT};
use crate::params::parameters;

parameters! {
    /// Fuzzy ART: clusters rows into boxes whose size the vigilance limits.
    pub struct FuzzyArt {
        adjustable vigilance: f64 = 0.7, UNIT;
        adjustable alpha: f64 = 1e-3, POSITIVE;
        adjustable learning_rate: f64 = 1.0, FRACTION;
        adjustable max_iter: usize = 1, COUNT;
    }
}

impl NetworkBuilder for FuzzyArt {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let search = SearchSettings::clustering(self.vigilance, limits, self.max_iter);
        let boxes = Hyperboxes::new(space, self.alpha, self.learning_rate);
        Ok(Box::new(Artmap::new(boxes, search, Winner)))
    }

    fn task(&self) -> TaskKind {
        TaskKind::Clustering
    }
}

parameters! {
    /// Fuzzy ARTMAP: boxes of one class each, which grow to hold the rows of their class.
    pub struct FuzzyArtmap {
        /// The least match at which a category may learn a row. Higher gives more categories.
        adjustable vigilance: f64 = 0.9, UNIT;
        /// The choice parameter. Small values favour the smallest category that holds a row.
        adjustable alpha: f64 = 1e-3, POSITIVE;
        /// At 1 a category grows to hold a row at once.
        adjustable learning_rate: f64 = 1.0, FRACTION;
        /// What a category of the wrong class does to the vigilance.
        adjustable match_tracking: MatchTracking = MatchTracking::Plus, TRACKING;
        /// The step of match tracking.
        adjustable epsilon: f64 = 1e-10, UNIT;
        /// The most epochs of `fit`, which ends after one that changes nothing.
        adjustable max_iter: usize = 1, COUNT;
        adjustable readout: BoxReadout = BoxReadout::Winner, READOUT;
    }
}

const READOUT: Constraint<BoxReadout> = Constraint::any(r#"one of ["winner", "neighbors"]"#);

/// How the boxes of Fuzzy ARTMAP and PROBART answer.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BoxReadout {
    /// The best box decides, as published.
    Winner,
    /// The eight nearest vote, the nearer and smaller with more weight.
    Neighbors,
}

impl BoxReadout {
    fn network(self, boxes: Hyperboxes, search: SearchSettings) -> Built {
        Ok(match self {
            Self::Winner => Box::new(Artmap::new(boxes, search, Winner)),
            Self::Neighbors => Box::new(Artmap::new(boxes.for_neighbours(), search, Neighbours)),
        })
    }
}

impl NetworkBuilder for FuzzyArtmap {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let search = SearchSettings::unsupervised(self.vigilance, limits)
            .supervised(self.match_tracking.offset(self.epsilon), self.max_iter);
        let boxes = Hyperboxes::new(space, self.alpha, self.learning_rate);
        self.readout.network(boxes, search)
    }
}

parameters! {
    /// PROBART: Fuzzy ART's boxes, each of which counts its classes and predicts the commonest.
    pub struct Probart {
        adjustable vigilance: f64 = 0.95, UNIT;
        adjustable alpha: f64 = 1e-3, POSITIVE;
        adjustable learning_rate: f64 = 1.0, FRACTION;
        adjustable readout: BoxReadout = BoxReadout::Winner, READOUT;
    }
}

impl NetworkBuilder for Probart {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let boxes = Hyperboxes::new(space, self.alpha, self.learning_rate);
        self.readout.network(boxes, SearchSettings::unsupervised(self.vigilance, limits))
    }
}
