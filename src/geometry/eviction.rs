//! Which category a full model gives up.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::tensors::{ANY_COUNT, Reader, Writer};

/// How much a category has been used.
#[derive(Clone, Copy)]
pub(crate) struct Usage {
    pub hits: u64,
    /// The time of its creation, in rows.
    pub born: u64,
}

impl Usage {
    /// Hits for each row of its life. A new category starts at an equal share among so many
    /// `places`, and has to stay in use.
    fn rate(&self, now: u64, places: usize) -> f64 {
        self.hits as f64 / (now.saturating_sub(self.born) + places as u64) as f64
    }

    pub fn write_all<'a>(
        usages: impl ExactSizeIterator<Item = Self> + Clone + 'a,
        out: &mut Writer<'a>,
    ) {
        out.counts("hits", &[usages.len()], usages.clone().map(|usage| usage.hits));
        out.counts("born", &[usages.len()], usages.map(|usage| usage.born));
    }

    pub fn read_all(saved: &mut Reader, len: usize) -> Result<Vec<Self>> {
        let hits = saved.counts("hits", &[len], ANY_COUNT)?;
        let born = saved.counts("born", &[len], ANY_COUNT)?;
        Ok(hits.into_iter().zip(born).map(|(hits, born)| Self { hits, born }).collect())
    }
}

/// Something that takes up a class's room.
pub(crate) struct Occupant<T> {
    pub id: T,
    pub class: usize,
    /// How many places it takes.
    pub size: usize,
    pub usage: Usage,
}

/// The least used occupant of the classes that have the most room, but never a class's last place.
///
/// Usage is compared only among those classes, or one that is absent for a while would starve.
/// A place is counted for the class of a `newcomer`.
pub(crate) fn least_useful<T>(
    occupants: impl Iterator<Item = Occupant<T>> + Clone,
    newcomer: Option<usize>,
    now: u64,
) -> Option<T> {
    let mut places = vec![0; occupants.clone().map(|occupant| occupant.class).max()? + 1];
    occupants.clone().for_each(|occupant| places[occupant.class] += occupant.size);
    let claim = |class: usize| places[class] + usize::from(Some(class) == newcomer);
    let most = (0..places.len()).filter(|&class| places[class] > 1).map(claim).max()?;
    let spare = occupants.filter(|held| places[held.class] > 1 && claim(held.class) == most);
    let total = places.iter().sum();
    let rates = spare.map(|occupant| (occupant.id, occupant.usage.rate(now, total)));
    rates.reduce(|a, b| if b.1 < a.1 { b } else { a }).map(|(id, _)| id)
}

/// What to give up at once, so that `kept` occupants of one place each are left. The classes take
/// turns to keep their most used, and each keeps one in any case.
pub(crate) fn surplus<T: Copy>(mut occupants: Vec<Occupant<T>>, kept: usize, now: u64) -> Vec<T> {
    if occupants.len() <= kept {
        return Vec::new();
    }
    occupants.sort_by(|a, b| b.usage.rate(now, kept).total_cmp(&a.usage.rate(now, kept)));
    let mut turns = BTreeMap::<usize, usize>::new();
    let take_turn = |occupant: &Occupant<T>| {
        let turn = turns.entry(occupant.class).or_default();
        *turn += 1;
        (*turn, occupant.id)
    };
    let mut ranked: Vec<_> = occupants.iter().map(take_turn).collect();
    ranked.sort_by_key(|entry| entry.0);
    ranked[kept..].iter().filter(|entry| entry.0 > 1).map(|entry| entry.1).collect()
}
