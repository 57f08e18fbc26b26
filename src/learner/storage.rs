//! A model as a description and tensors, and back.

use super::{Config, Model};
use crate::data::columns::Columns;
use crate::data::outcome::Outcome;
use crate::encode::Vocabulary;
use crate::error::Result;
use crate::pipeline::MemberSpecs;
use crate::stream::{EarlierParams, Stream};
use crate::tensors::{Reader, Writer};

/// All of a model that is not a tensor.
pub(crate) struct ModelDescription {
    pub config: Config,
    pub features: Columns,
    pub vocabulary: Vocabulary,
    pub outcome: Outcome,
    pub seed: u64,
    pub members: MemberSpecs,
    pub earlier_params: EarlierParams,
}

impl Model {
    pub(crate) fn describe(&self) -> ModelDescription {
        ModelDescription {
            config: self.config.clone(),
            features: self.features.clone(),
            vocabulary: self.pipeline.encoder.vocabulary(),
            outcome: self.task.outcome(),
            seed: self.pipeline.spec.seed,
            members: self.pipeline.member_specs(),
            earlier_params: self.stream.earlier_params(),
        }
    }

    pub(crate) fn tensors(&self) -> Writer<'_> {
        let mut out = Writer::default();
        out.count("rows_seen", self.rows_seen);
        out.count("epochs", self.epochs);
        self.pipeline.write(&mut out);
        self.task.write(&mut out);
        self.stream.write(self.pipeline.encoder.width(), &mut out);
        out
    }

    pub(crate) fn restore(description: ModelDescription, saved: &mut Reader) -> Result<Self> {
        let ModelDescription {
            config,
            features,
            vocabulary,
            outcome,
            seed,
            members,
            earlier_params,
        } = description;
        let mut model = Self::assemble(config, features, outcome, seed)?;
        model.rows_seen = saved.count("rows_seen")?;
        if model.rows_seen == 0 {
            return Ok(model);
        }
        model.may_exceed_limits = true;
        model.epochs = saved.count("epochs")?;
        model.pipeline.encoder.read(saved, vocabulary)?;
        model.task.read(saved, &model.pipeline.encoder)?;
        model.pipeline.read_members(members, model.task.n_classes(), saved)?;
        model.stream =
            Stream::read(saved, earlier_params, &model.pipeline, model.stream_context())?;
        if model.check_online().is_err() {
            model.stream = Stream::Fixed;
        }
        Ok(model)
    }
}
