//! A classifier whose answers come from a list of rules, which it draws from boxes.
//!
//! The pipeline's one member only tells how familiar a row is.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::class_weights::ClassWeights;
use super::classifier::Classifier;
use super::{Prediction, PredictionBatch, Reasons, Task, TaskSpec, Training};
use super::{novelty, wrong_targets};
use crate::art::network::Answers;
use crate::art::training::TrainingSet;
use crate::data::labels::Label;
use crate::data::outcome::{Classes, CodedTargets, LabelCodes, Outcome};
use crate::encode::{Encoder, view::WeightSpec};
use crate::ensemble::{Member, Members, grid_boxes};
use crate::error::{Error, Result};
use crate::geometry::Query;
use crate::numeric::{make_first_largest, random::draw};
use crate::pipeline::{FitData, Pipeline};
use crate::rules::{Examples, Rule, RuleArtmap, RuleList};
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer};

/// The search looks at about so many numbers, within these counts of rows.
const SEARCHED_NUMBERS: usize = 1 << 21;
const LEAST_SEARCHED_ROWS: usize = 2000;
const MOST_SEARCHED_ROWS: usize = 20_000;
/// More rows than this barely move the threshold for strange ones.
const FAMILIAR_ROWS: usize = 5000;

#[derive(Clone)]
pub(super) struct RuleClassifier {
    /// Holds the classes and their weights.
    base: Classifier,
    params: RuleArtmap,
    list: RuleList,
}

impl RuleClassifier {
    pub fn new(base: Classifier, params: RuleArtmap) -> Self {
        Self { base, params, list: RuleList::default() }
    }
}

/// Fills in a rule's probability of each class, and returns the class that it answers with.
fn answer(
    list: &RuleList,
    rule: usize,
    weights: Option<&ClassWeights>,
    evidence: &mut [f64],
) -> usize {
    let commonest = list.shares(rule, evidence);
    weights.map_or(commonest, |weights| weights.apply(commonest, evidence))
}

impl Task for RuleClassifier {
    fn outcome(&self) -> Outcome {
        self.base.outcome()
    }

    fn n_classes(&self) -> usize {
        self.base.n_classes()
    }

    fn classes(&self) -> Option<&Classes> {
        self.base.classes()
    }

    fn n_categories(&self, _pipeline: &Pipeline) -> usize {
        self.list.rules.len()
    }

    fn column_weights(&self, pipeline: &Pipeline) -> Vec<f64> {
        self.list.rows_tested(pipeline.encoder.width())
    }

    fn rules(&self) -> Vec<Rule> {
        let weights = self.base.weights();
        let mut evidence = vec![0.0; self.n_classes()];
        let mut rules = Vec::new();
        for (rule, counts) in self.list.counts.iter().enumerate() {
            let class = answer(&self.list, rule, weights.as_ref(), &mut evidence);
            let support = counts.iter().sum();
            rules.push(Rule {
                conditions: self.list.rules[rule].clone(),
                outcome: self.base.classes.labels[class].clone(),
                support,
                purity: counts[class] as f64 / support as f64,
            });
        }
        rules
    }

    fn reconfigure(&mut self, spec: &TaskSpec) -> Result<()> {
        let TaskSpec::RuleList(settings, _) = spec else { return Err(wrong_targets()) };
        self.base.set_settings(settings)
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        self.base.write(out);
        if !self.list.rules.is_empty() {
            out.section("rules", |out| self.list.write(out));
        }
    }

    fn read(&mut self, saved: &mut Reader, encoder: &Encoder) -> Result<()> {
        self.base.read(saved, encoder)?;
        self.list =
            saved.section("rules", |saved| RuleList::read(saved, encoder, self.n_classes()))?;
        Ok(())
    }
}

impl Training for RuleClassifier {
    fn code_labels(&self, labels: &[Label]) -> Result<LabelCodes> {
        self.base.code_labels(labels)
    }

    fn check_targets(&self, targets: CodedTargets, n_rows: usize, n_new: usize) -> Result<()> {
        self.base.check_targets(targets, n_rows, n_new)
    }

    fn check_classes_are_all(&self) -> Result<()> {
        self.base.check_classes_are_all()
    }

    fn classes_for_fit<'a>(
        &mut self,
        targets: CodedTargets<'a>,
        order: &[usize],
        monitor: &mut Monitor,
    ) -> Result<Cow<'a, [usize]>> {
        self.base.classes_for_fit(targets, order, monitor)
    }

    fn fit(
        &mut self,
        pipeline: &mut Pipeline,
        data: FitData,
        monitor: &mut Monitor,
    ) -> Result<usize> {
        let FitData { rows, classes, outputs, order, .. } = data;
        self.base.count_all(data);
        let count =
            (SEARCHED_NUMBERS / rows.width()).clamp(LEAST_SEARCHED_ROWS, MOST_SEARCHED_ROWS);
        let mut places = draw(order.len(), count, pipeline.spec.seed);
        places.sort_unstable();
        let searched: &Vec<usize> = &places.into_iter().map(|place| order[place]).collect();

        let Pipeline { spec, encoder, members, .. } = pipeline;
        let context = spec.context(encoder);
        let source = &|chosen: &[usize], out: &mut [f64]| encoder.encode_chosen(rows, chosen, out);
        let data = TrainingSet {
            source,
            dim: encoder.dim(),
            classes,
            outputs,
            order: searched,
            threads: 1,
        };
        let mut boxes = Vec::new();
        for algorithm in RuleArtmap::networks() {
            let mut network =
                Members::Single(Member::new(algorithm, WeightSpec::default(), context, true)?);
            network.fit(data, rows, None, monitor)?;
            boxes.extend(rows_of_boxes(network.answers(), data, monitor)?);
        }
        let member = &mut members.all_mut()[0];
        grid_boxes::fit(member, context, data, rows, FAMILIAR_ROWS, spec.seed, monitor)?;

        let weights = &WeightSpec::default().weights(encoder);
        let examples =
            Examples { rows, classes, n_classes: self.n_classes(), order, searched, weights };
        self.list = self.params.learn(examples, encoder, &boxes, monitor)?;
        let class_weights = self.base.weights();
        self.list.drop_repeats(examples, |list, rule| {
            answer(list, rule, class_weights.as_ref(), &mut vec![0.0; examples.n_classes])
        });
        Ok(1)
    }

    fn check_online(&self) -> Result<()> {
        Err(Error::Invalid("a list of rules can only be learned by fit".into()))
    }

    fn class_for_row(
        &mut self,
        targets: CodedTargets,
        row: usize,
        query: &mut Query,
    ) -> Result<usize> {
        self.base.class_for_row(targets, row, query)
    }

    fn check_mergeable(&self) -> Result<()> {
        Err(Error::Invalid("lists of rules cannot be joined".into()))
    }
}

impl Prediction for RuleClassifier {
    fn predict_classes(&self, batch: PredictionBatch) -> Result<Vec<usize>> {
        let weights = self.base.weights();
        batch.map_translated(1, |row, workspace, out| {
            out[0] =
                answer(&self.list, self.list.first(row), weights.as_ref(), &mut workspace.evidence);
        })
    }

    fn probabilities(&self, batch: PredictionBatch) -> Result<Vec<f64>> {
        let weights = self.base.weights();
        batch.map_translated(self.n_classes(), |row, _, out| {
            let class = answer(&self.list, self.list.first(row), weights.as_ref(), out);
            make_first_largest(out, class);
        })
    }

    /// Without a threshold, it abstains where only the default holds.
    fn predict_or_abstain(&self, batch: PredictionBatch) -> Result<Vec<Option<usize>>> {
        let weights = self.base.weights();
        let default_rule = self.list.rules.len() - 1;
        novelty::predict_or_abstain(
            batch,
            |row, workspace| {
                let rule = self.list.first(row.translated);
                answer(&self.list, rule, weights.as_ref(), &mut workspace.evidence)
            },
            |row, workspace| {
                let rule = self.list.first(row.translated);
                (rule != default_rule)
                    .then(|| answer(&self.list, rule, weights.as_ref(), &mut workspace.evidence))
            },
        )
    }

    fn winners(&self, batch: PredictionBatch) -> Result<Vec<Option<usize>>> {
        batch.map_translated(1, |row, _, out| out[0] = Some(self.list.first(row)))
    }

    fn reasons(&self, batch: PredictionBatch) -> Result<Vec<Reasons>> {
        let reasons = |category| Reasons { category, is_inside: true, ..Reasons::default() };
        Ok(self.winners(batch)?.into_iter().map(reasons).collect())
    }
}

/// Groups the places in the order by the best box of their row's own class.
fn rows_of_boxes(
    network: &dyn Answers,
    data: TrainingSet,
    monitor: &mut Monitor,
) -> Result<Vec<Vec<usize>>> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    let mut query = Query::default();
    let mut place = 0;
    data.for_each(monitor, |x, row| {
        let own_class = data.classes[row];
        let best = network.strongest(x, &mut query, &|_, class| class == own_class);
        groups.entry((best, own_class)).or_default().push(place);
        place += 1;
        Ok(())
    })?;
    Ok(groups.into_values().collect())
}
