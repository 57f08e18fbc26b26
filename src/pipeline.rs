//! An encoder and the networks behind it, which must always change together.

use crate::art::categories::Limits;
use crate::art::training::{Outputs, TrainingSet};
use crate::data::rows::Rows;
use crate::encode::{Encoder, EncoderChange, PatternCompleter, view::WeightSpec};
use crate::ensemble::{BuildContext, Ensemble, EnsembleSpec, Member, Members, MembersRecipe};
use crate::error::Result;
use crate::support::{memory::reserved, monitor::Monitor};
use crate::tensors::{Reader, Writer, inconsistent};

/// Up to this many numbers, rows that are read again and again are encoded only once.
const CACHED_NUMBERS: usize = 1 << 26;

/// What the members are built from, on whichever encoder.
#[derive(Clone)]
pub(crate) struct PipelineSpec {
    pub recipe: MembersRecipe,
    pub limits: Limits,
    /// See [`BuildContext::n_means`].
    pub n_means: Option<usize>,
    /// Where all the random draws come from.
    pub seed: u64,
}

impl PipelineSpec {
    pub fn context<'a>(&self, encoder: &'a Encoder) -> BuildContext<'a> {
        BuildContext { encoder, limits: self.limits, n_means: self.n_means }
    }

    /// See [`View::new`](crate::encode::view::View::new) for `is_final`.
    pub fn new_members(&self, encoder: &Encoder, is_final: bool) -> Result<Members> {
        self.recipe.build(self.seed, self.context(encoder), is_final)
    }
}

/// What was drawn for the members when they were built. A file keeps it beside the tensors.
pub(crate) enum MemberSpecs {
    Single(WeightSpec),
    Ensemble(EnsembleSpec),
}

/// The translated rows of `fit`, with what they are mapped to.
#[derive(Clone, Copy)]
pub(crate) struct FitData<'a> {
    pub rows: Rows<'a>,
    pub classes: &'a [usize],
    pub outputs: Outputs<'a>,
    pub order: &'a [usize],
    pub threads: usize,
    /// The number of classes, if an ensemble is to learn its pooling too.
    pub pooled_classes: Option<usize>,
}

#[derive(Clone)]
pub(crate) struct Pipeline {
    pub spec: PipelineSpec,
    pub encoder: Encoder,
    pub members: Members,
}

impl Pipeline {
    pub fn new(spec: PipelineSpec, encoder: Encoder) -> Result<Self> {
        let members = spec.new_members(&encoder, false)?;
        Ok(Self::of(spec, encoder, members))
    }

    pub fn of(mut spec: PipelineSpec, mut encoder: Encoder, members: Members) -> Self {
        spec.recipe.keep_variation_of(&members);
        encoder.track_spread(members.any_needs(|needs| needs.spread));
        Self { spec, encoder, members }
    }

    pub fn context(&self) -> BuildContext<'_> {
        self.spec.context(&self.encoder)
    }

    /// The same categories, under a spec that differs only where it may.
    pub fn rebuilt(&self, spec: PipelineSpec) -> Result<Self> {
        let members = self.members.rebuilt(&spec.recipe, spec.context(&self.encoder))?;
        Ok(Self::of(spec, self.encoder.clone(), members))
    }

    /// Takes over a changed encoder, once the members have followed it. Only new axes can be
    /// refused, so only they are tried on a copy.
    pub fn change_encoder(&mut self, encoder: Encoder, change: &EncoderChange) -> Result<()> {
        let context = self.spec.context(&encoder);
        let monitor = &mut Monitor::silent();
        if !change.added.is_empty() {
            self.members = self.members.following(change, context, monitor)?;
        } else if !change.is_empty() {
            self.members.follow(change, context, monitor)?;
        }
        self.encoder = encoder;
        Ok(())
    }

    /// Whether the first rows of a stream would be learned at a scale that does lasting harm.
    pub fn needs_true_scale(&self) -> bool {
        let is_fixed = self.encoder.is_fixed();
        self.members.any_needs(|needs| needs.spread || (needs.true_scale && !is_fixed))
    }

    /// The weight of each column that best stands for those of all the members.
    pub fn column_weights(&self) -> Vec<f64> {
        self.spec.recipe.typical_weights(&self.members).weights(&self.encoder)
    }

    /// Completes rows by the categories of the member that sees the most axes.
    pub fn pattern_completer(&self) -> PatternCompleter<'_> {
        let size = |member: &&Member| {
            (!member.network.is_empty(), member.view.dim(), member.network.n_categories())
        };
        let member = self.members.all().iter().max_by_key(size).unwrap_or(self.members.first());
        PatternCompleter::new(&self.encoder, &member.view, &member.network.export())
    }

    /// Trains the empty members, and returns the number of epochs.
    pub fn fit(&mut self, data: FitData, monitor: &mut Monitor) -> Result<usize> {
        let FitData { rows, classes, outputs, order, threads, pooled_classes } = data;
        let encoder = &self.encoder;
        let dim = encoder.dim();
        let is_reread = self.members.all().len() > 1 || self.members.check_online().is_err();
        let mut cache = Vec::new();
        if is_reread && !encoder.is_plain() && rows.count() * dim <= CACHED_NUMBERS {
            cache = encoded(encoder, rows, monitor)?;
        }
        let source = |chosen: &[usize], out: &mut [f64]| {
            if cache.is_empty() {
                encoder.encode_chosen(rows, chosen, out);
                return;
            }
            for (&row, x) in chosen.iter().zip(out.chunks_exact_mut(dim)) {
                x.copy_from_slice(&cache[row * dim..][..dim]);
            }
        };
        let data = TrainingSet { source: &source, dim, classes, outputs, order, threads };
        self.members.fit(data, pooled_classes, monitor)
    }

    pub fn member_specs(&self) -> MemberSpecs {
        match &self.members {
            Members::Single(member) => MemberSpecs::Single(member.weight_spec),
            Members::Ensemble(ensemble) => {
                MemberSpecs::Ensemble(EnsembleSpec::clone(&ensemble.spec))
            }
        }
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        self.encoder.write(out);
        out.section("network", |out| self.members.write(out));
    }

    /// Reads the rest, once the encoder has been read.
    pub fn read_members(
        &mut self,
        members: MemberSpecs,
        n_classes: usize,
        saved: &mut Reader,
    ) -> Result<()> {
        match (&mut self.members, members) {
            (Members::Single(member), MemberSpecs::Single(weight_spec)) => {
                if weight_spec.is_valid() {
                    member.weight_spec = weight_spec;
                }
            }
            (Members::Ensemble(ensemble), MemberSpecs::Ensemble(spec)) => {
                // The views are read below, so until then the networks need only be buildable.
                let blank = Encoder::min_max(1);
                *ensemble = Ensemble::new(spec, self.spec.seed, self.spec.context(&blank), false)?;
            }
            _ => return Err(inconsistent("ensemble")),
        }
        self.spec.recipe.keep_variation_of(&self.members);
        self.encoder.track_spread(self.members.any_needs(|needs| needs.spread));
        self.encoder.read_spread(saved)?;
        let context = self.spec.context(&self.encoder);
        saved.section("network", |saved| self.members.read(saved, context, n_classes))
    }
}

fn encoded(encoder: &Encoder, rows: Rows, monitor: &mut Monitor) -> Result<Vec<f64>> {
    let len = rows.count() * encoder.dim();
    let mut coordinates = reserved(len)?;
    coordinates.resize(len, 0.0);
    let mut slots = coordinates.chunks_exact_mut(encoder.dim());
    for block in rows.blocks() {
        for (row, x) in block.iter().zip(&mut slots) {
            encoder.encode(row, x);
        }
        monitor.advance(0)?;
    }
    Ok(coordinates)
}
