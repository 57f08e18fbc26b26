//! What a model's parameters must say for the model to be built.

pub(super) use crate::art::categories::Limits;
use crate::art::{network::Network, search::MatchTracking};
use crate::encode::Coding;
use crate::error::Result;
use crate::geometry::space::Space;
use crate::params::{Parameters, constraints::Constraint};

pub(super) const TRACKING: Constraint<MatchTracking> =
    Constraint::any(r#"one of ["MT+", "MT-", "off"]"#);

pub(crate) type Built = Result<Box<dyn Network>>;

/// What a model learns from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TaskKind {
    Clustering,
    /// Telling strange rows, without labels.
    Detection,
    Classification,
    Regression(TargetSettings),
}

/// The parameters of the module that clusters a regressor's targets.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TargetSettings {
    pub alpha: f64,
    pub vigilance: f64,
    pub box_output: BoxOutput,
}

/// What a regressor's box answers with.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BoxOutput {
    /// The centre under given bounds, and otherwise the mean.
    Auto,
    /// The mean target of its own rows.
    Mean,
    /// The centre of its cluster of targets, as published.
    Center,
}

/// What a model wants of the encoder.
#[derive(Clone, Copy, Default)]
pub(crate) struct EncoderNeeds {
    /// One of its sizes follows [`Space::spread`].
    pub spread: bool,
    /// A stream's first rows would do lasting harm if they were seen at the wrong scale. Boxes
    /// are then merely small, and go on growing.
    pub true_scale: bool,
    /// It sums squares along the axes, so an axis is multiplied by the root of its weight.
    pub squares: bool,
    /// The most axes that it can take, if there is a limit.
    pub max_axes: Option<usize>,
    pub coding: Coding,
}

impl EncoderNeeds {
    /// Those of any round shape.
    pub fn euclidean() -> Self {
        Self { true_scale: true, squares: true, ..Self::default() }
    }
}

pub(crate) trait NetworkBuilder: Parameters {
    /// An empty network.
    fn network(&self, space: Space, limits: Limits) -> Built;

    /// A regressor's empty network, if each category is to keep the mean of its own targets.
    fn network_with_means(&self, space: Space, limits: Limits, _n_outputs: usize) -> Built {
        self.network(space, limits)
    }

    fn task(&self) -> TaskKind {
        TaskKind::Classification
    }

    fn needs(&self) -> EncoderNeeds {
        EncoderNeeds::default()
    }
}
