//! Voters that learn the same rows in different ways, and answer together.

use std::sync::Arc;

use super::exam::Exam;
use super::familiarity::Probes;
use super::polling::LastAnswer;
use super::pool::{Case, Pool};
use super::skipping::{Skipper, Skips, skipped_rows, skips};
use super::{BuildContext, EnsembleSpec, Lesson, Member, MemberSpec};
use crate::art::categories::Limits;
use crate::art::network::TrainingSet;
use crate::data::rows::Rows;
use crate::error::Result;
use crate::geometry::Query;
use crate::numeric::random::{shuffle, splitmix64};
use crate::support::{memory::check_size, monitor::Monitor, threads};
use crate::tensors::{Reader, Writer};

#[derive(Clone)]
pub(crate) struct Voting {
    pub crew: Arc<EnsembleSpec>,
    pub voters: Vec<Member>,
    seed: u64,
    /// `None` takes the weighted mean.
    pub(super) pool: Option<Pool>,
    pub(super) last_answer: LastAnswer,
}

impl Voting {
    pub fn new(crew: EnsembleSpec, seed: u64, site: BuildContext, is_final: bool) -> Result<Self> {
        crew.check()?;
        check_size(crew.seats.len() * site.encoder.dim() * 8)?;
        let voter = |seat: &MemberSpec| {
            let limits = Limits { horizon: seat.horizon.or(site.limits.horizon), ..site.limits };
            Member::new(
                seat.algorithm.clone(),
                seat.lens,
                BuildContext { limits, ..site },
                is_final,
            )
        };
        let voters = crew.seats.iter().map(voter).collect::<Result<_>>()?;
        let pool = crew.pace.map(|pace| Pool::new(crew.n_kinds(), pace));
        Ok(Self { crew: crew.into(), voters, seed, pool, last_answer: LastAnswer::default() })
    }

    /// The same views and pooling, with voters that have learned nothing.
    pub fn emptied(&self, site: BuildContext) -> Result<Self> {
        let voters = self.voters.iter().map(|voter| voter.emptied(site)).collect::<Result<_>>()?;
        let (crew, pool) = (self.crew.clone(), self.pool.clone());
        Ok(Self { crew, voters, seed: self.seed, pool, last_answer: LastAnswer::default() })
    }

    /// Each voter's say in the answer. They need not sum to 1.
    pub fn says(&self) -> impl Iterator<Item = f64> {
        let strength = |kind: usize| self.pool.as_ref().map_or(1.0, |pool| pool.strengths[kind]);
        self.crew.seats.iter().map(move |seat| seat.weight * strength(seat.kind))
    }

    /// Trains the voters, and the pooling too if `n_classes` is given.
    pub(super) fn fit(
        &mut self,
        data: TrainingSet,
        probes: &Probes,
        n_classes: Option<usize>,
        monitor: &mut Monitor,
    ) -> Result<()> {
        // Under a horizon the order of the rows is their age, so it must stay.
        let keeps_order = self.voters[0].limits.horizon.is_some();
        let mut skipped = vec![Vec::new(); self.voters.len()];
        if keeps_order && self.skips_rows() {
            skipped = skipped_rows(self.voters.len(), data, self.seed);
        }
        let Self { crew, voters, seed, pool, .. } = self;
        let examined = pool.as_mut().zip(n_classes);
        let exam = examined
            .as_ref()
            .map(|(pool, n_classes)| Exam::new(data, pool.n_kinds(), *n_classes, *seed));
        let fit = |(number, voter): (usize, &mut Member), monitor: &mut Monitor| {
            let mut order = data.order.to_vec();
            if crew.is_shuffled && !keeps_order {
                // The probes stay late in the order, so that they meet a grown voter.
                let (early, late) = order.split_at_mut(probes.start);
                shuffle(early, splitmix64(*seed, number as u64));
                shuffle(late, splitmix64(!*seed, number as u64));
            }
            let data = TrainingSet { order: &order, threads: 1, ..data };
            let is_skipped = &skipped[number];
            let Some(exam) = &exam else {
                let skipper = &mut Skipper { is_skipped, other: &mut () };
                return voter.fit(data, probes, skipper, monitor).map(drop);
            };
            let mut candidate = exam.candidate(data);
            voter.fit(data, probes, &mut Skipper { is_skipped, other: &mut candidate }, monitor)?;
            exam.collect(crew.seats[number].kind, candidate);
            Ok(())
        };
        threads::for_each(voters.iter_mut().enumerate(), data.threads, monitor, fit)?;
        let Some(((pool, n_classes), exam)) = examined.zip(exam) else { return Ok(()) };
        let results = exam.into_results();
        let cases: Vec<Case> =
            results.iter().map(|(supports, row)| (&supports[..], data.classes[*row])).collect();
        pool.fit(&cases, n_classes, monitor)
    }

    pub fn learn(&mut self, lesson: Lesson, query: &mut Query) -> Result<()> {
        let Lesson { x, class, class_rows, .. } = lesson;
        let (n_classes, earlier) = (class_rows.len(), class_rows[class]);
        let answered =
            self.last_answer.take(x).filter(|it| it.len() == self.crew.n_kinds() * n_classes);
        if self.pool.is_some() && earlier > 0 {
            let supports =
                answered.unwrap_or_else(|| self.supports(Rows::of(x, x.len()), n_classes, query));
            self.pool.iter_mut().for_each(|pool| pool.step((&supports, class), class_rows));
        }
        let skips = if self.skips_rows() {
            skips(self.voters.len(), earlier, self.seed)
        } else {
            Skips::new()
        };
        for (number, voter) in self.voters.iter_mut().enumerate() {
            if skips.get(number) == Some(&true) {
                voter.online()?.skip();
            } else {
                voter.learn(x, class, query)?;
            }
        }
        Ok(())
    }

    /// Whether the voters are to differ, and their views do not see to that.
    fn skips_rows(&self) -> bool {
        self.crew.is_shuffled && self.voters.iter().all(|voter| voter.lens.twice_gamma_shape == 0)
    }

    pub fn relabel_pool(&mut self, new_classes: &[usize]) {
        self.pool.iter_mut().for_each(|pool| pool.relabel(new_classes));
    }

    pub fn forget_in_pool(&mut self, is_forgotten: &[bool]) {
        self.pool.iter_mut().for_each(|pool| pool.forget(is_forgotten));
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        for (number, voter) in self.voters.iter().enumerate() {
            out.section(&format!("voters.{number}"), |out| voter.write(out));
        }
        self.pool.iter().for_each(|pool| out.section("pool", |out| pool.write(out)));
    }

    pub fn read(&mut self, saved: &mut Reader, site: BuildContext) -> Result<()> {
        if let Some(pool) = &mut self.pool {
            saved.section("pool", |saved| pool.read(saved, site.n_classes))?;
        }
        self.voters.iter_mut().enumerate().try_for_each(|(number, voter)| {
            saved.section(&format!("voters.{number}"), |saved| voter.read(saved, site))
        })
    }
}
