//! Rows that may hold text.

use std::collections::BTreeMap;

use super::format::Format;
use super::labels::Label;
use super::rows::{CodedColumn, ColumnTypes, LevelKind, Rows};
use crate::error::{Error, Result};

/// Rows of numbers, text and missing values. A column with any text in it holds levels, unless
/// that is all dates, times or durations in ISO 8601.
#[derive(Clone, Debug)]
pub struct Table {
    values: Vec<f64>,
    width: usize,
    types: ColumnTypes,
}

impl Table {
    /// A table of `cells`, row after row. `None` is a missing value.
    pub fn new(cells: &[Option<Label>], width: usize) -> Result<Self> {
        let number =
            |cell: &Option<Label>| cell.as_ref().and_then(Label::number).unwrap_or(f64::NAN);
        let mut values: Vec<f64> = cells.iter().map(number).collect();
        Rows::new(&values, width)?;
        let mut types = ColumnTypes::default();
        for column in 0..width {
            let present = cells.iter().enumerate().skip(column).step_by(width);
            let present = present.filter_map(|(at, cell)| Some((at, cell.as_ref()?)));
            if present.clone().all(|(_, label)| matches!(label, Label::Bool(_))) {
                types.formats.push((column, Format::Boolean));
            }
            if present.clone().all(|(_, label)| label.number().is_some()) {
                continue;
            }
            let mut codes = BTreeMap::new();
            let mut levels = Vec::new();
            for (at, label) in present {
                values[at] = *codes.entry(label).or_insert_with(|| {
                    levels.push(label.clone());
                    (levels.len() - 1) as f64
                });
            }
            types.coded.push(CodedColumn { column, levels, kind: LevelKind::Text });
        }
        Ok(Self { values, width, types })
    }

    /// The same table, in which a `column` of text has these `levels`, from lowest to highest.
    pub fn with_order(mut self, column: usize, levels: Vec<Label>) -> Result<Self> {
        let Some(coded) = self.types.coded.iter_mut().find(|coded| coded.column == column) else {
            return Err(Error::Invalid(format!("column {column} has no text to put in order")));
        };
        for value in self.values[column..].iter_mut().step_by(self.width).filter(|it| !it.is_nan())
        {
            let label = &coded.levels[*value as usize];
            let Some(place) = levels.iter().position(|level| level == label) else {
                return Err(Error::Invalid(format!(
                    "the order of column {column} lacks '{label}'"
                )));
            };
            *value = place as f64;
        }
        *coded = CodedColumn { column, levels, kind: LevelKind::Ordered };
        Ok(self)
    }

    /// Its rows, as a model takes them.
    pub fn rows(&self) -> Result<Rows<'_>> {
        Rows::new(&self.values, self.width)?.with_types(&self.types)
    }
}
