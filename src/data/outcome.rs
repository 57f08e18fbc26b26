//! What a model learns to answer with: classes, real outputs or clusters.

use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeSet;

use super::columns::Columns;
use super::labels::Label;
use super::rows::Rows;
use crate::error::{Result, require};
use crate::limits::MAX_CLASSES;

/// A classifier's classes. Inside the model, a class is its place among them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Classes {
    /// In rising order.
    pub labels: Vec<Label>,
    /// The numpy type that they came in, if they came from Python.
    pub dtype: Option<String>,
}

/// Some labels, as a model is about to know them.
#[derive(Default)]
pub(crate) struct LabelCodes {
    /// Those that are new to it, in rising order.
    pub new: Vec<Label>,
    /// The place of each label, once the new ones have theirs.
    pub codes: Vec<usize>,
}

impl Classes {
    pub fn code(&self, label: &Label) -> Option<usize> {
        self.labels.binary_search(label).ok()
    }

    pub fn has_float_type(&self) -> bool {
        self.dtype.as_ref().is_some_and(|dtype| dtype.starts_with("float"))
    }

    /// Refuses labels that cannot join these classes. Its time does not grow with the old ones.
    pub fn code_labels(&self, labels: &[Label], max_categories: usize) -> Result<LabelCodes> {
        let mut new: Vec<Label> =
            labels.iter().filter(|label| self.code(label).is_none()).cloned().collect();
        new.sort();
        new.dedup();
        if let (Some(earlier), Some(later)) = (self.labels.first(), new.first()) {
            require!(
                earlier.family() == later.family(),
                "the labels are {}, such as {}, but the earlier ones were {}, such as {}; keep to one type",
                later.family(),
                json!(later),
                earlier.family(),
                json!(earlier)
            );
        }
        if !new.is_empty() {
            check_labels(&self.labels, &new, max_categories)?;
        }
        let place = |label: &Label| {
            [&self.labels, &new].map(|it| it.partition_point(|other| other < label))
        };
        let codes = labels.iter().map(|label| place(label).iter().sum()).collect();
        Ok(LabelCodes { new, codes })
    }

    /// Takes in [`LabelCodes::new`]. Returns the new places of the old classes, if any has moved.
    pub fn add(&mut self, mut new: Vec<Label>) -> Option<Vec<usize>> {
        new.first()?;
        if let Some((are_floats, are_integers)) = number_types(&self.labels, &new) {
            let still_fits = if self.has_float_type() { are_floats } else { are_integers };
            if !still_fits {
                self.dtype = are_floats.then(|| "float64".to_owned());
            }
        }
        let places: Vec<usize> =
            new.iter().map(|label| self.labels.partition_point(|old| old < label)).collect();
        if places.first().is_none_or(|&first| first == self.labels.len()) {
            self.labels.append(&mut new);
            return None;
        }
        let mut moved = Vec::with_capacity(self.labels.len());
        for (shift, &end) in places.iter().chain([&self.labels.len()]).enumerate() {
            moved.extend(moved.len() + shift..end + shift);
        }
        if let [place] = places[..] {
            self.labels.splice(place..place, new);
        } else {
            self.labels.append(&mut new);
            self.labels.sort();
        }
        Some(moved)
    }

    pub fn check(&self, max_categories: usize) -> Result<()> {
        check_labels(&[], &self.labels, max_categories)?;
        require!(self.labels.is_sorted_by(|a, b| a < b), "the classes must be in rising order");
        Ok(())
    }
}

/// Checks `new` labels beside `old` ones that have passed. Both are in rising order.
fn check_labels(old: &[Label], new: &[Label], max_categories: usize) -> Result<()> {
    let count = old.len() + new.len();
    require!(count <= MAX_CLASSES, "a model has 1 to {MAX_CLASSES} classes, got {count}");
    require!(
        count <= max_categories,
        "max_categories={max_categories} cannot hold {count} classes; each needs a category"
    );
    require!(new.iter().all(Label::is_valid), "a label must be finite, and fit 64 bits");
    if let [first, .., last] = new {
        let (one, other) = (first.family(), last.family());
        require!(one == other, "the labels mix {one} and {other}; keep to one type");
    }
    require!(
        number_types(old, new) != Some((false, false)),
        "the labels do not fit 64-bit integers; use strings"
    );
    Ok(())
}

/// Whether 64-bit floats could hold all the labels, and whether one type of integer could. That is
/// `None` unless some number is so large that it is in doubt.
fn number_types(old: &[Label], new: &[Label]) -> Option<(bool, bool)> {
    let mut ends = [old.first(), old.last(), new.first(), new.last()].into_iter().flatten();
    ends.find(|label| label.number().is_some_and(|number| number.abs() >= (1u64 << 53) as f64))?;
    let all = || old.iter().chain(new);
    let within = |least: i128, most: i128| {
        all().all(|label| matches!(label, Label::Integer(whole) if (least..=most).contains(whole)))
    };
    let are_floats =
        all().all(|label| label.number().is_some_and(|number| Label::from(number) == *label));
    Some((are_floats, within(i64::MIN.into(), i64::MAX.into()) || within(0, u64::MAX.into())))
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

impl Outcome {
    /// What a model answers with if it starts from these targets.
    pub fn of(targets: Targets) -> Self {
        match targets {
            Targets::None => Self::Clusters,
            Targets::Labels(labels) => {
                let distinct: BTreeSet<&Label> = labels.iter().collect();
                let labels = distinct.into_iter().cloned().collect();
                Self::Classes(Classes { labels, dtype: None })
            }
            Targets::Values(values) => {
                Self::Outputs { columns: values.width().into(), is_flat: values.width() == 1 }
            }
        }
    }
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

impl<'a> Targets<'a> {
    /// The same, with the [`LabelCodes::codes`] in place of labels.
    pub(crate) fn coded(self, codes: &'a [usize]) -> CodedTargets<'a> {
        match self {
            Self::Labels(_) => CodedTargets::Classes(codes),
            Self::Values(values) => CodedTargets::Values(values),
            Self::None => CodedTargets::None,
        }
    }
}

/// [`Targets`], with each label as the place of a known class.
#[derive(Clone, Copy)]
pub(crate) enum CodedTargets<'a> {
    None,
    Classes(&'a [usize]),
    Values(Rows<'a>),
}

impl<'a> CodedTargets<'a> {
    /// The real outputs of all the rows in turn.
    pub fn all_values(self) -> &'a [f64] {
        if let Self::Values(values) = self { values.values() } else { &[] }
    }

    /// A row's class. Only a classifier's rows have one.
    pub fn class(self, row: usize) -> Option<usize> {
        if let Self::Classes(classes) = self { Some(classes[row]) } else { None }
    }

    /// A row's real outputs. Only a regressor's rows have any.
    pub fn values(self, row: usize) -> &'a [f64] {
        if let Self::Values(values) = self { values.get(row) } else { &[] }
    }
}
