//! Listing tensors without copying them.

use safetensors::Dtype;

/// A tensor whose entries are produced only as they are written out.
pub(crate) struct Entry<'a> {
    pub name: String,
    pub shape: Vec<usize>,
    pub dtype: Dtype,
    /// The bits of each entry.
    pub words: Box<dyn Iterator<Item = u64> + 'a>,
}

#[derive(Default)]
pub(crate) struct Writer<'a> {
    prefix: String,
    entries: Vec<Entry<'a>>,
}

impl<'a> Writer<'a> {
    pub fn floats(&mut self, name: &str, shape: &[usize], values: impl Iterator<Item = f64> + 'a) {
        self.push(name, shape, Dtype::F64, Box::new(values.map(f64::to_bits)));
    }

    /// They take half the room, and are read as [floats](Writer::floats).
    pub fn singles(&mut self, name: &str, shape: &[usize], values: impl Iterator<Item = f32> + 'a) {
        self.push(name, shape, Dtype::F32, Box::new(values.map(|value| value.to_bits().into())));
    }

    pub fn counts(&mut self, name: &str, shape: &[usize], values: impl Iterator<Item = u64> + 'a) {
        self.push(name, shape, Dtype::U64, Box::new(values));
    }

    pub fn float(&mut self, name: &str, value: f64) {
        self.floats(name, &[], std::iter::once(value));
    }

    pub fn count(&mut self, name: &str, value: u64) {
        self.counts(name, &[], std::iter::once(value));
    }

    pub fn vector(&mut self, name: &str, values: &'a [f64]) {
        self.floats(name, &[values.len()], values.iter().copied());
    }

    pub fn matrix(&mut self, name: &str, values: &'a [f64], width: usize) {
        self.floats(name, &[values.len() / width, width], values.iter().copied());
    }

    pub fn indices(&mut self, name: &str, values: &'a [usize]) {
        self.counts(name, &[values.len()], values.iter().map(|&index| index as u64));
    }

    /// Adds what `write` writes, with `section.` before each name.
    pub fn section(&mut self, section: &str, write: impl FnOnce(&mut Self)) {
        let outer = self.prefix.len();
        self.prefix += &format!("{section}.");
        write(self);
        self.prefix.truncate(outer);
    }

    /// The entries in the order of their names.
    pub fn into_entries(mut self) -> Vec<Entry<'a>> {
        self.entries.sort_by(|a, b| a.name.cmp(&b.name));
        self.entries
    }

    fn push(
        &mut self,
        name: &str,
        shape: &[usize],
        dtype: Dtype,
        words: Box<dyn Iterator<Item = u64> + 'a>,
    ) {
        let name = format!("{}{name}", self.prefix);
        self.entries.push(Entry { name, shape: shape.to_vec(), dtype, words });
    }
}
