//! Spreading tasks over threads that live for one call, so that a fork finds no pool.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use crate::error::{Error, Result};
use crate::support::monitor::{Monitor, REPORT_INTERVAL};

/// Runs `work` on every task. The calling thread keeps `monitor`, since only it sees signals.
pub(crate) fn for_each<T: Send>(
    mut tasks: impl ExactSizeIterator<Item = T> + Send,
    threads: usize,
    monitor: &mut Monitor,
    work: impl Fn(T, &mut Monitor) -> Result<()> + Sync,
) -> Result<()> {
    let threads = threads.min(tasks.len());
    if threads <= 1 {
        return tasks.try_for_each(|task| work(task, monitor));
    }
    let tasks = Mutex::new(tasks);
    let (rows_done, stop) = (AtomicU64::new(0), AtomicBool::new(false));
    let next_task = || tasks.lock().unwrap_or_else(PoisonError::into_inner).next();
    let worker = || {
        let mut relay = Monitor::new(|rows| {
            rows_done.fetch_add(rows, Relaxed);
            !stop.load(Relaxed)
        });
        while let Some(task) = next_task() {
            work(task, &mut relay)?;
        }
        relay.report()
    };
    thread::scope(|scope| {
        let (finished, outcomes) = mpsc::channel();
        let supervise = || {
            for finished in vec![finished; threads] {
                thread::Builder::new().spawn_scoped(scope, move || finished.send(worker()))?;
            }
            loop {
                match outcomes.recv_timeout(REPORT_INTERVAL) {
                    Ok(outcome) => outcome?,
                    Err(mpsc::RecvTimeoutError::Timeout) => {}
                    Err(mpsc::RecvTimeoutError::Disconnected) => return Ok::<_, Error>(()),
                }
                monitor.advance(rows_done.swap(0, Relaxed))?;
            }
        };
        supervise().inspect_err(|_| stop.store(true, Relaxed))
    })
}
