//! A k-d tree that knows the least value of each key component below every node.
//!
//! A box stored as (lower, −upper) makes those minima its group's bounding box, so a search
//! can skip whole groups. The shape of the tree affects speed alone.

use super::lesser;

const LEAF_CAPACITY: usize = 16;

/// Items with keys of `width` numbers, of which the first `axes` may be split on.
#[derive(Clone)]
pub(crate) struct Tree {
    width: usize,
    axes: usize,
    root: Node,
}

#[derive(Clone)]
enum Node {
    Leaf(Items),
    Branch(Box<Branch>),
}

#[derive(Clone, Default)]
struct Items {
    ids: Vec<usize>,
    keys: Vec<f64>,
}

#[derive(Clone)]
struct Branch {
    /// The minima of the two children, one after the other.
    minima: Box<[f64]>,
    children: [Node; 2],
    axis: usize,
    pivot: f64,
    len: usize,
    built_len: usize,
    edits: usize,
}

impl Tree {
    pub fn new(width: usize, axes: usize) -> Self {
        Self { width, axes, root: Node::Leaf(Items::default()) }
    }

    pub fn insert(&mut self, id: usize, key: &[f64]) {
        self.root.insert(id, key, self.axes);
    }

    /// Removes an item, given the key that it was inserted with.
    pub fn remove(&mut self, id: usize, key: &[f64]) {
        self.root.remove(id, key);
    }

    /// Visits every item whose `bound` is within the cutoff, promising groups first.
    ///
    /// `bound` must not fall when a component of its argument rises, and may be infinite to
    /// rule a key out. `visit` returns the new cutoff.
    #[inline]
    pub fn search(
        &self,
        mut cutoff: f64,
        bound: impl Fn(&[f64]) -> f64,
        mut visit: impl FnMut(usize, &[f64]) -> f64,
    ) {
        cutoff = lesser(cutoff, f64::MAX);
        self.root.search(self.width, &mut cutoff, &bound, &mut visit);
    }

    /// Visits the items whose keys pass `may_hold`, until `is_found` accepts one.
    pub fn any(
        &self,
        may_hold: impl Fn(&[f64]) -> bool,
        mut is_found: impl FnMut(usize) -> bool,
    ) -> bool {
        let mut found = false;
        let bound = |key: &[f64]| if may_hold(key) { 0.0 } else { f64::INFINITY };
        self.search(0.0, bound, |id, _| {
            found = is_found(id);
            if found { -1.0 } else { 0.0 }
        });
        found
    }
}

impl Node {
    fn len(&self) -> usize {
        match self {
            Node::Leaf(items) => items.ids.len(),
            Node::Branch(branch) => branch.len,
        }
    }

    fn search(
        &self,
        width: usize,
        cutoff: &mut f64,
        bound: &impl Fn(&[f64]) -> f64,
        visit: &mut impl FnMut(usize, &[f64]) -> f64,
    ) {
        match self {
            Node::Leaf(items) => {
                for (slot, &id) in items.ids.iter().enumerate() {
                    let key = &items.keys[slot * width..][..width];
                    if bound(key) <= *cutoff {
                        *cutoff = lesser(visit(id, key), *cutoff);
                    }
                }
            }
            Node::Branch(branch) => {
                let (left, right) = branch.minima.split_at(width);
                let bounds = [bound(left), bound(right)];
                let nearer = usize::from(bounds[1] < bounds[0]);
                for side in [nearer, 1 - nearer] {
                    if bounds[side] <= *cutoff {
                        branch.children[side].search(width, cutoff, bound, visit);
                    }
                }
            }
        }
    }

    fn insert(&mut self, id: usize, key: &[f64], axes: usize) {
        let width = key.len();
        let needs_rebuild = match self {
            Node::Leaf(items) => {
                items.push(id, key);
                // Equal keys cannot be split, so a crowded leaf tries again only as it doubles.
                items.ids.len() >= LEAF_CAPACITY && items.ids.len().is_power_of_two()
            }
            Node::Branch(branch) => {
                let side = branch.side(key);
                branch.children[side].insert(id, key, axes);
                lower_to(&mut branch.minima[side * width..][..width], key);
                branch.len += 1;
                branch.edits += 1;
                branch.is_stale()
            }
        };
        if needs_rebuild {
            let mut items = Items::default();
            self.gather(&mut items);
            let mut slots: Vec<usize> = (0..items.ids.len()).collect();
            *self = Node::build(&items, &mut slots, width, axes);
        }
    }

    fn remove(&mut self, id: usize, key: &[f64]) {
        let width = key.len();
        match self {
            Node::Leaf(items) => {
                if let Some(slot) = items.ids.iter().position(|&other| other == id) {
                    items.ids.swap_remove(slot);
                    let last = items.ids.len() * width;
                    items.keys.copy_within(last.., slot * width);
                    items.keys.truncate(last);
                }
            }
            Node::Branch(branch) => {
                let side = branch.side(key);
                branch.children[side].remove(id, key);
                branch.children[side].write_minima(&mut branch.minima[side * width..][..width]);
                branch.len -= 1;
            }
        }
    }

    fn write_minima(&self, minima: &mut [f64]) {
        let keys = match self {
            Node::Leaf(items) => &items.keys[..],
            Node::Branch(branch) => &branch.minima[..],
        };
        // An empty leaf keeps its old minima, which are still valid and stay finite.
        if let Some((first, rest)) = keys.split_at_checked(minima.len()) {
            minima.copy_from_slice(first);
            rest.chunks_exact(first.len()).for_each(|key| lower_to(minima, key));
        }
    }

    fn gather(&self, into: &mut Items) {
        match self {
            Node::Leaf(items) => {
                into.ids.extend(&items.ids);
                into.keys.extend(&items.keys);
            }
            Node::Branch(branch) => branch.children.iter().for_each(|child| child.gather(into)),
        }
    }

    fn build(items: &Items, slots: &mut [usize], width: usize, axes: usize) -> Node {
        let key = |slot: usize| &items.keys[slot * width..][..width];
        let Some((axis, pivot, middle)) = split(slots, axes, |slot, axis| key(slot)[axis]) else {
            let mut leaf = Items::default();
            slots.iter().for_each(|&slot| leaf.push(items.ids[slot], key(slot)));
            return Node::Leaf(leaf);
        };
        let len = slots.len();
        let halves: [&mut [usize]; 2] = slots.split_at_mut(middle).into();
        let children = halves.map(|half| Node::build(items, half, width, axes));
        let mut minima = vec![0.0; 2 * width].into_boxed_slice();
        for (child, minima) in children.iter().zip(minima.chunks_exact_mut(width)) {
            child.write_minima(minima);
        }
        Node::Branch(Box::new(Branch {
            minima,
            children,
            axis,
            pivot,
            len,
            built_len: len,
            edits: 0,
        }))
    }
}

impl Items {
    fn push(&mut self, id: usize, key: &[f64]) {
        self.ids.push(id);
        self.keys.extend(key);
    }
}

impl Branch {
    fn side(&self, key: &[f64]) -> usize {
        usize::from(key[self.axis] >= self.pivot)
    }

    /// Waiting for as many edits as it had items keeps the cost of rebuilding logarithmic.
    fn is_stale(&self) -> bool {
        let larger = self.children[0].len().max(self.children[1].len());
        self.edits > self.built_len
            && (4 * larger > 3 * self.len || self.edits > 8 * self.built_len)
    }
}

fn lower_to(minima: &mut [f64], key: &[f64]) {
    for (least, &value) in minima.iter_mut().zip(key) {
        *least = lesser(value, *least);
    }
}

/// Orders `slots` around the median of their widest axis: (axis, pivot, how many lie below).
fn split(
    slots: &mut [usize],
    axes: usize,
    value: impl Fn(usize, usize) -> f64,
) -> Option<(usize, f64, usize)> {
    if slots.len() < LEAF_CAPACITY {
        return None;
    }
    let spread = |axis: usize| {
        let values = slots.iter().map(|&slot| value(slot, axis));
        values.clone().fold(f64::MIN, super::greater) - values.fold(f64::MAX, lesser)
    };
    let axis = super::argmax(&(0..axes).map(spread).collect::<Vec<_>>());
    slots.sort_unstable_by(|&a, &b| value(a, axis).total_cmp(&value(b, axis)));
    let middle = (1..slots.len())
        .filter(|&i| value(slots[i - 1], axis) < value(slots[i], axis))
        .min_by_key(|i| i.abs_diff(slots.len() / 2))?;
    Some((axis, value(slots[middle], axis), middle))
}
