//! A geometry, a map field and a read-out, joined by the search loop.

use smallvec::smallvec;

use crate::error::Result;
use crate::geometry::{Candidate, Geometry, Query};
use crate::map_field::{Acceptance, MapField};
use crate::monitor::Monitor;
use crate::network::{Network, Online, Probe, Reader, TrainingSet, fit_by_epochs};
use crate::params::{Params, UNIT};
use crate::persist::archive::Archive;
use crate::readout::Readout;
use crate::scaling::{Scaler, Widening};
use crate::search::{Leader, MatchTracking, best, leader, resonate};

/// How rows are given to categories.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub vigilance: f64,
    pub tracking: MatchTracking,
    pub acceptance: Acceptance,
    pub max_categories: usize,
    pub max_epochs: usize,
}

impl Rules {
    /// Fuzzy ARTMAP's rules: one class to a category, kept so by match tracking.
    pub fn supervised(params: &Params) -> Result<Self> {
        Self::tracked(params, MatchTracking::from_params(params)?)
    }

    /// The same, with match tracking already read.
    pub fn tracked(params: &Params, tracking: MatchTracking) -> Result<Self> {
        Ok(Self {
            tracking,
            acceptance: Acceptance::OneLabel,
            max_epochs: params.count("max_iter")?,
            ..Self::from_vigilance(params)?
        })
    }

    /// [`Rules::unsupervised`], with the parameters `vigilance` and `max_categories`.
    pub fn from_vigilance(params: &Params) -> Result<Self> {
        Ok(Self::unsupervised(params.number("vigilance", UNIT)?, params.limit("max_categories")?))
    }

    /// Fuzzy ART's rules: one pass, in which classes are counted and have no say.
    pub fn unsupervised(vigilance: f64, max_categories: usize) -> Self {
        let (tracking, acceptance) = (MatchTracking::Off, Acceptance::Share(0.0));
        Self { vigilance, tracking, acceptance, max_categories, max_epochs: 1 }
    }
}

/// Categories and the classes that they stand for.
#[derive(Clone)]
pub(crate) struct Categories<G> {
    pub geometry: G,
    pub map: MapField,
    pub rules: Rules,
}

impl<G: Geometry> Categories<G> {
    pub fn new(geometry: G, rules: Rules) -> Self {
        Self { geometry, map: MapField::default(), rules }
    }

    /// The presented row's best category, whatever its match.
    #[inline]
    pub fn winner(&self, query: &Query) -> Leader {
        let out_of_reach = || Leader { choice: f64::MIN, members: smallvec![0] };
        leader(&self.geometry, query, f64::NEG_INFINITY, |_| true).unwrap_or_else(out_of_reach)
    }

    /// The presented row's best category that passes vigilance.
    pub fn passing(&self, query: &Query) -> Option<Leader> {
        let floor = self.geometry.attainable(query, self.rules.vigilance);
        leader(&self.geometry, query, floor, |_| true)
    }

    fn learn(&mut self, x: &[f64], class: usize, query: &mut Query) -> bool {
        let Self { geometry, map, rules } = self;
        geometry.present(x, query);
        if rules.max_categories < usize::MAX {
            // Otherwise what was once right would keep its room for ever after the labels change.
            let first = best(geometry, query, f64::NEG_INFINITY, |_| true).map(|c| c.index);
            first.filter(|&j| map.label(j) != class).into_iter().for_each(|j| map.blame(j));
        }
        let accepts = |category| map.accepts(category, class, rules.acceptance);
        // Without twins, two conflicting duplicates would add a category at every visit.
        let mut learner = resonate(geometry, query, rules.vigilance, rules.tracking, accepts)
            .or_else(|| geometry.twins(query).into_iter().filter(|&j| map.label(j) == class).min());
        let mut slot = map.len();
        if learner.is_none() && map.len() >= rules.max_categories {
            let spare = map.least_useful(class);
            // With none to spare, every class is down to one category, and this one has its own.
            slot = spare.or_else(|| (0..slot).find(|&j| map.label(j) == class)).unwrap_or(0);
            learner = Some(slot).filter(|_| spare.is_none() && G::AVERAGES_ROWS);
        }
        if let Some(category) = learner {
            map.record(category, class);
            return geometry.learn(category, query);
        }
        geometry.commit(slot, query);
        map.commit(slot, class);
        map.record(slot, class);
        true
    }
}

/// A complete online model.
#[derive(Clone)]
pub(crate) struct Artmap<G, R> {
    pub categories: Categories<G>,
    pub readout: R,
}

impl<G: Geometry, R: Readout<G>> Artmap<G, R> {
    pub fn new(geometry: G, rules: Rules, readout: R) -> Self {
        Self { categories: Categories::new(geometry, rules), readout }
    }
}

impl<G: Geometry, R: Readout<G>> Online for Artmap<G, R> {
    fn learn(&mut self, x: &[f64], class: usize, query: &mut Query) -> bool {
        self.categories.learn(x, class, query)
    }

    fn widen(&mut self, widening: &Widening) {
        self.categories.geometry.widen(widening);
    }

    fn relabel(&mut self, new_classes: &[usize]) {
        self.categories.map.relabel(new_classes);
    }
}

impl<G: Geometry, R: Readout<G>> Reader for Artmap<G, R> {
    fn probabilities(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize {
        self.readout.probabilities(&self.categories, x, query, evidence)
    }

    fn predict(&self, x: &[f64], query: &mut Query, evidence: &mut [f64]) -> usize {
        self.readout.predict(&self.categories, x, query, evidence)
    }

    fn predict_together(
        &self,
        rows: &[f64],
        queries: &mut [Query],
        evidence: &mut [f64],
        classes: &mut [usize],
    ) -> bool {
        self.readout.predict_together(&self.categories, rows, queries, evidence, classes)
    }

    fn recognise(&self, probe: Probe, query: &mut Query, evidence: &mut [f64]) -> Option<usize> {
        self.readout.recognise(&self.categories, probe, query, evidence)
    }

    fn familiarity(&self, unclipped: &[f64], query: &mut Query) -> f64 {
        self.readout.familiarity(&self.categories, unclipped, query)
    }

    fn strongest(
        &self,
        x: &[f64],
        query: &mut Query,
        admit: &dyn Fn(usize, usize) -> bool,
    ) -> Option<usize> {
        let Categories { geometry, map, .. } = &self.categories;
        R::present(geometry, x, query);
        let admit = |candidate: &Candidate| admit(candidate.index, map.label(candidate.index));
        let Leader { members, .. } = leader(geometry, query, f64::NEG_INFINITY, admit)?;
        let class = map.pooled_label(&members);
        members.into_iter().rev().max_by_key(|&category| map.count(category, class))
    }
}

impl<G: Geometry, R: Readout<G>> Network for Artmap<G, R> {
    fn n_categories(&self) -> usize {
        self.categories.map.len()
    }

    fn numbers(&self) -> usize {
        self.categories.geometry.numbers()
    }

    fn reader(&self) -> &dyn Reader {
        self
    }

    fn online(&mut self) -> Option<&mut dyn Online> {
        Some(self)
    }

    fn fit(&mut self, data: TrainingSet, monitor: &mut Monitor) -> Result<usize> {
        let max_epochs = self.categories.rules.max_epochs;
        fit_by_epochs(self, data, max_epochs, monitor, |this| this.categories.map.clear_counts())
    }

    fn is_scale_sensitive(&self) -> bool {
        self.categories.geometry.is_scale_sensitive()
    }

    fn needs_spread(&self) -> bool {
        self.categories.geometry.needs_spread()
    }

    fn calibrate(&mut self, spread: f64) {
        self.categories.geometry.calibrate(spread);
    }

    fn settle(&mut self) -> bool {
        self.categories.geometry.settle()
    }

    fn is_mergeable(&self) -> bool {
        true
    }

    fn write(&self, archive: &mut Archive) {
        self.categories.geometry.write(archive);
        self.categories.map.write(archive);
    }

    fn read(&mut self, archive: &mut Archive, n_classes: usize) -> Result<()> {
        let Categories { geometry, map, .. } = &mut self.categories;
        geometry.read(archive)?;
        *map = MapField::read(archive, geometry.len(), n_classes)?;
        crate::persist::archive::consistent(map.len() > 0, "class_entries")
    }

    fn export(&self, scaler: &Scaler, archive: &mut Archive) {
        let Categories { geometry, map, rules } = &self.categories;
        archive.write_section(G::NAME, |section| {
            geometry.export(scaler, section);
            map.export(section);
            let vigilance = (0..map.len()).map(|j| self.readout.vigilance(rules, j));
            section.put_floats("vigilance", &[map.len()], vigilance);
        });
    }
}
