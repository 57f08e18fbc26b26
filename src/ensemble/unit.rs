//! One network with its view of the encoder: a whole single model, or one voter.

use std::collections::VecDeque;

use super::familiarity::{MOST_SCORES, Prober, Probes, kept_scores};
use crate::art::categories::{Learned, Limits};
use crate::art::network::{
    Admit, Answers, FitObserver, Network, NoveltyInput, Online, TrainingSet, Workspace,
};
use crate::data::rows::Rows;
use crate::encode::view::{View, ViewMap, ViewSpec, WeightSpec};
use crate::encode::{Encoder, EncoderChange};
use crate::error::{Error, Result, require};
use crate::geometry::Query;
use crate::geometry::space::{AxisMap, Change};
use crate::models::Algorithm;
use crate::support::{memory::with_buffer, monitor::Monitor};
use crate::tensors::{Reader, Writer};

/// What every unit of a model is built for.
#[derive(Clone, Copy)]
pub(crate) struct BuildContext<'a> {
    pub encoder: &'a Encoder,
    pub limits: Limits,
    pub n_classes: usize,
}

#[derive(Clone)]
pub(crate) struct Member {
    pub algorithm: Algorithm,
    pub lens: WeightSpec,
    pub view: View,
    pub limits: Limits,
    pub network: Box<dyn Network>,
    /// The familiarity of the latest probes, oldest first. It is NaN where the network was empty.
    pub scores: VecDeque<f64>,
}

impl Member {
    /// See [`View::new`] for `is_final`.
    pub fn new(
        algorithm: Algorithm,
        lens: WeightSpec,
        site: BuildContext,
        is_final: bool,
    ) -> Result<Self> {
        algorithm.builder().check()?;
        require!(lens.is_valid(), "a voter's view is out of range");
        let optics = ViewSpec { weights: lens, squares: algorithm.builder().needs().squares };
        Self::on(View::new(site.encoder, optics, is_final), algorithm, lens, site)
    }

    fn on(view: View, algorithm: Algorithm, lens: WeightSpec, site: BuildContext) -> Result<Self> {
        let network = algorithm.builder().network(view.space(site.encoder), site.limits)?;
        Ok(Self { algorithm, lens, view, limits: site.limits, network, scores: VecDeque::new() })
    }

    /// A unit with the same view that has learned nothing.
    pub fn emptied(&self, site: BuildContext) -> Result<Self> {
        Self::on(
            self.view.clone(),
            self.algorithm.clone(),
            self.lens,
            BuildContext { limits: self.limits, ..site },
        )
    }

    /// Gives an empty unit the categories of one whose parameters differ only where they may.
    pub fn inherit(&mut self, earlier: &Self, n_classes: usize) -> Result<()> {
        self.scores.clone_from(&earlier.scores);
        let mut learned = Writer::default();
        earlier.network.write(&mut learned);
        self.network.read(&mut learned.into_reader(), n_classes)
    }

    pub fn online(&mut self) -> Result<&mut dyn Online> {
        online(&mut *self.network, &self.algorithm)
    }

    pub(super) fn fit(
        &mut self,
        data: TrainingSet,
        probes: &Probes,
        observer: &mut dyn FitObserver,
        monitor: &mut Monitor,
    ) -> Result<usize> {
        let mut prober = Prober::new(probes, observer);
        let epochs = self.fit_network(data, &mut prober, monitor)?;
        self.scores = prober.scores.into();
        Ok(epochs)
    }

    fn fit_network(
        &mut self,
        data: TrainingSet,
        observer: &mut dyn FitObserver,
        monitor: &mut Monitor,
    ) -> Result<usize> {
        if self.view.is_identity() {
            return self.network.fit(data, observer, monitor);
        }
        let dim = self.view.dim();
        let source = |rows: &[usize], out: &mut [f64]| {
            with_buffer(rows.len() * data.dim, |room| {
                (data.source)(rows, room);
                self.view.project_all(Rows::of(room, data.dim), out);
            })
        };
        self.network.fit(TrainingSet { source: &source, dim, ..data }, observer, monitor)
    }

    pub fn learn(&mut self, x: &[f64], class: usize, query: &mut Query) -> Result<Learned> {
        let network = online(&mut *self.network, &self.algorithm)?;
        Ok(self.view.with(x, |x| network.learn(x, class, query)))
    }

    /// Writes its probabilities for each of the encoded rows.
    #[inline]
    pub(super) fn vote<'a>(
        &self,
        rows: impl Iterator<Item = &'a [f64]>,
        n_classes: usize,
        query: &mut Query,
        votes: &mut [f64],
    ) {
        if self.network.is_empty() {
            return votes.fill(1.0 / n_classes as f64);
        }
        let network = self.network.answers();
        for (row, x) in rows.enumerate() {
            let ballot = &mut votes[row * n_classes..][..n_classes];
            self.view.with(x, |x| network.probabilities(x, query, ballot));
        }
    }

    /// NaN while it has no category.
    pub fn familiarity(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        self.ask(unclipped, |_, x| self.network.familiarity(x, query)).unwrap_or(f64::NAN)
    }

    pub(super) fn published_score(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        self.ask(unclipped, |_, x| self.network.published_score(x, query)).unwrap_or(0.0)
    }

    /// Scores the row that it is about to learn, after `time` others.
    pub(super) fn probe(&mut self, x: &[f64], time: u64, query: &mut Query) {
        self.scores.push_back(self.familiarity(x, query));
        self.scores.drain(..self.scores.len().saturating_sub(kept_scores(time)));
    }

    /// Puts a question about an encoded row to the network, unless it has forgotten everything.
    #[inline]
    fn ask<T>(&self, x: &[f64], question: impl FnOnce(&dyn Answers, &[f64]) -> T) -> Option<T> {
        let ask = || self.view.with(x, |x| question(self.network.answers(), x));
        (!self.network.is_empty()).then(ask)
    }

    /// Keeps the categories in their place under the revised encoder of `site`.
    pub fn follow(&mut self, revision: &EncoderChange, site: BuildContext) -> Result<()> {
        let (needs, old) = (self.algorithm.builder().needs(), self.view.clone());
        let first_new = site.encoder.dim() - revision.added.len();
        if revision.has_new_weights || !revision.added.is_empty() {
            let optics = ViewSpec { weights: self.lens, squares: needs.squares };
            self.view =
                old.renewed(site.encoder, optics, first_new, needs.max_axes.unwrap_or(usize::MAX));
        }
        let (new, is_new_view) = (&self.view, self.view != old);
        let space = new.space(site.encoder);
        let axis_map = ViewMap { old: &old, new, inner: revision.axis_map() };
        let change = Change {
            axis_map: (is_new_view || axis_map.inner.is_some())
                .then_some(&axis_map as &dyn AxisMap),
            added: &new.added(&old, first_new, &revision.added),
            spread: (is_new_view || revision.has_new_spread).then_some(space.spread),
            total_weight: space.total_weight,
        };
        let network = online(&mut *self.network, &self.algorithm)?;
        network.follow(change);
        if !(network.follows_size() || new.has_size_of(&old)) {
            let mut rebuilt = self.emptied(site)?;
            rebuilt.inherit(self, site.n_classes)?;
            *self = rebuilt;
        }
        Ok(())
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.section("view", |out| self.view.write(out));
        self.network.write(out);
        out.floats("scores", &[self.scores.len()], self.scores.iter().copied());
    }

    pub fn read(&mut self, saved: &mut Reader, site: BuildContext) -> Result<()> {
        self.view = saved.section("view", |saved| View::read(saved, site.encoder))?;
        *self = self.emptied(site)?;
        self.scores = saved.cells("scores", &[saved.rows("scores")?.min(MOST_SCORES)])?.into();
        self.network.read(saved, site.n_classes)
    }
}

fn online<'a>(network: &'a mut dyn Network, algorithm: &Algorithm) -> Result<&'a mut dyn Online> {
    let refusal = || {
        format!("{} is a batch method and cannot learn from a stream; use fit", algorithm.kind())
    };
    network.online().ok_or_else(|| Error::Invalid(refusal()))
}

/// The network's answers, for rows as the encoder gives them.
impl Answers for Member {
    fn probabilities(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize {
        self.ask(x, |network, x| network.probabilities(x, query, evidence)).unwrap_or_else(|| {
            evidence.fill(1.0 / evidence.len() as f64);
            0
        })
    }

    fn predict(&self, rows: Rows, workspace: &mut Workspace, classes: &mut [usize]) {
        if self.network.is_empty() {
            return classes.fill(0);
        }
        if self.view.is_identity() {
            return self.network.answers().predict(rows, workspace, classes);
        }
        let mut seen = vec![0.0; classes.len() * self.view.dim()];
        self.view.project_all(rows, &mut seen);
        self.network.answers().predict(Rows::of(&seen, self.view.dim()), workspace, classes);
    }

    fn recognise(&self, probe: NoveltyInput, workspace: &mut Workspace) -> Option<usize> {
        self.ask(probe.unclipped, |network, unclipped| {
            self.view.with(probe.clipped, |clipped| {
                network.recognise(NoveltyInput { unclipped, clipped }, workspace)
            })
        })?
    }

    fn strongest(&self, x: &[f64], query: &mut Query, admit: Admit) -> Option<usize> {
        self.ask(x, |network, x| network.strongest(x, query, admit))?
    }

    fn contributors(&self, x: &[f64], query: &mut Query) -> Vec<(usize, f64)> {
        self.ask(x, |network, x| network.contributors(x, query)).unwrap_or_default()
    }
}
