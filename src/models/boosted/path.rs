//! The boosting path: epochs of clustering, counting and raising vigilance.

use super::templates::{TOLERANCE, Templates, Vigilances, pick};
use crate::art::map_field::MapField;
use crate::art::network::TrainingSet;
use crate::art::{artmap::Artmap, categories::Limits, categories::Rules};
use crate::error::{Result, require};
use crate::geometry::{Geometry, Query, hyperbox::Hyperboxes, space::Space};
use crate::support::memory::check_size;
use crate::support::monitor::Monitor;

#[derive(Clone, Copy)]
pub(super) struct Settings {
    pub space: Space,
    pub alpha: f64,
    pub initial_vigilance: f64,
    pub vigilance_step: f64,
    pub max_epochs: usize,
    pub max_categories: usize,
}

impl Settings {
    pub fn no_templates(&self) -> Templates {
        let rules = Rules::unsupervised(self.initial_vigilance, Limits::NONE);
        Artmap::new(Hyperboxes::new(self.space, self.alpha, 1.0), rules, Vigilances::default())
    }
}

/// Why a path ended. The numbers are part of the file format.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    DesiredError = 0,
    Irreducible = 1,
    MaxEpochs = 2,
    MaxCategories = 3,
}

/// Which erring templates have their vigilance raised.
#[derive(Clone, Copy)]
pub(super) enum Raising {
    /// Those that alone exceed the desired error, or else the worst.
    Paper,
    /// Those with at least a tenth of the worst one's errors, which takes far fewer epochs.
    Broad,
}

pub(super) struct Path<'a> {
    settings: Settings,
    data: TrainingSet<'a>,
    desired_error: f64,
    raising: Raising,
    /// They hold their own vigilances, so that a scan can skip those that a row falls short of.
    boxes: Hyperboxes,
    /// For each row, the vigilance of its last owner, which a template founded on it inherits.
    inherited: Vec<f64>,
    epochs: usize,
    stop: Option<Stop>,
}

/// The labels that each template wins with the weights frozen.
struct Census {
    /// Templates that won a row, in the order of `map`.
    winners: Vec<usize>,
    map: MapField,
    /// Whether a higher vigilance could part the rows that each of `winners` won.
    is_divisible: Vec<bool>,
}

impl<'a> Path<'a> {
    pub fn new(
        settings: Settings,
        data: TrainingSet<'a>,
        desired_error: f64,
        raising: Raising,
    ) -> Self {
        let inherited = vec![settings.initial_vigilance; data.order.len()];
        let boxes = settings.no_templates().categories.geometry;
        Self { settings, data, desired_error, raising, boxes, inherited, epochs: 0, stop: None }
    }

    pub fn stop(&self) -> Stop {
        self.stop.unwrap_or(Stop::MaxEpochs)
    }

    /// The model after one more epoch and its training error (eq. 6), until the path ends.
    pub fn next_epoch(&mut self, monitor: &mut Monitor) -> Result<Option<(Templates, f64)>> {
        if self.stop.is_some() || self.epochs == self.settings.max_epochs {
            return Ok(None);
        }
        let owners = self.cluster(monitor)?;
        let census = self.count(monitor)?;
        if census.winners.len() > self.settings.max_categories {
            require!(
                self.epochs > 0,
                "the first epoch already needs {} categories, more than max_categories={}; \
                 raise it or lower initial_vigilance",
                census.winners.len(),
                self.settings.max_categories
            );
            self.stop = Some(Stop::MaxCategories);
            return Ok(None);
        }
        self.epochs += 1;
        let errors: u64 = (0..census.map.len()).map(|j| census.map.errors(j)).sum();
        let error = errors as f64 / owners.len() as f64;
        let mut templates = self.settings.no_templates();
        templates.categories.geometry = self.boxes.subset(&census.winners, Vec::new());
        templates.readout = Vigilances(subset(self.boxes.vigilances(), &census.winners));
        if error <= self.desired_error {
            self.stop = Some(Stop::DesiredError);
        } else {
            self.raise(&census, &owners);
        }
        templates.categories.map = census.map;
        Ok(Some((templates, error)))
    }

    /// One pass of learning, which leaves only templates that own a row. Returns each row's owner.
    fn cluster(&mut self, monitor: &mut Monitor) -> Result<Vec<usize>> {
        let (mut owners, mut query) = (Vec::with_capacity(self.inherited.len()), Query::default());
        let least = self.least_vigilance();
        let Self { data, boxes, inherited, .. } = self;
        data.for_each(monitor, |x, _| {
            boxes.present(x, &mut query);
            let picked = pick(boxes, boxes.vigilances(), least, &query);
            let owner = picked.unwrap_or(boxes.len());
            if picked.is_some() {
                boxes.learn(owner, &query);
            } else {
                boxes.push(&query, inherited[owners.len()]);
            }
            owners.push(owner);
            check_size(boxes.numbers())
        })?;
        let kept = renumber(&mut owners, self.boxes.len());
        self.boxes = self.boxes.subset(&kept, subset(self.boxes.vigilances(), &kept));
        Ok(owners)
    }

    /// Eq. 3.
    fn count(&self, monitor: &mut Monitor) -> Result<Census> {
        let (mut picks, mut query) = (Vec::with_capacity(self.inherited.len()), Query::default());
        let least = self.least_vigilance();
        self.data.for_each(monitor, |x, _| {
            self.boxes.present(x, &mut query);
            // The row's owner contains it, so some template passes.
            picks.push(pick(&self.boxes, self.boxes.vigilances(), least, &query).unwrap_or(0));
            Ok(())
        })?;
        let winners = renumber(&mut picks, self.boxes.len());
        let TrainingSet { source, dim, classes, order, .. } = self.data;
        let mut first_rows = vec![0; winners.len()];
        picks.iter().zip(order).rev().for_each(|(&pick, &row)| first_rows[pick] = row);
        let (mut map, mut is_divisible) = (MapField::default(), vec![false; winners.len()]);
        first_rows.iter().enumerate().for_each(|(slot, &row)| map.commit(slot, classes[row]));
        let (mut x, mut first) = (vec![0.0; dim], vec![0.0; dim]);
        for (&pick, &row) in picks.iter().zip(order) {
            map.record(pick, classes[row]);
            if !is_divisible[pick] && row != first_rows[pick] {
                source(row, &mut x);
                source(first_rows[pick], &mut first);
                is_divisible[pick] = x != first;
            }
        }
        Ok(Census { winners, map, is_divisible })
    }

    /// Raises the vigilance of erring templates, and deletes those that are now too large.
    fn raise(&mut self, census: &Census, owners: &[usize]) {
        let mut vigilance = self.boxes.vigilances().to_vec();
        let eligible: Vec<(usize, u64)> = (0..census.winners.len())
            .filter(|&j| census.is_divisible[j])
            .map(|j| (census.winners[j], census.map.errors(j)))
            .filter(|&(template, errors)| errors > 0 && vigilance[template] < 1.0 - 1e-9)
            .collect();
        let Some(worst) = eligible.iter().map(|entry| entry.1).max() else {
            self.stop = Some(Stop::Irreducible);
            return;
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
                vigilance[template] = (old + self.settings.vigilance_step).min((1.0 + old) / 2.0);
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
    }

    /// No template of this epoch has less.
    fn least_vigilance(&self) -> f64 {
        self.boxes.vigilances().iter().chain(&self.inherited).copied().fold(1.0, f64::min)
    }
}

fn subset(vigilances: &[f64], templates: &[usize]) -> Vec<f64> {
    templates.iter().map(|&template| vigilances[template]).collect()
}

/// Closes the gaps in `references` to `len` templates. Returns the templates that are referred to.
fn renumber(references: &mut [usize], len: usize) -> Vec<usize> {
    let mut is_used = vec![false; len];
    references.iter().for_each(|&template| is_used[template] = true);
    let used: Vec<usize> = (0..len).filter(|&template| is_used[template]).collect();
    let mut new_numbers = vec![0; len];
    used.iter().enumerate().for_each(|(new, &old)| new_numbers[old] = new);
    references.iter_mut().for_each(|template| *template = new_numbers[*template]);
    used
}
