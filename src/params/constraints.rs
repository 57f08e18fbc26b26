//! The values that a parameter may take, and how to say so.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{Fields, Setting};
use crate::error::{Error, Result};
use crate::limits::MAX_COUNT;

pub(crate) struct Constraint<T> {
    expected: &'static str,
    admits: fn(&T) -> bool,
}

impl<T: Serialize + DeserializeOwned> Constraint<T> {
    pub const fn new(expected: &'static str, admits: fn(&T) -> bool) -> Self {
        Self { expected, admits }
    }

    /// A constraint that the type alone keeps.
    pub const fn any(expected: &'static str) -> Self {
        Self::new(expected, |_| true)
    }

    pub fn take(&self, name: &str, fields: &mut Fields, default: T) -> Result<T> {
        let Some(given) = fields.remove(name) else { return Ok(default) };
        T::deserialize(&given).ok().filter(self.admits).ok_or_else(|| self.refusal(name, given))
    }

    pub fn check(&self, name: &str, value: &T) -> Result<()> {
        if (self.admits)(value) {
            return Ok(());
        }
        Err(self.refusal(name, serde_json::to_value(value).unwrap_or_default()))
    }

    fn refusal(&self, name: &str, given: Value) -> Error {
        let given = if given.is_null() { "None".to_owned() } else { given.to_string() };
        Error::Invalid(format!("{name} must be {}, got {given:.200}", self.expected))
    }
}

/// Declares a range of numbers, and perhaps the same range with `"auto"`.
macro_rules! numbers {
    ($name:ident $(or $auto:ident)?: $range:expr, $expected:literal) => {
        pub(crate) const $name: Constraint<f64> = Constraint::new($expected, |value| $range.contains(value));
        $(pub(crate) const $auto: Constraint<Setting> =
            Constraint::new(concat!("\"auto\" or ", $expected), |setting| {
                setting.given().is_none_or(|value| $range.contains(&value))
            });)?
    };
}

numbers!(UNIT or AUTO_OR_UNIT: 0.0..=1.0, "a number from 0 to 1");
numbers!(FRACTION or AUTO_OR_FRACTION: 1e-30..=1.0, "a number above 0 and at most 1");
numbers!(POSITIVE or AUTO_OR_POSITIVE: 1e-30..=1e30, "a number from 1e-30 to 1e30");
numbers!(NON_NEGATIVE or AUTO_OR_NON_NEGATIVE: 0.0..=1e30, "a number from 0 to 1e30");
numbers!(AT_LEAST_ONE: 1.0..=1e30, "a number from 1 to 1e30");

pub(crate) const FLAG: Constraint<bool> = Constraint::any("True or False");
pub(crate) const COUNT: Constraint<usize> =
    Constraint::new("an integer of at least 1", |count| (1..=MAX_COUNT).contains(count));
pub(crate) const LIMIT: Constraint<Option<usize>> =
    Constraint::new("None or an integer of at least 1", |limit| limit.iter().all(COUNT.admits));
