//! What every model does on encoded rows, whatever its geometry.

use dyn_clone::DynClone;
use std::any::Any;

use super::categories::{Dropped, Learned};
use super::familiarity::Neighbourhood;
use super::training::{Example, TrainingSet};
use super::workspace::Workspace;
use crate::data::rows::Rows;
use crate::error::{Error, Result};
use crate::geometry::{Offsets, Query, layer::Layer, space::Change};
use crate::numeric::make_first_largest;
use crate::support::{memory::check_size, monitor::Monitor};
use crate::tensors::{Reader, Writer};

/// A row to be judged for familiarity: as it is, and clipped as for choosing a class.
#[derive(Clone, Copy)]
pub(crate) struct NoveltyInput<'a> {
    pub unclipped: &'a [f64],
    pub clipped: &'a [f64],
}

/// Whether a category may answer, given its index and its class.
pub(crate) type CategoryFilter<'a> = &'a dyn Fn(usize, usize) -> bool;

/// The questions that a trained network answers.
pub(crate) trait Answers: Sync {
    /// Fills `evidence` with a probability for each class, and returns a class that has the largest.
    fn probabilities(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize;

    /// For each row, the class that [`Answers::probabilities`] returns.
    fn predict(&self, rows: Rows, workspace: &mut Workspace, classes: &mut [usize]) {
        for (x, class) in rows.iter().zip(classes) {
            *class = self.probabilities(x, &mut workspace.queries[0], &mut workspace.evidence);
        }
    }

    fn predict_one(&self, x: &[f64], workspace: &mut Workspace) -> usize {
        let mut class = [0];
        self.predict(Rows::of(x, x.len()), workspace, &mut class);
        class[0]
    }

    /// The probabilities of each row in turn, of which the first largest is that of its class.
    fn all_probabilities(&self, rows: Rows, workspace: &mut Workspace, out: &mut [f64]) {
        for (x, out) in rows.iter().zip(out.chunks_exact_mut(workspace.evidence.len())) {
            let class = self.probabilities(x, workspace.query(), out);
            make_first_largest(out, class);
        }
    }

    /// The class, unless the model abstains by its published rule.
    fn recognise(&self, row: NoveltyInput, workspace: &mut Workspace) -> Option<usize>;

    /// The winning category among those that pass the filter.
    fn strongest(&self, x: &[f64], query: &mut Query, filter: CategoryFilter) -> Option<usize>;
}

/// What a network needs to learn from a stream.
pub(crate) trait Online {
    fn learn(&mut self, example: Example, query: &mut Query) -> Learned;

    /// Passes over a row, which still counts towards a horizon.
    fn skip(&mut self) {}

    /// Keeps the categories in their place in the data's units.
    fn follow(&mut self, change: Change);

    /// See [`Geometry::FOLLOWS_SIZE`](crate::geometry::Geometry::FOLLOWS_SIZE).
    fn follows_size(&self) -> bool {
        false
    }

    /// Renumbers the classes, keeping their order.
    fn relabel(&mut self, new_classes: &[usize]);

    /// Drops a category. Those with lower indices keep them.
    fn remove(&mut self, category: usize);

    /// Drops what it holds of some classes. If `is_strict`, a category goes for even one such row.
    fn forget(&mut self, is_forgotten: &[bool], is_strict: bool);

    /// See [`Geometry::clip`](crate::geometry::Geometry::clip).
    fn clip(&mut self, _extents: &[(f64, f64)]) {}

    /// Drops the categories that its limits do not allow.
    fn enforce_limits(&mut self) -> Dropped;

    /// See [`Geometry::flush`](crate::geometry::Geometry::flush).
    fn flush(&mut self, _monitor: &mut Monitor) -> Result<()> {
        Ok(())
    }
}

/// A model, behind the encoder.
pub(crate) trait Network: DynClone + Send + Sync {
    fn n_categories(&self) -> usize;

    /// Whether it lacks a category that can answer any row. It must then not be asked.
    fn is_empty(&self) -> bool {
        self.n_categories() == 0
    }

    /// About how many numbers the categories take, with the next.
    fn numbers(&self) -> usize;

    fn answers(&self) -> &dyn Answers;

    /// See [`familiarity`](super::familiarity).
    fn familiarity(&self, unclipped: &[f64], near: Neighbourhood, query: &mut Query) -> f64;

    /// The categories that a row's familiarity comes from, each with its share.
    fn nearest(&self, x: &[f64], query: &mut Query) -> Vec<(usize, f64)> {
        Vec::from_iter(self.answers().strongest(x, query, &|_, _| true).map(|it| (it, 1.0)))
    }

    /// The score that goes with [`Answers::recognise`]: higher for rows nearer to a category.
    fn published_score(&self, unclipped: &[f64], query: &mut Query) -> f64;

    /// See [`Geometry::offsets`](crate::geometry::Geometry::offsets).
    fn offsets(&self, category: usize, x: &[f64]) -> Offsets;

    /// Writes the mean of its categories' own outputs, if they keep any.
    fn mean_outputs(&self, _x: &[f64], _query: &mut Query, _out: &mut [f64]) {}

    /// Whether several categories can have the same [`Network::cluster`].
    fn shares_clusters(&self) -> bool {
        false
    }

    /// A number that a category has in common with the others of its cluster.
    fn cluster(&self, category: usize) -> usize {
        category
    }

    /// `None` for a batch method.
    fn online(&mut self) -> Option<&mut dyn Online>;

    /// Trains an empty network. Returns the number of epochs.
    fn fit(
        &mut self,
        data: TrainingSet,
        observer: &mut dyn FitObserver,
        monitor: &mut Monitor,
    ) -> Result<usize>;

    /// What it has learned, for another network of its kind to [inherit](Network::inherit) or
    /// [merge](Network::merge).
    fn learned(&self) -> &dyn Any;

    /// Gives an empty network what one has learned whose parameters differ only where they may.
    fn inherit(&mut self, learned: &dyn Any) -> Result<()>;

    /// Takes in the categories of a network in the same space that learned other rows.
    fn merge(&mut self, _learned: &dyn Any) -> Result<()> {
        Err(Error::Invalid("these categories depend on one another, and cannot be joined".into()))
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>);

    /// Fills an empty network with what [`Network::write`] wrote.
    fn read(&mut self, saved: &mut Reader, n_classes: usize) -> Result<()>;

    /// The categories, in the order of their indices.
    fn export(&self) -> Vec<Layer>;

    /// How those categories are linked or nested, by their indices.
    fn relations(&self) -> Option<Layer> {
        None
    }
}

dyn_clone::clone_trait_object!(Network);

/// Another network's [`Network::learned`], as the type that one of the same kind gives.
pub(crate) fn of_same_kind<T: Any>(learned: &dyn Any) -> Result<&T> {
    learned.downcast_ref().ok_or_else(|| Error::Invalid("the models must be alike".into()))
}

/// Sees a network during `fit`, just before it first learns certain rows.
pub(crate) trait FitObserver {
    fn wants(&self, _row: usize) -> bool {
        false
    }

    /// Called for a row that it wants, unless the network is empty.
    fn observe(&mut self, _row: usize, _x: &[f64], _network: &dyn Network) {}

    /// Whether the network is to pass over this row.
    fn skips(&self, _row: usize, _network: &dyn Network) -> bool {
        false
    }
}

/// No observer.
impl FitObserver for () {}

/// [`Network::fit`] for an online network: epochs in the same order, until one changes nothing.
pub(crate) fn fit_by_epochs<N: Network + Online>(
    network: &mut N,
    data: TrainingSet,
    max_epochs: usize,
    observer: &mut dyn FitObserver,
    monitor: &mut Monitor,
    start_epoch: impl Fn(&mut N),
) -> Result<usize> {
    let mut query = Query::default();
    let mut epochs = 0;
    let mut has_changed = true;
    while has_changed && epochs < max_epochs {
        start_epoch(network);
        epochs += 1;
        has_changed = false;
        data.for_each(monitor, |x, row| {
            check_size(network.numbers())?;
            if epochs == 1 && observer.wants(row) && !network.is_empty() {
                network.flush(&mut Monitor::silent())?;
                observer.observe(row, x, network);
            }
            if observer.skips(row, network) {
                network.skip();
            } else {
                let example =
                    Example { x, class: data.classes[row], outputs: data.outputs.row(row) };
                has_changed |= network.learn(example, &mut query).has_changed;
            }
            Ok(())
        })?;
    }
    network.flush(monitor)?;
    Ok(epochs)
}
