//! Keeping up with changes of the encoder and of the classes.

use super::inputs::{GAP, coordinate_of, position_of};
use super::map_field::MapField;
use super::module::Module;
use super::{Additive, Outputs};
use crate::encode::Encoder;
use crate::error::Result;

impl Additive {
    /// Keeps the categories in their place in the data's units.
    pub fn follow(&mut self, old: &Encoder, new: &Encoder) {
        let has_moved = |column: usize| !new.has_scale_of(old, column);
        let moved = |input: usize, position: u16| {
            let column = self.inputs[input].column;
            position_of(
                new.unclipped_coordinate(column, old.decode(column, coordinate_of(position))),
            )
        };
        for input in (0..self.inputs.len()).filter(|&it| has_moved(self.inputs[it].column)) {
            let moved = &|position| moved(input, position);
            match &mut self.outputs {
                Outputs::Classes(it) => {
                    it.reaches.iter_mut().for_each(|it| it.follow(input, moved))
                }
                Outputs::Values(outputs) => outputs.line.follow(input, moved),
            }
        }
        let mut fields = vec![&mut self.field];
        if let Outputs::Values(outputs) = &mut self.outputs {
            fields.push(&mut outputs.sizes.field);
        }
        for (number, module) in self.modules.iter_mut().enumerate() {
            for input in module.inputs() {
                let column = self.inputs[input].column;
                if !has_moved(column) {
                    continue;
                }
                module.follow(input, &|position| moved(input, position));
                let &mut Module::Table { shift, .. } = module else { continue };
                let origin = |position: u16| {
                    let value = new.decode(column, coordinate_of(position));
                    position_of(old.unclipped_coordinate(column, value))
                };
                fields.iter_mut().for_each(|field| resample(field, number, shift, &origin));
            }
        }
    }

    /// Makes room for `count` more of the encoder's columns, from `place` on.
    pub fn insert_columns(&mut self, place: usize, count: usize) {
        for input in self.inputs.iter_mut().filter(|input| input.column >= place) {
            input.column += count;
        }
    }

    /// Renumbers the classes.
    pub fn relabel(&mut self, new_classes: &[usize]) {
        if let Outputs::Classes(outputs) = &mut self.outputs {
            outputs.relabel(new_classes);
        }
    }

    /// For each of the encoder's columns that it uses, translated values that reach as far as the
    /// rows of its classes did.
    pub fn reached_values(&self, encoder: &Encoder) -> Vec<Option<Vec<f64>>> {
        let mut columns = vec![None; encoder.width()];
        let Outputs::Classes(outputs) = &self.outputs else { return columns };
        for (place, input) in self.inputs.iter().enumerate() {
            let values = outputs.reaches.iter().flat_map(|it| it.values(place, input, encoder));
            columns[input.column] = Some(values.collect());
        }
        columns
    }

    /// Drops the numbers of some classes.
    pub fn forget(&mut self, is_forgotten: &[bool]) -> Result<()> {
        match &mut self.outputs {
            Outputs::Classes(outputs) => outputs.forget(is_forgotten, &mut self.field),
            Outputs::Values(_) => Ok(()),
        }
    }
}

/// Gives each interval of a table the numbers of the one at the `origin` of its middle.
fn resample(field: &mut MapField, module: usize, shift: u32, origin: &dyn Fn(u16) -> u16) {
    let intervals = (GAP >> shift) + 1..=u16::MAX >> shift;
    let source = |interval: u16| origin((interval << shift) + (1 << shift >> 1)) >> shift;
    let old = |interval: u16| field.get(module, source(interval).into()).to_vec();
    let numbers: Vec<Vec<f32>> = intervals.clone().map(old).collect();
    for (interval, numbers) in intervals.zip(numbers) {
        field.set(module, interval.into(), &numbers);
    }
}
