//! A model without targets. Each of its categories is a cluster, and has a number.

use std::borrow::Cow;

use super::{Prediction, PredictionBatch, Task, TaskSpec, Training, wrong_targets};
use crate::data::outcome::{CodedTargets, Outcome};
use crate::encode::Encoder;
use crate::error::Result;
use crate::geometry::{Query, layer::Layer};
use crate::limits::MAX_COUNT;
use crate::pipeline::{FitData, Pipeline};
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer};

#[derive(Clone, Default)]
pub(super) struct Clusterer {
    /// The numbers of the first categories. Any other has its index.
    numbers: Vec<usize>,
    /// The clusters of the rows that were learned last.
    labels: Vec<usize>,
}

impl Clusterer {
    fn number(&self, category: usize) -> usize {
        self.numbers.get(category).copied().unwrap_or(category)
    }

    /// Numbers the categories so that the `winners` of a whole data set skip none. Later boxes can
    /// take all of a box's rows, and it is then numbered last.
    fn renumber(&mut self, winners: &[usize], n_categories: usize) {
        let mut is_unused = vec![true; n_categories];
        for &winner in winners {
            is_unused[winner] = false;
        }
        let mut order: Vec<usize> = (0..n_categories).collect();
        order.sort_by_key(|&category| is_unused[category]);
        self.numbers.clear();
        if !order.is_sorted() {
            self.numbers.resize(n_categories, 0);
            for (number, &category) in order.iter().enumerate() {
                self.numbers[category] = number;
            }
        }
    }
}

impl Task for Clusterer {
    fn outcome(&self) -> Outcome {
        Outcome::Clusters
    }

    fn n_classes(&self) -> usize {
        1
    }

    fn shapes(&self, layers: Vec<Layer>, n_categories: usize) -> Result<Vec<Layer>> {
        let numbers = (0..n_categories).map(|category| self.number(category) as u64);
        Ok(layers.into_iter().map(|layer| layer.counts("labels", numbers.clone())).collect())
    }

    fn labels(&self) -> Option<&[usize]> {
        Some(&self.labels)
    }

    fn reconfigure(&mut self, _spec: &TaskSpec) -> Result<()> {
        Ok(())
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.section("clusters", |out| {
            out.indices("numbers", &self.numbers);
            out.indices("labels", &self.labels);
        });
    }

    fn read(&mut self, saved: &mut Reader, _encoder: &Encoder) -> Result<()> {
        saved.section("clusters", |saved| {
            self.numbers = saved.indices("numbers", saved.rows("numbers")?)?;
            self.labels = saved.indices("labels", MAX_COUNT)?;
            Ok(())
        })
    }
}

impl Training for Clusterer {
    fn check_targets(&self, targets: CodedTargets, _n_rows: usize, _n_new: usize) -> Result<()> {
        if let CodedTargets::None = targets { Ok(()) } else { Err(wrong_targets()) }
    }

    fn classes_for_fit<'a>(
        &mut self,
        _targets: CodedTargets<'a>,
        order: &[usize],
        _monitor: &mut Monitor,
    ) -> Result<Cow<'a, [usize]>> {
        Ok(Cow::Owned(vec![0; order.len()]))
    }

    fn fit(
        &mut self,
        pipeline: &mut Pipeline,
        data: FitData,
        monitor: &mut Monitor,
    ) -> Result<usize> {
        let epochs = pipeline.fit(data, monitor)?;
        let winners = monitor.unseen(|monitor| {
            let FitData { rows, threads, .. } = data;
            let batch = PredictionBatch {
                pipeline,
                rows,
                n_classes: 1,
                abstain_rate: None,
                threads,
                monitor,
            };
            self.winners(batch)
        })?;
        let winners: Vec<usize> = winners.into_iter().flatten().collect();
        self.renumber(&winners, pipeline.members.n_categories());
        self.labels = winners.into_iter().map(|winner| self.number(winner)).collect();
        Ok(epochs)
    }

    fn class_for_row(
        &mut self,
        _targets: CodedTargets,
        _row: usize,
        _query: &mut Query,
    ) -> Result<usize> {
        Ok(0)
    }

    /// Those that are left keep their numbers. New ones take those that became free.
    fn note_dropped(&mut self, dropped: &[usize], n_left: usize) {
        let mut n_categories = n_left + dropped.len();
        for &category in dropped {
            self.numbers.extend(self.numbers.len()..n_categories);
            n_categories -= 1;
            self.numbers.swap(category, n_categories);
        }
    }

    fn note_restart(&mut self) {
        *self = Self::default();
    }

    fn set_labels(&mut self, labels: Vec<usize>) {
        self.labels = labels;
    }
}

impl Prediction for Clusterer {
    fn predict_clusters(&self, batch: PredictionBatch) -> Result<Vec<usize>> {
        let winners = self.winners(batch)?;
        Ok(winners.into_iter().map(|winner| self.number(winner.unwrap_or(0))).collect())
    }
}
