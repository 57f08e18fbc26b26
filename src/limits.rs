//! The stated limits on size. Work beyond them is refused.

/// Features of any model, and outputs of a regressor.
pub const MAX_FEATURES: usize = 1_000_000;
/// Features of a full covariance, whose update costs their cube.
pub const MAX_FULL_COVARIANCE_FEATURES: usize = 1024;
/// The largest `max_simplex_dim`.
pub const MAX_SIMPLEX_DIM: usize = 12;
/// Classes of a classifier.
pub const MAX_CLASSES: usize = 1_000_000;
/// Voters of an ensemble.
pub const MAX_VOTERS: usize = 1000;
/// Modules on several columns, in an additive model.
pub const MAX_MODULES: usize = 10_000;
/// Modules of SMART and of TopoART.
pub const MAX_LAYERS: usize = 100;
/// Categories of GraphART and NoveltyART, since merging and linking them take their square.
pub const MAX_CENTROIDS: usize = 4000;
/// Numbers in a model's categories: 8 GiB of `f64`.
pub const MAX_MODEL_NUMBERS: usize = 1 << 30;
/// Any count of rows, categories or epochs. Sums of many of them still fit a `u64`.
pub const MAX_COUNT: usize = 1 << 44;
