//! One network with its view of the encoder: a whole single model, or one voter.

use crate::art::categories::Learned;
use crate::art::network::{Admit, Answers, Desk, Network, Online, Probe, TrainingSet, Witness};
use crate::data::rows::Rows;
use crate::encode::view::{Lens, Optics, View, ViewMotion};
use crate::encode::{Encoder, Revision};
use crate::error::{Error, Result, require};
use crate::geometry::Query;
use crate::geometry::space::{Change, Motion};
use crate::models::Algorithm;
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer};

/// What every unit of a model is built for.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub encoder: &'a Encoder,
    pub max_categories: usize,
    pub n_classes: usize,
}

#[derive(Clone)]
pub(crate) struct Unit {
    pub algorithm: Algorithm,
    pub lens: Lens,
    pub view: View,
    pub network: Box<dyn Network>,
}

impl Unit {
    /// See [`View::new`] for `is_final`.
    pub fn new(algorithm: Algorithm, lens: Lens, site: Site, is_final: bool) -> Result<Self> {
        algorithm.design().check()?;
        require!(lens.is_valid(), "a voter's view is out of range");
        let optics = Optics { lens, squares: algorithm.design().needs().squares };
        Self::on(View::new(site.encoder, optics, is_final), algorithm, lens, site)
    }

    fn on(view: View, algorithm: Algorithm, lens: Lens, site: Site) -> Result<Self> {
        let network = algorithm.design().network(view.space(site.encoder), site.max_categories)?;
        Ok(Self { algorithm, lens, view, network })
    }

    /// A unit with the same view that has learned nothing.
    pub fn emptied(&self, site: Site) -> Result<Self> {
        Self::on(self.view.clone(), self.algorithm.clone(), self.lens, site)
    }

    /// Gives an empty unit the categories of one whose parameters differ only where they may.
    pub fn inherit(&mut self, earlier: &Self, n_classes: usize) -> Result<()> {
        let mut learned = Writer::default();
        earlier.network.write(&mut learned);
        self.network.read(&mut learned.into_reader(), n_classes)
    }

    pub fn online(&mut self) -> Result<&mut dyn Online> {
        online(&mut *self.network, &self.algorithm)
    }

    pub fn fit(
        &mut self,
        data: TrainingSet,
        witness: &mut dyn Witness,
        monitor: &mut Monitor,
    ) -> Result<usize> {
        if self.view.is_clear() {
            return self.network.fit(data, witness, monitor);
        }
        let source = |row: usize, out: &mut [f64]| {
            let mut x: smallvec::SmallVec<[f64; 64]> = smallvec::smallvec![0.0; data.dim];
            (data.source)(row, &mut x);
            out.iter_mut().zip(self.view.coordinates(&x)).for_each(|(out, value)| *out = value);
        };
        self.network.fit(
            TrainingSet { source: &source, dim: self.view.dim(), ..data },
            witness,
            monitor,
        )
    }

    pub fn learn(&mut self, x: &[f64], class: usize, query: &mut Query) -> Result<Learned> {
        let network = online(&mut *self.network, &self.algorithm)?;
        Ok(self.view.with(x, |x| network.learn(x, class, query)))
    }

    /// Keeps the categories in their place under the revised encoder of `site`.
    pub fn follow(&mut self, revision: &Revision, site: Site) -> Result<()> {
        let (needs, old) = (self.algorithm.design().needs(), self.view.clone());
        let first_new = site.encoder.dim() - revision.added.len();
        if revision.has_new_weights || !revision.added.is_empty() {
            let optics = Optics { lens: self.lens, squares: needs.squares };
            self.view =
                old.renewed(site.encoder, optics, first_new, needs.max_axes.unwrap_or(usize::MAX));
        }
        let (new, is_new_view) = (&self.view, self.view != old);
        let motion = ViewMotion { old: &old, new, inner: revision.motion() };
        let change = Change {
            motion: (is_new_view || motion.inner.is_some()).then_some(&motion as &dyn Motion),
            added: &new.added(&old, first_new, &revision.added),
            spread: (is_new_view || revision.has_new_spread)
                .then(|| new.space(site.encoder).spread),
        };
        online(&mut *self.network, &self.algorithm)?.follow(change);
        if !new.has_size_of(&old) {
            let mut rebuilt = self.emptied(site)?;
            rebuilt.inherit(self, site.n_classes)?;
            *self = rebuilt;
        }
        Ok(())
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.section("view", |out| self.view.write(out));
        self.network.write(out);
    }

    pub fn read(&mut self, saved: &mut Reader, site: Site) -> Result<()> {
        self.view = saved.section("view", |saved| View::read(saved, site.encoder))?;
        *self = self.emptied(site)?;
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
impl Answers for Unit {
    fn probabilities(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize {
        self.view.with(x, |x| self.network.answers().probabilities(x, query, evidence))
    }

    fn predict(&self, rows: Rows, desk: &mut Desk, classes: &mut [usize]) {
        if self.view.is_clear() {
            return self.network.answers().predict(rows, desk, classes);
        }
        let mut seen = Vec::with_capacity(classes.len() * self.view.dim());
        rows.iter().for_each(|x| seen.extend(self.view.coordinates(x)));
        self.network.answers().predict(Rows::of(&seen, self.view.dim()), desk, classes);
    }

    fn recognise(&self, probe: Probe, desk: &mut Desk) -> Option<usize> {
        self.view.with(probe.unclipped, |unclipped| {
            self.view.with(probe.clipped, |clipped| {
                self.network.answers().recognise(Probe { unclipped, clipped }, desk)
            })
        })
    }

    fn familiarity(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        self.view.with(unclipped, |x| self.network.answers().familiarity(x, query))
    }

    fn strongest(&self, x: &[f64], query: &mut Query, admit: Admit) -> Option<usize> {
        self.view.with(x, |x| self.network.answers().strongest(x, query, admit))
    }

    fn contributors(&self, x: &[f64], query: &mut Query) -> Vec<(usize, f64)> {
        self.view.with(x, |x| self.network.answers().contributors(x, query))
    }
}
