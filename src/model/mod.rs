//! A network with everything around it that all models share: scaling, targets and batching.

mod answering;
mod fitting;
mod merging;
mod streaming;
mod target_module;

use serde::{Deserialize, Serialize};

use crate::error::{Result, require};
use crate::limits::{MAX_CLASSES, MAX_FEATURES};
use crate::memory::check_size;
use crate::models::{self, Task};
use crate::monitor::Monitor;
use crate::network::Network;
use crate::params::Params;
use crate::persist::archive::Archive;
use crate::rows::{Columns, Rows, Targets};
use crate::scaling::Scaler;
use crate::spread::Spread;
use streaming::Warmup;
use target_module::TargetModule;

/// What a model is, apart from what it has learned.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spec {
    /// The name of the estimator, such as `"FuzzyARTMAP"`.
    pub kind: String,
    /// Its parameters.
    pub params: Params,
    /// The width of a row.
    pub n_features: usize,
    /// A classifier's classes, or a regressor's outputs. A clusterer has 1.
    pub n_targets: usize,
    /// The features' names, for error messages.
    pub feature_names: Option<Vec<String>>,
}

impl Spec {
    /// A spec whose features have no names.
    pub fn new(kind: &str, params: Params, n_features: usize, n_targets: usize) -> Self {
        Self { kind: kind.to_owned(), params, n_features, n_targets, feature_names: None }
    }

    fn check_targets(&self, task: Task) -> Result<()> {
        let Self { n_targets, params, .. } = self;
        require!(
            (1..=MAX_CLASSES).contains(n_targets),
            "a model has 1 to {MAX_CLASSES} classes or outputs, got {n_targets}"
        );
        let max_categories = params.limit("max_categories")?;
        require!(
            task != Task::Classification || *n_targets <= max_categories,
            "max_categories={max_categories} cannot hold {n_targets} classes; each needs a category"
        );
        Ok(())
    }
}

/// Any ARTMAP model, on rows in the data's own units.
#[derive(Clone)]
pub struct Model {
    spec: Spec,
    task: Task,
    scaler: Scaler,
    spread: Spread,
    network: Box<dyn Network>,
    target_module: Option<TargetModule>,
    pub(crate) warmup: Warmup,
    rows_seen: u64,
    epochs: u64,
}

impl Model {
    /// A model that has learned nothing. Fails if a parameter is out of range.
    pub fn new(spec: Spec) -> Result<Self> {
        let dim = spec.n_features;
        require!(
            (1..=MAX_FEATURES).contains(&dim),
            "a model has 1 to {MAX_FEATURES} features, got {dim}"
        );
        let (task, network) = models::build(&spec.kind, &spec.params, dim)?;
        spec.check_targets(task)?;
        let target_module =
            (task == Task::Regression).then(|| TargetModule::new(&spec.params, spec.n_targets));
        Ok(Self {
            task,
            scaler: Scaler::from_params(&spec.params, dim)?,
            spread: Spread::new(if network.needs_spread() { dim } else { 0 }),
            network,
            target_module: target_module.transpose()?,
            warmup: Warmup::default(),
            rows_seen: 0,
            epochs: 0,
            spec,
        })
    }

    /// What the model is.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// How many categories it has.
    pub fn n_categories(&self) -> usize {
        self.network.n_categories()
    }

    /// How many rows it has learned.
    pub fn rows_seen(&self) -> u64 {
        self.rows_seen
    }

    /// How many epochs [`Model::fit`] took; 1 for a stream.
    pub fn epochs(&self) -> u64 {
        self.epochs
    }

    /// The categories in the data's units, in a section for each kind of shape.
    pub fn shapes(&self) -> Result<Archive> {
        self.check_room()?;
        let mut archive = Archive::default();
        self.network.export(&self.scaler, &mut archive);
        if let Some(module) = &self.target_module {
            archive.write_section("target_boxes", |section| module.export(section));
        }
        Ok(archive)
    }

    /// Each feature's bounds, and what training has shown of it.
    pub fn scaling(&self) -> Archive {
        let mut archive = Archive::default();
        self.scaler.write(&mut archive);
        archive
    }

    /// The same categories under other parameters, which must not change what they mean.
    pub fn with_params(&self, params: Params) -> Result<Self> {
        self.check_room()?;
        let mut model =
            Self::from_archive(Spec { params, ..self.spec.clone() }, self.to_archive())?;
        model.warmup = self.warmup.clone();
        model.warmup.close(&self.spec.params);
        Ok(model)
    }

    /// An ensemble's voters, as models of their own.
    pub fn voters(&self) -> Result<Vec<Self>> {
        self.check_room()?;
        let as_model = |voter: &models::voting::Voter| {
            let (kind, params) = (voter.recipe.kind.clone(), voter.recipe.params.clone());
            let mut model = Self::new(Spec { kind, params, ..self.spec.clone() })?;
            (model.scaler, model.network) = (self.scaler.clone(), voter.network.clone());
            (model.rows_seen, model.epochs) = (self.rows_seen, self.epochs);
            if model.network.needs_spread() {
                model.spread = self.spread.clone();
            }
            Ok(model)
        };
        self.network.voters().iter().map(as_model).collect()
    }

    /// Fails unless there is memory for the copies that the model is about to be made into.
    pub(crate) fn check_room(&self) -> Result<()> {
        let targets = self.target_module.as_ref().map_or(0, TargetModule::numbers);
        check_size(self.network.numbers().max(targets))
    }

    /// The classes of the map field. A regressor's are the categories of its targets.
    fn n_classes(&self) -> usize {
        self.target_module.as_ref().map_or(self.spec.n_targets, TargetModule::len)
    }

    fn columns(&self) -> Columns<'_> {
        Columns {
            table: "X",
            width: self.spec.n_features,
            names: self.spec.feature_names.as_deref(),
        }
    }

    fn check_targets(&self, rows: Rows, targets: Targets) -> Result<()> {
        let (task, count) = match targets {
            Targets::None => (Task::Clustering, rows.count()),
            Targets::Classes(classes) => {
                let n_classes = self.spec.n_targets;
                require!(
                    classes.iter().all(|&class| class < n_classes),
                    "every class must be below {n_classes}"
                );
                (Task::Classification, classes.len())
            }
            Targets::Values(values) => (Task::Regression, values.count()),
        };
        require!(task == self.task, "{} does not learn from this kind of target", self.spec.kind);
        require!(count == rows.count(), "X has {} rows, but y has {count}", rows.count());
        Ok(())
    }

    pub(crate) fn to_archive(&self) -> Archive {
        let mut archive = Archive::default();
        archive.put_counts("rows_seen", &[], [self.rows_seen]);
        archive.put_counts("epochs", &[], [self.epochs]);
        archive.write_section("scaler", |section| self.scaler.write(section));
        archive.write_section("spread", |section| self.spread.write(section));
        archive.write_section("warmup", |section| self.warmup.write(self.spec.n_features, section));
        archive.write_section("network", |section| self.network.write(section));
        if let Some(module) = &self.target_module {
            archive.write_section("targets", |section| module.write(section));
        }
        archive
    }

    pub(crate) fn from_archive(spec: Spec, mut archive: Archive) -> Result<Self> {
        let mut model = Self::new(spec)?;
        model.rows_seen = archive.count("rows_seen")?;
        if model.rows_seen == 0 {
            return Ok(model);
        }
        model.epochs = archive.count("epochs")?;
        model.scaler.read(&mut archive.section("scaler"))?;
        model.spread.read(&mut archive.section("spread"))?;
        if let Some(module) = &mut model.target_module {
            module.read(&mut archive.section("targets"))?;
        }
        let n_classes = model.n_classes();
        model.warmup =
            Warmup::read(&mut archive.section("warmup"), model.spec.n_features, n_classes)?;
        model.network.read(&mut archive.section("network"), n_classes)?;
        settle(&mut *model.network, &mut Monitor::silent())?;
        Ok(model)
    }
}

/// Makes a network ready to be read.
fn settle(network: &mut dyn Network, monitor: &mut Monitor) -> Result<()> {
    while network.settle() {
        monitor.advance(0)?;
    }
    Ok(())
}

/// `spread`, after the rows as `scaler` scales them.
fn spread_including(
    mut spread: Spread,
    rows: Rows,
    scaler: &Scaler,
    monitor: &mut Monitor,
) -> Result<Spread> {
    let mut x = vec![0.0; rows.width()];
    for block in rows.blocks() {
        for row in block.iter() {
            scaler.scale(row, &mut x);
            spread.add(&x);
        }
        monitor.advance(0)?;
    }
    Ok(spread)
}
