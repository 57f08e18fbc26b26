//! A model as a description and tensors, and back.

use super::{Config, Model, Params};
use crate::data::columns::Columns;
use crate::data::outcome::Outcome;
use crate::encode::{Encoder, Vocabulary, view::WeightSpec};
use crate::ensemble::{EnsembleSpec, Members, Voting};
use crate::error::Result;
use crate::models::Algorithm;
use crate::rules::RuleList;
use crate::tensors::{ANY_COUNT, Reader, Writer, consistent};

/// All of a model that is not a tensor.
pub(crate) struct Description {
    pub config: Config,
    pub features: Columns,
    pub vocabulary: Vocabulary,
    pub outcome: Outcome,
    pub seed: u64,
    /// A single model's.
    pub lens: Option<WeightSpec>,
    /// An ensemble's.
    pub crew: Option<EnsembleSpec>,
    /// See [`Sample::earlier`](super::sample::Sample::earlier).
    pub earlier_params: Vec<(usize, Algorithm)>,
}

impl Model {
    pub(crate) fn describe(&self) -> Description {
        let (lens, crew) = match &self.body {
            Members::Single(unit) => (Some(unit.lens), None),
            Members::Voting(voting) => (None, Some(EnsembleSpec::clone(&voting.crew))),
        };
        Description {
            config: self.config.clone(),
            features: self.features.clone(),
            vocabulary: self.encoder.vocabulary(),
            outcome: self.outcome.clone(),
            seed: self.seed,
            lens,
            crew,
            earlier_params: self.sample.earlier.clone(),
        }
    }

    pub(crate) fn tensors(&self) -> Writer<'_> {
        let mut out = Writer::default();
        out.count("rows_seen", self.rows_seen);
        out.count("fitted_rows", self.fitted_rows);
        out.count("epochs", self.epochs);
        out.counts("class_rows", &[self.class_rows.len()], self.class_rows.iter().copied());
        self.encoder.write(&mut out);
        out.section("sample", |out| self.sample.write(self.features.count(), out));
        out.section("network", |out| self.body.write(out));
        if let Some(module) = &self.target_module {
            out.section("targets", |out| module.write(out));
        }
        self.rule_list.iter().for_each(|list| out.section("rules", |out| list.write(out)));
        if self.outcome == Outcome::Clusters {
            out.section("clusters", |out| self.clusters.write(out));
        }
        out
    }

    pub(crate) fn restore(description: Description, saved: &mut Reader) -> Result<Self> {
        let Description { config, features, vocabulary, outcome, seed, lens, crew, earlier_params } =
            description;
        let mut model = Self::assemble(config, features, outcome, seed)?;
        model.rows_seen = saved.count("rows_seen")?;
        if model.rows_seen == 0 {
            return Ok(model);
        }
        model.may_exceed_limits = true;
        model.fitted_rows = saved.count("fitted_rows")?.min(model.rows_seen);
        model.epochs = saved.count("epochs")?;
        model.class_rows = saved.counts("class_rows", &[model.classes().len()], ANY_COUNT)?;
        model.encoder.read(saved, vocabulary)?;
        if let Some(module) = &mut model.target_module {
            saved.section("targets", |saved| module.read(saved))?;
        }
        model.restore_body(lens, crew, saved)?;
        let (n_classes, n_categories) = (model.n_classes(), model.n_categories());
        let n_outputs = model.target_module.as_ref().map_or(0, |module| module.n_outputs());
        saved.section("sample", |saved| {
            model.sample.read(saved, &model.encoder, n_classes, n_outputs)
        })?;
        let is_like = |earlier: &(usize, Algorithm)| {
            earlier.1.fixed_change(&model.body.units()[0].algorithm).is_none()
        };
        consistent(earlier_params.iter().all(is_like), "earlier_params")?;
        model.sample.earlier = earlier_params;
        if model.check_online().is_err() {
            // A batch method has no use for the rows that format 2 kept.
            model.sample = Default::default();
        }
        if let Some(means) = model.box_means() {
            saved.section("targets", |saved| means.read(saved, n_categories))?;
        }
        if let Params::Rules(_) = model.config.params {
            let read = |saved: &mut Reader| RuleList::read(saved, &model.encoder, n_classes);
            model.rule_list = Some(saved.section("rules", read)?);
        }
        if model.outcome == Outcome::Clusters {
            saved.section("clusters", |saved| model.clusters.read(saved))?;
        }
        Ok(model)
    }

    fn restore_body(
        &mut self,
        lens: Option<WeightSpec>,
        crew: Option<EnsembleSpec>,
        saved: &mut Reader,
    ) -> Result<()> {
        // The views are read below, so until then the networks need only be buildable.
        let blank = Encoder::min_max(1);
        let site = self.site(&blank);
        match (&mut self.body, lens, crew) {
            (Members::Single(unit), lens, None) => {
                unit.lens = lens.filter(WeightSpec::is_valid).unwrap_or_default()
            }
            (Members::Voting(voting), None, Some(crew)) => {
                *voting = Voting::new(crew, self.seed, site, false)?
            }
            _ => consistent(false, "ensemble")?,
        }
        self.encoder.track_spread(self.body.needs().spread);
        self.encoder.read_spread(saved)?;
        let site = self.site(&self.encoder);
        saved.section("network", |saved| self.body.read(saved, site))
    }
}
