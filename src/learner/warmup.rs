//! A stream's first rows. Each time their number doubles, they are learned again at the scale
//! that is known by then.

use crate::encode::Encoder;
use crate::ensemble::{Body, Unit};
use crate::error::Result;
use crate::geometry::Query;
use crate::models::Algorithm;
use crate::support::{memory::check_size, monitor::Monitor};
use crate::tensors::{FINITE, Reader, Writer};

/// How many rows it takes for a stream's range and spread to be roughly known.
const WARMUP_ROWS: usize = 256;

#[derive(Clone, Default)]
pub(super) struct Warmup {
    /// In the data's units.
    rows: Vec<f64>,
    classes: Vec<usize>,
    /// Parameters that have since been changed, each with the row at which that happened.
    pub earlier: Vec<(usize, Algorithm)>,
}

impl Warmup {
    pub fn is_due(&self, new_rows: usize) -> bool {
        let kept = self.classes.len();
        kept > 0 && (kept + new_rows).ilog2() > kept.ilog2()
    }

    /// Keeps a row, if it has kept all the `rows_seen` before it and they are not yet enough.
    pub fn offer(&mut self, row: &[f64], class: usize, rows_seen: u64) {
        if self.classes.len() as u64 == rows_seen {
            self.rows.extend(row);
            self.classes.push(class);
        }
        if self.classes.len() == WARMUP_ROWS {
            *self = Self::default();
        }
    }

    /// Adds to `earlier` that the rows so far were learned under `old`.
    pub fn note_change(&self, old: &Algorithm, earlier: &mut Vec<(usize, Algorithm)>) {
        if self.classes.len() > earlier.last().map_or(0, |last| last.0) {
            earlier.push((self.classes.len(), old.clone()));
        }
    }

    pub fn relabel(&mut self, new_classes: &[usize]) {
        self.classes.iter_mut().for_each(|class| *class = new_classes[*class]);
    }

    /// A body like `present` that has learned the rows again, each under the parameters of its time.
    pub fn replay(
        &self,
        present: &Body,
        encoder: &Encoder,
        max_categories: usize,
        monitor: &mut Monitor,
    ) -> Result<Body> {
        let (space, len) = (encoder.space(), self.classes.len());
        let mut periods = Vec::new();
        for (end, algorithm) in &self.earlier {
            periods.push((
                len.min(*end),
                Body::Single(Unit::new(algorithm.clone(), space, max_categories)?),
            ));
        }
        let (mut x, mut query, mut done) = (vec![0.0; space.dim], Query::default(), 0);
        let (width, n_classes) =
            (self.rows.len() / len, self.classes.iter().max().map_or(0, |last| last + 1));
        let mut go_on = |before: Option<Body>, (end, mut body): (usize, Body)| {
            if let Some(before) = before.filter(|_| done > 0) {
                body.units_mut()[0].inherit(&before.units()[0], n_classes)?;
            }
            while done < end {
                check_size(body.numbers())?;
                encoder.encode(&self.rows[done * width..][..width], &mut x);
                body.learn(&x, self.classes[done], &mut query)?;
                monitor.advance(0)?;
                done += 1;
            }
            Ok(body)
        };
        let earlier =
            periods.into_iter().try_fold(None, |before, period| go_on(before, period).map(Some))?;
        go_on(earlier, (len, present.emptied(space, max_categories)?))
    }

    pub fn write<'a>(&'a self, width: usize, out: &mut Writer<'a>) {
        out.matrix("rows", &self.rows, width);
        out.indices("classes", &self.classes);
    }

    pub fn read(&mut self, saved: &mut Reader, width: usize, n_classes: usize) -> Result<()> {
        self.classes = saved.indices("classes", n_classes)?;
        self.rows = saved.floats("rows", &[self.classes.len(), width], FINITE)?;
        Ok(())
    }
}
