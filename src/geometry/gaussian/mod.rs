//! Gaussian categories, in log space. Equation numbers are those of Liao and Wu.

mod covariance;
mod densities;
mod groups;

pub use covariance::Form;
pub(crate) use groups::Groups;

use std::collections::BTreeSet;

use super::layer::{Layer, Quantity};
use super::space::{Change, Space};
use super::tile_index::TileIndex;
use super::{Candidate, Geometry, Offsets, Query, Visitor};
use crate::error::Result;
use crate::numeric::{are_close, log_product, put, put_row, swap_remove_row, widened};
use crate::support::monitor::Monitor;
use crate::tensors::{ANY_COUNT, Reader, SCALED, Writer, consistent};
use densities::{Density, Summary};

/// After a reset, a match in logarithms must be better by this much.
pub(crate) const LOG_STEP: f64 = 1e-9;
/// Allows for rounding between a bound on the match and its exact value.
const SLACK: f64 = 1e-6;

/// What a category's match is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MatchTest {
    /// Gaussian ARTMAP: exp(−q / 2).
    Likelihood,
    /// The same as −q / 2, which match tracking can still tell apart on wide rows.
    LogLikelihood,
    /// Bayesian ARTMAP: log S_max − log det Σ after learning the row, with S_max = σ^(2d).
    Volume,
}

/// The width σ, in scaled units.
#[derive(Clone, Copy)]
pub(crate) enum Width {
    Given(f64),
    /// This share of the root of the features' mean variance.
    OfSpread(f64),
}

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub form: Form,
    pub test: MatchTest,
    pub width: Width,
    /// A new category's variance, as a share of σ².
    pub initial_variance_ratio: f64,
    /// What reading adds to every variance, as a share of σ².
    pub smoothing: f64,
    /// Whether learning sees the covariances with that smoothing too.
    pub learns_smoothed: bool,
    /// The share of σ² that an axis is allowed on average. It is 1 in the papers.
    pub fill: f64,
}

#[derive(Clone)]
pub(crate) struct Gaussians {
    dim: usize,
    settings: Settings,
    width: f64,
    counts: Vec<u64>,
    means: Vec<f64>,
    factors: Vec<f64>,
    summaries: Vec<Summary>,
    densities: TileIndex<Density>,
    smoothed: TileIndex<Density>,
    /// The smoothed Gaussians again, once there are enough of them.
    groups: Option<Groups>,
    /// Categories that those two have yet to catch up with.
    unsmoothed: BTreeSet<usize>,
}

impl Gaussians {
    pub fn new(Space { dim, spread, .. }: Space, settings: Settings) -> Self {
        let width = match settings.width {
            Width::Given(width) => width,
            Width::OfSpread(share) => share * spread,
        };
        let density = Density { dim, form: settings.form, has_volumes: false };
        Self {
            dim,
            settings,
            width,
            counts: Vec::new(),
            means: Vec::new(),
            factors: Vec::new(),
            summaries: Vec::new(),
            densities: TileIndex::new(
                Density { has_volumes: settings.test == MatchTest::Volume, ..density },
                true,
            ),
            smoothed: TileIndex::new(density, false),
            groups: None,
            unsmoothed: BTreeSet::new(),
        }
    }

    /// Presents a row to the smoothed Gaussians of eq. 8.
    pub fn present_smoothed(&self, x: &[f64], query: &mut Query) {
        self.present_all_smoothed(x, std::slice::from_mut(query));
    }

    /// The same for several rows, one after another in `rows`, with a query for each.
    pub fn present_all_smoothed(&self, rows: &[f64], queries: &mut [Query]) {
        rows.chunks_exact(self.dim).zip(&mut *queries).for_each(|(x, query)| query.set_input(x));
        self.smoothed.score_all(queries);
    }

    pub fn groups(&self) -> Option<&Groups> {
        self.groups.as_ref()
    }

    /// [`Geometry::scan`] after [`Gaussians::present_smoothed`], with −q / 2 for the match.
    pub fn scan_smoothed(&self, query: &Query, floor: f64, visit: &mut impl Visitor) {
        query.scores.sweep(floor, visit);
    }

    /// The sum of N over the categories.
    pub fn total_count(&self) -> u64 {
        self.counts.iter().sum()
    }

    fn mean(&self, category: usize) -> &[f64] {
        &self.means[category * self.dim..][..self.dim]
    }

    fn factor_len(&self) -> usize {
        self.settings.form.factor_len(self.dim)
    }

    fn factor(&self, category: usize) -> &[f64] {
        &self.factors[category * self.factor_len()..][..self.factor_len()]
    }

    /// Brings what is derived from a category up to date, or marks it for [`Geometry::flush`].
    fn refresh(&mut self, category: usize) {
        let factor = self.settings.form.with_ridge(
            self.factor(category),
            self.dim,
            self.learning_ridge(category),
        );
        let mean = &self.means[category * self.dim..][..self.dim];
        let summary =
            self.densities.put_gaussian(category, self.counts[category] as f64, mean, factor);
        put(&mut self.summaries, category, summary);
        self.unsmoothed.insert(category);
        if self.groups.is_none() && Groups::pay_for(self.settings.form, self.dim, self.len()) {
            self.groups = Some(Groups::new(self.dim));
            self.unsmoothed.extend(0..self.len());
        }
    }

    /// What reading adds to every variance.
    fn ridge(&self) -> f64 {
        self.settings.smoothing * self.width * self.width
    }

    fn learning_smoothing(&self) -> f64 {
        if self.settings.learns_smoothed { self.settings.smoothing } else { 0.0 }
    }

    /// What to add to Σ so that eq. 6, which shrinks it, leaves the smoothing of the result.
    fn learning_ridge(&self, category: usize) -> f64 {
        let count = self.counts[category] as f64;
        self.learning_smoothing() * self.width * self.width * (count + 1.0) / count
    }

    /// Each category gets the variance that it would have had on an axis that never varied.
    fn add_axes(&mut self, coordinates: &[f64]) {
        let (form, dim) = (self.settings.form, self.dim + coordinates.len());
        let initial = self.settings.initial_variance_ratio * self.width * self.width;
        let extended = |category: usize| {
            let mut factor = form.spherical(dim, initial / self.counts[category] as f64);
            factor[..self.factor_len()].copy_from_slice(self.factor(category));
            factor
        };
        *self = Self {
            width: self.width,
            counts: self.counts.clone(),
            means: widened(&self.means, self.dim, coordinates),
            factors: (0..self.len()).flat_map(extended).collect(),
            ..Self::new(Space::cube(dim), self.settings)
        };
    }

    fn refresh_all(&mut self) {
        (0..self.len()).for_each(|category| self.refresh(category));
    }

    /// log det Σ as it would be after eq. 5 and 6.
    fn volume_after(&self, candidate: Candidate, x: &[f64]) -> f64 {
        let Summary { peak, shrunk_volume, gain } = self.summaries[candidate.index];
        let ridge = self.learning_ridge(candidate.index);
        let log_growth = match self.settings.form {
            Form::Full => libm::log(1.0 + gain * 2.0 * (peak - candidate.choice)),
            Form::Diagonal => {
                let terms =
                    x.iter().zip(self.mean(candidate.index)).zip(self.factor(candidate.index));
                log_product(terms.map(|((x, mean), variance)| {
                    1.0 + gain * (x - mean) * (x - mean) / (variance + ridge)
                }))
            }
        };
        shrunk_volume + log_growth
    }
}

impl Geometry for Gaussians {
    const AVERAGES_ROWS: bool = true;

    fn len(&self) -> usize {
        self.counts.len()
    }

    fn numbers_per_category(&self) -> usize {
        3 * (self.dim + self.factor_len())
    }

    fn present(&self, x: &[f64], query: &mut Query) {
        self.densities.present(x, query);
    }

    fn scan(&self, query: &Query, floor: f64, visit: &mut impl Visitor) {
        match self.settings.test {
            MatchTest::Likelihood => self.densities.scan(
                query,
                libm::log(floor.max(0.0)) - SLACK,
                |candidate: Candidate| {
                    visit(Candidate { matched: libm::exp(candidate.matched), ..candidate })
                },
            ),
            MatchTest::LogLikelihood => self.densities.scan(query, floor, visit),
            MatchTest::Volume => {
                let limit = 2.0 * self.dim as f64 * libm::log(self.width)
                    + self.dim as f64 * libm::log(self.settings.fill + self.learning_smoothing());
                self.densities.scan(query, floor - limit - SLACK, |candidate: Candidate| {
                    visit(Candidate {
                        matched: limit - self.volume_after(candidate, &query.input),
                        ..candidate
                    })
                });
            }
        }
    }

    fn attainable(&self, _query: &Query, vigilance: f64) -> f64 {
        if self.settings.test == MatchTest::LogLikelihood {
            libm::log(vigilance)
        } else {
            vigilance
        }
    }

    /// The logarithm of the category's term in the mixture.
    fn closeness(&self, _category: usize, choice: f64, _query: &Query) -> f64 {
        choice - libm::log(self.total_count() as f64)
    }

    /// Half the squared Mahalanobis distance. Inside is within two deviations, on average.
    fn offsets(&self, category: usize, x: &[f64]) -> Offsets {
        let (form, ridge) = (self.settings.form, self.ridge());
        let residual: Vec<f64> =
            x.iter().zip(self.mean(category)).map(|(x, mean)| x - mean).collect();
        let pulls = form.solve(&form.with_ridge(self.factor(category), self.dim, ridge), &residual);
        let parts: Vec<f64> = residual.iter().zip(pulls).map(|(r, pull)| r * pull / 2.0).collect();
        Offsets { is_inside: parts.iter().sum::<f64>() <= 2.0 * self.dim as f64, parts }
    }

    fn duplicates(&self, query: &Query) -> Vec<usize> {
        self.densities.at(&query.input, |&category| are_close(self.mean(category), &query.input))
    }

    /// A mixture sums all its terms anyway, each weighted by its count.
    fn are_identical(&self, _first: usize, _second: usize) -> bool {
        false
    }

    /// Eq. 5 and 6. Every row moves a Gaussian, so only a new category calls for another epoch.
    fn learn(&mut self, category: usize, query: &Query) -> bool {
        let (count, factor_len) = (self.counts[category] as f64, self.factor_len());
        let mean = &mut self.means[category * self.dim..][..self.dim];
        mean.iter_mut()
            .zip(&query.input)
            .for_each(|(mean, x)| *mean += (x - *mean) / (count + 1.0));
        let residual: Vec<f64> = query.input.iter().zip(mean).map(|(x, mean)| x - *mean).collect();
        self.settings.form.update(
            &mut self.factors[category * factor_len..][..factor_len],
            count,
            &residual,
        );
        self.counts[category] += 1;
        self.refresh(category);
        false
    }

    fn commit(&mut self, slot: usize, query: &Query) {
        let variance = self.settings.initial_variance_ratio * self.width * self.width;
        put(&mut self.counts, slot, 1);
        put_row(&mut self.means, slot, &query.input);
        put_row(&mut self.factors, slot, &self.settings.form.spherical(self.dim, variance));
        self.refresh(slot);
    }

    fn remove(&mut self, category: usize) {
        let (last, factor_len) = (self.len() - 1, self.factor_len());
        self.counts.swap_remove(category);
        swap_remove_row(&mut self.means, category, self.dim);
        swap_remove_row(&mut self.factors, category, factor_len);
        self.summaries.pop();
        self.unsmoothed.remove(&last);
        self.densities.truncate(last);
        self.smoothed.truncate(last);
        self.groups.iter_mut().for_each(|groups| groups.drop_last(last));
        if category < last {
            self.refresh(category);
        }
    }

    fn append(&mut self, other: &Self) {
        self.counts.extend(&other.counts);
        self.means.extend(&other.means);
        self.factors.extend(&other.factors);
        (self.summaries.len()..self.len()).for_each(|category| self.refresh(category));
    }

    fn inherit(&mut self, earlier: &Self) {
        self.width = earlier.width;
        self.append(earlier);
    }

    fn follow(&mut self, change: Change) {
        if let (Width::OfSpread(share), Some(spread)) = (self.settings.width, change.spread) {
            self.width = share * spread;
        }
        if let Some(axis_map) = change.axis_map {
            let (form, factor_len) = (self.settings.form, self.factor_len());
            let factors = self.factors.chunks_exact_mut(factor_len);
            for (mean, factor) in self.means.chunks_exact_mut(self.dim).zip(factors) {
                form.follow(factor, mean, axis_map);
                axis_map.move_point(mean);
            }
        }
        if !change.added.is_empty() {
            self.add_axes(change.added);
        }
        self.refresh_all();
    }

    /// Smoothing a full covariance costs far more than learning a row does.
    fn flush(&mut self, monitor: &mut Monitor) -> Result<()> {
        let ridge = self.ridge();
        while let Some(category) = self.unsmoothed.pop_first() {
            let factor = self.settings.form.with_ridge(self.factor(category), self.dim, ridge);
            let mean = &self.means[category * self.dim..][..self.dim];
            let summary =
                self.smoothed.put_gaussian(category, self.counts[category] as f64, mean, factor);
            if let Some(groups) = &mut self.groups {
                let variances = self.factors[category * self.dim..][..self.dim].iter();
                groups.put(
                    category,
                    summary.peak,
                    mean,
                    variances.map(|variance| variance + ridge),
                );
            }
            if !self.unsmoothed.is_empty() {
                monitor.advance(0)?;
            }
        }
        Ok(())
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.float("width", self.width);
        out.counts("counts", &[self.len()], self.counts.iter().copied());
        out.matrix("means", &self.means, self.dim);
        out.matrix("factors", &self.factors, self.factor_len());
    }

    fn read(&mut self, saved: &mut Reader) -> Result<()> {
        let len = saved.rows("counts")?;
        self.width = saved.float("width", 1e-30..=1e30)?;
        self.counts = saved.counts("counts", &[len], ANY_COUNT)?;
        self.means = saved.floats("means", &[len, self.dim], SCALED)?;
        self.factors = saved.floats("factors", &[len, self.factor_len()], -1e61..=1e61)?;
        consistent(!self.counts.contains(&0), "counts")?;
        let is_definite =
            |j| self.settings.form.diagonal(self.dim).all(|at| self.factor(j)[at] > 1e-120);
        consistent((0..len).all(is_definite), "factors")?;
        self.refresh_all();
        Ok(())
    }

    fn export(&self) -> Layer {
        let form = self.settings.form;
        let shape = &[self.len(), self.dim, self.dim][..if form == Form::Full { 3 } else { 2 }];
        let covariances = (0..self.len()).flat_map(|j| form.unpack(self.factor(j), self.dim));
        Layer::new("gaussians")
            .floats("width", Quantity::Plain, &[], [self.width])
            .floats("means", Quantity::Position, &shape[..2], self.means.iter().copied())
            .floats("covariances", Quantity::Covariance, shape, covariances)
    }
}
