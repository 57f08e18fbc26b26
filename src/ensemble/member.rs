//! One network with its view of the encoder: a whole single model, or one voter.

use std::collections::VecDeque;

use super::calibration::CalibrationScorer;
use super::calibration_rows::{CalibrationIndices, MOST_SCORES, RowPicker};
use crate::art::categories::{Learned, Limits};
use crate::art::familiarity::Neighbourhood;
use crate::art::network::{Answers, CategoryFilter, FitObserver, Network, NoveltyInput, Online};
use crate::art::training::{Example, TrainingSet};
use crate::art::workspace::Workspace;
use crate::data::rows::Rows;
use crate::encode::view::{View, ViewMap, ViewSpec, WeightSpec};
use crate::encode::{Encoder, EncoderChange};
use crate::error::{Error, Result, require};
use crate::geometry::Query;
use crate::geometry::space::{AxisMap, Change};
use crate::models::{Algorithm, TaskKind};
use crate::support::{memory::with_buffer, monitor::Monitor};
use crate::tensors::{Reader, Writer};

/// What a member must know of its model to be built.
#[derive(Clone, Copy)]
pub(crate) struct BuildContext<'a> {
    pub encoder: &'a Encoder,
    pub limits: Limits,
    /// How many outputs each category keeps the mean of, if any.
    pub n_means: Option<usize>,
}

#[derive(Clone)]
pub(crate) struct Member {
    pub algorithm: Algorithm,
    pub weight_spec: WeightSpec,
    pub view: View,
    pub limits: Limits,
    pub network: Box<dyn Network>,
    /// The familiarity of the latest calibration rows, oldest first. It is NaN where the network
    /// was empty, and for the first row of a class.
    pub scores: VecDeque<f64>,
    /// The training rows that those scores, and any other, count.
    neighbourhood: Neighbourhood,
    /// That of a model's first member picks the calibration rows for all.
    pub(super) picker: RowPicker,
}

impl Member {
    /// See [`View::new`] for `is_final`.
    pub fn new(
        algorithm: Algorithm,
        weight_spec: WeightSpec,
        context: BuildContext,
        is_final: bool,
    ) -> Result<Self> {
        algorithm.builder().check()?;
        require!(weight_spec.is_valid(), "a voter's view is out of range");
        let view = View::new(context.encoder, view_spec(&algorithm, weight_spec), is_final);
        let network = empty_network(&algorithm, &view, context)?;
        let limits = context.limits;
        let neighbourhood = match algorithm.builder().task() {
            TaskKind::Classification => Neighbourhood::FewOfClass,
            TaskKind::Regression(_) => Neighbourhood::Few,
            TaskKind::Clustering | TaskKind::Detection => Neighbourhood::Shares,
        };
        let (scores, picker) = Default::default();
        Ok(Self { algorithm, weight_spec, view, limits, network, scores, neighbourhood, picker })
    }

    /// A member with the same view and limits that has learned nothing.
    pub fn emptied(&self, context: BuildContext) -> Result<Self> {
        self.emptied_as(self.algorithm.clone(), BuildContext { limits: self.limits, ..context })
    }

    fn emptied_as(&self, algorithm: Algorithm, context: BuildContext) -> Result<Self> {
        Ok(Self {
            network: empty_network(&algorithm, &self.view, context)?,
            algorithm,
            weight_spec: self.weight_spec,
            view: self.view.clone(),
            limits: context.limits,
            scores: VecDeque::new(),
            neighbourhood: self.neighbourhood,
            picker: RowPicker::default(),
        })
    }

    /// The same categories, under parameters and limits that differ only where they may.
    pub fn rebuilt(&self, algorithm: Algorithm, context: BuildContext) -> Result<Self> {
        let mut member = self.emptied_as(algorithm, context)?;
        member.inherit(self)?;
        Ok(member)
    }

    /// Gives an empty member what such an `earlier` one has learned.
    pub fn inherit(&mut self, earlier: &Self) -> Result<()> {
        self.scores.clone_from(&earlier.scores);
        self.picker.clone_from(&earlier.picker);
        self.network.inherit(earlier.network.learned())
    }

    /// Fails for a batch method.
    pub fn online(&mut self) -> Result<&mut dyn Online> {
        online(&mut *self.network, &self.algorithm)
    }

    /// Trains the empty network, and returns the number of epochs.
    pub(super) fn fit(
        &mut self,
        data: TrainingSet,
        calibration_rows: &CalibrationIndices,
        observer: &mut dyn FitObserver,
        monitor: &mut Monitor,
    ) -> Result<usize> {
        let view = &self.view;
        let projected = |rows: &[usize], out: &mut [f64]| {
            with_buffer(rows.len() * data.dim, |encoded| {
                (data.source)(rows, encoded);
                view.project_all(Rows::of(encoded, data.dim), out);
            })
        };
        let mut data = data;
        if !view.is_identity() {
            data = TrainingSet { source: &projected, dim: view.dim(), ..data };
        }
        let mut scorer =
            CalibrationScorer::new(calibration_rows, data, self.neighbourhood, observer);
        let epochs = self.network.fit(data, &mut scorer, monitor)?;
        self.scores = scorer.scores.into();
        Ok(epochs)
    }

    pub fn learn(&mut self, example: Example, query: &mut Query) -> Result<Learned> {
        let network = online(&mut *self.network, &self.algorithm)?;
        Ok(self.view.with(example.x, |x| network.learn(Example { x, ..example }, query)))
    }

    /// Scores the calibration row that it is about to learn, and keeps so many scores.
    pub(super) fn calibrate(
        &mut self,
        x: &[f64],
        is_new_class: bool,
        kept: usize,
        query: &mut Query,
    ) {
        let is_unscored = is_new_class && self.neighbourhood == Neighbourhood::FewOfClass;
        self.scores.push_back(if is_unscored { f64::NAN } else { self.familiarity(x, query) });
        if self.scores.len() > kept {
            self.scores.pop_front();
        }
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
            votes.fill(1.0 / n_classes as f64);
            return;
        }
        let network = self.network.answers();
        for (row, x) in rows.enumerate() {
            let vote = &mut votes[row * n_classes..][..n_classes];
            self.view.with(x, |x| network.probabilities(x, query, vote));
        }
    }

    /// NaN while it has no category.
    pub fn familiarity(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        self.ask(unclipped, |x| self.network.familiarity(x, self.neighbourhood, query))
            .unwrap_or(f64::NAN)
    }

    /// For each of the encoder's columns, its part in the distance from the nearest categories.
    pub fn departures(&self, encoder: &Encoder, unclipped: &[f64], query: &mut Query) -> Vec<f64> {
        let mut parts = vec![0.0; self.view.dim()];
        self.ask(unclipped, |x| {
            for (category, share) in self.network.nearest(x, query) {
                let own = self.network.offsets(category, x).parts;
                parts.iter_mut().zip(own).for_each(|(part, own)| *part += share * own);
            }
        });
        self.view.by_column(encoder, &parts)
    }

    pub(super) fn published_score(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        self.ask(unclipped, |x| self.network.published_score(x, query)).unwrap_or(0.0)
    }

    /// See [`Network::mean_outputs`].
    pub fn mean_outputs(&self, x: &[f64], query: &mut Query, out: &mut [f64]) {
        self.ask(x, |x| self.network.mean_outputs(x, query, out));
    }

    /// Calls `answer` with an encoded row as the network sees it, unless the network is empty.
    #[inline]
    fn ask<T>(&self, x: &[f64], answer: impl FnOnce(&[f64]) -> T) -> Option<T> {
        if self.network.is_empty() { None } else { Some(self.view.with(x, answer)) }
    }

    /// Keeps the categories in their place under the changed encoder of `context`.
    pub fn follow(&mut self, change: &EncoderChange, context: BuildContext) -> Result<()> {
        let old = self.view.clone();
        let first_new = context.encoder.dim() - change.added.len();
        if change.has_new_weights || !change.added.is_empty() {
            let spec = view_spec(&self.algorithm, self.weight_spec);
            let max_axes = self.algorithm.builder().needs().max_axes.unwrap_or(usize::MAX);
            self.view = old.renewed(context.encoder, spec, first_new, max_axes);
        }
        let new = &self.view;
        let is_new_view = *new != old;
        let space = new.space(context.encoder);
        let view_map = ViewMap { old: &old, new, inner: change.axis_map() };
        let has_moved = is_new_view || view_map.inner.is_some();
        let network = online(&mut *self.network, &self.algorithm)?;
        network.follow(Change {
            axis_map: has_moved.then_some(&view_map as &dyn AxisMap),
            added: &new.added(&old, first_new, &change.added),
            spread: (is_new_view || change.has_new_spread).then_some(space.spread),
            total_weight: space.total_weight,
        });
        if !(network.follows_size() || new.has_size_of(&old)) {
            let context = BuildContext { limits: self.limits, ..context };
            *self = self.rebuilt(self.algorithm.clone(), context)?;
        }
        Ok(())
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.section("view", |out| self.view.write(out));
        self.network.write(out);
        out.floats("scores", &[self.scores.len()], self.scores.iter().copied());
        out.count("counts_shares", (self.neighbourhood == Neighbourhood::Shares).into());
        self.picker.write(out);
    }

    pub fn read(
        &mut self,
        saved: &mut Reader,
        context: BuildContext,
        n_classes: usize,
    ) -> Result<()> {
        self.view = saved.section("view", |saved| View::read(saved, context.encoder))?;
        *self = self.emptied(context)?;
        let n_scores = saved.rows("scores")?.min(MOST_SCORES);
        self.scores = saved.cells("scores", &[n_scores])?.into();
        if saved.count("counts_shares")? == 0 && self.neighbourhood == Neighbourhood::Shares {
            self.neighbourhood = Neighbourhood::Few;
        }
        self.picker = RowPicker::read(saved)?;
        self.network.read(saved, n_classes)
    }
}

fn view_spec(algorithm: &Algorithm, weights: WeightSpec) -> ViewSpec {
    ViewSpec { weights, squares: algorithm.builder().needs().squares }
}

fn empty_network(
    algorithm: &Algorithm,
    view: &View,
    context: BuildContext,
) -> Result<Box<dyn Network>> {
    let space = view.space(context.encoder);
    match context.n_means {
        Some(n_outputs) => algorithm.builder().network_with_means(space, context.limits, n_outputs),
        None => algorithm.builder().network(space, context.limits),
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
        if self.network.is_empty() {
            evidence.fill(1.0 / evidence.len() as f64);
            return 0;
        }
        self.view.with(x, |x| self.network.answers().probabilities(x, query, evidence))
    }

    fn predict(&self, rows: Rows, workspace: &mut Workspace, classes: &mut [usize]) {
        let network = self.network.answers();
        if self.network.is_empty() {
            classes.fill(0);
        } else if self.view.is_identity() {
            network.predict(rows, workspace, classes);
        } else {
            let mut projected = vec![0.0; classes.len() * self.view.dim()];
            self.view.project_all(rows, &mut projected);
            network.predict(Rows::of(&projected, self.view.dim()), workspace, classes);
        }
    }

    fn recognise(&self, row: NoveltyInput, workspace: &mut Workspace) -> Option<usize> {
        self.ask(row.unclipped, |unclipped| {
            self.view.with(row.clipped, |clipped| {
                self.network.answers().recognise(NoveltyInput { unclipped, clipped }, workspace)
            })
        })?
    }

    fn strongest(&self, x: &[f64], query: &mut Query, filter: CategoryFilter) -> Option<usize> {
        self.ask(x, |x| self.network.answers().strongest(x, query, filter))?
    }
}
