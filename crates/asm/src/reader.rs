//! Statements, without their comments, from a file's text or from a stored body.

use crate::macros::Replay;
use std::ops::Range;

/// One line's worth of source.
#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub text: &'a [u8],
    pub line: u32,
}

/// Where statements come from.
pub enum Reader<'a> {
    Text(Scanner<'a>),
    Body(Replay<'a>),
}

impl<'a> Reader<'a> {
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
    text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text)
}

fn line_length(text: &[u8]) -> usize {
    memchr::memchr(b'\n', text).unwrap_or(text.len())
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
        let line = self.line;
        let stop = memchr::memchr3(b'\n', b';', b'/', self.rest).unwrap_or(self.rest.len());
        let text = match self.rest.get(stop) {
            Some(b';' | b'/') => self.line_with_comment(stop, scratch),
            _ => self.take_line(stop),
        };
        Some(Statement { text, line })
    }

    #[inline]
    fn take_line(&mut self, length: usize) -> &'a [u8] {
        let line = &self.rest[..length];
        self.rest = self.rest.get(length + 1..).unwrap_or_default();
        line
    }

    /// `first` is the line's first `;` or `/`.
    fn line_with_comment<'s>(&mut self, first: usize, scratch: &'s mut Vec<u8>) -> &'s [u8]
    where
        'a: 's,
    {
        let length = first + line_length(&self.rest[first..]);
        let line = &self.rest[..length];
        match find_comment(line, first) {
            Some(start) if line[start..].starts_with(b"/*") => self.join_around_comments(length, start, scratch),
            start => &self.take_line(length)[..start.unwrap_or(length)],
        }
    }

    /// A `/* */` comment is a blank, even if it spans lines.
    fn join_around_comments<'s>(&mut self, mut length: usize, start: usize, joined: &'s mut Vec<u8>) -> &'s [u8] {
        joined.clear();
        let mut next = Some(start);
        while let Some(start) = next.filter(|&start| self.rest[start..].starts_with(b"/*")) {
            joined.extend_from_slice(&self.rest[..start]);
            let Some(end) = memchr::memmem::find(&self.rest[start + 2..], b"*/").map(|at| start + at + 4) else {
                (self.open_comment, self.rest) = (Some(self.line), &[]);
                return joined;
            };
            // Within one line, as many blanks keep the columns of what follows.
            joined.resize(joined.len() + if end <= length { end - start } else { 1 }, b' ');
            self.line += memchr::memchr_iter(b'\n', &self.rest[start..end]).count() as u32;
            self.rest = &self.rest[end..];
            length = length.checked_sub(end).unwrap_or_else(|| line_length(self.rest));
            next = comment_start(&self.rest[..length]);
        }
        joined.extend_from_slice(&self.take_line(length)[..next.unwrap_or(length)]);
        joined
    }
}

/// Where a line's first comment of any kind starts.
pub fn comment_start(line: &[u8]) -> Option<usize> {
    find_comment(line, memchr::memchr2(b';', b'/', line)?)
}

fn find_comment(line: &[u8], first_candidate: usize) -> Option<usize> {
    let mut at = memchr::memchr3(b'"', b'\'', b'#', &line[..first_candidate]).unwrap_or(first_candidate);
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
