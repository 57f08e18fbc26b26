//! All the networks of a model, and what is done to each of them alike.

use super::calibration::{least_calibrated_weight, weight};
use super::calibration_rows::CalibrationIndices;
use super::{BuildContext, Ensemble, Member, MembersRecipe, PoolingFit};
use crate::art::categories::{Dropped, Learned};
use crate::art::network::Answers;
use crate::art::training::{Example, TrainingSet};
use crate::data::rows::Rows;
use crate::encode::EncoderChange;
use crate::error::{Error, Result, require};
use crate::geometry::Query;
use crate::models::EncoderNeeds;
use crate::support::{memory::check_size, monitor::Monitor};
use crate::tensors::{Reader, Writer};

#[derive(Clone)]
pub(crate) enum Members {
    Single(Member),
    Ensemble(Ensemble),
}

impl Members {
    pub fn all(&self) -> &[Member] {
        match self {
            Self::Single(member) => std::slice::from_ref(member),
            Self::Ensemble(ensemble) => &ensemble.voters,
        }
    }

    pub fn first(&self) -> &Member {
        &self.all()[0]
    }

    /// The members, for a change to how they answer.
    pub fn all_mut(&mut self) -> &mut [Member] {
        if let Self::Ensemble(ensemble) = self {
            ensemble.last_votes = Default::default();
        }
        self.all_for_upkeep()
    }

    /// The members, for a change that leaves their answers as they are.
    fn all_for_upkeep(&mut self) -> &mut [Member] {
        match self {
            Self::Single(member) => std::slice::from_mut(member),
            Self::Ensemble(ensemble) => &mut ensemble.voters,
        }
    }

    pub fn answers(&self) -> &dyn Answers {
        match self {
            Self::Single(member) => member,
            Self::Ensemble(ensemble) => ensemble,
        }
    }

    pub fn published_score(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        let mut score = |member: &Member| member.published_score(unclipped, query);
        match self {
            Self::Single(member) => score(member),
            Self::Ensemble(ensemble) => ensemble.weighted_mean(score),
        }
    }

    pub fn n_categories(&self) -> usize {
        self.all().iter().map(|member| member.network.n_categories()).sum()
    }

    /// About how many numbers all the categories take.
    pub fn numbers(&self) -> usize {
        self.all().iter().map(|member| member.network.numbers()).sum()
    }

    /// Whether any member has this need of the encoder.
    pub fn any_needs(&self, need: impl Fn(EncoderNeeds) -> bool) -> bool {
        self.all().iter().any(|member| need(member.algorithm.builder().needs()))
    }

    /// Members with the same views and pooling that have learned nothing.
    pub fn emptied(&self, context: BuildContext) -> Result<Self> {
        match self {
            Self::Single(member) => member.emptied(context).map(Self::Single),
            Self::Ensemble(ensemble) => ensemble.emptied(context).map(Self::Ensemble),
        }
    }

    /// The same categories, under a recipe and limits that differ only where they may.
    pub fn rebuilt(&self, recipe: &MembersRecipe, context: BuildContext) -> Result<Self> {
        match (self, recipe) {
            (Self::Single(member), MembersRecipe::Single(algorithm)) => {
                member.rebuilt(algorithm.clone(), context).map(Self::Single)
            }
            (Self::Ensemble(ensemble), _) => ensemble.rebuilt(context).map(Self::Ensemble),
            _ => Err(Error::Invalid("a single model cannot become an ensemble".into())),
        }
    }

    /// Trains empty members, and returns the number of epochs. An ensemble also learns its pooling
    /// if there is a `pooling_fit`. `rows` are those of `data`, translated.
    pub fn fit(
        &mut self,
        data: TrainingSet,
        rows: Rows,
        pooling_fit: Option<&mut PoolingFit>,
        monitor: &mut Monitor,
    ) -> Result<usize> {
        check_size(self.numbers())?;
        let calibration_rows = CalibrationIndices::of(data, rows);
        let mut epochs = 1;
        match self {
            Self::Single(member) => {
                epochs = member.fit(data, &calibration_rows, &mut (), monitor)?
            }
            Self::Ensemble(ensemble) => {
                ensemble.fit(data, &calibration_rows, pooling_fit, monitor)?
            }
        }
        self.all_for_upkeep()[0].picker = calibration_rows.picker;
        check_size(self.numbers())?;
        Ok(epochs)
    }

    /// Fails for a batch method. After it has passed, so do the other methods for streams.
    pub fn check_online(&mut self) -> Result<()> {
        for member in self.all_for_upkeep() {
            member.online()?;
        }
        Ok(())
    }

    /// Learns the row of a stream that comes after `time` others, of which `class_rows` had each
    /// of a classifier's classes. The members can answer again afterwards.
    pub fn learn(
        &mut self,
        example: Example,
        checksum: u32,
        time: u64,
        class_rows: &[u64],
        query: &mut Query,
    ) -> Result<Learned> {
        let picker = &mut self.all_for_upkeep()[0].picker;
        if picker.picks(checksum, time) {
            let kept = picker.kept_scores();
            let is_new_class = class_rows.get(example.class) == Some(&0);
            let least_weight = least_calibrated_weight(self.all());
            for member in self.all_for_upkeep() {
                if weight(member) >= least_weight {
                    member.calibrate(example.x, is_new_class, kept, query);
                }
            }
        }
        let mut learned = Learned::elsewhere();
        match self {
            Self::Single(member) => learned = member.learn(example, query)?,
            Self::Ensemble(ensemble) => ensemble.learn(example, class_rows, query)?,
        }
        self.flush(&mut Monitor::silent())?;
        Ok(learned)
    }

    /// See [`Geometry::flush`](crate::geometry::Geometry::flush).
    pub fn flush(&mut self, monitor: &mut Monitor) -> Result<()> {
        for member in self.all_for_upkeep() {
            member.online()?.flush(monitor)?;
        }
        Ok(())
    }

    /// Keeps the categories in their place under the changed encoder of `context`.
    pub fn follow(
        &mut self,
        change: &EncoderChange,
        context: BuildContext,
        monitor: &mut Monitor,
    ) -> Result<()> {
        for member in self.all_mut() {
            member.follow(change, context)?;
        }
        self.flush(monitor)
    }

    /// The same on a copy.
    pub fn following(
        &self,
        change: &EncoderChange,
        context: BuildContext,
        monitor: &mut Monitor,
    ) -> Result<Self> {
        let new_dim = context.encoder.dim();
        let old_dim = new_dim - change.added.len();
        check_size(self.numbers() * new_dim.div_ceil(old_dim))?;
        let mut members = self.clone();
        members.follow(change, context, monitor)?;
        Ok(members)
    }

    /// Drops the categories that the limits do not allow. Returns those of a single member.
    pub fn enforce_limits(&mut self) -> Result<Dropped> {
        let mut dropped = Dropped::new();
        match self {
            Self::Single(member) => dropped = member.online()?.enforce_limits(),
            Self::Ensemble(_) => {
                for voter in self.all_mut() {
                    voter.online()?.enforce_limits();
                }
            }
        }
        self.flush(&mut Monitor::silent())?;
        Ok(dropped)
    }

    /// Renumbers the classes, keeping their order.
    pub fn relabel(&mut self, new_classes: &[usize]) -> Result<()> {
        if let Self::Ensemble(Ensemble { pooling: Some(pooling), .. }) = self {
            pooling.relabel(new_classes);
        }
        for member in self.all_mut() {
            member.online()?.relabel(new_classes);
        }
        Ok(())
    }

    /// Drops some classes, and gives the others their `new_classes`. See
    /// [`Online::forget`](crate::art::network::Online::forget) for `is_strict`.
    pub fn forget(
        &mut self,
        is_forgotten: &[bool],
        new_classes: &[usize],
        is_strict: bool,
    ) -> Result<()> {
        if let Self::Ensemble(Ensemble { pooling: Some(pooling), .. }) = self {
            pooling.forget(is_forgotten);
        }
        for member in self.all_mut() {
            member.picker.forget();
            let network = member.online()?;
            network.forget(is_forgotten, is_strict);
            network.relabel(new_classes);
        }
        Ok(())
    }

    /// Takes in the categories of members that learned other rows, one by one.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        require!(self.all().len() == other.all().len(), "models to merge must be alike");
        check_size(self.numbers() + other.numbers())?;
        for (member, other) in self.all_mut().iter_mut().zip(other.all()) {
            require!(
                member.algorithm == other.algorithm && member.view == other.view,
                "models to merge must be alike"
            );
            if let Err(cause) = member.network.merge(other.network.learned()) {
                return Err(Error::Invalid(format!("{}: {cause}", member.algorithm.kind())));
            }
        }
        Ok(())
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        match self {
            Self::Single(member) => member.write(out),
            Self::Ensemble(ensemble) => ensemble.write(out),
        }
    }

    pub fn read(
        &mut self,
        saved: &mut Reader,
        context: BuildContext,
        n_classes: usize,
    ) -> Result<()> {
        match self {
            Self::Single(member) => member.read(saved, context, n_classes),
            Self::Ensemble(ensemble) => ensemble.read(saved, context, n_classes),
        }
    }
}
