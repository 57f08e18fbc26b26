//! Progress reports and interruption for long calls.

use std::time::{Duration, Instant};

use crate::error::{Error, Result};

/// How often a long call reports.
pub(crate) const REPORT_INTERVAL: Duration = Duration::from_millis(50);

/// Fast rows read the clock only once in this many.
const LONGEST_STRIDE: u64 = 32;

/// Counts rows of work, and hands the count to a callback about every 50 ms.
pub(crate) struct Monitor<'a> {
    listener: Option<Listener<'a>>,
    unreported: u64,
    stride: u64,
    countdown: u64,
}

struct Listener<'a> {
    callback: Box<dyn FnMut(u64) -> bool + 'a>,
    last_look: Instant,
    last_report: Instant,
}

impl<'a> Monitor<'a> {
    /// `callback` gets the rows done since its last call, and returns whether to go on.
    pub fn new(callback: impl FnMut(u64) -> bool + 'a) -> Self {
        let now = Instant::now();
        let listener = Listener { callback: Box::new(callback), last_look: now, last_report: now };
        Self { listener: Some(listener), ..Self::silent() }
    }

    /// A monitor that never interrupts, and costs nothing.
    pub fn silent() -> Self {
        Self { listener: None, unreported: 0, stride: 1, countdown: 1 }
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
        let Some(listener) = &mut self.listener else { return Ok(()) };
        self.unreported += rows;
        let now = Instant::now();
        let is_fast = now - listener.last_look < Duration::from_micros(200);
        self.stride = if is_fast { LONGEST_STRIDE.min(2 * self.stride) } else { 1 };
        (self.countdown, listener.last_look) = (self.stride, now);
        if now - listener.last_report < REPORT_INTERVAL { Ok(()) } else { self.report() }
    }

    /// Runs `work` under a monitor that can stop it, but that counts none of its rows.
    pub(crate) fn unseen<T>(&mut self, work: impl FnOnce(&mut Monitor) -> T) -> T {
        match &mut self.listener {
            Some(listener) => work(&mut Monitor::new(|_| (listener.callback)(0))),
            None => work(&mut Monitor::silent()),
        }
    }

    /// Reports now.
    pub(crate) fn report(&mut self) -> Result<()> {
        let Some(listener) = &mut self.listener else { return Ok(()) };
        let go_on = (listener.callback)(std::mem::take(&mut self.unreported));
        listener.last_report = Instant::now();
        if go_on { Ok(()) } else { Err(Error::Interrupted) }
    }
}
