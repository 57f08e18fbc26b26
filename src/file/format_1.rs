//! Opening the files of release 0.1.0. Nothing else knows of their format.
//!
//! Their JSON had two parts: `model`, for the crate, and `notes`, which only Python wrote.

use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;

use super::container::damaged;
use crate::data::columns::Columns;
use crate::data::labels::Label;
use crate::data::outcome::{Classes, Outcome};
use crate::ensemble::{EnsembleSpec, MemberSpec};
use crate::error::{Result, require};
use crate::learner::{Config, ModelDescription};
use crate::limits::MAX_CLASSES;
use crate::models::{Algorithm, TaskKind};
use crate::params::Fields;
use crate::pipeline::MemberSpecs;
use crate::tensors::{Tensor, Values};

#[derive(Deserialize)]
struct Spec {
    kind: String,
    params: Fields,
    n_features: usize,
    n_targets: usize,
    feature_names: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
struct Notes {
    params: Fields,
    classes: Option<NotedClasses>,
    is_flat: bool,
    output_names: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct NotedClasses {
    dtype: String,
    values: Vec<Label>,
}

/// A voter, or a kind of voter. It repeated the ensemble's options among its parameters.
#[derive(Deserialize)]
struct Voter {
    kind: String,
    params: Fields,
    #[serde(default)]
    weight: f64,
}

pub(super) fn migrate(
    mut header: Value,
    tensors: &mut BTreeMap<String, Tensor>,
) -> Result<ModelDescription> {
    let spec: Spec = serde_json::from_value(header["model"].take()).map_err(damaged)?;
    let notes = serde_json::from_value(header["notes"].take());
    let notes =
        notes.unwrap_or_else(|_| Notes { is_flat: spec.n_targets == 1, ..Notes::default() });
    let mut fields = spec.params.clone();
    let specs = fields.remove("voters").map(member_specs).transpose()?;
    if let Some(specs) = &specs {
        // Only Python knew the kinds that the voters were drawn from.
        let voters: Vec<_> = specs.iter().map(|member| &member.algorithm).collect();
        fields.extend([
            ("estimators".into(), json!(voters)),
            ("n_voters".into(), json!(specs.len())),
        ]);
    }
    fields.extend(notes.params.iter().map(|(name, value)| (name.clone(), value.clone())));
    update_fields(&mut fields)?;
    keep_the_old_ways(&mut fields);
    let config = Config::take(&spec.kind, &mut fields)?;
    let task = config.task().ok_or_else(|| damaged("format 1 had no such model"))?;
    let n_classes =
        if task == TaskKind::Classification { spec.n_targets.min(MAX_CLASSES) } else { 0 };
    update_tensors(tensors, n_classes);
    let varies_rows = spec.params.get("shuffle") == Some(&Value::Bool(true));
    let members = match specs {
        Some(voters) => {
            MemberSpecs::Ensemble(EnsembleSpec { voters, varies_rows, pooling_params: None })
        }
        None => MemberSpecs::Single(Default::default()),
    };
    Ok(ModelDescription {
        outcome: outcome(task, notes, spec.n_targets)?,
        config,
        features: columns(spec.n_features, spec.feature_names)?,
        seed: spec.params.get("seed").and_then(Value::as_u64).unwrap_or_default(),
        members,
        vocabulary: Default::default(),
        earlier_params: Vec::new(),
    })
}

fn member_specs(voters: Value) -> Result<Vec<MemberSpec>> {
    let voters: Vec<Voter> = serde_json::from_value(voters).map_err(damaged)?;
    let member = |mut voter: Voter| {
        keep_the_old_ways(&mut voter.params);
        let algorithm = Algorithm::take(&voter.kind, &mut voter.params)?;
        Ok(MemberSpec {
            algorithm,
            weight_spec: Default::default(),
            horizon: None,
            max_categories: None,
            kind: 0,
            weight: voter.weight,
        })
    };
    voters.into_iter().map(member).collect()
}

fn update_fields(fields: &mut Fields) -> Result<()> {
    if let Some(kinds @ Value::Array(_)) = fields.get_mut("estimators") {
        *kinds = member_specs(kinds.take())?.iter().map(|member| json!(member.algorithm)).collect();
    }
    if let Some(verbose @ Value::Number(_)) = fields.get_mut("verbose") {
        *verbose = json!(*verbose != 0);
    }
    if let Some(seed @ Value::Object(_)) = fields.get_mut("random_state") {
        *seed = json!({ "numpy_state": generator_state(&seed["random_state"]) });
    }
    Ok(())
}

/// The values of later parameters under which a model answers and learns as it did. A model
/// takes only those that it has.
fn keep_the_old_ways(fields: &mut Fields) {
    if let Some(bounds) = fields.get_mut("bounds").filter(|bounds| *bounds == "auto") {
        *bounds = json!("minmax");
    }
    let ways = [
        ("feature_weights", "equal"),
        ("pooling", "mean"),
        ("volume_test", "raw"),
        ("box_output", "center"),
    ];
    fields.extend(ways.map(|(name, value)| (name.to_owned(), json!(value))));
    fields.insert("abstain_rate".into(), Value::Null);
}

/// numpy's default generator was saved as a list, and any other as the `repr` of a dict.
fn generator_state(saved: &Value) -> String {
    let Some(text) = saved.as_str() else {
        let state = json!({ "key": saved[1], "pos": saved[2] });
        let all = json!({ "bit_generator": saved[0], "state": state, "has_gauss": saved[3], "gauss": saved[4] });
        return all.to_string();
    };
    let text: String = text.split_whitespace().collect();
    text.replace("array(", "").replace(",dtype=uint64)", "").replace('\'', "\"")
}

fn columns(count: usize, names: Option<Vec<String>>) -> Result<Columns> {
    let columns = names.map_or(count.into(), Columns::from);
    require!(columns.count() == count, "{count} columns have {} names", columns.count());
    Ok(columns)
}

fn outcome(task: TaskKind, notes: Notes, n_targets: usize) -> Result<Outcome> {
    require!(n_targets <= MAX_CLASSES, "it has {n_targets} classes");
    Ok(match (task, notes.classes) {
        (TaskKind::Clustering | TaskKind::Detection, _) => Outcome::Clusters,
        (TaskKind::Regression(_), _) => Outcome::Outputs {
            columns: columns(n_targets, notes.output_names)?,
            is_flat: notes.is_flat,
        },
        (TaskKind::Classification, Some(NotedClasses { dtype, values })) => {
            Outcome::Classes(Classes { labels: values, dtype: Some(dtype) })
        }
        (TaskKind::Classification, None) => {
            let labels = (0..n_targets as u64).map(Label::from).collect();
            Outcome::Classes(Classes { labels, dtype: None })
        }
    })
}

fn update_tensors(tensors: &mut BTreeMap<String, Tensor>, n_classes: usize) {
    tensors
        .insert("class_rows".into(), Tensor::counts(&[n_classes], class_rows(tensors, n_classes)));
    let sections = |name: &str| -> Vec<String> {
        tensors.keys().filter_map(|key| key.strip_suffix(name)).map(String::from).collect()
    };
    let (map_fields, members) = (sections("class_entries"), sections("clock"));
    for section in map_fields {
        let latest = last_used(tensors, &section);
        tensors.insert(format!("{section}latest"), Tensor::counts(&[latest.len()], latest));
    }
    tensors.extend(members.into_iter().map(|member| (member + "scores", Tensor::floats(&[0], []))));
    for name in ["rows", "classes"] {
        let kept = tensors.remove(&format!("warmup.{name}"));
        tensors.extend(kept.map(|tensor| (format!("sample.{name}"), tensor)));
    }
    tensors.insert("sample.targets".into(), Tensor::floats(&[0], []));
    tensors.insert("sample.next_refit".into(), Tensor::counts(&[], [0]));
    let labels = tensors.remove("attachments.labels");
    tensors.insert("clusters.labels".into(), labels.unwrap_or(Tensor::counts(&[0], [])));
    tensors.insert("clusters.numbers".into(), Tensor::counts(&[0], []));
    for name in ["low", "high", "seen_low", "seen_high", "decimals"] {
        if let Some(tensor) = tensors.remove(&format!("targets.{name}")) {
            tensors.insert(format!("targets.scaler.{name}"), tensor);
        }
    }
}

/// The rows of each class, as the ensemble, the map field or the simplexes' points counted them.
fn class_rows(tensors: &BTreeMap<String, Tensor>, n_classes: usize) -> Vec<u64> {
    let list = |name: &str| counts(tensors, &format!("network.{name}"));
    let pairs = |classes, counts| {
        list(classes).iter().zip(list(counts)).map(|(&class, &count)| [class, count])
    };
    let ensemble = list("class_rows").as_chunks().0.iter().copied();
    let mut rows = vec![0u64; n_classes];
    for [class, count] in ensemble
        .chain(pairs("entry_classes", "entry_counts"))
        .chain(pairs("point_classes", "point.hits"))
    {
        rows.get_mut(class as usize)
            .into_iter()
            .for_each(|rows| *rows = rows.saturating_add(count));
    }
    rows
}

/// It was not kept when a category last learned, so each counts as just used.
fn last_used(tensors: &BTreeMap<String, Tensor>, section: &str) -> Vec<u64> {
    let clock = counts(tensors, &format!("{section}clock")).first().copied().unwrap_or(0);
    vec![clock; counts(tensors, &format!("{section}born")).len()]
}

fn counts<'a>(tensors: &'a BTreeMap<String, Tensor>, name: &str) -> &'a [u64] {
    match tensors.get(name).map(|tensor| &tensor.values) {
        Some(Values::Counts(values)) => values,
        _ => &[],
    }
}
