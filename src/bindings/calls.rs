//! Running Rust work from Python: without the GIL, and open to Ctrl-C.

use pyo3::prelude::*;

use crate::error::Result;
use crate::support::monitor::Monitor;

/// Raises if a signal handler or the `progress` bar does.
pub fn report(py: Python, progress: Option<&Py<PyAny>>, rows: u64) -> PyResult<()> {
    py.check_signals()?;
    progress.map_or(Ok(()), |progress| progress.call_method1(py, "update", (rows,)).map(drop))
}

/// Runs `work` under a monitor that stops it for Python's exceptions. Small work needs none, and
/// keeps the GIL: winning it back from a busy thread would take far longer.
pub fn monitored<T: Send>(
    py: Python,
    is_small: bool,
    progress: Option<&Py<PyAny>>,
    work: impl FnOnce(&mut Monitor) -> Result<T> + Send,
) -> PyResult<T> {
    if is_small {
        return Ok(work(&mut Monitor::silent())?);
    }
    let mut raised = None;
    let outcome = py.detach(|| {
        let mut monitor = Monitor::new(|rows| {
            raised = Python::attach(|py| report(py, progress, rows)).err();
            raised.is_none()
        });
        let result = work(&mut monitor)?;
        progress.map_or(Ok(()), |_| monitor.report()).map(|()| result)
    });
    outcome.map_err(|error| raised.unwrap_or_else(|| error.into()))
}
