//! Boosted ARTMAP (Verzi, Heileman, Georgiopoulos and Healy, 1998): every template has its own
//! vigilance, which rises while the template errs.

use super::batch::{
    Changes, Epoch, Method, Path, Raising, Stop, TOLERANCE, WinCounts, batch_network, renumber,
};
use super::builder::{Built, Limits, NetworkBuilder};
use crate::art::training::TrainingSet;
use crate::error::Result;
use crate::geometry::{Geometry, Query, hyperbox::Hyperboxes, space::Space};
use crate::params::constraints::{AUTO_OR_UNIT, COUNT, FRACTION, POSITIVE, UNIT};
use crate::params::{Setting, parameters};
use crate::support::{memory::check_size, monitor::Monitor};

parameters! {
    /// Boosted ARTMAP: starts from large boxes, and splits only those that err. It is a batch
    /// method.
    pub struct BoostedArtmap {
        /// Boosting ends at this training error. `Auto` chooses it by validation.
        fixed desired_error: Setting = Setting::Auto, AUTO_OR_UNIT;
        /// The vigilance of the first boxes.
        fixed initial_vigilance: f64 = 0.1, UNIT;
        /// How far an erring box's vigilance rises in an epoch, but at most halfway to 1.
        fixed vigilance_step: f64 = 0.1, FRACTION;
        adjustable alpha: f64 = 1e-3, POSITIVE;
        /// The most epochs.
        adjustable max_iter: usize = 1000, COUNT;
    }
}

impl NetworkBuilder for BoostedArtmap {
    fn network(&self, space: Space, limits: Limits) -> Built {
        batch_network(
            self.clone(),
            self.desired_error,
            Hyperboxes::new(space, self.alpha, 1.0),
            limits,
        )
    }
}

impl Method for BoostedArtmap {
    fn path<'a>(
        &'a self,
        data: TrainingSet<'a>,
        boxes: Hyperboxes,
        desired_error: f64,
        raising: Raising,
    ) -> impl Path + 'a {
        let inherited = vec![self.initial_vigilance; data.order.len()];
        Boosting {
            step: self.vigilance_step,
            data,
            desired_error,
            raising,
            boxes,
            inherited,
            owners: Vec::new(),
            picks: vec![None; data.order.len()],
        }
    }

    fn max_epochs(&self) -> usize {
        self.max_iter
    }
}

struct Boosting<'a> {
    step: f64,
    data: TrainingSet<'a>,
    desired_error: f64,
    raising: Raising,
    /// They hold their own vigilances, so that a scan can skip those that a row falls short of.
    boxes: Hyperboxes,
    /// The template that learned each row in the last epoch.
    owners: Vec<usize>,
    /// The template that each row picked when they were counted, if it is still there.
    picks: Vec<Option<usize>>,
    /// For each row, the vigilance of its last owner, which a template founded on it inherits.
    inherited: Vec<f64>,
}

impl Boosting<'_> {
    /// One pass of learning, which leaves only templates that own a row.
    fn cluster(&mut self, monitor: &mut Monitor) -> Result<Changes> {
        let (mut changes, mut query) =
            (Changes::none(&self.boxes, self.least_vigilance()), Query::default());
        let Self { data, boxes, inherited, owners, picks, .. } = self;
        owners.clear();
        data.for_each(monitor, |x, _| {
            let picked = changes.pick(boxes, x, picks[owners.len()], &mut query);
            let owner = picked.unwrap_or(boxes.len());
            if picked.is_none() {
                boxes.push(&query, inherited[owners.len()]);
            }
            if picked.is_none() || boxes.learn(owner, &query) {
                changes.note(boxes, owner, &query);
            }
            owners.push(owner);
            check_size(boxes.numbers())
        })?;
        let kept = renumber(owners, boxes.len());
        *boxes = boxes.subset(&kept, subset(boxes.vigilances(), &kept));
        changes.renumber(&kept);
        Ok(changes)
    }

    /// Eq. 3.
    fn count(&mut self, changes: &Changes, monitor: &mut Monitor) -> Result<WinCounts> {
        let (Self { data, boxes, owners, picks, .. }, mut query) = (self, Query::default());
        picks.clear();
        data.for_each(monitor, |x, _| {
            picks.push(changes.pick(boxes, x, Some(owners[picks.len()]), &mut query));
            Ok(())
        })?;
        // The row's owner contains it, so some template passes.
        Ok(WinCounts::new(*data, picks.iter().map(|pick| pick.unwrap_or(0)).collect(), boxes.len()))
    }

    /// No template of this epoch has less.
    fn least_vigilance(&self) -> f64 {
        self.boxes.vigilances().iter().chain(&self.inherited).copied().fold(1.0, f64::min)
    }
}

impl Path for Boosting<'_> {
    /// The measure is the training error of eq. 6.
    fn next_epoch(&mut self, monitor: &mut Monitor) -> Result<Epoch> {
        let changes = self.cluster(monitor)?;
        let win_counts = self.count(&changes, monitor)?;
        let errors: u64 = (0..win_counts.map.len()).map(|j| win_counts.map.errors(j)).sum();
        Ok(Epoch {
            boxes: self.boxes.clone(),
            win_counts,
            measure: errors as f64 / self.owners.len() as f64,
        })
    }

    /// Raises the vigilance of erring templates, and deletes those that are now too large.
    fn raise(&mut self, Epoch { win_counts, measure, .. }: &Epoch) -> Option<Stop> {
        if *measure <= self.desired_error {
            return Some(Stop::Goal);
        }
        let owners = &self.owners;
        let mut vigilance = self.boxes.vigilances().to_vec();
        let eligible: Vec<(usize, u64)> = (0..win_counts.winners.len())
            .filter(|&j| win_counts.is_divisible[j])
            .map(|j| (win_counts.winners[j], win_counts.map.errors(j)))
            .filter(|&(template, errors)| errors > 0 && vigilance[template] < 1.0 - 1e-9)
            .collect();
        let Some(worst) = eligible.iter().map(|entry| entry.1).max() else {
            return Some(Stop::Irreducible);
        };
        for (template, errors) in eligible {
            let is_raised = match self.raising {
                Raising::Paper => {
                    errors == worst || errors as f64 / owners.len() as f64 > self.desired_error
                }
                Raising::Broad => 10 * errors >= worst,
            };
            if is_raised {
                // Full steps would reach 1, where every row needs a template of its own.
                let old = vigilance[template];
                vigilance[template] = (old + self.step).min((1.0 + old) / 2.0);
            }
        }
        self.inherited
            .iter_mut()
            .zip(owners)
            .for_each(|(inherited, &owner)| *inherited = vigilance[owner]);
        let fits =
            |&template: &usize| self.boxes.tightness(template) >= vigilance[template] - TOLERANCE;
        let kept: Vec<usize> = (0..self.boxes.len()).filter(fits).collect();
        self.boxes = self.boxes.subset(&kept, subset(&vigilance, &kept));
        let mut numbers = vec![None; vigilance.len()];
        kept.iter().enumerate().for_each(|(new, &old)| numbers[old] = Some(new));
        self.picks.iter_mut().for_each(|pick| *pick = pick.and_then(|old| numbers[old]));
        None
    }
}

fn subset(vigilances: &[f64], templates: &[usize]) -> Vec<f64> {
    templates.iter().map(|&template| vigilances[template]).collect()
}
