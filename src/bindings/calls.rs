//! Running Rust work from Python: without the GIL, and open to Ctrl-C.

use pyo3::prelude::*;

use crate::error::Result;
use crate::support::monitor::Monitor;

/// Raises if a signal handler or the `progress` bar does.
pub fn report(py: Python, progress: Option<&Py<PyAny>>, rows: u64) -> PyResult<()> {
    py.check_signals()?;
    progress.map_or(Ok(()), |progress| progress.call_method1(py, "update", (rows,)).map(drop))
}

/// Small work keeps the GIL: winning it back from a busy thread would take far longer.
fn detach_unless<T: Send>(py: Python, is_small: bool, work: impl FnOnce() -> T + Send) -> T {
    if is_small { work() } else { py.detach(work) }
}

/// Runs `work` under a monitor that stops it for Python's exceptions.
pub fn monitored<T: Send>(
    py: Python,
    is_small: bool,
    progress: Option<&Py<PyAny>>,
    work: impl FnOnce(&mut Monitor) -> Result<T> + Send,
) -> PyResult<T> {
    let mut raised = None;
    let outcome = detach_unless(py, is_small, || {
        let mut monitor = Monitor::new(|rows| {
            raised = Python::attach(|py| report(py, progress, rows)).err();
            raised.is_none()
        });
        let result = work(&mut monitor)?;
        progress.map_or(Ok(()), |_| monitor.report()).map(|()| result)
    });
    outcome.map_err(|error| raised.unwrap_or_else(|| error.into()))
}
