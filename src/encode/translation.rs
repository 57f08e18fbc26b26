//! From a batch's own codes for its levels to the model's.
//!
//! In a translated row, a column of levels has the place of a named level, a codeword, [`OTHER`],
//! or NaN.
//!
//! [`OTHER`]: super::levels::OTHER

use std::borrow::Cow;

use super::Encoder;
use super::column::Column;
use super::levels::{LevelCounts, find_level};
use crate::data::{columns::Columns, format::Format, labels::Label, rows::Rows};
use crate::error::{Error, Result, require};
use crate::numeric::widened;
use crate::support::memory::check_free;

/// From here on, floats skip whole numbers.
const LARGEST_CODE: f64 = (1u64 << 53) as f64;

impl Encoder {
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
        let mut values = Cow::Borrowed(rows.values());
        for column in 0..rows.width() {
            let has_labels = match &self.columns[column] {
                Column::Levels(_) => true,
                Column::Numbers(numbers) => matches!(numbers.format, Format::Ordered(_)),
            };
            if !(has_labels || rows.levels_of(column).is_some()) {
                self.check_format(rows, column, features)?;
                continue;
            }
            if let Cow::Borrowed(_) = values {
                check_free(size_of_val(rows.values()))?;
            }
            self.translate_column(rows, column, features, is_learned, values.to_mut())?;
        }
        if self.timestamps.is_empty() {
            return Ok(values);
        }
        check_free(rows.count() * self.width() * size_of::<f64>())?;
        let mut values =
            widened(&values, rows.width(), &vec![f64::NAN; self.width() - rows.width()]);
        for row in values.chunks_exact_mut(self.width()) {
            self.fill_parts(row);
        }
        Ok(Cow::Owned(values))
    }

    /// Refuses numbers where there were dates, and the like, since their unit is unknown.
    #[inline]
    fn check_format(&self, rows: Rows, column: usize, features: &Columns) -> Result<()> {
        let (known, given) = (self.format(column), rows.format_of(column));
        require!(
            !(known.is_temporal() || given.is_temporal())
                || known == given
                || self.ranges.is_empty(column)
                || rows.present(column).next().is_none(),
            "{} has {}, but it held {} in training",
            features.describe(column, "X"),
            given.plural(),
            known.plural()
        );
        Ok(())
    }

    fn translate_label(&self, column: usize, label: &Label, is_learned: bool) -> Option<f64> {
        let format = match &self.columns[column] {
            Column::Levels(levels) => return levels.translate(label, is_learned),
            Column::Numbers(numbers) => &numbers.format,
        };
        let number = match format {
            Format::Plain | Format::Boolean => label.number(),
            Format::Ordered(levels) => find_level(levels, label).map(|place| place as f64),
            _ => Format::parse(label).filter(|(own, _)| own == format).map(|(_, seconds)| seconds),
        };
        let is_untyped = *format == Format::Plain && self.ranges.is_empty(column);
        number.or((label.is_blank() || is_untyped).then_some(f64::NAN))
    }

    fn translate_column(
        &self,
        rows: Rows,
        column: usize,
        features: &Columns,
        is_learned: bool,
        values: &mut [f64],
    ) -> Result<()> {
        let translate = |label: &Label| self.translate_label(column, label, is_learned);
        let by_code: Option<Vec<_>> =
            few_levels(rows, column).map(|levels| levels.iter().map(translate).collect());
        let cells = values[column..].iter_mut().step_by(rows.width()).enumerate();
        for (row, cell) in cells.filter(|(_, cell)| !cell.is_nan()) {
            require!(
                cell.abs() < LARGEST_CODE,
                "{} has a code in row {row} that is too large to be exact as a number; convert the column to text",
                features.describe(column, "X")
            );
            let translated = match &by_code {
                Some(by_code) => by_code[*cell as usize],
                None => translate(&label_of(rows, column, *cell)),
            };
            let Some(translated) = translated else {
                let fault = self.why_untranslated(column, &label_of(rows, column, *cell), row);
                return Err(Error::Invalid(format!("{} {fault}", features.describe(column, "X"))));
            };
            *cell = translated;
        }
        Ok(())
    }

    fn why_untranslated(&self, column: usize, label: &Label, row: usize) -> String {
        match self.columns[column].numbers().map(|numbers| &numbers.format) {
            None => format!("has the number {label} in row {row}, but it held text in training"),
            Some(Format::Plain | Format::Boolean) => format!(
                "has '{label}' in row {row}, which is not a number, but it held numbers in training"
            ),
            Some(Format::Ordered(_)) => format!(
                "has '{label}' in row {row}, which has no place among its ordered levels; \
                 train on a categorical that lists them all"
            ),
            Some(format) => {
                format!("has '{label}' in row {row}, but it held {} in training", format.plural())
            }
        }
    }
}

/// What a cell of an untranslated row holds.
pub(super) fn label_of(rows: Rows<'_>, column: usize, value: f64) -> Cow<'_, Label> {
    match rows.levels_of(column) {
        Some(coded) => Cow::Borrowed(&coded.levels[value as usize]),
        None => Cow::Owned(rows.format_of(column).label(value)),
    }
}

/// The batch's levels of a column, if going over them is quicker than going over the rows. One row
/// of a long batch still has all of the batch's levels.
fn few_levels(rows: Rows<'_>, column: usize) -> Option<&[Label]> {
    let levels = &rows.levels_of(column)?.levels;
    (levels.len() < rows.count()).then_some(levels)
}

/// Blank text is missing, and is left out.
pub(super) fn count_levels(rows: Rows, column: usize) -> LevelCounts {
    let mut counts = LevelCounts::new();
    let mut add = |label: &Label, count: usize| {
        if count > 0 && !label.is_blank() {
            *counts.entry(label.clone()).or_default() += count;
        }
    };
    let Some(levels) = few_levels(rows, column) else {
        for value in rows.present(column) {
            add(&label_of(rows, column, value), 1);
        }
        return counts;
    };
    let mut by_code = vec![0; levels.len()];
    for code in rows.present(column) {
        by_code[code as usize] += 1;
    }
    for (label, count) in levels.iter().zip(by_code) {
        add(label, count);
    }
    counts
}
