//! From a batch's own codes for its levels to the model's.
//!
//! In a translated row, a column of levels has the place of a named level, a codeword, [`OTHER`],
//! or NaN.
//!
//! [`OTHER`]: super::levels::OTHER

use std::borrow::Cow;

use super::Encoder;
use super::column::Column;
use super::levels::{LevelCounts, Levels};
use super::numeric_text::refuse_quantity;
use crate::data::rows::{CodedColumn, Rows};
use crate::data::{columns::Columns, labels::Label};
use crate::error::{Error, Result, require};
use crate::support::memory::check_free;

/// From here on, floats skip whole numbers.
const LARGEST_CODE: f64 = (1u64 << 53) as f64;

impl Encoder {
    /// An encoder that knows which columns these training rows show to hold levels. Text that may
    /// be meant as numbers is refused.
    pub fn with_level_columns(&self, rows: Rows, features: &Columns) -> Result<Cow<'_, Self>> {
        let mut encoder = Cow::Borrowed(self);
        for &CodedColumn { column, is_declared, .. } in rows.coded() {
            let describe = || features.describe(column, "X");
            match &self.columns[column] {
                Column::Levels(levels) => {
                    let is_known = |value| levels.labels().contains(&label_of(rows, column, value));
                    if !(is_declared || levels.is_declared() || rows.present(column).all(is_known))
                    {
                        let earlier: Vec<&Label> = levels.names().collect();
                        refuse_quantity(count_levels(rows, column), &earlier, describe)?;
                    }
                }
                Column::Numbers(_) => {
                    if !self.ranges.is_empty(column) || rows.present(column).next().is_none() {
                        continue;
                    }
                    if !is_declared {
                        refuse_quantity(count_levels(rows, column), &[], describe)?;
                    }
                    *encoder.to_mut().column_mut(column) = Column::Levels(Levels::new(is_declared));
                }
            }
        }
        Ok(encoder)
    }

    /// Keeps the commonest levels of a whole table.
    pub fn choose_levels(&mut self, rows: Rows) {
        for column in 0..self.width() {
            if let Some(levels) = self.column_mut(column).levels_mut() {
                levels.choose(count_levels(rows, column));
            }
        }
    }

    /// The rows' values as the model holds them. Text in a column of numbers is refused, as are
    /// numbers in a column of words.
    pub fn translate<'a>(&self, rows: Rows<'a>, features: &Columns) -> Result<Cow<'a, [f64]>> {
        self.translate_rows(rows, features, false)
    }

    /// The same for rows of a stream that are about to be learned, in which no level is unknown.
    pub fn translate_for_stream<'a>(
        &self,
        rows: Rows<'a>,
        features: &Columns,
    ) -> Result<Cow<'a, [f64]>> {
        self.translate_rows(rows, features, true)
    }

    fn translate_rows<'a>(
        &self,
        rows: Rows<'a>,
        features: &Columns,
        is_learned: bool,
    ) -> Result<Cow<'a, [f64]>> {
        let is_uncoded = |&column: &usize| {
            self.columns[column].levels().is_some() && rows.levels_of(column).is_none()
        };
        let coded = rows.coded().iter().map(|coded| coded.column);
        let mut columns = coded.chain((0..self.width()).filter(is_uncoded)).peekable();
        if columns.peek().is_none() {
            return Ok(Cow::Borrowed(rows.values()));
        }
        check_free(size_of_val(rows.values()))?;
        let mut values = rows.values().to_vec();
        for column in columns {
            self.translate_column(rows, column, features, is_learned, &mut values)?;
        }
        Ok(Cow::Owned(values))
    }

    fn translate_column(
        &self,
        rows: Rows,
        column: usize,
        features: &Columns,
        is_learned: bool,
        values: &mut [f64],
    ) -> Result<()> {
        let translate = |label: &Label| match &self.columns[column] {
            Column::Levels(levels) => levels.translate(label, is_learned),
            Column::Numbers(_) if self.ranges.is_empty(column) => label.number().or(Some(f64::NAN)),
            Column::Numbers(_) => label.number(),
        };
        let by_code: Option<Vec<_>> =
            few_levels(rows, column).map(|levels| levels.iter().map(translate).collect());
        let holds_levels = self.columns[column].levels().is_some();
        let cells = values[column..].iter_mut().step_by(rows.width()).enumerate();
        for (row, cell) in cells.filter(|(_, cell)| !cell.is_nan()) {
            require!(
                cell.abs() < LARGEST_CODE || !holds_levels,
                "{} has a code in row {row} that is too large to be exact as a number; convert the column to text",
                features.describe(column, "X")
            );
            let translated = match &by_code {
                Some(by_code) => by_code[*cell as usize],
                None => translate(&label_of(rows, column, *cell)),
            };
            let Some(translated) = translated else {
                let label = label_of(rows, column, *cell);
                return Err(wrong_type(&label, &features.describe(column, "X"), row));
            };
            *cell = translated;
        }
        Ok(())
    }
}

fn wrong_type(label: &Label, column: &str, row: usize) -> Error {
    Error::Invalid(match label.number() {
        Some(_) => {
            format!("{column} has the number {label} in row {row}, but it held text in training")
        }
        None => format!(
            "{column} has '{label}' in row {row}, which is not a number, but it held numbers in training"
        ),
    })
}

/// What a cell of an untranslated row holds.
pub(super) fn label_of(rows: Rows<'_>, column: usize, value: f64) -> Cow<'_, Label> {
    match rows.levels_of(column) {
        Some(coded) => Cow::Borrowed(&coded.levels[value as usize]),
        None => Cow::Owned(value.into()),
    }
}

/// The batch's levels of a column, if going over them is quicker than going over the rows. One row
/// of a long batch still has all of the batch's levels.
fn few_levels(rows: Rows<'_>, column: usize) -> Option<&[Label]> {
    let levels = &rows.levels_of(column)?.levels;
    (levels.len() < rows.count()).then_some(levels)
}

fn count_levels(rows: Rows, column: usize) -> LevelCounts {
    let mut counts = LevelCounts::new();
    let Some(levels) = few_levels(rows, column) else {
        for value in rows.present(column) {
            *counts.entry(label_of(rows, column, value).into_owned()).or_default() += 1;
        }
        return counts;
    };
    let mut by_code = vec![0; levels.len()];
    for code in rows.present(column) {
        by_code[code as usize] += 1;
    }
    for (label, count) in levels.iter().zip(by_code).filter(|&(_, count)| count > 0) {
        *counts.entry(label.clone()).or_default() += count;
    }
    counts
}
