//! Threads that prepare the parts of a listing side by side and hand them over in order.

use crate::turns::take_turns;
use crate::{cache::LineCaches, demangle::Demangler};
use gfxasm_object::threads::{self, cores};
use std::io::{self, Write};

/// About how many bytes of a section make one job. Its text then stays in the processor's cache until it is written.
pub(crate) const JOB_SIZE: usize = 32 << 10;
/// Jobs grow by at most this factor, and only while each thread still gets so many.
const MOST_FACTOR: usize = 8;
const LEAST_JOBS: usize = 24;
pub(crate) const SYMBOLS_IN_JOB: usize = 4096;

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
        Self::with_threads(cores())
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
        take_turns(self.workers_for(jobs.len()), MOST_AHEAD, out, |worker, parts| {
            while let Some(job) = jobs.get(parts.begin()) {
                worker.out.clear();
                render(worker, job);
                parts.end_with(&mut worker.out)?;
            }
            Ok(())
        })
    }

    /// The result of each job, and that of `aside`, which one thread works out before it takes any.
    pub(crate) fn map<J: Send, T: Send, A>(
        &mut self,
        jobs: impl IntoIterator<Item = J>,
        run: impl Fn(J) -> T + Sync,
        aside: impl FnOnce() -> A,
    ) -> (Vec<T>, A) {
        let jobs = Vec::from_iter(jobs);
        threads::map(self.workers_for(jobs.len()).len(), jobs, run, aside)
    }

    /// How many times the usual size the jobs for so many bytes of code should be. Neighbouring functions are alike, so
    /// threads that take turns less often learn fewer lines twice.
    pub(crate) fn job_factor(&self, bytes: usize) -> usize {
        if self.threads() == 1 { 1 } else { (bytes / JOB_SIZE / self.threads() / LEAST_JOBS).clamp(1, MOST_FACTOR) }
    }

    /// Starting a thread costs about as much as a job.
    fn workers_for(&mut self, jobs: usize) -> &mut [Worker] {
        let threads = self.workers.len().min(jobs / 5).max(1);
        &mut self.workers[..threads]
    }
}

/// Tells of each item in turn whether it ends a job of about [`JOB_SIZE`].
pub(crate) fn ends_job<T>(size: impl Fn(&T) -> usize) -> impl FnMut(&T) -> bool {
    let mut total = 0;
    move |item| {
        total += size(item).min(JOB_SIZE) + 16;
        let full = total >= JOB_SIZE;
        if full {
            total = 0;
        }
        full
    }
}

/// Groups items into jobs.
pub(crate) fn jobs<T>(items: &[T], size: impl Fn(&T) -> usize) -> Vec<&[T]> {
    items.split_inclusive(ends_job(size)).collect()
}
