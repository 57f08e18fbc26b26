//! What every model does on encoded rows, whatever its geometry.

use dyn_clone::DynClone;
use std::any::Any;
use std::cell::Cell;

use super::categories::{Dropped, Learned};
use crate::data::rows::Rows;
use crate::error::{Error, Result};
use crate::geometry::{Offsets, Query, TOGETHER, layer::Layer, space::Change};
use crate::numeric::argmax;
use crate::support::{memory::check_size, monitor::Monitor};
use crate::tensors::{Reader, Writer};

/// Writes the coordinates of the rows with these numbers, one after another.
pub(crate) type RowSource<'a> = &'a (dyn Fn(&[usize], &mut [f64]) + Sync);

/// How many coordinates are read before they are needed.
const READ_AHEAD: usize = 1024;

/// Rows to learn, in order. They are encoded as they are read, so no copy is kept.
#[derive(Clone, Copy)]
pub(crate) struct TrainingSet<'a> {
    pub source: RowSource<'a>,
    pub dim: usize,
    /// The class of each row of `source`.
    pub classes: &'a [usize],
    /// Which of them to learn.
    pub order: &'a [usize],
    pub threads: usize,
}

impl TrainingSet<'_> {
    /// Calls `visit` with each row and its number.
    #[inline]
    pub fn for_each(
        &self,
        monitor: &mut Monitor,
        mut visit: impl FnMut(&[f64], usize) -> Result<()>,
    ) -> Result<()> {
        // Shuffled rows miss the cache. Read several at a time, they wait for memory together.
        let together = (READ_AHEAD / self.dim).clamp(1, 32);
        let mut room = vec![0.0; together * self.dim];
        for rows in self.order.chunks(together) {
            // Their classes are only brought into the cache.
            std::hint::black_box(rows.iter().map(|&row| self.classes[row]).max());
            (self.source)(rows, &mut room[..rows.len() * self.dim]);
            for (place, &row) in rows.iter().enumerate() {
                visit(&room[place * self.dim..][..self.dim], row)?;
                monitor.tick()?;
            }
        }
        Ok(())
    }
}

/// Someone who looks on while an online network is fitted.
pub(crate) trait FitObserver {
    /// Whether the network is to answer this row before it first learns it.
    fn asks(&self, _row: usize) -> bool {
        false
    }

    /// Takes that answer.
    fn hear(&mut self, _row: usize, _x: &[f64], _network: &dyn Network) {}

    /// Whether the network is to pass over this row.
    fn skips(&self, _row: usize) -> bool {
        false
    }

    fn start_epoch(&mut self) {}

    /// Called once the network has learned a row.
    fn note(&mut self, _row: usize, _x: &[f64], _learned: &Learned, _network: &mut dyn Network) {}
}

/// Nobody.
impl FitObserver for () {}

/// A row to be judged for familiarity: as it is, and clipped as for choosing a class.
#[derive(Clone, Copy)]
pub(crate) struct NoveltyInput<'a> {
    pub unclipped: &'a [f64],
    pub clipped: &'a [f64],
}

/// One thread's working space for answering.
#[derive(Default)]
pub(crate) struct Workspace {
    /// Most answers need only the first.
    pub queries: [Query; TOGETHER],
    /// An entry for each class.
    pub evidence: Vec<f64>,
}

impl Workspace {
    /// Lends `work` the thread's workspace. Setting up a new one would be much of a one-row call.
    pub fn with<T>(n_classes: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static SPARE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) });
        let mut workspace = SPARE.take().unwrap_or_default();
        workspace.evidence.resize(n_classes, 0.0);
        let result = work(&mut workspace);
        SPARE.set(Some(workspace));
        result
    }

    pub fn query(&mut self) -> &mut Query {
        &mut self.queries[0]
    }
}

/// Whether a category may answer, given its index and its class.
pub(crate) type Admit<'a> = &'a dyn Fn(usize, usize) -> bool;

/// The questions that a trained model answers.
pub(crate) trait Answers: Sync {
    /// Fills `evidence` with a probability for each class, and returns a class that has the largest.
    fn probabilities(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize;

    /// For each row, the class that [`Answers::probabilities`] returns.
    fn predict(&self, rows: Rows, workspace: &mut Workspace, classes: &mut [usize]) {
        for (x, class) in rows.iter().zip(classes) {
            *class = self.probabilities(x, &mut workspace.queries[0], &mut workspace.evidence);
        }
    }

    /// The probabilities of each row in turn, of which the first largest is that of its class.
    fn all_probabilities(&self, rows: Rows, workspace: &mut Workspace, out: &mut [f64]) {
        for (x, out) in rows.iter().zip(out.chunks_exact_mut(workspace.evidence.len())) {
            let class = self.probabilities(x, workspace.query(), out);
            let first_largest = argmax(out);
            if first_largest != class {
                out[class] = out[first_largest].next_up();
            }
        }
    }

    /// The class, unless the model abstains by its published rule.
    fn recognise(&self, row: NoveltyInput, workspace: &mut Workspace) -> Option<usize>;

    /// The winning category among those that are admitted.
    fn strongest(&self, x: &[f64], query: &mut Query, admit: Admit) -> Option<usize>;

    /// The categories that take part in the answer, with shares that sum to 1.
    fn contributors(&self, x: &[f64], query: &mut Query) -> Vec<(usize, f64)> {
        self.strongest(x, query, &|_, _| true).map(|winner| (winner, 1.0)).into_iter().collect()
    }

    fn predict_one(&self, x: &[f64], workspace: &mut Workspace) -> usize {
        let mut class = [0];
        self.predict(Rows::of(x, x.len()), workspace, &mut class);
        class[0]
    }
}

/// What a model needs to learn from a stream.
pub(crate) trait Online {
    fn learn(&mut self, x: &[f64], class: usize, query: &mut Query) -> Learned;

    /// Passes over a row, which still counts towards a horizon.
    fn skip(&mut self) {}

    /// Moves a category up the slope of the logarithm of its activation by `x`, if it has one.
    fn nudge(&mut self, _category: usize, _x: &[f64], _step: f64) {}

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

    /// Comes within limits that have changed.
    fn enforce_limits(&mut self) -> Dropped;

    /// See [`Geometry::flush`](crate::geometry::Geometry::flush).
    fn flush(&mut self, _monitor: &mut Monitor) -> Result<()> {
        Ok(())
    }
}

/// A model, behind the encoder.
pub(crate) trait Network: Any + DynClone + Send + Sync {
    fn n_categories(&self) -> usize;

    /// Whether it lacks a category that can answer any row. It must then not be asked.
    fn is_empty(&self) -> bool {
        self.n_categories() == 0
    }

    /// See [`familiarity`](super::readout::familiarity).
    fn familiarity(&self, unclipped: &[f64], query: &mut Query) -> f64;

    /// The score that goes with [`Answers::recognise`]: higher for rows nearer to a category.
    fn published_score(&self, unclipped: &[f64], query: &mut Query) -> f64;

    /// See [`Geometry::offsets`](crate::geometry::Geometry::offsets).
    fn offsets(&self, category: usize, x: &[f64]) -> Offsets;

    /// About how many numbers the categories take, with room for the next.
    fn numbers(&self) -> usize;

    fn answers(&self) -> &dyn Answers;

    /// `None` for a batch method.
    fn online(&mut self) -> Option<&mut dyn Online>;

    /// Trains an empty network. Returns the number of epochs.
    fn fit(
        &mut self,
        data: TrainingSet,
        observer: &mut dyn FitObserver,
        monitor: &mut Monitor,
    ) -> Result<usize>;

    /// Takes in the categories of a network of the same kind and space that learned other rows.
    fn merge(&mut self, _other: &dyn Network) -> Result<()> {
        Err(Error::Invalid("these categories depend on one another, and cannot be joined".into()))
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>);

    /// Fills an empty network with what [`Network::write`] wrote.
    fn read(&mut self, saved: &mut Reader, n_classes: usize) -> Result<()>;

    /// The categories, in the order of their indices.
    fn export(&self) -> Vec<Layer>;
}

dyn_clone::clone_trait_object!(Network);

/// [`Network::fit`] for an online network: epochs in the same order, until one changes nothing.
pub(crate) fn fit_by_epochs<N: Network + Online>(
    network: &mut N,
    data: TrainingSet,
    max_epochs: usize,
    observer: &mut dyn FitObserver,
    monitor: &mut Monitor,
    start_epoch: impl Fn(&mut N),
) -> Result<usize> {
    let (mut query, mut epochs, mut has_changed) = (Query::default(), 0, true);
    while has_changed && epochs < max_epochs {
        start_epoch(network);
        observer.start_epoch();
        (epochs, has_changed) = (epochs + 1, false);
        data.for_each(monitor, |x, row| {
            check_size(network.numbers())?;
            if epochs == 1 && observer.asks(row) && !network.is_empty() {
                network.flush(&mut Monitor::silent())?;
                observer.hear(row, x, network);
            }
            if observer.skips(row) {
                network.skip();
                return Ok(());
            }
            let learned = network.learn(x, data.classes[row], &mut query);
            observer.note(row, x, &learned, network);
            has_changed |= learned.has_changed;
            Ok(())
        })?;
    }
    network.flush(monitor)?;
    Ok(epochs)
}
