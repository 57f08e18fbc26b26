//! A regressor's second Fuzzy ART module, whose categories are the classes of the first.

use super::{Config, box_means::BoxMeans};
use crate::art::categories::{Categories, Limits, SearchSettings, WhenFull};
use crate::data::rows::Rows;
use crate::encode::view::{View, ViewSpec, WeightSpec};
use crate::encode::{Encoder, EncoderChange};
use crate::error::Result;
use crate::geometry::space::{Change, Space};
use crate::geometry::{Geometry, Query, hyperbox::Hyperboxes, layer::Layer};
use crate::models::{BoxOutput, TargetSettings};
use crate::params::options::Bounds;
use crate::support::{memory::check_size, monitor::Monitor};
use crate::tensors::{Reader, Writer};

#[derive(Clone)]
pub(super) struct TargetModule {
    encoder: Encoder,
    clusters: Categories<Hyperboxes>,
    /// `None` has the first module's boxes answer with the centres of their clusters.
    pub means: Option<BoxMeans>,
}

impl TargetModule {
    pub fn new(settings: TargetSettings, n_outputs: usize, config: &Config) -> Self {
        // The first module refers to these clusters, so they are never dropped.
        let search = SearchSettings::unsupervised(
            settings.vigilance,
            Limits { horizon: None, ..config.limits() },
        );
        let boxes = Hyperboxes::new(Space::cube(n_outputs), settings.alpha, 1.0);
        let takes_means = match settings.box_output {
            BoxOutput::Auto => !matches!(config.options.bounds, Bounds::Given(..)),
            chosen => chosen == BoxOutput::Mean,
        };
        Self {
            encoder: Encoder::min_max(n_outputs),
            clusters: Categories::new(
                boxes,
                SearchSettings { when_full: WhenFull::Stretch, ..search },
            ),
            means: takes_means.then(|| BoxMeans::new(n_outputs, settings.gradient_rate)),
        }
    }

    pub fn len(&self) -> usize {
        self.clusters.geometry.len()
    }

    pub fn n_outputs(&self) -> usize {
        self.encoder.width()
    }

    pub fn numbers(&self) -> usize {
        self.clusters.geometry.numbers()
    }

    /// The scale that these targets need.
    pub fn plan(&self, targets: Rows, monitor: &mut Monitor) -> Result<(Encoder, EncoderChange)> {
        let mut encoder = self.encoder.clone();
        let revision =
            encoder.include(targets, |column| format!("column {column} of y"), monitor)?;
        Ok((encoder, revision))
    }

    pub fn adopt(&mut self, (encoder, revision): (Encoder, EncoderChange)) {
        self.encoder = encoder;
        self.note_ranges();
        self.clusters.geometry.follow(Change {
            axis_map: revision.axis_map(),
            added: &[],
            spread: None,
            total_weight: self.encoder.width() as f64,
        });
    }

    fn note_ranges(&mut self) {
        for (output, range) in self.means.iter_mut().flat_map(|means| &mut means.ranges).enumerate()
        {
            *range = self.encoder.decode(output, 1.0) - self.encoder.decode(output, 0.0);
        }
    }

    /// Learns one row of targets, and returns its category.
    pub fn learn(&mut self, targets: &[f64], query: &mut Query) -> Result<usize> {
        check_size(self.numbers())?;
        let mut y = vec![0.0; targets.len()];
        self.encoder.encode(targets, &mut y);
        Ok(self.clusters.learn(&y, 0, query).place.category().unwrap_or(0))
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
        self.means.iter().for_each(|means| means.write(out));
    }

    pub fn read(&mut self, saved: &mut Reader) -> Result<()> {
        self.encoder.read(saved, Default::default())?;
        crate::tensors::consistent(self.encoder.is_plain(), "axes")?;
        self.note_ranges();
        self.clusters.geometry.read(saved)?;
        // Its map field has one class, and no counts that matter.
        (0..self.len()).for_each(|category| self.clusters.map.commit(category, 0));
        Ok(())
    }

    pub fn export(&self) -> Result<Layer> {
        let view = View::new(
            &self.encoder,
            ViewSpec { weights: WeightSpec::default(), squares: false },
            false,
        );
        Ok(Layer {
            name: "target_boxes",
            ..self.encoder.decode_layer(self.clusters.geometry.export(), &view)?
        })
    }
}
