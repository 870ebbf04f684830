//! The values of recent operands. Generated kernels set their symbols once, and then write `v[vgprA+8+0]` and the like
//! thousands of times.

use crate::reader::find_any;
use std::hash::{BuildHasher, Hasher};

const ENTRIES: usize = 1 << 11;
const LONGEST_TEXT: usize = 48;
/// Operands read since the last assignment before any is kept. Macros assign too often to gain.
const QUIET_OPERANDS: u32 = 200;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Entry {
    text: [u8; LONGEST_TEXT],
    length: u32,
    /// The count of changes when it was kept.
    changes: u32,
    value: i64,
}

#[derive(Default)]
pub struct Recent {
    entries: Vec<Entry>,
    changes: u32,
    quiet: u32,
}

/// Where the value of some text is kept.
pub struct Key<'a> {
    index: usize,
    pub text: &'a [u8],
}

impl Recent {
    /// A symbol has a new value.
    #[inline]
    pub fn forget(&mut self) {
        (self.changes, self.quiet) = (self.changes + u32::from(self.quiet >= QUIET_OPERANDS), 0);
    }

    /// The key for the operand that starts `rest`, if it ends a register's index and is worth keeping.
    #[inline(always)]
    pub fn key<'a>(&mut self, rest: &'a [u8]) -> Option<Key<'a>> {
        if self.quiet < QUIET_OPERANDS {
            self.quiet += 1;
            return None;
        }
        let length = find_any::<16, 3>(rest, [b':', b']', b',']);
        let text =
            rest.get(..length).filter(|_| length <= LONGEST_TEXT && matches!(rest.get(length), Some(b':' | b']')))?;
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        hasher.write(text);
        Some(Key { index: hasher.finish() as usize % ENTRIES, text })
    }

    #[inline(always)]
    pub fn get(&self, key: &Key<'_>) -> Option<i64> {
        let entry = self
            .entries
            .get(key.index)
            .filter(|entry| entry.changes == self.changes && entry.length as usize == key.text.len())?;
        (entry.text[..key.text.len()] == *key.text).then_some(entry.value)
    }

    pub fn keep(&mut self, key: &Key<'_>, value: i64) {
        let empty = Entry { text: [0; LONGEST_TEXT], length: u32::MAX, changes: 0, value: 0 };
        self.entries.resize(ENTRIES, empty);
        let entry = &mut self.entries[key.index];
        *entry = Entry { length: key.text.len() as u32, changes: self.changes, value, ..empty };
        entry.text[..key.text.len()].copy_from_slice(key.text);
    }
}
