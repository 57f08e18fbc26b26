//! What each axis says about the column that it belongs to.

use super::levels::MAX_LEVELS;
use crate::error::Result;
use crate::tensors::{Reader, Writer, consistent};

/// What a mark is worth, so that two levels differ by 1.
pub(super) const MARK: f64 = 0.5;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// The scaled value.
    Number,
    /// A mark where the value is missing.
    Gap,
    /// 0 for the first level, 1 for the second, and a mark for anything else.
    Pair,
    /// Always 0, because a geometry needs an axis even if nothing varies.
    Inert,
    /// A mark for this level.
    Level(u8),
}

/// The roles that a file numbers before the levels.
const NAMED_ROLES: [Role; 4] = [Role::Number, Role::Gap, Role::Pair, Role::Inert];

impl Role {
    fn number(self) -> u64 {
        match self {
            Self::Level(level) => NAMED_ROLES.len() as u64 + u64::from(level),
            named => NAMED_ROLES.iter().position(|&role| role == named).unwrap_or(0) as u64,
        }
    }

    /// The coordinate of a value, for any role but [`Role::Number`].
    #[inline]
    pub fn mark(self, value: f64) -> f64 {
        match self {
            Self::Gap if value.is_nan() => MARK,
            Self::Level(level) if value == f64::from(level) => MARK,
            Self::Pair if value == 0.0 || value == 1.0 => value,
            Self::Pair => MARK,
            _ => 0.0,
        }
    }
}

/// Axes are only ever appended, so that categories can keep their coordinates.
#[derive(Clone, PartialEq)]
pub(super) struct Axes {
    pub columns: Vec<usize>,
    pub roles: Vec<Role>,
    /// For each column, a bit for each role that it has an axis for.
    held: Vec<u64>,
    /// How many of the first axes are simply the numbers of the first columns.
    n_plain: usize,
}

impl Axes {
    pub fn none(width: usize) -> Self {
        Self { columns: Vec::new(), roles: Vec::new(), held: vec![0; width], n_plain: 0 }
    }

    /// One number for each column, as in the papers.
    pub fn plain(width: usize) -> Self {
        let mut axes = Self::none(width);
        (0..width).for_each(|column| axes.push(column, Role::Number));
        axes
    }

    pub fn widen(&mut self, width: usize) {
        self.held.resize(width, 0);
    }

    pub fn len(&self) -> usize {
        self.roles.len()
    }

    pub fn is_plain(&self) -> bool {
        self.n_plain == self.len() && self.n_plain == self.held.len()
    }

    pub fn push(&mut self, column: usize, role: Role) {
        self.n_plain +=
            usize::from(role == Role::Number && column == self.len() && column == self.n_plain);
        self.columns.push(column);
        self.roles.push(role);
        self.held[column] |= 1 << role.number();
    }

    pub fn has(&self, column: usize, role: Role) -> bool {
        let is_paired = matches!(role, Role::Level(0 | 1)) && self.has(column, Role::Pair);
        is_paired || self.held[column] & 1 << role.number() != 0
    }

    /// Whether the column has an axis that can vary.
    pub fn is_used(&self, column: usize) -> bool {
        self.held[column] & !(1 << Role::Inert.number()) != 0
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, Role)> {
        self.columns.iter().copied().zip(self.roles.iter().copied())
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        if !self.is_plain() {
            out.indices("columns", &self.columns);
            out.counts("roles", &[self.len()], self.roles.iter().map(|role| role.number()));
        }
    }

    pub fn read(saved: &mut Reader, width: usize) -> Result<Self> {
        if !saved.has("columns") {
            return Ok(Self::plain(width));
        }
        let columns = saved.indices("columns", width)?;
        let roles =
            saved.counts("roles", &[columns.len()], (NAMED_ROLES.len() + MAX_LEVELS) as u64)?;
        let mut axes = Self::none(width);
        for (column, number) in columns.into_iter().zip(roles) {
            let level = || Role::Level((number as usize - NAMED_ROLES.len()) as u8);
            axes.push(column, NAMED_ROLES.get(number as usize).copied().unwrap_or_else(level));
        }
        consistent(axes.len() > 0, "columns").map(|()| axes)
    }
}
