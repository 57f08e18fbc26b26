//! A regressor's second Fuzzy ART module, whose categories are the classes of the first.

use crate::art::categories::{Categories, Rules, WhenFull};
use crate::data::rows::Rows;
use crate::encode::{Encoder, Revision};
use crate::error::Result;
use crate::geometry::{Geometry, Query, hyperbox::Hyperboxes, layer::Layer};
use crate::models::TargetSettings;
use crate::params::options::Bounds;
use crate::support::{memory::check_size, monitor::Monitor};
use crate::tensors::{Reader, Writer};

#[derive(Clone)]
pub(super) struct TargetModule {
    encoder: Encoder,
    clusters: Categories<Hyperboxes>,
}

impl TargetModule {
    pub fn new(settings: TargetSettings, n_outputs: usize, max_categories: usize) -> Result<Self> {
        let rules = Rules {
            when_full: WhenFull::Stretch,
            ..Rules::unsupervised(settings.vigilance, max_categories)
        };
        Ok(Self {
            encoder: Encoder::new(&Bounds::Auto, n_outputs, false)?,
            clusters: Categories::new(Hyperboxes::new(n_outputs, settings.alpha, 1.0), rules),
        })
    }

    pub fn len(&self) -> usize {
        self.clusters.geometry.len()
    }

    pub fn n_outputs(&self) -> usize {
        self.encoder.space().dim
    }

    pub fn numbers(&self) -> usize {
        self.clusters.geometry.numbers()
    }

    /// The scale that these targets need.
    pub fn plan(&self, targets: Rows, monitor: &mut Monitor) -> Result<(Encoder, Revision)> {
        self.encoder.including(targets, |column| format!("column {column} of y"), monitor)
    }

    pub fn adopt(&mut self, (encoder, revision): (Encoder, Revision)) {
        self.encoder = encoder;
        revision.change().into_iter().for_each(|change| self.clusters.geometry.follow(change));
    }

    /// Learns one row of targets, and returns its category.
    pub fn learn(&mut self, targets: &[f64], query: &mut Query) -> Result<usize> {
        check_size(self.numbers())?;
        let mut y = vec![0.0; targets.len()];
        self.encoder.encode(targets, &mut y);
        Ok(self.clusters.learn(&y, 0, query).category)
    }

    /// The mean of some categories' centres, each with its weight, in the targets' units.
    pub fn average(&self, weights: impl Iterator<Item = (usize, f64)> + Clone, out: &mut [f64]) {
        for (column, out) in out.iter_mut().enumerate() {
            let term = |(category, weight): (usize, f64)| {
                let (lower, upper) = self.clusters.geometry.extent(category, column);
                weight * ((lower + upper) / 2.0)
            };
            *out = self.encoder.decode(column, weights.clone().map(term).sum());
        }
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        self.encoder.write(out);
        self.clusters.geometry.write(out);
    }

    pub fn read(&mut self, saved: &mut Reader) -> Result<()> {
        self.encoder.read(saved)?;
        self.clusters.geometry.read(saved)?;
        // Its map field has one class, and no counts that matter.
        (0..self.len()).for_each(|category| self.clusters.map.commit(category, 0));
        Ok(())
    }

    pub fn export(&self) -> Layer {
        Layer { name: "target_boxes", ..self.encoder.decode_layer(self.clusters.geometry.export()) }
    }
}
