//! Polytope ARTMAP (Amorim, Fernández Delgado and Barro, 2007), reconstructed from the account
//! of Liao and Wu.

use std::any::Any;

use super::builder::{Built, EncoderNeeds, Limits, NetworkBuilder};
use crate::art::categories::{Dropped, Learned};
use crate::art::familiarity::{FAMILIAR_ROWS, Neighbourhood, of_few};
use crate::art::network::{
    Answers, CategoryFilter, FitObserver, Network, NoveltyInput, Online, fit_by_epochs,
    of_same_kind,
};
use crate::art::readout::{RIVALS, grade};
use crate::art::training::{Example, TrainingSet};
use crate::art::workspace::Workspace;
use crate::data::rows::Rows;
use crate::error::Result;
use crate::geometry::simplex::{Growth, Mesh, Neighbour, Policy};
use crate::geometry::space::{Change, Space};
use crate::geometry::{Offsets, Query, layer::Layer};
use crate::limits::MAX_SIMPLEX_DIM;
use crate::params::{constraints::Constraint, parameters};
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer};

pub(super) const GROWTH: Constraint<Growth> =
    Constraint::any(r#"one of ["single", "distributed"]"#);
pub(super) const SIMPLEX_DIM: Constraint<usize> =
    Constraint::new("an integer from 0 to 12", |&dim| dim <= MAX_SIMPLEX_DIM);

parameters! {
    /// Polytope ARTMAP: simplexes between training points. Those of different classes never overlap.
    pub struct PolytopeArtmap {
        /// No simplexes are built when more features than this vary.
        fixed max_simplex_dim: usize = 6, SIMPLEX_DIM;
        fixed growth: Growth = Growth::Single, GROWTH;
    }
}

impl NetworkBuilder for PolytopeArtmap {
    fn network(&self, space: Space, limits: Limits) -> Built {
        Ok(Box::new(Polytope {
            diagonal: space.diagonal(),
            mesh: Mesh::new(
                space.dim,
                Policy { max_dim: self.max_simplex_dim, counts_loose: true, growth: self.growth },
            ),
            max_categories: limits.without_horizon()?.max_categories,
        }))
    }

    fn needs(&self) -> EncoderNeeds {
        EncoderNeeds { squares: true, ..EncoderNeeds::default() }
    }
}

#[derive(Clone)]
struct Polytope {
    /// Over this, a distance is on the scale of the other shapes' costs.
    diagonal: f64,
    mesh: Mesh,
    max_categories: usize,
}

impl Polytope {
    /// Eq. 1 and 2: the choice falls with distance, so the nearest category wins for any γ.
    fn winner(&self, x: &[f64]) -> Neighbour {
        let out_of_reach = Neighbour { index: 0, class: 0, distance: f64::MAX };
        self.admitted_winner(x, &|_, _| true).unwrap_or(out_of_reach)
    }

    fn admitted_winner(&self, x: &[f64], filter: CategoryFilter) -> Option<Neighbour> {
        self.best_supported(self.mesh.nearest(x, 1, filter).pop()?, filter)
    }

    /// Among loose points at one place, support decides.
    fn best_supported(&self, nearest: Neighbour, filter: CategoryFilter) -> Option<Neighbour> {
        let identical = self.mesh.with_identical(nearest, filter).into_iter();
        identical.rev().max_by_key(|entry| entry.1).map(|entry| entry.0)
    }
}

impl Answers for Polytope {
    fn probabilities(&self, x: &[f64], _query: &mut Query, evidence: &mut [f64]) -> usize {
        let rivals = self.mesh.nearest(x, RIVALS, &|_, _| true);
        let graded = rivals.iter().map(|&rival| {
            let identical = self.mesh.with_identical(rival, &|_, _| true).into_iter();
            let shares = identical.map(|(point, rows)| (point.class, rows as f64));
            (rival.distance / self.diagonal, shares.collect())
        });
        grade(graded, evidence);
        let winner = rivals.first().and_then(|&first| self.best_supported(first, &|_, _| true));
        winner.map_or(0, |winner| winner.class)
    }

    fn predict(&self, rows: Rows, _workspace: &mut Workspace, classes: &mut [usize]) {
        rows.iter().zip(classes).for_each(|(x, class)| *class = self.winner(x).class);
    }

    /// Abstains farther from every category than the nearby points are from one another.
    fn recognise(&self, row: NoveltyInput, workspace: &mut Workspace) -> Option<usize> {
        let is_near = -self.published_score(row.unclipped, workspace.query())
            <= self.mesh.spacing_near(row.unclipped);
        is_near.then(|| self.winner(row.clipped).class)
    }

    fn strongest(&self, x: &[f64], _query: &mut Query, filter: CategoryFilter) -> Option<usize> {
        self.admitted_winner(x, filter).map(|winner| winner.index)
    }
}

impl Online for Polytope {
    fn learn(&mut self, example: Example, _query: &mut Query) -> Learned {
        self.mesh.learn(example.x, example.class);
        self.mesh.trim(self.max_categories, self.max_categories);
        Learned::elsewhere()
    }

    fn follow(&mut self, change: Change) {
        self.mesh.follow(change);
        self.mesh.trim(self.max_categories, self.max_categories);
    }

    fn relabel(&mut self, new_classes: &[usize]) {
        self.mesh.relabel(new_classes);
    }

    fn remove(&mut self, category: usize) {
        self.mesh.remove(category);
    }

    fn forget(&mut self, is_forgotten: &[bool], _is_strict: bool) {
        self.mesh.forget(is_forgotten);
    }

    fn enforce_limits(&mut self) -> Dropped {
        self.mesh.thin_out(self.max_categories);
        self.mesh.trim(self.max_categories, self.max_categories);
        Dropped::new()
    }
}

impl Network for Polytope {
    fn n_categories(&self) -> usize {
        self.mesh.n_categories()
    }

    /// It goes by the kept points, as a long simplex can span empty space.
    fn familiarity(&self, unclipped: &[f64], near: Neighbourhood, _query: &mut Query) -> f64 {
        let offset = self.mesh.offset(unclipped);
        let nearest = self.mesh.nearest_rows(unclipped, FAMILIAR_ROWS);
        let class = nearest.first().map_or(0, |point| point.2);
        let rated =
            nearest.iter().map(|&(distance, rows, _)| (-libm::hypot(distance, offset), rows));
        of_few(rated, near.few(self.mesh.rows_of_class(class)))
    }

    fn published_score(&self, unclipped: &[f64], _query: &mut Query) -> f64 {
        -libm::hypot(self.winner(unclipped).distance, self.mesh.offset(unclipped))
    }

    fn offsets(&self, category: usize, x: &[f64]) -> Offsets {
        self.mesh.offsets(category, x)
    }

    fn numbers(&self) -> usize {
        self.mesh.numbers()
    }

    fn answers(&self) -> &dyn Answers {
        self
    }

    fn online(&mut self) -> Option<&mut dyn Online> {
        Some(self)
    }

    fn fit(
        &mut self,
        data: TrainingSet,
        observer: &mut dyn FitObserver,
        monitor: &mut Monitor,
    ) -> Result<usize> {
        fit_by_epochs(self, data, 1, observer, monitor, |_| {})
    }

    fn learned(&self) -> &dyn Any {
        &self.mesh
    }

    fn inherit(&mut self, learned: &dyn Any) -> Result<()> {
        self.mesh.clone_from(of_same_kind(learned)?);
        Ok(())
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        self.mesh.write(out);
    }

    fn read(&mut self, saved: &mut Reader, n_classes: usize) -> Result<()> {
        self.mesh.read(saved, n_classes)
    }

    fn export(&self) -> Vec<Layer> {
        self.mesh.export()
    }
}
