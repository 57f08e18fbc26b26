//! Categories and their classes, and the one way in which they learn a row.

use smallvec::{SmallVec, smallvec};

use super::map_field::{Acceptance, MapField};
use super::search::{Ranked, best, best_ranked, resonate};
use crate::error::{Result, require};
use crate::geometry::{Geometry, Query};

/// How many categories a network may have, and for how long.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Limits {
    pub max_categories: usize,
    /// A category that has learned nothing for this many rows is dropped.
    pub horizon: Option<usize>,
}

impl Limits {
    pub const NONE: Self = Self { max_categories: usize::MAX, horizon: None };

    /// For a network that cannot forget.
    pub fn without_horizon(self) -> Result<Self> {
        require!(self.horizon.is_none(), "horizon must be None for a model that cannot forget");
        Ok(self)
    }
}

/// What a model does with a row that no category takes, once it is full.
#[derive(Clone, Copy)]
pub(crate) enum WhenFull {
    /// It gives up a category for the row.
    Evict,
    /// The best category takes the row all the same, so that each keeps its index and its rows.
    Stretch,
}

/// How rows are given to categories.
#[derive(Clone, Copy)]
pub(crate) struct SearchSettings {
    pub vigilance: f64,
    /// See [`MatchTracking::offset`](super::search::MatchTracking::offset).
    pub tracking_offset: Option<f64>,
    pub acceptance: Acceptance,
    pub limits: Limits,
    pub when_full: WhenFull,
    pub max_epochs: usize,
}

impl SearchSettings {
    /// Fuzzy ART's settings: one pass, in which classes are counted and play no part.
    pub fn unsupervised(vigilance: f64, limits: Limits) -> Self {
        Self {
            vigilance,
            tracking_offset: None,
            acceptance: Acceptance::Share(0.0),
            limits,
            when_full: WhenFull::Evict,
            max_epochs: 1,
        }
    }

    /// A clusterer's settings. Its categories must hold the rows that they label, so it gives up none.
    pub fn clustering(vigilance: f64, limits: Limits, max_epochs: usize) -> Self {
        Self { when_full: WhenFull::Stretch, max_epochs, ..Self::unsupervised(vigilance, limits) }
    }

    /// Fuzzy ARTMAP's settings: one class to a category, kept so by match tracking.
    pub fn supervised(self, tracking_offset: Option<f64>, max_epochs: usize) -> Self {
        Self { tracking_offset, acceptance: Acceptance::OneLabel, max_epochs, ..self }
    }
}

/// The indices of categories as they were dropped. Each time, the last took that index.
pub(crate) type Dropped = SmallVec<[usize; 2]>;

/// What became of a row.
pub(crate) struct Learned {
    pub place: Place,
    /// Whether another epoch could differ.
    pub has_changed: bool,
    /// What passed the horizon afterwards.
    pub dropped: Dropped,
}

impl Learned {
    /// For a row that went to no one category.
    pub fn elsewhere() -> Self {
        Self { place: Place::Elsewhere, has_changed: true, dropped: Dropped::new() }
    }
}

#[derive(Clone)]
pub(crate) struct Categories<G> {
    pub geometry: G,
    pub map: MapField,
    pub search: SearchSettings,
}

/// Where a row goes.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    Join(usize),
    /// It founds the category with this index.
    Found(usize),
    /// To no one category.
    Elsewhere,
}

impl Place {
    pub fn category(self) -> Option<usize> {
        match self {
            Self::Join(category) | Self::Found(category) => Some(category),
            Self::Elsewhere => None,
        }
    }
}

impl<G: Geometry> Categories<G> {
    pub fn new(geometry: G, search: SearchSettings) -> Self {
        Self { geometry, map: MapField::default(), search }
    }

    /// Takes the categories of an `earlier` network, while it has none of its own.
    pub fn inherit(&mut self, earlier: &Self) {
        self.geometry.inherit(&earlier.geometry);
        self.map.append(&earlier.map);
    }

    /// The presented row's best category, whatever its match.
    #[inline]
    pub fn winner(&self, query: &Query) -> Ranked {
        let out_of_reach =
            || Ranked { choice: f64::MIN, matched: f64::MIN, identical: smallvec![0] };
        best_ranked(&self.geometry, query, f64::NEG_INFINITY, |_| true).unwrap_or_else(out_of_reach)
    }

    /// The presented row's best category that passes vigilance.
    pub fn passing(&self, query: &Query) -> Option<Ranked> {
        let floor = self.geometry.attainable(query, self.search.vigilance);
        best_ranked(&self.geometry, query, floor, |_| true)
    }

    #[inline]
    pub fn learn(&mut self, x: &[f64], class: usize, query: &mut Query) -> Learned {
        self.geometry.present(x, query);
        self.search_and_learn(class, query, self.search.vigilance)
    }

    /// Learns the presented row, starting from this `vigilance`.
    #[inline]
    pub fn search_and_learn(&mut self, class: usize, query: &Query, vigilance: f64) -> Learned {
        let Limits { max_categories, horizon } = self.search.limits;
        if max_categories < usize::MAX && horizon.is_none() {
            // Otherwise what was once right would keep its room for ever after the labels change.
            if let Some(first) = self.first(query)
                && self.map.label(first) != class
            {
                self.map.note_mistake(first);
            }
        }
        self.learn_at(self.place(class, query, vigilance), class, query)
    }

    /// Learns the presented row where a search has ended.
    #[inline]
    pub fn learn_at(&mut self, place: Place, class: usize, query: &Query) -> Learned {
        let has_changed = match place {
            Place::Join(category) => self.geometry.learn(category, query),
            Place::Found(slot) => {
                self.geometry.commit(slot, query);
                self.map.commit(slot, class);
                true
            }
            Place::Elsewhere => false,
        };
        self.count(place, class, has_changed)
    }

    /// Counts a row that has been learned, so that time goes on.
    #[inline]
    pub fn count(&mut self, place: Place, class: usize, has_changed: bool) -> Learned {
        if let Some(category) = place.category() {
            self.map.record(category, class);
        }
        Learned { place, has_changed, dropped: self.expire() }
    }

    /// Lets a row go by, if rows count towards a horizon.
    pub fn skip(&mut self) {
        if self.search.limits.horizon.is_some() {
            self.map.tick();
            self.expire();
        }
    }

    /// Drops the categories beyond the horizon, and then the stalest of too many.
    #[inline]
    fn expire(&mut self) -> Dropped {
        let mut dropped = Dropped::new();
        let Limits { max_categories, horizon: Some(horizon) } = self.search.limits else {
            return dropped;
        };
        while let Some((category, idle_rows)) = self.map.stalest()
            && (idle_rows >= horizon as u64 || self.map.len() > max_categories)
        {
            self.remove(category);
            dropped.push(category);
        }
        dropped
    }

    /// Drops the categories that its limits do not allow.
    pub fn enforce_limits(&mut self) -> Dropped {
        let mut dropped = self.expire();
        for category in self.map.surplus(self.search.limits.max_categories) {
            self.remove(category);
            dropped.push(category);
        }
        dropped
    }

    /// Drops a category. The last takes its index.
    pub fn remove(&mut self, category: usize) {
        self.geometry.remove(category);
        self.map.remove(category);
    }

    fn first(&self, query: &Query) -> Option<usize> {
        best(&self.geometry, query, f64::NEG_INFINITY, |_| true).map(|first| first.index)
    }

    #[inline]
    fn place(&self, class: usize, query: &Query, vigilance: f64) -> Place {
        let Self { geometry, map, search } = self;
        let accepts = |category| map.accepts(category, class, search.acceptance);
        let has_class = |&category: &usize| map.label(category) == class;
        // Two equal rows with different labels must not add a category at every visit.
        let learner = resonate(geometry, query, vigilance, search.tracking_offset, accepts)
            .or_else(|| geometry.duplicates(query).into_iter().filter(has_class).min());
        learner.map_or_else(|| self.place_if_unmatched(class, query), Place::Join)
    }

    /// Where the presented row goes if no category takes it.
    pub fn place_if_unmatched(&self, class: usize, query: &Query) -> Place {
        let Self { map, search, .. } = self;
        // With a horizon, the stalest category makes way afterwards.
        if map.len() < search.limits.max_categories || search.limits.horizon.is_some() {
            return Place::Found(map.len());
        }
        match search.when_full {
            WhenFull::Stretch => Place::Join(self.first(query).unwrap_or(0)),
            WhenFull::Evict => self.place_by_eviction(class),
        }
    }

    fn place_by_eviction(&self, class: usize) -> Place {
        let map = &self.map;
        // A large Gaussian outweighs any number of new ones, so its class's share cannot save it.
        let refuted = if G::AVERAGES_ROWS { map.refuted() } else { None };
        if let Some(spare) = refuted.or_else(|| map.least_useful(class)) {
            return Place::Found(spare);
        }
        // Every class is down to one category. A new class goes beyond the limit.
        let Some(own) = (0..map.len()).find(|&category| map.label(category) == class) else {
            return Place::Found(map.len());
        };
        if G::AVERAGES_ROWS { Place::Join(own) } else { Place::Found(own) }
    }
}
