//! The names of classes and of levels.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::cmp::Ordering;
use std::fmt;

/// The name of a class, or a level of a column. Make one with `From`, as in `Label::from("cat")` or `3.into()`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub enum Label {
    /// True or false.
    Bool(bool),
    /// A whole number that fits an `i64` or a `u64`.
    Integer(i128),
    /// Any other finite number.
    Real(f64),
    /// A word.
    Text(String),
}

impl Label {
    /// What it is, in words. The classes of one model are all of one family.
    pub(crate) fn family(&self) -> &'static str {
        match self {
            Self::Bool(_) => "booleans",
            Self::Integer(_) | Self::Real(_) => "numbers",
            Self::Text(_) => "strings",
        }
    }

    /// Its value, unless it is text.
    pub(crate) fn number(&self) -> Option<f64> {
        match *self {
            Self::Bool(truth) => Some(truth.into()),
            Self::Integer(whole) => Some(whole as f64),
            Self::Real(real) => Some(real),
            Self::Text(_) => None,
        }
    }

    /// Its value, or that of the number that it spells.
    pub(crate) fn spelled_number(&self) -> Option<f64> {
        let Self::Text(text) = self else { return self.number() };
        text.trim().parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// Whether it is text with nothing but spaces, which is a missing value in a table.
    pub(crate) fn is_blank(&self) -> bool {
        matches!(self, Self::Text(text) if text.trim().is_empty())
    }

    /// Whether a file can hold it.
    pub(crate) fn is_valid(&self) -> bool {
        match *self {
            Self::Integer(whole) => (i64::MIN.into()..=u64::MAX.into()).contains(&whole),
            Self::Real(real) => real.is_finite(),
            _ => true,
        }
    }
}

impl Ord for Label {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Integer(a), Self::Integer(b)) => a.cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Real(a), Self::Real(b)) => a.total_cmp(b),
            (&Self::Integer(a), &Self::Real(b)) => {
                (a as f64).total_cmp(&b).then(a.cmp(&(b as i128)))
            }
            (Self::Real(_), Self::Integer(_)) => other.cmp(self).reverse(),
            _ => self.family().cmp(other.family()),
        }
    }
}

impl PartialOrd for Label {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Label {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Label {}

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(formatter),
            Self::Integer(value) => value.fmt(formatter),
            Self::Real(value) => value.fmt(formatter),
            Self::Text(value) => value.fmt(formatter),
        }
    }
}

macro_rules! label_from {
    ($($variant:ident: $($type:ty),+;)+) => {$($(
        impl From<$type> for Label {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )+)+};
}
label_from! { Bool: bool; Integer: i32, i64, u32, u64; Text: &str, String; }

impl From<f64> for Label {
    fn from(value: f64) -> Self {
        let whole = Self::Integer(value as i128);
        if value.fract() == 0.0 && whole.is_valid() { whole } else { Self::Real(value) }
    }
}

impl TryFrom<Value> for Label {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::Bool(truth) => Ok(truth.into()),
            Value::String(text) => Ok(text.into()),
            Value::Number(number) => Ok(match number.as_i128() {
                Some(whole) => Self::Integer(whole),
                None => number.as_f64().unwrap_or_default().into(),
            }),
            other => Err(format!("{other} is not a label")),
        }
    }
}

impl From<Label> for Value {
    fn from(label: Label) -> Self {
        match label {
            Label::Bool(truth) => truth.into(),
            Label::Integer(whole) => serde_json::Number::from_i128(whole).into(),
            Label::Real(real) => real.into(),
            Label::Text(text) => text.into(),
        }
    }
}
