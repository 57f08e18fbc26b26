//! Opens a saved classifier and predicts one row.
//!
//!     cargo run --example predict -- iris.artmap 5.1 3.5 1.4 0.2

use artmap_rs::{Model, Rows};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let model = Model::load(arguments.next().ok_or("usage: predict FILE VALUE...")?)?;
    let values = arguments.map(|value| value.parse()).collect::<Result<Vec<f64>, _>>()?;
    let row = Rows::new(&values, model.features().count())?;
    println!("{}", model.predict(row)?[0]);
    for (class, probability) in model.classes().iter().zip(model.predict_proba(row)?) {
        println!("  {class}: {probability:.3}");
    }
    Ok(())
}
