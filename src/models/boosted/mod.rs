//! Boosted ARTMAP (Verzi, Heileman, Georgiopoulos and Healy, 1998): every template has its own
//! vigilance, which rises while the template errs.

mod path;
mod templates;
mod validation;

use super::design::{Built, Design, Limits};
use crate::art::network::{Answers, Network, Online, TrainingSet, Witness};
use crate::error::Result;
use crate::geometry::layer::{Layer, Quantity};
use crate::geometry::{Offsets, Query, space::Space};
use crate::params::rules::{AUTO_OR_UNIT, COUNT, FRACTION, POSITIVE, UNIT};
use crate::params::{Setting, parameters};
use crate::support::monitor::Monitor;
use crate::tensors::{ANY_COUNT, Reader, Writer};
use path::{Path, Raising, Settings, Stop};
use templates::{Templates, Vigilances, reenact};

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

impl Design for BoostedArtmap {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let Self { desired_error, initial_vigilance, vigilance_step, alpha, max_iter } = *self;
        let settings = Settings {
            space,
            alpha,
            initial_vigilance,
            vigilance_step,
            max_epochs: max_iter,
            max_categories: limits.without_horizon()?.max_categories,
        };
        let (templates, history) = (settings.no_templates(), History::default());
        Ok(Box::new(Boosted { settings, desired_error, templates, history }))
    }
}

/// What boosting did, epoch by epoch.
#[derive(Clone, Default)]
struct History {
    desired_error: f64,
    stop: u64,
    errors: Vec<f64>,
    sizes: Vec<u64>,
}

#[derive(Clone)]
struct Boosted {
    settings: Settings,
    desired_error: Setting,
    templates: Templates,
    history: History,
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
            desired_error: saved.float("desired_error", 0.0..=1.0)?,
            stop: saved.counts("stop_reason", &[], Stop::MaxCategories as u64 + 1)?[0],
            errors: saved.floats("training_error", &epochs, 0.0..=1.0)?,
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

impl Network for Boosted {
    fn n_categories(&self) -> usize {
        self.templates.n_categories()
    }

    fn familiarity(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        self.templates.familiarity(unclipped, query)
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
        witness: &mut dyn Witness,
        monitor: &mut Monitor,
    ) -> Result<usize> {
        let (desired_error, raising) = match self.desired_error {
            Setting::Given(error) => (error, Raising::Paper),
            Setting::Auto => {
                (validation::choose_desired_error(self.settings, data, monitor)?, Raising::Broad)
            }
        };
        let mut path = Path::new(self.settings, data, desired_error, raising);
        self.history = History { desired_error, ..History::default() };
        while let Some((templates, error)) = path.next_epoch(monitor)? {
            self.history.errors.push(error);
            self.history.sizes.push(templates.n_categories() as u64);
            self.templates = templates;
        }
        self.history.stop = path.stop() as u64;
        if self.desired_error == Setting::Auto && path.stop() == Stop::Irreducible {
            // The folds can hold fewer conflicts than all the rows do.
            self.history.desired_error = self.history.errors.last().copied().unwrap_or(0.0);
        }
        reenact(&self.templates, self.settings.no_templates(), data, witness, monitor)?;
        Ok(self.history.errors.len())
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
