//! The mean target of the rows that each of a regressor's boxes has learned, perhaps tuned by
//! gradient steps.

use crate::art::categories::{Learned, Place};
use crate::art::network::{FitObserver, Network};
use crate::data::rows::Rows;
use crate::ensemble::{Member, Members};
use crate::error::Result;
use crate::geometry::Query;
use crate::numeric::{put, put_row, swap_remove_row};
use crate::tensors::{ANY_COUNT, FINITE, Reader, Writer};

#[derive(Clone)]
pub(super) struct BoxMeans {
    width: usize,
    counts: Vec<u64>,
    /// In the targets' units.
    pub means: Vec<f64>,
    gradient_rate: f64,
    /// The range of each output, by which its errors are measured.
    pub ranges: Vec<f64>,
}

impl BoxMeans {
    pub fn new(width: usize, gradient_rate: f64) -> Self {
        Self {
            width,
            counts: Vec::new(),
            means: Vec::new(),
            gradient_rate,
            ranges: vec![0.0; width],
        }
    }

    pub fn emptied(&self) -> Self {
        Self { ranges: self.ranges.clone(), ..Self::new(self.width, self.gradient_rate) }
    }

    /// Takes in a row that the `network` has just learned as `x`.
    pub fn learn(
        &mut self,
        learned: &Learned,
        targets: &[f64],
        x: &[f64],
        network: &mut dyn Network,
    ) {
        self.add(learned, targets);
        if self.gradient_rate > 0.0 {
            self.descend(targets, x, network);
        }
    }

    /// The same for an encoded row that a `body` has learned.
    pub fn learn_with(
        &mut self,
        learned: &Learned,
        targets: &[f64],
        x: &[f64],
        body: &mut Members,
    ) {
        let Member { view, network, .. } = &mut body.units_mut()[0];
        view.with(x, |x| self.learn(learned, targets, x, &mut **network));
    }

    /// One step down the slope of half the squared error of the answer for `x`.
    fn descend(&mut self, targets: &[f64], x: &[f64], network: &mut dyn Network) {
        let (shares, mut answer) =
            (network.answers().contributors(x, &mut Query::default()), vec![0.0; self.width]);
        self.average(&shares, &mut answer);
        for (category, share) in shares {
            // With steps of one size, the last row's noise would always stay in the output.
            let rows = self.counts[category].max(1) as f64;
            let (step, mut agreement) = (self.gradient_rate * share / rows.sqrt(), 0.0);
            for (output, &range) in self.ranges.iter().enumerate().filter(|entry| *entry.1 > 0.0) {
                let (mean, error) = (
                    &mut self.means[category * self.width + output],
                    targets[output] - answer[output],
                );
                agreement += (error / range) * ((*mean - answer[output]) / range);
                *mean += step * error;
            }
            network.online().into_iter().for_each(|it| it.nudge(category, x, step * agreement));
        }
    }

    fn add(&mut self, learned: &Learned, targets: &[f64]) {
        let Some(category) = learned.place.category() else { return };
        if matches!(learned.place, Place::Found(_)) || self.counts[category] == 0 {
            put(&mut self.counts, category, 0);
            put_row(&mut self.means, category, targets);
        }
        self.counts[category] += 1;
        for (mean, target) in self.means[category * self.width..].iter_mut().zip(targets) {
            *mean += (target - *mean) / self.counts[category] as f64;
        }
        learned.dropped.iter().for_each(|&category| self.remove(category));
    }

    /// The mean of some boxes' means, each with its share.
    pub fn average(&self, shares: &[(usize, f64)], out: &mut [f64]) {
        for (output, out) in out.iter_mut().enumerate() {
            *out = shares
                .iter()
                .map(|(category, share)| share * self.means[category * self.width + output])
                .sum();
        }
    }

    pub fn remove(&mut self, category: usize) {
        self.counts.swap_remove(category);
        swap_remove_row(&mut self.means, category, self.width);
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.counts("box_counts", &[self.counts.len()], self.counts.iter().copied());
        out.matrix("box_means", &self.means, self.width);
    }

    pub fn read(&mut self, saved: &mut Reader, n_boxes: usize) -> Result<()> {
        self.counts = saved.counts("box_counts", &[n_boxes], ANY_COUNT)?;
        self.means = saved.floats("box_means", &[n_boxes, self.width], FINITE)?;
        Ok(())
    }
}

/// Takes the means during `fit`. Like the class counts, they describe the last epoch, unless that
/// would undo the gradient steps.
impl FitObserver for (&mut BoxMeans, Rows<'_>) {
    fn start_epoch(&mut self) {
        if self.0.gradient_rate == 0.0 {
            self.0.counts.fill(0);
        }
    }

    fn note(&mut self, row: usize, x: &[f64], learned: &Learned, network: &mut dyn Network) {
        self.0.learn(learned, self.1.get(row), x, network);
    }
}
