//! Work that is shared among threads.

use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::{iter, num::NonZero, thread};

/// Locks what a panic cannot leave half changed.
pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The threads that can run at once.
pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Runs `work` with each state on a thread of its own, where one can start, and `own` on this thread.
pub fn on_threads<S: Send, T>(others: &mut [S], work: impl Fn(&mut S) + Sync, own: impl FnOnce() -> T) -> T {
    if others.is_empty() {
        return own();
    }
    thread::scope(|scope| {
        let (work, (starting, started)) = (&work, mpsc::channel::<()>());
        for (state, starting) in others.iter_mut().zip(iter::repeat(starting)) {
            drop(thread::Builder::new().spawn_scoped(scope, move || {
                drop(starting);
                work(state);
            }));
        }
        // Linux can leave a new thread waiting for its parent's core for a whole tick. One that wakes finds an idle core.
        let _ = started.recv();
        own()
    })
}

/// The result of each job, from so many threads, and that of `aside`, which this one works out before it takes any.
pub fn map<J: Send, T: Send, A>(
    threads: usize,
    jobs: Vec<J>,
    run: impl Fn(J) -> T + Sync,
    aside: impl FnOnce() -> A,
) -> (Vec<T>, A) {
    let mut results = Vec::from_iter(jobs.iter().map(|_| None));
    let left = Mutex::new(jobs.into_iter().zip(&mut results));
    let next = || lock(&left).next();
    let work = || iter::from_fn(next).for_each(|(job, result)| *result = Some(run(job)));
    let (aside, ()) = on_threads(&mut vec![(); threads.saturating_sub(1)], |()| work(), || (aside(), work()));
    drop(left);
    (results.into_iter().flatten().collect(), aside)
}
