//! Boxes that each have a record of their own beside them, and another choice than Fuzzy ART's.

use super::{Hyperboxes, Purpose};
use crate::error::Result;
use crate::geometry::layer::{Layer, Quantity};
use crate::geometry::space::{Change, Space};
use crate::geometry::{Candidate, Geometry, Offsets, Query, Visitor};
use crate::numeric::{put_row, swap_remove_row};
use crate::tensors::{Reader, SCALED, Writer, consistent};

/// A part of a record. Those with a name are shown to the user.
#[derive(Clone, Copy)]
pub(crate) enum Field {
    /// A coordinate for each axis.
    Point(Option<&'static str>),
    /// The same, taken from 1.
    Complement,
    /// One number, of at least 1.
    Count(&'static str),
}

/// One category, and the presented row with its complement.
pub(crate) struct ScoreInput<'a> {
    pub input: &'a [f64],
    pub weight: &'a [f64],
    pub record: &'a [f64],
    /// |I ∧ w| / d.
    pub matched: f64,
    /// |w| / d.
    pub tightness: f64,
}

/// What a model adds to boxes.
pub(crate) trait BoxPayload: Clone + Send + Sync + 'static {
    /// A new category has the row for each point, and 1 for each count.
    const FIELDS: &[Field];

    /// The choice and the match.
    fn score(&self, category: ScoreInput) -> (f64, f64);

    /// Updates the record of a category that has just grown to `weight`. Returns whether that is
    /// reason enough for another epoch.
    fn learn(&self, record: &mut [f64], weight: &[f64], input: &[f64]) -> bool;
}

#[derive(Clone)]
pub(crate) struct PayloadBoxes<A> {
    pub payload: A,
    boxes: Hyperboxes,
    records: Vec<f64>,
}

impl<A: BoxPayload> PayloadBoxes<A> {
    pub fn new(space: Space, learning_rate: f64, payload: A) -> Self {
        let boxes = Hyperboxes {
            purpose: Purpose::AllScores,
            ..Hyperboxes::new(space, 1.0, learning_rate)
        };
        Self { payload, boxes, records: Vec::new() }
    }

    /// The presented row, and then its complement.
    pub fn input<'a>(&self, query: &'a Query) -> &'a [f64] {
        &query.input
    }

    /// Every category's response to the presented row, in order.
    pub fn candidates(&self, query: &Query) -> impl Iterator<Item = Candidate> + Clone {
        (0..self.len()).map(|index| query.scores.get(index))
    }

    pub fn record(&self, category: usize) -> &[f64] {
        &self.records[category * self.width()..][..self.width()]
    }

    /// Has `edit` change a category's weight and its record. Returns whether the weight changed.
    pub fn edit(&mut self, category: usize, edit: impl FnOnce(&mut [f64], &mut [f64])) -> bool {
        let (width, mut weight) = (self.width(), self.boxes.weights.get(category).to_vec());
        edit(&mut weight, &mut self.records[category * width..][..width]);
        let has_changed = weight != self.boxes.weights.get(category);
        if has_changed {
            self.boxes.edit(category, |values| put_row(values, category, &weight));
        }
        has_changed
    }

    fn width(&self) -> usize {
        self.fields().map(|(_, length)| length).sum()
    }

    fn fields(&self) -> impl Iterator<Item = (Field, usize)> + use<A> {
        let dim = self.boxes.weights.dim;
        A::FIELDS
            .iter()
            .map(move |&field| (field, if let Field::Count(_) = field { 1 } else { dim }))
    }

    /// Each field of a category's record.
    fn parts(&self, category: usize) -> impl Iterator<Item = (Field, &[f64])> {
        let mut rest = self.record(category);
        self.fields()
            .map(move |(field, length)| (field, rest.split_off(..length).unwrap_or_default()))
    }
}

impl<A: BoxPayload> Geometry for PayloadBoxes<A> {
    fn len(&self) -> usize {
        self.boxes.len()
    }

    fn numbers_per_category(&self) -> usize {
        self.boxes.numbers_per_category() + self.width()
    }

    fn present(&self, x: &[f64], query: &mut Query) {
        self.boxes.present(x, query);
        let (weights, input) = (&self.boxes.weights, &query.input);
        for (index, record) in self.records.chunks_exact(self.width()).enumerate() {
            let (weight, tightness) = (weights.get(index), self.boxes.tightness(index));
            let matched = query.scores.get(index).matched / weights.total;
            let (choice, matched) =
                self.payload.score(ScoreInput { input, weight, record, matched, tightness });
            query.scores.set(Candidate { index, choice, matched });
        }
    }

    fn scan(&self, query: &Query, floor: f64, visit: &mut impl Visitor) {
        query.scores.sweep(floor, visit);
    }

    fn attainable(&self, query: &Query, vigilance: f64) -> f64 {
        self.boxes.attainable(query, vigilance)
    }

    fn closeness(&self, category: usize, choice: f64, query: &Query) -> f64 {
        self.boxes.closeness(category, choice, query)
    }

    fn offsets(&self, category: usize, x: &[f64]) -> Offsets {
        self.boxes.offsets(category, x)
    }

    fn duplicates(&self, query: &Query) -> Vec<usize> {
        crate::numeric::rows_equal_to(&self.boxes.weights.values, &query.input).collect()
    }

    fn are_identical(&self, first: usize, second: usize) -> bool {
        self.boxes.are_identical(first, second)
    }

    fn learn(&mut self, category: usize, query: &Query) -> bool {
        let (has_grown, width) = (self.boxes.learn(category, query), self.width());
        let record = &mut self.records[category * width..][..width];
        self.payload.learn(record, self.boxes.weights.get(category), &query.input) | has_grown
    }

    fn commit(&mut self, slot: usize, query: &Query) {
        self.boxes.commit(slot, query);
        let (point, complement) = query.input.split_at(self.boxes.weights.dim);
        let start = |field: &Field| match field {
            Field::Point(_) => point,
            Field::Complement => complement,
            Field::Count(_) => &[1.0],
        };
        put_row(&mut self.records, slot, &A::FIELDS.iter().map(start).collect::<Vec<_>>().concat());
    }

    fn remove(&mut self, category: usize) {
        let width = self.width();
        self.boxes.remove(category);
        swap_remove_row(&mut self.records, category, width);
    }

    fn append(&mut self, other: &Self) {
        self.boxes.append(&other.boxes);
        self.records.extend(&other.records);
    }

    fn follow(&mut self, change: Change) {
        let Some(axis_map) = change.axis_map else { return };
        let mut records = Vec::with_capacity(self.records.len());
        for (field, values) in (0..self.len()).flat_map(|category| self.parts(category)) {
            let flip = |value: f64| if let Field::Complement = field { 1.0 - value } else { value };
            let moved =
                values.iter().enumerate().map(|(axis, &at)| axis_map.position(axis, flip(at)));
            match field {
                Field::Count(_) => records.extend(values),
                _ => records.extend(moved.chain(change.added.iter().copied()).map(flip)),
            }
        }
        self.records = records;
        self.boxes.follow(change);
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        self.boxes.write(out);
        out.matrix("records", &self.records, self.width());
    }

    fn read(&mut self, saved: &mut Reader) -> Result<()> {
        self.boxes.read(saved)?;
        self.records = saved.floats("records", &[self.len(), self.width()], -1e3..=1e18)?;
        let is_in_range = |(field, values): (Field, &[f64])| match field {
            Field::Count(_) => values[0] >= 1.0,
            _ => values.iter().all(|value| SCALED.contains(value)),
        };
        consistent((0..self.len()).flat_map(|j| self.parts(j)).all(is_in_range), "records")
    }

    fn export(&self) -> Layer {
        self.fields().enumerate().fold(self.boxes.export(), |layer, (place, (field, length))| {
            let values =
                (0..self.len()).flat_map(|j| self.parts(j).nth(place)).flat_map(|it| it.1).copied();
            match field {
                Field::Point(Some(name)) => {
                    layer.floats(name, Quantity::Position, &[self.len(), length], values)
                }
                Field::Count(name) => layer.floats(name, Quantity::Plain, &[self.len()], values),
                Field::Point(None) | Field::Complement => layer,
            }
        })
    }
}
