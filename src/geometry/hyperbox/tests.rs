use fearless_simd::Level;
use proptest::prelude::*;
use smallvec::SmallVec;

use super::*;
use crate::art::search::{Ranked, best, top_ranked};
use crate::support::testing::{self, at_every_level, points, seeded};

/// An odd seed gives a weighted space, with coordinates beyond 0 and 1.
fn grown(dim: usize, len: usize, alpha: f64, seed: u64, steps: u8) -> Hyperboxes {
    let (mut space, mut rows) = (Space::cube(dim), points(seed, 2 * len * dim, steps));
    if seed % 2 == 1 {
        space.total_weight = (0.3 * dim as f64).max(1.0);
        rows.iter_mut().for_each(|value| *value = 1.3 * *value - 0.2);
    }
    testing::grown(Hyperboxes::new(space, alpha, 1.0), &rows, dim)
}

fn assert_equals_plain_scan(boxes: &Hyperboxes, x: &[f64]) {
    // The row is scored together with others, and must get what it gets alone.
    let (mut queries, mut alone) = (<[Query; TOGETHER]>::default(), Query::default());
    boxes.present_all(&[&vec![0.5; (TOGETHER - 1) * x.len()], x].concat(), &mut queries);
    boxes.present(x, &mut alone);
    let [.., query] = queries;
    assert_eq!(top_ranked(boxes, &alone, 5), top_ranked(boxes, &query, 5));
    let mut plain: Vec<_> =
        (0..boxes.len()).map(|j| boxes.weights.respond(j, &query.input)).collect();
    plain.sort_by(|a, b| b.choice.total_cmp(&a.choice));
    let mut expected: Vec<Ranked> = Vec::new();
    for Candidate { index, choice, matched } in plain.iter().copied().take(5) {
        let identical: SmallVec<_> =
            (0..boxes.len()).filter(|&j| j == index || boxes.are_identical(index, j)).collect();
        if expected.iter().all(|earlier| earlier.identical != identical) {
            expected.push(Ranked { choice, matched, identical });
        }
    }
    assert_eq!(top_ranked(boxes, &query, 5), expected);
    let mut cheapest: Vec<_> =
        (0..boxes.len()).map(|j| dispatch!(Level::baseline(), simd => boxes.weights.neighbour(simd, j, &query.input))).collect();
    cheapest.sort();
    cheapest.truncate(cheapest.partition_point(|it| it.cost() == cheapest[0].cost()).max(8));
    assert_eq!(boxes.nearest(&query, &mut Vec::new()), cheapest);
    // A floor that equals a match exactly is the hardest case for a bound.
    for floor in plain.iter().take(4).map(|c| c.matched).chain([0.0, 0.9, 1.0]) {
        let expected = plain.iter().find(|c| c.matched >= floor).copied();
        assert_eq!(best(boxes, &query, floor, |_| true), expected);
    }
}

proptest! {
    #![proptest_config(seeded(24))]
    #[test]
    fn own_vigilances_hide_no_box_that_meets_them(dim in prop::sample::select(vec![1, 2, 3, 7, 19]), len in 100..900usize, steps in 0..16u8, seed: u64) {
        let (all, mut query) = (grown(dim, len, 1e-3, seed, steps), Query::default());
        for x in points(!seed, 8 * dim, steps).chunks(dim) {
            all.present(x, &mut query);
            let plain: Vec<_> = (0..all.len()).map(|j| all.weights.respond(j, &query.input)).collect();
            // Every seventh box meets its vigilance exactly, and the rest fall short.
            let vigilances: Vec<_> = plain.iter().map(|c| c.matched + 0.1 * (c.index % 7) as f64).collect();
            let boxes = all.subset(&(0..all.len()).collect::<Vec<_>>(), vigilances.clone());
            boxes.present(x, &mut query);
            let expected = plain.into_iter().step_by(7).reduce(|a, b| if b.ranks_before(&a) { b } else { a });
            prop_assert_eq!(best(&boxes, &query, -1e9, |c| c.matched >= vigilances[c.index]), expected);
        }
    }
}

proptest! {
    #![proptest_config(seeded(96))]
    #[test]
    fn every_index_equals_the_plain_scan_at_every_level(
        dim in prop::sample::select(vec![1, 2, 3, 4, 7, 16, 300]),
        len in prop::sample::select(vec![3, 70, 1500]),
        alpha in prop::sample::select(vec![1e-12, 1e-3, 10.0]),
        steps in prop::sample::select(vec![0, 1, 15, 100]),
        seed: u64,
    ) {
        let mut boxes = grown(dim, len.min(30_000 / dim), alpha, seed, steps);
        let mut rows = points(!seed, 6 * dim, steps);
        rows[0] = -3.0;
        rows[dim] = 1e9;
        let mut indexes = vec![boxes.index.clone()];
        indexes.extend([Kind::Lanes, Kind::Bytes].map(|kind| Index::new(kind, &boxes.weights)));
        indexes.extend((dim < 8).then(|| Index::new(Kind::Groups, &boxes.weights)));
        for index in indexes {
            boxes.index = index;
            at_every_level(|| rows.chunks(dim).for_each(|x| assert_equals_plain_scan(&boxes, x)));
        }
    }
}
