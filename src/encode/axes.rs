//! What each axis says about the column that it belongs to.

use super::levels::codeword_of;

/// What an indicator is worth, so that two levels differ by 1.
pub(super) const INDICATOR: f64 = 0.5;
/// Two codewords differ in half of their bits, so they too differ by about 1.
const CODEWORD_BIT: f64 = 2.0 / u16::BITS as f64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// The scaled value.
    Number,
    /// An indicator of a missing value.
    Missing,
    /// 0 for the first level, 1 for the second, and halfway for anything else.
    TwoLevels,
    /// Always 0, because a geometry needs an axis even if nothing varies.
    Constant,
    /// An indicator of this level.
    Level(u8),
    /// This bit of the codeword of a level that has no axis of its own.
    CodewordBit(u8),
}

impl Role {
    /// The axes of a codeword.
    pub fn of_codeword() -> impl Iterator<Item = Self> {
        (0..u16::BITS as u8).map(Self::CodewordBit)
    }

    /// Its bit in a column's set of roles.
    fn bit(self) -> u64 {
        match self {
            Self::Level(level) => 1 << level,
            Self::Number => 1 << 32,
            Self::Missing => 1 << 33,
            Self::TwoLevels => 1 << 34,
            Self::Constant => 1 << 35,
            Self::CodewordBit(bit) => 1 << (36 + bit),
        }
    }

    /// The coordinate of a value, for any role but [`Role::Number`].
    #[inline]
    pub fn indicator(self, value: f64) -> f64 {
        match self {
            Self::Missing if value.is_nan() => INDICATOR,
            Self::Level(level) if value == f64::from(level) => INDICATOR,
            Self::TwoLevels if value == 0.0 || value == 1.0 => value,
            Self::TwoLevels => INDICATOR,
            Self::CodewordBit(bit) => {
                codeword_of(value).map_or(0.0, |word| CODEWORD_BIT * f64::from(word >> bit & 1))
            }
            _ => 0.0,
        }
    }
}

/// Axes are only ever appended, so that categories can keep their coordinates.
#[derive(Clone, PartialEq)]
pub(super) struct Axes {
    pub columns: Vec<usize>,
    pub roles: Vec<Role>,
    /// For each column, the set of the roles that it has an axis for.
    role_sets: Vec<u64>,
    /// How many of the first axes are simply the numbers of the first columns.
    n_plain: usize,
}

impl Axes {
    pub fn none(width: usize) -> Self {
        Self { columns: Vec::new(), roles: Vec::new(), role_sets: vec![0; width], n_plain: 0 }
    }

    /// One number for each column, as in the papers.
    pub fn plain(width: usize) -> Self {
        let mut axes = Self::none(width);
        for column in 0..width {
            axes.push(column, Role::Number);
        }
        axes
    }

    pub fn insert_columns(&mut self, place: usize, count: usize) {
        self.role_sets.splice(place..place, vec![0; count]);
        self.n_plain = self.n_plain.min(place);
        for column in self.columns.iter_mut().filter(|column| **column >= place) {
            *column += count;
        }
    }

    pub fn len(&self) -> usize {
        self.roles.len()
    }

    pub fn is_plain(&self) -> bool {
        self.n_plain == self.len() && self.n_plain == self.role_sets.len()
    }

    pub fn push(&mut self, column: usize, role: Role) {
        if role == Role::Number && column == self.len() && column == self.n_plain {
            self.n_plain += 1;
        }
        self.columns.push(column);
        self.roles.push(role);
        self.role_sets[column] |= role.bit();
    }

    pub fn has(&self, column: usize, role: Role) -> bool {
        let mut wanted = role.bit();
        if let Role::Level(0 | 1) = role {
            wanted |= Role::TwoLevels.bit();
        }
        self.role_sets[column] & wanted != 0
    }

    /// Whether the column has an axis that can vary.
    pub fn is_used(&self, column: usize) -> bool {
        self.role_sets[column] & !Role::Constant.bit() != 0
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, Role)> {
        self.columns.iter().copied().zip(self.roles.iter().copied())
    }
}
