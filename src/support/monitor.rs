//! Progress reports and interruption for long calls.

use std::time::{Duration, Instant};

use crate::error::{Error, Result};

/// How often a long call reports.
pub(crate) const REPORT_INTERVAL: Duration = Duration::from_millis(50);

/// Fast rows read the clock only once in this many.
const LONGEST_STRIDE: u64 = 32;

/// Counts rows of work, and hands the count to a callback about every 50 ms.
pub(crate) struct Monitor<'a> {
    callback: Option<Box<dyn FnMut(u64) -> bool + 'a>>,
    unreported: u64,
    stride: u64,
    countdown: u64,
    /// When it last looked at the clock, and when it last reported.
    times: Option<(Instant, Instant)>,
}

impl<'a> Monitor<'a> {
    /// `callback` gets the rows done since its last call, and returns whether to go on.
    pub fn new(callback: impl FnMut(u64) -> bool + 'a) -> Self {
        let now = Instant::now();
        Self { callback: Some(Box::new(callback)), times: Some((now, now)), ..Self::silent() }
    }

    /// A monitor that never interrupts, and costs nothing.
    pub fn silent() -> Self {
        Self { callback: None, unreported: 0, stride: 1, countdown: 1, times: None }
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
        self.countdown = self.countdown.saturating_sub(1);
        if self.countdown == 0 { self.advance(0) } else { Ok(()) }
    }

    /// Records `rows` of work, and reports if a report is due.
    pub(crate) fn advance(&mut self, rows: u64) -> Result<()> {
        let Some((last_look, last_report)) = self.times else { return Ok(()) };
        self.unreported += rows;
        let now = Instant::now();
        let is_fast = now - last_look < Duration::from_micros(200);
        self.stride = if is_fast { LONGEST_STRIDE.min(2 * self.stride) } else { 1 };
        (self.countdown, self.times) = (self.stride, Some((now, last_report)));
        if now - last_report < REPORT_INTERVAL { Ok(()) } else { self.report() }
    }

    /// Runs `work` under a monitor that can stop it, but that counts none of its rows.
    pub(crate) fn unseen<T>(&mut self, work: impl FnOnce(&mut Monitor) -> T) -> T {
        work(
            &mut self
                .callback
                .as_mut()
                .map_or_else(Monitor::silent, |outer| Monitor::new(|_| outer(0))),
        )
    }

    /// Reports now.
    pub(crate) fn report(&mut self) -> Result<()> {
        let Some((callback, times)) = self.callback.as_mut().zip(self.times.as_mut()) else {
            return Ok(());
        };
        let go_on = callback(std::mem::take(&mut self.unreported));
        times.1 = Instant::now();
        if go_on { Ok(()) } else { Err(Error::Interrupted) }
    }
}
