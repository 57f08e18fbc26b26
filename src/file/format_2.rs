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

/// Gives each member what picks its calibration rows. A clusterer's scores counted only a few rows,
/// so its familiarity must go on doing so.
pub(super) fn migrate_members(tensors: &mut BTreeMap<String, Tensor>) {
    let members: Vec<String> =
        tensors.keys().filter_map(|name| Some(name.strip_suffix("scores")?.into())).collect();
    // They kept the scores of the later half of the rows. A short memory kept none.
    let scores = members.iter().map(|member| &tensors[&format!("{member}scores")]);
    let n_scores = scores.map(|it| it.shape.iter().product::<usize>()).max().unwrap_or(0);
    for member in members {
        tensors.insert(format!("{member}counts_shares"), Tensor::counts(&[], [0]));
        tensors.insert(format!("{member}checksums"), Tensor::counts(&[0], []));
        tensors.insert(format!("{member}n_picked"), Tensor::counts(&[], [2 * n_scores as u64]));
    }
}
