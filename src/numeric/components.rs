//! The connected parts of a graph.

/// The part of each node. `order` has all the nodes, and parts are numbered as they come in it.
pub(crate) fn components(order: &[usize], edges: &[(usize, usize)]) -> Vec<usize> {
    let mut neighbours = vec![Vec::new(); order.len()];
    for &(a, b) in edges {
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    let mut parts = vec![None; order.len()];
    let mut n_parts = 0;
    for &start in order {
        if parts[start].is_some() {
            continue;
        }
        let mut reached = vec![start];
        while let Some(node) = reached.pop() {
            parts[node] = Some(n_parts);
            reached.append(&mut neighbours[node]);
        }
        n_parts += 1;
    }
    parts.into_iter().flatten().collect()
}
