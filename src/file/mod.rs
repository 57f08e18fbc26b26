//! The model file. `docs/saving.md` describes it.

mod container;
mod format_1;
mod format_2;

use atomic_write_file::AtomicWriteFile;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::Path;

use crate::data::columns::Columns;
use crate::data::format::Format;
use crate::data::outcome::Outcome;
use crate::encode::{Levels, Vocabulary, view::WeightSpec};
use crate::ensemble::EnsembleSpec;
use crate::error::{Error, Result, require};
use crate::learner::{Config, Model, ModelDescription};
use crate::params::Fields;
use crate::pipeline::MemberSpecs;
use crate::stream::EarlierParams;
use crate::support::memory::{check_free, reserved};
use crate::tensors::Reader;
use container::{Container, damaged};

/// The format that this version writes. It opens this one and every earlier one.
pub const FORMAT_VERSION: u64 = 3;

/// A model keeps up to three layouts of what its file holds once, in vectors that double.
const GROWTH_ON_LOADING: usize = 7;

/// A [`ModelDescription`] as JSON.
#[derive(Serialize, Deserialize)]
struct Header {
    format: u64,
    kind: String,
    params: Fields,
    seed: u64,
    features: Columns,
    levels: BTreeMap<usize, Levels>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    formats: BTreeMap<usize, Format>,
    outcome: Outcome,
    #[serde(default, skip_serializing_if = "Option::is_none", rename = "lens")]
    weight_spec: Option<WeightSpec>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ensemble: Option<EnsembleSpec>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    earlier_params: EarlierParams,
}

impl Header {
    fn of(description: ModelDescription) -> Self {
        let (weight_spec, ensemble) = match description.members {
            MemberSpecs::Single(weight_spec) => (Some(weight_spec), None),
            MemberSpecs::Ensemble(ensemble) => (None, Some(ensemble)),
        };
        Self {
            format: FORMAT_VERSION,
            kind: description.config.kind().to_owned(),
            params: description.config.to_fields(),
            seed: description.seed,
            features: description.features,
            levels: description.vocabulary.levels,
            formats: description.vocabulary.formats,
            outcome: description.outcome,
            weight_spec,
            ensemble,
            earlier_params: description.earlier_params,
        }
    }

    fn into_description(self) -> Result<ModelDescription> {
        let members = match self.ensemble {
            Some(ensemble) => MemberSpecs::Ensemble(ensemble),
            None => MemberSpecs::Single(self.weight_spec.unwrap_or_default()),
        };
        Ok(ModelDescription {
            config: Config::from_fields(&self.kind, self.params)?,
            features: self.features,
            vocabulary: Vocabulary { levels: self.levels, formats: self.formats },
            outcome: self.outcome,
            seed: self.seed,
            members,
            earlier_params: self.earlier_params,
        })
    }
}

impl Model {
    /// Saves to `path`. Whatever happens, that leaves either the old file or the whole new one.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_as(self.config(), path.as_ref())
    }

    /// Opens a file that Rust or Python saved, in this release or any earlier one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&std::fs::read(path)?)
    }

    /// The bytes of its file. Equal models give equal bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let container = self.container(self.config())?;
        let mut bytes = reserved(container.len)?;
        container.write(&mut bytes)?;
        Ok(bytes)
    }

    /// Opens the bytes of a file, after checking its version, checksum and consistency.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        check_free(bytes.len().saturating_mul(GROWTH_ON_LOADING))?;
        open(bytes).map_err(|error| match error {
            Error::Invalid(cause) => Error::Damaged(cause),
            other => other,
        })
    }

    /// About how many bytes it takes: what its file holds, and an index of its categories.
    #[cfg(feature = "python")]
    pub(crate) fn memory_size(&self) -> Result<usize> {
        Ok(self.container(self.config())?.len + self.numbers() * size_of::<f64>())
    }

    /// Saves with a `config` that differs from its own only in how calls run.
    pub(crate) fn save_as(&self, config: &Config, path: &Path) -> Result<()> {
        let container = self.container(config)?;
        // Saving replaces what is at the path, which would destroy a pipe or a device.
        let is_special = path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
        require!(
            !is_special,
            "{} is not an ordinary file, so it cannot be replaced",
            path.display()
        );
        let mut file = AtomicWriteFile::open(path)?;
        container.write(&mut file)?;
        Ok(file.commit()?)
    }

    fn container(&self, config: &Config) -> Result<Container<'_>> {
        let header = Header::of(ModelDescription { config: config.clone(), ..self.describe() });
        Container::new(serde_json::to_string(&header).map_err(damaged)?, self.tensors())
    }
}

fn open(bytes: &[u8]) -> Result<Model> {
    let text = container::read_text(bytes)?;
    let header: Value = serde_json::from_str(&text).map_err(damaged)?;
    let format = header["format"].as_u64().unwrap_or_default();
    if format > FORMAT_VERSION {
        return Err(damaged(format!(
            "it has format version {format}, newer than {FORMAT_VERSION}; upgrade artmap_rs"
        )));
    }
    let mut tensors = container::read_tensors(bytes, &text)?;
    if format <= 2 {
        format_2::migrate(&mut tensors);
    }
    let description = if format == 1 {
        format_1::migrate(header, &mut tensors)?
    } else {
        serde_json::from_value::<Header>(header).map_err(damaged)?.into_description()?
    };
    if format <= 2 {
        format_2::migrate_members(&mut tensors);
    }
    Model::restore(description, &mut Reader::new(tensors))
}
