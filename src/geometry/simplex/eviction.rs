//! What a mesh gives up to stay within `max_categories`.

use super::mesh::Mesh;
use super::points::Role;
use crate::map_field::Usage;

#[derive(Clone, Copy)]
enum Victim {
    Cell(usize),
    Point(usize),
}

impl Mesh {
    /// Drops the least useful points and simplexes until both limits hold.
    pub fn trim(&mut self, max_points: usize, max_categories: usize) {
        loop {
            let victim = if self.n_categories() > max_categories {
                self.least_useful(self.counts_loose)
            } else if self.points.len() > max_points {
                self.oldest_inner_point().or_else(|| self.least_useful(true))
            } else {
                None
            };
            match victim {
                Some(Victim::Cell(index)) => self.break_cell(index),
                Some(Victim::Point(id)) => self.points.remove(id),
                None => return,
            }
        }
    }

    /// Inner points go first, because they predict nothing.
    fn oldest_inner_point(&self) -> Option<Victim> {
        let inner = self.points.iter().filter(|(_, point)| point.role == Role::Inner);
        inner.min_by_key(|(_, point)| point.usage.born).map(|(id, _)| Victim::Point(id))
    }

    /// A broken simplex leaves its corners, so only a loose point can be a class's last.
    fn least_useful(&self, may_be_loose: bool) -> Option<Victim> {
        let loose =
            self.points.loose().iter().filter(|_| may_be_loose).map(|&id| (id, &self.points[id]));
        let classes = self
            .cells
            .iter()
            .map(|cell| cell.class)
            .chain(loose.clone().map(|(_, point)| point.class));
        let mut members = vec![0usize; classes.clone().max()? + 1];
        classes.for_each(|class| members[class] += 1);
        // A simplex also holds the rows at its corners.
        let corners = self.axes.len() as u64 + 1;
        let cells = self.cells.iter().enumerate();
        let cells = cells.map(|(index, cell)| {
            (Victim::Cell(index), Usage { hits: cell.usage.hits + corners, ..cell.usage })
        });
        let spare = loose
            .filter(|(_, point)| members[point.class] > 1)
            .map(|(id, point)| (Victim::Point(id), point.usage));
        let rates = cells.chain(spare).map(|(victim, usage)| (victim, usage.rate(self.clock)));
        rates.reduce(|a, b| if b.1 < a.1 { b } else { a }).map(|(victim, _)| victim)
    }
}
