//! The mean target of the rows that each of a regressor's boxes has learned.

use crate::art::categories::{Learned, Place};
use crate::art::network::Witness;
use crate::data::rows::Rows;
use crate::error::Result;
use crate::numeric::{put, put_row, swap_remove_row};
use crate::tensors::{ANY_COUNT, FINITE, Reader, Writer};

#[derive(Clone)]
pub(super) struct BoxMeans {
    width: usize,
    counts: Vec<u64>,
    /// In the targets' units.
    pub means: Vec<f64>,
}

impl BoxMeans {
    pub fn new(width: usize) -> Self {
        Self { width, counts: Vec::new(), means: Vec::new() }
    }

    pub fn add(&mut self, learned: &Learned, targets: &[f64]) {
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

/// Takes the means during `fit`. Like the class counts, they describe the last epoch.
impl Witness for (&mut BoxMeans, Rows<'_>) {
    fn start_epoch(&mut self) {
        self.0.counts.fill(0);
    }

    fn note(&mut self, row: usize, learned: &Learned) {
        self.0.add(learned, self.1.get(row));
    }
}
