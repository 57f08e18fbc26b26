//! What users hand to a model: rows, labels, and what the columns are called.

pub(crate) mod labels;
pub(crate) mod rows;
pub(crate) mod schema;
pub(crate) mod table;
