//! Opens a saved classifier and predicts one row, which is given by names.
//!
//!     cargo run --example predict -- loans.artmap purpose=car amount=25000 signed=2024-03-01
//!
//! A feature that is left out, or has no value, is missing.

use artmap_rs::{Format, Label, Model, Table};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let model = Model::load(arguments.next().ok_or("usage: predict FILE NAME=VALUE...")?)?;
    let names = &model.column_names()[..model.features().count()];
    let mut cells = vec![None; names.len()];
    for argument in arguments {
        let (name, text) = argument.split_once('=').ok_or("write each feature as NAME=VALUE")?;
        let Some(column) = names.iter().position(|known| known == name) else {
            return Err(format!("the model has no feature {name}, but only {names:?}").into());
        };
        cells[column] = cell(&model, column, text);
    }
    let table = Table::new(&cells, names.len())?;
    println!("{}", model.predict(table.rows()?)?[0]);
    for (class, probability) in model.classes().iter().zip(model.predict_proba(table.rows()?)?) {
        println!("  {class}: {probability:.3}");
    }
    Ok(())
}

/// The model reads levels, and dates in ISO 8601, from their text.
fn cell(model: &Model, column: usize, text: &str) -> Option<Label> {
    let holds_numbers = model.levels(column).is_none();
    let value = match model.formats()[column] {
        Format::Plain if holds_numbers => text.parse::<f64>().ok().map(Label::from),
        Format::Boolean => text.to_lowercase().parse().ok().map(Label::Bool),
        _ => None,
    };
    (!text.is_empty()).then(|| value.unwrap_or_else(|| text.into()))
}
