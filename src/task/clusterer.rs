//! A model without targets. It gives its network's clusters the numbers that a user sees.

use super::{Prediction, PredictionBatch, Task, TaskSpec, Training};
use crate::art::network::{Answers, Network};
use crate::data::outcome::Outcome;
use crate::encode::Encoder;
use crate::error::Result;
use crate::geometry::layer::Layer;
use crate::limits::MAX_COUNT;
use crate::pipeline::{FitData, Pipeline};
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer};

#[derive(Clone, Default)]
pub(super) struct Clusterer {
    /// The numbers of the network's first clusters. Any other keeps its own.
    numbers: Vec<usize>,
    /// The clusters of the rows that were learned last.
    labels: Vec<usize>,
}

impl Clusterer {
    fn number(&self, cluster: usize) -> usize {
        self.numbers.get(cluster).copied().unwrap_or(cluster)
    }

    /// Numbers the clusters so that those of a whole data set, in `used`, skip none. Later boxes can
    /// take all of a box's rows, and it is then numbered last.
    fn renumber(&mut self, used: &[usize]) {
        let mut is_unused = vec![true; used.iter().max().map_or(0, |last| last + 1)];
        for &cluster in used {
            is_unused[cluster] = false;
        }
        let mut order: Vec<usize> = (0..is_unused.len()).collect();
        order.sort_by_key(|&cluster| is_unused[cluster]);
        self.numbers.clear();
        if !order.is_sorted() {
            self.numbers.resize(order.len(), 0);
            for (number, &cluster) in order.iter().enumerate() {
                self.numbers[cluster] = number;
            }
        }
    }

    /// The network's cluster for each row.
    fn clusters(&self, batch: PredictionBatch) -> Result<Vec<usize>> {
        let member = batch.pipeline.members.first();
        batch.map_rows(|x, workspace| {
            let winner = member.strongest(x, workspace.query(), &|_, _| true);
            member.network.cluster(winner.unwrap_or(0))
        })
    }
}

impl Task for Clusterer {
    fn outcome(&self) -> Outcome {
        Outcome::Clusters
    }

    fn n_classes(&self) -> usize {
        1
    }

    fn shapes(&self, layers: Vec<Layer>, network: &dyn Network) -> Result<Vec<Layer>> {
        let number = |category| self.number(network.cluster(category)) as u64;
        let numbers = (0..network.n_categories()).map(number);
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
    fn fit(
        &mut self,
        pipeline: &mut Pipeline,
        data: FitData,
        monitor: &mut Monitor,
    ) -> Result<usize> {
        let epochs = pipeline.fit(data, monitor)?;
        let clusters = monitor
            .unseen(|monitor| self.clusters(PredictionBatch::of_fit(pipeline, data, monitor)))?;
        self.renumber(&clusters);
        self.labels = clusters.into_iter().map(|cluster| self.number(cluster)).collect();
        Ok(epochs)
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
        Ok(self.clusters(batch)?.into_iter().map(|cluster| self.number(cluster)).collect())
    }
}
