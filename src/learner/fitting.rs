//! Training from scratch on a whole data set.

use std::borrow::Cow;

use super::{Clusters, Model, Question};
use crate::art::network::TrainingSet;
use crate::data::rows::Rows;
use crate::data::schema::{CodedTargets, Outcome, Targets};
use crate::error::{Result, require};
use crate::geometry::Query;
use crate::numeric::random::shuffle;
use crate::support::monitor::Monitor;

impl Model {
    /// Starts afresh and learns the rows, shuffled unless the options say otherwise.
    /// On failure nothing changes.
    pub fn fit(&mut self, rows: Rows, targets: Targets) -> Result<()> {
        let (model, options) = (self.restarted(targets)?, &self.config.options);
        let mut order: Vec<usize> = (0..rows.count()).collect();
        if options.shuffle {
            shuffle(&mut order, model.seed);
        }
        *self = model.outcome.clone().with_codes(targets, |targets| {
            model.fitted(rows, targets, &order, options.threads(), &mut Monitor::silent())
        })?;
        Ok(())
    }

    /// An empty model of the same kind, for these targets.
    pub(super) fn restarted(&self, targets: Targets) -> Result<Self> {
        let (config, features) = (self.config.clone(), self.features.clone());
        let seed = config.options.random_state.number();
        Self::assemble(config, features, Outcome::of(targets), seed, None)
    }

    /// Has an empty model learn the rows in `order`. Voters and folds are spread over `threads`.
    pub(crate) fn fitted(
        mut self,
        rows: Rows,
        targets: CodedTargets,
        order: &[usize],
        threads: usize,
        monitor: &mut Monitor,
    ) -> Result<Self> {
        self.check_batch(rows, targets)?;
        require!(
            self.rows_seen == 0
                && order.len() == rows.count()
                && order.iter().all(|&row| row < rows.count()),
            "an empty model and an order of the {} rows are needed",
            rows.count()
        );
        self.encoder = self.encoder.including(rows, |i| self.features.describe(i, "X"), monitor)?.0;
        let space = self.encoder.space();
        self.body = self.body.emptied(space, self.config.options.category_limit())?;
        let classes = self.learn_classes(targets, order, monitor)?;
        let source = |row: usize, x: &mut [f64]| self.encoder.encode(rows.get(row), x);
        let data =
            TrainingSet { source: &source, dim: space.dim, classes: &classes, order, threads };
        self.epochs = self.body.fit(data, monitor)? as u64;
        self.rows_seen = rows.count() as u64;
        if self.outcome == Outcome::Clusters {
            let winners =
                monitor.unseen(|monitor| Question::new(&self, rows, threads, monitor).winners())?;
            self.clusters =
                Clusters::of(winners.into_iter().flatten().collect(), self.n_categories());
        }
        Ok(self)
    }

    fn learn_classes<'a>(
        &mut self,
        targets: CodedTargets<'a>,
        order: &[usize],
        monitor: &mut Monitor,
    ) -> Result<Cow<'a, [usize]>> {
        let mut classes = match (targets, &mut self.target_module) {
            (CodedTargets::Classes(classes), _) => return Ok(Cow::Borrowed(classes)),
            (CodedTargets::Values(values), Some(module)) => {
                module.adopt(module.plan(values, monitor)?);
                vec![0; order.len()]
            }
            _ => return Ok(Cow::Owned(vec![0; order.len()])),
        };
        let mut query = Query::default();
        for &row in order {
            classes[row] = self.learn_class(targets, row, &mut query)?;
            monitor.advance(0)?;
        }
        Ok(Cow::Owned(classes))
    }
}
