//! A finished list of rules. It answers for translated rows, not encoded ones, so that a printed
//! threshold is exactly the one that it uses.

use super::{Condition, Examples, Test};
use crate::encode::Encoder;
use crate::error::Result;
use crate::numeric::{argmax, normalise};
use crate::support::monitor::Monitor;
use crate::tensors::{ANY_COUNT, FINITE, Reader, Writer, consistent, inconsistent};

#[derive(Clone, Default)]
pub(crate) struct RuleList {
    /// The last is the default, and has no conditions.
    pub rules: Vec<Vec<Condition>>,
    /// For each rule, its training rows of each class.
    pub counts: Vec<Vec<u64>>,
}

impl RuleList {
    /// Adds the default to `rules`, and counts all the rows. Each rule must answer for some.
    pub(super) fn counted(
        mut rules: Vec<Vec<Condition>>,
        examples: Examples,
        monitor: &mut Monitor,
    ) -> Result<Self> {
        rules.push(Vec::new());
        let mut list = Self { counts: vec![vec![0; examples.n_classes]; rules.len()], rules };
        for &row in examples.order {
            let rule = list.first(examples.rows.get(row));
            list.counts[rule][examples.classes[row]] += 1;
            monitor.tick_unseen()?;
        }
        Ok(list)
    }

    /// Drops each rule that has the default's answer, if the later rules would give that to its rows
    /// too. If all have that answer they stay, since they still say where a rare class is likelier.
    pub(crate) fn drop_repeats(
        &mut self,
        examples: Examples,
        answer: impl Fn(&Self, usize) -> usize,
    ) {
        let mut answers: Vec<usize> =
            (0..self.rules.len()).map(|rule| answer(self, rule)).collect();
        let default = answers[answers.len() - 1];
        if answers.iter().all(|&class| class == default) {
            return;
        }
        for rule in (0..self.rules.len() - 1).rev() {
            if answers[rule] != default {
                continue;
            }
            let conditions = self.rules.remove(rule);
            let is_own = |row: &[f64]| conditions.iter().all(|it| it.holds(row));
            let rows = examples.order.iter().filter(|&&row| is_own(examples.rows.get(row)));
            let firsts =
                rows.map(|&row| (self.first(examples.rows.get(row)), examples.classes[row]));
            let moved: Vec<(usize, usize)> = firsts.filter(|&(first, _)| first >= rule).collect();
            if moved.iter().any(|&(first, _)| answers[first + 1] != default) {
                self.rules.insert(rule, conditions);
                continue;
            }
            self.counts.remove(rule);
            answers.remove(rule);
            moved.into_iter().for_each(|(first, class)| self.counts[first][class] += 1);
        }
    }

    /// The first rule that holds for a row.
    pub fn first(&self, row: &[f64]) -> usize {
        self.rules.iter().take_while(|rule| !rule.iter().all(|it| it.holds(row))).count()
    }

    /// Fills in a rule's share of each class, and returns its commonest.
    pub fn shares(&self, rule: usize, evidence: &mut [f64]) -> usize {
        evidence.iter_mut().zip(&self.counts[rule]).for_each(|(share, &rows)| *share = rows as f64);
        normalise(evidence);
        argmax(evidence)
    }

    /// For each column, the rows of the rules that test it, each shared among its conditions.
    pub fn rows_tested(&self, width: usize) -> Vec<f64> {
        let mut rows = vec![0.0; width];
        for (rule, counts) in self.rules.iter().zip(&self.counts) {
            let share = counts.iter().sum::<u64>() as f64 / rule.len() as f64;
            rule.iter().for_each(|condition| rows[condition.column] += share);
        }
        rows
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        let conditions = self.rules.iter().flatten();
        let (len, shape) = (conditions.clone().count(), [self.rules.len(), self.counts[0].len()]);
        let tests = conditions.clone().map(|condition| match condition.test {
            Test::AtMost(bound) => (0, bound),
            Test::Above(bound) => (1, bound),
            Test::Among(levels) => (2, levels.into()),
            Test::Any(passes) => (3, passes.into()),
        });
        out.counts("lengths", &shape[..1], self.rules.iter().map(|rule| rule.len() as u64));
        out.counts("columns", &[len], conditions.clone().map(|condition| condition.column as u64));
        out.counts("takes_gaps", &[len], conditions.map(|condition| condition.takes_gaps.into()));
        out.counts("tests", &[len], tests.clone().map(|test| test.0));
        out.floats("operands", &[len], tests.map(|test| test.1));
        out.counts("counts", &shape, self.counts.iter().flatten().copied());
    }

    pub fn read(saved: &mut Reader, encoder: &Encoder, n_classes: usize) -> Result<Self> {
        let columns = saved.indices("columns", encoder.width())?;
        let (shape, lengths) = ([columns.len()], saved.indices("lengths", columns.len() + 1)?);
        let tests = saved.counts("tests", &shape, 4)?;
        let takes_missing = saved.counts("takes_gaps", &shape, 2)?;
        let operands = saved.floats("operands", &shape, FINITE)?;
        let condition = |at: usize| {
            let test = match (tests[at], encoder.levels(columns[at]).is_some()) {
                (0, false) => Test::AtMost(operands[at]),
                (1, false) => Test::Above(operands[at]),
                (2, true) => Test::Among(operands[at] as u32),
                (3, false) => Test::Any(operands[at] != 0.0),
                _ => return Err(inconsistent("tests")),
            };
            Ok(Condition { column: columns[at], test, takes_gaps: takes_missing[at] == 1 })
        };
        let mut conditions = (0..columns.len()).map(condition);
        let rules = lengths.iter().map(|&length| conditions.by_ref().take(length).collect());
        let rules: Vec<Vec<_>> = rules.collect::<Result<_>>()?;
        let counts = saved.counts("counts", &[rules.len(), n_classes], ANY_COUNT)?;
        let counts: Vec<_> = counts.chunks(n_classes.max(1)).map(<[_]>::to_vec).collect();
        consistent(lengths.last() == Some(&0) && n_classes > 0, "lengths")?;
        consistent(counts.iter().all(|rows| rows.iter().any(|&rows| rows > 0)), "counts")?;
        Ok(Self { rules, counts })
    }
}
