//! Voters that learn the same rows in different ways, and answer together.

use super::exam::Exam;
use super::pool::{Case, Pool, support};
use super::{Seat, Site, Unit};
use crate::art::network::{Admit, Answers, Desk, Probe, TrainingSet};
use crate::error::{Result, require};
use crate::geometry::Query;
use crate::limits::MAX_VOTERS;
use crate::models::Task;
use crate::numeric::random::{scramble, shuffle};
use crate::numeric::{argmax, normalise};
use crate::support::{memory::check_size, monitor::Monitor, threads};
use crate::tensors::{ANY_COUNT, Reader, Writer, inconsistent};

/// A stream has only one order, so where views do not make the voters differ, one in this many
/// passes over each row.
const STREAM_SKIP: usize = 4;
/// No voter skips the first rows of a class, which it could not do without.
const UNSKIPPED_ROWS: u64 = 32;

/// The voters that an ensemble is built with.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Crew {
    pub seats: Vec<Seat>,
    /// If not, every voter takes the rows as they come.
    pub is_shuffled: bool,
    pub learns_pooling: bool,
}

#[derive(Clone)]
pub(crate) struct Voting {
    pub crew: Crew,
    pub voters: Vec<Unit>,
    seed: u64,
    /// `None` takes the weighted mean.
    pool: Option<Pool>,
    class_rows: Vec<u64>,
}

impl Voting {
    pub fn new(crew: Crew, seed: u64, site: Site, is_final: bool) -> Result<Self> {
        let seats = &crew.seats;
        let is_fit = |seat: &Seat| {
            let is_classifier = seat.algorithm.design().task() == Task::Classification;
            is_classifier && (1e-30..=1.0).contains(&seat.weight) && seat.kind < seats.len()
        };
        require!(
            (1..=MAX_VOTERS).contains(&seats.len()) && seats.iter().all(is_fit),
            "an ensemble has 1 to {MAX_VOTERS} classifiers, each with a weight from 0 to 1"
        );
        check_size(seats.len() * site.encoder.dim() * 8)?;
        let voters =
            seats.iter().map(|seat| Unit::new(seat.algorithm.clone(), seat.lens, site, is_final));
        let n_kinds = seats.iter().map(|seat| seat.kind + 1).max().unwrap_or(1);
        let (voters, pool) =
            (voters.collect::<Result<_>>()?, crew.learns_pooling.then(|| Pool::new(n_kinds)));
        Ok(Self { crew, voters, seed, pool, class_rows: Vec::new() })
    }

    /// The same views and pooling, with voters that have learned nothing.
    pub fn emptied(&self, site: Site) -> Result<Self> {
        let voters = self.voters.iter().map(|voter| voter.emptied(site)).collect::<Result<_>>()?;
        Ok(Self {
            crew: self.crew.clone(),
            voters,
            seed: self.seed,
            pool: self.pool.clone(),
            class_rows: Vec::new(),
        })
    }

    /// Trains the voters, and the pooling too if `n_classes` is given.
    pub fn fit(
        &mut self,
        data: TrainingSet,
        n_classes: Option<usize>,
        monitor: &mut Monitor,
    ) -> Result<()> {
        data.order.iter().for_each(|&row| self.count_rows(data.classes[row], 1));
        let Self { crew, voters, seed, pool, .. } = self;
        let examined = pool.as_mut().zip(n_classes);
        let exam = examined
            .as_ref()
            .map(|(pool, n_classes)| Exam::new(data, pool.n_kinds(), *n_classes, *seed));
        let fit = |(number, voter): (usize, &mut Unit), monitor: &mut Monitor| {
            let mut order = data.order.to_vec();
            if crew.is_shuffled {
                shuffle(&mut order, scramble(*seed, number as u64));
            }
            let data = TrainingSet { order: &order, threads: 1, ..data };
            match &exam {
                Some(exam) => voter
                    .fit(data, &mut exam.candidate(crew.seats[number].kind, data), monitor)
                    .map(drop),
                None => voter.fit(data, &mut (), monitor).map(drop),
            }
        };
        threads::for_each(voters.iter_mut().enumerate(), data.threads, monitor, fit)?;
        let Some(((pool, n_classes), exam)) = examined.zip(exam) else { return Ok(()) };
        let results = exam.into_results();
        let cases: Vec<Case> =
            results.iter().map(|(supports, row)| (&supports[..], data.classes[*row])).collect();
        pool.fit(&cases, n_classes, monitor)
    }

    pub fn learn(
        &mut self,
        x: &[f64],
        class: usize,
        n_classes: usize,
        query: &mut Query,
    ) -> Result<()> {
        self.count_rows(class, 1);
        let (earlier, mut skips) = (self.class_rows[class] - 1, vec![false; self.voters.len()]);
        if let Some(mut pool) = self.pool.clone().filter(|_| earlier > 0) {
            pool.step((&self.supports(x, query, &mut vec![0.0; n_classes], pool.n_kinds()), class));
            self.pool = Some(pool);
        }
        let are_alike = self.voters.iter().all(|voter| voter.lens.jitter == 0);
        if are_alike && self.crew.is_shuffled && earlier >= UNSKIPPED_ROWS {
            skips[..self.voters.len() / STREAM_SKIP].fill(true);
            shuffle(&mut skips, scramble(!self.seed, earlier));
        }
        let mut learners = self.voters.iter_mut().zip(skips).filter(|(_, skips)| !skips);
        learners.try_for_each(|(voter, _)| voter.learn(x, class, query).map(drop))
    }

    /// Renumbers the classes of its own counts and offsets.
    pub fn relabel(&mut self, new_classes: &[usize]) {
        for (rows, &class) in std::mem::take(&mut self.class_rows).into_iter().zip(new_classes) {
            self.count_rows(class, rows);
        }
        self.pool.iter_mut().for_each(|pool| pool.relabel(new_classes));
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
            out.section(&format!("voters.{number}"), |out| voter.write(out));
        }
        self.pool.iter().for_each(|pool| out.section("pool", |out| pool.write(out)));
    }

    pub fn read(&mut self, saved: &mut Reader, site: Site) -> Result<()> {
        if let Some(pool) = &mut self.pool {
            saved.section("pool", |saved| pool.read(saved, site.n_classes))?;
        }
        self.class_rows = vec![0; site.n_classes];
        let shape = [saved.rows("class_rows")?, 2];
        for &[class, rows] in saved.counts("class_rows", &shape, ANY_COUNT)?.as_chunks().0 {
            *self
                .class_rows
                .get_mut(class as usize)
                .ok_or_else(|| inconsistent("class_rows"))? += rows;
        }
        self.voters.iter_mut().enumerate().try_for_each(|(number, voter)| {
            saved.section(&format!("voters.{number}"), |saved| voter.read(saved, site))
        })
    }

    fn count_rows(&mut self, class: usize, rows: u64) {
        self.class_rows.resize(self.class_rows.len().max(class + 1), 0);
        self.class_rows[class] += rows;
    }

    /// The pool's F for a row. `ballot` is working space, with an entry for each class.
    fn supports(
        &self,
        x: &[f64],
        query: &mut Query,
        ballot: &mut [f64],
        n_kinds: usize,
    ) -> Vec<f64> {
        let mut supports = vec![0.0; n_kinds * ballot.len()];
        for (seat, voter) in self.crew.seats.iter().zip(&self.voters) {
            voter.probabilities(x, query, ballot);
            for (total, &probability) in
                supports[seat.kind * ballot.len()..].iter_mut().zip(&*ballot)
            {
                *total += seat.weight * support(probability);
            }
        }
        supports
    }

    fn weighted(&self) -> impl Iterator<Item = (f64, &Unit)> {
        self.crew.seats.iter().map(|seat| seat.weight).zip(&self.voters)
    }

    fn weighted_mean(&self, mut value: impl FnMut(&Unit) -> f64) -> f64 {
        let total: f64 = self.weighted().map(|(weight, voter)| weight * value(voter)).sum();
        total / self.weighted().map(|(weight, _)| weight).sum::<f64>()
    }
}

impl Answers for Voting {
    fn probabilities(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize {
        if let Some(pool) = &self.pool {
            pool.probabilities(&self.supports(x, query, evidence, pool.n_kinds()), evidence);
            return argmax(evidence);
        }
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
