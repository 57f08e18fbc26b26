//! Named parameters, checked as they are read.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::ops::RangeInclusive;

use crate::error::{Error, Result};
use crate::limits::MAX_COUNT;

/// The numbers that a parameter may take, and how to say so.
pub(crate) struct Interval(RangeInclusive<f64>, &'static str);

pub(crate) const UNIT: Interval = Interval(0.0..=1.0, "a number from 0 to 1");
pub(crate) const FRACTION: Interval = Interval(1e-30..=1.0, "a number above 0 and at most 1");
pub(crate) const POSITIVE: Interval = Interval(1e-30..=1e30, "a number from 1e-30 to 1e30");
pub(crate) const NON_NEGATIVE: Interval = Interval(0.0..=1e30, "a number from 0 to 1e30");
pub(crate) const AT_LEAST_ONE: Interval = Interval(1.0..=1e30, "a number from 1 to 1e30");
pub(crate) const VOLUME: Interval = Interval(1e-300..=1e300, "a number from 1e-300 to 1e300");

/// A model's parameters, under the names that the Python estimators use.
///
/// Every parameter of the model must be present: the defaults belong to the estimators.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Params(Map<String, Value>);

impl Params {
    /// Parses a JSON object.
    pub fn from_json(text: &str) -> Result<Self> {
        serde_json::from_str(text).map_err(|error| Error::Invalid(format!("parameters: {error}")))
    }

    /// The JSON object.
    pub fn to_json(&self) -> String {
        Value::Object(self.0.clone()).to_string()
    }

    /// Reads `name` with `parse`, or says that it must be `expected`.
    pub(crate) fn read<T>(
        &self,
        name: &str,
        expected: &str,
        parse: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<T> {
        let value = self.0.get(name);
        value.and_then(parse).ok_or_else(|| {
            let given = match value {
                None => "nothing".to_owned(),
                Some(Value::Null) => "None".to_owned(),
                Some(value) => value.to_string(),
            };
            Error::Invalid(format!("{name} must be {expected}, got {given}"))
        })
    }

    pub(crate) fn number(&self, name: &str, interval: Interval) -> Result<f64> {
        self.read(name, interval.1, |value| interval.parse(value))
    }

    pub(crate) fn number_or_auto(&self, name: &str, interval: Interval) -> Result<Option<f64>> {
        let expected = format!("\"auto\" or {}", interval.1);
        self.read(name, &expected, |value| unless(value == "auto", interval.parse(value)))
    }

    pub(crate) fn number_or_none(&self, name: &str, interval: Interval) -> Result<Option<f64>> {
        let expected = format!("None or {}", interval.1);
        self.read(name, &expected, |value| unless(value.is_null(), interval.parse(value)))
    }

    pub(crate) fn integer(&self, name: &str, range: RangeInclusive<usize>) -> Result<usize> {
        let expected = match range.clone().into_inner() {
            (least, MAX_COUNT) => format!("an integer of at least {least}"),
            (least, most) => format!("an integer from {least} to {most}"),
        };
        self.read(name, &expected, |value| integer_in(value, range))
    }

    pub(crate) fn count(&self, name: &str) -> Result<usize> {
        self.integer(name, 1..=MAX_COUNT)
    }

    /// A positive integer, where `None` means no limit and reads as `usize::MAX`.
    pub(crate) fn limit(&self, name: &str) -> Result<usize> {
        self.read(name, "None or an integer of at least 1", |value| match value {
            Value::Null => Some(usize::MAX),
            _ => integer_in(value, 1..=MAX_COUNT),
        })
    }

    pub(crate) fn choice<T: Copy>(&self, name: &str, options: &[(&str, T)]) -> Result<T> {
        let words: Vec<&str> = options.iter().map(|option| option.0).collect();
        self.read(name, &format!("one of {words:?}"), |value| {
            options.iter().find(|option| value == option.0).map(|option| option.1)
        })
    }
}

impl Interval {
    fn parse(&self, value: &Value) -> Option<f64> {
        value.as_f64().filter(|number| self.0.contains(number))
    }
}

pub(crate) fn integer_in(value: &Value, range: RangeInclusive<usize>) -> Option<usize> {
    usize::try_from(value.as_u64()?).ok().filter(|n| range.contains(n))
}

/// Parses to `None` when the keyword was given, and otherwise to the value.
pub(crate) fn unless<T>(is_keyword: bool, parsed: Option<T>) -> Option<Option<T>> {
    if is_keyword { Some(None) } else { parsed.map(Some) }
}
