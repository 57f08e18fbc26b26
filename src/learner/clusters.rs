//! The numbers that a clusterer gives its categories.

use crate::error::Result;
use crate::limits::MAX_COUNT;
use crate::tensors::{Reader, Writer};

#[derive(Clone, Default)]
pub(super) struct Clusters {
    /// The numbers of the first categories. Any other has its index.
    numbers: Vec<usize>,
    /// The clusters of the rows that were learned last.
    pub labels: Vec<usize>,
}

impl Clusters {
    /// Numbers categories so that the `winners` of a whole data set leave no gap. Later boxes can
    /// take all of a box's rows, and it is then numbered last.
    pub fn of(winners: Vec<usize>, n_categories: usize) -> Self {
        let mut is_idle = vec![true; n_categories];
        winners.iter().for_each(|&winner| is_idle[winner] = false);
        let mut order: Vec<usize> = (0..n_categories).collect();
        order.sort_by_key(|&category| is_idle[category]);
        let mut numbers = vec![0; if order.is_sorted() { 0 } else { n_categories }];
        for (number, &category) in order.iter().enumerate().take(numbers.len()) {
            numbers[category] = number;
        }
        let mut clusters = Self { numbers, labels: Vec::new() };
        clusters.labels = winners.into_iter().map(|winner| clusters.number(winner)).collect();
        clusters
    }

    pub fn number(&self, category: usize) -> usize {
        self.numbers.get(category).copied().unwrap_or(category)
    }

    /// Lets the `left` categories keep their numbers. New ones take those that became free.
    pub fn remove(&mut self, dropped: &[usize], left: usize) {
        for (&category, last) in dropped.iter().zip((left..left + dropped.len()).rev()) {
            self.numbers.extend(self.numbers.len()..=last);
            self.numbers.swap(category, last);
        }
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.indices("numbers", &self.numbers);
        out.indices("labels", &self.labels);
    }

    pub fn read(&mut self, saved: &mut Reader) -> Result<()> {
        self.numbers = saved.indices("numbers", saved.rows("numbers")?)?;
        self.labels = saved.indices("labels", MAX_COUNT)?;
        Ok(())
    }
}
