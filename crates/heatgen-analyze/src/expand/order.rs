//! The order in which the resources of a stack are evaluated.

/// The nodes of a graph, each after those that it points to. An edge that closes a cycle is ignored.
pub(crate) fn dependencies_first(edges: &[Vec<usize>]) -> Vec<usize> {
    let (mut order, mut seen) = (Vec::with_capacity(edges.len()), vec![false; edges.len()]);
    for start in 0..edges.len() {
        if std::mem::replace(&mut seen[start], true) {
            continue;
        }
        let mut path = vec![(start, edges[start].iter())];
        while let Some((node, targets)) = path.last_mut() {
            match targets.find(|&&target| !std::mem::replace(&mut seen[target], true)) {
                Some(&target) => path.push((target, edges[target].iter())),
                None => {
                    order.push(*node);
                    path.pop();
                }
            }
        }
    }
    order
}
