//! Threads that prepare the parts of a listing side by side and hand them over in order.

use crate::{cache::LineCaches, demangle::Demangler};
use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::{num::NonZero, thread};

/// About how many bytes of a section make one job. Its text then stays in the processor's cache until it is written.
pub(crate) const JOB_SIZE: usize = 16 << 10;

/// What one thread keeps from job to job.
#[derive(Default)]
pub(crate) struct Worker {
    pub out: Vec<u8>,
    pub lines: LineCaches,
    pub demangler: Demangler,
}

/// Writes listings. It remembers text that it has printed, so keep one for all the code objects of a file.
/// The output is the same for any number of threads.
pub struct Lister {
    workers: Vec<Worker>,
}

impl Default for Lister {
    /// With a thread for each core.
    fn default() -> Self {
        Self::with_threads(thread::available_parallelism().map_or(1, NonZero::get))
    }
}

struct Turn<F> {
    job: usize,
    consume: F,
    error: Option<io::Error>,
}

/// Releases the other threads if this one panics in its job.
struct Release<'a, F>(&'a Mutex<Turn<F>>, &'a Condvar);

impl<F> Drop for Release<'_, F> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.lock().unwrap_or_else(PoisonError::into_inner).error = Some(io::ErrorKind::Other.into());
            self.1.notify_all();
        }
    }
}

impl Lister {
    /// With at most this many threads. Past eight they would only wait to write.
    pub fn with_threads(count: usize) -> Self {
        Self { workers: (0..count.clamp(1, 8)).map(|_| Worker::default()).collect() }
    }

    /// Has `render` append the text of each job to a worker's buffer, and writes it.
    pub(crate) fn write<J: Sync>(
        &mut self,
        jobs: &[J],
        render: impl Fn(&mut Worker, &J) + Sync,
        out: &mut (dyn Write + Send),
    ) -> io::Result<()> {
        let produce = |worker: &mut Worker, job: &J| {
            worker.out.clear();
            render(worker, job);
        };
        self.in_order(jobs, produce, |worker, ()| out.write_all(&worker.out))
    }

    /// Gives `consume` the result of each job, in the order of the jobs.
    pub(crate) fn in_order<J: Sync, T>(
        &mut self,
        jobs: &[J],
        produce: impl Fn(&mut Worker, &J) -> T + Sync,
        consume: impl FnMut(&Worker, T) -> io::Result<()> + Send,
    ) -> io::Result<()> {
        // Starting a thread costs about as much as a job.
        let threads = self.workers.len().min(jobs.len() / 4).max(1);
        let (next, changed) = (AtomicUsize::new(0), Condvar::new());
        let turn = Mutex::new(Turn { job: 0, consume, error: None });
        let work = |worker: &mut Worker| {
            let _release = Release(&turn, &changed);
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(job) = jobs.get(index) else { return };
                let result = produce(worker, job);
                let waits = |turn: &mut Turn<_>| turn.job != index && turn.error.is_none();
                let Ok(mut turn) = turn.lock().and_then(|turn| changed.wait_while(turn, waits)) else { return };
                if turn.error.is_some() {
                    return;
                }
                turn.error = (turn.consume)(worker, result).err();
                turn.job += 1;
                drop(turn);
                if threads > 1 {
                    changed.notify_all();
                }
            }
        };
        let (first, others) = self.workers[..threads].split_at_mut(1);
        thread::scope(|scope| {
            for worker in others {
                // Where threads cannot start, the calling one does all the jobs.
                let _ = thread::Builder::new().spawn_scoped(scope, || work(worker));
            }
            work(&mut first[0]);
        });
        turn.into_inner().unwrap_or_else(PoisonError::into_inner).error.map_or(Ok(()), Err)
    }
}

/// Groups items into jobs of about [`JOB_SIZE`].
pub(crate) fn jobs<T>(items: &[T], size: impl Fn(&T) -> usize) -> Vec<&[T]> {
    let mut total = 0;
    let fills_job = |item: &T| {
        total += size(item).min(JOB_SIZE) + 16;
        let full = total >= JOB_SIZE;
        if full {
            total = 0;
        }
        full
    };
    items.split_inclusive(fills_job).collect()
}
