//! The columns that a model takes.

use serde::{Deserialize, Serialize};

use super::rows::Rows;
use crate::error::{Error, Result, require};
use crate::limits::MAX_FEATURES;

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

    /// Refuses rows of another width, with an infinity, or with a missing value unless `may_miss`.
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
