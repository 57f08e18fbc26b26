//! Training from scratch on a whole data set.

use std::borrow::Cow;

use super::{Model, settle, spread_including};
use crate::error::{Result, require};
use crate::geometry::Query;
use crate::memory::check_size;
use crate::monitor::Monitor;
use crate::network::TrainingSet;
use crate::rows::{Rows, Targets};

impl Model {
    /// Starts afresh and learns the rows in `order`, or as they come. On failure nothing changes.
    ///
    /// Voters and validation folds are spread over `threads`.
    pub fn fit(
        &mut self,
        rows: Rows,
        targets: Targets,
        order: Option<&[usize]>,
        threads: usize,
        monitor: &mut Monitor,
    ) -> Result<()> {
        self.check_targets(rows, targets)?;
        let order = order.map_or_else(|| (0..rows.count()).collect(), Cow::Borrowed);
        require!(
            order.len() == rows.count() && order.iter().all(|&row| row < rows.count()),
            "the order must name each of the {} rows",
            rows.count()
        );
        let mut next = Self::new(self.spec.clone())?;
        next.scaler = next.scaler.including(rows, self.columns(), monitor)?.0;
        if next.network.needs_spread() {
            next.spread = spread_including(next.spread, rows, &next.scaler, monitor)?;
            next.spread
                .adopt(&next.scaler, true)
                .into_iter()
                .for_each(|spread| next.network.calibrate(spread));
        }
        let classes = match (targets, &mut next.target_module) {
            (Targets::Classes(classes), _) => Cow::Borrowed(classes),
            (Targets::Values(values), Some(module)) => {
                module.rescale(module.plan(values, monitor)?);
                let (mut classes, mut query) = (vec![0; rows.count()], Query::default());
                for &row in order.iter() {
                    check_size(module.numbers())?;
                    classes[row] = module.learn(values.get(row), &mut query);
                    monitor.advance(0)?;
                }
                Cow::Owned(classes)
            }
            _ => Cow::Owned(vec![0; rows.count()]),
        };
        let data =
            TrainingSet { rows, scaler: &next.scaler, classes: &classes, order: &order, threads };
        next.epochs = next.network.fit(data, monitor)? as u64;
        settle(&mut *next.network, monitor)?;
        next.rows_seen = rows.count() as u64;
        *self = next;
        Ok(())
    }
}
