//! Categories of one shape, laid out for a user but still in the geometry's own space.

use crate::tensors::{Tensor, Values};

/// What a tensor holds, which says how to put it into the data's units.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quantity {
    /// Nothing that has units.
    Plain,
    /// Points, with the axes last.
    Position,
    /// The lower corners of boxes.
    Lower,
    /// Their upper corners.
    Upper,
    /// A length along each axis.
    Length,
    /// A variance along each axis, or a matrix of covariances.
    Covariance,
}

pub(crate) struct Layer {
    /// The estimator's attribute for it, such as `boxes`.
    pub name: &'static str,
    pub fields: Vec<(&'static str, Quantity, Tensor)>,
}

impl Layer {
    pub fn new(name: &'static str) -> Self {
        Self { name, fields: Vec::new() }
    }

    /// Adds a field of real numbers.
    pub fn floats(
        mut self,
        name: &'static str,
        quantity: Quantity,
        shape: &[usize],
        values: impl IntoIterator<Item = f64>,
    ) -> Self {
        self.fields.push((name, quantity, Tensor::floats(shape, values)));
        self
    }

    /// A list that [`Layer::counts`] has set, or else an empty one.
    pub fn list(&self, name: &str) -> &[u64] {
        match self.fields.iter().find(|field| field.0 == name).map(|field| &field.2.values) {
            Some(Values::Counts(values)) => values,
            _ => &[],
        }
    }

    /// Sets a list of counts or indices.
    pub fn counts(mut self, name: &'static str, values: impl IntoIterator<Item = u64>) -> Self {
        let values: Vec<u64> = values.into_iter().collect();
        self.fields.retain(|field| field.0 != name);
        self.fields.push((name, Quantity::Plain, Tensor::counts(&[values.len()], values)));
        self
    }
}
