//! Micro-ARTMAP (Gómez-Sánchez et al., 2002), reconstructed: large boxes for the general rules, and
//! smaller ones for their exceptions, until the classes have little entropy left.

use super::batch::{
    Epoch, HIGHEST_GOAL, Method, Path, Raising, Stop, TOLERANCE, WinCounts, batch_network, prune,
};
use super::builder::{Built, Limits, NetworkBuilder};
use crate::art::{map_field::MapField, search::best, training::TrainingSet};
use crate::error::Result;
use crate::geometry::{Candidate, Geometry, Query, hyperbox::Hyperboxes, space::Space};
use crate::params::constraints::{COUNT, Constraint, FRACTION, POSITIVE, UNIT};
use crate::params::{Setting, parameters};
use crate::support::{memory::check_size, monitor::Monitor};

const ENTROPY: Constraint<Option<f64>> =
    Constraint::new("None or a number from 0 to 64", |bits| bits.is_none_or(is_entropy));
const GOAL: Constraint<Option<Setting>> =
    Constraint::new("None, \"auto\" or a number from 0 to 64", |bits| {
        bits.and_then(Setting::given).is_none_or(is_entropy)
    });

fn is_entropy(bits: f64) -> bool {
    (0.0..=HIGHEST_GOAL).contains(&bits)
}

parameters! {
    /// Micro-ARTMAP: replaces the box whose classes are most mixed by smaller ones, again and
    /// again. It is a batch method.
    pub struct MicroArtmap {
        /// Training ends at this entropy of the classes, given the boxes, in bits. `Auto` chooses
        /// it by validation, and `None` is one pass.
        fixed max_entropy: Option<Setting> = Some(Setting::Auto), GOAL;
        /// The most that one box may add to it by learning a row.
        fixed max_category_entropy: Option<f64> = Some(0.0), ENTROPY;
        fixed initial_vigilance: f64 = 0.5, UNIT;
        /// How much higher a vigilance must be than what the box that is replaced would pass.
        fixed vigilance_step: f64 = 0.02, FRACTION;
        adjustable alpha: f64 = 1e-3, POSITIVE;
        adjustable max_iter: usize = 1000, COUNT;
    }
}

impl NetworkBuilder for MicroArtmap {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let goal = self.max_entropy.unwrap_or(Setting::Given(HIGHEST_GOAL));
        batch_network(self.clone(), goal, Hyperboxes::new(space, self.alpha, 1.0), limits)
    }
}

impl Method for MicroArtmap {
    const PREFERS_FEW_BOXES: bool = true;

    fn path<'a>(
        &'a self,
        data: TrainingSet<'a>,
        boxes: Hyperboxes,
        goal: f64,
        raising: Raising,
    ) -> impl Path + 'a {
        let waiting = data.order.iter().map(|&row| (row, self.initial_vigilance)).collect();
        Refinement { params: self, data, goal, raising, boxes, map: MapField::default(), waiting }
    }

    fn max_epochs(&self) -> usize {
        self.max_iter
    }
}

struct Refinement<'a> {
    params: &'a MicroArtmap,
    data: TrainingSet<'a>,
    goal: f64,
    raising: Raising,
    boxes: Hyperboxes,
    map: MapField,
    /// The rows of the next pass, each with the vigilance of a box that it founds.
    waiting: Vec<(usize, f64)>,
}

impl Refinement<'_> {
    /// h: the entropy of a box's counts, with one more row of a class if that is `added`, times
    /// its share of all the rows.
    fn entropy(&self, map: &MapField, category: usize, added: Option<usize>) -> f64 {
        let total = (map.support(category) + u64::from(added.is_some())) as f64;
        let known =
            map.counts(category).map(|(class, rows)| rows + u64::from(Some(class) == added));
        let new = added.filter(|&class| map.counts(category).all(|entry| entry.0 != class));
        let counts = known.chain(new.map(|_| 1)).filter(|&rows| rows > 0);
        counts.map(|rows| rows as f64 * libm::log2(total / rows as f64)).sum::<f64>()
            / self.data.order.len() as f64
    }

    fn measured(&self, boxes: Hyperboxes, win_counts: WinCounts) -> Epoch {
        let measure =
            (0..win_counts.map.len()).map(|j| self.entropy(&win_counts.map, j, None)).sum();
        Epoch { boxes, win_counts, measure }
    }

    /// Learns the waiting rows, and returns the box of each.
    fn learn(&mut self, monitor: &mut Monitor) -> Result<Vec<usize>> {
        let (rows, baselines): (Vec<_>, Vec<_>) = self.waiting.iter().copied().unzip();
        let (mut owners, mut query) = (Vec::new(), Query::default());
        TrainingSet { order: &rows, ..self.data }.for_each(monitor, |x, row| {
            let (class, limit) = (self.data.classes[row], self.params.max_category_entropy);
            self.boxes.present(x, &mut query);
            // Otherwise the boxes around a hole take its rows back, and epochs go round in circles.
            let floor = match self.raising {
                Raising::Broad => self.boxes.attainable(&query, baselines[owners.len()]),
                Raising::Paper => f64::NEG_INFINITY,
            };
            let accepts = |&Candidate { index, matched, .. }: &Candidate| {
                matched >= self.boxes.attainable(&query, self.boxes.vigilances()[index])
                    && limit
                        .is_none_or(|limit| self.entropy(&self.map, index, Some(class)) <= limit)
            };
            let owner =
                best(&self.boxes, &query, floor, accepts).map_or(self.boxes.len(), |it| it.index);
            if owner < self.boxes.len() {
                self.boxes.learn(owner, &query);
            } else {
                self.boxes.push(&query, baselines[owners.len()]);
                self.map.commit(owner, class);
            }
            self.map.record(owner, class);
            owners.push(owner);
            check_size(self.boxes.numbers())
        })?;
        Ok(owners)
    }

    /// Each row's best box, whatever its vigilance.
    fn winners(&self, monitor: &mut Monitor) -> Result<Vec<usize>> {
        let boxes = self.boxes.subset(&Vec::from_iter(0..self.boxes.len()), Vec::new());
        let (mut winners, mut query) = (Vec::new(), Query::default());
        self.data.for_each(monitor, |x, _| {
            boxes.present(x, &mut query);
            winners
                .push(best(&boxes, &query, f64::NEG_INFINITY, |_| true).map_or(0, |it| it.index));
            Ok(())
        })?;
        Ok(winners)
    }
}

impl Path for Refinement<'_> {
    fn next_epoch(&mut self, monitor: &mut Monitor) -> Result<Epoch> {
        let owners = self.learn(monitor)?;
        let picks = if self.params.max_entropy.is_some() { self.winners(monitor)? } else { owners };
        let win_counts = WinCounts::new(self.data, picks, self.boxes.len());
        Ok(self.measured(self.boxes.clone(), win_counts))
    }

    fn pruned(&self, epoch: &Epoch, monitor: &mut Monitor) -> Result<Option<Epoch>> {
        let (boxes, win_counts) = prune(epoch.boxes.clone(), self.data, monitor)?;
        Ok(Some(self.measured(boxes, win_counts)))
    }

    /// Deletes the most mixed box, whose rows are then learned again, and any that won no row.
    fn raise(&mut self, Epoch { boxes, win_counts, measure }: &Epoch) -> Option<Stop> {
        if *measure <= self.goal {
            return Some(Stop::Goal);
        }
        let entropy = |j: usize| {
            if win_counts.is_divisible[j] { self.entropy(&win_counts.map, j, None) } else { 0.0 }
        };
        let entropies: Vec<f64> = (0..win_counts.map.len()).map(entropy).collect();
        let largest = entropies.iter().copied().fold(0.0, f64::max);
        let Some(worst) = entropies.iter().position(|&h| h > 0.0 && h >= largest - TOLERANCE)
        else {
            return Some(Stop::Irreducible);
        };
        let goes = |j: usize| {
            j == worst || (self.raising == Raising::Broad && 10.0 * entropies[j] >= largest)
        };
        let baseline = |j: usize| {
            (boxes.tightness(win_counts.winners[j]) + self.params.vigilance_step).clamp(0.0, 1.0)
        };
        let rows = self.data.order.iter().zip(&win_counts.places).filter(|entry| goes(*entry.1));
        self.waiting = rows.map(|(&row, &j)| (row, baseline(j))).collect();
        let staying: Vec<usize> = (0..entropies.len()).filter(|&j| !goes(j)).collect();
        let kept: Vec<usize> = staying.iter().map(|&j| win_counts.winners[j]).collect();
        self.boxes = boxes.subset(&kept, kept.iter().map(|&j| boxes.vigilances()[j]).collect());
        self.map = win_counts.map.subset(&staying);
        None
    }
}
