//! A model without targets that only tells how familiar rows are.

use super::{Prediction, PredictionBatch, Task, TaskSpec, Training, novelty};
use crate::data::outcome::Outcome;
use crate::encode::Encoder;
use crate::ensemble::MOST_SCORES;
use crate::error::Result;
use crate::numeric::quantile;
use crate::pipeline::{FitData, Pipeline};
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer};

#[derive(Clone)]
pub(super) struct Detector;

impl Task for Detector {
    fn outcome(&self) -> Outcome {
        Outcome::Clusters
    }

    fn n_classes(&self) -> usize {
        1
    }

    fn reconfigure(&mut self, _spec: &TaskSpec) -> Result<()> {
        Ok(())
    }

    fn write<'a>(&'a self, _out: &mut Writer<'a>) {}

    fn read(&mut self, _saved: &mut Reader, _encoder: &Encoder) -> Result<()> {
        Ok(())
    }
}

impl Training for Detector {
    /// While each row is a category, the finished model can leave a row out exactly. Its scores of
    /// all the rows are then better than those of the calibration rows.
    fn fit(
        &mut self,
        pipeline: &mut Pipeline,
        data: FitData,
        monitor: &mut Monitor,
    ) -> Result<usize> {
        let epochs = pipeline.fit(data, monitor)?;
        if pipeline.members.n_categories() == data.rows.count() && data.rows.count() > 1 {
            let scores = monitor.unseen(|monitor| {
                let batch = PredictionBatch::of_fit(pipeline, data, monitor);
                novelty::familiarity(PredictionBatch { abstain_rate: Some(0.0), ..batch })
            })?;
            pipeline.members.all_mut()[0].scores = representative(scores).into();
        }
        Ok(epochs)
    }
}

impl Prediction for Detector {}

/// As many scores as a member keeps, with the same quantiles. The low ones lie evenly among them, so
/// that none are taken for one event, and a stream replaces them evenly.
fn representative(mut scores: Vec<f64>) -> Vec<f64> {
    scores.sort_unstable_by(f64::total_cmp);
    let len = scores.len().min(MOST_SCORES);
    let golden = |place: usize| (place as f64 * (5f64.sqrt() - 1.0) / 2.0).fract();
    let mut places: Vec<usize> = (0..len).collect();
    places.sort_by(|&a, &b| golden(a).total_cmp(&golden(b)));
    let mut kept = vec![0.0; len];
    for (rank, place) in places.into_iter().enumerate() {
        kept[place] = match len == scores.len() {
            true => scores[rank],
            false => quantile(&scores, (rank + 1) as f64 / (len + 1) as f64),
        };
    }
    kept
}
