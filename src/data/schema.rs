//! The columns that a model takes, and what it answers with.

use serde::{Deserialize, Serialize};

use super::labels::Label;
use super::rows::Rows;
use crate::error::{Error, Result, require};
use crate::limits::{MAX_CLASSES, MAX_FEATURES};

/// The columns of a table. Make them from a count, as in `4.into()`, or from names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Columns {
    count: usize,
    names: Option<Vec<String>>,
}

impl From<usize> for Columns {
    fn from(count: usize) -> Self {
        Self { count, names: None }
    }
}

impl From<Vec<String>> for Columns {
    fn from(names: Vec<String>) -> Self {
        Self { count: names.len(), names: Some(names) }
    }
}

impl<const N: usize> From<[&str; N]> for Columns {
    fn from(names: [&str; N]) -> Self {
        Vec::from(names.map(String::from)).into()
    }
}

impl Columns {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Their names, if they have any.
    pub fn names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    /// These columns, and more.
    pub(crate) fn with(&self, more: &[String]) -> Result<Self> {
        let known = self.names().filter(|known| !more.iter().any(|name| known.contains(name)));
        let refusal = || Error::Invalid("new features need new names, beside named ones".into());
        let columns = Self::from([known.ok_or_else(refusal)?, more].concat());
        columns.check("features").map(|()| columns)
    }

    /// What to call a column of `table` in an error.
    pub(crate) fn describe(&self, column: usize, table: &str) -> String {
        match self.names().and_then(|names| names.get(column)) {
            Some(name) => format!("column {name:?} of {table}"),
            None => format!("column {column} of {table}"),
        }
    }

    /// The place of the column with this name.
    pub(crate) fn find(&self, name: &str, parameter: &str) -> Result<usize> {
        let place = self.names().and_then(|names| names.iter().position(|other| other == name));
        place.ok_or_else(|| {
            Error::Invalid(format!("{parameter} must name columns of X, and {name:?} is none"))
        })
    }

    /// Refuses rows of another width, with an infinity, or with a gap unless `may_miss`.
    pub(crate) fn check_rows(&self, rows: Rows, table: &str, may_miss: bool) -> Result<()> {
        let (values, width) = (rows.values(), rows.width());
        require!(
            width == self.count,
            "{table} has {width} columns, but the model expects {}",
            self.count
        );
        let is_bad = |value: &f64| value.is_infinite() | (value.is_nan() & !may_miss);
        // Without an early exit the test is vectorised.
        if !values.iter().fold(false, |any, value| any | is_bad(value)) {
            return Ok(());
        }
        let at = values.iter().position(is_bad).unwrap_or(0);
        let kind = if values[at].is_nan() { "a missing value (NaN)" } else { "infinity" };
        Err(Error::Invalid(format!(
            "{} has {kind} in row {}; replace it or drop the row first",
            self.describe(at % width, table),
            at / width
        )))
    }

    pub(crate) fn check(&self, what: &str) -> Result<()> {
        let count = self.count;
        require!(
            (1..=MAX_FEATURES).contains(&count),
            "a model has 1 to {MAX_FEATURES} {what}, got {count}"
        );
        require!(
            self.names().is_none_or(|names| names.len() == count),
            "each of the {what} needs a name"
        );
        Ok(())
    }
}

/// A classifier's classes. Inside the model, a class is its place among them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Classes {
    /// In rising order.
    pub labels: Vec<Label>,
    /// The numpy type that they came in, if they came from Python.
    pub dtype: Option<String>,
}

impl Classes {
    /// These classes and those of `labels`, if any is new.
    pub fn including(&self, labels: &[Label]) -> Option<Self> {
        let new = labels.iter().filter(|label| self.code(label).is_none());
        let mut labels: Vec<Label> = new.cloned().collect();
        if labels.is_empty() {
            return None;
        }
        labels.extend(self.labels.iter().cloned());
        labels.sort();
        labels.dedup();
        Some(Self { labels, dtype: None })
    }

    pub fn code(&self, label: &Label) -> Option<usize> {
        self.labels.binary_search(label).ok()
    }

    pub fn check(&self, max_categories: usize) -> Result<()> {
        let (labels, count) = (&self.labels, self.labels.len());
        require!(count <= MAX_CLASSES, "a model has 1 to {MAX_CLASSES} classes, got {count}");
        require!(
            count <= max_categories,
            "max_categories={max_categories} cannot hold {count} classes; each needs a category"
        );
        require!(labels.iter().all(Label::is_valid), "a label must be finite, and fit 64 bits");
        require!(labels.is_sorted_by(|a, b| a < b), "the classes must be in rising order");
        if let [first, .., last] = &labels[..] {
            let (one, other) = (first.family(), last.family());
            require!(one == other, "the labels mix {one} and {other}; keep to one type");
        }
        Ok(())
    }
}

/// What a model answers with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Clusters,
    Classes(Classes),
    Outputs {
        columns: Columns,
        /// Whether the one output came as a list, and not as a column.
        is_flat: bool,
    },
}

/// What training rows are to be mapped to.
#[derive(Clone, Copy, Debug)]
pub enum Targets<'a> {
    /// Nothing, for a clusterer.
    None,
    /// A label for each row, for a classifier.
    Labels(&'a [Label]),
    /// Real outputs for each row, for a regressor.
    Values(Rows<'a>),
}

/// [`Targets`], with each label as the place of a known class.
#[derive(Clone, Copy)]
pub(crate) enum CodedTargets<'a> {
    None,
    Classes(&'a [usize]),
    Values(Rows<'a>),
}

impl<'a> CodedTargets<'a> {
    /// A row's real outputs. Only a regressor's rows have any.
    pub fn values(self, row: usize) -> &'a [f64] {
        if let Self::Values(values) = self { values.get(row) } else { &[] }
    }
}
