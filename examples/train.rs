//! Trains an ensemble, and saves it in a file that Python can open.
//!
//!     cargo run --example train -- pump.artmap

use artmap_rs::{Config, Label, Model, Options, Rows, Targets, VotingArtmap};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("usage: train FILE")?;
    let params = VotingArtmap { n_voters: 6, ..Default::default() };
    let options = Options { max_categories: Some(1000), ..Default::default() };
    let mut model = Model::new(Config::new(params, options), ["celsius", "rpm"])?;
    let readings = [21.0, 900.0, 25.0, 950.0, 85.0, 300.0, 90.0, 250.0];
    let states = ["normal", "normal", "jammed", "jammed"].map(Label::from);
    model.fit(Rows::new(&readings, 2)?, Targets::Labels(&states))?;
    Ok(model.save(path)?)
}
