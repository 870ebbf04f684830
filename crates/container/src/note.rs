//! ELF notes.

use crate::{Error, window::Window};
use std::ops::Range;

/// One note.
#[derive(Clone, Debug)]
pub struct Note<'a> {
    /// Who defines its kind, such as `AMDGPU`.
    pub owner: &'a [u8],
    /// Its type.
    pub kind: u32,
    /// What it says.
    pub contents: &'a [u8],
    /// The index of its section.
    pub section: usize,
    /// Its bytes in that section, with header and padding.
    pub range: Range<usize>,
}

impl Note<'_> {
    /// Whether it holds the MessagePack metadata of version 3 and later.
    pub fn is_metadata(&self) -> bool {
        self.owner == b"AMDGPU" && self.kind == 32
    }
}

pub(crate) fn read<'a>(data: Window<'a>, section: usize, notes: &mut Vec<Note<'a>>) -> Result<(), Error> {
    let mut at = 0;
    while data.size() - at >= 12 {
        let field = |index: u64| data.number(at + 4 * index, 4, "the note's header");
        let owner = data.part(at + 12, field(0)?, "the note's name")?;
        let start = (at + 12 + owner.size().next_multiple_of(4)).min(data.size());
        let contents = data.part(start, field(1)?, "the note")?;
        let end = (start + contents.size().next_multiple_of(4)).min(data.size());
        let (owner, kind) = (owner.bytes.trim_suffix(&[0]), field(2)? as u32);
        notes.push(Note { owner, kind, contents: contents.bytes, section, range: at as usize..end as usize });
        at = end;
    }
    Ok(())
}
