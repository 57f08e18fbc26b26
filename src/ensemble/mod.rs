//! The networks of a model: one alone, or several that vote.

mod crew;
mod drift;
mod exam;
mod familiarity;
mod polling;
mod pool;
mod recipe;
mod skipping;
mod unit;
mod voting;

pub(crate) use crew::{EnsembleSpec, MemberSpec};
pub use drift::DriftArtmap;
pub(crate) use familiarity::{MOST_SCORES, NoveltyCalibration};
pub use recipe::{Pooling, VotingArtmap};
pub(crate) use unit::{BuildContext, Member};
pub(crate) use voting::Voting;

use crate::art::categories::Learned;
use crate::art::network::{Answers, FitObserver, TrainingSet};
use crate::encode::EncoderChange;
use crate::error::{Error, Result, require};
use crate::geometry::Query;
use crate::models::EncoderNeeds;
use crate::support::{memory::check_size, monitor::Monitor};
use crate::tensors::{Reader, Writer};
use familiarity::{Probes, counts_in_gauge, is_probe};

/// One encoded row of a stream.
#[derive(Clone, Copy)]
pub(crate) struct Lesson<'a> {
    pub x: &'a [f64],
    pub class: usize,
    /// How many rows came before it.
    pub time: u64,
    /// How many of those had each of a classifier's classes.
    pub class_rows: &'a [u64],
}

#[derive(Clone)]
pub(crate) enum Members {
    Single(Member),
    Voting(Voting),
}

impl Members {
    pub fn units(&self) -> &[Member] {
        match self {
            Self::Single(unit) => std::slice::from_ref(unit),
            Self::Voting(voting) => &voting.voters,
        }
    }

    /// The units, for a change to how they answer.
    pub fn units_mut(&mut self) -> &mut [Member] {
        if let Self::Voting(voting) = self {
            voting.last_answer = Default::default();
        }
        self.each_unit()
    }

    fn each_unit(&mut self) -> &mut [Member] {
        match self {
            Self::Single(unit) => std::slice::from_mut(unit),
            Self::Voting(voting) => &mut voting.voters,
        }
    }

    pub fn answers(&self) -> &dyn Answers {
        match self {
            Self::Single(unit) => unit,
            Self::Voting(voting) => voting,
        }
    }

    pub fn published_score(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        match self {
            Self::Single(unit) => unit.published_score(unclipped, query),
            Self::Voting(voting) => voting.weighted_mean(|it| it.published_score(unclipped, query)),
        }
    }

    pub fn numbers(&self) -> usize {
        self.units().iter().map(|unit| unit.network.numbers()).sum()
    }

    pub fn needs(&self) -> EncoderNeeds {
        let needs = self.units().iter().map(|unit| unit.algorithm.builder().needs());
        needs.fold(EncoderNeeds::default(), |all, one| EncoderNeeds {
            spread: all.spread || one.spread,
            true_scale: all.true_scale || one.true_scale,
            ..all
        })
    }

    /// A body with the same views and pooling whose networks have learned nothing.
    pub fn emptied(&self, site: BuildContext) -> Result<Self> {
        match self {
            Self::Single(unit) => unit.emptied(site).map(Self::Single),
            Self::Voting(voting) => voting.emptied(site).map(Self::Voting),
        }
    }

    /// Trains an empty body, and returns the number of epochs. `observer` watches a single
    /// network, and an ensemble learns its pooling if it is given `n_classes`.
    pub fn fit(
        &mut self,
        data: TrainingSet,
        observer: &mut dyn FitObserver,
        n_classes: Option<usize>,
        monitor: &mut Monitor,
    ) -> Result<usize> {
        check_size(self.numbers())?;
        let probes = &Probes::of(data);
        let epochs = match self {
            Self::Single(unit) => unit.fit(data, probes, observer, monitor)?,
            Self::Voting(voting) => voting.fit(data, probes, n_classes, monitor).map(|()| 1)?,
        };
        check_size(self.numbers()).map(|()| epochs)
    }

    /// Fails for a batch method. After it has passed, so do the other methods for streams.
    pub fn check_online(&mut self) -> Result<()> {
        self.each_unit().iter_mut().try_for_each(|unit| unit.online().map(drop))
    }

    pub fn learn(&mut self, lesson: Lesson, query: &mut Query) -> Result<Learned> {
        if is_probe(lesson.time) {
            let counts = counts_in_gauge(self.units());
            let gauged = self.each_unit().iter_mut().filter(|unit| counts(unit));
            gauged.for_each(|unit| unit.probe(lesson.x, lesson.time, query));
        }
        match self {
            Self::Single(unit) => unit.learn(lesson.x, lesson.class, query),
            Self::Voting(voting) => voting.learn(lesson, query).map(|()| Learned::elsewhere()),
        }
    }

    pub fn flush(&mut self, monitor: &mut Monitor) -> Result<()> {
        self.each_unit().iter_mut().try_for_each(|unit| unit.online()?.flush(monitor))
    }

    /// Keeps the categories in their place under the revised encoder of `site`.
    pub fn follow(
        &mut self,
        revision: &EncoderChange,
        site: BuildContext,
        monitor: &mut Monitor,
    ) -> Result<()> {
        self.units_mut().iter_mut().try_for_each(|unit| unit.follow(revision, site))?;
        self.flush(monitor)
    }

    /// The same on a copy.
    pub fn following(
        &self,
        revision: &EncoderChange,
        site: BuildContext,
        monitor: &mut Monitor,
    ) -> Result<Self> {
        let growth = site.encoder.dim().div_ceil(site.encoder.dim() - revision.added.len());
        check_size(self.numbers() * growth)?;
        let mut body = self.clone();
        body.follow(revision, site, monitor).map(|()| body)
    }

    pub fn relabel(&mut self, new_classes: &[usize]) -> Result<()> {
        self.check_online()?;
        if let Self::Voting(voting) = self {
            voting.relabel_pool(new_classes);
        }
        self.units_mut()
            .iter_mut()
            .try_for_each(|unit| unit.online().map(|it| it.relabel(new_classes)))
    }

    /// Drops some classes, and gives the others their `new_classes`.
    pub fn forget(
        &mut self,
        is_forgotten: &[bool],
        new_classes: &[usize],
        is_strict: bool,
    ) -> Result<()> {
        if let Self::Voting(voting) = self {
            voting.forget_in_pool(is_forgotten);
        }
        for unit in self.units_mut() {
            let network = unit.online()?;
            network.forget(is_forgotten, is_strict);
            network.relabel(new_classes);
        }
        Ok(())
    }

    /// Takes in the categories of a body that learned other rows, unit by unit.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        require!(self.units().len() == other.units().len(), "models to merge must be alike");
        check_size(self.numbers() + other.numbers())?;
        for (unit, other) in self.units_mut().iter_mut().zip(other.units()) {
            let kind = unit.algorithm.kind();
            require!(
                unit.algorithm == other.algorithm && unit.view == other.view,
                "models to merge must be alike"
            );
            let outcome = unit.network.merge(&*other.network);
            outcome.map_err(|cause| Error::Invalid(format!("{kind}: {cause}")))?;
        }
        Ok(())
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        match self {
            Self::Single(unit) => unit.write(out),
            Self::Voting(voting) => voting.write(out),
        }
    }

    pub fn read(&mut self, saved: &mut Reader, site: BuildContext) -> Result<()> {
        match self {
            Self::Single(unit) => unit.read(saved, site),
            Self::Voting(voting) => voting.read(saved, site),
        }
    }
}
