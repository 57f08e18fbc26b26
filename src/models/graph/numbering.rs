//! The numbers of the clusters, which last from one review to the next.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::limits::MAX_CENTROIDS;
use crate::tensors::{Reader, Writer};

/// For each category, the number of its cluster and then the one that it had before. By that, a
/// cluster that has been merged with another for a while gets its own number back.
#[derive(Clone, Default)]
pub(super) struct Numbering(Vec<[usize; 2]>);

impl Numbering {
    pub fn of(&self, category: usize) -> usize {
        self.0[category][0]
    }

    /// Adds a category to the cluster of another, if there is one.
    pub fn push_like(&mut self, other: Option<usize>) {
        self.0.push(other.map_or([0, 0], |other| self.0[other]));
    }

    pub fn remove(&mut self, category: usize) {
        self.0.swap_remove(category);
    }

    /// Numbers the `groups`. A number goes to the group with most of its weight, among the
    /// categories for which it `was_seen`. The others take the lowest free ones, largest first.
    pub fn update(&mut self, groups: &[usize], weights: &[f64], was_seen: impl Fn(usize) -> bool) {
        let all = 0..groups.len();
        let mut numbers = BTreeMap::new();
        let mut is_taken = vec![false; MAX_CENTROIDS];
        for age in [0, 1] {
            let seen = all.clone().filter(|&category| was_seen(category));
            let claims = seen.map(|it| ((groups[it], self.0[it][age]), weights[it]));
            for (group, number) in heaviest_first(claims) {
                if !is_taken[number] && !numbers.contains_key(&group) {
                    is_taken[number] = true;
                    numbers.insert(group, number);
                }
            }
        }
        let mut free = (0..is_taken.len()).filter(|&number| !is_taken[number]);
        for group in heaviest_first(all.clone().map(|it| (groups[it], weights[it]))) {
            numbers.entry(group).or_insert_with(|| free.next().unwrap_or(0));
        }
        for (category, own) in self.0.iter_mut().enumerate() {
            let number = numbers[&groups[category]];
            if !was_seen(category) {
                *own = [number; 2];
            } else if number != own[0] {
                *own = [number, own[0]];
            }
        }
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        let numbers = self.0.as_flattened().iter().map(|&number| number as u64);
        out.counts("clusters", &[self.0.len(), 2], numbers);
    }

    pub fn read(saved: &mut Reader, len: usize) -> Result<Self> {
        let numbers = saved.counts("clusters", &[len, 2], MAX_CENTROIDS as u64)?;
        Ok(Self(numbers.as_chunks().0.iter().map(|pair| pair.map(|it| it as usize)).collect()))
    }
}

/// The distinct keys, by the sum of their weights.
fn heaviest_first<K: Ord>(weighted: impl Iterator<Item = (K, f64)>) -> Vec<K> {
    let mut totals = BTreeMap::new();
    for (key, weight) in weighted {
        *totals.entry(key).or_insert(0.0) += weight;
    }
    let mut totals: Vec<(K, f64)> = totals.into_iter().collect();
    totals.sort_by(|a, b| b.1.total_cmp(&a.1));
    totals.into_iter().map(|(key, _)| key).collect()
}
