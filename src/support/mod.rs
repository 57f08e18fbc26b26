//! What long calls need, whatever they compute.

pub(crate) mod memory;
pub(crate) mod monitor;
#[cfg(test)]
pub(crate) mod testing;
pub(crate) mod threads;
