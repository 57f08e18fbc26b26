//! Why a row gets its answer: which features put it nearer to one category than to its rival.

use super::PredictionBatch;
use crate::art::network::Answers;
use crate::encode::Encoder;
use crate::ensemble::{Member, Members};
use crate::error::{Error, Result};
use crate::geometry::Query;
use crate::support::memory::check_free;

/// The case for one row's answer.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Reasons {
    /// The strongest category of the predicted class, or the rule that holds.
    pub category: Option<usize>,
    /// The strongest of any other class or cluster.
    pub runner_up: Option<usize>,
    /// Whether the row lies in `category`.
    pub is_inside: bool,
    /// The row's distances from the two.
    pub distances: [f64; 2],
    /// For each of [`Model::column_names`](crate::Model::column_names), its part in the second
    /// distance less its part in the first.
    pub contributions: Vec<f64>,
}

/// A classifier also gives each row's `predicted` class.
pub(super) fn of_batch(batch: PredictionBatch, predicted: &[usize]) -> Result<Vec<Reasons>> {
    check_free(size_of_val(batch.rows.values()))?;
    let (Members::Single(member), None) = (&batch.pipeline.members, &batch.pipeline.additive)
    else {
        return Err(Error::Invalid("no one category decides in this model; use attribute".into()));
    };
    let encoder = &batch.pipeline.encoder;
    batch.map_encoded(1, |block, workspace, out| {
        for (row, out) in out.iter_mut().enumerate() {
            let predicted = predicted.get(block.first + row).copied();
            *out = of_row(member, encoder, block.encoded.get(row), predicted, workspace.query());
        }
    })
}

fn of_row(
    member: &Member,
    encoder: &Encoder,
    x: &[f64],
    predicted: Option<usize>,
    query: &mut Query,
) -> Reasons {
    // A model may predict a class that is in the minority in all its categories.
    let of_class = member.strongest(x, query, &|_, class| Some(class) == predicted);
    let category = of_class.or_else(|| member.strongest(x, query, &|_, _| true));
    let own_cluster = category.map(|category| member.network.cluster(category));
    let is_rival = |index, class| {
        Some(member.network.cluster(index)) != own_cluster && Some(class) != predicted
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
    Reasons { category, runner_up, is_inside, distances, contributions }
}
