//! Distributed ARTMAP (Carpenter, Milenova and Noeske, 1998) and its special cases, ARTMAP-IC and
//! Default ARTMAP. The weights w and u stand for the papers' 1 − τ and 1 − υ.
//!
//! ```text
//! cost_j = (d − T_j) / d = 1 − |A ∧ w_j| / d − (1 − α)(1 − |w_j| / d)
//! y_j ∝ cost_j^−p        Y_j ∝ c_j y_j        σ_i = Σ_j [Y_j − υ_ji]⁺
//! ```

use smallvec::smallvec;

use super::builder::{Built, Limits, NetworkBuilder, TRACKING};
use crate::art::artmap::{Artmap, LearningRule};
use crate::art::categories::{Categories, Learned, Place, SearchSettings};
use crate::art::readout::{Readout, enhance};
use crate::art::search::{Identical, MatchTracking};
use crate::geometry::hyperbox::payload::{BoxPayload, Field, PayloadBoxes, ScoreInput};
use crate::geometry::{Candidate, Geometry, Query, space::Space};
use crate::numeric::{argmax, greater, lesser, normalise};
use crate::params::constraints::{COUNT, FLAG, FRACTION, LIMIT, NON_NEGATIVE, UNIT};
use crate::params::parameters;

/// A lower cost is that of a point at the row itself, up to rounding.
const NO_COST: f64 = 1e-12;

/// Declares one of the three, with the parameters that all have and then its own.
macro_rules! family {
    ($(#[$doc:meta])* $name:ident { $($own:tt)* }, |$params:ident| ($counts:expr, $distributes:expr)) => {
        parameters! {
            $(#[$doc])*
            pub struct $name {
                adjustable vigilance: f64 = 0.85, UNIT;
                /// What a box's size costs, beside its distance from the row.
                adjustable alpha: f64 = 0.01, FRACTION;
                adjustable learning_rate: f64 = 1.0, FRACTION;
                adjustable match_tracking: MatchTracking = MatchTracking::Minus, TRACKING;
                adjustable epsilon: f64 = 1e-3, UNIT;
                adjustable max_iter: usize = 1, COUNT;
                /// How many of the best eligible categories vote; `None` for all.
                adjustable n_active: Option<usize> = None, LIMIT;
                /// The papers' p.
                adjustable contrast: f64 = 8.0, NON_NEGATIVE;
                $($own)*
            }
        }

        impl NetworkBuilder for $name {
            fn network(&self, space: Space, limits: Limits) -> Built {
                let $params @ &Self { alpha, learning_rate, n_active, contrast, .. } = self;
                let search = SearchSettings::unsupervised(self.vigilance, limits)
                    .supervised(self.match_tracking.offset(self.epsilon), self.max_iter);
                let thresholds = Thresholds { space, alpha, learning_rate, is_distributed: $distributes };
                let vote = CostVote { n_active, contrast, counts_instances: $counts };
                let boxes = PayloadBoxes::new(space, learning_rate, thresholds);
                Ok(Box::new(Artmap::new(boxes, search, vote.clone()).learning_by(vote)))
            }
        }
    };
}

family! {
    /// Default ARTMAP: the best box alone learns, and all that are near enough vote.
    DefaultArtmap {}, |_params| (false, false)
}

family! {
    /// ARTMAP-IC: [`DefaultArtmap`], with each vote multiplied by its box's count of rows.
    ArtmapIc {
        /// Without the counts it is Default ARTMAP.
        adjustable instance_counting: bool = true, FLAG;
    }, |params| (params.instance_counting, false)
}

family! {
    /// Distributed ARTMAP: [`ArtmapIc`] whose boxes learn together while their vote is right.
    DistributedArtmap {
        /// Without it, the best box alone learns, as in ARTMAP-IC.
        fixed distributed_learning: bool = true, FLAG;
    }, |params| (true, params.distributed_learning)
}

/// A box's record is u, and then c.
#[derive(Clone)]
struct Thresholds {
    space: Space,
    alpha: f64,
    learning_rate: f64,
    /// If not, u is always w.
    is_distributed: bool,
}

type Boxes = PayloadBoxes<Thresholds>;

impl Thresholds {
    /// |A ∧ σ| / d.
    fn matched(&self, input: &[f64], signal: &[f64]) -> f64 {
        let Space { dim, total_weight, .. } = self.space;
        let overlap: f64 = input.iter().zip(signal).map(|(&a, &signal)| lesser(a, signal)).sum();
        (overlap - (dim as f64 - total_weight)) / total_weight
    }

    /// T > αd.
    fn is_eligible(&self, choice: f64) -> bool {
        choice > self.alpha
    }
}

impl BoxPayload for Thresholds {
    const FIELDS: &[Field] =
        &[Field::Point(None), Field::Complement, Field::Count("instance_counts")];

    /// The choice is T / d.
    #[inline]
    fn score(
        &self,
        ScoreInput { input, record, matched, tightness, .. }: ScoreInput,
    ) -> (f64, f64) {
        let choice = matched + (1.0 - self.alpha) * (1.0 - tightness);
        if !self.is_eligible(choice) {
            return (choice, f64::MIN);
        }
        (choice, if self.is_distributed { self.matched(input, record) } else { matched })
    }

    fn learn(&self, record: &mut [f64], _weight: &[f64], input: &[f64]) -> bool {
        let rate = self.learning_rate;
        record
            .iter_mut()
            .zip(input)
            .for_each(|(u, &a)| *u = rate * lesser(a, *u) + (1.0 - rate) * *u);
        record[input.len()] += 1.0;
        false
    }
}

#[derive(Clone)]
struct CostVote {
    n_active: Option<usize>,
    contrast: f64,
    counts_instances: bool,
}

impl CostVote {
    /// The eligible categories, each with its y but for a common factor.
    fn activities(&self, boxes: &Boxes, query: &Query) -> Vec<(Candidate, f64)> {
        let mut voters: Vec<_> =
            boxes.candidates(query).filter(|it| boxes.payload.is_eligible(it.choice)).collect();
        let least = voters.iter().map(|voter| 1.0 - voter.choice).fold(f64::MAX, lesser);
        if least < NO_COST {
            return voters
                .into_iter()
                .filter(|it| 1.0 - it.choice < NO_COST)
                .map(|it| (it, 1.0))
                .collect();
        }
        if let Some(count) = self.n_active.filter(|&count| count < voters.len()) {
            voters.sort_by(|a, b| b.choice.total_cmp(&a.choice));
            voters.truncate(count);
        }
        voters.into_iter().map(|it| (it, enhance(least, 1.0 - it.choice, self.contrast))).collect()
    }

    fn count(&self, boxes: &Boxes, category: usize) -> f64 {
        boxes.record(category).last().copied().filter(|_| self.counts_instances).unwrap_or(1.0)
    }

    /// Y and σ.
    fn signals(&self, boxes: &Boxes, activities: &[(Candidate, f64)]) -> (Vec<f64>, Vec<f64>) {
        let mut shares: Vec<f64> =
            activities.iter().map(|(it, y)| self.count(boxes, it.index) * y).collect();
        normalise(&mut shares);
        let mut signal = vec![0.0; 2 * boxes.payload.space.dim];
        for ((voter, _), share) in activities.iter().zip(&shares) {
            for (signal, u) in signal.iter_mut().zip(boxes.record(voter.index)) {
                *signal += greater(share - (1.0 - u), 0.0);
            }
        }
        (shares, signal)
    }

    /// Has the voters of the row's class learn it together. Returns whether any box has grown.
    fn learn_together(
        &self,
        boxes: &mut Boxes,
        activities: &[(Candidate, f64)],
        input: &[f64],
    ) -> bool {
        let (total, rate) =
            (activities.iter().map(|it| it.1).sum::<f64>(), boxes.payload.learning_rate);
        let (shares, signal) = self.signals(boxes, activities);
        let mut has_grown = false;
        for ((voter, y), share) in activities.iter().zip(shares) {
            has_grown |= boxes.edit(voter.index, |weight, record| {
                for (i, (&a, &signal)) in input.iter().zip(&signal).enumerate() {
                    weight[i] -= rate * greater(y / total - (1.0 - weight[i]) - a, 0.0);
                    if signal > greater(a, 0.0) {
                        record[i] -=
                            rate * (signal - a) * greater(share - (1.0 - record[i]), 0.0) / signal;
                    }
                }
                record[input.len()] += y / total;
            });
        }
        has_grown
    }
}

impl Readout<Boxes> for CostVote {
    const SUMS_VOTES: bool = true;

    fn votes(&self, categories: &Categories<Boxes>, query: &Query) -> Vec<(Identical, f64)> {
        let ballot = |(Candidate { index, choice, .. }, y): (Candidate, f64)| {
            // Equal rows with different labels leave a point for each, and the commoner wins.
            let is_duplicate = 1.0 - choice < NO_COST && !self.counts_instances;
            let rows = if is_duplicate {
                categories.map.support(index).max(1) as f64
            } else {
                self.count(&categories.geometry, index)
            };
            (smallvec![index], rows * y)
        };
        let votes: Vec<_> =
            self.activities(&categories.geometry, query).into_iter().map(ballot).collect();
        if votes.is_empty() { vec![(categories.winner(query).identical, 1.0)] } else { votes }
    }
}

/// Where learning is distributed, the vote takes part in it.
impl LearningRule<Boxes> for CostVote {
    fn learn(
        &self,
        categories: &mut Categories<Boxes>,
        x: &[f64],
        class: usize,
        query: &mut Query,
    ) -> Learned {
        let Categories { geometry: boxes, map, search } = categories;
        boxes.present(x, query);
        let (mut vigilance, input) = (search.vigilance, boxes.input(query));
        let mut activities =
            if boxes.payload.is_distributed { self.activities(boxes, query) } else { Vec::new() };
        if activities.is_empty() {
            return categories.search_and_learn(class, query, vigilance);
        }
        let (shares, signal) = self.signals(boxes, &activities);
        let matched = boxes.payload.matched(input, &signal);
        if matched >= vigilance {
            let labels = activities.iter().map(|(voter, _)| map.label(voter.index));
            let mut totals = vec![0.0; labels.clone().max().unwrap_or(0) + 1];
            labels.zip(shares).for_each(|(label, share)| totals[label] += share);
            if argmax(&totals) == class {
                activities.retain(|(voter, _)| map.label(voter.index) == class);
                let has_grown = self.learn_together(boxes, &activities, input);
                let strongest = argmax(&activities.iter().map(|it| it.1).collect::<Vec<_>>());
                return categories.count(
                    Place::Join(activities[strongest].0.index),
                    class,
                    has_grown,
                );
            }
            vigilance = search.tracking_offset.map_or(vigilance, |offset| matched + offset);
        }
        categories.search_and_learn(class, query, vigilance)
    }
}
