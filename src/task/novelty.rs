//! How familiar rows are, and on which of them a model abstains.

use std::sync::OnceLock;

use super::batch::{PredictionBatch, RowResult};
use crate::art::network::{Answers, NoveltyInput};
use crate::art::workspace::Workspace;
use crate::encode::FAMILIAR_OFFSET;
use crate::ensemble::{FamiliarityScorer, Members};
use crate::error::Result;
use crate::numeric::normalise;
use crate::support::memory::check_free;

/// A row in every form that judging it can need.
#[derive(Clone, Copy)]
pub(super) struct RowToScore<'a> {
    pub translated: &'a [f64],
    pub encoded: NoveltyInput<'a>,
    /// How far it lies off the axes.
    offset: f64,
}

/// A class with fewer rows is *small*, unless it has this share of the average class's.
const SMALL_CLASS_ROWS: u64 = 10;
const SMALL_CLASS_SHARE: f64 = 0.2;

/// Gives rows their scores, as the threshold is meant for.
struct Scorer<'a> {
    members: &'a Members,
    calibration: FamiliarityScorer<'a>,
    /// For each class, whether it is small. It is empty if none is.
    is_small: Vec<bool>,
    /// The lowest score of an ordinary row, a low one, and the median.
    landmarks: OnceLock<Option<[f64; 3]>>,
}

impl<'a> Scorer<'a> {
    fn new(batch: &PredictionBatch<'a, '_>) -> Self {
        let (members, class_rows) = (&batch.pipeline.members, batch.class_rows);
        let average = batch.rows_seen as f64 / class_rows.len() as f64;
        let small = 1..SMALL_CLASS_ROWS.min((SMALL_CLASS_SHARE * average) as u64);
        let mut is_small = Vec::new();
        if class_rows.iter().any(|rows| small.contains(rows)) {
            is_small.extend(class_rows.iter().map(|rows| small.contains(rows)));
        }
        let calibration = FamiliarityScorer::new(members.all());
        Self { members, calibration, is_small, landmarks: OnceLock::new() }
    }

    fn score(&self, row: RowToScore, workspace: &mut Workspace) -> f64 {
        let mut score = self.calibration.familiarity(row.encoded.unclipped, workspace.query());
        let is_off_axes = row.offset > FAMILIAR_OFFSET;
        if (is_off_axes || !self.is_small.is_empty())
            && let Some([lowest, low, median]) =
                *self.landmarks.get_or_init(|| self.calibration.thresholds([0.0, 0.05, 0.5]))
        {
            if is_off_axes {
                // The model abstains on it at any rate, so it must score below every threshold.
                score = score.min(lowest);
            } else if score < median
                && self.is_small[self.members.answers().predict_one(row.encoded.clipped, workspace)]
            {
                // A few rows cover their class thinly, so its other rows lie farther from them.
                score = (score + median - low).min(median);
            }
        }
        score - row.offset
    }
}

pub(super) fn familiarity(batch: PredictionBatch) -> Result<Vec<f64>> {
    let members = &batch.pipeline.members;
    let scorer = batch.abstain_rate.map(|_| Scorer::new(&batch));
    map_rows(batch, |row, workspace| match &scorer {
        Some(scorer) => scorer.score(row, workspace),
        None => members.published_score(row.encoded.unclipped, workspace.query()) - row.offset,
    })
}

/// For each row and column, its part in how strange the row is. A row's parts sum to 1, or are 0.
pub(crate) fn departures(batch: PredictionBatch) -> Result<Vec<Vec<f64>>> {
    let PredictionBatch { pipeline, rows_seen, .. } = batch;
    let (encoder, members) = (&pipeline.encoder, pipeline.members.all());
    check_free(size_of_val(batch.rows.values()))?;
    map_rows(batch, |row, workspace| {
        let mut parts = vec![0.0; encoder.width()];
        let mut add_shares = |own: Vec<f64>, weight: f64| {
            let total = own.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            let shares =
                own.iter().map(|own| own / total).map(|it| if it.is_nan() { 1.0 } else { it });
            parts.iter_mut().zip(shares).for_each(|(part, share)| *part += weight * share);
        };
        // What lies far off the axes is strange by itself, and outweighs the rest.
        let off_axes = row.offset / (row.offset + FAMILIAR_OFFSET);
        add_shares(encoder.offsets(row.translated, rows_seen).collect(), off_axes);
        for member in members {
            let own = member.departures(encoder, row.encoded.unclipped, workspace.query());
            add_shares(own, (1.0 - off_axes) / members.len() as f64);
        }
        if parts.iter().any(|&part| part > 0.0) {
            normalise(&mut parts);
        }
        parts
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
    let scorer = Scorer::new(&batch);
    let threshold = batch.abstain_rate.and_then(|rate| scorer.calibration.threshold(rate));
    map_rows(batch, |row, workspace| {
        if row.offset > FAMILIAR_OFFSET {
            return None;
        }
        let Some(threshold) = threshold else { return published_rule(row, workspace) };
        (scorer.score(row, workspace) >= threshold).then(|| predict(row, workspace))
    })
}

fn map_rows<T: RowResult>(
    batch: PredictionBatch,
    answer: impl Fn(RowToScore, &mut Workspace) -> T + Sync,
) -> Result<Vec<T>> {
    let PredictionBatch { pipeline, rows_seen, .. } = batch;
    let encoder = &pipeline.encoder;
    let completer = encoder.has_later_times(batch.rows).then(|| pipeline.pattern_completer());
    batch.map_encoded(1, |block, workspace, out| {
        let mut unclipped = vec![0.0; encoder.dim()];
        for (row, out) in out.iter_mut().enumerate() {
            let translated = block.translated.get(row);
            encoder.encode_unclipped(translated, &mut unclipped);
            let offset = encoder.offset(translated, rows_seen);
            if let Some(completer) = &completer {
                completer.complete_later_times(translated, &mut unclipped);
            }
            let encoded = NoveltyInput { unclipped: &unclipped, clipped: block.encoded.get(row) };
            *out = answer(RowToScore { translated, encoded, offset }, workspace);
        }
    })
}
