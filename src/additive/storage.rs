//! An additive model as tensors.

use super::classes::ClassOutputs;
use super::inputs::Input;
use super::intervals::ErrorSizes;
use super::map_field::MapField;
use super::{Additive, AdditiveSpec, Outputs, module};
use crate::encode::Encoder;
use crate::error::Result;
use crate::tensors::{Reader, Writer, consistent};

impl Additive {
    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.count("rows", self.rows);
        out.count("fitted_rows", self.fitted_rows);
        out.float("total_weight", self.total_weight);
        out.vector("importances", &self.importances);
        out.section("inputs", |out| Input::write_all(&self.inputs, out));
        out.section("modules", |out| module::write_all(&self.modules, out));
        self.field.write("map_field", self.sizes().collect(), out);
        match &self.outputs {
            Outputs::Classes(outputs) => outputs.write(self.inputs.len(), out),
            Outputs::Values(outputs) => {
                outputs.write(out);
                out.section("error_sizes", |out| outputs.sizes.write(self.sizes().collect(), out));
            }
        }
    }

    pub fn read(
        spec: AdditiveSpec,
        saved: &mut Reader,
        encoder: &Encoder,
        n_classes: usize,
    ) -> Result<Self> {
        let mut model = Self::new(spec)?;
        model.rows = saved.count("rows")?;
        model.fitted_rows = saved.count("fitted_rows")?.min(model.rows);
        model.total_weight = saved.float("total_weight", 0.0..=f64::MAX)?;
        model.inputs = saved.section("inputs", |saved| Input::read_all(saved, encoder))?;
        model.importances = saved.floats("importances", &[model.inputs.len()], 0.0..=1e100)?;
        model.modules = saved.section("modules", |saved| module::read_all(saved, &model.inputs))?;
        let sizes: Vec<usize> = model.sizes().collect();
        consistent(sizes.iter().sum::<usize>() == saved.rows("map_field")?, "map_field")?;
        let n_scores = match &mut model.outputs {
            Outputs::Classes(outputs) => {
                *outputs = ClassOutputs::read(saved, n_classes, model.inputs.len())?;
                outputs.n_scores()
            }
            Outputs::Values(outputs) => {
                outputs.read(saved, model.inputs.len())?;
                outputs.sizes = ErrorSizes::on_modules(sizes.iter().copied(), spec.n_values)?;
                saved.section("error_sizes", |saved| outputs.sizes.read(saved))?;
                spec.n_values
            }
        };
        model.field = MapField::new(sizes.into_iter(), n_scores, super::streaming::FIRST_SQUARE)?;
        model.field.read(saved, "map_field")?;
        Ok(model)
    }
}
