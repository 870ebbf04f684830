//! Threads that write the parts of one output side by side. Each keeps its text until its turn comes and then writes
//! it itself, since reading from another core's cache is slow.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

/// Locks what a panic cannot leave half changed.
pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Parts are numbered as they begin.
struct Order {
    begun: usize,
    current: usize,
    /// The first part that is not wanted, because something before it has failed.
    end: usize,
    sink_error: Option<io::Error>,
}

struct Shared<'a> {
    order: Mutex<Order>,
    changed: Condvar,
    sink: Mutex<&'a mut (dyn Write + Send)>,
}

impl Shared<'_> {
    fn change(&self, change: impl FnOnce(&mut Order)) {
        change(&mut lock(&self.order));
        self.changed.notify_all();
    }

    fn write(&self, bytes: &[u8]) -> io::Result<()> {
        lock(&self.sink).write_all(bytes).map_err(|error| {
            self.change(|order| (order.end, order.sink_error) = (0, Some(error)));
            io::ErrorKind::Other.into()
        })
    }
}

/// One thread's way to the output.
pub struct Parts<'s, 'a> {
    shared: &'s Shared<'a>,
    /// The number and the unwritten text of each of its parts whose turn is not over.
    held: VecDeque<(usize, Vec<u8>)>,
    held_bytes: usize,
    /// With more bytes than this in hand, it waits for its turn.
    most_held: usize,
    latest: usize,
    /// The last of them may get more text.
    is_open: bool,
    spare: Vec<u8>,
}

impl Parts<'_, '_> {
    /// Starts a part, which comes after all that any thread has begun. Gives its number, and never waits.
    pub fn begin(&mut self) -> usize {
        let mut order = lock(&self.shared.order);
        (self.latest, order.begun, self.is_open) = (order.begun, order.begun + 1, true);
        self.held.push_back((self.latest, std::mem::take(&mut self.spare)));
        self.latest
    }

    /// Lets the next part have its turn.
    pub fn end(&mut self) -> io::Result<()> {
        self.is_open = false;
        self.catch_up(false).map(drop)
    }

    /// Ends a part that has no text yet with this one. If it must be kept, another buffer is left for it.
    pub(crate) fn end_with(&mut self, text: &mut Vec<u8>) -> io::Result<()> {
        self.add(text, std::mem::swap)?;
        self.end()
    }

    /// Writes some of the open part, or has `keep` put it with the rest.
    fn add<T: AsRef<[u8]>>(&mut self, text: T, keep: impl FnOnce(&mut Vec<u8>, T)) -> io::Result<()> {
        match (self.catch_up(false)?, self.held.back_mut()) {
            (false, Some((_, kept))) => {
                self.held_bytes += text.as_ref().len();
                keep(kept, text);
                Ok(())
            }
            _ => self.shared.write(text.as_ref()),
        }
    }

    /// Writes the parts whose turn has come, or else waits for that. Returns whether all are written.
    fn catch_up(&mut self, must_finish: bool) -> io::Result<bool> {
        while let Some((number, text)) = self.held.front_mut() {
            let must_wait = must_finish || self.held_bytes > self.most_held;
            let is_early = |order: &mut Order| must_wait && order.current != *number && *number < order.end;
            let order = self.shared.changed.wait_while(lock(&self.shared.order), is_early);
            match *order.unwrap_or_else(PoisonError::into_inner) {
                Order { end, .. } if *number >= end => return Err(io::ErrorKind::Other.into()),
                Order { current, .. } if current != *number => return Ok(false),
                _ => self.held_bytes -= text.len(),
            }
            self.shared.write(text)?;
            text.clear();
            if self.is_open && *number == self.latest {
                break;
            }
            self.spare = self.held.pop_front().unwrap_or_default().1;
            self.shared.change(|order| order.current += 1);
        }
        Ok(true)
    }
}

impl Write for Parts<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.add(bytes, Vec::extend_from_slice).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Releases the other threads if this one panics.
impl Drop for Parts<'_, '_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.shared.change(|order| order.end = 0);
        }
    }
}

/// Runs `work` with each state, on a thread for each. Where threads cannot start, only the first runs.
pub(crate) fn on_threads<S: Send>(states: &mut [S], work: impl Fn(&mut S) + Sync) {
    let Some((first, others)) = states.split_first_mut() else { return };
    thread::scope(|scope| {
        others.iter_mut().for_each(|state| drop(thread::Builder::new().spawn_scoped(scope, || work(state))));
        work(first);
    });
}

/// Runs `work` with each state, side by side. If it fails, the output ends with what it has written of its latest part,
/// and the error is that of the earliest such part. Each thread keeps up to about `most_held` bytes.
pub fn take_turns<S: Send, E: Send + From<io::Error>>(
    states: &mut [S],
    most_held: usize,
    sink: &mut (dyn Write + Send),
    work: impl Fn(&mut S, &mut Parts<'_, '_>) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let order = Mutex::new(Order { begun: 0, current: 0, end: usize::MAX, sink_error: None });
    let (shared, errors) = (Shared { order, changed: Condvar::new(), sink: Mutex::new(sink) }, Mutex::new(Vec::new()));
    on_threads(states, |state| {
        let (held, spare) = Default::default();
        let mut parts = Parts { shared: &shared, held, held_bytes: 0, most_held, latest: 0, is_open: false, spare };
        if let Err(error) = work(state, &mut parts) {
            shared.change(|order| order.end = order.end.min(parts.latest + 1));
            lock(&errors).push((parts.latest, error));
        }
        parts.is_open = false;
        // If this fails, the cause has been noted.
        let _ = parts.catch_up(true);
    });
    let sink_error = lock(&shared.order).sink_error.take().map(E::from);
    let earliest = lock(&errors).drain(..).min_by_key(|(part, _)| *part).map(|(_, error)| error);
    sink_error.or(earliest).map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MOST_HELD: usize = 300_000;
    const SIZES: [usize; 5] = [0, 1, 5000, 3, 200_000];

    fn begin_next(numbers: &Mutex<std::ops::Range<u8>>, parts: &mut Parts<'_, '_>) -> Option<u8> {
        lock(numbers).next().inspect(|_| parts.begin())
    }

    /// Part `n` is twice some bytes of the value `n`. Those in `failing` stop after the first.
    fn write_parts(threads: usize, failing: &[u8], sink: &mut (dyn Write + Send)) -> io::Result<()> {
        let numbers = Mutex::new(0..200_u8);
        take_turns(&mut vec![(); threads], MOST_HELD, sink, |(), parts| {
            while let Some(number) = begin_next(&numbers, parts) {
                let half = vec![number; SIZES[usize::from(number) % SIZES.len()]];
                parts.write_all(&half)?;
                if failing.contains(&number) {
                    return Err(io::Error::other(number.to_string()));
                }
                thread::yield_now();
                parts.write_all(&half)?;
                parts.end()?;
            }
            Ok(())
        })
    }

    #[test]
    fn threads_change_neither_the_output_nor_the_error() {
        for failing in [&[][..], &[0], &[99, 101, 102], &[199]] {
            let outcome = |threads| {
                let mut bytes = Vec::new();
                (write_parts(threads, failing, &mut bytes).map_err(|error| error.to_string()), bytes)
            };
            let alone = outcome(1);
            assert_eq!(alone.0.clone().err(), failing.first().map(u8::to_string));
            assert!(alone.1.is_sorted() && [2, 3, 8].into_iter().all(|threads| outcome(threads) == alone));
        }
    }

    #[test]
    fn a_full_output_stops_every_thread() {
        let error = write_parts(4, &[], &mut &mut vec![0; 1 << 20][..]).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::WriteZero);
    }

    #[test]
    fn a_thread_that_is_far_ahead_waits() {
        let (numbers, long, mut bytes) = (Mutex::new(0..2_u8), vec![1; MOST_HELD + 1], Vec::new());
        take_turns(&mut [(); 2], MOST_HELD, &mut bytes, |(), parts| match begin_next(&numbers, parts) {
            Some(0) => (0..3).try_for_each(|_| parts.write_all(&[0]).map(|()| thread::yield_now())),
            _ => [&long[..], &[2]]
                .iter()
                .try_for_each(|text| parts.write_all(text))
                .map(|()| assert_eq!(parts.held_bytes, 0)),
        })
        .unwrap();
        assert!(bytes.is_sorted() && bytes.len() == long.len() + 4);
    }
}
