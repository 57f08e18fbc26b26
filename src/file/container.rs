//! Tensors and one text in a safetensors file, with a checksum.

use safetensors::tensor::{Dtype, Metadata, SafeTensors, TensorInfo};
use std::collections::{BTreeMap, HashMap};
use std::io::Write;

use crate::error::{Error, Result, require};
use crate::tensors::{Entry, Tensor, Writer};

const TEXT_KEY: &str = "artmap_rs";
const CHECKSUM_NAME: &str = "checksum";
/// Readers of safetensors refuse a longer header.
const MAX_HEADER_BYTES: usize = 100_000_000;
const BUFFER_BYTES: usize = 1 << 16;

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Damaged(cause.to_string())
}

/// A file that is ready to be written.
pub(super) struct Container<'a> {
    text: String,
    header: Vec<u8>,
    entries: Vec<Entry<'a>>,
    pub len: usize,
}

impl<'a> Container<'a> {
    pub fn new(text: String, tensors: Writer<'a>) -> Result<Self> {
        let entries = tensors.into_entries();
        let mut infos = Vec::new();
        let mut end = 0;
        let mut place = |name: &str, dtype: Dtype, shape: &[usize]| {
            let start = end;
            end += shape.iter().product::<usize>() * dtype.bitsize() / 8;
            let info = TensorInfo { dtype, shape: shape.to_vec(), data_offsets: (start, end) };
            infos.push((name.to_owned(), info));
        };
        for Entry { name, shape, dtype, .. } in &entries {
            place(name, *dtype, shape);
        }
        place(CHECKSUM_NAME, Dtype::U32, &[]);
        let notes = HashMap::from([(TEXT_KEY.to_owned(), text.clone())]);
        let metadata = Metadata::new(Some(notes), infos).map_err(damaged)?;
        let mut header = serde_json::to_vec(&metadata).map_err(damaged)?;
        header.resize(header.len().next_multiple_of(8), b' ');
        require!(
            header.len() <= MAX_HEADER_BYTES,
            "the model cannot be saved: its names and labels take over 100 MB"
        );
        Ok(Self { len: 8 + header.len() + end, text, header, entries })
    }

    /// Writes the tensors straight from the model, a buffer at a time.
    pub fn write(self, out: &mut impl Write) -> Result<()> {
        out.write_all(&(self.header.len() as u64).to_le_bytes())?;
        out.write_all(&self.header)?;
        let (mut checksum, mut buffer) = (Checksum::new(&self.text), Vec::new());
        for mut entry in self.entries {
            checksum.start_tensor(&entry.name, &entry.shape);
            loop {
                buffer.clear();
                let words = entry.words.by_ref().take(BUFFER_BYTES / 8);
                if entry.dtype == Dtype::F32 {
                    words.for_each(|word| buffer.extend((word as u32).to_le_bytes()));
                } else {
                    words.for_each(|word| buffer.extend(word.to_le_bytes()));
                }
                if buffer.is_empty() {
                    break;
                }
                checksum.0.update(&buffer);
                out.write_all(&buffer)?;
            }
        }
        Ok(out.write_all(&checksum.0.finalize().to_le_bytes())?)
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    damaged(format!("it is truncated, altered or of another kind ({cause})"))
}

pub(super) fn read_text(bytes: &[u8]) -> Result<String> {
    let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
    let text = metadata.metadata().as_ref().and_then(|entries| entries.get(TEXT_KEY));
    text.cloned().ok_or_else(|| damaged("it is a safetensors file of another kind"))
}

/// The tensors of a file whose text is `text`, once the checksum has been found right.
pub(super) fn read_tensors(bytes: &[u8], text: &str) -> Result<BTreeMap<String, Tensor>> {
    let file = SafeTensors::deserialize(bytes).map_err(unreadable)?;
    let mut views: BTreeMap<_, _> = file.iter().collect();
    let (stored, mut checksum) = (views.remove(CHECKSUM_NAME), Checksum::new(text));
    for (name, view) in &views {
        checksum.start_tensor(name, view.shape());
        checksum.0.update(view.data());
    }
    if stored.is_none_or(|stored| stored.data() != checksum.0.finalize().to_le_bytes()) {
        return Err(damaged("its checksum is wrong, so it was altered after saving"));
    }
    let mut tensors = BTreeMap::new();
    for (name, view) in views {
        let words = view.data().as_chunks::<8>().0.iter().copied().map(u64::from_le_bytes);
        let singles = view.data().as_chunks::<4>().0.iter().copied().map(f32::from_le_bytes);
        let tensor = match view.dtype() {
            Dtype::F64 => Tensor::floats(view.shape(), words.map(f64::from_bits)),
            Dtype::F32 => Tensor::floats(view.shape(), singles.map(f64::from)),
            Dtype::U64 => Tensor::counts(view.shape(), words),
            other => return Err(damaged(format!("it holds a tensor of type {other}"))),
        };
        tensors.insert(name.to_owned(), tensor);
    }
    Ok(tensors)
}

struct Checksum(crc32fast::Hasher);

impl Checksum {
    fn new(text: &str) -> Self {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(text.as_bytes());
        Self(hasher)
    }

    fn start_tensor(&mut self, name: &str, shape: &[usize]) {
        self.0.update(name.as_bytes());
        shape.iter().for_each(|&length| self.0.update(&(length as u64).to_le_bytes()));
    }
}
