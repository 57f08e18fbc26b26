//! SMART (Bartfai, 1994): modules of rising vigilance, whose boxes nest.

use super::builder::{Built, Limits, NetworkBuilder, TaskKind};
use crate::art::grouped::{Grouped, Grouping, Module};
use crate::art::{categories::SearchSettings, readout::Winner};
use crate::geometry::layer::Layer;
use crate::geometry::{Query, hyperbox::Hyperboxes, space::Space};
use crate::limits::MAX_LAYERS;
use crate::params::constraints::{Constraint, FRACTION, POSITIVE};
use crate::params::parameters;

const VIGILANCES: Constraint<Vec<f64>> =
    Constraint::new("1 to 100 rising numbers from 0 to 1", |vigilances| {
        (1..=MAX_LAYERS).contains(&vigilances.len())
            && vigilances.is_sorted_by(|a, b| a < b)
            && vigilances.iter().all(|vigilance| (0.0..=1.0).contains(vigilance))
    });

parameters! {
    /// SMART: the first module clusters the rows. Each later one is a Fuzzy ARTMAP, whose classes are
    /// the boxes of the one before.
    pub struct Smart {
        /// The vigilance of each module.
        fixed vigilances: Vec<f64> = vec![0.7, 0.8, 0.9], VIGILANCES;
        adjustable alpha: f64 = 1e-3, POSITIVE;
        adjustable learning_rate: f64 = 1.0, FRACTION;
    }
}

impl NetworkBuilder for Smart {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let limits = limits.without_horizon()?;
        let module = |&vigilance: &f64| {
            // The first module has one class, so it never tracks a match.
            let search = SearchSettings::clustering(vigilance, limits, 1).supervised(Some(0.0), 1);
            Module::new(Hyperboxes::new(space, self.alpha, self.learning_rate), search, Winner)
        };
        Ok(Box::new(Grouped::new(self.vigilances.iter().map(module).collect(), Nested)))
    }

    fn task(&self) -> TaskKind {
        TaskKind::Clustering
    }
}

#[derive(Clone)]
struct Nested;

/// A box of the last module, and then the box that holds it in each earlier one.
fn lineage(modules: &[Module<Hyperboxes>], category: usize) -> impl Iterator<Item = usize> {
    modules.iter().rev().scan(category, |category, module| {
        Some(std::mem::replace(category, module.categories.map.label(*category)))
    })
}

impl Grouping for Nested {
    type Shape = Hyperboxes;

    fn learn(&mut self, modules: &mut [Module<Hyperboxes>], x: &[f64], query: &mut Query) -> bool {
        let mut class = 0;
        for module in modules {
            class = module.categories.learn(x, class, query).place.category().unwrap_or(0);
        }
        true
    }

    fn cluster(&self, modules: &[Module<Hyperboxes>], category: usize) -> usize {
        lineage(modules, category).last().unwrap_or(0)
    }

    /// The lineage of each box that answers, one after another.
    fn relations(&self, modules: &[Module<Hyperboxes>]) -> Option<Layer> {
        let categories = 0..modules.last()?.categories.map.len();
        let lineages = categories.flat_map(|category| lineage(modules, category));
        Some(Layer::new("nesting").counts("lineages", lineages.map(|category| category as u64)))
    }
}
