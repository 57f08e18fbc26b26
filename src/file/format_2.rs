//! Opening the files of release 0.2.0. Nothing else knows of their format.

use std::collections::BTreeMap;

use crate::tensors::Tensor;

pub(super) fn migrate(tensors: &mut BTreeMap<String, Tensor>) {
    // Their sample stands for the rows of `fit` too.
    tensors.insert("fitted_rows".into(), Tensor::counts(&[], [0]));
    for name in ["box_means", "box_counts"] {
        if let Some(tensor) = tensors.remove(&format!("targets.{name}")) {
            tensors.insert(format!("network.{name}"), tensor);
        }
    }
}
