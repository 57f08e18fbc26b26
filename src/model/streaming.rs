//! Learning from a stream. All that can fail on the input happens in a plan, before any change.

use super::{Model, Spec, settle, spread_including};
use crate::error::{Error, Result, require};
use crate::geometry::Query;
use crate::memory::check_size;
use crate::models::{self, Task};
use crate::monitor::Monitor;
use crate::network::{Network, Online};
use crate::params::Params;
use crate::persist::archive::{Archive, FINITE};
use crate::rows::{Rows, Targets};
use crate::scaling::{Scaler, Widening};
use crate::spread::Spread;

/// How many rows it takes for a stream's range and spread to be roughly known.
const WARMUP_ROWS: u64 = 256;

/// A stream's first rows. Each time their number doubles, they are learned again at the
/// scale that is known by then.
#[derive(Clone, Default)]
pub(crate) struct Warmup {
    rows: Vec<f64>,
    classes: Vec<usize>,
    /// Parameters that have since been changed, each with the row at which that happened.
    pub earlier: Vec<(usize, Params)>,
}

impl Warmup {
    fn is_due(&self, new_rows: usize) -> bool {
        let kept = self.classes.len();
        kept > 0 && (kept + new_rows).ilog2() > kept.ilog2()
    }

    /// Notes that the rows so far were learned under `params`, which are about to change.
    pub fn close(&mut self, params: &Params) {
        if self.classes.len() > self.earlier.last().map_or(0, |last| last.0) {
            self.earlier.push((self.classes.len(), params.clone()));
        }
    }

    pub fn write(&self, dim: usize, archive: &mut Archive) {
        archive.put_floats("rows", &[self.classes.len(), dim], self.rows.clone());
        archive.put_counts(
            "classes",
            &[self.classes.len()],
            self.classes.iter().map(|&class| class as u64),
        );
    }

    pub fn read(archive: &mut Archive, dim: usize, n_classes: usize) -> Result<Self> {
        let len = archive.rows("classes")?;
        let classes = archive.counts("classes", &[len], n_classes as u64)?;
        let rows = archive.floats("rows", &[len, dim], FINITE)?;
        let classes = classes.into_iter().map(|class| class as usize).collect();
        Ok(Self { rows, classes, earlier: Vec::new() })
    }
}

/// What a batch changes before its rows are learned.
pub(crate) struct Plan {
    scaler: Scaler,
    spread: Spread,
    /// The network at the new scale, if that differs.
    network: Option<Box<dyn Network>>,
    target_scale: Option<(Scaler, Option<Widening>)>,
}

fn online(network: &mut Box<dyn Network>) -> Result<&mut dyn Online> {
    let refusal = || {
        Error::Invalid(
            "boosting is a batch method and cannot learn from a stream; use fit".to_owned(),
        )
    };
    network.online().ok_or_else(refusal)
}

impl Model {
    /// Learns the rows in order, widening automatic bounds as they need.
    ///
    /// Bad input changes nothing. After an interruption the model holds the first rows, and
    /// [`Model::rows_seen`] says how many.
    pub fn partial_fit(
        &mut self,
        rows: Rows,
        targets: Targets,
        monitor: &mut Monitor,
    ) -> Result<()> {
        let plan = self.plan(rows, targets, monitor)?;
        self.adopt(plan)?;
        self.learn_from(0, rows, targets, monitor)
    }

    /// Makes room for new classes: class `c` becomes `new_classes[c]` of `n_classes`.
    pub fn add_classes(&mut self, new_classes: &[usize], n_classes: usize) -> Result<()> {
        require!(
            self.task == Task::Classification
                && new_classes.len() == self.spec.n_targets
                && new_classes.is_sorted_by(|a, b| a < b)
                && new_classes.iter().all(|&class| class < n_classes),
            "each class needs a new number below {n_classes}, in rising order"
        );
        let spec = Spec { n_targets: n_classes, ..self.spec.clone() };
        spec.check_targets(self.task)?;
        online(&mut self.network)?.relabel(new_classes);
        self.warmup.classes.iter_mut().for_each(|class| *class = new_classes[*class]);
        self.spec = spec;
        Ok(())
    }

    pub(crate) fn plan(&self, rows: Rows, targets: Targets, monitor: &mut Monitor) -> Result<Plan> {
        self.check_targets(rows, targets)?;
        let (scaler, widening) = self.scaler.including(rows, self.columns(), monitor)?;
        let target_scale = match (targets, &self.target_module) {
            (Targets::Values(values), Some(module)) => Some(module.plan(values, monitor)?),
            _ => None,
        };
        let relearns = self.warmup.is_due(rows.count());
        let (mut spread, mut new_spread) = (self.spread.clone(), None);
        if self.network.needs_spread() {
            widening.iter().for_each(|widening| spread.widen(widening));
            spread = spread_including(spread, rows, &scaler, monitor)?;
            new_spread = spread.adopt(&scaler, relearns);
        }
        let mut network = None;
        if relearns || widening.is_some() || new_spread.is_some() {
            self.check_room()?;
            let network = network.insert(if relearns {
                self.relearn_warmup(&scaler, new_spread, monitor)?
            } else {
                self.network.clone()
            });
            if !relearns {
                new_spread.into_iter().for_each(|spread| network.calibrate(spread));
                if let Some(widening) = &widening {
                    online(network)?.widen(widening);
                }
            }
            settle(&mut **network, monitor)?;
        }
        Ok(Plan { scaler, spread, network, target_scale })
    }

    /// A network that has learned the first rows again, each under the parameters of its time.
    fn relearn_warmup(
        &self,
        scaler: &Scaler,
        spread: Option<f64>,
        monitor: &mut Monitor,
    ) -> Result<Box<dyn Network>> {
        let Spec { kind, params, n_features, .. } = &self.spec;
        let build = |params| models::build(kind, params, *n_features).map(|built| built.1);
        let in_force = |row: usize| self.warmup.earlier.iter().find(|earlier| row < earlier.0);
        let params_at = |row: usize| in_force(row).map_or(params, |earlier| &earlier.1);
        let mut network = build(params_at(0))?;
        spread.into_iter().for_each(|spread| network.calibrate(spread));
        let (mut x, mut query) = (vec![0.0; scaler.width()], Query::default());
        let rows = self.warmup.rows.chunks_exact(x.len()).zip(&self.warmup.classes);
        for (number, (row, &class)) in rows.enumerate() {
            check_size(network.numbers())?;
            scaler.scale(row, &mut x);
            online(&mut network)?.learn(&x, class, &mut query);
            if !std::ptr::eq(params_at(number), params_at(number + 1)) {
                let mut learned = Archive::default();
                network.write(&mut learned);
                network = build(params_at(number + 1))?;
                network.read(&mut learned, self.n_classes())?;
            }
            monitor.advance(0)?;
        }
        Ok(network)
    }

    pub(crate) fn adopt(&mut self, plan: Plan) -> Result<()> {
        online(&mut self.network)?;
        self.check_room()?;
        (self.scaler, self.spread) = (plan.scaler, plan.spread);
        if let Some(network) = plan.network {
            self.network = network;
        }
        if let Some((module, scale)) = self.target_module.as_mut().zip(plan.target_scale) {
            module.rescale(scale);
        }
        Ok(())
    }

    /// Learns the rows of an adopted plan from `first` on. Each is learned whole or not at all.
    pub(crate) fn learn_from(
        &mut self,
        first: usize,
        rows: Rows,
        targets: Targets,
        monitor: &mut Monitor,
    ) -> Result<()> {
        let (mut x, mut query) = (vec![0.0; rows.width()], Query::default());
        let is_estimated = self.network.needs_spread()
            || (self.network.is_scale_sensitive() && !self.scaler.is_fixed());
        for row in first..rows.count() {
            self.check_room()?;
            let class = match (targets, &mut self.target_module) {
                (Targets::Classes(classes), _) => classes[row],
                (Targets::Values(values), Some(module)) => {
                    module.learn(values.get(row), &mut query)
                }
                _ => 0,
            };
            self.scaler.scale(rows.get(row), &mut x);
            online(&mut self.network)?.learn(&x, class, &mut query);
            while self.network.settle() {}
            if is_estimated && self.warmup.classes.len() as u64 == self.rows_seen {
                self.warmup.rows.extend(rows.get(row));
                self.warmup.classes.push(class);
            }
            self.rows_seen += 1;
            self.epochs = self.epochs.max(1);
            if self.rows_seen == WARMUP_ROWS {
                self.warmup = Warmup::default();
            }
            monitor.tick()?;
        }
        Ok(())
    }
}
