//! TopoART (Tscherepanow, 2010): boxes that are linked when they share a row.

use std::collections::{BTreeMap, BTreeSet};

use super::builder::{Built, Limits, NetworkBuilder, TaskKind};
use crate::art::categories::{Categories, Place, SearchSettings};
use crate::art::grouped::{Grouped, Grouping, Module, links_layer};
use crate::art::readout::Winner;
use crate::error::Result;
use crate::geometry::layer::Layer;
use crate::geometry::{Candidate, Geometry, Query, hyperbox::Hyperboxes, space::Space};
use crate::limits::MAX_LAYERS;
use crate::numeric::components::components;
use crate::params::constraints::{COUNT, Constraint, POSITIVE, UNIT};
use crate::params::parameters;
use crate::tensors::{ANY_COUNT, Reader, Writer};

const MODULES: Constraint<usize> =
    Constraint::new("an integer from 1 to 100", |count| (1..=MAX_LAYERS).contains(count));

parameters! {
    /// TopoART: clusters are the connected parts of a graph of boxes. Boxes of few rows are noise.
    pub struct TopoArt {
        /// That of the first module. Each later one is halfway from there to 1.
        adjustable vigilance: f64 = 0.8, UNIT;
        adjustable alpha: f64 = 1e-3, POSITIVE;
        /// The paper's β_sbm: the learning rate of the second best box.
        adjustable second_learning_rate: f64 = 0.3, UNIT;
        /// The paper's φ: the rows that make a box permanent.
        adjustable min_support: usize = 4, COUNT;
        /// The paper's τ: the rows after which a module drops its other boxes.
        adjustable pruning_interval: usize = 200, COUNT;
        /// The paper has two.
        fixed n_layers: usize = 2, MODULES;
    }
}

impl NetworkBuilder for TopoArt {
    fn network(&self, space: Space, limits: Limits) -> Built {
        let limits = limits.without_horizon()?;
        let vigilances = std::iter::successors(Some(self.vigilance), |it| Some((it + 1.0) / 2.0));
        let module = |vigilance| {
            let search = SearchSettings::clustering(vigilance, limits, 1);
            Module::new(Hyperboxes::new(space, self.alpha, 1.0), search, Winner)
        };
        let graphs = vec![Graph::default(); self.n_layers];
        let topology = Topology { params: self.clone(), graphs, clusters: None };
        Ok(Box::new(Grouped::new(vigilances.take(self.n_layers).map(module).collect(), topology)))
    }

    fn task(&self) -> TaskKind {
        TaskKind::Clustering
    }
}

type Boxes = Categories<Hyperboxes>;

/// What a module has beside its boxes.
#[derive(Clone, Default)]
struct Graph {
    /// Pairs of boxes, each by its time of birth, since indices change. The older is first.
    edges: BTreeSet<(u64, u64)>,
    rows_since_pruning: u64,
}

impl Graph {
    /// The edges between boxes that are still there, by their indices.
    fn pairs(&self, boxes: &Boxes) -> Vec<(usize, usize)> {
        let indices: BTreeMap<u64, usize> =
            (0..boxes.map.len()).map(|category| (boxes.map.born(category), category)).collect();
        let pair = |(a, b): &(u64, u64)| indices.get(a).copied().zip(indices.get(b).copied());
        self.edges.iter().filter_map(pair).collect()
    }
}

#[derive(Clone)]
struct Topology {
    params: TopoArt,
    graphs: Vec<Graph>,
    /// Those of the boxes that answer, unless they have yet to be found again.
    clusters: Option<Clusters>,
}

#[derive(Clone)]
struct Clusters {
    numbers: Vec<usize>,
    /// The rows that a box needs to answer. Until one is permanent, any may.
    least_support: u64,
}

/// The two best boxes that pass vigilance. A tie goes to the newer.
fn best_two(boxes: &Boxes, query: &Query) -> [Option<usize>; 2] {
    let floor = boxes.geometry.attainable(query, boxes.search.vigilance);
    let rank = |it: Option<Candidate>| it.map(|it| (it.choice, boxes.map.born(it.index)));
    let mut two = [None, None];
    boxes.geometry.scan(query, floor, &mut |candidate: Candidate| {
        if candidate.matched >= floor && rank(Some(candidate)) > rank(two[1]) {
            two[1] = Some(candidate);
            if rank(two[1]) > rank(two[0]) {
                two.swap(0, 1);
            }
        }
        two[1].map_or(f64::NEG_INFINITY, |second| second.choice)
    });
    two.map(|candidate| candidate.map(|it| it.index))
}

impl Topology {
    /// Drops a module's boxes that are not permanent, if that is due. It waits for the next row, so
    /// that the module is never left empty.
    fn prune(&mut self, depth: usize, boxes: &mut Boxes) {
        let graph = &mut self.graphs[depth];
        if graph.rows_since_pruning < self.params.pruning_interval as u64 {
            return;
        }
        let mut dropped = BTreeSet::new();
        for category in (0..boxes.map.len()).rev() {
            if boxes.map.support(category) < self.params.min_support as u64 {
                dropped.insert(boxes.map.born(category));
                boxes.remove(category);
            }
        }
        if !dropped.is_empty() {
            graph.edges.retain(|(a, b)| !dropped.contains(a) && !dropped.contains(b));
            self.clusters = None;
        }
        graph.rows_since_pruning = 0;
    }

    /// Has one module learn a row. Returns whether its best box is permanent.
    fn teach(&mut self, depth: usize, boxes: &mut Boxes, x: &[f64], query: &mut Query) -> bool {
        let least = self.params.min_support as u64;
        self.prune(depth, boxes);
        self.graphs[depth].rows_since_pruning += 1;
        boxes.geometry.present(x, query);
        let [first, second] = best_two(boxes, query);
        let place = first.map_or_else(|| boxes.place_if_unmatched(0, query), Place::Join);
        let first = boxes.learn_at(place, 0, query).place.category().unwrap_or(0);
        let mut has_changed = [1, least].contains(&boxes.map.support(first));
        if let Some(second) = second {
            boxes.geometry.learn_at(self.params.second_learning_rate, second, query);
            boxes.map.record(second, 0);
            let (a, b) = (boxes.map.born(first), boxes.map.born(second));
            has_changed |= self.graphs[depth].edges.insert((a.min(b), a.max(b)));
            has_changed |= boxes.map.support(second) == least;
        }
        if has_changed {
            self.clusters = None;
        }
        boxes.map.support(first) >= least
    }

    /// The edges among the boxes that answer and have so many rows.
    fn links(&self, modules: &[Module<Hyperboxes>], least_support: u64) -> Vec<(usize, usize)> {
        let depth = modules.len() - 1;
        let boxes = &modules[depth].categories;
        let mut pairs = self.graphs[depth].pairs(boxes);
        pairs.retain(|&(a, b)| boxes.map.support(a).min(boxes.map.support(b)) >= least_support);
        pairs
    }

    fn least_support(&self) -> u64 {
        self.clusters.as_ref().map_or(0, |clusters| clusters.least_support)
    }
}

impl Grouping for Topology {
    type Shape = Hyperboxes;

    fn learn(&mut self, modules: &mut [Module<Hyperboxes>], x: &[f64], query: &mut Query) -> bool {
        for (depth, module) in modules.iter_mut().enumerate() {
            if !self.teach(depth, &mut module.categories, x, query) {
                break;
            }
        }
        true
    }

    fn cluster(&self, _modules: &[Module<Hyperboxes>], category: usize) -> usize {
        self.clusters.as_ref().map_or(0, |clusters| clusters.numbers[category])
    }

    fn winner(
        &self,
        boxes: &Boxes,
        query: &Query,
        passes: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let least = self.least_support();
        let may_answer = |category| boxes.map.support(category) >= least && passes(category);
        let mut nearest: Option<(f64, u64, usize)> = None;
        boxes.geometry.scan(
            query,
            f64::NEG_INFINITY,
            &mut |Candidate { index, matched, .. }| {
                // Minus the L1 distance to the box, over d.
                let rank =
                    (matched - boxes.geometry.tightness(index), boxes.map.born(index), index);
                if Some(rank) > nearest && may_answer(index) {
                    nearest = Some(rank);
                }
                f64::NEG_INFINITY
            },
        );
        nearest.map(|(.., category)| category)
    }

    fn note_removed(&mut self, _category: usize) {
        self.clusters = None;
    }

    /// Clusters are numbered by their oldest boxes. A box that cannot answer is one by itself, and last.
    fn flush(&mut self, modules: &[Module<Hyperboxes>]) {
        if self.clusters.is_some() {
            return;
        }
        let map = &modules[modules.len() - 1].categories.map;
        let mut order: Vec<usize> = (0..map.len()).collect();
        let permanent = self.params.min_support as u64;
        let has_permanent = order.iter().any(|&category| map.support(category) >= permanent);
        let least_support = if has_permanent { permanent } else { 0 };
        order.sort_by_key(|&category| (map.support(category) < least_support, map.born(category)));
        let numbers = components(&order, &self.links(modules, least_support));
        self.clusters = Some(Clusters { numbers, least_support });
    }

    fn inherit(&mut self, earlier: &Self, _modules: &[Module<Hyperboxes>]) {
        self.graphs.clone_from(&earlier.graphs);
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        for (depth, graph) in self.graphs.iter().enumerate() {
            out.section(&format!("modules.{depth}"), |out| {
                let ends = graph.edges.iter().flat_map(|&(a, b)| [a, b]);
                out.counts("edges", &[graph.edges.len(), 2], ends);
                out.count("rows_since_pruning", graph.rows_since_pruning);
            });
        }
    }

    fn read(&mut self, saved: &mut Reader, _modules: &[Module<Hyperboxes>]) -> Result<()> {
        for (depth, graph) in self.graphs.iter_mut().enumerate() {
            *graph = saved.section(&format!("modules.{depth}"), |saved| -> Result<Graph> {
                let ends = saved.counts("edges", &[saved.rows("edges")?, 2], ANY_COUNT)?;
                let edges = ends.as_chunks().0.iter().map(|&[a, b]| (a, b)).collect();
                Ok(Graph { edges, rows_since_pruning: saved.count("rows_since_pruning")? })
            })?;
        }
        Ok(())
    }

    fn relations(&self, modules: &[Module<Hyperboxes>]) -> Option<Layer> {
        Some(links_layer(&self.links(modules, self.least_support())))
    }
}
