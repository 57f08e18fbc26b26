//! Why a row gets its answer: which features put it nearer to one category than to its rival.

use super::PredictionBatch;
use crate::art::network::Answers;
use crate::data::rows::Rows;
use crate::encode::Encoder;
use crate::ensemble::{Ensemble, Member, Members};
use crate::error::Result;
use crate::geometry::Query;
use crate::numeric::{argmax, dot, normalise};
use crate::pipeline::Pipeline;
use crate::support::memory::check_free;

/// Voters without any weight count equally, if no others are left.
const LEAST_WEIGHT: f64 = 1e-12;

/// The case for one row's answer.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Reasons {
    /// In an ensemble, the voter whose own case is most like that of all. The categories are its.
    pub voter: Option<usize>,
    /// The strongest category of the predicted class, or the rule that holds.
    pub category: Option<usize>,
    /// The strongest of any other class or cluster or, in an ensemble, of the second likeliest.
    pub runner_up: Option<usize>,
    /// Whether the row lies in `category`.
    pub is_inside: bool,
    /// The row's distances from the two. An ensemble's are means over its voters, by their weights.
    pub distances: [f64; 2],
    /// For each of [`Model::column_names`](crate::Model::column_names), its part in the second
    /// distance less its part in the first.
    pub contributions: Vec<f64>,
}

/// The classes whose categories are compared.
#[derive(Clone, Copy)]
struct Contrast {
    /// `None` for a model without classes.
    predicted: Option<usize>,
    /// `None` takes the strongest category of any other class.
    rival: Option<usize>,
}

/// A classifier also gives each row's `probabilities`.
pub(super) fn of_batch(
    batch: PredictionBatch,
    probabilities: Option<Rows>,
) -> Result<Vec<Reasons>> {
    check_free(size_of_val(batch.rows.values()))?;
    let pipeline = batch.pipeline;
    batch.map_encoded(1, |block, workspace, out| {
        for (row, out) in out.iter_mut().enumerate() {
            let probabilities = probabilities.map(|all| all.get(block.first + row));
            *out = of_row(pipeline, block.encoded.get(row), probabilities, workspace.query());
        }
    })
}

fn of_row(
    pipeline: &Pipeline,
    x: &[f64],
    probabilities: Option<&[f64]>,
    query: &mut Query,
) -> Reasons {
    let predicted = probabilities.map(argmax);
    let mut contrast = Contrast { predicted, rival: None };
    match &pipeline.members {
        Members::Single(member) => of_member(member, &pipeline.encoder, x, contrast, query),
        Members::Ensemble(ensemble) => {
            let is_predicted = |_, class| Some(class) == predicted;
            let has_it = |voter: &Member| voter.strongest(x, query, &is_predicted).is_some();
            // An offset or a weight can favour a class that has no category left.
            if let Some((predicted, probabilities)) = predicted.zip(probabilities)
                && ensemble.voters.iter().any(has_it)
            {
                let mut others = probabilities.to_vec();
                others[predicted] = -1.0;
                contrast.rival = Some(argmax(&others));
            }
            of_ensemble(ensemble, &pipeline.encoder, x, contrast, query)
        }
    }
}

/// The weighted mean of the reasons of those voters that have the fullest ones.
fn of_ensemble(
    ensemble: &Ensemble,
    encoder: &Encoder,
    x: &[f64],
    contrast: Contrast,
    query: &mut Query,
) -> Reasons {
    let mut best_rank = (false, false, false);
    let mut weights = Vec::new();
    let mut cases = Vec::new();
    for (number, (voter, weight)) in
        ensemble.voters.iter().zip(ensemble.voter_weights()).enumerate()
    {
        let case = Reasons { voter: Some(number), ..of_member(voter, encoder, x, contrast, query) };
        // Other shapes' distances are on scales of their own, and are harder to read.
        let has_boxes = !voter.algorithm.builder().needs().squares;
        let rank = (case.category.is_some(), case.runner_up.is_some(), has_boxes);
        if rank > best_rank {
            best_rank = rank;
            weights.clear();
            cases.clear();
        }
        if rank == best_rank {
            weights.push(weight.max(LEAST_WEIGHT));
            cases.push(case);
        }
    }
    normalise(&mut weights);
    let mean = |value: &dyn Fn(&Reasons) -> f64| -> f64 {
        cases.iter().zip(&weights).map(|(case, weight)| weight * value(case)).sum()
    };
    let distances = [0, 1].map(|side| mean(&|case| case.distances[side]));
    let contributions: Vec<f64> =
        (0..encoder.width()).map(|column| mean(&|case| case.contributions[column])).collect();
    let likeness = |case: &Reasons| {
        let length = dot(&case.contributions, &case.contributions).sqrt();
        dot(&case.contributions, &contributions) / length.max(1e-300)
    };
    let typical = argmax(&cases.iter().map(likeness).collect::<Vec<_>>());
    Reasons { distances, contributions, ..cases.swap_remove(typical) }
}

fn of_member(
    member: &Member,
    encoder: &Encoder,
    x: &[f64],
    Contrast { predicted, rival }: Contrast,
    query: &mut Query,
) -> Reasons {
    let mut category = member.strongest(x, query, &|_, class| Some(class) == predicted);
    // A single model may predict a class that is in the minority in all its categories.
    if category.is_none() && rival.is_none() {
        category = member.strongest(x, query, &|_, _| true);
    }
    let own_cluster = category.map(|category| member.network.cluster(category));
    let is_rival = |index, class| {
        Some(member.network.cluster(index)) != own_cluster
            && Some(class) != predicted
            && rival.is_none_or(|it| it == class)
    };
    let runner_up = member.strongest(x, query, &is_rival);

    let offsets = |category: usize| member.view.with(x, |x| member.network.offsets(category, x));
    let own = category.map(offsets);
    let other = runner_up.or(category).map(offsets);
    let is_inside = own.as_ref().is_some_and(|own| own.is_inside);
    let [near, far] = [own, other].map(|offsets| {
        member.view.by_column(encoder, &offsets.map(|it| it.parts).unwrap_or_default())
    });
    let distances = [near.iter().sum(), far.iter().sum()];
    let contributions = far.iter().zip(near).map(|(far, near)| far - near).collect();
    Reasons { voter: None, category, runner_up, is_inside, distances, contributions }
}
