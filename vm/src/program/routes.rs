//! The ways by which one bus's sound reaches another, and the order in which buses must run.

use crate::op::BusId;

/// The first bus feeds the second, sends to it, or is its key. So the first must run before it.
pub type Route = [BusId; 2];

/// Returns the buses in an order in which they can run: those that are farthest from the master
/// come first. If there is none, it returns the buses of a loop, each before the one it leads to.
pub fn order_buses(count: usize, routes: &[Route]) -> Result<Vec<BusId>, Vec<BusId>> {
    let mut sources = vec![Vec::new(); count];
    let mut unplaced_targets = vec![0; count];
    for &[from, to] in routes {
        sources[to.index()].push(from.index());
        unplaced_targets[from.index()] += 1;
    }

    let mut distances = vec![0; count];
    let mut ready: Vec<usize> = (0..count).filter(|&bus| unplaced_targets[bus] == 0).collect();
    while let Some(bus) = ready.pop() {
        for &source in &sources[bus] {
            distances[source] = distances[source].max(distances[bus] + 1);
            unplaced_targets[source] -= 1;
            if unplaced_targets[source] == 0 {
                ready.push(source);
            }
        }
    }

    let is_stuck = |bus: BusId| unplaced_targets[bus.index()] > 0;
    let mut buses: Vec<BusId> = (0..count as u32).map(BusId).collect();
    if let Some(&stuck) = buses.iter().find(|&&bus| is_stuck(bus)) {
        let stuck_routes: Vec<Route> =
            routes.iter().copied().filter(|&[_, to]| is_stuck(to)).collect();
        return Err(find_loop(stuck, &stuck_routes));
    }
    buses.sort_by_key(|bus| distances[bus.index()]);
    buses.reverse();
    Ok(buses)
}

/// Follows routes from `first`. Each bus that they reach has a route of its own.
fn find_loop(first: BusId, routes: &[Route]) -> Vec<BusId> {
    let mut path = vec![first];
    while let Some(&[_, next]) = routes.iter().find(|[from, _]| Some(from) == path.last()) {
        if let Some(position) = path.iter().position(|&bus| bus == next) {
            return path.split_off(position);
        }
        path.push(next);
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(routes: &[[u32; 2]]) -> Result<Vec<u32>, Vec<u32>> {
        let routes: Vec<Route> = routes.iter().map(|route| route.map(BusId)).collect();
        let numbers = |buses: Vec<BusId>| buses.iter().map(|bus| bus.0).collect();
        order_buses(4, &routes).map(numbers).map_err(numbers)
    }

    #[test]
    fn a_bus_runs_after_all_that_reach_it() {
        assert_eq!(order(&[[1, 0], [2, 0], [3, 0]]), Ok(vec![3, 2, 1, 0]));
        assert_eq!(order(&[[1, 0], [2, 0], [3, 0], [1, 2], [2, 3]]), Ok(vec![1, 2, 3, 0]));
    }

    #[test]
    fn a_loop_is_given_without_the_buses_that_only_lead_to_it() {
        assert_eq!(order(&[[1, 2], [2, 0], [3, 0], [2, 3], [3, 2]]), Err(vec![2, 3]));
        assert_eq!(order(&[[1, 0], [2, 0], [3, 0], [3, 3]]), Err(vec![3]));
    }
}
