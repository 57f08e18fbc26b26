//! Finding a row's neighbours with whichever index the boxes have.

use fearless_simd::{Simd, dispatch};

use super::Hyperboxes;
use super::index::Index;
use super::shortlist::{COUNTED, Neighbour, Shortlist};
use super::top_k::WORD_LANES;
use crate::geometry::{Candidate, Geometry, Query};
use crate::numeric::{first, simd::level};

impl Hyperboxes {
    /// Calls `read` with the eight cheapest boxes for the presented row, in order, and any more
    /// that tie with the first.
    #[inline(always)]
    pub fn with_nearest<T>(&self, query: &Query, read: impl FnOnce(&[Neighbour]) -> T) -> T {
        read(self.nearest(query, &mut query.boxes.neighbours.borrow_mut()))
    }

    #[inline]
    pub(super) fn nearest<'a>(
        &self,
        query: &Query,
        buffer: &'a mut Vec<Neighbour>,
    ) -> &'a [Neighbour] {
        let buffer = first(buffer, self.len().max(COUNTED));
        let len = dispatch!(level(), simd => self.list_in_order(simd, query, buffer));
        &buffer[..len]
    }

    #[inline(always)]
    fn list_in_order<S: Simd>(&self, simd: S, query: &Query, buffer: &mut [Neighbour]) -> usize {
        let mut list = Shortlist::new(simd, &self.weights, &query.input, buffer);
        match &self.index {
            _ if self.len() <= WORD_LANES => {
                for category in 0..self.len() {
                    list.offer_and_thin_out(category);
                }
            }
            Index::Bytes(bounds) => {
                bounds.list_neighbours(simd, &query.boxes.coarse, self.weights.dim, &mut list)
            }
            _ => self.list_by_scan(query, &mut list),
        }
        list.finish()
    }

    /// For an index that knows only of choices.
    fn list_by_scan<S: Simd>(&self, query: &Query, list: &mut Shortlist<S>) {
        let mut cutoff = f64::NEG_INFINITY;
        self.scan(query, f64::NEG_INFINITY, &mut |Candidate { index, .. }| {
            if list.offer_and_thin_out(index) {
                cutoff = list.least_choice();
            }
            cutoff
        });
    }
}
