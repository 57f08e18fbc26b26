//! An encoder and the networks behind it, which must always change together.

mod additive_part;
mod fitting;

pub(crate) use additive_part::AdditiveRole;
pub(crate) use fitting::FitData;

use crate::additive::Additive;
use crate::art::categories::Limits;
use crate::data::columns::Columns;
use crate::encode::{Encoder, EncoderChange, PatternCompleter, view::WeightSpec};
use crate::ensemble::{
    Blend, BuildContext, Ensemble, EnsembleSpec, Member, Members, MembersRecipe,
};
use crate::error::Result;
use crate::params::options::Options;
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer, inconsistent};

/// What the members are built from, on whichever encoder.
#[derive(Clone)]
pub(crate) struct PipelineSpec {
    pub recipe: MembersRecipe,
    pub limits: Limits,
    /// See [`BuildContext::n_means`].
    pub n_means: Option<usize>,
    pub additive: Option<AdditiveRole>,
    /// A regressor's outputs. Other tasks have 0.
    pub n_values: usize,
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

#[derive(Clone)]
pub(crate) struct Pipeline {
    pub spec: PipelineSpec,
    pub encoder: Encoder,
    pub members: Members,
    /// Without a `blend` it answers alone, and the members only tell how familiar a row is.
    pub additive: Option<Additive>,
    pub blend: Option<Blend>,
}

impl Pipeline {
    pub fn new(spec: PipelineSpec, encoder: Encoder) -> Result<Self> {
        let members = spec.new_members(&encoder, false)?;
        Ok(Self { additive: spec.lone_additive()?, ..Self::of(spec, encoder, members) })
    }

    pub fn of(mut spec: PipelineSpec, mut encoder: Encoder, members: Members) -> Self {
        spec.recipe.keep_variation_of(&members);
        encoder.track_spread(members.any_needs(|needs| needs.spread));
        Self { spec, encoder, members, additive: None, blend: None }
    }

    pub fn context(&self) -> BuildContext<'_> {
        self.spec.context(&self.encoder)
    }

    /// The same categories, under a spec that differs only where it may.
    pub fn rebuilt(&self, spec: PipelineSpec) -> Result<Self> {
        let members = self.members.rebuilt(&spec.recipe, spec.context(&self.encoder))?;
        Ok(Self {
            additive: self.additive.clone(),
            blend: self.blend.clone(),
            ..Self::of(spec, self.encoder.clone(), members)
        })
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
        self.replace_encoder(encoder);
        Ok(())
    }

    /// The same for members that have followed it already.
    pub fn replace_encoder(&mut self, encoder: Encoder) {
        if let Some(additive) = &mut self.additive {
            additive.follow(&self.encoder, &encoder);
        }
        self.encoder = encoder;
    }

    /// See [`Encoder::widen`].
    pub fn widen(&mut self, options: &Options, features: &Columns) -> Result<()> {
        let place = self.encoder.n_features();
        self.encoder.widen(options, features)?;
        if let Some(additive) = &mut self.additive {
            additive.insert_columns(place, features.count() - place);
        }
        Ok(())
    }

    /// Renumbers the classes, keeping their order.
    pub fn relabel(&mut self, new_classes: &[usize]) -> Result<()> {
        if let Some(additive) = &mut self.additive {
            additive.relabel(new_classes);
        }
        self.members.relabel(new_classes)
    }

    /// Drops some classes, and gives the others their `new_classes`.
    pub fn forget(&mut self, is_forgotten: &[bool], new_classes: &[usize]) -> Result<()> {
        if let Some(additive) = &mut self.additive {
            if let Some(blend) = &mut self.blend {
                blend.forget(&additive.classes(), is_forgotten);
            }
            additive.forget(is_forgotten)?;
            additive.relabel(new_classes);
        }
        self.members.forget(is_forgotten, new_classes, false)
    }

    /// About how many numbers all the categories take.
    pub fn numbers(&self) -> usize {
        self.members.numbers() + self.additive.as_ref().map_or(0, Additive::numbers)
    }

    /// Whether the first rows of a stream would be learned at a scale that does lasting harm.
    pub fn needs_true_scale(&self) -> bool {
        let is_fixed = self.encoder.is_fixed();
        self.members.any_needs(|needs| needs.spread || (needs.true_scale && !is_fixed))
    }

    /// The weight of each column that best stands for those of all the members.
    pub fn column_weights(&self) -> Vec<f64> {
        if let Some(additive) = self.lone_additive() {
            return additive.column_importances(&self.encoder);
        }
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
        self.write_additive(out);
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
        saved.section("network", |saved| self.members.read(saved, context, n_classes))?;
        self.read_additive(saved, n_classes)
    }
}
