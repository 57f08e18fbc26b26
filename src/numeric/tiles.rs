//! Records stored field by field, so that a SIMD lane holds one record.

use super::simd::{Block, LANES};

/// Records of equally many fields, in tiles of [`LANES`] records.
#[derive(Clone)]
pub(crate) struct Tiles {
    fields: usize,
    len: usize,
    blocks: Vec<Block>,
}

impl Tiles {
    pub fn new(fields: usize) -> Self {
        Self { fields, len: 0, blocks: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Sets record `slot`, or appends it when `slot` is one past the end.
    pub fn put(&mut self, slot: usize, record: impl IntoIterator<Item = f64>) {
        self.len = self.len.max(slot + 1);
        self.blocks.resize(self.len.div_ceil(LANES) * self.fields, Block::default());
        let tile = &mut self.blocks[slot / LANES * self.fields..][..self.fields];
        // Records are chains of slices, which `for_each` walks far faster than a loop does.
        record.into_iter().enumerate().for_each(|(at, value)| tile[at].0[slot % LANES] = value);
    }

    /// Forgets the records from `len` on.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    pub fn record(&self, slot: usize) -> impl Iterator<Item = f64> {
        self.get(slot / LANES).iter().map(move |block| block.0[slot % LANES])
    }

    /// A tile, as one block a field. Lanes past the last record mean nothing.
    #[inline(always)]
    pub fn get(&self, tile: usize) -> &[Block] {
        &self.blocks[tile * self.fields..][..self.fields]
    }

    /// Each tile. Unlike `chunks_exact`, it does not begin with a division.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = &[Block]> {
        (0..self.len.div_ceil(LANES)).map(|tile| self.get(tile))
    }
}
