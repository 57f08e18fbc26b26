//! The model file: safetensors, with a JSON header and a checksum. See `docs/saving.md`.

pub(crate) mod archive;

use atomic_write_file::AtomicWriteFile;
use safetensors::tensor::{Dtype, SafeTensors, TensorView};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::path::Path;

use crate::error::{Error, Result};
use crate::memory::check_free;
use crate::model::{Model, Spec};
use crate::params::Params;
use archive::{Archive, Tensor, Values};

/// The format that this version writes. It opens this one and every earlier one.
pub const FORMAT_VERSION: u64 = 1;

const HEADER_KEY: &str = "artmap_rs";
const CHECKSUM_NAME: &str = "checksum";
/// A model keeps up to three layouts of what its file holds once, in vectors that double.
const GROWTH_ON_LOADING: usize = 7;

/// The contents of a model file.
pub struct ModelFile {
    /// The model.
    pub model: Model,
    /// What the caller keeps beside it. The Python estimators keep their labels here.
    pub notes: Value,
    /// Arrays that the caller keeps beside it.
    pub attachments: Archive,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: u64,
    model: Spec,
    notes: Value,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    earlier_params: Vec<(usize, Params)>,
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Damaged(cause.to_string())
}

impl ModelFile {
    /// The bytes of the file. Equal contents give equal bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let header = Header {
            format: FORMAT_VERSION,
            model: self.model.spec().clone(),
            notes: self.notes.clone(),
            earlier_params: self.model.warmup.earlier.clone(),
        };
        let header = serde_json::to_string(&header).map_err(damaged)?;
        let mut archive = self.model.to_archive();
        archive.write_section("attachments", |section| *section = self.attachments.clone());
        let encoded: Vec<_> =
            archive.0.into_iter().map(|(name, t)| (name, t.shape, encode(t.values))).collect();
        let mut views = BTreeMap::new();
        for (name, shape, (dtype, bytes)) in &encoded {
            views.insert(
                name.as_str(),
                TensorView::new(*dtype, shape.clone(), bytes).map_err(damaged)?,
            );
        }
        let checksum = checksum(&header, &views);
        views.insert(
            CHECKSUM_NAME,
            TensorView::new(Dtype::U32, vec![], &checksum).map_err(damaged)?,
        );
        safetensors::serialize(views, Some(HashMap::from([(HEADER_KEY.to_owned(), header)])))
            .map_err(|cause| Error::Invalid(format!("the model cannot be saved: {cause}")))
    }

    /// Opens the bytes of a file, after checking its version, checksum and consistency.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        check_free(bytes.len().saturating_mul(GROWTH_ON_LOADING))?;
        let unreadable =
            |cause| damaged(format!("it is truncated, altered or of another kind ({cause})"));
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
        let text = metadata.metadata().as_ref().and_then(|entries| entries.get(HEADER_KEY));
        let text = text.ok_or_else(|| damaged("it is a safetensors file of another kind"))?;
        let header: Value = serde_json::from_str(text).map_err(damaged)?;
        if let Some(newer) = header["format"].as_u64().filter(|&format| format > FORMAT_VERSION) {
            return Err(damaged(format!(
                "it has format version {newer}, newer than {FORMAT_VERSION}; upgrade artmap_rs"
            )));
        }
        let tensors = SafeTensors::deserialize(bytes).map_err(unreadable)?;
        let mut views: BTreeMap<_, _> = tensors.iter().collect();
        let stored = views.remove(CHECKSUM_NAME);
        if stored.is_none_or(|stored| stored.data() != checksum(text, &views)) {
            return Err(damaged("its checksum is wrong, so it was altered after saving"));
        }
        let header: Header = serde_json::from_value(header).map_err(damaged)?;
        let decoded = views.iter().map(|(name, view)| Ok((name.to_string(), decode(view)?)));
        let mut archive = Archive(decoded.collect::<Result<_>>()?);
        let attachments = archive.section("attachments");
        let mut model =
            Model::from_archive(header.model, archive).map_err(|error| match error {
                Error::Invalid(cause) => Error::Damaged(cause),
                other => other,
            })?;
        model.warmup.earlier = header.earlier_params;
        Ok(Self { model, notes: header.notes, attachments })
    }

    /// Saves to `path`, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path.as_ref(), &self.to_bytes()?)
    }

    /// Opens the file at `path`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&std::fs::read(path)?)
    }
}

/// Leaves either the old file or the whole new one, whatever happens.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = AtomicWriteFile::open(path)?;
    file.write_all(bytes)?;
    Ok(file.commit()?)
}

fn checksum(header: &str, views: &BTreeMap<&str, TensorView>) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(header.as_bytes());
    for (name, view) in views {
        hasher.update(name.as_bytes());
        view.shape().iter().for_each(|&length| hasher.update(&(length as u64).to_le_bytes()));
        hasher.update(view.data());
    }
    hasher.finalize().to_le_bytes()
}

fn encode(values: Values) -> (Dtype, Vec<u8>) {
    match values {
        Values::Floats(values) => {
            (Dtype::F64, values.into_iter().flat_map(f64::to_le_bytes).collect())
        }
        Values::Counts(values) => {
            (Dtype::U64, values.into_iter().flat_map(u64::to_le_bytes).collect())
        }
    }
}

fn decode(view: &TensorView) -> Result<Tensor> {
    let words = view.data().as_chunks::<8>().0.iter().copied();
    let values = match view.dtype() {
        Dtype::F64 => Values::Floats(words.map(f64::from_le_bytes).collect()),
        Dtype::U64 => Values::Counts(words.map(u64::from_le_bytes).collect()),
        other => return Err(damaged(format!("it holds a tensor of type {other}"))),
    };
    Ok(Tensor { shape: view.shape().to_vec(), values })
}
