//! An ensemble whose voters learn the rows in different orders and average their probabilities.

use serde::Deserialize;

use super::{Built, Task, build};
use crate::error::{Result, require};
use crate::geometry::Query;
use crate::limits::{MAX_COUNT, MAX_VOTERS};
use crate::memory::check_size;
use crate::monitor::Monitor;
use crate::network::{Network, Online, Probe, Reader, TrainingSet};
use crate::numeric::{argmax, normalise, scramble};
use crate::params::Params;
use crate::persist::archive::{ANY_COUNT, Archive, inconsistent};
use crate::scaling::{Scaler, Widening};
use crate::threads;

/// A stream has only one order, so to make the voters differ, one in this many passes over each row.
const STREAM_SKIP: usize = 4;
/// No voter skips the first rows of a class, which it could not do without.
const UNSKIPPED_ROWS: u64 = 32;

#[derive(Clone, Deserialize)]
pub(crate) struct Recipe {
    pub kind: String,
    pub params: Params,
    weight: f64,
}

#[derive(Clone)]
pub(crate) struct Voter {
    pub recipe: Recipe,
    pub network: Box<dyn Network>,
}

#[derive(Clone)]
struct Voting {
    voters: Vec<Voter>,
    /// `None` gives every voter the rows as they come.
    seed: Option<u64>,
    class_rows: Vec<u64>,
}

pub(super) fn voting_artmap(params: &Params, dim: usize) -> Built {
    let expected = format!("1 to {MAX_VOTERS} records of kind, params and a weight from 0 to 1");
    let recipes = params.read("voters", &expected, |value| {
        let recipes = Vec::<Recipe>::deserialize(value).ok()?;
        let are_weighted =
            recipes.iter().all(|recipe| recipe.weight > 1e-30 && recipe.weight <= 1.0);
        (are_weighted && (1..=MAX_VOTERS).contains(&recipes.len())).then_some(recipes)
    })?;
    check_size(recipes.len() * dim * 8)?;
    let voter = |recipe: Recipe| {
        require!(recipe.kind != "VotingARTMAP", "a voter cannot itself be a VotingARTMAP");
        let (task, network) = build(&recipe.kind, &recipe.params, dim)?;
        require!(task == Task::Classification, "a voter must be a classifier, got {}", recipe.kind);
        Ok(Voter { recipe, network })
    };
    let seed = params.integer("seed", 0..=MAX_COUNT)? as u64;
    let shuffles = params.read("shuffle", "True or False", |value| value.as_bool())?;
    let voters = recipes.into_iter().map(voter).collect::<Result<_>>()?;
    Ok(Box::new(Voting { voters, seed: shuffles.then_some(seed), class_rows: Vec::new() }))
}

/// Fisher and Yates's shuffle. A saved stream must go on as it began, so it may never change.
fn shuffle<T>(items: &mut [T], seed: u64) {
    (1..items.len())
        .for_each(|i| items.swap(i, (scramble(seed, i as u64) % (i as u64 + 1)) as usize));
}

impl Voting {
    fn networks(&self) -> impl Iterator<Item = &dyn Network> {
        self.voters.iter().map(|voter| &*voter.network)
    }

    fn learners(&mut self) -> impl Iterator<Item = &mut dyn Online> {
        self.voters.iter_mut().filter_map(|voter| voter.network.online())
    }

    fn weighted_mean(&self, mut value: impl FnMut(&dyn Reader) -> f64) -> f64 {
        let total: f64 = self
            .voters
            .iter()
            .map(|voter| voter.recipe.weight * value(voter.network.reader()))
            .sum();
        total / self.voters.iter().map(|voter| voter.recipe.weight).sum::<f64>()
    }

    /// Counts a row, and returns how many of its class came before it.
    fn count_row(&mut self, class: usize) -> u64 {
        self.class_rows.resize(self.class_rows.len().max(class + 1), 0);
        self.class_rows[class] += 1;
        self.class_rows[class] - 1
    }
}

impl Reader for Voting {
    fn probabilities(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize {
        let mut ballot = vec![0.0; evidence.len()];
        evidence.fill(0.0);
        for Voter { recipe, network } in &self.voters {
            network.reader().probabilities(x, query, &mut ballot);
            evidence
                .iter_mut()
                .zip(&ballot)
                .for_each(|(total, share)| *total += recipe.weight * share);
        }
        normalise(evidence);
        argmax(evidence)
    }

    /// Abstains when most of the weight does.
    fn recognise(&self, probe: Probe, query: &mut Query, evidence: &mut [f64]) -> Option<usize> {
        let answering = self
            .weighted_mean(|voter| f64::from(voter.recognise(probe, query, evidence).is_some()));
        (answering >= 0.5 - 1e-9).then(|| self.probabilities(probe.clipped, query, evidence))
    }

    fn familiarity(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        self.weighted_mean(|voter| voter.familiarity(unclipped, query))
    }

    /// Only the voters have categories.
    fn strongest(
        &self,
        _x: &[f64],
        _query: &mut Query,
        _admit: &dyn Fn(usize, usize) -> bool,
    ) -> Option<usize> {
        None
    }
}

impl Online for Voting {
    fn learn(&mut self, x: &[f64], class: usize, query: &mut Query) -> bool {
        let earlier = self.count_row(class);
        let mut skips = vec![false; self.voters.len()];
        if let Some(seed) = self.seed.filter(|_| earlier >= UNSKIPPED_ROWS) {
            skips[..self.voters.len() / STREAM_SKIP].fill(true);
            shuffle(&mut skips, scramble(!seed, earlier));
        }
        for (learner, _) in self.learners().zip(skips).filter(|(_, skips)| !skips) {
            learner.learn(x, class, query);
        }
        true
    }

    fn widen(&mut self, widening: &Widening) {
        self.learners().for_each(|learner| learner.widen(widening));
    }

    fn relabel(&mut self, new_classes: &[usize]) {
        self.learners().for_each(|learner| learner.relabel(new_classes));
        let mut class_rows = vec![0; new_classes.last().map_or(0, |last| last + 1)];
        self.class_rows
            .iter()
            .zip(new_classes)
            .for_each(|(&rows, &class)| class_rows[class] = rows);
        self.class_rows = class_rows;
    }
}

impl Network for Voting {
    fn n_categories(&self) -> usize {
        self.networks().map(Network::n_categories).sum()
    }

    fn numbers(&self) -> usize {
        self.networks().map(Network::numbers).sum()
    }

    fn reader(&self) -> &dyn Reader {
        self
    }

    fn online(&mut self) -> Option<&mut dyn Online> {
        if self.learners().count() == self.voters.len() { Some(self) } else { None }
    }

    fn fit(&mut self, data: TrainingSet, monitor: &mut Monitor) -> Result<usize> {
        check_size(self.numbers())?;
        for &row in data.order {
            self.count_row(data.classes[row]);
        }
        let seed = self.seed;
        threads::for_each(
            self.voters.iter_mut().enumerate(),
            data.threads,
            monitor,
            |(number, voter), monitor| {
                let mut order = data.order.to_vec();
                if let Some(seed) = seed {
                    shuffle(&mut order, scramble(seed, number as u64));
                }
                voter
                    .network
                    .fit(TrainingSet { order: &order, threads: 1, ..data }, monitor)
                    .map(drop)
            },
        )?;
        check_size(self.numbers())?;
        Ok(1)
    }

    fn is_scale_sensitive(&self) -> bool {
        self.networks().any(Network::is_scale_sensitive)
    }

    fn needs_spread(&self) -> bool {
        self.networks().any(Network::needs_spread)
    }

    fn calibrate(&mut self, spread: f64) {
        self.voters.iter_mut().for_each(|voter| voter.network.calibrate(spread));
    }

    fn settle(&mut self) -> bool {
        self.voters.iter_mut().any(|voter| voter.network.settle())
    }

    fn is_mergeable(&self) -> bool {
        self.networks().all(Network::is_mergeable)
    }

    fn voters(&self) -> &[Voter] {
        &self.voters
    }

    fn write(&self, archive: &mut Archive) {
        // Pairs of class and rows, which may be joined like the voters' tensors.
        let entries = self.class_rows.iter().enumerate().filter(|entry| *entry.1 > 0);
        let shape = [entries.clone().count(), 2];
        archive.put_counts(
            "class_rows",
            &shape,
            entries.flat_map(|(class, &rows)| [class as u64, rows]),
        );
        for (number, network) in self.networks().enumerate() {
            archive.write_section(&format!("voters.{number}"), |section| network.write(section));
        }
    }

    fn read(&mut self, archive: &mut Archive, n_classes: usize) -> Result<()> {
        self.class_rows = vec![0; n_classes];
        let shape = [archive.rows("class_rows")?, 2];
        for &[class, rows] in archive.counts("class_rows", &shape, ANY_COUNT)?.as_chunks().0 {
            *self
                .class_rows
                .get_mut(class as usize)
                .ok_or_else(|| inconsistent("class_rows"))? += rows;
        }
        let mut voters = self.voters.iter_mut().enumerate();
        voters.try_for_each(|(number, voter)| {
            voter.network.read(&mut archive.section(&format!("voters.{number}")), n_classes)
        })
    }

    /// The shapes are exported voter by voter.
    fn export(&self, _scaler: &Scaler, _archive: &mut Archive) {}
}
