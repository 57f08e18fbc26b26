//! Many small Fuzzy ART *modules*, each on a few columns. Every category holds a number for each
//! class or output, and the answer is the sum over the modules' winners.
//!
//! It takes translated rows. Its constants were chosen on inner splits of the benchmark tables.

mod answering;
mod batch;
mod boxes;
mod classes;
mod drawing;
mod fitting;
mod following;
mod importance;
mod inputs;
mod intervals;
mod line;
mod loss;
mod map_field;
mod module;
#[cfg(feature = "python")]
mod parts;
mod preparation;
mod reach;
mod rounds;
mod selection;
mod storage;
mod streaming;
mod trainer;
mod values;

pub(crate) use boxes::ROWS_TOGETHER;
pub(crate) use fitting::{HeldOutAnswers, LEAST_ROWS, WeightedRows};
#[cfg(feature = "python")]
pub(crate) use parts::{PartEpoch, TrainedPart};

use crate::encode::Encoder;
use crate::error::Result;
use crate::limits::MAX_MODULES;
use crate::params::{constraints::Constraint, parameters};
use classes::ClassOutputs;
use inputs::Input;
use map_field::MapField;
use module::Module;
use values::ValueOutputs;

pub(crate) const MODULES: Constraint<usize> =
    Constraint::new("an integer from 0 to 10000", |&count| count <= MAX_MODULES);

parameters! {
    /// A sum over many small Fuzzy ART modules, for large and noisy tables.
    pub struct AdditiveArtmap {
        /// The modules on several columns. Each column also has a few of its own.
        fixed n_modules: usize = 256, MODULES;
    }
}

parameters! {
    /// [`AdditiveArtmap`] for real outputs, with intervals.
    pub struct AdditiveArtmapRegressor {
        /// The modules on several columns. Each column also has a few of its own.
        fixed n_modules: usize = 256, MODULES;
    }
}

/// What an additive model is built from.
#[derive(Clone, Copy)]
pub(crate) struct AdditiveSpec {
    pub n_modules: usize,
    /// A regressor's outputs. A classifier has 0.
    pub n_values: usize,
    /// `fit` gives a class with fewer rows no output.
    pub least_class_rows: u64,
    pub seed: u64,
}

/// What the sums stand for.
#[derive(Clone)]
enum Outputs {
    Classes(ClassOutputs),
    Values(Box<ValueOutputs>),
}

#[derive(Clone)]
pub(crate) struct Additive {
    spec: AdditiveSpec,
    inputs: Vec<Input>,
    modules: Vec<Module>,
    field: MapField,
    outputs: Outputs,
    /// For each input, how much the sums depend on it.
    importances: Vec<f64>,
    /// The rows that it has learned, and the sum of their weights.
    rows: u64,
    total_weight: f64,
    /// How many of those `fit` learned.
    fitted_rows: u64,
}

impl Additive {
    /// A model that has learned nothing.
    pub fn new(spec: AdditiveSpec) -> Result<Self> {
        let outputs = match spec.n_values {
            0 => Outputs::Classes(ClassOutputs::default()),
            n_values => Outputs::Values(Box::new(ValueOutputs::new(n_values)?)),
        };
        Ok(Self {
            spec,
            inputs: Vec::new(),
            modules: Vec::new(),
            field: MapField::new(
                std::iter::empty(),
                spec.n_values.max(1),
                streaming::FIRST_SQUARE,
            )?,
            outputs,
            importances: Vec::new(),
            rows: 0,
            total_weight: 0.0,
            fitted_rows: 0,
        })
    }

    pub fn n_modules(&self) -> usize {
        self.modules.len()
    }

    pub fn n_categories(&self) -> usize {
        self.sizes().sum()
    }

    /// About how many `f64` it takes the room of.
    pub fn numbers(&self) -> usize {
        self.field.numbers()
    }

    fn sizes(&self) -> impl Iterator<Item = usize> {
        self.modules.iter().map(|module| module.n_categories(&self.inputs))
    }

    /// Makes an input of each column that can tell rows apart and is none yet. Returns their places.
    fn add_inputs(&mut self, encoder: &Encoder) -> std::ops::Range<usize> {
        let first = self.inputs.len();
        if first < encoder.width() {
            let mut is_input = vec![false; encoder.width()];
            for input in &self.inputs {
                is_input[input.column] = true;
            }
            let is_new = |&column: &usize| !is_input[column] && encoder.is_informative(column);
            let columns = (0..encoder.width()).filter(is_new);
            self.inputs.extend(columns.map(|column| Input::new(encoder, column)));
            self.importances.resize(self.inputs.len(), 0.0);
        }
        first..self.inputs.len()
    }
}
