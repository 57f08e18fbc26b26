//! Files that Python saved open in Rust alone, and go on learning there.

use artmap_rs::{Error, Model, ModelFile, Monitor, Rows, Targets};
use serde_json::Value;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1");

fn record() -> Value {
    serde_json::from_slice(&std::fs::read(format!("{FOLDER}/expected.json")).unwrap()).unwrap()
}

fn numbers(list: &Value) -> Vec<f64> {
    serde_json::from_value(list.clone()).unwrap()
}

fn queries() -> Vec<f64> {
    let [widths, heights] = ["width", "height"].map(|name| numbers(&record()["queries"][name]));
    widths.into_iter().zip(heights).flat_map(<[f64; 2]>::from).collect()
}

fn open(name: &str) -> ModelFile {
    ModelFile::load(format!("{FOLDER}/{name}.artmap")).unwrap()
}

#[test]
fn every_released_model_answers_as_it_did() {
    let (queries, monitor) = (queries(), &mut Monitor::silent());
    let rows = Rows::new(&queries, 2).unwrap();
    for (name, expected) in record()["models"].as_object().unwrap() {
        let file = open(name);
        let scores = file.model.score_samples(rows, 2, monitor).unwrap();
        assert_eq!(scores, numbers(&expected["score_samples"]), "{name}");
        if let Some(labels) = file.notes["classes"]["values"].as_array() {
            let classes = file.model.predict(rows, 1, monitor).unwrap();
            let predicted: Value = classes.into_iter().map(|class| labels[class].clone()).collect();
            assert_eq!(predicted, expected["predict"], "{name}");
        }
    }
}

#[test]
fn a_loaded_model_takes_a_new_class_and_saves_again() {
    let (mut file, monitor) = (open("BayesianPolytopeARTMAP"), &mut Monitor::silent());
    let far = Rows::new(&[500.0, -300.0], 2).unwrap();
    file.model.add_classes(&[0, 2, 3], 4).unwrap();
    file.model.partial_fit(far, Targets::Classes(&[1]), monitor).unwrap();
    let path = format!("{}/new-class.artmap", env!("CARGO_TARGET_TMPDIR"));
    file.save(&path).unwrap();
    assert_eq!(ModelFile::load(path).unwrap().model.predict(far, 1, monitor).unwrap(), [1]);
}

#[test]
fn misuse_is_an_error_and_changes_nothing() {
    let (mut file, monitor) = (open("FuzzyARTMAP"), &mut Monitor::silent());
    let (before, row) = (file.to_bytes().unwrap(), Rows::new(&[1e6, 0.0], 2).unwrap());
    let outcomes = [
        file.model.partial_fit(row, Targets::Classes(&[3]), monitor),
        file.model.partial_fit(row, Targets::None, monitor),
        file.model.fit(row, Targets::Classes(&[0]), Some(&[1]), 1, monitor),
        file.model.add_classes(&[2, 1, 0], 3),
        file.model.predict_values(row, 1, monitor).map(drop),
        Model::new(file.model.spec().clone()).unwrap().predict(row, 1, monitor).map(drop),
        open("BoostedARTMAP").model.partial_fit(row, Targets::Classes(&[0]), monitor),
    ];
    assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::Invalid(_)))));
    assert_eq!(file.to_bytes().unwrap(), before);
}
