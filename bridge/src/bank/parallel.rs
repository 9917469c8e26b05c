//! Decoding on every core.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// The results, in the order of the items. Where no thread can be started, this one does all.
pub(super) fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
            .take_while(|&index| index < items.len());
        Vec::from_iter(turns.map(|index| (index, work(&items[index]))))
    };
    if items.len() < 2 {
        return items.iter().map(work).collect();
    }
    let helpers = 1..std::thread::available_parallelism().map_or(1, usize::from).min(items.len());
    let mut results = std::thread::scope(|scope| {
        let helpers = Vec::from_iter(
            helpers
                .filter_map(|_| std::thread::Builder::new().spawn_scoped(scope, take_turns).ok()),
        );
        let mut results = take_turns();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
