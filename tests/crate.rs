//! The crate as a Rust program uses it.

use artmap_rs::*;
use serde_json::Value;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1");

fn record() -> Value {
    serde_json::from_slice(&std::fs::read(format!("{FOLDER}/expected.json")).unwrap()).unwrap()
}

fn numbers(list: &Value) -> Vec<f64> {
    serde_json::from_value(list.clone()).unwrap()
}

fn open(name: &str) -> Model {
    Model::load(format!("{FOLDER}/{name}.artmap")).unwrap()
}

fn reopened(model: &Model) -> Model {
    Model::from_bytes(&model.to_bytes().unwrap()).unwrap()
}

/// Values in [0, 1), and one of three labels for each `width` of them.
fn noise(n_rows: usize, width: usize, seed: u64) -> (Vec<f64>, Vec<Label>) {
    let step = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    let mut draws = std::iter::successors(Some(seed), step).skip(2).map(|state| state >> 11);
    let values = draws.by_ref().take(n_rows * width).map(|draw| draw as f64 / (1u64 << 53) as f64);
    (values.collect(), draws.take(n_rows).map(|draw| ((draw >> 20) % 3).into()).collect())
}

fn online_classifiers() -> Vec<Algorithm> {
    vec![
        FuzzyArtmap::default().into(),
        BayesianArtmap::default().into(),
        BayesianArtmap { covariance: Covariance::Full, ..Default::default() }.into(),
        HypersphereArtmap::default().into(),
        EllipsoidArtmap::default().into(),
        PolytopeArtmap::default().into(),
        BayesianPolytopeArtmap::default().into(),
    ]
}

#[test]
fn every_released_model_answers_as_it_did() {
    let [widths, heights] = ["width", "height"].map(|name| numbers(&record()["queries"][name]));
    let queries: Vec<f64> = widths.into_iter().zip(heights).flat_map(<[f64; 2]>::from).collect();
    let rows = Rows::new(&queries, 2).unwrap();
    for (name, expected) in record()["models"].as_object().unwrap() {
        let model = open(name);
        assert_eq!(
            model.score_samples(rows).unwrap(),
            numbers(&expected["score_samples"]),
            "{name}"
        );
        if !model.classes().is_empty() {
            assert_eq!(
                serde_json::json!(model.predict(rows).unwrap()),
                expected["predict"],
                "{name}"
            );
        }
    }
}

#[test]
fn a_loaded_model_takes_a_new_class_and_saves_again() {
    let (mut model, far) =
        (open("BayesianPolytopeARTMAP"), Rows::new(&[500.0, -300.0], 2).unwrap());
    model.partial_fit(far, Targets::Labels(&["late".into()])).unwrap();
    let path = format!("{}/new-class.artmap", env!("CARGO_TARGET_TMPDIR"));
    model.save(&path).unwrap();
    let model = Model::load(path).unwrap();
    assert_eq!(model.classes(), ["high", "late", "low", "middle"].map(Label::from));
    assert_eq!(model.predict(far).unwrap(), [&"late".into()]);
}

#[test]
fn regressors_and_clusterers_learn_and_answer() {
    let rows = Rows::new(&[0.0, 1.0, 9.0], 1).unwrap();
    let params = FuzzyArtmapRegressor { n_active: Some(1), ..Default::default() };
    let mut regressor = Model::new(params, 1).unwrap();
    let outputs = [0.0, 4.0, 2.0, 2.0, 4.0, 0.0];
    regressor.partial_fit(rows, Targets::Values(Rows::new(&outputs, 2).unwrap())).unwrap();
    assert_eq!(reopened(&regressor).predict_values(rows).unwrap(), outputs);
    let mut clusterer = Model::new(FuzzyArt::default(), 1).unwrap();
    clusterer.partial_fit(Rows::new(&[0.0, 9.0, 1.0], 1).unwrap(), Targets::None).unwrap();
    assert_eq!(reopened(&clusterer).labels(), [0, 1, 0]);
}

#[test]
fn misuse_is_an_error_and_changes_nothing() {
    let (mut model, row) = (open("FuzzyARTMAP"), Rows::new(&[1e6, 0.0], 2).unwrap());
    let (before, low) = (model.to_bytes().unwrap(), [Label::from("low")]);
    let options = model.config().options.clone();
    let limited = Options { bounds: Bounds::Auto, ..options.clone() };
    let outcomes = [
        model.partial_fit(row, Targets::Labels(&[3.into()])),
        model.partial_fit(
            Rows::new(&[1.0, f64::INFINITY], 2).unwrap(),
            Targets::Labels(&["new".into()]),
        ),
        model.partial_fit(row, Targets::None),
        model.fit(row, Targets::Labels(&[])),
        model.predict_values(row).map(drop),
        model
            .set_config(Config::new(FuzzyArtmap { vigilance: 2.0, ..Default::default() }, options)),
        model.set_config(Config::new(FuzzyArtmap::default(), limited)),
        model.set_config(Probart::default()),
        model.forget(&[], &[model.n_categories()]),
        model.forget(&[], &(0..model.n_categories()).collect::<Vec<_>>()),
        Model::new(FuzzyArtmap::default(), 2).unwrap().predict(row).map(drop),
        Model::new(FuzzyArtmap { alpha: f64::NAN, ..Default::default() }, 2).map(drop),
        open("BoostedARTMAP").partial_fit(row, Targets::Labels(&low)),
    ];
    for (case, outcome) in outcomes.iter().enumerate() {
        assert!(matches!(outcome, Err(Error::Invalid(_))), "{case}");
    }
    assert_eq!(model.to_bytes().unwrap(), before);
}

/// Opening a file builds every index afresh, so it shows what the indexes ought to hold.
#[test]
fn a_model_answers_rightly_after_categories_are_removed() {
    for algorithm in online_classifiers() {
        for width in [2, 5] {
            let ((values, labels), (queries, answers)) =
                (noise(2500, width, 1), noise(200, width, 2));
            let queries = Rows::new(&queries, width).unwrap();
            let mut model = Model::new(algorithm.clone(), width).unwrap();
            model.fit(Rows::new(&values, width).unwrap(), Targets::Labels(&labels)).unwrap();
            for _ in 0..4 {
                let count = model.n_categories();
                let doomed: Vec<usize> = (1..count).rev().step_by(3).collect();
                model.forget(&[], &doomed).unwrap();
                assert_eq!(model.n_categories(), count - doomed.len());
                let fresh = reopened(&model);
                assert_eq!(model.predict(queries).unwrap(), fresh.predict(queries).unwrap());
                assert_eq!(
                    model.predict_proba(queries).unwrap(),
                    fresh.predict_proba(queries).unwrap()
                );
                model.partial_fit(queries, Targets::Labels(&answers)).unwrap();
            }
        }
    }
}

#[test]
fn removing_a_category_takes_away_its_answer() {
    let (rows, labels) = (Rows::new(&[0.0, 4.0, 9.0], 1).unwrap(), [0, 1, 2].map(Label::from));
    for algorithm in online_classifiers() {
        let mut model = Model::new(algorithm, 1).unwrap();
        model.partial_fit(rows, Targets::Labels(&labels)).unwrap();
        model.forget(&[], &[model.apply(rows).unwrap()[0].unwrap()]).unwrap();
        assert_eq!(model.predict(rows).unwrap(), [&labels[1], &labels[1], &labels[2]]);
    }
}

#[test]
fn a_merged_model_has_the_categories_of_its_parts() {
    let bounds = Bounds::Given(PerFeature::All(0.0), PerFeature::All(1.0));
    for algorithm in online_classifiers() {
        let config =
            Config::new(algorithm, Options { bounds: bounds.clone(), ..Default::default() });
        let parts = [1, 2].map(|seed| {
            let ((values, labels), mut part) =
                (noise(300, 3, seed), Model::new(config.clone(), 3).unwrap());
            part.fit(Rows::new(&values, 3).unwrap(), Targets::Labels(&labels))
                .map(|()| part)
                .unwrap()
        });
        let merged = parts[0].merged(&[&parts[1]]);
        if config.kind().contains("Polytope") {
            assert!(merged.unwrap_err().to_string().contains("cannot be joined"));
            continue;
        }
        let (merged, queries) = (merged.unwrap(), noise(100, 3, 3).0);
        assert_eq!(merged.n_categories(), parts[0].n_categories() + parts[1].n_categories());
        let scores = |model: &Model| model.score_samples(Rows::new(&queries, 3).unwrap()).unwrap();
        assert_eq!(scores(&merged), scores(&reopened(&merged)));
    }
}

#[test]
fn a_table_may_hold_text_and_gaps() {
    let row = |colour: &str, size: Option<f64>| [Some(Label::from(colour)), size.map(Label::from)];
    let cells = [row("red", Some(1.0)), row("blue", None), row("red", Some(2.0))].concat();
    let (table, labels) = (Table::new(&cells, 2).unwrap(), ["a", "b", "a"].map(Label::from));
    let mut model = Model::new(FuzzyArtmap::default(), 2).unwrap();
    model.fit(table.rows().unwrap(), Targets::Labels(&labels)).unwrap();
    let query = Table::new(&row("blue", Some(1.5)), 2).unwrap();
    assert_eq!(reopened(&model).predict(query.rows().unwrap()).unwrap(), [&labels[1]]);
}

#[test]
fn a_stream_with_text_is_tested_explained_and_doubted() {
    let cell = |row: usize| {
        [Some(Label::from(row as f64 % 2.0 * 10.0)), Some(["ash", "oak"][row % 2].into())]
    };
    let table = Table::new(&(0..40).flat_map(cell).collect::<Vec<_>>(), 2).unwrap();
    let labels: Vec<Label> = (0..40).map(|row| ["soft", "hard"][row % 2].into()).collect();
    let (mut model, rows) = (Model::new(FuzzyArtmap::default(), 2).unwrap(), table.rows().unwrap());
    let answers = model.test_then_train(rows, &labels).unwrap();
    assert_eq!(answers[..2], [None, Some("soft".into())]);
    assert!(
        answers.iter().zip(&labels).skip(2).all(|(answer, label)| answer.as_ref() == Some(label))
    );
    assert_eq!(model.levels(1).unwrap(), ["ash".into(), "oak".into()]);
    assert_eq!(model.explain(rows).unwrap()[1].category, model.apply(rows).unwrap()[1]);
    let asked = Table::new(&[cell(1), [Some(500.into()), Some("elm".into())]].concat(), 2).unwrap();
    assert_eq!(model.predict_or_abstain(asked.rows().unwrap()).unwrap(), [Some(&labels[1]), None]);
    let mut clusterer = Model::new(FuzzyArt::default(), 2).unwrap();
    clusterer.partial_fit(rows, Targets::None).unwrap();
    assert_eq!(clusterer.predict_clusters(rows).unwrap()[..4], [0, 1, 0, 1]);
}

#[test]
fn a_table_takes_dates_and_ordered_levels() -> Result<()> {
    let grades: Vec<Label> = ["low", "middle", "high"].map(Label::from).to_vec();
    let mut cells = Vec::new();
    let mut labels = Vec::new();
    for row in 0..240 {
        let (day, hour, grade) = (1 + row % 28, row % 24, row / 24 % 3);
        cells.push(Some(format!("2024-02-{day:02}T{hour:02}:30").into()));
        cells.push(Some(grades[grade].clone()));
        labels.push(Label::from(hour > 15 && grade > 0));
    }
    let table = Table::new(&cells, 2)?.with_order(1, grades.clone())?;
    let mut model = Model::new(RuleArtmap::default(), ["at", "grade"])?;
    model.fit(table.rows()?, Targets::Labels(&labels))?;

    assert_eq!(model.formats()[..2], [Format::Timestamp, Format::Ordered(grades)]);
    assert_eq!(model.predict(table.rows()?)?, labels.iter().collect::<Vec<_>>());
    let names = model.column_names();
    let mut conditions = model.rules().into_iter().flat_map(|rule| rule.conditions);
    assert!(conditions.any(|it| {
        names[it.column] == "hour(at)" && matches!(it.test, Test::AtMost(15.0) | Test::Above(15.0))
    }));
    Ok(())
}
