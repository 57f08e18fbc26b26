//! FasArt and FasBack (Cano Izquierdo et al., 2001), reconstructed. A category is a fuzzy set: a
//! box with a centre. Its activation is a product over the axes of triangles, which peak at the
//! centre and reach 0 at 1 / γ outside the box.

use super::builder::{
    BoxOutput, Built, Limits, NetworkBuilder, TRACKING, TargetSettings, TaskKind,
};
use crate::art::artmap::Artmap;
use crate::art::categories::{Categories, SearchSettings};
use crate::art::readout::Readout;
use crate::art::regression::{GradientDescent, RegressionNetwork};
use crate::art::search::{Identical, MatchTracking, Ranked, top_ranked};
use crate::geometry::hyperbox::payload::{BoxPayload, Field, PayloadBoxes, ScoreInput};
use crate::geometry::{Query, space::Space};
use crate::numeric::{greater, lesser, log_product};
use crate::params::constraints::{AUTO_OR_POSITIVE, COUNT, FRACTION, UNIT};
use crate::params::{Setting, parameters};

/// The choice is the logarithm of the activation. Where that is 0, it is this less the distance.
const INACTIVE: f64 = -1e5;

/// The classifier's automatic 1 / γ, over the space's diagonal. In more dimensions, a row's
/// neighbours are farther along each. Tuned on the benchmark sets.
const CLASS_REACH: f64 = 0.04;
/// The regressor's, over the square of the number of features, and the most that it can be. A curve
/// has finer detail than a border between classes, where the rows can show it.
const CURVE_REACH: f64 = 0.012;
const LONGEST_CURVE_REACH: f64 = 0.25;

type FuzzySets = Artmap<PayloadBoxes<Triangles>, Mean>;

/// Declares one of the two, with the parameters that both have and then its own.
macro_rules! family {
    ($(#[$doc:meta])* $name:ident { $($own:tt)* }) => {
        parameters! {
            $(#[$doc])*
            pub struct $name {
                adjustable vigilance: f64 = 0.9, UNIT;
                /// A category is active up to 1 / γ outside its box. `Auto` follows the features.
                adjustable gamma: Setting = Setting::Auto, AUTO_OR_POSITIVE;
                adjustable learning_rate: f64 = 1.0, FRACTION;
                /// How far the winner's centre moves towards a row.
                adjustable center_rate: f64 = 0.2, UNIT;
                adjustable match_tracking: MatchTracking = MatchTracking::Plus, TRACKING;
                adjustable epsilon: f64 = 1e-10, UNIT;
                adjustable max_iter: usize = 1, COUNT;
                $($own)*
            }
        }

        impl $name {
            /// `auto_reach` is 1 / γ unless that is given.
            fn artmap(&self, space: Space, limits: Limits, auto_reach: f64, is_tuned: bool) -> FuzzySets {
                let search = SearchSettings::unsupervised(self.vigilance, limits)
                    .supervised(self.match_tracking.offset(self.epsilon), self.max_iter);
                let reach = self.gamma.given().map_or(auto_reach, |gamma| 1.0 / gamma);
                let triangles = Triangles { reach, center_rate: self.center_rate, is_tuned };
                Artmap::new(PayloadBoxes::new(space, self.learning_rate, triangles), search, Mean)
            }
        }
    };
}

family! {
    /// FasArt: Fuzzy ARTMAP whose boxes are fuzzy sets, and answer by their activations.
    FasArt {}
}

impl NetworkBuilder for FasArt {
    fn network(&self, space: Space, limits: Limits) -> Built {
        Ok(Box::new(self.artmap(space, limits, CLASS_REACH * space.diagonal(), false)))
    }
}

family! {
    /// FasBack: [`FasArt`] for real outputs, with gradient steps on its centres and outputs.
    FasBackRegressor {
        /// The vigilance of the module that clusters the targets.
        adjustable target_vigilance: f64 = 0.9, UNIT;
        /// The size of a gradient step. With 0 it is FasArt.
        adjustable gradient_rate: f64 = 0.1, UNIT;
    }
}

impl FasBackRegressor {
    fn fuzzy_sets(&self, space: Space, limits: Limits) -> FuzzySets {
        let reach = CURVE_REACH * space.total_weight * space.total_weight;
        self.artmap(space, limits, lesser(reach, LONGEST_CURVE_REACH), self.gradient_rate > 0.0)
    }
}

impl NetworkBuilder for FasBackRegressor {
    fn network(&self, space: Space, limits: Limits) -> Built {
        Ok(Box::new(self.fuzzy_sets(space, limits)))
    }

    fn network_with_means(&self, space: Space, limits: Limits, n_outputs: usize) -> Built {
        let descent = GradientDescent { rate: self.gradient_rate, move_category: move_centre };
        let descent = (self.gradient_rate > 0.0).then_some(descent);
        Ok(Box::new(RegressionNetwork::new(self.fuzzy_sets(space, limits), n_outputs, descent)))
    }

    fn task(&self) -> TaskKind {
        TaskKind::Regression(TargetSettings {
            alpha: 1e-3,
            vigilance: self.target_vigilance,
            box_output: BoxOutput::Mean,
        })
    }
}

/// A box's record is its centre.
#[derive(Clone)]
struct Triangles {
    /// 1 / γ.
    reach: f64,
    center_rate: f64,
    /// Whether gradient steps go on, so that every epoch counts.
    is_tuned: bool,
}

impl Triangles {
    /// On one axis, the way from the centre to where the triangle ends on the side of `x`.
    #[inline]
    fn foot(&self, weight: &[f64], axis: usize, centre: f64, x: f64) -> f64 {
        let (lower, upper) = (weight[axis], 1.0 - weight[weight.len() / 2 + axis]);
        if x < centre {
            lesser(lower - centre, 0.0) - self.reach
        } else {
            greater(upper - centre, 0.0) + self.reach
        }
    }
}

fn keep_inside(centre: &mut [f64], weight: &[f64]) {
    let (lower, complement) = weight.split_at(centre.len());
    for ((centre, &lower), complement) in centre.iter_mut().zip(lower).zip(complement) {
        *centre = greater(lesser(*centre, 1.0 - complement), lower);
    }
}

impl BoxPayload for Triangles {
    const FIELDS: &[Field] = &[Field::Point(Some("centers"))];

    #[inline]
    fn score(
        &self,
        ScoreInput { input, weight, record, matched, tightness }: ScoreInput,
    ) -> (f64, f64) {
        let heights =
            record.iter().zip(input).enumerate().map(|(axis, (&centre, &x))| {
                1.0 - (x - centre) / self.foot(weight, axis, centre, x)
            });
        let mut count = 0;
        let logarithm =
            log_product(heights.take_while(|&height| height > 0.0).inspect(|_| count += 1));
        (
            if count == record.len() {
                greater(logarithm, INACTIVE / 2.0)
            } else {
                INACTIVE - (tightness - matched)
            },
            matched,
        )
    }

    fn learn(&self, centre: &mut [f64], weight: &[f64], input: &[f64]) -> bool {
        centre
            .iter_mut()
            .zip(input)
            .for_each(|(centre, x)| *centre += self.center_rate * (x - *centre));
        keep_inside(centre, weight);
        self.is_tuned
    }
}

/// The active categories vote with their activations. If none is active, the nearest box answers.
#[derive(Clone)]
struct Mean;

impl Readout<PayloadBoxes<Triangles>> for Mean {
    const SUMS_VOTES: bool = true;

    fn votes(
        &self,
        categories: &Categories<PayloadBoxes<Triangles>>,
        query: &Query,
    ) -> Vec<(Identical, f64)> {
        let sets = &categories.geometry;
        let n_active = sets.candidates(query).filter(|it| it.choice >= INACTIVE / 2.0).count();
        let voters = top_ranked(sets, query, n_active.max(1));
        let best = voters.first().map_or(0.0, |first| first.choice);
        let weigh = |voter: Ranked| (voter.identical, libm::exp(voter.choice - best));
        voters.into_iter().map(weigh).collect()
    }
}

/// See [`GradientDescent::move_category`].
fn move_centre(sets: &mut PayloadBoxes<Triangles>, category: usize, x: &[f64], step: f64) {
    let triangles = sets.payload.clone();
    sets.edit(category, |weight, centre| {
        for (axis, (centre, &x)) in centre.iter_mut().zip(x).enumerate() {
            if *centre != x {
                *centre += step / triangles.foot(weight, axis, *centre, x);
            }
        }
        keep_inside(centre, weight);
    });
}
