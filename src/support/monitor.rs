//! Progress reports and interruption for long calls.

use std::time::{Duration, Instant};

use crate::error::{Error, Result};

/// How often a long call reports.
pub(crate) const REPORT_INTERVAL: Duration = Duration::from_millis(50);

/// Fast rows read the clock only once in this many.
const LONGEST_STRIDE: u64 = 32;

/// Counts rows of work, and hands the count to a callback about every 50 ms.
pub(crate) struct Monitor<'a> {
    callback: Box<dyn FnMut(u64) -> bool + 'a>,
    unreported: u64,
    stride: u64,
    countdown: u64,
    last_look: Instant,
    last_report: Instant,
}

impl<'a> Monitor<'a> {
    /// `callback` gets the rows done since its last call, and returns whether to go on.
    pub fn new(callback: impl FnMut(u64) -> bool + 'a) -> Self {
        let now = Instant::now();
        Self {
            callback: Box::new(callback),
            unreported: 0,
            stride: 1,
            countdown: 1,
            last_look: now,
            last_report: now,
        }
    }

    /// A monitor that never interrupts.
    pub fn silent() -> Self {
        Self::new(|_| true)
    }

    /// Records one row of work.
    #[inline]
    pub(crate) fn tick(&mut self) -> Result<()> {
        self.unreported += 1;
        self.tick_unseen()
    }

    /// Records about as much work, which counts as no row.
    #[inline]
    pub(crate) fn tick_unseen(&mut self) -> Result<()> {
        self.countdown -= 1;
        if self.countdown == 0 { self.advance(0) } else { Ok(()) }
    }

    /// Records `rows` of work, and reports if a report is due.
    pub(crate) fn advance(&mut self, rows: u64) -> Result<()> {
        self.unreported += rows;
        let now = Instant::now();
        let is_fast = now - self.last_look < Duration::from_micros(200);
        self.stride = if is_fast { LONGEST_STRIDE.min(2 * self.stride) } else { 1 };
        self.countdown = self.stride;
        self.last_look = now;
        if now - self.last_report < REPORT_INTERVAL {
            return Ok(());
        }
        self.report()
    }

    /// Runs `work` under a monitor that can stop it, but that counts none of its rows.
    pub(crate) fn unseen<T>(&mut self, work: impl FnOnce(&mut Monitor) -> T) -> T {
        work(&mut Monitor::new(|_| (self.callback)(0)))
    }

    /// Reports now.
    pub(crate) fn report(&mut self) -> Result<()> {
        let go_on = (self.callback)(std::mem::take(&mut self.unreported));
        self.last_report = Instant::now();
        if go_on { Ok(()) } else { Err(Error::Interrupted) }
    }
}
