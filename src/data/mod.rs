//! What users hand to a model: rows, labels, and what the columns are called.

pub(crate) mod columns;
pub(crate) mod format;
pub(crate) mod labels;
pub(crate) mod outcome;
pub(crate) mod rows;
pub(crate) mod selection;
pub(crate) mod table;
