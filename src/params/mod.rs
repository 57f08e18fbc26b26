//! How a struct of parameters is declared: each field with its default, its constraint, and whether
//! it may change on a stream.

pub(crate) mod constraints;
pub(crate) mod options;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Error, Result};

/// Parameters as they come from Python or from a file.
pub(crate) type Fields = Map<String, Value>;

/// A number that the model can also choose for itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Setting {
    /// The model chooses.
    #[serde(rename = "auto")]
    Auto,
    /// The user has chosen.
    #[serde(untagged)]
    Given(f64),
}

impl Setting {
    pub(crate) fn given(self) -> Option<f64> {
        match self {
            Self::Auto => None,
            Self::Given(value) => Some(value),
        }
    }
}

/// What [`parameters!`] writes for a struct.
pub(crate) trait Parameters {
    /// Takes its own fields out of `fields`. Those that are absent get their defaults.
    fn take(fields: &mut Fields) -> Result<Self>
    where
        Self: Sized + Default,
    {
        Self::default().updated(fields)
    }

    /// The same, with its own values for those that are absent.
    fn updated(self, fields: &mut Fields) -> Result<Self>
    where
        Self: Sized;

    fn to_fields(&self) -> Fields;

    fn check(&self) -> Result<()>;

    /// A field that differs in `new`, and that may not change once a model has learned.
    fn fixed_change(&self, new: &Self) -> Option<&'static str>
    where
        Self: Sized;
}

/// Refuses the fields that no struct has taken.
pub(crate) fn refuse_rest(kind: &str, fields: &Fields) -> Result<()> {
    match fields.keys().next() {
        Some(name) => Err(Error::Invalid(format!("{kind} has no parameter {name}"))),
        None => Ok(()),
    }
}

/// Declares a struct of parameters. A field is `fixed name: Type = default, CONSTRAINT;`, with
/// `adjustable` in place of `fixed` if the learned categories keep their meaning when it changes.
macro_rules! parameters {
    (
        $(#[$struct_doc:meta])*
        pub struct $name:ident {
            $($(#[$doc:meta])* $change:ident $field:ident: $type:ty = $default:expr, $constraint:expr;)+
        }
    ) => {
        $(#[$struct_doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name {
            $(
                $(#[$doc])*
                #[doc = concat!("Default: `", stringify!($default), "`; ", stringify!($change), ".")]
                pub $field: $type,
            )+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        impl $crate::params::Parameters for $name {
            fn updated(self, fields: &mut $crate::params::Fields) -> $crate::error::Result<Self> {
                Ok(Self { $($field: $constraint.take(stringify!($field), fields, self.$field)?,)+ })
            }

            fn to_fields(&self) -> $crate::params::Fields {
                [$((stringify!($field).to_owned(), serde_json::json!(self.$field)),)+].into_iter().collect()
            }

            fn check(&self) -> $crate::error::Result<()> {
                $($constraint.check(stringify!($field), &self.$field)?;)+
                Ok(())
            }

            fn fixed_change(&self, new: &Self) -> Option<&'static str> {
                $(if $crate::params::is_fixed!($change) && self.$field != new.$field {
                    return Some(stringify!($field));
                })+
                None
            }
        }
    };
}

macro_rules! is_fixed {
    (fixed) => {
        true
    };
    (adjustable) => {
        false
    };
}

pub(crate) use {is_fixed, parameters};
