//! A copy of some training rows, with their targets.

use super::outcome::CodedTargets;
use super::rows::Rows;
use crate::error::Result;
use crate::support::memory::reserved;

pub(crate) struct Selection {
    values: Vec<f64>,
    classes: Vec<usize>,
    outputs: Vec<f64>,
    pub weights: Vec<f64>,
}

impl Selection {
    /// The rows with these numbers, each with a new weight.
    pub fn of(rows: Rows, targets: CodedTargets, chosen: &[(usize, f64)]) -> Result<Self> {
        let mut selection = Self {
            values: reserved(chosen.len() * rows.width())?,
            classes: Vec::new(),
            outputs: Vec::new(),
            weights: Vec::with_capacity(chosen.len()),
        };
        for &(row, weight) in chosen {
            selection.values.extend(rows.get(row));
            selection.classes.extend(targets.class(row));
            selection.outputs.extend(targets.values(row));
            selection.weights.push(weight);
        }
        Ok(selection)
    }

    /// The rows that have any weight. `None` if that is all of them.
    pub fn of_weighted(rows: Rows, targets: CodedTargets) -> Result<Option<Self>> {
        let Some(weights) = rows.weights().filter(|weights| weights.contains(&0.0)) else {
            return Ok(None);
        };
        let chosen: Vec<_> = weights.iter().copied().enumerate().filter(|it| it.1 > 0.0).collect();
        Self::of(rows, targets, &chosen).map(Some)
    }

    /// Its rows and targets, given those that it was taken from.
    pub fn view<'a>(
        &'a self,
        rows: Rows<'a>,
        targets: CodedTargets,
    ) -> (Rows<'a>, CodedTargets<'a>) {
        let targets = match targets {
            CodedTargets::None => CodedTargets::None,
            CodedTargets::Classes(_) => CodedTargets::Classes(&self.classes),
            CodedTargets::Values(all) => CodedTargets::Values(Rows::of(&self.outputs, all.width())),
        };
        (rows.with_values(&self.values, Some(&self.weights)), targets)
    }
}
