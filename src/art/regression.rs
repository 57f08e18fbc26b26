//! A network whose categories each keep the mean target of their rows, and answer with it.

use std::any::Any;

use super::artmap::Artmap;
use super::categories::{Categories, Dropped, Learned, Place};
use super::familiarity::Neighbourhood;
use super::network::{Answers, FitObserver, Network, Online, fit_by_epochs, of_same_kind};
use super::readout::Readout;
use super::training::{Example, TrainingSet};
use crate::error::Result;
use crate::geometry::layer::{Layer, Quantity};
use crate::geometry::{Geometry, Offsets, Query, space::Change};
use crate::numeric::{put, put_row, swap_remove_row};
use crate::support::monitor::Monitor;
use crate::tensors::{ANY_COUNT, FINITE, Reader, Writer};

/// Gradient steps on the outputs and on the categories themselves, after each row.
#[derive(Clone)]
pub(crate) struct GradientDescent<G> {
    pub rate: f64,
    /// Moves a category up the slope of the logarithm of its activation by a row, by a step.
    pub move_category: fn(&mut G, usize, &[f64], f64),
}

#[derive(Clone)]
pub(crate) struct RegressionNetwork<G, R> {
    artmap: Artmap<G, R>,
    n_outputs: usize,
    /// The rows in each category's mean.
    counts: Vec<u64>,
    /// Category by category, in the targets' units.
    means: Vec<f64>,
    descent: Option<GradientDescent<G>>,
}

impl<G: Geometry, R: Readout<G>> RegressionNetwork<G, R> {
    pub fn new(
        artmap: Artmap<G, R>,
        n_outputs: usize,
        descent: Option<GradientDescent<G>>,
    ) -> Self {
        Self { artmap, n_outputs, counts: Vec::new(), means: Vec::new(), descent }
    }

    fn add_to_mean(&mut self, place: Place, targets: &[f64]) {
        let Some(category) = place.category() else { return };
        if matches!(place, Place::Found(_)) || self.counts[category] == 0 {
            put(&mut self.counts, category, 0);
            put_row(&mut self.means, category, targets);
        }
        self.counts[category] += 1;
        for (mean, target) in self.means[category * self.n_outputs..].iter_mut().zip(targets) {
            *mean += (target - *mean) / self.counts[category] as f64;
        }
    }

    fn drop_means(&mut self, categories: &[usize]) {
        for &category in categories {
            self.counts.swap_remove(category);
            swap_remove_row(&mut self.means, category, self.n_outputs);
        }
    }

    /// The categories that take part in the answer, with shares that sum to 1.
    fn shares(&self, x: &[f64], query: &mut Query) -> Vec<(usize, f64)> {
        let Categories { geometry, map, .. } = &self.artmap.categories;
        R::present(geometry, x, query);
        let votes = self.artmap.readout.votes(&self.artmap.categories, query);
        let total: f64 = votes.iter().map(|(_, weight)| weight).sum();
        let rows = |category: usize| map.support(category).max(1) as f64;
        let mut shares = Vec::with_capacity(votes.len());
        for (identical, weight) in votes {
            // Identical categories divide their weight by support.
            let all_rows: f64 = identical.iter().copied().map(rows).sum();
            for category in identical {
                shares.push((category, weight / total * (rows(category) / all_rows)));
            }
        }
        shares
    }

    fn average(&self, shares: &[(usize, f64)], out: &mut [f64]) {
        for (output, out) in out.iter_mut().enumerate() {
            let mean = |category: usize| self.means[category * self.n_outputs + output];
            *out = shares.iter().map(|&(category, share)| share * mean(category)).sum();
        }
    }

    /// One step down the slope of half the squared error of the answer for a row.
    fn descend(&mut self, descent: GradientDescent<G>, example: Example, query: &mut Query) {
        let shares = self.shares(example.x, query);
        let mut answer = vec![0.0; self.n_outputs];
        self.average(&shares, &mut answer);
        for (category, share) in shares {
            // With steps of one size, the last row's noise would always stay in the output.
            let rows = self.counts[category].max(1) as f64;
            let step = descent.rate * share / rows.sqrt();
            // How far the category pulls the answer towards the targets.
            let mut agreement = 0.0;
            for (output, &span) in example.outputs.spans.iter().enumerate() {
                if span > 0.0 {
                    let mean = &mut self.means[category * self.n_outputs + output];
                    let error = example.outputs.values[output] - answer[output];
                    agreement += (error / span) * ((*mean - answer[output]) / span);
                    *mean += step * error;
                }
            }
            let geometry = &mut self.artmap.categories.geometry;
            (descent.move_category)(geometry, category, example.x, step * agreement);
        }
    }

    /// Like the class counts, the means describe the last epoch, unless that would undo the steps.
    fn start_epoch(&mut self) {
        self.artmap.categories.map.clear_counts();
        if self.descent.is_none() {
            self.counts.fill(0);
        }
    }
}

impl<G: Geometry, R: Readout<G>> Online for RegressionNetwork<G, R> {
    fn learn(&mut self, example: Example, query: &mut Query) -> Learned {
        let learned = self.artmap.learn(example, query);
        self.add_to_mean(learned.place, example.outputs.values);
        self.drop_means(&learned.dropped);
        if let Some(descent) = self.descent.clone() {
            self.descend(descent, example, query);
        }
        learned
    }

    fn follow(&mut self, change: Change) {
        self.artmap.follow(change);
    }

    fn follows_size(&self) -> bool {
        self.artmap.follows_size()
    }

    fn relabel(&mut self, new_classes: &[usize]) {
        self.artmap.relabel(new_classes);
    }

    fn remove(&mut self, category: usize) {
        self.artmap.remove(category);
        self.drop_means(&[category]);
    }

    /// Its classes are clusters of targets, which a user cannot name.
    fn forget(&mut self, _is_forgotten: &[bool], _is_strict: bool) {}

    fn enforce_limits(&mut self) -> Dropped {
        let dropped = self.artmap.enforce_limits();
        self.drop_means(&dropped);
        dropped
    }
}

impl<G: Geometry, R: Readout<G>> Network for RegressionNetwork<G, R> {
    fn n_categories(&self) -> usize {
        self.artmap.n_categories()
    }

    fn numbers(&self) -> usize {
        self.artmap.numbers()
    }

    fn answers(&self) -> &dyn Answers {
        &self.artmap
    }

    fn familiarity(&self, unclipped: &[f64], near: Neighbourhood, query: &mut Query) -> f64 {
        self.artmap.familiarity(unclipped, near, query)
    }

    fn published_score(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        self.artmap.published_score(unclipped, query)
    }

    fn offsets(&self, category: usize, x: &[f64]) -> Offsets {
        self.artmap.offsets(category, x)
    }

    fn mean_outputs(&self, x: &[f64], query: &mut Query, out: &mut [f64]) {
        self.average(&self.shares(x, query), out);
    }

    fn online(&mut self) -> Option<&mut dyn Online> {
        Some(self)
    }

    fn fit(
        &mut self,
        data: TrainingSet,
        observer: &mut dyn FitObserver,
        monitor: &mut Monitor,
    ) -> Result<usize> {
        let max_epochs = self.artmap.categories.search.max_epochs;
        fit_by_epochs(self, data, max_epochs, observer, monitor, Self::start_epoch)
    }

    fn learned(&self) -> &dyn Any {
        self
    }

    fn inherit(&mut self, learned: &dyn Any) -> Result<()> {
        let earlier: &Self = of_same_kind(learned)?;
        self.counts.clone_from(&earlier.counts);
        self.means.clone_from(&earlier.means);
        self.artmap.inherit(earlier.artmap.learned())
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        self.artmap.write(out);
        out.counts("box_counts", &[self.counts.len()], self.counts.iter().copied());
        out.matrix("box_means", &self.means, self.n_outputs);
    }

    fn read(&mut self, saved: &mut Reader, n_classes: usize) -> Result<()> {
        self.artmap.read(saved, n_classes)?;
        let shape = [self.n_categories(), self.n_outputs];
        self.counts = saved.counts("box_counts", &shape[..1], ANY_COUNT)?;
        self.means = saved.floats("box_means", &shape, FINITE)?;
        Ok(())
    }

    fn export(&self) -> Vec<Layer> {
        let shape = [self.n_categories(), self.n_outputs];
        let with_means =
            |layer: Layer| layer.floats("outputs", Quantity::Plain, &shape, self.means.clone());
        self.artmap.export().into_iter().map(with_means).collect()
    }
}
