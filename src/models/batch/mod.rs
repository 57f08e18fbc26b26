//! What Boosted ARTMAP and Micro-ARTMAP share. Each box has its own vigilance, and epoch after
//! epoch the worst boxes give way to smaller ones, until some measure of error reaches a goal.

mod changes;
mod pruning;
mod templates;
mod validation;
mod win_counts;

pub(super) use changes::Changes;
pub(super) use pruning::prune;
pub(super) use templates::TOLERANCE;
pub(super) use win_counts::{WinCounts, renumber};

use std::any::Any;

use super::builder::{Built, Limits};
use crate::art::artmap::Artmap;
use crate::art::categories::SearchSettings;
use crate::art::familiarity::Neighbourhood;
use crate::art::network::{Answers, FitObserver, Network, Online, of_same_kind};
use crate::art::training::TrainingSet;
use crate::error::{Result, require};
use crate::geometry::layer::{Layer, Quantity};
use crate::geometry::{Offsets, Query, hyperbox::Hyperboxes};
use crate::params::Setting;
use crate::support::monitor::Monitor;
use crate::tensors::{ANY_COUNT, Reader, Writer};
use templates::{Templates, Vigilances, replay_growth};

/// No share of rows, and no entropy in bits, is as high.
pub(super) const HIGHEST_GOAL: f64 = 64.0;

pub(super) trait Method: Clone + Send + Sync + 'static {
    /// Whether validation takes the highest goal that does about as well as the best.
    const PREFERS_FEW_BOXES: bool = false;

    /// Starts from no `boxes`.
    fn path<'a>(
        &'a self,
        data: TrainingSet<'a>,
        boxes: Hyperboxes,
        goal: f64,
        raising: Raising,
    ) -> impl Path + 'a;

    fn max_epochs(&self) -> usize;
}

pub(super) trait Path {
    /// Learns, and counts.
    fn next_epoch(&mut self, monitor: &mut Monitor) -> Result<Epoch>;

    /// Prepares the epoch after this one, or says why there is none.
    fn raise(&mut self, epoch: &Epoch) -> Option<Stop>;

    /// The last epoch without the boxes that do not pay for themselves, if the method deletes any.
    fn pruned(&self, _epoch: &Epoch, _monitor: &mut Monitor) -> Result<Option<Epoch>> {
        Ok(None)
    }
}

pub(super) struct Epoch {
    /// With their vigilances.
    pub boxes: Hyperboxes,
    pub win_counts: WinCounts,
    /// What has to reach the goal.
    pub measure: f64,
}

impl Epoch {
    /// The model so far, which has only the boxes that win a row.
    fn templates(&self, empty: &Templates) -> Templates {
        let (mut templates, winners) = (empty.clone(), &self.win_counts.winners);
        templates.categories.geometry = self.boxes.subset(winners, Vec::new());
        templates.categories.map = self.win_counts.map.clone();
        templates.readout =
            Vigilances(winners.iter().map(|&j| self.boxes.vigilances()[j]).collect());
        templates
    }
}

/// Why a path ended. The numbers are part of the file format.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    Goal = 0,
    Irreducible = 1,
    MaxEpochs = 2,
    MaxCategories = 3,
}

/// Python's name for each [`Stop`], by its number.
#[cfg(feature = "python")]
pub(crate) const STOP_REASONS: [&str; 4] = ["goal", "irreducible", "max_iter", "max_categories"];

/// Which of the erring boxes give way.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Raising {
    /// Those that the model's paper says.
    Paper,
    /// All that are at least a tenth as bad as the worst, which takes far fewer epochs.
    Broad,
}

#[derive(Clone)]
struct Batch<M> {
    method: M,
    /// `Auto` chooses it by validation.
    goal: Setting,
    limit: usize,
    empty: Templates,
    templates: Templates,
    history: History,
}

pub(super) fn batch_network(
    method: impl Method,
    goal: Setting,
    boxes: Hyperboxes,
    limits: Limits,
) -> Built {
    let limit = limits.without_horizon()?.max_categories;
    let empty =
        Artmap::new(boxes, SearchSettings::unsupervised(0.0, Limits::NONE), Vigilances::default());
    let (templates, history) = (empty.clone(), History::default());
    Ok(Box::new(Batch { method, goal, limit, empty, templates, history }))
}

/// The goal, and the measure and the size after each epoch, under Boosted ARTMAP's names.
#[derive(Clone, Default)]
struct History {
    desired_error: f64,
    stop: u64,
    errors: Vec<f64>,
    sizes: Vec<u64>,
}

impl History {
    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.float("desired_error", self.desired_error);
        out.count("stop_reason", self.stop);
        out.vector("training_error", &self.errors);
        out.counts("n_categories", &[self.sizes.len()], self.sizes.iter().copied());
    }

    fn read(saved: &mut Reader) -> Result<Self> {
        let epochs = [saved.rows("training_error")?.max(1)];
        Ok(Self {
            desired_error: saved.float("desired_error", 0.0..=HIGHEST_GOAL)?,
            stop: saved.counts("stop_reason", &[], Stop::MaxCategories as u64 + 1)?[0],
            errors: saved.floats("training_error", &epochs, 0.0..=HIGHEST_GOAL)?,
            sizes: saved.counts("n_categories", &epochs, ANY_COUNT)?,
        })
    }

    fn export(&self) -> Layer {
        Layer::new("history")
            .floats("desired_error", Quantity::Plain, &[], [self.desired_error])
            .counts("stop_reason", [self.stop])
            .floats("training_error", Quantity::Plain, &[self.errors.len()], self.errors.clone())
            .counts("n_categories", self.sizes.clone())
    }
}

impl<M: Method> Network for Batch<M> {
    fn n_categories(&self) -> usize {
        self.templates.n_categories()
    }

    fn familiarity(&self, unclipped: &[f64], near: Neighbourhood, query: &mut Query) -> f64 {
        self.templates.familiarity(unclipped, near, query)
    }

    fn published_score(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        self.templates.published_score(unclipped, query)
    }

    fn offsets(&self, category: usize, x: &[f64]) -> Offsets {
        self.templates.offsets(category, x)
    }

    fn numbers(&self) -> usize {
        self.templates.numbers()
    }

    fn answers(&self) -> &dyn Answers {
        &self.templates
    }

    fn online(&mut self) -> Option<&mut dyn Online> {
        None
    }

    fn fit(
        &mut self,
        data: TrainingSet,
        observer: &mut dyn FitObserver,
        monitor: &mut Monitor,
    ) -> Result<usize> {
        let (method, limit, empty) = (&self.method, &self.limit, &self.empty);
        let (goal, raising) = match self.goal {
            Setting::Given(goal) => (goal, Raising::Paper),
            Setting::Auto => {
                (validation::choose_goal(method, empty, data, monitor)?, Raising::Broad)
            }
        };
        let mut history = History { desired_error: goal, ..History::default() };
        let mut path = method.path(data, empty.categories.geometry.clone(), goal, raising);
        let mut last = None;
        let stop = loop {
            let epoch = path.next_epoch(monitor)?;
            let size = epoch.win_counts.winners.len();
            if size > *limit {
                require!(
                    !history.errors.is_empty(),
                    "the first epoch already needs {size} categories, more than max_categories={limit}; \
                     raise it or lower initial_vigilance"
                );
                break Stop::MaxCategories;
            }
            history.errors.push(epoch.measure);
            history.sizes.push(size as u64);
            self.templates = epoch.templates(empty);
            match path.raise(last.insert(epoch)) {
                Some(stop) => break stop,
                None if history.errors.len() == method.max_epochs() => break Stop::MaxEpochs,
                None => {}
            }
        };
        if self.goal == Setting::Auto && stop == Stop::Irreducible {
            // The folds can hold fewer conflicts than all the rows do.
            history.desired_error = history.errors.last().copied().unwrap_or(0.0);
        }
        if self.goal == Setting::Auto
            && let Some(last) = last.filter(|_| matches!(stop, Stop::Goal | Stop::Irreducible))
            && let Some(pruned) = path.pruned(&last, monitor)?
        {
            let at = history.errors.len() - 1;
            history.errors[at] = pruned.measure;
            history.sizes[at] = pruned.win_counts.winners.len() as u64;
            history.desired_error = history.desired_error.max(pruned.measure);
            self.templates = pruned.templates(empty);
        }
        self.history = History { stop: stop as u64, ..history };
        replay_growth(&self.templates, self.empty.clone(), data, observer, monitor)?;
        Ok(self.history.errors.len())
    }

    fn learned(&self) -> &dyn Any {
        self
    }

    fn inherit(&mut self, learned: &dyn Any) -> Result<()> {
        let earlier: &Self = of_same_kind(learned)?;
        self.history.clone_from(&earlier.history);
        self.templates.readout.clone_from(&earlier.templates.readout);
        self.templates.inherit(earlier.templates.learned())
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        self.templates.write(out);
        out.vector("vigilance", &self.templates.readout.0);
        out.section("history", |out| self.history.write(out));
    }

    fn read(&mut self, saved: &mut Reader, n_classes: usize) -> Result<()> {
        self.templates.read(saved, n_classes)?;
        let vigilances = saved.floats("vigilance", &[self.n_categories()], 0.0..=1.0)?;
        self.templates.readout = Vigilances(vigilances);
        self.history = saved.section("history", History::read)?;
        Ok(())
    }

    fn export(&self) -> Vec<Layer> {
        let vigilances = self.templates.readout.0.iter().copied();
        vec![self.templates.layer(vigilances), self.history.export()]
    }
}
