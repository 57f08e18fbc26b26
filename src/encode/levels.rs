//! Which columns hold levels, and which of their levels a model knows.
//!
//! Inside a model such a column has the place of each level, [`OTHER`], or NaN for a gap.

use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;

use super::seen::Seen;
use crate::data::{columns::Columns, labels::Label, rows::Rows};
use crate::error::{Error, Result, require};
use crate::params::options::{Categorical, Feature};
use crate::support::memory::check_free;

/// The most levels of one column that a model tells apart.
pub(crate) const MAX_LEVELS: usize = 30;
/// Any level that the model does not know.
pub(super) const OTHER: f64 = -1.0;
/// A level with so many rows is no identifier.
const COMMON_ROWS: u8 = 5;
/// Fewer distinct values than this are too few to be told from ordinary levels.
const FEWEST_IDENTIFIERS: usize = 16;
/// From here on, floats skip whole numbers.
const LARGEST_CODE: f64 = (1u64 << 53) as f64;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Levels {
    pub labels: Vec<Label>,
    /// Whether the user has said that these are levels, however much they look like numbers.
    is_declared: bool,
    /// Whether a whole table had levels that are not among the labels.
    is_closed: bool,
    /// By their places, the levels that a stream has shown only a few times.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rare: Vec<RareLevel>,
}

/// A level that may yet turn out to be one row's identifier.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct RareLevel {
    place: usize,
    rows: u8,
    /// While its name is withheld, this checksum of it is all that it is known by.
    fingerprint: Option<u32>,
}

fn fingerprint(label: &Label) -> u32 {
    crc32fast::hash(label.to_string().as_bytes())
}

impl Levels {
    /// A file that is read in parts gives 2 in one and "2" in another, so those are one level,
    /// as are a boolean and its name.
    fn find(&self, label: &Label) -> Option<usize> {
        let meaning = |label: &Label| {
            let truth = || label.to_string().to_lowercase().parse::<bool>().ok().map(f64::from);
            label.spelled_number().or_else(truth)
        };
        let is_spelled_alike = |known: &Label| {
            known.family() != label.family()
                && meaning(known).is_some_and(|number| meaning(label) == Some(number))
        };
        let same = self.labels.iter().position(|known| known == label);
        same.or_else(|| self.labels.iter().position(is_spelled_alike))
            .or_else(|| self.find_withheld(label))
    }

    fn find_withheld(&self, label: &Label) -> Option<usize> {
        self.rare.iter().find(|rare| rare.fingerprint.is_some())?;
        let wanted = Some(fingerprint(label));
        self.rare.iter().find(|rare| rare.fingerprint == wanted).map(|rare| rare.place)
    }

    /// Whether [`Levels::count`] would change anything.
    fn is_news(&self, label: &Label) -> bool {
        match self.find(label) {
            Some(place) => self.rare.iter().any(|rare| rare.place == place),
            None => self.has_room(),
        }
    }

    /// Takes in one row's level. In a column that looks like an identifier, a level has no name
    /// until it has become common.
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

    /// The labels that are the levels' real names.
    fn names(&self) -> impl Iterator<Item = &Label> + Clone {
        let is_name = |&(place, label): &(usize, &Label)| {
            let may_stand_in = matches!(label, Label::Text(text) if text.starts_with('('));
            !(may_stand_in
                && ["rare", "forgotten"].iter().any(|why| *label == placeholder(why, place)))
        };
        self.labels.iter().enumerate().filter(is_name).map(|(_, label)| label)
    }

    fn is_valid(&self) -> bool {
        self.labels.len() <= MAX_LEVELS
            && self.rare.is_sorted_by(|a, b| a.place < b.place)
            && self.rare.iter().all(|rare| rare.place < self.labels.len())
    }

    fn code(&self, label: &Label) -> f64 {
        self.find(label).map_or(OTHER, |place| place as f64)
    }

    fn has_room(&self) -> bool {
        self.labels.len() < MAX_LEVELS
    }
}

/// What is shown for a level that has no name.
fn placeholder(why: &str, place: usize) -> Label {
    format!("({why} {place})").into()
}

/// The levels of every column that has them.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Vocabulary(pub BTreeMap<usize, Levels>);

impl Vocabulary {
    pub(super) fn declared(categorical: &Categorical, features: &Columns) -> Result<Self> {
        let Categorical::Also(listed) = categorical else { return Ok(Self::default()) };
        let entry = |feature: &Feature| {
            let (count, place) = (
                features.count(),
                match feature {
                    Feature::Place(place) => *place,
                    Feature::Name(name) => features.find(name, "categorical_features")?,
                },
            );
            require!(place < count, "categorical_features must be below {count}, got {place}");
            Ok((place, Levels { is_declared: true, ..Levels::default() }))
        };
        listed.iter().map(entry).collect::<Result<_>>().map(Self)
    }

    pub(super) fn is_valid(&self, width: usize) -> bool {
        self.0.iter().all(|(&column, levels)| column < width && levels.is_valid())
    }

    /// Refuses training rows with text that may be meant as numbers. Returns the columns that
    /// these rows are the first to show to hold levels.
    pub(super) fn new_columns(
        &self,
        rows: Rows,
        seen: &Seen,
        features: &Columns,
    ) -> Result<Vec<(usize, Levels)>> {
        let mut new = Vec::new();
        for coded in rows.coded() {
            let (column, is_declared) = (coded.column, coded.is_declared);
            let known = self.0.get(&column);
            if known.is_none() && !(seen.is_empty(column) && rows.present(column).next().is_some())
            {
                continue;
            }
            let is_settled = |known: &Levels| {
                let is_known = |value| known.labels.contains(&label_of(rows, column, value));
                known.is_declared || rows.present(column).all(is_known)
            };
            if !is_declared && !known.is_some_and(is_settled) {
                let earlier: Vec<&Label> = known.into_iter().flat_map(Levels::names).collect();
                refuse_numbers(count_levels(rows, column), &earlier, || {
                    features.describe(column, "X")
                })?;
            }
            new.extend(
                known.is_none().then(|| (column, Levels { is_declared, ..Levels::default() })),
            );
        }
        Ok(new)
    }

    /// Keeps the commonest levels of a whole data set.
    pub(super) fn choose(&mut self, rows: Rows) {
        for (&column, levels) in &mut self.0 {
            let mut counts: Vec<_> = count_levels(rows, column).into_iter().collect();
            counts.sort_by_key(|entry| std::cmp::Reverse(entry.1));
            let rows = counts.iter().map(|entry| entry.1);
            let least_rows = match counts.len() > MAX_LEVELS {
                _ if is_identifier(rows.clone()) => usize::MAX,
                true if are_mostly_unique(rows) => COMMON_ROWS.into(),
                // Among many levels, one that occurs once is most likely an identifier.
                true => 2,
                false => 1,
            };
            levels.is_closed = least_rows > 1;
            counts.retain(|entry| entry.1 >= least_rows);
            levels.labels = counts.into_iter().take(MAX_LEVELS).map(|entry| entry.0).collect();
            levels.labels.sort();
        }
    }

    /// The levels of one row that are still rare, or are new and have room.
    pub(super) fn news(&self, row: Rows) -> Vec<(usize, Label)> {
        let new = |(&column, levels): (&usize, &Levels)| {
            let label = label_of(row, column, row.present(column).next()?);
            levels.is_news(&label).then(|| (column, label.into_owned()))
        };
        self.0.iter().filter_map(new).collect()
    }

    /// The rows' values as a model holds them. Text in a column of numbers is refused, as are
    /// numbers in a column of words.
    pub(super) fn translate<'a>(
        &self,
        rows: Rows<'a>,
        seen: &Seen,
        features: &Columns,
    ) -> Result<Cow<'a, [f64]>> {
        if self.0.is_empty() && rows.coded().is_empty() {
            return Ok(Cow::Borrowed(rows.values()));
        }
        check_free(size_of_val(rows.values()))?;
        let mut values = rows.values().to_vec();
        let uncoded = self.0.keys().copied().filter(|&column| rows.levels_of(column).is_none());
        for column in rows.coded().iter().map(|coded| coded.column).chain(uncoded) {
            let value_of = |label: &Label| match self.0.get(&column) {
                Some(levels) => {
                    Some(levels.code(label)).filter(|&code| code != OTHER || levels.could_be(label))
                }
                None if seen.is_empty(column) => Some(label.number().unwrap_or(f64::NAN)),
                None => label.number(),
            };
            // One row of a long batch still has all of the batch's levels.
            let coded = rows.levels_of(column).filter(|coded| coded.levels.len() < rows.count());
            let table: Option<Vec<_>> =
                coded.map(|coded| coded.levels.iter().map(value_of).collect());
            let cells = values[column..].iter_mut().step_by(rows.width()).enumerate();
            for (row, cell) in cells.filter(|(_, cell)| !cell.is_nan()) {
                require!(
                    cell.abs() < LARGEST_CODE || !self.0.contains_key(&column),
                    "{} has a code in row {row} that is too large to be exact as a number; convert the column to text",
                    features.describe(column, "X")
                );
                let value = table.as_ref().map_or_else(
                    || value_of(&label_of(rows, column, *cell)),
                    |table| table[*cell as usize],
                );
                *cell = value.ok_or_else(|| {
                    let (label, place) = (label_of(rows, column, *cell), features.describe(column, "X"));
                    Error::Invalid(match label.number() {
                        Some(_) => format!("{place} has the number {label} in row {row}, but it held text in training"),
                        None => format!("{place} has '{label}' in row {row}, which is not a number, but it held numbers in training"),
                    })
                })?;
            }
        }
        Ok(Cow::Owned(values))
    }
}

impl Levels {
    /// Whether an unknown label is a new level, and not a sign that the column has changed its type.
    fn could_be(&self, label: &Label) -> bool {
        let is_word = |known: &Label| known.spelled_number().is_none();
        label.number().is_none() || self.names().next().is_none() || !self.names().all(is_word)
    }
}

fn label_of(rows: Rows<'_>, column: usize, value: f64) -> Cow<'_, Label> {
    match rows.levels_of(column) {
        Some(coded) => Cow::Borrowed(&coded.levels[value as usize]),
        None => Cow::Owned(value.into()),
    }
}

fn count_levels(rows: Rows, column: usize) -> BTreeMap<Label, usize> {
    let mut counts = BTreeMap::new();
    let Some(coded) = rows.levels_of(column).filter(|coded| coded.levels.len() < rows.count())
    else {
        let labels = rows.present(column).map(|value| label_of(rows, column, value).into_owned());
        labels.for_each(|label| *counts.entry(label).or_default() += 1);
        return counts;
    };
    let mut by_code = vec![0; coded.levels.len()];
    rows.present(column).for_each(|code| by_code[code as usize] += 1);
    for (label, count) in coded.levels.iter().zip(by_code).filter(|entry| entry.1 > 0) {
        *counts.entry(label.clone()).or_default() += count;
    }
    counts
}

/// Whether nearly all of a fair number of rows have a level of their own.
pub(super) fn is_identifier(counts: impl Iterator<Item = usize> + Clone) -> bool {
    let rows: usize = counts.clone().sum();
    rows >= FEWEST_IDENTIFIERS && 10 * counts.filter(|&count| count == 1).count() > 9 * rows
}

/// Whether a fair number of levels have under two rows each, leaving aside how common a few are.
fn are_mostly_unique(counts: impl Iterator<Item = usize> + Clone) -> bool {
    let n_levels = counts.clone().count();
    let rows: usize = counts.map(|count| count.min(COMMON_ROWS.into())).sum();
    n_levels >= FEWEST_IDENTIFIERS && rows < 2 * n_levels
}

/// The number that a label spells, also as in "$48,000" or "12%".
fn quantity(label: &Label) -> Option<f64> {
    let bare = || Label::from(label.to_string().replace([',', '$', '€', '£', '%'], ""));
    label.spelled_number().or_else(|| bare().spelled_number())
}

/// A few whole numbers beside a word, such as 2, 4 and "more", are levels. Many numbers, or
/// fractions, or a rare word among them, are a quantity that was read as text.
fn refuse_numbers(
    mut counts: BTreeMap<Label, usize>,
    earlier: &[&Label],
    column: impl FnOnce() -> String,
) -> Result<()> {
    let n_cells: usize = counts.values().sum();
    earlier.iter().for_each(|&label| _ = counts.entry(label.clone()).or_default());
    let (numbers, words): (Vec<_>, Vec<_>) =
        counts.iter().partition(|entry| quantity(entry.0).is_some());
    let has_fractions =
        numbers.iter().any(|entry| quantity(entry.0).is_some_and(|n| n.fract() != 0.0));
    let word_cells: usize = words.iter().map(|entry| entry.1).sum();
    let is_quantity = numbers.len() >= (3 * words.len()).max(10)
        || (has_fractions && (words.is_empty() || numbers.len() > words.len().max(2)))
        || (earlier.is_empty() && word_cells > 0 && 10 * word_cells <= n_cells);
    if !is_quantity {
        return Ok(());
    }
    let found = match words.iter().max_by_key(|entry| entry.1) {
        Some((stray, _)) => {
            format!("is nearly all numbers, but has '{stray}', which is not a number")
        }
        None => format!("has numbers written as text, such as '{}'", numbers[0].0),
    };
    Err(Error::Invalid(format!(
        "{} {found}; convert the column to numbers, or list it in categorical_features",
        column()
    )))
}
