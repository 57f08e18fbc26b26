//! The columns as modules read them: in 16 bits, column by column.

use crate::data::rows::Rows;
use crate::encode::Encoder;
use crate::error::Result;
use crate::numeric::random::splitmix64;
use crate::tensors::{Reader, Writer, consistent};

/// A gap has the position 0. It lies half a unit below the coordinate 0.
pub(super) const GAP: u16 = 0;
/// The steps of a position from the coordinate 0 to 1.
pub(super) const UNIT: f64 = 37_440.0;
const ZERO: f64 = UNIT / 2.0;
/// How far beyond 0 and 1 a stream's numbers can go before its scales follow them.
const HEADROOM: f64 = 0.25;
/// The most categories for the levels of one column. The first is for all that have none.
pub(super) const MOST_LEVELS: usize = 1 << 14;
/// More than any [`key`].
const KEYS: usize = 1 << 17;

#[inline]
pub(super) fn position_of(coordinate: f64) -> u16 {
    (ZERO + 0.5 + UNIT * coordinate.clamp(-HEADROOM, 1.0 + HEADROOM)) as u16
}

#[inline(always)]
pub(super) fn coordinate_of(position: u16) -> f64 {
    (f64::from(position) - ZERO) * (1.0 / UNIT)
}

/// A position from the coordinate 0 to 1 that has nothing to do with those of other categories.
#[inline(always)]
pub(super) fn scattered(category: u16, salt: u16) -> u16 {
    let mixed = (category ^ salt).wrapping_mul(0x9e37);
    let mixed = (mixed ^ (mixed >> 7)).wrapping_mul(0x85eb);
    ZERO as u16 + ((u32::from(mixed) * UNIT as u32) >> 16) as u16
}

/// A translated level as an index. A gap is 0.
#[inline]
fn key(value: f64) -> usize {
    (value + 2.0) as usize
}

/// One of the encoder's columns that modules can use.
#[derive(Clone)]
pub(super) struct Input {
    pub column: usize,
    /// `None` for numbers.
    pub levels: Option<LevelTable>,
}

/// A category for each level of a column.
#[derive(Clone)]
pub(super) struct LevelTable {
    /// By [`key`].
    categories: Vec<u16>,
    /// Where each category lies, on an axis that orders the levels by their effect.
    pub positions: Vec<u16>,
}

impl LevelTable {
    #[inline]
    fn category(&self, value: f64) -> u16 {
        self.categories.get(key(value)).copied().unwrap_or(0)
    }

    fn add(&mut self, value: f64) {
        if self.category(value) != 0 || self.positions.len() == MOST_LEVELS {
            return;
        }
        self.categories.resize(self.categories.len().max(key(value) + 1), 0);
        self.categories[key(value)] = self.positions.len() as u16;
        // The first levels lie far apart.
        let coordinate = match self.positions.len() {
            1 => 0.0,
            2 => 1.0,
            _ => coordinate_of(scattered(splitmix64(0, key(value) as u64) as u16, 0)),
        };
        self.positions.push(position_of(coordinate));
    }

    fn words(&self) -> Vec<u64> {
        let mut words: Vec<u64> = self.positions.iter().map(|&position| position.into()).collect();
        for (key, &category) in self.categories.iter().enumerate().filter(|it| *it.1 != 0) {
            words[usize::from(category)] |= (key as u64) << 16;
        }
        words
    }

    fn of_words(words: &[usize]) -> Option<Self> {
        let mut categories = vec![0; words.iter().map(|word| (word >> 16) + 1).max()?];
        for (category, word) in words.iter().enumerate().skip(1) {
            categories[word >> 16] = category as u16;
        }
        Some(Self { categories, positions: words.iter().map(|&word| word as u16).collect() })
    }
}

impl Input {
    pub fn new(encoder: &Encoder, column: usize) -> Self {
        let table = || LevelTable { categories: Vec::new(), positions: vec![position_of(0.5)] };
        Self { column, levels: encoder.levels(column).map(|_| table()) }
    }

    /// Gives each new level of the translated rows a category.
    pub fn add_levels(&mut self, rows: Rows) {
        if let Some(table) = &mut self.levels {
            for row in rows.iter() {
                table.add(row[self.column]);
            }
        }
    }

    /// A level is one word: its key above the 16 bits of its position.
    pub fn write_all<'a>(inputs: &'a [Self], out: &mut Writer<'a>) {
        let tables = inputs.iter().map(|input| input.levels.as_ref());
        let sizes = tables.clone().map(|table| table.map_or(0, |it| it.positions.len() as u64));
        let words: Vec<u64> = tables.flatten().flat_map(LevelTable::words).collect();
        out.counts("columns", &[inputs.len()], inputs.iter().map(|input| input.column as u64));
        out.counts("n_levels", &[inputs.len()], sizes);
        out.counts("levels", &[words.len()], words.into_iter());
    }

    pub fn read_all(saved: &mut Reader, encoder: &Encoder) -> Result<Vec<Self>> {
        let columns = saved.indices("columns", encoder.width())?;
        let sizes = saved.counts("n_levels", &[columns.len()], MOST_LEVELS as u64 + 1)?;
        let mut words = saved.indices("levels", KEYS << 16)?.into_iter();
        let mut inputs = Vec::new();
        for (column, size) in columns.into_iter().zip(sizes) {
            let words: Vec<usize> = words.by_ref().take(size as usize).collect();
            consistent(words.is_empty() == encoder.levels(column).is_none(), "levels")?;
            inputs.push(Self { column, levels: LevelTable::of_words(&words) });
        }
        Ok(inputs)
    }
}

/// Some rows, input by input.
pub(super) struct Cells {
    pub n_rows: usize,
    /// A level's category, or a number's position.
    codes: Vec<u16>,
    positions: Vec<u16>,
}

impl Cells {
    pub fn of_all(inputs: &[Input], encoder: &Encoder, rows: Rows) -> Self {
        Self::of(inputs, encoder, rows.iter())
    }

    /// From translated rows.
    pub fn of<'a>(
        inputs: &[Input],
        encoder: &Encoder,
        rows: impl ExactSizeIterator<Item = &'a [f64]>,
    ) -> Self {
        let n_rows = rows.len();
        let mut codes = vec![GAP; inputs.len() * n_rows];
        for (row, values) in rows.enumerate() {
            for (place, input) in inputs.iter().enumerate() {
                let value = values[input.column];
                codes[place * n_rows + row] = match &input.levels {
                    Some(table) => table.category(value),
                    None if value.is_nan() => GAP,
                    None => position_of(encoder.clipped_coordinate(input.column, value)),
                };
            }
        }
        let mut cells = Self { n_rows, positions: codes.clone(), codes };
        cells.place_levels(inputs);
        cells
    }

    /// Call once the levels have other positions.
    pub fn place_levels(&mut self, inputs: &[Input]) {
        for (place, input) in inputs.iter().enumerate() {
            let Some(table) = &input.levels else { continue };
            for cell in place * self.n_rows..(place + 1) * self.n_rows {
                self.positions[cell] = table.positions[usize::from(self.codes[cell])];
            }
        }
    }

    /// Calls `work` while each row has another row's value of one input.
    pub fn with_rotated<T>(&mut self, input: usize, work: impl FnOnce(&Self) -> T) -> T {
        let own = input * self.n_rows..(input + 1) * self.n_rows;
        let places = self.n_rows / 2;
        self.codes[own.clone()].rotate_left(places);
        self.positions[own.clone()].rotate_left(places);
        let result = work(self);
        self.codes[own.clone()].rotate_right(places);
        self.positions[own].rotate_right(places);
        result
    }

    #[inline(always)]
    pub fn codes(&self, input: usize) -> &[u16] {
        &self.codes[input * self.n_rows..][..self.n_rows]
    }

    #[inline(always)]
    pub fn positions(&self, input: usize) -> &[u16] {
        &self.positions[input * self.n_rows..][..self.n_rows]
    }
}
