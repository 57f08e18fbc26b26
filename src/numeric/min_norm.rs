//! The point of a convex hull that is nearest the origin (Wolfe, 1976).

use smallvec::{SmallVec, smallvec};

use super::{dot, inverse::solve};

type Vector = SmallVec<[f64; 8]>;
/// The points in use, each with its convex weight.
type Corral<'a> = SmallVec<[(&'a [f64], f64); 8]>;

/// The distance from the origin to the hull of affinely independent `points`, `dim` numbers each.
pub(crate) fn distance_to_hull(points: &[f64], dim: usize) -> f64 {
    let lowest = |height: &dyn Fn(&[f64]) -> f64| {
        let heights = points.chunks_exact(dim).map(|point| (point, height(point)));
        heights.fold((&points[..dim], f64::INFINITY), |a, b| if b.1 < a.1 { b } else { a })
    };
    let (start, mut squared) = lowest(&|point| dot(point, point));
    let mut corral: Corral = smallvec![(start, 1.0)];
    let mut nearest = Vector::from_slice(start);
    loop {
        let (entering, height) = lowest(&|point| dot(point, &nearest));
        if height >= squared || corral.iter().any(|member| std::ptr::eq(member.0, entering)) {
            break;
        }
        corral.push((entering, 0.0));
        if shrink_to_affine_minimum(&mut corral).is_none() {
            break;
        }
        nearest = (0..dim).map(|i| corral.iter().map(|(p, weight)| weight * p[i]).sum()).collect();
        let improved = dot(&nearest, &nearest);
        // In exact arithmetic every round gains, so a round that does not is the last.
        if improved < squared { squared = improved } else { break }
    }
    squared.sqrt()
}

/// Moves towards the corral's affine minimum, dropping points until it lies among them.
fn shrink_to_affine_minimum(corral: &mut Corral) -> Option<()> {
    loop {
        let target = affine_minimum(corral)?;
        let blocking = (0..corral.len())
            .filter(|&i| target[i] < 0.0)
            .map(|i| (i, corral[i].1 / (corral[i].1 - target[i])))
            .min_by(|a, b| a.1.total_cmp(&b.1));
        let step = blocking.map_or(1.0, |(_, step)| step);
        for (member, target) in corral.iter_mut().zip(target) {
            member.1 += step * (target - member.1);
        }
        match blocking {
            Some((leaving, _)) => corral.remove(leaving),
            None => return Some(()),
        };
    }
}

/// The weights of the point nearest the origin in the corral's affine hull.
fn affine_minimum(corral: &Corral) -> Option<Vector> {
    let (origin, n) = (corral[0].0, corral.len() - 1);
    let edge = |point: &[f64]| point.iter().zip(origin).map(|(p, o)| p - o).collect::<Vector>();
    let edges: SmallVec<[Vector; 8]> = corral[1..].iter().map(|member| edge(member.0)).collect();
    let mut normal_equations = SmallVec::<[f64; 64]>::new();
    for a in &edges {
        normal_equations.extend(edges.iter().map(|b| dot(a, b)));
        normal_equations.push(-dot(a, origin));
    }
    if n > 0 && !solve(&mut normal_equations, n) {
        return None;
    }
    let mut weights: Vector = normal_equations.chunks_exact(n + 1).map(|row| row[n]).collect();
    weights.insert(0, 1.0 - weights.iter().sum::<f64>());
    Some(weights)
}
