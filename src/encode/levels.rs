//! The levels that a model knows in one column.
//!
//! A few have names and an axis each. Any other has a *codeword*, a hash of its text, so that equal
//! levels coincide and others lie about equally far apart.

use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::data::{format::Format, labels::Label};
use crate::numeric::random::splitmix64;

/// The most levels of one column that have names and an axis each.
pub(crate) const MAX_LEVELS: usize = 30;
/// The translation of any level that the model does not know.
pub(super) const OTHER: f64 = -1.0;
/// The translation of the codeword 0. The others follow.
const FIRST_CODEWORD: f64 = 32.0;
/// A level with so many rows is no identifier.
const COMMON_ROWS: u8 = 5;
/// Fewer distinct values than this are too few to be told from ordinary levels.
const FEWEST_IDENTIFIERS: usize = 16;

/// How many rows have each level.
pub(super) type LevelCounts = BTreeMap<Label, usize>;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Levels {
    labels: Vec<Label>,
    /// Whether the user has said that these are levels, however much they look like numbers.
    is_declared: bool,
    /// Whether a whole table had levels that are not among the labels.
    is_closed: bool,
    /// By their places, the levels that a stream has shown only a few times.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rare: Vec<RareLevel>,
    /// Those of the levels that it has learned and has no names for.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    codewords: Arc<BTreeSet<u16>>,
    /// Whether nearly every row has had a level of its own. The column then gets no new axis.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_identifier: bool,
}

/// A level that may yet turn out to be one row's identifier.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct RareLevel {
    place: usize,
    rows: u8,
    /// While its name is withheld, this checksum of it is all that it is known by.
    fingerprint: Option<u32>,
}

impl Levels {
    pub(super) fn new(is_declared: bool) -> Self {
        Self { is_declared, ..Self::default() }
    }

    pub(super) fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// How many it knows, with or without a name.
    pub(super) fn len(&self) -> usize {
        self.labels.len() + self.codewords.len()
    }

    pub(super) fn is_declared(&self) -> bool {
        self.is_declared
    }

    /// The labels that are real names, and do not stand in for one.
    pub(super) fn names(&self) -> impl Iterator<Item = &Label> {
        let places = self.labels.iter().enumerate();
        places.filter(|&(place, label)| !is_placeholder(label, place)).map(|(_, label)| label)
    }

    pub(super) fn is_valid(&self) -> bool {
        self.labels.len() <= MAX_LEVELS
            && self.rare.is_sorted_by(|a, b| a.place < b.place)
            && self.rare.iter().all(|rare| rare.place < self.labels.len())
    }

    pub(super) fn has_codewords(&self) -> bool {
        !self.codewords.is_empty()
    }

    pub(super) fn knows_codeword(&self, codeword: u16) -> bool {
        self.codewords.contains(&codeword)
    }

    pub(super) fn add_codeword(&mut self, codeword: u16) {
        Arc::make_mut(&mut self.codewords).insert(codeword);
    }

    /// A level's place or its codeword. One that is unknown is [`OTHER`], unless it `is_learned`
    /// next. A number in a column of words has no translation, since it is a sign that the column
    /// has changed its type.
    pub(super) fn translate(&self, label: &Label, is_learned: bool) -> Option<f64> {
        if let Some(place) = self.find(label) {
            return Some(place as f64);
        }
        if label.is_blank() {
            return Some(f64::NAN);
        }
        let is_misplaced = label.number().is_some()
            && self.names().next().is_some()
            && self.names().all(|name| name.spelled_number().is_none());
        if is_misplaced {
            return None;
        }
        let codeword = codeword(label);
        let has_codeword = is_learned || self.knows_codeword(codeword);
        Some(if has_codeword { FIRST_CODEWORD + f64::from(codeword) } else { OTHER })
    }

    fn find(&self, label: &Label) -> Option<usize> {
        find_level(&self.labels, label).or_else(|| self.find_withheld(label))
    }

    fn find_withheld(&self, label: &Label) -> Option<usize> {
        if self.rare.iter().all(|rare| rare.fingerprint.is_none()) {
            return None;
        }
        let wanted = Some(fingerprint(label));
        self.rare.iter().find(|rare| rare.fingerprint == wanted).map(|rare| rare.place)
    }

    /// Names the commonest levels of a whole table, and gives codewords to the others that recur.
    pub(super) fn choose(&mut self, counts: LevelCounts) {
        let rows = counts.values().copied();
        self.is_identifier = is_identifier(rows.clone());
        let least_rows = if self.is_identifier {
            usize::MAX
        } else if counts.len() <= MAX_LEVELS {
            1
        } else if are_mostly_unique(rows) {
            COMMON_ROWS.into()
        } else {
            // Among many levels, one that occurs once is most likely an identifier.
            2
        };
        let mut kept: Vec<_> = counts.into_iter().filter(|entry| entry.1 >= least_rows).collect();
        kept.sort_by_key(|entry| Reverse(entry.1));
        let unnamed = kept.split_off(MAX_LEVELS.min(kept.len()));
        self.codewords = Arc::new(unnamed.iter().map(|(label, _)| codeword(label)).collect());
        self.labels = kept.into_iter().map(|(label, _)| label).collect();
        self.labels.sort();
        self.is_closed = least_rows > 1;
    }

    /// Whether a level is still rare, or is new and has a place left for it.
    pub(super) fn needs_counting(&self, label: &Label) -> bool {
        match self.find(label) {
            Some(place) => self.rare.iter().any(|rare| rare.place == place),
            None => self.labels.len() < MAX_LEVELS,
        }
    }

    /// Takes in such a level from a stream. In a column that looks like an identifier, a level has
    /// no name until it has become common.
    pub(super) fn count(&mut self, label: Label) {
        let place = self.find(&label).unwrap_or(self.labels.len());
        if place == self.labels.len() {
            self.labels.push(label.clone());
            self.rare.push(RareLevel { place, rows: 0, fingerprint: None });
        }
        if let Some(rare) = self.rare.iter_mut().find(|rare| rare.place == place) {
            rare.rows = rare.rows.saturating_add(1);
            if rare.rows >= COMMON_ROWS && rare.fingerprint.is_some() {
                self.labels[place] = label;
            }
        }
        self.rare.retain(|rare| rare.rows < COMMON_ROWS);

        let common = std::iter::repeat_n(usize::MAX, self.labels.len() - self.rare.len());
        let counts = self.rare.iter().map(|rare| rare.rows.into()).chain(common);
        if self.is_closed || are_mostly_unique(counts) {
            for rare in self.rare.iter_mut().filter(|rare| rare.fingerprint.is_none()) {
                rare.fingerprint = Some(fingerprint(&self.labels[rare.place]));
                self.labels[rare.place] = placeholder("rare", rare.place);
            }
        }
    }

    /// Gives up a level's name for good.
    pub(super) fn forget(&mut self, place: usize) {
        self.labels[place] = placeholder("forgotten", place);
        self.rare.retain(|rare| rare.place != place);
    }
}

/// The place of a level among the `known` ones. If it is none of them, it is the only one that
/// differs from it in no more than spelling.
pub(super) fn find_level(known: &[Label], label: &Label) -> Option<usize> {
    if let Some(place) = known.iter().position(|known| known == label) {
        return Some(place);
    }
    let mut alike = (0..known.len()).filter(|&place| are_spelled_alike(&known[place], label));
    alike.next().filter(|_| alike.next().is_none())
}

/// Text without its case and its outer spaces.
fn folded(text: &str) -> impl Iterator<Item = char> {
    text.trim().chars().flat_map(char::to_lowercase)
}

/// Levels that are spelled alike have one codeword.
fn codeword(label: &Label) -> u16 {
    let time = Format::parse(label).map(|(format, seconds)| format.label(seconds));
    let label = time.as_ref().unwrap_or(label);
    let text: String = match label {
        // As a float, a long code would lose its last digits.
        Label::Text(text) if text.len() > 15 => folded(text).collect(),
        _ => match label.spelled_number().filter(|number| number.abs() < 1e15) {
            Some(number) => number.to_string(),
            None => folded(&label.to_string()).collect(),
        },
    };
    // A CRC is linear, so similar names would get similar codewords.
    splitmix64(crc32fast::hash(text.as_bytes()).into(), 0) as u16
}

/// The codeword that a translated level stands for, if it has one.
#[inline]
pub(super) fn codeword_of(value: f64) -> Option<u16> {
    (value >= FIRST_CODEWORD).then_some((value - FIRST_CODEWORD) as u16)
}

/// A file that is read in parts gives 2 in one and "2" in another, so those are one level, as are
/// a boolean and its name, and two ways to write one time.
fn are_spelled_alike(first: &Label, second: &Label) -> bool {
    if let (Label::Text(one), Label::Text(other)) = (first, second) {
        let is_same_time = |time| Format::parse(second) == Some(time);
        return folded(one).eq(folded(other)) || Format::parse(first).is_some_and(is_same_time);
    }
    let meaning = |label: &Label| {
        let truth = || label.to_string().to_lowercase().parse::<bool>().ok().map(f64::from);
        label.spelled_number().or_else(truth)
    };
    first.family() != second.family()
        && meaning(first).is_some_and(|number| meaning(second) == Some(number))
}

fn fingerprint(label: &Label) -> u32 {
    crc32fast::hash(label.to_string().as_bytes())
}

/// What is shown for a level that has no name.
fn placeholder(why: &str, place: usize) -> Label {
    format!("({why} {place})").into()
}

fn is_placeholder(label: &Label, place: usize) -> bool {
    matches!(label, Label::Text(text) if text.starts_with('('))
        && ["rare", "forgotten"].iter().any(|why| *label == placeholder(why, place))
}

/// Whether over nine tenths of a fair number of rows have a level of their own.
pub(super) fn is_identifier(counts: impl Iterator<Item = usize> + Clone) -> bool {
    let rows: usize = counts.clone().sum();
    let unique = counts.filter(|&count| count == 1).count();
    rows >= FEWEST_IDENTIFIERS && 10 * unique > 9 * rows
}

/// Whether a fair number of levels have under two rows each, leaving aside how common a few are.
fn are_mostly_unique(counts: impl Iterator<Item = usize> + Clone) -> bool {
    let n_levels = counts.clone().count();
    let rows: usize = counts.map(|count| count.min(COMMON_ROWS.into())).sum();
    n_levels >= FEWEST_IDENTIFIERS && rows < 2 * n_levels
}
