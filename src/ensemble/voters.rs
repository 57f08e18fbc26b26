//! Voters that learn the same rows in different ways.

use std::sync::Arc;

use super::answering::LastVotesCache;
use super::calibration_rows::CalibrationIndices;
use super::pooling::{LearnedPooling, PENALTY};
use super::prequential::{PoolingFit, PrequentialVotes};
use super::quota::Quota;
use super::skipping::{SkipFlags, SkipMaskObserver, skip_flags, skipped_rows};
use super::{BuildContext, EnsembleSpec, Member, MemberSpec};
use crate::art::categories::Limits;
use crate::art::network::FitObserver;
use crate::art::training::{Example, TrainingSet};
use crate::data::rows::Rows;
use crate::error::Result;
use crate::geometry::Query;
use crate::numeric::random::{shuffle, splitmix64};
use crate::support::{memory::check_size, monitor::Monitor, threads};
use crate::tensors::{Reader, Writer};

/// About what an empty voter takes for each of the encoder's axes.
const NUMBERS_PER_AXIS: usize = 8;

#[derive(Clone)]
pub(crate) struct Ensemble {
    pub spec: Arc<EnsembleSpec>,
    pub voters: Vec<Member>,
    pub(super) seed: u64,
    /// `None` takes the weighted mean.
    pub(super) pooling: Option<LearnedPooling>,
    pub(super) last_votes: LastVotesCache,
}

impl Ensemble {
    /// See [`View::new`](crate::encode::view::View::new) for `is_final`.
    pub fn new(
        spec: EnsembleSpec,
        seed: u64,
        context: BuildContext,
        is_final: bool,
    ) -> Result<Self> {
        spec.check()?;
        check_size(spec.voters.len() * context.encoder.dim() * NUMBERS_PER_AXIS)?;
        let mut voters = Vec::with_capacity(spec.voters.len());
        for voter in &spec.voters {
            let context = context_of(voter, context);
            voters.push(Member::new(
                voter.algorithm.clone(),
                voter.weight_spec,
                context,
                is_final,
            )?);
        }
        let pooling = spec.pooling_params.map(|rates| LearnedPooling::new(spec.n_kinds(), rates));
        Ok(Self { spec: spec.into(), voters, seed, pooling, last_votes: Default::default() })
    }

    /// The same views and pooling, with voters that have learned nothing.
    pub(super) fn emptied(&self, context: BuildContext) -> Result<Self> {
        self.with_voters(|_, voter| voter.emptied(context))
    }

    /// The same categories under other limits.
    pub(super) fn rebuilt(&self, context: BuildContext) -> Result<Self> {
        self.with_voters(|spec, voter| {
            voter.rebuilt(spec.algorithm.clone(), context_of(spec, context))
        })
    }

    fn with_voters(
        &self,
        replace: impl Fn(&MemberSpec, &Member) -> Result<Member>,
    ) -> Result<Self> {
        let voters = self.spec.voters.iter().zip(&self.voters);
        Ok(Self {
            spec: self.spec.clone(),
            voters: voters.map(|(spec, voter)| replace(spec, voter)).collect::<Result<_>>()?,
            seed: self.seed,
            pooling: self.pooling.clone(),
            last_votes: Default::default(),
        })
    }

    /// Each voter's weight in the answer. They need not sum to 1.
    pub fn voter_weights(&self) -> impl Iterator<Item = f64> {
        self.spec.voters.iter().map(|voter| match &self.pooling {
            Some(pooling) => voter.weight * pooling.kind_weights[voter.kind],
            None => voter.weight,
        })
    }

    /// Trains the voters, and the pooling too if there is a `pooling_fit`.
    pub(super) fn fit(
        &mut self,
        data: TrainingSet,
        calibration_rows: &CalibrationIndices,
        pooling_fit: Option<&mut PoolingFit>,
        monitor: &mut Monitor,
    ) -> Result<()> {
        let Some(fit) = pooling_fit.filter(|_| self.pooling.is_some()) else {
            return self.fit_voters(data, calibration_rows, None, monitor);
        };
        let scores = PrequentialVotes::new(data, self.spec.n_kinds(), fit.n_classes, self.seed);
        self.fit_voters(data, calibration_rows, Some(&scores), monitor)?;
        let Some(pooling) = &mut self.pooling else { return Ok(()) };
        let (rows, examples) = scores.into_examples(data.classes, &fit.weights);
        pooling.fit(&examples, fit.n_classes, PENALTY, monitor)?;
        for (row, example) in rows.into_iter().zip(examples) {
            let mut probabilities = vec![0.0; fit.n_classes];
            pooling.probabilities(&example.log_votes, &mut probabilities);
            fit.answers.insert(row, probabilities);
        }
        Ok(())
    }

    fn fit_voters(
        &mut self,
        data: TrainingSet,
        calibration_rows: &CalibrationIndices,
        scores: Option<&PrequentialVotes>,
        monitor: &mut Monitor,
    ) -> Result<()> {
        // Under a horizon the order of the rows is their age, so it must stay.
        let keeps_order = self.voters[0].limits.horizon.is_some();
        let mut skipped = vec![Vec::new(); self.voters.len()];
        if keeps_order && self.skips_rows() {
            skipped = skipped_rows(self.voters.len(), data, self.seed);
        }
        let Self { spec, voters, seed, .. } = self;
        let fit = |(number, voter): (usize, &mut Member), monitor: &mut Monitor| {
            let mut order = data.order.to_vec();
            if spec.varies_rows && !keeps_order {
                // The calibration rows stay late in the order, so that they meet a grown voter.
                let (early, late) = order.split_at_mut(calibration_rows.start);
                shuffle(early, splitmix64(*seed, number as u64));
                shuffle(late, splitmix64(!*seed, number as u64));
            }
            let mut recorder = scores.map(|it| it.recorder(TrainingSet { order: &order, ..data }));
            let other: &mut dyn FitObserver =
                if let Some(it) = &mut recorder { it } else { &mut () };
            let has_quota = spec.voters[number].max_categories == Some(voter.limits.max_categories)
                && spec.varies_rows
                && !keeps_order;
            let quota =
                has_quota.then(|| Quota::new(&order, data.classes, voter.limits.max_categories));
            if let Some(quota) = &quota {
                order.retain(|&row| {
                    quota.may_include(row) || calibration_rows.contains(row) || other.wants(row)
                });
            }
            let mut skipper =
                SkipMaskObserver { is_skipped: &skipped[number], quota: quota.as_ref(), other };
            voter.fit(
                TrainingSet { order: &order, threads: 1, ..data },
                calibration_rows,
                &mut skipper,
                monitor,
            )?;
            if let Some((scores, recorder)) = scores.zip(recorder) {
                scores.add(spec.voters[number].kind, recorder);
            }
            Ok(())
        };
        threads::for_each(voters.iter_mut().enumerate(), data.threads, monitor, fit)
    }

    /// Learns a row of a stream. `class_rows` counts the earlier rows of each class.
    pub(super) fn learn(
        &mut self,
        example: Example,
        class_rows: &[u64],
        query: &mut Query,
    ) -> Result<()> {
        let Example { x, class, .. } = example;
        let n_classes = class_rows.len();
        let cached = self.last_votes.take(x, self.spec.n_kinds() * n_classes);
        if self.pooling.is_some() && class_rows[class] > 0 {
            let log_votes =
                cached.unwrap_or_else(|| self.log_votes(Rows::of(x, x.len()), n_classes, query));
            if let Some(pooling) = &mut self.pooling {
                pooling.step(&log_votes, class, class_rows);
            }
        }
        let mut skips = SkipFlags::new();
        if self.skips_rows() {
            skips = skip_flags(self.voters.len(), class_rows[class], self.seed);
        }
        for (number, voter) in self.voters.iter_mut().enumerate() {
            if skips.get(number) == Some(&true) {
                voter.online()?.skip();
            } else {
                voter.learn(example, query)?;
            }
        }
        Ok(())
    }

    /// Whether the voters are to differ, and their views do not see to that.
    fn skips_rows(&self) -> bool {
        self.spec.varies_rows && !self.voters.iter().any(|voter| voter.weight_spec.is_random())
    }

    pub(super) fn write<'a>(&'a self, out: &mut Writer<'a>) {
        for (number, voter) in self.voters.iter().enumerate() {
            out.section(&format!("voters.{number}"), |out| voter.write(out));
        }
        if let Some(pooling) = &self.pooling {
            out.section("pool", |out| pooling.write(out));
        }
    }

    pub(super) fn read(
        &mut self,
        saved: &mut Reader,
        context: BuildContext,
        n_classes: usize,
    ) -> Result<()> {
        if let Some(pooling) = &mut self.pooling {
            saved.section("pool", |saved| pooling.read(saved, n_classes))?;
        }
        for (number, voter) in self.voters.iter_mut().enumerate() {
            let section = format!("voters.{number}");
            saved.section(&section, |saved| voter.read(saved, context, n_classes))?;
        }
        Ok(())
    }
}

/// The model's context, with a voter's own horizon, and its own limit if the model has none.
fn context_of<'a>(voter: &MemberSpec, context: BuildContext<'a>) -> BuildContext<'a> {
    let horizon = voter.horizon.or(context.limits.horizon);
    let mut max_categories = context.limits.max_categories;
    if max_categories == usize::MAX {
        max_categories = voter.max_categories.unwrap_or(usize::MAX);
    }
    BuildContext { limits: Limits { max_categories, horizon }, ..context }
}
