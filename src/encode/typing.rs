//! Telling from a column's first values which type it has.

use std::borrow::Cow;

use super::Encoder;
use super::column::Column;
use super::levels::{LevelCounts, Levels};
use super::numeric_text::refuse_quantity;
use super::translation::{count_levels, label_of};
use crate::data::rows::{CodedColumn, LevelKind, Rows};
use crate::data::{columns::Columns, format::Format, labels::Label};
use crate::error::{Error, Result};

/// Text is meant as dates, if at most one distinct value in so many is none.
const VALUES_PER_STRAY: usize = 10;

impl Encoder {
    /// An encoder in which each column that these training rows are the first to fill has its type.
    /// Text that may be meant as numbers or as dates is refused.
    pub fn with_column_types(&self, rows: Rows, features: &Columns) -> Result<Cow<'_, Self>> {
        let mut encoder = Cow::Borrowed(self);
        let is_untyped = |column: usize| {
            self.columns[column].numbers().is_some()
                && self.ranges.is_empty(column)
                && rows.present(column).next().is_some()
        };
        for (column, format) in &rows.types().formats {
            if is_untyped(*column) {
                encoder.to_mut().set_format(*column, format.clone());
            }
        }
        for coded in &rows.types().coded {
            let describe = || features.describe(coded.column, "X");
            if let Column::Levels(levels) = &self.columns[coded.column] {
                check_later_levels(rows, coded, levels, describe)?;
            } else if is_untyped(coded.column) {
                match format_of_levels(rows, coded, describe)? {
                    Some(format) => encoder.to_mut().set_format(coded.column, format),
                    None => {
                        let levels = Levels::new(coded.kind == LevelKind::Declared);
                        *encoder.to_mut().column_mut(coded.column) = Column::Levels(levels);
                    }
                }
            }
        }
        Ok(encoder)
    }

    fn set_format(&mut self, column: usize, format: Format) {
        if format == Format::Timestamp && !self.is_linear() && !self.timestamps.contains(&column) {
            self.add_parts_of(column);
        }
        if let Some(numbers) = self.column_mut(column).numbers_mut() {
            numbers.format = format;
        }
    }

    /// Keeps the commonest levels of a whole table.
    pub fn choose_levels(&mut self, rows: Rows) {
        for column in 0..self.n_features() {
            if let Some(levels) = self.column_mut(column).levels_mut() {
                levels.choose(count_levels(rows, column));
            }
        }
    }
}

/// The format of the numbers that a batch's levels stand for. `None` if they are just levels.
fn format_of_levels(
    rows: Rows,
    coded: &CodedColumn,
    column: impl Fn() -> String,
) -> Result<Option<Format>> {
    match coded.kind {
        LevelKind::Declared => return Ok(None),
        LevelKind::Ordered => return Ok(Some(Format::Ordered(coded.levels.clone()))),
        LevelKind::Text => {}
    }
    let counts = count_levels(rows, coded.column);
    // Its only text is blank.
    if counts.keys().all(|label| label.number().is_some()) {
        return Ok(Some(Format::Plain));
    }
    if let Some(format) = temporal_format(&counts, &column)? {
        return Ok(Some(format));
    }
    refuse_quantity(counts, &[], column)?;
    Ok(None)
}

fn temporal_format(counts: &LevelCounts, column: impl Fn() -> String) -> Result<Option<Format>> {
    let Some((format, _)) = counts.keys().find_map(Format::parse) else { return Ok(None) };
    let is_stray = |label: &&Label| Format::parse(label).is_none_or(|(own, _)| own != format);
    let strays: Vec<&Label> = counts.keys().filter(is_stray).collect();
    match strays.first() {
        None => Ok(Some(format)),
        Some(stray) if VALUES_PER_STRAY * strays.len() <= counts.len() => {
            Err(Error::Invalid(format!(
                "{} is nearly all {}, but has '{stray}', which is none; \
             replace it, or list the column in categorical_features",
                column(),
                format.plural()
            )))
        }
        Some(_) => Ok(None),
    }
}

/// Refuses new levels that make a column look like a quantity.
fn check_later_levels(
    rows: Rows,
    coded: &CodedColumn,
    levels: &Levels,
    column: impl Fn() -> String,
) -> Result<()> {
    let is_known = |value| levels.labels().contains(&label_of(rows, coded.column, value));
    if coded.kind != LevelKind::Text
        || levels.is_declared()
        || rows.present(coded.column).all(is_known)
    {
        return Ok(());
    }
    let earlier: Vec<&Label> = levels.names().collect();
    refuse_quantity(count_levels(rows, coded.column), &earlier, column)
}
