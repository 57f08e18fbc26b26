//! Classes that a stream has shown far beyond all earlier rows, in some column.
//!
//! Their few rows are lost among the other columns, in which many rows of the old classes are always
//! nearer. So a row out there can only be of a class that has been seen out there.

use crate::data::{format::Format, rows::Rows};
use crate::encode::Encoder;
use crate::error::Result;
use crate::numeric::{argmax, normalise};
use crate::tensors::{FINITE, Reader, Writer, consistent};

/// A class opens a region with its first so many rows. Once all in a region have the second count,
/// the model has learned enough to do without it.
const FEW_ROWS: u64 = 5;
const MANY_ROWS: u64 = 1000;
/// A region begins this share of the way from the earlier rows to the far one.
const MARGIN: f64 = 1.0 / 3.0;
const MOST_REGIONS: usize = 64;
/// The least that a class which has been seen in a region counts for there, and what is left to the others.
const LEAST_PROBABILITY: f64 = 0.01;
const OTHERS: f64 = 0.1;

/// The values of a column from `edge` up, or down.
#[derive(Clone)]
struct Region {
    column: usize,
    edge: f64,
    is_above: bool,
    /// Those that have been seen there.
    classes: Vec<usize>,
}

impl Region {
    fn holds(&self, row: &[f64]) -> bool {
        if self.is_above { row[self.column] >= self.edge } else { row[self.column] <= self.edge }
    }
}

#[derive(Clone, Default)]
pub(super) struct FarClasses(Vec<Region>);

impl FarClasses {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// See [`Training::note_row`](super::Training::note_row). `class_rows` counts the earlier rows.
    pub fn learn(
        &mut self,
        row: Rows,
        class: usize,
        class_rows: &[u64],
        encoder: &Encoder,
        rows_seen: u64,
    ) {
        let values = row.get(0);
        let is_plain =
            |column| row.levels_of(column).is_none() && *encoder.format(column) == Format::Plain;
        for region in self.0.iter_mut().filter(|it| is_plain(it.column) && it.holds(values)) {
            if !region.classes.contains(&class) {
                region.classes.push(class);
            }
        }
        self.0.retain(|region| region.classes.iter().any(|&it| class_rows[it] < MANY_ROWS));
        // Given bounds ask for the published algorithm.
        if class_rows[class] >= FEW_ROWS
            || encoder.is_linear()
            || !encoder.has_settled_ranges(rows_seen)
        {
            return;
        }
        for (column, &value) in values.iter().enumerate() {
            if let Some(end) = encoder.far_from(column, value)
                && is_plain(column)
                && encoder.given_weight(column) > 0.0
                && self.0.len() < MOST_REGIONS
            {
                let edge = (1.0 - MARGIN) * end + MARGIN * value;
                self.0.push(Region { column, edge, is_above: value > end, classes: vec![class] });
            }
        }
    }

    /// Whether a translated row can be of this class. Where regions disagree, any of them will do.
    pub fn allows(&self, row: &[f64], class: usize) -> bool {
        let mut regions = self.0.iter().filter(|region| region.holds(row)).peekable();
        regions.peek().is_none() || regions.any(|region| region.classes.contains(&class))
    }

    /// Moves most of the probability to the classes that it allows, unless the likeliest is one.
    pub fn apply(&self, row: &[f64], probabilities: &mut [f64]) {
        if self.allows(row, argmax(probabilities)) {
            return;
        }
        let claim = |(class, probability): (usize, &f64)| match self.allows(row, class) {
            true => probability + LEAST_PROBABILITY,
            false => 0.0,
        };
        let mut claims: Vec<f64> = probabilities.iter().enumerate().map(claim).collect();
        normalise(&mut claims);
        let others = OTHERS * claims[argmax(&claims)];
        for (probability, claim) in probabilities.iter_mut().zip(claims) {
            *probability = (1.0 - others) * claim + others * *probability;
        }
    }

    /// Renumbers the classes, and drops those that have no new number.
    pub fn relabel(&mut self, new_class: impl Fn(usize) -> Option<usize>) {
        // The first class gave the edge.
        self.0.retain(|region| new_class(region.classes[0]).is_some());
        for region in &mut self.0 {
            region.classes = region.classes.iter().filter_map(|&class| new_class(class)).collect();
        }
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        let (len, regions) = (self.0.len(), self.0.iter());
        let shape =
            |it: &Region| [it.column, it.is_above.into(), it.classes.len()].map(|n| n as u64);
        out.counts("shapes", &[len, 3], regions.clone().flat_map(shape));
        out.floats("edges", &[len], regions.clone().map(|region| region.edge));
        let classes = regions.flat_map(|region| &region.classes).map(|&class| class as u64);
        out.counts("classes", &[classes.clone().count()], classes);
    }

    pub fn read(saved: &mut Reader, n_features: usize, n_classes: usize) -> Result<Self> {
        let len = saved.rows("edges")?.min(MOST_REGIONS);
        let edges = saved.floats("edges", &[len], FINITE)?;
        let shapes = saved.counts("shapes", &[len, 3], (n_features.max(n_classes) + 1) as u64)?;
        let mut all_classes = saved.indices("classes", n_classes)?.into_iter();
        let mut regions = Vec::new();
        for (&[column, is_above, count], edge) in shapes.as_chunks().0.iter().zip(edges) {
            let classes: Vec<usize> = all_classes.by_ref().take(count as usize).collect();
            consistent(!classes.is_empty() && (column as usize) < n_features, "shapes")?;
            regions.push(Region { column: column as usize, edge, is_above: is_above > 0, classes });
        }
        Ok(Self(regions))
    }
}
