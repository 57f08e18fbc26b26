//! A regressor's second Fuzzy ART module, whose categories are the classes of the first.

use super::RegressorSettings;
use crate::art::categories::{Categories, Limits, SearchSettings, WhenFull};
use crate::data::rows::Rows;
use crate::encode::Encoder;
use crate::encode::view::{View, ViewSpec, WeightSpec};
use crate::error::Result;
use crate::geometry::space::{Change, Space};
use crate::geometry::{Geometry, Query, hyperbox::Hyperboxes, layer::Layer};
use crate::support::memory::check_size;
use crate::tensors::{Reader, Writer, consistent};

#[derive(Clone)]
pub(super) struct TargetModule {
    encoder: Encoder,
    clusters: Categories<Hyperboxes>,
    /// The length of each output's range.
    spans: Vec<f64>,
}

impl TargetModule {
    pub fn new(settings: RegressorSettings, n_outputs: usize) -> Self {
        Self {
            encoder: if settings.is_robust {
                Encoder::robust_for_targets(n_outputs)
            } else {
                Encoder::min_max(n_outputs)
            },
            clusters: empty_clusters(settings, n_outputs),
            spans: vec![0.0; n_outputs],
        }
    }

    pub fn set_settings(&mut self, settings: RegressorSettings) {
        let mut clusters = empty_clusters(settings, self.spans.len());
        clusters.inherit(&self.clusters);
        self.clusters = clusters;
    }

    pub fn len(&self) -> usize {
        self.clusters.geometry.len()
    }

    pub fn spans(&self) -> &[f64] {
        &self.spans
    }

    pub fn numbers(&self) -> usize {
        self.clusters.geometry.numbers()
    }

    /// Widens its scale to take in these targets, or fails and changes nothing.
    pub fn include(&mut self, targets: Rows) -> Result<()> {
        let mut encoder = self.encoder.clone();
        let boxes = &self.clusters.geometry;
        let edges = |column: usize| {
            (0..boxes.len())
                .flat_map(|cluster| <[f64; 2]>::from(boxes.extent(cluster, column)))
                .collect()
        };
        let change = encoder.include_targets(targets, edges)?;
        self.encoder = encoder;
        self.update_spans();
        self.clusters.geometry.follow(Change {
            axis_map: change.axis_map(),
            added: &[],
            spread: None,
            total_weight: self.encoder.width() as f64,
        });
        Ok(())
    }

    fn update_spans(&mut self) {
        for (output, span) in self.spans.iter_mut().enumerate() {
            *span = self.encoder.decode(output, 1.0) - self.encoder.decode(output, 0.0);
        }
    }

    /// Learns one row of targets, and returns its category.
    pub fn learn(&mut self, targets: &[f64], query: &mut Query) -> Result<usize> {
        check_size(self.numbers())?;
        let mut y = vec![0.0; targets.len()];
        self.encoder.encode(targets, &mut y);
        let learned = self.clusters.learn(&y, 0, query);
        Ok(learned.place.category().unwrap_or(0))
    }

    /// The mean of some categories' centres, each with its weight, in the targets' units.
    pub fn average(&self, weights: impl Iterator<Item = (usize, f64)> + Clone, out: &mut [f64]) {
        for (column, out) in out.iter_mut().enumerate() {
            let centre = |category: usize| {
                let (lower, upper) = self.clusters.geometry.extent(category, column);
                (lower + upper) / 2.0
            };
            let decode = |at: f64| self.encoder.decode(column, at);
            *out = if self.encoder.is_linear() {
                decode(weights.clone().map(|(category, weight)| weight * centre(category)).sum())
            } else {
                weights.clone().map(|(category, weight)| weight * decode(centre(category))).sum()
            };
        }
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        self.encoder.write(out);
        self.clusters.geometry.write(out);
    }

    pub fn read(&mut self, saved: &mut Reader) -> Result<()> {
        if !saved.has("scaler.knots") {
            self.encoder = Encoder::min_max(self.spans.len());
        }
        consistent(!saved.has("axes.columns"), "axes")?;
        self.encoder.read(saved, Default::default())?;
        self.update_spans();
        self.clusters.geometry.read(saved)?;
        // Its map field has one class, and no counts that matter.
        for category in 0..self.len() {
            self.clusters.map.commit(category, 0);
        }
        Ok(())
    }

    pub fn export(&self) -> Result<Layer> {
        let spec = ViewSpec { weights: WeightSpec::default(), squares: false };
        let view = View::new(&self.encoder, spec, false);
        let layer = self.encoder.decode_layer(self.clusters.geometry.export(), &view)?;
        Ok(Layer { name: "target_boxes", ..layer })
    }
}

fn empty_clusters(settings: RegressorSettings, n_outputs: usize) -> Categories<Hyperboxes> {
    // The first module refers to these clusters, so they are never dropped.
    let limits = Limits { max_categories: settings.max_categories, horizon: None };
    let search = SearchSettings {
        when_full: WhenFull::Stretch,
        ..SearchSettings::unsupervised(settings.vigilance, limits)
    };
    Categories::new(Hyperboxes::new(Space::cube(n_outputs), settings.alpha, 1.0), search)
}
