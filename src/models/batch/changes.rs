//! Picking a template without a scan of them all. Most do not change in a pass, and if one was a
//! row's pick before, no other of those can have overtaken it.

use super::templates::{TOLERANCE, pick};
use crate::geometry::{Candidate, Geometry, Query, hyperbox::Hyperboxes};

/// Copies of the templates that have grown or been founded in this pass.
pub(crate) struct Changes {
    copies: Hyperboxes,
    /// The template behind each copy, and the copy of each template.
    templates: Vec<usize>,
    places: Vec<Option<usize>>,
    /// No template has a lower vigilance.
    least: f64,
}

impl Changes {
    pub fn none(boxes: &Hyperboxes, least_vigilance: f64) -> Self {
        let (copies, places) = (boxes.subset(&[], Vec::new()), vec![None; boxes.len()]);
        Self { copies, templates: Vec::new(), places, least: least_vigilance }
    }

    /// Presents `x` and [`pick`]s its template, given the one that it picked `before` these changes.
    pub fn pick(
        &self,
        boxes: &Hyperboxes,
        x: &[f64],
        before: Option<usize>,
        query: &mut Query,
    ) -> Option<usize> {
        let passes = |it: &Candidate| it.matched >= boxes.vigilances()[it.index] - TOLERANCE;
        let unchanged = before.filter(|&template| self.places[template].is_none());
        let respond = |template: usize| {
            self.copies.present(x, query);
            boxes.respond(template, query)
        };
        let Some(mut best) = unchanged.map(respond).filter(passes) else {
            boxes.present(x, query);
            return pick(boxes, boxes.vigilances(), self.least, query);
        };
        self.copies.scan(query, self.least - TOLERANCE, &mut |copy| {
            let candidate = Candidate { index: self.templates[copy.index], ..copy };
            if passes(&candidate) && candidate.ranks_before(&best) {
                best = candidate;
            }
            best.choice
        });
        Some(best.index)
    }

    /// Call once a template has changed for the presented row.
    pub fn note(&mut self, boxes: &Hyperboxes, template: usize, query: &Query) {
        self.places.resize(boxes.len(), None);
        if let Some(place) = self.places[template] {
            self.copies.learn(place, query);
        } else {
            self.places[template] = Some(self.templates.len());
            self.templates.push(template);
            self.copies.push_copy(boxes, template);
        }
    }

    /// Follows the templates once only those that are `kept`, which all changed ones are, remain.
    pub fn renumber(&mut self, kept: &[usize]) {
        self.places = kept.iter().map(|&template| self.places[template]).collect();
        for (template, place) in self.places.iter().enumerate() {
            place.iter().for_each(|&place| self.templates[place] = template);
        }
    }
}
