//! Voters that learn the rows in different orders and average their probabilities.

use super::{Seat, Unit};
use crate::art::network::{Admit, Answers, Desk, Probe, TrainingSet};
use crate::error::{Result, require};
use crate::geometry::{Query, space::Space};
use crate::limits::MAX_VOTERS;
use crate::models::Task;
use crate::numeric::random::{scramble, shuffle};
use crate::numeric::{argmax, normalise};
use crate::support::{memory::check_size, monitor::Monitor, threads};
use crate::tensors::{ANY_COUNT, Reader, Writer, inconsistent};

/// A stream has only one order, so to make the voters differ, one in this many passes over each row.
const STREAM_SKIP: usize = 4;
/// No voter skips the first rows of a class, which it could not do without.
const UNSKIPPED_ROWS: u64 = 32;

#[derive(Clone)]
pub(crate) struct Voting {
    pub voters: Vec<Unit>,
    weights: Vec<f64>,
    /// `None` gives every voter the rows as they come.
    pub seed: Option<u64>,
    class_rows: Vec<u64>,
}

impl Voting {
    pub fn new(
        seats: Vec<Seat>,
        seed: Option<u64>,
        space: Space,
        max_categories: usize,
    ) -> Result<Self> {
        let is_fit = |seat: &Seat| {
            seat.algorithm.design().task() == Task::Classification
                && (1e-30..=1.0).contains(&seat.weight)
        };
        require!(
            (1..=MAX_VOTERS).contains(&seats.len()) && seats.iter().all(is_fit),
            "an ensemble has 1 to {MAX_VOTERS} classifiers, each with a weight from 0 to 1"
        );
        check_size(seats.len() * space.dim * 8)?;
        let weights = seats.iter().map(|seat| seat.weight).collect();
        let voters = seats.into_iter().map(|seat| Unit::new(seat.algorithm, space, max_categories));
        Ok(Self { voters: voters.collect::<Result<_>>()?, weights, seed, class_rows: Vec::new() })
    }

    pub fn seats(&self) -> Vec<Seat> {
        let seat =
            |(voter, &weight): (&Unit, _)| Seat { algorithm: voter.algorithm.clone(), weight };
        self.voters.iter().zip(&self.weights).map(seat).collect()
    }

    pub fn fit(&mut self, data: TrainingSet, monitor: &mut Monitor) -> Result<()> {
        data.order.iter().for_each(|&row| self.count_rows(data.classes[row], 1));
        let seed = self.seed;
        let fit = |(number, voter): (usize, &mut Unit), monitor: &mut Monitor| {
            let mut order = data.order.to_vec();
            if let Some(seed) = seed {
                shuffle(&mut order, scramble(seed, number as u64));
            }
            voter.network.fit(TrainingSet { order: &order, threads: 1, ..data }, monitor).map(drop)
        };
        threads::for_each(self.voters.iter_mut().enumerate(), data.threads, monitor, fit)
    }

    pub fn learn(&mut self, x: &[f64], class: usize, query: &mut Query) -> Result<()> {
        self.count_rows(class, 1);
        let (earlier, mut skips) = (self.class_rows[class] - 1, vec![false; self.voters.len()]);
        if let Some(seed) = self.seed.filter(|_| earlier >= UNSKIPPED_ROWS) {
            skips[..self.voters.len() / STREAM_SKIP].fill(true);
            shuffle(&mut skips, scramble(!seed, earlier));
        }
        for (voter, _) in self.voters.iter_mut().zip(skips).filter(|(_, skips)| !skips) {
            voter.online()?.learn(x, class, query);
        }
        Ok(())
    }

    /// Renumbers the classes of its own counts.
    pub fn relabel(&mut self, new_classes: &[usize]) {
        for (rows, &class) in std::mem::take(&mut self.class_rows).into_iter().zip(new_classes) {
            self.count_rows(class, rows);
        }
    }

    /// Adds another ensemble's counts to its own.
    pub fn merge(&mut self, other: &Self) {
        other.class_rows.iter().enumerate().for_each(|(class, &rows)| self.count_rows(class, rows));
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        let entries = self.class_rows.iter().enumerate().filter(|entry| *entry.1 > 0);
        let shape = [entries.clone().count(), 2];
        out.counts("class_rows", &shape, entries.flat_map(|(class, &rows)| [class as u64, rows]));
        for (number, voter) in self.voters.iter().enumerate() {
            out.section(&format!("voters.{number}"), |out| voter.network.write(out));
        }
    }

    pub fn read(&mut self, saved: &mut Reader, n_classes: usize) -> Result<()> {
        self.class_rows = vec![0; n_classes];
        let shape = [saved.rows("class_rows")?, 2];
        for &[class, rows] in saved.counts("class_rows", &shape, ANY_COUNT)?.as_chunks().0 {
            *self
                .class_rows
                .get_mut(class as usize)
                .ok_or_else(|| inconsistent("class_rows"))? += rows;
        }
        self.voters.iter_mut().enumerate().try_for_each(|(number, voter)| {
            saved.section(&format!("voters.{number}"), |saved| voter.network.read(saved, n_classes))
        })
    }

    fn count_rows(&mut self, class: usize, rows: u64) {
        self.class_rows.resize(self.class_rows.len().max(class + 1), 0);
        self.class_rows[class] += rows;
    }

    fn weighted(&self) -> impl Iterator<Item = (f64, &dyn Answers)> {
        self.weights.iter().copied().zip(self.voters.iter().map(|voter| voter.network.answers()))
    }

    fn weighted_mean(&self, mut value: impl FnMut(&dyn Answers) -> f64) -> f64 {
        let total: f64 = self.weighted().map(|(weight, voter)| weight * value(voter)).sum();
        total / self.weights.iter().sum::<f64>()
    }
}

impl Answers for Voting {
    fn probabilities(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize {
        let mut ballot = vec![0.0; evidence.len()];
        evidence.fill(0.0);
        for (weight, voter) in self.weighted() {
            voter.probabilities(x, query, &mut ballot);
            evidence.iter_mut().zip(&ballot).for_each(|(total, share)| *total += weight * share);
        }
        normalise(evidence);
        argmax(evidence)
    }

    /// Abstains when most of the weight does.
    fn recognise(&self, probe: Probe, desk: &mut Desk) -> Option<usize> {
        let answering =
            self.weighted_mean(|voter| f64::from(voter.recognise(probe, desk).is_some()));
        (answering >= 0.5 - 1e-9).then(|| self.predict_one(probe.clipped, desk))
    }

    fn familiarity(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        self.weighted_mean(|voter| voter.familiarity(unclipped, query))
    }

    /// Only the voters have categories.
    fn strongest(&self, _x: &[f64], _query: &mut Query, _admit: Admit) -> Option<usize> {
        None
    }
}
