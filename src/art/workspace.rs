//! The buffers that one thread reuses from row to row.

use std::cell::Cell;

use crate::geometry::{Query, TOGETHER};

#[derive(Default)]
pub(crate) struct Workspace {
    /// Most answers need only the first.
    pub queries: [Query; TOGETHER],
    /// An entry for each class.
    pub evidence: Vec<f64>,
}

impl Workspace {
    /// Lends `work` the thread's own. Setting up a new one would be much of a one-row call.
    pub fn with<T>(n_classes: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static SPARE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) });
        let mut workspace = SPARE.take().unwrap_or_default();
        workspace.evidence.resize(n_classes, 0.0);
        let result = work(&mut workspace);
        SPARE.set(Some(workspace));
        result
    }

    pub fn query(&mut self) -> &mut Query {
        &mut self.queries[0]
    }
}
