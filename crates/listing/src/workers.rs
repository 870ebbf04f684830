//! Threads that prepare the parts of a listing side by side and hand them over in order.

use crate::turns::{lock, on_threads, take_turns};
use crate::{cache::LineCaches, demangle::Demangler};
use std::io::{self, Write};
use std::{num::NonZero, sync::Mutex, thread};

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
}

impl Default for Lister {
    /// With a thread for each core.
    fn default() -> Self {
        Self::with_threads(thread::available_parallelism().map_or(1, NonZero::get))
    }
}

/// How many bytes of text may wait for their turn.
const MOST_AHEAD: usize = 16 << 20;

impl Lister {
    /// With at most this many threads. Past eight they would only wait to write.
    pub fn with_threads(count: usize) -> Self {
        Self { workers: (0..count.clamp(1, 8)).map(|_| Worker::default()).collect() }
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
        take_turns(self.workers_for(jobs), MOST_AHEAD, out, |worker, parts| {
            while let Some(job) = jobs.get(parts.begin()) {
                worker.out.clear();
                render(worker, job);
                parts.end_with(&mut worker.out)?;
            }
            Ok(())
        })
    }

    /// The result of each job.
    pub(crate) fn map<J: Sync, T: Send>(
        &mut self,
        jobs: &[J],
        run: impl Fn(&J) -> T + Sync,
    ) -> impl Iterator<Item = T> {
        let mut results = Vec::from_iter(jobs.iter().map(|_| None));
        let left = Mutex::new(jobs.iter().zip(&mut results));
        let next = || lock(&left).next();
        on_threads(self.workers_for(jobs), |_| {
            std::iter::from_fn(next).for_each(|(job, result)| *result = Some(run(job)))
        });
        results.into_iter().flatten()
    }

    /// Starting a thread costs about as much as a job.
    fn workers_for<J>(&mut self, jobs: &[J]) -> &mut [Worker] {
        let threads = self.workers.len().min(jobs.len() / 5).max(1);
        &mut self.workers[..threads]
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
