//! A table in which equal runs of entries are stored once.

use gfxasm_form::Span;
use std::collections::HashMap;
use std::hash::Hash;

pub struct Pool<T> {
    pub entries: Vec<T>,
    known: HashMap<Vec<T>, Span>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), known: HashMap::new() }
    }
}

impl<T: Clone + Eq + Hash> Pool<T> {
    pub fn add(&mut self, run: &[T]) -> Span {
        if let Some(span) = self.known.get(run) {
            return *span;
        }
        let span = Span { start: self.entries.len() as u32, length: run.len() as u16 };
        self.entries.extend_from_slice(run);
        self.known.insert(run.to_vec(), span);
        span
    }

    /// The index of one entry.
    pub fn number(&mut self, entry: &T) -> u16 {
        u16::try_from(self.add(std::slice::from_ref(entry)).start).expect("a table has outgrown its 16-bit indexes")
    }
}
