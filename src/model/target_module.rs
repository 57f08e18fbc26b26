//! A regressor's second Fuzzy ART module, whose categories are the classes of the first.

use crate::error::Result;
use crate::geometry::{Geometry, Query, hyperbox::Hyperboxes};
use crate::monitor::Monitor;
use crate::params::{POSITIVE, Params, UNIT};
use crate::persist::archive::Archive;
use crate::rows::{Columns, Rows};
use crate::scaling::{Scaler, Widening};
use crate::search::{MatchTracking, best, resonate};

#[derive(Clone)]
pub(super) struct TargetModule {
    scaler: Scaler,
    boxes: Hyperboxes,
    vigilance: f64,
    max_categories: usize,
}

impl TargetModule {
    pub fn new(params: &Params, n_outputs: usize) -> Result<Self> {
        Ok(Self {
            scaler: Scaler::automatic(n_outputs),
            boxes: Hyperboxes::new(n_outputs, params.number("alpha", POSITIVE)?, 1.0),
            vigilance: params.number("target_vigilance", UNIT)?,
            max_categories: params.limit("max_categories")?,
        })
    }

    pub fn len(&self) -> usize {
        self.boxes.len()
    }

    pub fn numbers(&self) -> usize {
        self.boxes.numbers()
    }

    /// The scale that these targets need.
    pub fn plan(&self, targets: Rows, monitor: &mut Monitor) -> Result<(Scaler, Option<Widening>)> {
        self.scaler.including(
            targets,
            Columns { table: "y", width: self.scaler.width(), names: None },
            monitor,
        )
    }

    pub fn rescale(&mut self, (scaler, widening): (Scaler, Option<Widening>)) {
        self.scaler = scaler;
        widening.iter().for_each(|widening| self.boxes.widen(widening));
    }

    /// Learns one row of targets, and returns its category.
    pub fn learn(&mut self, targets: &[f64], query: &mut Query) -> usize {
        let mut y = vec![0.0; targets.len()];
        self.scaler.scale(targets, &mut y);
        self.boxes.present(&y, query);
        // The first module refers to these categories, so a full one stretches them instead.
        let is_full = self.len() >= self.max_categories;
        let stretched = || best(&self.boxes, query, f64::NEG_INFINITY, |_| true).map(|c| c.index);
        let passing = resonate(&self.boxes, query, self.vigilance, MatchTracking::Off, |_| true);
        match passing.or_else(|| is_full.then(stretched).flatten()) {
            Some(category) => {
                self.boxes.learn(category, query);
                category
            }
            None => {
                self.boxes.commit(self.len(), query);
                self.len() - 1
            }
        }
    }

    /// The mean of the categories' centres under `weights`, in the targets' units.
    pub fn average(&self, weights: &[f64], out: &mut [f64]) {
        for (column, out) in out.iter_mut().enumerate() {
            let centre = |category| {
                let (lower, upper) = self.boxes.extent(category, column);
                (lower + upper) / 2.0
            };
            let active = weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0);
            *out = self
                .scaler
                .position(column, active.map(|(category, weight)| weight * centre(category)).sum());
        }
    }

    pub fn write(&self, archive: &mut Archive) {
        self.scaler.write(archive);
        self.boxes.write(archive);
    }

    pub fn read(&mut self, archive: &mut Archive) -> Result<()> {
        self.scaler.read(archive)?;
        self.boxes.read(archive)
    }

    pub fn export(&self, archive: &mut Archive) {
        self.boxes.export(&self.scaler, archive);
    }
}
