//! The map field: which classes each category has won, and how often.

use smallvec::{SmallVec, smallvec};
use std::cmp::Reverse;

use super::recency::Recency;
use crate::error::Result;
use crate::geometry::eviction::{self, Occupant, Usage};
use crate::geometry::layer::Layer;
use crate::numeric::put;
use crate::tensors::{ANY_COUNT, Reader, Writer, consistent};

/// When a category may learn a row of a class.
#[derive(Clone, Copy)]
pub(crate) enum Acceptance {
    /// Only rows of its own class, as in Fuzzy ARTMAP.
    OneLabel,
    /// When the class would then have at least this share of its rows. PROBART asks for 0.
    Share(f64),
}

/// P(class | category) for the classes that it has won, by rising class.
pub(crate) type Shares = SmallVec<[(usize, f64); 4]>;

/// What one category has won, and when.
#[derive(Clone)]
struct CategoryCounts {
    /// (class, rows), by rising class. Eq. 3 of Verzi et al.
    counts: SmallVec<[(usize, u64); 1]>,
    support: u64,
    usage: Usage,
    /// The time just after it last learned.
    latest: u64,
}

/// The class counts of every category.
#[derive(Clone, Default)]
pub(crate) struct MapField {
    entries: Vec<CategoryCounts>,
    /// The commonest class of each category, the lowest on a tie.
    labels: Vec<usize>,
    clock: u64,
    /// Kept from the first time that the stalest category is asked for.
    by_recency: Option<Recency>,
}

impl MapField {
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    #[inline]
    pub fn label(&self, category: usize) -> usize {
        self.labels[category]
    }

    #[inline]
    pub fn support(&self, category: usize) -> u64 {
        self.entries[category].support
    }

    /// How many rows it had counted when a category was founded. No two have the same.
    pub fn born(&self, category: usize) -> u64 {
        self.entries[category].usage.born
    }

    pub fn count(&self, category: usize, class: usize) -> u64 {
        let entry = &self.entries[category];
        entry.find(class).map_or(0, |at| entry.counts[at].1)
    }

    /// The rows of a class in each category.
    pub fn rows_of_class(&self, class: usize) -> impl Iterator<Item = u64> {
        (0..self.len()).map(move |category| self.count(category, class))
    }

    /// The classes that a category has won, each with its rows.
    pub fn counts(&self, category: usize) -> impl Iterator<Item = (usize, u64)> {
        self.entries[category].counts.iter().copied()
    }

    /// The given categories, in the given order.
    pub fn subset(&self, categories: &[usize]) -> Self {
        let parts = categories.iter().map(|&j| (self.entries[j].clone(), self.labels[j]));
        let (entries, labels) = parts.unzip();
        Self { entries, labels, clock: self.clock, by_recency: None }
    }

    /// The rows that a category has won and does not predict: a term of eq. 6 of Verzi et al.
    pub fn errors(&self, category: usize) -> u64 {
        self.support(category) - self.count(category, self.label(category))
    }

    /// P(class | category), for the classes that it has won.
    #[inline]
    pub fn shares(&self, category: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let CategoryCounts { counts, support, .. } = &self.entries[category];
        // A category that won nothing in the last epoch still has its one label.
        let share =
            move |count: u64| if counts.len() == 1 { 1.0 } else { count as f64 / *support as f64 };
        counts.iter().map(move |&(class, count)| (class, share(count)))
    }

    /// The shares of identical categories, which count as one.
    pub fn pooled_shares(&self, categories: &[usize]) -> Shares {
        if let [only] = *categories {
            return self.shares(only).collect();
        }
        let mut counts: Vec<_> = categories.iter().flat_map(|&j| &self.entries[j].counts).collect();
        counts.sort_unstable();
        let support: u64 = counts.iter().map(|entry| entry.1).sum();
        let share = |entries: &[&(usize, u64)]| match support {
            0 => entries.len() as f64 / counts.len() as f64,
            _ => entries.iter().map(|entry| entry.1).sum::<u64>() as f64 / support as f64,
        };
        counts.chunk_by(|a, b| a.0 == b.0).map(|entries| (entries[0].0, share(entries))).collect()
    }

    /// The commonest class of identical categories. A tie goes to the label of the first.
    #[inline]
    pub fn pooled_label(&self, categories: &[usize]) -> usize {
        if let [only] = *categories {
            return self.label(only);
        }
        let shares = self.pooled_shares(categories);
        let largest = shares.iter().map(|entry| entry.1).fold(0.0, f64::max);
        let commonest: Vec<usize> =
            shares.iter().filter(|entry| entry.1 == largest).map(|entry| entry.0).collect();
        let mut labels = categories.iter().map(|&category| self.label(category));
        labels.find(|label| commonest.binary_search(label).is_ok()).unwrap_or(commonest[0])
    }

    #[inline]
    pub fn accepts(&self, category: usize, class: usize, acceptance: Acceptance) -> bool {
        match acceptance {
            Acceptance::OneLabel => self.label(category) == class,
            Acceptance::Share(least) => {
                (self.count(category, class) + 1) as f64 / (self.support(category) + 1) as f64
                    >= least
            }
        }
    }

    /// Gives `slot` to a new category of `class`, which has yet to count a row.
    pub fn commit(&mut self, slot: usize, class: usize) {
        let usage = Usage { hits: 0, born: self.clock };
        let entry =
            CategoryCounts { counts: smallvec![(class, 0)], support: 0, usage, latest: self.clock };
        put(&mut self.entries, slot, entry);
        put(&mut self.labels, slot, class);
    }

    #[inline]
    pub fn record(&mut self, category: usize, class: usize) {
        let entry = &mut self.entries[category];
        match entry.find(class) {
            Ok(at) => entry.counts[at].1 += 1,
            Err(at) => entry.counts.insert(at, (class, 1)),
        }
        entry.support += 1;
        entry.usage.hits += 1;
        self.clock += 1;
        entry.latest = self.clock;
        if let Some(order) = &mut self.by_recency {
            order.refresh(category);
        }
        let label = self.labels[category];
        let standing = |class| (self.count(category, class), Reverse(class));
        if class != label && standing(class) > standing(label) {
            self.labels[category] = class;
        }
    }

    /// The rows that it has counted.
    pub fn clock(&self) -> u64 {
        self.clock
    }

    /// Adds the rows of `other` to a category of the same one class. `other` stays as it is.
    pub fn absorb(&mut self, category: usize, other: usize) {
        let CategoryCounts { support, usage, latest, .. } = self.entries[other];
        let entry = &mut self.entries[category];
        entry.support += support;
        entry.counts[0].1 += support;
        entry.usage.hits += usage.hits;
        entry.latest = entry.latest.max(latest);
        self.by_recency = None;
    }

    /// Notes a row that no category learns.
    pub fn tick(&mut self) {
        self.clock += 1;
    }

    /// Notes that a category would have answered a row wrongly, which undoes one of its hits.
    pub fn note_mistake(&mut self, category: usize) {
        let hits = &mut self.entries[category].usage.hits;
        *hits = hits.saturating_sub(1);
    }

    /// Starts the counts afresh, so that they describe one epoch. Labels stay.
    pub fn clear_counts(&mut self) {
        for (entry, &label) in self.entries.iter_mut().zip(&self.labels) {
            entry.counts = smallvec![(label, 0)];
            entry.support = 0;
        }
    }

    /// The category to give up for a new one of `class`, if any can be spared.
    pub fn least_useful(&self, class: usize) -> Option<usize> {
        eviction::least_useful(self.occupants(), Some(class), self.clock)
    }

    /// The largest category that has by now been wrong as often as right, if it has more than an
    /// even share of rows and is not the last of its class.
    pub fn refuted(&self) -> Option<usize> {
        let rows: u64 = self.entries.iter().map(|entry| entry.support).sum();
        let is_refuted = |&category: &usize| {
            let CategoryCounts { usage, support, .. } = self.entries[category];
            let class = self.label(category);
            usage.hits == 0
                && support * self.len() as u64 > rows
                && self.labels.iter().filter(|&&label| label == class).count() > 1
        };
        (0..self.len()).filter(is_refuted).min_by_key(|&category| Reverse(self.support(category)))
    }

    /// The categories to give up so that `kept` are left, by falling index.
    pub fn surplus(&self, kept: usize) -> Vec<usize> {
        let mut surplus = eviction::surplus(self.occupants().collect(), kept, self.clock);
        surplus.sort_unstable_by_key(|&category| Reverse(category));
        surplus
    }

    fn occupants(&self) -> impl Iterator<Item = Occupant<usize>> + Clone {
        let entries = self.entries.iter().zip(&self.labels).enumerate();
        entries.map(|(id, (entry, &class))| Occupant { id, class, size: 1, usage: entry.usage })
    }

    /// The category that has gone longest without learning, and for how many rows.
    pub fn stalest(&mut self) -> Option<(usize, u64)> {
        let latest = |category: usize| self.entries[category].latest;
        let order = self.by_recency.get_or_insert_with(|| Recency::new(self.entries.len(), latest));
        order.stalest().map(|category| (category, self.clock - latest(category)))
    }

    /// Takes the rows of some classes out of a category's counts. Returns whether it can stay,
    /// because it had none of them or, unless `is_strict`, mostly others.
    pub fn forget(&mut self, category: usize, is_forgotten: &[bool], is_strict: bool) -> bool {
        let entry = &mut self.entries[category];
        let n_classes_before = entry.counts.len();
        let support_before = entry.support;
        entry.counts.retain(|(class, _)| !is_forgotten[*class]);
        entry.support = entry.counts.iter().map(|(_, rows)| rows).sum();
        let is_untouched = entry.counts.len() == n_classes_before;
        let can_stay = is_untouched || (2 * entry.support > support_before && !is_strict);
        if can_stay {
            self.labels[category] = entry.commonest();
        }
        can_stay
    }

    /// Renumbers the classes. The order among them must not change.
    pub fn relabel(&mut self, new_classes: &[usize]) {
        for (entry, label) in self.entries.iter_mut().zip(&mut self.labels) {
            for (class, _) in &mut entry.counts {
                *class = new_classes[*class];
            }
            *label = new_classes[*label];
        }
    }

    /// Drops a category. The last takes its index.
    pub fn remove(&mut self, category: usize) {
        self.entries.swap_remove(category);
        self.labels.swap_remove(category);
        if let Some(order) = &mut self.by_recency {
            order.remove(category, |category| self.entries[category].latest);
        }
    }

    /// Appends the categories of a map field that learned side by side with this one.
    pub fn append(&mut self, other: &Self) {
        self.entries.extend_from_slice(&other.entries);
        self.labels.extend(&other.labels);
        self.clock = self.clock.max(other.clock);
        self.by_recency = None;
    }

    /// How many classes each category has won, and those classes with their counts.
    fn sparse_counts(
        &self,
    ) -> (impl Iterator<Item = u64>, impl Iterator<Item = (u64, u64)> + Clone) {
        let entries = self.entries.iter().flat_map(|entry| &entry.counts);
        let sizes = self.entries.iter().map(|entry| entry.counts.len() as u64);
        (sizes, entries.map(|&(class, count)| (class as u64, count)))
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        let (sizes, entries) = self.sparse_counts();
        let shape = [entries.clone().count()];
        out.counts("class_entries", &[self.len()], sizes);
        out.counts("entry_classes", &shape, entries.clone().map(|entry| entry.0));
        out.counts("entry_counts", &shape, entries.map(|entry| entry.1));
        Usage::write_all(self.entries.iter().map(|entry| entry.usage), out);
        out.counts("latest", &[self.len()], self.entries.iter().map(|entry| entry.latest));
        out.count("clock", self.clock);
    }

    pub fn read(saved: &mut Reader, len: usize, n_classes: usize) -> Result<Self> {
        let n_entries = saved.rows("entry_classes")?;
        let classes = saved.counts("entry_classes", &[n_entries], n_classes as u64)?;
        let counts = saved.counts("entry_counts", &[n_entries], ANY_COUNT)?;
        let usages = Usage::read_all(saved, len)?;
        let mut entries = classes.into_iter().map(|class| class as usize).zip(counts);
        let mut field = Self { clock: saved.count("clock")?, ..Self::default() };
        let times = saved.counts("latest", &[len], field.clock + 1)?;
        for (j, size) in saved.counts("class_entries", &[len], ANY_COUNT)?.into_iter().enumerate() {
            let counts: SmallVec<[(usize, u64); 1]> =
                entries.by_ref().take(size as usize).collect();
            let support = counts.iter().map(|entry| entry.1).sum();
            let entry = CategoryCounts { counts, support, usage: usages[j], latest: times[j] };
            consistent(size > 0 && entry.counts.len() as u64 == size, "class_entries")?;
            consistent(entry.counts.is_sorted_by(|a, b| a.0 < b.0), "entry_classes")?;
            consistent(size == 1 || support > 0, "entry_counts")?;
            field.labels.push(entry.commonest());
            field.entries.push(entry);
        }
        Ok(field)
    }

    /// Adds the counts to a layer. They stay sparse, as most categories win few of many classes.
    pub fn export(&self, layer: Layer) -> Layer {
        let (sizes, entries) = self.sparse_counts();
        layer
            .counts("class_entries", sizes)
            .counts("entry_classes", entries.clone().map(|entry| entry.0))
            .counts("entry_counts", entries.map(|entry| entry.1))
            .counts("support", self.entries.iter().map(|entry| entry.support))
            .counts("labels", self.labels.iter().map(|&label| label as u64))
    }
}

impl CategoryCounts {
    #[inline]
    fn find(&self, class: usize) -> std::result::Result<usize, usize> {
        self.counts.binary_search_by_key(&class, |entry| entry.0)
    }

    /// The lowest on a tie.
    fn commonest(&self) -> usize {
        self.counts.iter().min_by_key(|&&(_, rows)| Reverse(rows)).map_or(0, |&(class, _)| class)
    }
}
