//! Threads that write the parts of one output side by side. A part goes straight out once its turn has come. One that
//! ends sooner is left for the thread that ends the part before it.

use gfxasm_object::threads::on_threads;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::{mem, thread};

pub use gfxasm_object::threads::lock;

/// Parts are numbered as they begin.
#[derive(Default)]
struct Order {
    begun: usize,
    current: usize,
    /// The first part that is not wanted, because something before it has failed.
    unwanted: usize,
    /// The parts that have ended before their turn, and their bytes in all.
    early: BTreeMap<usize, Vec<u8>>,
    early_bytes: usize,
    spare: Vec<Vec<u8>>,
    sink_error: Option<io::Error>,
}

impl Order {
    /// Passes the turn on, and gives the text that has been left for it.
    fn advance(&mut self) -> Option<Vec<u8>> {
        self.current += 1;
        let text = self.early.remove(&self.current).filter(|_| self.current < self.unwanted)?;
        self.early_bytes -= text.len();
        Some(text)
    }
}

struct Shared<'a> {
    order: Mutex<Order>,
    changed: Condvar,
    most_held: usize,
    sink: Mutex<&'a mut (dyn Write + Send)>,
}

impl Shared<'_> {
    fn change<T>(&self, change: impl FnOnce(&mut Order) -> T) -> T {
        let result = change(&mut lock(&self.order));
        self.changed.notify_all();
        result
    }

    /// Waits until it is a part's turn, or there is room to hold so many bytes of it. Fails if it is not wanted.
    fn admit(&self, part: usize, bytes: usize) -> io::Result<MutexGuard<'_, Order>> {
        let must_wait = |order: &mut Order| {
            order.current != part && part < order.unwanted && order.early_bytes + bytes > self.most_held
        };
        let order = self.changed.wait_while(lock(&self.order), must_wait).unwrap_or_else(PoisonError::into_inner);
        if part < order.unwanted { Ok(order) } else { Err(io::ErrorKind::Other.into()) }
    }

    fn write(&self, bytes: &[u8]) -> io::Result<()> {
        lock(&self.sink).write_all(bytes).map_err(|error| {
            self.change(|order| (order.unwanted, order.sink_error) = (0, Some(error)));
            io::ErrorKind::Other.into()
        })
    }

    /// Ends a part with its last text, and leaves an empty buffer for that.
    fn end(&self, part: usize, text: &mut Vec<u8>) -> io::Result<()> {
        let mut order = self.admit(part, text.len())?;
        if order.current != part {
            let text = mem::replace(text, order.spare.pop().unwrap_or_default());
            order.early_bytes += text.len();
            order.early.insert(part, text);
            return Ok(());
        }
        drop(order);
        self.write(text)?;
        text.clear();
        while let Some(mut text) = self.change(Order::advance) {
            self.write(&text)?;
            text.clear();
            let spare = &mut lock(&self.order).spare;
            if spare.iter().map(Vec::capacity).sum::<usize>() + text.capacity() <= self.most_held {
                spare.push(text);
            }
        }
        Ok(())
    }
}

/// One thread's way to the output.
pub struct Parts<'s, 'a> {
    shared: &'s Shared<'a>,
    latest: usize,
    is_open: bool,
    /// What has not been written of that part.
    text: Vec<u8>,
}

impl Parts<'_, '_> {
    /// Starts a part, which comes after all that any thread has begun. Gives its number, and never waits.
    pub fn begin(&mut self) -> usize {
        let mut order = lock(&self.shared.order);
        (self.latest, order.begun, self.is_open) = (order.begun, order.begun + 1, true);
        self.latest
    }

    /// Ends the part, if one is open.
    pub fn end(&mut self) -> io::Result<()> {
        if mem::take(&mut self.is_open) { self.shared.end(self.latest, &mut self.text) } else { Ok(()) }
    }

    /// Ends a part that has no text yet with this one, without a copy. An empty buffer is left for it.
    pub(crate) fn end_with(&mut self, text: &mut Vec<u8>) -> io::Result<()> {
        self.is_open = false;
        self.shared.end(self.latest, text)
    }
}

impl Write for Parts<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.shared.admit(self.latest, self.text.len() + bytes.len())?.current == self.latest {
            [&self.text, bytes].into_iter().try_for_each(|text| self.shared.write(text))?;
            self.text.clear();
        } else {
            self.text.extend_from_slice(bytes);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Releases the other threads if this one panics.
impl Drop for Parts<'_, '_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.shared.change(|order| order.unwanted = 0);
        }
    }
}

/// Runs `work` with each state, side by side. If it fails, the output ends with what it has written of its latest part,
/// and the error is that of the earliest such part. A thread waits rather than hold more than `most_held` bytes.
pub fn take_turns<S: Send, E: Send + From<io::Error>>(
    states: &mut [S],
    most_held: usize,
    sink: &mut (dyn Write + Send),
    work: impl Fn(&mut S, &mut Parts<'_, '_>) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let order = Mutex::new(Order { unwanted: usize::MAX, ..Order::default() });
    let shared = Shared { order, changed: Condvar::new(), most_held, sink: Mutex::new(sink) };
    let errors = Mutex::new(Vec::new());
    let take_turns = |state: &mut S| {
        let mut parts = Parts { shared: &shared, latest: 0, is_open: false, text: Vec::new() };
        if let Err(error) = work(state, &mut parts) {
            shared.change(|order| order.unwanted = order.unwanted.min(parts.latest + 1));
            lock(&errors).push((parts.latest, error));
        }
        // If this fails, the cause has been noted.
        let _ = parts.end();
    };
    if let Some((first, others)) = states.split_first_mut() {
        on_threads(others, take_turns, || take_turns(first));
    }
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
        lock(numbers).next().inspect(|_| _ = parts.begin())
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
                .map(|()| assert!(parts.text.is_empty())),
        })
        .unwrap();
        assert!(bytes.is_sorted() && bytes.len() == long.len() + 4);
    }
}
