//! How familiar rows are, and on which of them a model abstains.

use super::batch::{PredictionBatch, RowResult};
use crate::art::network::{Answers, NoveltyInput};
use crate::art::workspace::Workspace;
use crate::ensemble::FamiliarityScorer;
use crate::error::Result;

/// How far a row may lie from the value of columns that never varied, and still be recognised.
const FAMILIAR_OFFSET: f64 = 0.25;

/// A row in every form that judging it can need.
#[derive(Clone, Copy)]
pub(super) struct RowToScore<'a> {
    pub translated: &'a [f64],
    pub encoded: NoveltyInput<'a>,
    /// How far it lies off the axes.
    offset: f64,
}

pub(super) fn familiarity(batch: PredictionBatch) -> Result<Vec<f64>> {
    let members = &batch.pipeline.members;
    let calibration = batch.abstain_rate.map(|_| FamiliarityScorer::new(members.all()));
    map_rows(batch, |row, workspace| {
        let score = match &calibration {
            Some(calibration) => calibration.familiarity(row.encoded.unclipped, workspace.query()),
            None => members.published_score(row.encoded.unclipped, workspace.query()),
        };
        score - row.offset
    })
}

/// The class that `answers` gives for each familiar row.
pub(super) fn answer_or_abstain(
    batch: PredictionBatch,
    answers: &dyn Answers,
) -> Result<Vec<Option<usize>>> {
    predict_or_abstain(
        batch,
        |row, workspace| answers.predict_one(row.encoded.clipped, workspace),
        |row, workspace| answers.recognise(row.encoded, workspace),
    )
}

/// For each row, whether the model answers for it.
pub(super) fn are_familiar(batch: PredictionBatch) -> Result<Vec<bool>> {
    let members = batch.pipeline.members.answers();
    let published_rule =
        |row: RowToScore, workspace: &mut Workspace| members.recognise(row.encoded, workspace);
    let answers = predict_or_abstain(batch, |_, _| 0, published_rule)?;
    Ok(answers.iter().map(Option::is_some).collect())
}

/// What `predict` gives for each familiar row. Without a threshold, the `published_rule` decides.
pub(super) fn predict_or_abstain(
    batch: PredictionBatch,
    predict: impl Fn(RowToScore, &mut Workspace) -> usize + Sync,
    published_rule: impl Fn(RowToScore, &mut Workspace) -> Option<usize> + Sync,
) -> Result<Vec<Option<usize>>> {
    let calibration = FamiliarityScorer::new(batch.pipeline.members.all());
    let threshold = batch.abstain_rate.and_then(|rate| calibration.threshold(rate));
    map_rows(batch, |row, workspace| {
        if row.offset > FAMILIAR_OFFSET {
            return None;
        }
        let Some(threshold) = threshold else { return published_rule(row, workspace) };
        let score = calibration.familiarity(row.encoded.unclipped, workspace.query()) - row.offset;
        (score >= threshold).then(|| predict(row, workspace))
    })
}

fn map_rows<T: RowResult>(
    batch: PredictionBatch,
    answer: impl Fn(RowToScore, &mut Workspace) -> T + Sync,
) -> Result<Vec<T>> {
    let pipeline = batch.pipeline;
    let encoder = &pipeline.encoder;
    let completer = encoder.has_later_times(batch.rows).then(|| pipeline.pattern_completer());
    batch.map_encoded(1, |block, workspace, out| {
        let mut unclipped = vec![0.0; encoder.dim()];
        for (row, out) in out.iter_mut().enumerate() {
            let translated = block.translated.get(row);
            let offset = encoder.encode_unclipped(translated, &mut unclipped);
            if let Some(completer) = &completer {
                completer.complete_later_times(translated, &mut unclipped);
            }
            let encoded = NoveltyInput { unclipped: &unclipped, clipped: block.encoded.get(row) };
            *out = answer(RowToScore { translated, encoded, offset }, workspace);
        }
    })
}
