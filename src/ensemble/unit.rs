//! One network and the parameters that it was built from: a whole single model, or one voter.

use crate::art::network::{Network, Online};
use crate::error::{Error, Result};
use crate::geometry::space::Space;
use crate::models::Algorithm;
use crate::tensors::Writer;

#[derive(Clone)]
pub(crate) struct Unit {
    pub algorithm: Algorithm,
    pub network: Box<dyn Network>,
}

impl Unit {
    pub fn new(algorithm: Algorithm, space: Space, max_categories: usize) -> Result<Self> {
        algorithm.design().check()?;
        Ok(Self { network: algorithm.design().network(space, max_categories)?, algorithm })
    }

    /// Gives an empty unit the categories of one whose parameters differ only where they may.
    pub fn inherit(&mut self, earlier: &Self, n_classes: usize) -> Result<()> {
        let mut learned = Writer::default();
        earlier.network.write(&mut learned);
        self.network.read(&mut learned.into_reader(), n_classes)
    }

    pub fn online(&mut self) -> Result<&mut dyn Online> {
        let kind = self.algorithm.kind();
        let refusal =
            || format!("{kind} is a batch method and cannot learn from a stream; use fit");
        self.network.online().ok_or_else(|| Error::Invalid(refusal()))
    }
}
