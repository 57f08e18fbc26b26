//! The networks of a model: one alone, or several that vote.

mod recipe;
mod unit;
mod voting;

pub(crate) use recipe::Seat;
pub use recipe::VotingArtmap;
pub(crate) use unit::Unit;
pub(crate) use voting::Voting;

use crate::art::network::{Answers, TrainingSet};
use crate::error::{Error, Result, require};
use crate::geometry::Query;
use crate::geometry::space::{Change, Space};
use crate::models::Needs;
use crate::support::{memory::check_size, monitor::Monitor};
use crate::tensors::{Reader, Writer};

#[derive(Clone)]
pub(crate) enum Body {
    Single(Unit),
    Voting(Voting),
}

impl Body {
    pub fn units(&self) -> &[Unit] {
        match self {
            Self::Single(unit) => std::slice::from_ref(unit),
            Self::Voting(voting) => &voting.voters,
        }
    }

    pub fn units_mut(&mut self) -> &mut [Unit] {
        match self {
            Self::Single(unit) => std::slice::from_mut(unit),
            Self::Voting(voting) => &mut voting.voters,
        }
    }

    pub fn answers(&self) -> &dyn Answers {
        match self {
            Self::Single(unit) => unit.network.answers(),
            Self::Voting(voting) => voting,
        }
    }

    pub fn numbers(&self) -> usize {
        self.units().iter().map(|unit| unit.network.numbers()).sum()
    }

    pub fn needs(&self) -> Needs {
        let needs = self.units().iter().map(|unit| unit.algorithm.design().needs());
        needs.fold(Needs::default(), |all, one| Needs {
            spread: all.spread || one.spread,
            true_scale: all.true_scale || one.true_scale,
        })
    }

    /// A body of the same kind that has learned nothing.
    pub fn emptied(&self, space: Space, max_categories: usize) -> Result<Self> {
        match self {
            Self::Single(unit) => {
                Unit::new(unit.algorithm.clone(), space, max_categories).map(Self::Single)
            }
            Self::Voting(voting) => {
                Voting::new(voting.seats(), voting.seed, space, max_categories).map(Self::Voting)
            }
        }
    }

    /// Trains an empty body. Returns the number of epochs.
    pub fn fit(&mut self, data: TrainingSet, monitor: &mut Monitor) -> Result<usize> {
        check_size(self.numbers())?;
        let epochs = match self {
            Self::Single(unit) => unit.network.fit(data, monitor)?,
            Self::Voting(voting) => voting.fit(data, monitor).map(|()| 1)?,
        };
        check_size(self.numbers()).map(|()| epochs)
    }

    /// Fails for a batch method. After it has passed, so do the other methods for streams.
    pub fn check_online(&mut self) -> Result<()> {
        self.units_mut().iter_mut().try_for_each(|unit| unit.online().map(drop))
    }

    pub fn learn(&mut self, x: &[f64], class: usize, query: &mut Query) -> Result<()> {
        match self {
            Self::Single(unit) => drop(unit.online()?.learn(x, class, query)),
            Self::Voting(voting) => voting.learn(x, class, query)?,
        }
        Ok(())
    }

    pub fn settle(&mut self, monitor: &mut Monitor) -> Result<()> {
        self.units_mut().iter_mut().try_for_each(|unit| unit.online()?.settle(monitor))
    }

    pub fn follow(&mut self, change: Change) -> Result<()> {
        self.units_mut().iter_mut().try_for_each(|unit| unit.online().map(|it| it.follow(change)))
    }

    pub fn relabel(&mut self, new_classes: &[usize]) -> Result<()> {
        self.check_online()?;
        if let Self::Voting(voting) = self {
            voting.relabel(new_classes);
        }
        self.units_mut()
            .iter_mut()
            .try_for_each(|unit| unit.online().map(|it| it.relabel(new_classes)))
    }

    /// Takes in the categories of a body that learned other rows, unit by unit.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        require!(self.units().len() == other.units().len(), "models to merge must be alike");
        check_size(self.numbers() + other.numbers())?;
        for (unit, other) in self.units_mut().iter_mut().zip(other.units()) {
            let kind = unit.algorithm.kind();
            require!(unit.algorithm == other.algorithm, "models to merge must be alike");
            let outcome = unit.network.merge(&*other.network);
            outcome.map_err(|cause| Error::Invalid(format!("{kind}: {cause}")))?;
        }
        if let (Self::Voting(voting), Self::Voting(other)) = (self, other) {
            voting.merge(other);
        }
        Ok(())
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        match self {
            Self::Single(unit) => unit.network.write(out),
            Self::Voting(voting) => voting.write(out),
        }
    }

    pub fn read(&mut self, saved: &mut Reader, n_classes: usize) -> Result<()> {
        match self {
            Self::Single(unit) => unit.network.read(saved, n_classes),
            Self::Voting(voting) => voting.read(saved, n_classes),
        }
    }
}
