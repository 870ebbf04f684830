//! Remembers recent lines that name no symbol. Compiler output repeats about two lines in three.

use crate::{Cursor, Error, Extent, Parsed, Scope, Value, parse};
use gfxasm_isa::{Instruction, Target};
use std::hash::BuildHasher;

/// With entries of 128 bytes this fits in a core's second-level cache.
const ENTRIES: usize = 1 << 13;
const LONGEST_LINE: usize = 80;
/// A short source is done before the table would have paid for its pages.
const LINES_BEFORE_USE: u32 = 4000;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Entry {
    instruction: Instruction,
    ends: [u16; 3],
    text: [u8; LONGEST_LINE],
}

/// [`parse`], with a memory of its results.
#[derive(Default)]
pub struct Memo {
    lines: u32,
    target: Option<Target>,
    /// For each entry, its line's length and some of its hash. A miss reads only this.
    tags: Vec<u16>,
    entries: Vec<Option<Entry>>,
}

/// Notes whether a line depended on its source.
struct Watched<'a> {
    scope: &'a mut dyn Scope,
    was_asked: std::cell::Cell<bool>,
}

impl Scope for Watched<'_> {
    fn expression(&mut self, cursor: &mut Cursor<'_>, extent: Extent) -> Result<Value, Error> {
        self.was_asked.set(true);
        self.scope.expression(cursor, extent)
    }

    fn is_defined(&self, name: &[u8]) -> bool {
        self.was_asked.set(true);
        self.scope.is_defined(name)
    }
}

impl Memo {
    /// Gives what [`parse`] gives.
    #[inline]
    pub fn parse(&mut self, target: &Target, cursor: &mut Cursor<'_>, scope: &mut dyn Scope) -> Result<Parsed, Error> {
        let line = cursor.rest();
        if line.len() > LONGEST_LINE || self.target != Some(*target) && !self.start(target) {
            return parse(target, cursor, scope);
        }
        let hash = foldhash::fast::FixedState::default().hash_one(Line(line));
        let (index, tag) = (hash as usize % ENTRIES, (hash >> 48) as u16 & !0x7f | line.len() as u16);
        if self.tags[index] == tag
            && let Some(entry) = self.entries[index].as_ref().filter(|entry| entry.text[..line.len()] == *line)
        {
            cursor.at = cursor.text.len();
            let [sgpr_end, vgpr_end, agpr_end] = entry.ends;
            return Ok(Parsed { instruction: entry.instruction, fixup: None, sgpr_end, vgpr_end, agpr_end });
        }
        let mut watched = Watched { scope, was_asked: false.into() };
        let parsed = parse(target, cursor, &mut watched)?;
        if !watched.was_asked.get() {
            let ends = [parsed.sgpr_end, parsed.vgpr_end, parsed.agpr_end];
            let entry = Entry { instruction: parsed.instruction, ends, text: [0; LONGEST_LINE] };
            self.entries[index].insert(entry).text[..line.len()].copy_from_slice(line);
            self.tags[index] = tag;
        }
        Ok(parsed)
    }

    /// Returns whether enough lines have passed to start a table for this target.
    fn start(&mut self, target: &Target) -> bool {
        self.lines += 1;
        if self.lines > LINES_BEFORE_USE {
            *self = Self { lines: 0, target: Some(*target), tags: vec![0; ENTRIES], entries: vec![None; ENTRIES] };
        }
        self.lines == 0
    }
}

/// Hashes as its bytes alone, without their count.
struct Line<'a>(&'a [u8]);

impl std::hash::Hash for Line<'_> {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write(self.0);
    }
}
