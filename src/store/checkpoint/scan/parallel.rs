//! Work on every core.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::Result;

/// Maps `items` on every core, in order, and stops at the first failure.
pub fn in_parallel<T: Sync, U: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    if items.len() < 8 {
        return items.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let worker = || -> Vec<(usize, Result<U>)> {
        let take = || {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let done = work(items.get(index)?);
            if done.is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
            Some((index, done))
        };
        std::iter::from_fn(take).collect()
    };
    // One more than there are cores, since one may be waiting for the disk.
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(8) + 1;
    let mut done = std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, worker).ok();
        let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut done = worker();
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, done)| done).collect()
}
