//! Boosted ARTMAP (Verzi, Heileman, Georgiopoulos and Healy, 1998): every template has its own
//! vigilance, which rises while the template errs.

mod path;
mod validation;

use super::Built;
use crate::artmap::{Artmap, Categories, Rules};
use crate::error::Result;
use crate::geometry::{Query, hyperbox::Hyperboxes};
use crate::monitor::Monitor;
use crate::network::{Network, Online, Probe, Reader, TrainingSet};
use crate::params::{FRACTION, POSITIVE, Params, UNIT};
use crate::persist::archive::{ANY_COUNT, Archive};
use crate::readout::Readout;
use crate::scaling::Scaler;
use crate::search::best;
use path::{Path, Raising};

/// Vigilance rises in decimal steps, which a match on grid data meets only up to rounding.
const TOLERANCE: f64 = 1e-12;

/// The vigilance of each template.
#[derive(Clone)]
struct Vigilances {
    each: Vec<f64>,
    /// No template has less.
    least: f64,
}

impl Vigilances {
    fn new(each: Vec<f64>) -> Self {
        Self { least: each.iter().copied().fold(1.0, f64::min), each }
    }

    fn subset(&self, templates: &[usize]) -> Self {
        Self::new(templates.iter().map(|&template| self.each[template]).collect())
    }

    fn push(&mut self, vigilance: f64) {
        self.least = self.least.min(vigilance);
        self.each.push(vigilance);
    }

    /// The best template that the presented row matches within the template's own vigilance.
    fn pick(&self, boxes: &Hyperboxes, query: &Query) -> Option<usize> {
        let floor = self.least - TOLERANCE;
        best(boxes, query, floor, |c| c.matched >= self.each[c.index] - TOLERANCE).map(|c| c.index)
    }
}

impl Readout<Hyperboxes> for Vigilances {
    fn vigilance(&self, _rules: &Rules, category: usize) -> f64 {
        self.each[category]
    }

    fn recognise(
        &self,
        categories: &Categories<Hyperboxes>,
        probe: Probe,
        query: &mut Query,
        _evidence: &mut [f64],
    ) -> Option<usize> {
        Self::present(&categories.geometry, probe.unclipped, query);
        self.pick(&categories.geometry, query).map(|template| categories.map.label(template))
    }
}

type Templates = Artmap<Hyperboxes, Vigilances>;

#[derive(Clone, Copy)]
struct Settings {
    dim: usize,
    alpha: f64,
    initial_vigilance: f64,
    vigilance_step: f64,
    max_epochs: usize,
    max_categories: usize,
}

impl Settings {
    fn no_templates(&self) -> Templates {
        let rules = Rules::unsupervised(self.initial_vigilance, self.max_categories);
        Artmap::new(Hyperboxes::new(self.dim, self.alpha, 1.0), rules, Vigilances::new(Vec::new()))
    }
}

/// Why a path ended. The numbers are part of the file format.
#[derive(Clone, Copy, PartialEq)]
enum Stop {
    DesiredError = 0,
    Irreducible = 1,
    MaxEpochs = 2,
    MaxCategories = 3,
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
    /// `None` is chosen by validation.
    desired_error: Option<f64>,
    templates: Templates,
    history: History,
}

pub(super) fn boosted_artmap(params: &Params, dim: usize) -> Built {
    let settings = Settings {
        dim,
        alpha: params.number("alpha", POSITIVE)?,
        initial_vigilance: params.number("initial_vigilance", UNIT)?,
        vigilance_step: params.number("vigilance_step", FRACTION)?,
        max_epochs: params.count("max_iter")?,
        max_categories: params.limit("max_categories")?,
    };
    let desired_error = params.number_or_auto("desired_error", UNIT)?;
    Ok(Box::new(Boosted {
        settings,
        desired_error,
        templates: settings.no_templates(),
        history: History::default(),
    }))
}

impl History {
    fn write(&self, archive: &mut Archive) {
        archive.put_floats("desired_error", &[], [self.desired_error]);
        archive.put_counts("stop_reason", &[], [self.stop]);
        archive.put_floats("training_error", &[self.errors.len()], self.errors.clone());
        archive.put_counts("n_categories", &[self.sizes.len()], self.sizes.clone());
    }

    fn read(archive: &mut Archive) -> Result<Self> {
        let epochs = [archive.rows("training_error")?.max(1)];
        Ok(Self {
            desired_error: archive.float("desired_error", 0.0..=1.0)?,
            stop: archive.counts("stop_reason", &[], Stop::MaxCategories as u64 + 1)?[0],
            errors: archive.floats("training_error", &epochs, 0.0..=1.0)?,
            sizes: archive.counts("n_categories", &epochs, ANY_COUNT)?,
        })
    }
}

impl Network for Boosted {
    fn n_categories(&self) -> usize {
        self.templates.n_categories()
    }

    fn numbers(&self) -> usize {
        self.templates.numbers()
    }

    fn reader(&self) -> &dyn Reader {
        &self.templates
    }

    fn online(&mut self) -> Option<&mut dyn Online> {
        None
    }

    fn fit(&mut self, data: TrainingSet, monitor: &mut Monitor) -> Result<usize> {
        let (desired_error, raising) = match self.desired_error {
            Some(error) => (error, Raising::Paper),
            None => {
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
        if self.desired_error.is_none() && path.stop() == Stop::Irreducible {
            // The folds can hold fewer conflicts than all the rows do.
            self.history.desired_error = self.history.errors.last().copied().unwrap_or(0.0);
        }
        Ok(self.history.errors.len())
    }

    fn write(&self, archive: &mut Archive) {
        self.templates.write(archive);
        archive.put_floats(
            "vigilance",
            &[self.n_categories()],
            self.templates.readout.each.clone(),
        );
        archive.write_section("history", |section| self.history.write(section));
    }

    fn read(&mut self, archive: &mut Archive, n_classes: usize) -> Result<()> {
        self.templates.read(archive, n_classes)?;
        self.templates.readout =
            Vigilances::new(archive.floats("vigilance", &[self.n_categories()], 0.0..=1.0)?);
        self.history = History::read(&mut archive.section("history"))?;
        Ok(())
    }

    fn export(&self, scaler: &Scaler, archive: &mut Archive) {
        self.templates.export(scaler, archive);
        archive.write_section("history", |section| self.history.write(section));
    }
}
