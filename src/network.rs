//! What every model does on scaled rows, whatever its geometry.

use dyn_clone::DynClone;

use crate::error::Result;
use crate::geometry::Query;
use crate::memory::check_size;
use crate::monitor::Monitor;
use crate::persist::archive::Archive;
use crate::rows::Rows;
use crate::scaling::{Scaler, Widening};

/// Rows to learn, in order. They are scaled as they are read, so no copy is kept.
#[derive(Clone, Copy)]
pub(crate) struct TrainingSet<'a> {
    pub rows: Rows<'a>,
    pub scaler: &'a Scaler,
    /// The class of each of `rows`.
    pub classes: &'a [usize],
    /// Which of `rows` to learn.
    pub order: &'a [usize],
    pub threads: usize,
}

impl TrainingSet<'_> {
    /// Calls `visit` with each scaled row and its class.
    #[inline]
    pub fn for_each(
        &self,
        monitor: &mut Monitor,
        mut visit: impl FnMut(&[f64], usize) -> Result<()>,
    ) -> Result<()> {
        let mut x = vec![0.0; self.rows.width()];
        for &row in self.order {
            self.scaler.scale(self.rows.get(row), &mut x);
            visit(&x, self.classes[row])?;
            monitor.tick()?;
        }
        Ok(())
    }
}

/// A row to be judged for familiarity: as it is, and clipped as for choosing a class.
#[derive(Clone, Copy)]
pub(crate) struct Probe<'a> {
    pub unclipped: &'a [f64],
    pub clipped: &'a [f64],
}

/// The questions that a trained model answers. `evidence` has one entry for each class.
pub(crate) trait Reader: Sync {
    /// Fills `evidence` with probabilities, and returns a class that has the largest.
    fn probabilities(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize;

    /// The class that [`Reader::probabilities`] returns. `evidence` is working space.
    fn predict(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize {
        self.probabilities(x, query, evidence)
    }

    /// Predicts several rows, with a query for each, if that is quicker than one by one.
    /// Returns whether it did.
    fn predict_together(
        &self,
        _rows: &[f64],
        _queries: &mut [Query],
        _evidence: &mut [f64],
        _classes: &mut [usize],
    ) -> bool {
        false
    }

    /// The class, unless the model abstains.
    fn recognise(&self, probe: Probe, query: &mut Query, evidence: &mut [f64]) -> Option<usize>;

    /// Higher for rows nearer to what was learned.
    fn familiarity(&self, unclipped: &[f64], query: &mut Query) -> f64;

    /// The winning category among those that `admit` accepts, given their index and class.
    fn strongest(
        &self,
        x: &[f64],
        query: &mut Query,
        admit: &dyn Fn(usize, usize) -> bool,
    ) -> Option<usize>;
}

/// What a model needs to learn from a stream.
pub(crate) trait Online {
    /// Learns one row. Returns whether another epoch could differ.
    fn learn(&mut self, x: &[f64], class: usize, query: &mut Query) -> bool;

    /// Keeps the categories in their place in the data's units.
    fn widen(&mut self, widening: &Widening);

    /// Renumbers the classes, keeping their order.
    fn relabel(&mut self, new_classes: &[usize]);
}

/// A model, between the scaling and the caller.
pub(crate) trait Network: DynClone + Send + Sync {
    fn n_categories(&self) -> usize;

    /// About how many numbers the categories take, with room for the next.
    fn numbers(&self) -> usize;

    fn reader(&self) -> &dyn Reader;

    /// `None` for a batch method.
    fn online(&mut self) -> Option<&mut dyn Online>;

    /// Trains an empty network. Returns the number of epochs.
    fn fit(&mut self, data: TrainingSet, monitor: &mut Monitor) -> Result<usize>;

    /// See [`Geometry::is_scale_sensitive`](crate::geometry::Geometry::is_scale_sensitive).
    fn is_scale_sensitive(&self) -> bool {
        false
    }

    /// See [`Geometry::needs_spread`](crate::geometry::Geometry::needs_spread).
    fn needs_spread(&self) -> bool {
        false
    }

    /// See [`Geometry::calibrate`](crate::geometry::Geometry::calibrate).
    fn calibrate(&mut self, _spread: f64) {}

    /// See [`Geometry::settle`](crate::geometry::Geometry::settle). Reading needs it all done.
    fn settle(&mut self) -> bool {
        false
    }

    /// Whether joining two networks' tensors row by row gives the union of their categories.
    fn is_mergeable(&self) -> bool {
        false
    }

    /// The members of an ensemble.
    fn voters(&self) -> &[crate::models::voting::Voter] {
        &[]
    }

    fn write(&self, archive: &mut Archive);

    /// Fills an empty network with what [`Network::write`] wrote.
    fn read(&mut self, archive: &mut Archive, n_classes: usize) -> Result<()>;

    /// Writes the shapes in the data's units, in a section for each kind.
    fn export(&self, scaler: &Scaler, archive: &mut Archive);
}

dyn_clone::clone_trait_object!(Network);

/// [`Network::fit`] for an online network: epochs in the same order, until one changes nothing.
pub(crate) fn fit_by_epochs<N: Network + Online>(
    network: &mut N,
    data: TrainingSet,
    max_epochs: usize,
    monitor: &mut Monitor,
    start_epoch: impl Fn(&mut N),
) -> Result<usize> {
    let mut query = Query::default();
    for epoch in 1..=max_epochs {
        start_epoch(network);
        let mut changed = false;
        data.for_each(monitor, |x, class| {
            check_size(network.numbers())?;
            changed |= network.learn(x, class, &mut query);
            Ok(())
        })?;
        if !changed {
            return Ok(epoch);
        }
    }
    Ok(max_epochs)
}
