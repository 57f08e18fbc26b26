//! Groups of categories, joined by average linkage except across bottlenecks.
//!
//! The *cut* between two groups is the root of the sum of their links, and a group's *girth* is the
//! largest cut that was joined within it. A cut that is well below the girths is a *bottleneck*.

use super::links::Links;

/// There is a bottleneck where cut + margin + 1.5 thinness < 1.4 × the girths' harmonic mean.
const THINNESS_FACTOR: f64 = 1.5;
const GIRTH_FACTOR: f64 = 1.4;
/// In a small table the neighbours lie across a gap, and the rows would seem thinner than a line.
const MOST_THINNESS: f64 = 0.7;
/// Along a line, chance alone leaves weak cuts. So between two groups of so many rows, the cut counts
/// up to this many times, as their own thinness goes through this range.
const LEAST_LINE_ROWS: f64 = 30.0;
const LINE_FACTOR: f64 = 4.0;
const LINE_THINNESS: (f64, f64) = (0.55, 0.7);

#[derive(Clone)]
pub(super) struct Groups {
    /// The group of each category.
    pub of_category: Vec<usize>,
    /// The groups that have not been joined to another, in order.
    pub live: Vec<usize>,
    pub weights: Vec<f64>,
    girths: Vec<f64>,
    /// As in [`Links`], but negative for a pair that stays apart.
    strengths: Vec<f64>,
    /// For each group, its greatest strength, and the first group to which it has that.
    partners: Vec<(f64, usize)>,
    /// The mean thinness of each group's categories, and that of all.
    thinness: Vec<f64>,
    usual_thinness: f64,
}

impl Groups {
    /// A group for each category.
    pub fn new(Links { weights, strengths, thinness }: Links) -> Self {
        let len = weights.len();
        let all = || (0..len).collect();
        let (girths, partners) = (vec![0.0; len], vec![(0.0, 0); len]);
        let mut groups = Self {
            of_category: all(),
            live: all(),
            weights,
            girths,
            strengths,
            partners,
            usual_thinness: thinness.iter().sum::<f64>() / len as f64,
            thinness,
        };
        (0..len).for_each(|group| groups.find_partner(group));
        groups
    }

    /// The same groups, numbered without gaps, and so much cheaper to copy.
    pub fn compacted(&self) -> Self {
        let live = &self.live;
        let of_live = |values: &[f64]| live.iter().map(|&group| values[group]).collect();
        let strengths = live.iter().flat_map(|&a| live.iter().map(move |&b| self.strength(a, b)));
        let links = Links {
            weights: of_live(&self.weights),
            strengths: strengths.collect(),
            thinness: of_live(&self.thinness),
        };
        let place = |group| live.partition_point(|other| other < group);
        let of_category = self.of_category.iter().map(place).collect();
        Self {
            of_category,
            girths: of_live(&self.girths),
            usual_thinness: self.usual_thinness,
            ..Self::new(links)
        }
    }

    /// Joins groups for as long as this `margin`, and so any wider one, finds no bottleneck.
    pub fn join_until_bottleneck(&mut self, margin: f64) {
        while let Some((a, b)) = self.strongest_pair()
            && !self.is_bottleneck(a, b, margin)
        {
            self.join(a, b);
        }
    }

    /// Joins the strongest pair that is not at a bottleneck. Returns whether there was one.
    pub fn join_next(&mut self, margin: f64) -> bool {
        while let Some((a, b)) = self.strongest_pair() {
            if !self.is_bottleneck(a, b, margin) {
                self.join(a, b);
                return true;
            }
            self.set_strength(a, b, -self.strength(a, b));
            self.find_partner(a);
            self.find_partner(b);
        }
        false
    }

    /// Lets the groups that have stayed apart be joined after all.
    pub fn forget_bottlenecks(&mut self) {
        self.strengths.iter_mut().for_each(|strength| *strength = strength.abs());
        self.live.clone().into_iter().for_each(|group| self.find_partner(group));
    }

    fn strength(&self, a: usize, b: usize) -> f64 {
        self.strengths[a * self.weights.len() + b]
    }

    fn set_strength(&mut self, a: usize, b: usize, strength: f64) {
        let len = self.weights.len();
        self.strengths[a * len + b] = strength;
        self.strengths[b * len + a] = strength;
    }

    fn find_partner(&mut self, group: usize) {
        let mut best = (0.0, group);
        for &other in &self.live {
            if self.strength(group, other) > best.0 && other != group {
                best = (self.strength(group, other), other);
            }
        }
        self.partners[group] = best;
    }

    fn strongest_pair(&self) -> Option<(usize, usize)> {
        let (mut pair, mut greatest) = (None, 0.0);
        for &group in &self.live {
            let (strength, partner) = self.partners[group];
            if strength > greatest {
                (pair, greatest) = (Some((group, partner)), strength);
            }
        }
        pair
    }

    fn cut(&self, a: usize, b: usize) -> f64 {
        (self.strength(a, b) * self.weights[a] * self.weights[b]).sqrt()
    }

    fn is_bottleneck(&self, a: usize, b: usize, margin: f64) -> bool {
        // A single category has the girth 0, and so then has the mean.
        let girth = 2.0 / (1.0 / self.girths[a] + 1.0 / self.girths[b]);
        let thinness = self.usual_thinness.min(MOST_THINNESS);
        self.line_factor(a, b) * self.cut(a, b) + margin + THINNESS_FACTOR * thinness
            < GIRTH_FACTOR * girth
    }

    fn line_factor(&self, a: usize, b: usize) -> f64 {
        if self.weights[a].min(self.weights[b]) < LEAST_LINE_ROWS {
            return 1.0;
        }
        let (low, high) = LINE_THINNESS;
        let thinness = self.thinness[a].min(self.thinness[b]).clamp(low, high);
        1.0 + (LINE_FACTOR - 1.0) * (thinness - low) / (high - low)
    }

    /// Group `a` takes in `b`, and stays apart from whatever either did.
    fn join(&mut self, a: usize, b: usize) {
        self.girths[a] = self.cut(a, b).max(self.girths[a]).max(self.girths[b]);
        let total = self.weights[a] + self.weights[b];
        let (share_a, share_b) = (self.weights[a] / total, self.weights[b] / total);
        self.weights[a] = total;
        self.thinness[a] = share_a * self.thinness[a] + share_b * self.thinness[b];
        self.live.retain(|&group| group != b);
        for group in &mut self.of_category {
            *group = if *group == b { a } else { *group };
        }
        for place in 0..self.live.len() {
            let other = self.live[place];
            let (from_a, from_b) = (self.strength(a, other), self.strength(b, other));
            let mean = share_a * from_a.abs() + share_b * from_b.abs();
            self.set_strength(a, other, mean.copysign(from_a.min(from_b)));
        }
        // A mean is no greater than its greater part, so the others keep their partners.
        for place in 0..self.live.len() {
            let group = self.live[place];
            if group == a || [a, b].contains(&self.partners[group].1) {
                self.find_partner(group);
            }
        }
    }
}
