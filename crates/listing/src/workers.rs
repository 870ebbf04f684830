//! Threads that prepare the parts of a listing side by side and hand them over in order.

use crate::{cache::LineCaches, demangle::Demangler};
use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::{collections::BTreeMap, num::NonZero, thread};

/// About how many bytes of a section make one job. Its text then stays in the processor's cache until it is written.
pub(crate) const JOB_SIZE: usize = 32 << 10;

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
    buffers: Vec<Vec<u8>>,
}

impl Default for Lister {
    /// With a thread for each core.
    fn default() -> Self {
        Self::with_threads(thread::available_parallelism().map_or(1, NonZero::get))
    }
}

/// How far the threads may run ahead of the oldest job that has not been handed over.
const MOST_AHEAD: usize = 64;

struct Queue<T, F> {
    /// The next job to hand over.
    next: usize,
    ready: BTreeMap<usize, T>,
    /// Whoever has taken it hands over what is ready, while the others go on with their jobs.
    consume: Option<F>,
    error: Option<io::Error>,
}

impl<T, F> Queue<T, F> {
    fn take_next(&mut self) -> Option<T> {
        self.ready.remove(&self.next).filter(|_| self.error.is_none())
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Releases the other threads if this one panics.
struct Release<'a, T, F>(&'a Mutex<Queue<T, F>>, &'a Condvar);

impl<T, F> Drop for Release<'_, T, F> {
    fn drop(&mut self) {
        if thread::panicking() {
            lock(self.0).error = Some(io::ErrorKind::Other.into());
            self.1.notify_all();
        }
    }
}

impl Lister {
    /// With at most this many threads. Past eight they would only wait to write.
    pub fn with_threads(count: usize) -> Self {
        Self { workers: (0..count.clamp(1, 8)).map(|_| Worker::default()).collect(), buffers: Vec::new() }
    }

    /// The most threads that it uses.
    pub fn threads(&self) -> usize {
        self.workers.len()
    }

    /// Has `render` append the text of each job to a worker's buffer, and writes it.
    pub(crate) fn write<J: Sync>(
        &mut self,
        jobs: &[J],
        render: impl Fn(&mut Worker, &J) + Sync,
        out: &mut (dyn Write + Send),
    ) -> io::Result<()> {
        let spare = Mutex::new(std::mem::take(&mut self.buffers));
        let produce = |worker: &mut Worker, job: &J| {
            worker.out = lock(&spare).pop().unwrap_or_default();
            worker.out.clear();
            render(worker, job);
            std::mem::take(&mut worker.out)
        };
        let result = self.in_order(jobs, produce, |text| out.write_all(&text).map(|()| lock(&spare).push(text)));
        self.buffers = std::mem::take(&mut lock(&spare));
        result
    }

    /// Gives `consume` the result of each job, in the order of the jobs.
    pub(crate) fn in_order<J: Sync, T: Send>(
        &mut self,
        jobs: &[J],
        produce: impl Fn(&mut Worker, &J) -> T + Sync,
        consume: impl FnMut(T) -> io::Result<()> + Send,
    ) -> io::Result<()> {
        // Starting a thread costs about as much as a job.
        let threads = self.workers.len().min(jobs.len() / 5).max(1);
        let (next, changed) = (AtomicUsize::new(0), Condvar::new());
        let shared = Mutex::new(Queue { next: 0, ready: BTreeMap::new(), consume: Some(consume), error: None });
        let work = |worker: &mut Worker| {
            let _release = Release(&shared, &changed);
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(job) = jobs.get(index) else { return };
                let result = produce(worker, job);
                let mut queue = lock(&shared);
                queue.ready.insert(index, result);
                if let Some(mut consume) = queue.consume.take() {
                    while let Some(result) = queue.take_next() {
                        drop(queue);
                        let error = consume(result).err();
                        queue = lock(&shared);
                        queue.next += 1;
                        queue.error = queue.error.take().or(error);
                    }
                    queue.consume = Some(consume);
                    if threads > 1 {
                        changed.notify_all();
                    }
                }
                let waits = |queue: &mut Queue<_, _>| index >= queue.next + MOST_AHEAD && queue.error.is_none();
                if !changed.wait_while(queue, waits).is_ok_and(|queue| queue.error.is_none()) {
                    return;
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
        shared.into_inner().unwrap_or_else(PoisonError::into_inner).error.map_or(Ok(()), Err)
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
