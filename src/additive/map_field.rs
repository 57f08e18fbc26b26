//! The numbers of every category of every module, and Adagrad's steps on them.
//!
//! ```text
//! score = Σ over the modules of w[winner]        G += |g|²        w −= rate · g / √G
//! ```

use fearless_simd::dispatch;

use crate::error::Result;
use crate::numeric::simd::level;
use crate::support::memory::check_size;
use crate::tensors::{Reader, Writer, consistent};

/// Sums are taken in this many strands, so that additions do not wait for one another.
const STRANDS: usize = 4;
const MOST_LANES: usize = 16;
/// A row whose |g|² is less is not worth a step.
const LEAST_SQUARE: f32 = 1e-7;
/// No number in a file may be greater, so that sums stay finite.
const LARGEST: f64 = 1e20;

/// The size of Adagrad's steps.
#[derive(Clone, Copy)]
pub(super) struct Rates<'a> {
    /// For each module.
    pub rates: &'a [f32],
    /// What G is multiplied by before a step.
    pub decay: f32,
    /// The most that the scores may move for each unit of the gradient, if there is a limit.
    pub most_gain: Option<f32>,
}

impl<'a> Rates<'a> {
    /// Adagrad as published.
    pub fn plain(rates: &'a [f32]) -> Self {
        Self { rates, decay: 1.0, most_gain: None }
    }
}

/// Given a visit and its scores, writes its gradient in their place.
pub(super) type Gradient<'a> = &'a mut dyn FnMut(usize, &mut [f32]);

#[derive(Clone)]
pub(super) struct MapField {
    n_outputs: usize,
    /// A category's record has w for each output, then G, and then zeros up to this length.
    stride: usize,
    /// What G starts at.
    first_square: f32,
    /// Each module's first record, and then the end. A module may have records to spare.
    starts: Vec<u32>,
    records: Vec<f32>,
}

impl MapField {
    /// All zeros, for modules with these counts of categories.
    pub fn new(
        sizes: impl Iterator<Item = usize>,
        n_outputs: usize,
        first_square: f32,
    ) -> Result<Self> {
        let stride = match n_outputs + 1 {
            len @ ..MOST_LANES => len.next_power_of_two(),
            len => len.next_multiple_of(MOST_LANES),
        };
        let mut starts = vec![0];
        let mut total = 0;
        for size in sizes {
            total += size;
            starts.push(total as u32);
        }
        check_size(total * stride)?;
        let mut field = Self { n_outputs, stride, first_square, starts, records: Vec::new() };
        field.records = field.blank_record().repeat(total);
        Ok(field)
    }

    fn blank_record(&self) -> Vec<f32> {
        let mut record = vec![0.0; self.stride];
        record[self.n_outputs] = self.first_square;
        record
    }

    /// For the categories that are yet to come.
    pub fn set_first_square(&mut self, first_square: f32) {
        self.first_square = first_square;
    }

    pub fn n_outputs(&self) -> usize {
        self.n_outputs
    }

    pub fn n_modules(&self) -> usize {
        self.starts.len() - 1
    }

    /// How many `f64` it takes the room of.
    pub fn numbers(&self) -> usize {
        self.records.len() / 2
    }

    fn size(&self, module: usize) -> usize {
        (self.starts[module + 1] - self.starts[module]) as usize
    }

    #[inline(always)]
    fn start(&self, module: usize, category: usize) -> usize {
        (self.starts[module] as usize + category) * self.stride
    }

    /// A category's w.
    #[inline(always)]
    pub fn get(&self, module: usize, category: usize) -> &[f32] {
        &self.records[self.start(module, category)..][..self.n_outputs]
    }

    pub fn set(&mut self, module: usize, category: usize, numbers: &[f32]) {
        let start = self.start(module, category);
        self.records[start..][..self.n_outputs].copy_from_slice(numbers);
    }

    /// Sees to it that a module has a record for this category. The next module is appended.
    #[inline]
    pub fn make_room(&mut self, module: usize, category: usize) {
        if module == self.n_modules() {
            self.starts.push(self.starts[module]);
        }
        if category < self.size(module) {
            return;
        }
        let n_added = (category + 1).next_power_of_two() - self.size(module);
        let end = self.start(module + 1, 0);
        self.records.splice(end..end, self.blank_record().repeat(n_added));
        for start in &mut self.starts[module + 1..] {
            *start += n_added as u32;
        }
    }

    /// Gives a module `len` new categories, which all have these `numbers`.
    pub fn restart(&mut self, module: usize, len: usize, numbers: &[f32]) {
        self.make_room(module, len - 1);
        let blank = self.blank_record();
        let own = self.start(module, 0)..self.start(module + 1, 0);
        for record in self.records[own].chunks_exact_mut(self.stride) {
            record.copy_from_slice(&blank);
        }
        for category in 0..len {
            self.set(module, category, numbers);
        }
    }

    /// A field with so many outputs, each of whose w is written from the old one.
    pub fn converted(
        &self,
        n_outputs: usize,
        convert: impl Fn(&[f32], &mut [f32]),
    ) -> Result<Self> {
        let sizes = (0..self.n_modules()).map(|module| self.size(module));
        let mut field = Self::new(sizes, n_outputs, self.first_square)?;
        let old_records = self.records.chunks_exact(self.stride);
        for (old, new) in old_records.zip(field.records.chunks_exact_mut(field.stride)) {
            convert(&old[..self.n_outputs], &mut new[..n_outputs]);
            new[n_outputs] = old[self.n_outputs];
        }
        Ok(field)
    }

    /// Takes these amounts from every row's scores, by way of the first module.
    pub fn subtract(&mut self, amounts: &[f32]) {
        let end = self.starts.get(1).map_or(0, |&end| end as usize * self.stride);
        for record in self.records[..end].chunks_exact_mut(self.stride) {
            record.iter_mut().zip(amounts).for_each(|(number, amount)| *number -= amount);
        }
    }

    /// Moves this `share` of the way to a field of the same shape.
    pub fn move_towards(&mut self, other: &Self, share: f32) {
        for (own, other) in self.records.iter_mut().zip(&other.records) {
            *own += share * (other - *own);
        }
    }

    #[cfg(feature = "python")]
    pub fn records(&self) -> &[f32] {
        &self.records
    }

    #[cfg(feature = "python")]
    pub fn set_records(&mut self, records: &[f32]) -> Result<()> {
        crate::error::require!(
            records.len() == self.records.len(),
            "the map field is another model's"
        );
        self.records.copy_from_slice(records);
        Ok(())
    }

    /// Adds one module's part to the scores of the rows that have these winners.
    #[inline(always)]
    pub fn add_scores(&self, module: usize, winners: &[u16], scores: &mut [f32]) {
        let records = &self.records[self.start(module, 0)..];
        match self.stride {
            2 => add_records::<2>(records, 2, winners, scores),
            4 => add_records::<4>(records, 4, winners, scores),
            8 => add_records::<8>(records, 8, winners, scores),
            stride => add_records::<MOST_LANES>(records, stride, winners, scores),
        }
    }

    /// How far apart the rows lie in the scores of [`MapField::add_scores`].
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// The scores, row by row, of rows that have these winners in all the modules.
    pub fn scores(&self, rows: &mut dyn Iterator<Item = &[u16]>) -> Vec<f32> {
        dispatch!(level(), _simd => match self.stride {
            2 => self.scores_in_lanes::<2>(1, rows),
            4 => self.scores_in_lanes::<4>(1, rows),
            8 => self.scores_in_lanes::<8>(1, rows),
            stride => self.scores_in_lanes::<MOST_LANES>(stride / MOST_LANES, rows),
        })
    }

    #[inline(always)]
    fn scores_in_lanes<const LANES: usize>(
        &self,
        n_parts: usize,
        rows: &mut dyn Iterator<Item = &[u16]>,
    ) -> Vec<f32> {
        let parts = self.records.as_chunks::<LANES>().0;
        let mut places = vec![0; self.n_modules()];
        let mut sums = vec![[0.0; LANES]; n_parts];
        let mut scores = Vec::new();
        for winners in rows {
            find_places(&self.starts, winners, n_parts, &mut places);
            sum_records(parts, &places, &mut sums);
            scores.extend(&sums.as_flattened()[..self.n_outputs]);
        }
        scores
    }

    /// Takes a step for each visit, in turn. It has the winners of its row in all the modules.
    pub fn train(
        &mut self,
        visits: &mut dyn Iterator<Item = (usize, &[u16])>,
        rates: Rates,
        gradient: Gradient,
    ) {
        dispatch!(level(), _simd => match self.stride {
            2 => self.train_in_lanes::<2>(1, visits, rates, gradient),
            4 => self.train_in_lanes::<4>(1, visits, rates, gradient),
            8 => self.train_in_lanes::<8>(1, visits, rates, gradient),
            stride => self.train_in_lanes::<MOST_LANES>(stride / MOST_LANES, visits, rates, gradient),
        });
    }

    /// A record is `n_parts` vectors of `LANES`.
    #[inline(always)]
    fn train_in_lanes<const LANES: usize>(
        &mut self,
        n_parts: usize,
        visits: &mut dyn Iterator<Item = (usize, &[u16])>,
        Rates { rates, decay, most_gain }: Rates,
        gradient: Gradient,
    ) {
        let n_outputs = self.n_outputs;
        let mut places = vec![0; self.n_modules()];
        let mut squares = vec![0.0; self.n_modules()];
        let mut steps = vec![0.0; self.n_modules()];
        let mut slopes = vec![[0.0; LANES]; n_parts];
        let parts = self.records.as_chunks_mut::<LANES>().0;
        let (square_part, square_lane) = (n_outputs / LANES, n_outputs % LANES);
        for (visit, winners) in visits {
            find_places(&self.starts, winners, n_parts, &mut places);
            sum_records(parts, &places, &mut slopes);
            let (own, rest) = slopes.as_flattened_mut().split_at_mut(n_outputs);
            rest.fill(0.0);
            gradient(visit, own);
            let square: f32 = own.iter().map(|slope| slope * slope).sum();
            if square < LEAST_SQUARE {
                continue;
            }
            for (old, &place) in squares.iter_mut().zip(&places) {
                *old = parts[place as usize + square_part][square_lane];
            }
            for ((step, sum), rate) in steps.iter_mut().zip(&mut squares).zip(rates) {
                *sum = *sum * decay + square;
                *step = rate / sum.sqrt();
            }
            if let Some(most_gain) = most_gain {
                let share = (most_gain / steps.iter().sum::<f32>()).min(1.0);
                slopes.as_flattened_mut().iter_mut().for_each(|slope| *slope *= share);
            }
            for (part, &slopes) in slopes.iter().enumerate() {
                for ((&place, step), &sum) in places.iter().zip(&steps).zip(&squares) {
                    let record = &mut parts[place as usize + part];
                    for lane in 0..LANES {
                        record[lane] -= step * slopes[lane];
                    }
                    if part == square_part {
                        record[square_lane] = sum;
                    }
                }
            }
        }
    }

    /// Only the records that `sizes` says are in use, each with its w and then G.
    pub fn write<'a>(&'a self, name: &str, sizes: Vec<usize>, out: &mut Writer<'a>) {
        let shape = [sizes.iter().sum(), self.n_outputs + 1];
        let records = sizes.into_iter().enumerate().flat_map(|(module, size)| {
            self.records[self.start(module, 0)..].chunks_exact(self.stride).take(size)
        });
        let values = records.flat_map(|record| &record[..=self.n_outputs]);
        out.singles(name, &shape, values.copied());
    }

    /// Fills a field that has no records to spare.
    pub fn read(&mut self, saved: &mut Reader, name: &str) -> Result<()> {
        let width = self.n_outputs + 1;
        let shape = [self.records.len() / self.stride, width];
        let values = saved.floats(name, &shape, -LARGEST..=LARGEST)?;
        let records = self.records.chunks_exact_mut(self.stride);
        for (record, values) in records.zip(values.chunks_exact(width)) {
            consistent(values[self.n_outputs] >= 0.0, name)?;
            for (number, &value) in record.iter_mut().zip(values) {
                *number = value as f32;
            }
        }
        Ok(())
    }
}

/// Where the record of each winner starts, in vectors.
#[inline(always)]
fn find_places(starts: &[u32], winners: &[u16], n_parts: usize, places: &mut [u32]) {
    for ((place, start), &winner) in places.iter_mut().zip(starts).zip(winners) {
        *place = (start + u32::from(winner)) * n_parts as u32;
    }
}

#[inline(always)]
fn sum_records<const LANES: usize>(
    parts: &[[f32; LANES]],
    places: &[u32],
    sums: &mut [[f32; LANES]],
) {
    for (part, sum) in sums.iter_mut().enumerate() {
        *sum = sum_in_strands(&parts[part.min(parts.len())..], places);
    }
}

#[inline(always)]
fn sum_in_strands<const LANES: usize>(parts: &[[f32; LANES]], places: &[u32]) -> [f32; LANES] {
    let mut sums = [[0.0; LANES]; STRANDS];
    let (groups, rest) = places.as_chunks::<STRANDS>();
    for group in groups {
        for (sum, &place) in sums.iter_mut().zip(group) {
            add(sum, parts[place as usize]);
        }
    }
    for &place in rest {
        add(&mut sums[0], parts[place as usize]);
    }
    let [mut total, others @ ..] = sums;
    for other in others {
        add(&mut total, other);
    }
    total
}

#[inline(always)]
fn add_records<const LANES: usize>(
    records: &[f32],
    stride: usize,
    winners: &[u16],
    scores: &mut [f32],
) {
    let n_parts = stride / LANES;
    let parts = records.as_chunks::<LANES>().0;
    let rows = scores.as_chunks_mut::<LANES>().0.chunks_exact_mut(n_parts);
    for (sums, &winner) in rows.zip(winners) {
        for (part, sum) in sums.iter_mut().enumerate() {
            add(sum, parts[usize::from(winner) * n_parts + part]);
        }
    }
}

#[inline(always)]
fn add<const LANES: usize>(sum: &mut [f32; LANES], more: [f32; LANES]) {
    for lane in 0..LANES {
        sum[lane] += more[lane];
    }
}
