//! Rows that may hold text.

use std::collections::BTreeMap;

use super::labels::Label;
use super::rows::{CodedColumn, Rows};
use crate::error::Result;

/// Rows of numbers, text and missing values. A column with any text in it holds levels.
#[derive(Clone, Debug)]
pub struct Table {
    values: Vec<f64>,
    width: usize,
    coded: Vec<CodedColumn>,
}

impl Table {
    /// A table of `cells`, row after row. `None` is a missing value.
    pub fn new(cells: &[Option<Label>], width: usize) -> Result<Self> {
        let number =
            |cell: &Option<Label>| cell.as_ref().and_then(Label::number).unwrap_or(f64::NAN);
        let (mut values, mut coded): (Vec<f64>, _) =
            (cells.iter().map(number).collect(), Vec::new());
        Rows::new(&values, width)?;
        for column in 0..width {
            let present = cells.iter().enumerate().skip(column).step_by(width);
            let present = present.filter_map(|(at, cell)| Some((at, cell.as_ref()?)));
            if present.clone().all(|(_, label)| label.number().is_some()) {
                continue;
            }
            let (mut codes, mut levels) = (BTreeMap::new(), Vec::new());
            for (at, label) in present {
                values[at] = *codes.entry(label).or_insert_with(|| {
                    levels.push(label.clone());
                    (levels.len() - 1) as f64
                });
            }
            coded.push(CodedColumn { column, levels, is_declared: false });
        }
        Ok(Self { values, width, coded })
    }

    /// Its rows, as a model takes them.
    pub fn rows(&self) -> Result<Rows<'_>> {
        Rows::new(&self.values, self.width)?.with_levels(&self.coded)
    }
}
