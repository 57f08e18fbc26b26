//! A classifier's outputs: a score for each class, or one for the second of two.

use super::loss::Loss;
use super::map_field::MapField;
use super::reach::Reach;
use crate::error::Result;
use crate::tensors::{ANY_COUNT, Reader, Writer, consistent};

/// A class is overdue once so many of its rows should have come since its last.
const OVERDUE_ROWS: f64 = 8.0;

/// One of the model's classes that has an output.
#[derive(Clone, Copy)]
struct KnownClass {
    class: usize,
    rows: u64,
    /// The count of all rows when its last came.
    last_seen: u64,
}

/// Classes get their outputs in the order in which they come, so that declaring one changes nothing.
#[derive(Clone)]
pub(super) struct ClassOutputs {
    known: Vec<KnownClass>,
    offsets: Vec<f32>,
    /// For each of the known classes.
    pub reaches: Vec<Reach>,
}

impl Default for ClassOutputs {
    fn default() -> Self {
        Self { known: Vec::new(), offsets: vec![0.0], reaches: Vec::new() }
    }
}

impl ClassOutputs {
    /// For `fit`, given each class's rows and their weight. The offsets give each its share.
    pub fn of_totals(totals: &[(u64, f64)], least_rows: u64) -> Self {
        let last_seen = totals.iter().map(|total| total.0).sum();
        let mut outputs = Self { offsets: Vec::new(), ..Self::default() };
        for (class, &(rows, weight)) in totals.iter().enumerate().filter(|it| it.1.0 >= least_rows)
        {
            outputs.known.push(KnownClass { class, rows, last_seen });
            outputs.reaches.push(Reach::default());
            outputs.offsets.push(libm::log(weight.max(1e-30)) as f32);
        }
        if let [first, second] = outputs.offsets[..] {
            outputs.offsets = vec![second - first];
        }
        outputs
    }

    pub fn n_scores(&self) -> usize {
        self.offsets.len()
    }

    pub fn loss(&self) -> Loss<'_> {
        Loss::Log(&self.offsets)
    }

    /// The class of each output.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = usize> {
        self.known.iter().map(|known| known.class)
    }

    pub fn output_of(&self, class: usize) -> Option<usize> {
        self.classes().position(|known| known == class)
    }

    /// Writes the probability of each output.
    pub fn probabilities(&self, scores: &[f32], out: &mut [f64]) {
        let first = out.len().saturating_sub(self.n_scores());
        out[0] = 0.0;
        for ((out, score), offset) in out[first..].iter_mut().zip(scores).zip(&self.offsets) {
            *out = f64::from(score + offset);
        }
        crate::numeric::softmax(out);
    }

    /// Counts the row of a stream that comes after `time` others, and returns its output.
    pub fn count(&mut self, class: usize, time: u64, field: &mut MapField) -> Result<usize> {
        let output = self.output_of(class).unwrap_or(self.known.len());
        if output == self.known.len() {
            self.add_output(time, field)?;
            self.known.push(KnownClass { class, rows: 0, last_seen: 0 });
            self.reaches.push(Reach::default());
        }
        self.known[output].rows += 1;
        self.known[output].last_seen = time + 1;
        Ok(output)
    }

    /// A new class starts with the share of one row, whatever the row is like.
    fn add_output(&mut self, time: u64, field: &mut MapField) -> Result<()> {
        let log_share = -libm::logf(time.max(1) as f32);
        match self.known.len() {
            0 => {}
            1 => self.offsets = vec![log_share],
            2 => {
                *field = field.converted(3, |old, new| {
                    new.copy_from_slice(&[-old[0] / 2.0, old[0] / 2.0, 0.0]);
                })?;
                let half = self.offsets[0] / 2.0;
                self.offsets = vec![-half, half, half.abs() + log_share];
            }
            len => {
                *field = field.converted(len + 1, |old, new| new[..len].copy_from_slice(old))?;
                self.offsets
                    .push(self.offsets.iter().copied().fold(f32::MIN, f32::max) + log_share);
            }
        }
        Ok(())
    }

    /// For each output, whether its class has stayed away for longer than chance would explain.
    pub fn overdue(&self, time: u64) -> impl Iterator<Item = bool> + Clone {
        self.known.iter().map(move |known| {
            let share = known.rows as f64 / known.last_seen.max(1) as f64;
            time.saturating_sub(known.last_seen) as f64 * share > OVERDUE_ROWS
        })
    }

    /// Takes the counts of `fit` as those of a sample of `n_rows`.
    #[cfg(feature = "python")]
    pub fn scale_counts(&mut self, n_rows: u64) {
        for known in &mut self.known {
            known.rows = (known.rows as f64 * n_rows as f64 / known.last_seen as f64) as u64;
            known.last_seen = n_rows;
        }
    }

    pub fn relabel(&mut self, new_classes: &[usize]) {
        for known in &mut self.known {
            known.class = new_classes[known.class];
        }
    }

    /// Drops the outputs of some classes.
    pub fn forget(&mut self, is_forgotten: &[bool], field: &mut MapField) -> Result<()> {
        let is_kept = |&output: &usize| !is_forgotten[self.known[output].class];
        let kept: Vec<usize> = (0..self.known.len()).filter(is_kept).collect();
        if kept.len() == self.known.len() {
            return Ok(());
        }
        let convert = |old: &[f32], new: &mut [f32]| match kept[..] {
            [] | [_] => {}
            [first, second] => new[0] = old[second] - old[first],
            _ => kept.iter().zip(new).for_each(|(&output, new)| *new = old[output]),
        };
        let mut offsets = vec![0.0; n_scores(kept.len())];
        convert(&self.offsets, &mut offsets);
        *field = field.converted(offsets.len(), convert)?;
        self.known = kept.iter().map(|&output| self.known[output]).collect();
        self.reaches = kept.iter().map(|&output| self.reaches[output].clone()).collect();
        self.offsets = offsets;
        Ok(())
    }

    pub fn write<'a>(&'a self, n_inputs: usize, out: &mut Writer<'a>) {
        Reach::write_all(&self.reaches, n_inputs, out);
        let counts = self.known.iter().flat_map(|it| [it.class as u64, it.rows, it.last_seen]);
        out.counts("classes", &[self.known.len(), 3], counts);
        out.floats("offsets", &[self.n_scores()], self.offsets.iter().map(|&it| it.into()));
    }

    pub fn read(saved: &mut Reader, n_classes: usize, n_inputs: usize) -> Result<Self> {
        let counts = saved.counts("classes", &[saved.rows("classes")?, 3], ANY_COUNT)?;
        let mut known = Vec::new();
        let mut has_output = vec![false; n_classes];
        for &[class, rows, last_seen] in counts.as_chunks().0 {
            let class = class as usize;
            consistent(has_output.get(class) == Some(&false), "classes")?;
            has_output[class] = true;
            known.push(KnownClass { class, rows, last_seen });
        }
        let offsets = saved.floats("offsets", &[n_scores(known.len())], -1e9..=1e9)?;
        let reaches = Reach::read_all(saved, known.len(), n_inputs)?;
        Ok(Self { known, reaches, offsets: offsets.into_iter().map(|it| it as f32).collect() })
    }
}

fn n_scores(n_classes: usize) -> usize {
    if n_classes > 2 { n_classes } else { 1 }
}
