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

    /// The first field that holds this quantity.
    pub fn field(&self, wanted: Quantity) -> Option<&Tensor> {
        self.fields.iter().find(|field| field.1 == wanted).map(|field| &field.2)
    }

    /// The lower or the upper corners of boxes, and the positions of any other shape.
    pub fn corners(&self, side: Quantity) -> Option<&Tensor> {
        self.field(side).or(self.field(Quantity::Position))
    }

    /// For round shapes, axis by axis: the centre, and the radius or two standard deviations.
    pub fn widths(&self) -> impl Iterator<Item = (f64, f64)> {
        let mut widths =
            self.field(Quantity::Length).map_or(Vec::new(), |it| it.as_floats().to_vec());
        if let Some(covariances) = self.field(Quantity::Covariance) {
            let (dim, values) = (covariances.shape[1], covariances.as_floats());
            let is_full = covariances.shape.len() == 3;
            for at in 0..covariances.shape[0] * dim {
                let variance = values[if is_full { at * dim + at % dim } else { at }];
                widths.push(2.0 * variance.sqrt());
            }
        }
        let centres = self.field(Quantity::Position).map_or(&[][..], Tensor::as_floats);
        centres.iter().copied().zip(widths)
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
