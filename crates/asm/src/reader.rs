//! Statements, without their comments, from a file's text or from a stored body.

use crate::macros::Replay;
use gfxasm_object::read_ahead;
use gfxasm_syntax::{Cursor, PADDING};
use std::ops::Range;
use wide::u8x16;

/// One line's worth of source.
#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub text: &'a [u8],
    /// The same, and whatever follows it in memory.
    pub padded: &'a [u8],
    pub start: Start,
    pub line: u32,
}

/// What is known of how a statement starts. The default is nothing.
#[derive(Clone, Copy, Default)]
pub struct Start {
    /// So many of its first bytes are blanks.
    pub indent: u32,
    /// Unless this is 0, a name of this length follows them.
    pub name: u32,
}

impl Start {
    /// A cursor after the blanks.
    #[inline(always)]
    pub fn cursor(self, text: &[u8]) -> Cursor<'_> {
        Cursor { text, at: self.indent as usize }
    }

    /// Like [`Cursor::name`].
    #[inline(always)]
    pub fn read_name<'t>(self, cursor: &mut Cursor<'t>) -> &'t [u8] {
        self.name(cursor).unwrap_or_else(|| cursor.name())
    }

    /// Reads the name, if the cursor is at one that it knows.
    #[inline(always)]
    pub fn name<'t>(self, cursor: &mut Cursor<'t>) -> Option<&'t [u8]> {
        (self.name != 0 && cursor.at == self.indent as usize).then(|| {
            cursor.at += self.name as usize;
            &cursor.text[self.indent as usize..cursor.at]
        })
    }
}

impl<'a> Statement<'a> {
    /// A statement that has been put together in a buffer.
    #[inline]
    pub fn built(buffer: &'a mut Vec<u8>, line: u32) -> Self {
        let length = buffer.len();
        buffer.extend_from_slice(&[0; PADDING]);
        Self { text: &buffer[..length], padded: buffer, start: Start::default(), line }
    }
}

/// Where statements come from.
pub enum Reader<'a> {
    Text(Scanner<'a>),
    Body(Replay<'a>),
}

impl<'a> Reader<'a> {
    pub fn replay(&mut self) -> Option<&mut Replay<'a>> {
        if let Self::Body(replay) = self { Some(replay) } else { None }
    }

    /// The next statement, built in `scratch` if need be. When `skipping`, any but conditionals may be passed over.
    #[inline(always)]
    pub fn next<'s>(&mut self, scratch: &'s mut Vec<u8>, skipping: bool) -> Option<Statement<'s>>
    where
        'a: 's,
    {
        match self {
            Self::Text(scanner) => scanner.next(scratch),
            Self::Body(replay) => replay.next(scratch, skipping),
        }
    }
}

/// Splits a file into statements.
pub struct Scanner<'a> {
    rest: &'a [u8],
    line: u32,
    /// The line of a `/*` that the file ends within.
    pub open_comment: Option<u32>,
}

pub fn without_bom(text: &[u8]) -> &[u8] {
    text.trim_prefix(b"\xef\xbb\xbf")
}

/// The place of the first of some bytes, or else the length. Lines are so short that a call to `memchr` would cost
/// more than its search, and most fit in one block, which leaves no branch to mispredict.
#[inline(always)]
pub fn find_any<const BLOCK: usize, const N: usize>(text: &[u8], wanted: [u8; N]) -> usize {
    let (blocks, tail) = text.as_chunks::<BLOCK>();
    for (index, block) in blocks.iter().enumerate() {
        let mut found = 0u64;
        for (part, &bytes) in block.as_chunks().0.iter().enumerate() {
            let equal = wanted
                .iter()
                .fold(u8x16::ZERO, |equal, &byte| equal | u8x16::from_array(bytes).simd_eq(u8x16::splat(byte)));
            found |= (equal.to_bitmask() as u64) << (16 * part);
        }
        if found != 0 {
            return BLOCK * index + found.trailing_zeros() as usize;
        }
    }
    let is_wanted = |byte: &u8| wanted.iter().fold(false, |any, own| any | (own == byte));
    BLOCK * blocks.len() + tail.iter().position(is_wanted).unwrap_or(tail.len())
}

fn line_length(text: &[u8]) -> usize {
    find_any::<64, 1>(text, *b"\n")
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { rest: without_bom(text), line: 0, open_comment: None }
    }

    #[inline(always)]
    fn next<'s>(&mut self, scratch: &'s mut Vec<u8>) -> Option<Statement<'s>>
    where
        'a: 's,
    {
        if self.rest.is_empty() {
            return None;
        }
        self.line += 1;
        let (line, padded) = (self.line, self.rest);
        read_ahead(self.rest, 1);
        let stop = find_any::<64, 5>(self.rest, *b"\n;/\"'");
        let mut start = Start::default();
        let text = match self.rest[stop..] {
            [b'\n', ..] | [] => self.take_line(stop),
            [b';', ..] | [b'/', b'/', ..] => {
                let text = &self.take_line(stop + line_length(&self.rest[stop..]))[..stop];
                // A comment that has a line to itself may stand far to the right.
                start.indent =
                    8 * text.as_chunks().0.iter().take(16).take_while(|&&block| block == [b' '; 8]).count() as u32;
                text
            }
            _ => match self.line_that_needs_reading(scratch) {
                Some(length) => &padded[..length],
                None => return Some(Statement::built(scratch, line)),
            },
        };
        Some(Statement { text, padded, start, line })
    }

    #[inline]
    fn take_line(&mut self, length: usize) -> &'a [u8] {
        let line = &self.rest[..length];
        self.rest = self.rest.get(length + 1..).unwrap_or_default();
        line
    }

    /// Takes a line with quotes, a division or a `/*`. Gives its statement's length, unless that is in `scratch`.
    #[inline(never)]
    fn line_that_needs_reading(&mut self, scratch: &mut Vec<u8>) -> Option<usize> {
        let length = line_length(self.rest);
        match comment_start(&self.rest[..length]) {
            Some(start) if self.rest[start..].starts_with(b"/*") => {
                self.join_around_comments(length, start, scratch);
                None
            }
            start => Some(start.unwrap_or(self.take_line(length).len())),
        }
    }

    /// A `/* */` comment is a blank, even if it spans lines.
    fn join_around_comments(&mut self, mut length: usize, start: usize, joined: &mut Vec<u8>) {
        joined.clear();
        let mut next = Some(start);
        while let Some(start) = next.filter(|&start| self.rest[start..].starts_with(b"/*")) {
            joined.extend_from_slice(&self.rest[..start]);
            let Some(end) = memchr::memmem::find(&self.rest[start + 2..], b"*/").map(|at| start + at + 4) else {
                (self.open_comment, self.rest) = (Some(self.line), &[]);
                return;
            };
            // Within one line, as many blanks keep the columns of what follows.
            joined.resize(joined.len() + if end <= length { end - start } else { 1 }, b' ');
            self.line += memchr::memchr_iter(b'\n', &self.rest[start..end]).count() as u32;
            self.rest = &self.rest[end..];
            length = length.checked_sub(end).unwrap_or_else(|| line_length(self.rest));
            next = comment_start(&self.rest[..length]);
        }
        joined.extend_from_slice(&self.take_line(length)[..next.unwrap_or(length)]);
    }
}

/// Where a line's first comment of any kind starts.
pub fn comment_start(line: &[u8]) -> Option<usize> {
    let mut at = memchr::memchr2(b';', b'/', line)?;
    at = memchr::memchr3(b'"', b'\'', b'#', &line[..at]).unwrap_or(at);
    if line[at] == b'#' && line[..at].trim_ascii().is_empty() {
        return Some(at);
    }
    // An apostrophe with no partner is only a character, and then so is every later one.
    let mut apostrophes_pair = true;
    while let Some(&byte) = line.get(at) {
        match byte {
            b';' => return Some(at),
            b'/' if matches!(line.get(at + 1), Some(b'/' | b'*')) => return Some(at),
            b'"' => at = quoted(line, at)?.end,
            b'\'' if apostrophes_pair => match quoted(line, at) {
                Some(contents) => at = contents.end,
                None => apostrophes_pair = false,
            },
            _ => {}
        }
        at += 1;
    }
    None
}

/// What lies between the quote at `start` and its partner.
pub fn quoted(line: &[u8], start: usize) -> Option<Range<usize>> {
    let mut at = start + 1;
    loop {
        at += memchr::memchr2(line[start], b'\\', line.get(at..)?)?;
        if line[at] != b'\\' {
            return Some(start + 1..at);
        }
        at += 2;
    }
}
