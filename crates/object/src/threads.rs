//! Work that is shared among threads.

use std::{iter, num::NonZero, sync::mpsc, thread};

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
