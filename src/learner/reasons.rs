//! Why a row gets its answer: which features put it nearer to one category than to its rival.

use super::Model;
use crate::art::network::{Answers, Workspace};
use crate::data::outcome::Outcome;
use crate::ensemble::{Member, Members};
use crate::numeric::{argmax, dot, normalise};

/// The case for one row's answer.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Reasons {
    /// In an ensemble, the voter whose own case is most like that of all. The categories are its.
    pub voter: Option<usize>,
    /// The strongest category of the predicted class, or the rule that holds.
    pub category: Option<usize>,
    /// The strongest of any other class or, in an ensemble, of the second likeliest.
    pub runner_up: Option<usize>,
    /// Whether the row lies in `category`.
    pub is_inside: bool,
    /// The row's distances from the two. An ensemble's are means over its voters, by their say.
    pub distances: [f64; 2],
    /// Each feature's part in the second distance, less its part in the first.
    pub contributions: Vec<f64>,
}

impl Model {
    /// `network` gives the model's answers for `x`.
    pub(super) fn reasons_for(
        &self,
        network: &dyn Answers,
        x: &[f64],
        workspace: &mut Workspace,
    ) -> Reasons {
        if self.rule_list.is_some() {
            let category = network.strongest(x, workspace.query(), &|_, _| true);
            return Reasons { category, is_inside: true, ..Reasons::default() };
        }
        let has_classes = matches!(self.outcome, Outcome::Classes(_));
        let predicted = has_classes
            .then(|| network.probabilities(x, &mut workspace.queries[0], &mut workspace.evidence));
        let Members::Voting(voting) = &self.body else {
            return self.case_of(&self.body.units()[0], x, predicted, None, workspace);
        };
        predicted.into_iter().for_each(|class| workspace.evidence[class] = -1.0);
        let second = argmax(&workspace.evidence);
        // An offset or a weight can favour a class that has no category left.
        let is_held = |voter: &Member| {
            voter.strongest(x, workspace.query(), &|_, class| Some(class) == predicted).is_some()
        };
        let second = voting.voters.iter().any(is_held).then_some(second);
        let voters = voting.voters.iter().zip(voting.says()).enumerate();
        let cases = voters.map(|(number, (voter, say))| {
            let case = Reasons {
                voter: Some(number),
                ..self.case_of(voter, x, predicted, second, workspace)
            };
            // Other shapes' distances are on scales of their own, and are harder to read.
            let standing = (
                case.category.is_some(),
                case.runner_up.is_some(),
                !voter.algorithm.builder().needs().squares,
            );
            (standing, say.max(1e-12), case)
        });
        let mut cases: Vec<_> = cases.collect();
        let best = cases.iter().map(|case| case.0).max();
        cases.retain(|case| Some(case.0) == best);
        let (mut says, cases): (Vec<f64>, Vec<Reasons>) =
            cases.into_iter().map(|case| (case.1, case.2)).unzip();
        normalise(&mut says);
        let mean = |value: &dyn Fn(&Reasons) -> f64| {
            cases.iter().zip(&says).map(|(case, say)| say * value(case)).sum()
        };
        let contributions: Vec<f64> =
            (0..self.encoder.width()).map(|i| mean(&|case| case.contributions[i])).collect();
        let likeness = |case: &Reasons| {
            dot(&case.contributions, &contributions)
                / dot(&case.contributions, &case.contributions).sqrt().max(1e-300)
        };
        let typical = cases[argmax(&cases.iter().map(likeness).collect::<Vec<_>>())].clone();
        Reasons {
            distances: [0, 1].map(|i| mean(&|case| case.distances[i])),
            contributions,
            ..typical
        }
    }

    /// One network's case for the `predicted` class, against the `second` or else against all.
    fn case_of(
        &self,
        unit: &Member,
        x: &[f64],
        predicted: Option<usize>,
        second: Option<usize>,
        workspace: &mut Workspace,
    ) -> Reasons {
        let own = unit.strongest(x, workspace.query(), &|_, class| Some(class) == predicted);
        // A single model may predict a class that is in the minority in all its categories.
        let category =
            own.or_else(|| unit.strongest(x, workspace.query(), &|_, _| second.is_none()));
        let is_rival = |index, class| {
            Some(index) != category
                && Some(class) != predicted
                && second.is_none_or(|it| it == class)
        };
        let runner_up = unit.strongest(x, workspace.query(), &is_rival);
        let [(near, is_inside), (far, _)] = [category, runner_up.or(category)].map(|category| {
            let offsets = category.map(|j| unit.view.with(x, |x| unit.network.offsets(j, x)));
            let (parts, is_inside) =
                offsets.map_or((Vec::new(), false), |it| (it.parts, it.is_inside));
            (unit.view.by_column(&self.encoder, &parts), is_inside)
        });
        let distances = [&near, &far].map(|parts| parts.iter().sum());
        let contributions = far.iter().zip(near).map(|(far, near)| far - near).collect();
        Reasons { voter: None, category, runner_up, is_inside, distances, contributions }
    }
}
