//! Categories in the order in which they last learned, as a ring that is linked both ways.

/// The node that joins the two ends. Category j is node j + 1.
const ENDS: usize = 0;

#[derive(Clone, Copy, Default)]
struct Node {
    older: usize,
    newer: usize,
}

#[derive(Clone)]
pub(super) struct Recency(Vec<Node>);

impl Recency {
    /// Orders categories by the time at which each last learned, and then by index.
    pub fn new(len: usize, latest: impl Fn(usize) -> u64) -> Self {
        let mut order: Vec<usize> = (0..len).collect();
        order.sort_by_key(|&category| latest(category));
        let mut ring = Self(vec![Node::default(); len + 1]);
        for category in order {
            ring.link(category + 1, ring.0[ENDS].older);
        }
        ring
    }

    pub fn stalest(&self) -> Option<usize> {
        self.0[ENDS].newer.checked_sub(1)
    }

    /// Makes a category the freshest. It may be one past the last.
    #[inline]
    pub fn refresh(&mut self, category: usize) {
        if category + 1 == self.0.len() {
            self.0.push(Node::default());
        } else {
            self.unlink(category + 1);
        }
        self.link(category + 1, self.0[ENDS].older);
    }

    /// Drops a category. The last has taken its index, which `latest` already knows.
    pub fn remove(&mut self, category: usize, latest: impl Fn(usize) -> u64) {
        let node = category + 1;
        let last = self.0.len() - 1;
        self.unlink(node);
        if node < last {
            let mut older = self.0[last].older;
            while older > node && latest(older - 1) == latest(category) {
                older = self.0[older].older;
            }
            self.unlink(last);
            self.link(node, older);
        }
        self.0.pop();
    }

    fn link(&mut self, node: usize, older: usize) {
        let newer = std::mem::replace(&mut self.0[older].newer, node);
        self.0[newer].older = node;
        self.0[node] = Node { older, newer };
    }

    fn unlink(&mut self, node: usize) {
        let Node { older, newer } = self.0[node];
        self.0[older].newer = newer;
        self.0[newer].older = older;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::testing::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(64))]
        #[test]
        fn the_stalest_is_that_of_a_plain_search(
            mut times in prop::collection::vec(0..4u64, 0..30), edits: Vec<(bool, u16)>,
        ) {
            let mut ring = Recency::new(times.len(), |j| times[j]);
            for (now, (is_removal, draw)) in (4..).zip(edits) {
                let category = usize::from(draw) % (times.len() + 1);
                if is_removal && category < times.len() {
                    times.swap_remove(category);
                    ring.remove(category, |j| times[j]);
                } else {
                    crate::numeric::put(&mut times, category, now);
                    ring.refresh(category);
                }
                prop_assert_eq!(ring.stalest(), (0..times.len()).min_by_key(|&j| times[j]));
            }
        }
    }
}
