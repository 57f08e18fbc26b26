//! Asking for memory before it is needed, because Rust aborts when an allocation fails.

use crate::error::{Error, Result, require};
use crate::limits::MAX_MODEL_NUMBERS;

/// Less than this is taken for granted, since asking costs two system calls.
const SMALL_BYTES: usize = 32 << 20;
/// A vector that doubles holds its old contents and twice as much at once.
const COPIES: usize = 3;

/// Fails unless a model of so many numbers is within the limit, and could grow or be copied.
#[inline]
pub(crate) fn check_size(numbers: usize) -> Result<()> {
    require!(
        numbers <= MAX_MODEL_NUMBERS,
        "the model has reached the limit of {MAX_MODEL_NUMBERS} numbers; set max_categories"
    );
    check_free(COPIES * numbers * size_of::<f64>())
}

/// Fails unless so many bytes could be had now.
#[inline]
pub(crate) fn check_free(bytes: usize) -> Result<()> {
    if bytes < SMALL_BYTES {
        return Ok(());
    }
    // The optimiser would remove an allocation that nothing looks at.
    reserved::<u8>(bytes).map(|buffer| drop(std::hint::black_box(buffer)))
}

/// Lends `work` so many zeros, from the stack if they are few.
#[inline(always)]
pub(crate) fn with_buffer<T>(len: usize, work: impl FnOnce(&mut [f64]) -> T) -> T {
    let (mut few, mut many) = ([0.0; 48], Vec::new());
    work(few.get_mut(..len).unwrap_or_else(|| {
        many.resize(len, 0.0);
        &mut many
    }))
}

/// An empty vector with room for `len` items.
pub(crate) fn reserved<T>(len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    let refusal = |_| Error::OutOfMemory(len.saturating_mul(size_of::<T>()));
    items.try_reserve_exact(len).map_err(refusal)?;
    Ok(items)
}
