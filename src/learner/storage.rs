//! A model as a description and tensors, and back.

use super::{Config, Model};
use crate::data::schema::{Columns, Outcome};
use crate::ensemble::{Body, Seat};
use crate::error::Result;
use crate::models::Algorithm;
use crate::tensors::{Reader, Writer};

/// All of a model that is not a tensor.
pub(crate) struct Description {
    pub config: Config,
    pub features: Columns,
    pub outcome: Outcome,
    pub seed: u64,
    pub crew: Option<Crew>,
    /// See [`Warmup::earlier`](super::warmup::Warmup::earlier).
    pub earlier_params: Vec<(usize, Algorithm)>,
}

/// The voters that an ensemble was built with.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Crew {
    pub seats: Vec<Seat>,
    pub is_shuffled: bool,
}

impl Model {
    pub(crate) fn describe(&self) -> Description {
        let crew = match &self.body {
            Body::Single(_) => None,
            Body::Voting(voting) => {
                Some(Crew { seats: voting.seats(), is_shuffled: voting.seed.is_some() })
            }
        };
        Description {
            config: self.config.clone(),
            features: self.features.clone(),
            outcome: self.outcome.clone(),
            seed: self.seed,
            crew,
            earlier_params: self.warmup.earlier.clone(),
        }
    }

    pub(crate) fn tensors(&self) -> Writer<'_> {
        let mut out = Writer::default();
        out.count("rows_seen", self.rows_seen);
        out.count("epochs", self.epochs);
        self.encoder.write(&mut out);
        out.section("warmup", |out| self.warmup.write(self.features.count(), out));
        out.section("network", |out| self.body.write(out));
        if let Some(module) = &self.target_module {
            out.section("targets", |out| module.write(out));
        }
        if self.outcome == Outcome::Clusters {
            out.section("clusters", |out| self.clusters.write(out));
        }
        out
    }

    pub(crate) fn restore(description: Description, saved: &mut Reader) -> Result<Self> {
        let Description { config, features, outcome, seed, crew, earlier_params } = description;
        let mut model = Self::assemble(config, features, outcome, seed, crew)?;
        model.rows_seen = saved.count("rows_seen")?;
        if model.rows_seen == 0 {
            return Ok(model);
        }
        model.epochs = saved.count("epochs")?;
        model.encoder.read(saved)?;
        if let Some(module) = &mut model.target_module {
            saved.section("targets", |saved| module.read(saved))?;
        }
        let (width, n_classes) = (model.features.count(), model.n_classes());
        saved.section("warmup", |saved| model.warmup.read(saved, width, n_classes))?;
        model.warmup.earlier = earlier_params;
        saved.section("network", |saved| model.body.read(saved, n_classes))?;
        if model.outcome == Outcome::Clusters {
            let count = model.n_categories();
            saved.section("clusters", |saved| model.clusters.read(saved, count))?;
        }
        Ok(model)
    }
}
