//! Training from scratch on a whole data set.

use super::{Model, arrangement};
use crate::art::training::Outputs;
use crate::data::outcome::{CodedTargets, Targets};
use crate::data::{rows::Rows, selection::Selection};
use crate::encode::{LabelledRow, Sample};
use crate::error::{Result, require};
use crate::numeric::random::{draw, shuffle, splitmix64};
use crate::pipeline::FitData;
use crate::stream::Stream;
use crate::support::{memory::check_free, monitor::Monitor};

/// The most rows that the scales and the weights are learned from.
pub(crate) const SUBSAMPLE_ROWS: usize = 4000;
/// Wide rows are fewer, so that they have at most about this many numbers.
const SUBSAMPLE_NUMBERS: usize = 1 << 24;
/// A rare class has at least so many of its rows among them, if it has that many.
const LEAST_CLASS_ROWS: usize = 16;
/// Sets the shuffle apart from the other draws of the same seed. Any large number would do.
const ORDER_STREAM: u64 = 1 << 32;

impl Model {
    /// Starts afresh and learns the rows, shuffled unless the options say otherwise.
    /// On failure nothing changes.
    pub fn fit(&mut self, rows: Rows, targets: Targets) -> Result<()> {
        let model = self.restarted(targets)?;
        let codes = model.code_labels(targets)?.codes;
        let threads = self.config.options.threads();
        *self = model.fitted(rows, targets.coded(&codes), 0, threads, &mut Monitor::silent())?;
        Ok(())
    }

    /// Has the model learn the rows. Each `part` of a data set is shuffled in its own way.
    /// Voters and folds are spread over `threads`.
    ///
    /// One that has learned before starts its categories afresh but keeps its scales, weights and
    /// pooling, so that it can be merged with others that began as it did.
    pub(crate) fn fitted(
        mut self,
        rows: Rows,
        targets: CodedTargets,
        part: u64,
        threads: usize,
        monitor: &mut Monitor,
    ) -> Result<Self> {
        self.check_batch(rows, targets, 0)?;
        let weighted = Selection::of_weighted(rows, targets)?;
        let (rows, targets) =
            weighted.as_ref().map_or((rows, targets), |it| it.view(rows, targets));
        require!(rows.count() > 0, "sample_weight is zero for every row; some must have weight");
        if self.rows_seen == 0 {
            self.task.check_classes_are_all()?;
            if self.settings.fits_as_stream {
                let order = self.shuffled((0..rows.count()).collect(), part).into_iter();
                self.learn_in_turn(rows, targets, Vec::new(), order, monitor, |_, _, _| Ok(()))?;
                return Ok(self);
            }
            let encoder = &mut self.pipeline.encoder;
            *encoder = encoder.with_column_types(rows, &self.features)?.into_owned();
            encoder.choose_levels(rows);
        }
        let translated = self.pipeline.encoder.translate(rows, &self.features)?;
        let rows = Rows::of(&translated, self.pipeline.encoder.width())
            .with_values(&translated, rows.weights());
        self.pipeline.encoder.include(
            rows,
            |column| self.features.describe(column, "X"),
            monitor,
        )?;
        if self.settings.takes_weights {
            let arranged = arrangement::arranged(rows, targets, self.settings.shuffles)?;
            let (rows, targets) = arranged.view(rows, targets);
            let visits = arrangement::visits(&arranged.weights, self.pipeline.spec.seed);
            self.train(rows, targets, &self.shuffled(visits, part), threads, monitor)?;
        } else {
            let order = self.shuffled((0..rows.count()).collect(), part);
            self.train(rows, targets, &order, threads, monitor)?;
        }
        self.rows_seen = rows.count() as u64;
        self.stream = match self.check_online() {
            Ok(()) => Stream::after_fit(&self.pipeline.encoder, self.rows_seen),
            Err(_) => Stream::Fixed,
        };
        Ok(self)
    }

    /// Has the task and new members learn translated rows in this `order`.
    fn train(
        &mut self,
        rows: Rows,
        targets: CodedTargets,
        order: &[usize],
        threads: usize,
        monitor: &mut Monitor,
    ) -> Result<()> {
        let is_new = self.rows_seen == 0;
        let classes = &self.task.classes_for_fit(targets, order, monitor)?;
        self.pipeline.members = if is_new {
            self.fit_encoder(rows, classes, targets, monitor)?;
            self.pipeline.spec.new_members(&self.pipeline.encoder, true)?
        } else {
            self.pipeline.members.emptied(self.pipeline.context())?
        };
        let spans = &self.task.output_spans().to_vec();
        let outputs = Outputs { values: targets.all_values(), spans };
        let pooled_classes = is_new.then_some(self.task.n_classes());
        let data = FitData { rows, classes, outputs, order, threads, pooled_classes };
        self.epochs = self.task.fit(&mut self.pipeline, data, monitor)? as u64;
        Ok(())
    }

    /// The order in which `fit` takes these rows.
    fn shuffled(&self, mut rows: Vec<usize>, part: u64) -> Vec<usize> {
        if self.settings.shuffles {
            shuffle(&mut rows, splitmix64(self.pipeline.spec.seed ^ ORDER_STREAM, part));
        }
        rows
    }

    /// Has the encoder learn from translated rows that are drawn at random.
    fn fit_encoder(
        &mut self,
        rows: Rows,
        classes: &[usize],
        targets: CodedTargets,
        monitor: &mut Monitor,
    ) -> Result<()> {
        let seed = self.pipeline.spec.seed;
        let encoder = &mut self.pipeline.encoder;
        let count =
            (SUBSAMPLE_NUMBERS / rows.width()).clamp(Sample::capacity(encoder), SUBSAMPLE_ROWS);
        let mut drawn = vec![0];
        if encoder.needs_sample(rows) {
            let n_classes = self.task.classes().map_or(0, |classes| classes.labels.len());
            drawn = with_rare_classes(
                draw(rows.count(), rows.count(), seed),
                count,
                classes,
                n_classes,
            );
        }
        check_free(2 * drawn.len() * rows.width() * size_of::<f64>())?;
        let mut sample = Sample::default();
        for row in drawn {
            let values = rows.get(row);
            let targets = targets.values(row);
            sample.push(LabelledRow { values, class: classes[row], targets, weight: 1.0 });
        }
        sample.fit_encoder(encoder, rows, seed, monitor)
    }
}

/// The first `count` of the `shuffled` rows. Later rows of the classes that have few among them
/// take the places of up to a quarter. A model without labels has 0 for `n_classes`.
fn with_rare_classes(
    mut shuffled: Vec<usize>,
    count: usize,
    classes: &[usize],
    n_classes: usize,
) -> Vec<usize> {
    let later = shuffled.split_off(count.min(shuffled.len()));
    if n_classes == 0 {
        return shuffled;
    }
    let mut class_rows = vec![0; n_classes];
    for &row in &shuffled {
        class_rows[classes[row]] += 1;
    }
    let mut places = (0..shuffled.len()).step_by(4);
    for row in later {
        if class_rows[classes[row]] >= LEAST_CLASS_ROWS {
            continue;
        }
        let is_spare = |&place: &usize| class_rows[classes[shuffled[place]]] > LEAST_CLASS_ROWS;
        let Some(place) = places.find(is_spare) else { break };
        class_rows[classes[shuffled[place]]] -= 1;
        class_rows[classes[row]] += 1;
        shuffled[place] = row;
    }
    shuffled
}
