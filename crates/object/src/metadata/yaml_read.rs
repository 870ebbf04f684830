//! The YAML that LLVM reads.
//!
//! That is less than YAML, with no aliases or complex keys, and also more: tabs indent, and the lines of a `[...]` or
//! `{...}` may stand at any indent. Real kernels depend on both, so a general parser does not serve.

use super::builder::{Builder, Open};
use super::lines::{Line, Lines};
use super::schema::Slot;
use super::{Dialect, Error, MAX_DEPTH, Node, scalar};
use std::{borrow::Cow, mem::ManuallyDrop};
use wide::u8x16;

type Parsed<T = ()> = Result<T, Box<Error>>;

struct Parser<'a> {
    text: &'a [u8],
    at: usize,
    line_start: usize,
    depth: usize,
    dialect: Dialect,
    builder: Builder,
    lines: Lines<'a>,
    /// Where the last value has ended, unless lines that are no further in than its key could have gone on with it.
    value_end: Option<usize>,
}

/// A scalar before its type is known.
struct Scalar<'a> {
    text: Cow<'a, [u8]>,
    tag: &'a [u8],
    offset: usize,
    plain: bool,
}

/// Gives the MessagePack for a document.
pub fn parse(text: &[u8], dialect: Dialect) -> Result<Vec<u8>, Vec<Error>> {
    let builder = Builder::new(dialect != Dialect::Verbatim, text.len());
    let lines = Lines::new(text.len());
    let mut parser = Parser { text, at: 0, line_start: 0, depth: 0, dialect, builder, lines, value_end: None };
    parser.document().map_err(|error| vec![*error])?;
    let Builder { out, errors, .. } = parser.builder;
    if errors.is_empty() { Ok(out.into_vec()) } else { Err(errors) }
}

#[cold]
fn error_at(offset: usize, message: impl Into<String>) -> Box<Error> {
    Box::new(Error { offset, message: message.into() })
}

/// How many bytes surely go on with a plain scalar. It may stop short of the first that could end one.
#[inline(always)]
fn distance_to_mark(text: &[u8]) -> usize {
    let Some(&block) = text.first_chunk() else { return 0 };
    let (bytes, braces) = (u8x16::from_array(block), u8x16::from_array(block) | u8x16::splat(b'{' - b'['));
    let equal = |bytes: u8x16, marks: &[u8]| {
        marks.iter().fold(u8x16::ZERO, |all, &mark| all | bytes.simd_eq(u8x16::splat(mark)))
    };
    ((equal(bytes, b"\n:#,") | equal(braces, b"{}")).to_bitmask() | 1 << 16).trailing_zeros() as usize
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

impl<'a> Parser<'a> {
    fn error(&self, message: impl Into<String>) -> Box<Error> {
        error_at(self.at, message)
    }

    fn document(&mut self) -> Parsed {
        self.skip_space();
        if self.at_marker(b"---") {
            self.at += 3;
        }
        self.block(None, false, if self.dialect == Dialect::Hsa { Slot::DOCUMENT } else { Slot::ANYTHING })?;
        self.skip_space();
        while self.at_marker(b"...") || self.at_marker(b"---") {
            self.at += 3;
            self.skip_space();
        }
        if self.at_end() { Ok(()) } else { Err(self.error("this line does not line up with the key or item above it")) }
    }

    /// Past the end, every byte is a line end.
    fn byte(&self, ahead: usize) -> u8 {
        self.text.get(self.at + ahead).copied().unwrap_or(b'\n')
    }

    fn column(&self) -> usize {
        self.at - self.line_start
    }

    fn at_marker(&self, marker: &[u8; 3]) -> bool {
        self.column() == 0 && self.text[self.at..].starts_with(marker) && is_space(self.byte(3))
    }

    fn at_end(&self) -> bool {
        self.at >= self.text.len() || self.at_marker(b"...") || self.at_marker(b"---")
    }

    fn at_indicator(&self, byte: u8) -> bool {
        self.byte(0) == byte && is_space(self.byte(1))
    }

    fn skip_blanks(&mut self) {
        while matches!(self.byte(0), b' ' | b'\t' | b'\r') {
            self.at += 1;
        }
    }

    fn rest_of_line(&mut self) -> &'a [u8] {
        let rest = &self.text[self.at..];
        let line = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
        self.at += line.len();
        line
    }

    /// Skips blanks, comments and line ends.
    #[inline(always)]
    fn skip_space(&mut self) {
        loop {
            // Nearly all are spaces, or end the run. A jump by table for each would be mispredicted.
            self.at += self.text[self.at.min(self.text.len())..].iter().take_while(|&&byte| byte == b' ').count();
            let Some(&byte @ ..=b'#') = self.text.get(self.at) else { break };
            match byte {
                b'\t' | b'\r' => self.at += 1,
                b'\n' => {
                    self.at += 1;
                    self.line_start = self.at;
                }
                b'#' => drop(self.rest_of_line()),
                _ => break,
            }
        }
    }

    /// Reads a list or a map.
    fn nested(&mut self, slot: Slot, read: impl FnOnce(&mut Self, Open) -> Parsed) -> Parsed {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.error(format!("values nest more than {MAX_DEPTH} deep")));
        }
        let open = self.builder.open(slot);
        read(self, open)?;
        self.depth -= 1;
        Ok(())
    }

    /// Reads the value that follows a key, or else a `-`, in the column `parent`.
    fn block(&mut self, parent: Option<usize>, after_key: bool, slot: Slot) -> Parsed {
        let line = self.line_start;
        self.skip_space();
        let (column, same_line) = (self.column(), self.line_start == line);
        let is_item = self.at_indicator(b'-');
        // A list may stand in the column of its key.
        let inside = same_line || Some(column) > parent || after_key && is_item && Some(column) == parent;
        self.value_end = None;
        if self.at_end() || !inside {
            self.builder.empty_list(slot);
            return Ok(());
        } else if is_item {
            return self.nested(slot, |parser, list| parser.block_list(column, list));
        } else if matches!(self.byte(0), b'[' | b'{') {
            return self.flow(slot).map(|()| self.value_end = Some(self.at));
        } else if matches!(self.byte(0), b'|' | b'>') {
            let text = self.block_text(parent);
            self.builder.scalar(slot, &Node::String(text.into()));
            return Ok(());
        }
        let mut scalar = self.scalar(false)?;
        if self.at_indicator(b':') {
            if same_line && after_key {
                return Err(self.error("a value that holds ': ' needs quotes, and a map starts on a new line"));
            }
            (self.at, self.line_start) = (scalar.offset, scalar.offset - column);
            return self.nested(slot, |parser, map| parser.block_map(column, map));
        }
        self.value_end = Some(self.at);
        self.skip_space();
        while scalar.plain && Some(self.column()) > parent && !self.at_end() {
            let (start, more) = (self.at, self.plain_text(false));
            if more.is_empty() || self.at_indicator(b':') {
                return Err(error_at(start, "this key is indented further than the one above it"));
            }
            scalar.text.to_mut().extend(b" ".iter().chain(more));
            self.value_end = Some(self.at);
            self.skip_space();
        }
        self.add_value(scalar, slot)
    }

    fn block_list(&mut self, column: usize, mut list: Open) -> Parsed {
        while self.column() == column && self.at_indicator(b'-') {
            self.member(&mut list, false, |parser, list| {
                parser.at += 1;
                let slot = parser.builder.item(list);
                parser.block(Some(column), false, slot)
            })?;
        }
        self.builder.close_list(list);
        Ok(())
    }

    fn block_map(&mut self, column: usize, mut map: Open) -> Parsed {
        while self.column() == column && !self.at_end() {
            self.member(&mut map, true, |parser, map| {
                let key = parser.scalar(false)?;
                if !parser.at_indicator(b':') {
                    return Err(error_at(key.offset, "expected a key, then a colon and a space"));
                }
                parser.at += 1;
                let slot = parser.add_key(key, map)?;
                parser.block(Some(column), true, slot)
            })?;
        }
        Ok(self.builder.close_map(map)?)
    }

    /// Adds an item or an entry, and skips the space after it. `read` reads one that is like no earlier line.
    #[inline(always)]
    fn member(&mut self, open: &mut Open, is_entry: bool, read: impl FnOnce(&mut Self, &mut Open) -> Parsed) -> Parsed {
        let (start, line_start) = (self.at, self.line_start);
        let line = Line { text: self.rest_of_line(), slot: open.slot, depth: self.depth, is_entry };
        let (end, place) = (self.at, self.lines.place(&line));
        if self.lines.0[place].0.is_some_and(|known| known.is_like(&line)) {
            self.skip_space();
            if self.column() <= start - line_start {
                self.builder.repeat(open, &self.lines.0[place].1, start);
                self.value_end = Some(end);
                return Ok(());
            }
        }
        (self.at, self.line_start) = (start, line_start);
        let before = self.builder.progress(open);
        read(self, open)?;
        let (known, member) = &mut self.lines.0[place];
        if self.value_end.is_some_and(|own| own <= end) {
            *known = self.builder.copy_member(open, before, member).map(|()| line);
        }
        self.skip_space();
        Ok(())
    }

    #[inline(always)]
    fn add_key(&mut self, key: Scalar<'a>, map: &mut Open) -> Parsed<Slot> {
        let offset = key.offset;
        let register =
            || scalar::integer(key.text.split(|&byte| byte == b' ').next().filter(|_| key.text.ends_with(b")"))?);
        if let Some(number) = (self.dialect == Dialect::Pal).then(register).flatten() {
            return Ok(self.builder.key(map, &number, offset));
        }
        key.typed(
            false,
            #[inline(always)]
            |node| self.builder.key(map, node, offset),
        )
    }

    #[inline(always)]
    fn add_value(&mut self, value: Scalar<'a>, slot: Slot) -> Parsed {
        value.typed(
            slot.holds_text(),
            #[inline(always)]
            |node| self.builder.scalar(slot, node),
        )
    }

    /// Reads a value within brackets or braces, or one that opens them.
    fn flow(&mut self, slot: Slot) -> Parsed {
        match self.byte(0) {
            b'[' => self.nested(slot, |parser, mut list| {
                parser.flow_items(b']', |parser| {
                    let slot = parser.builder.item(&mut list);
                    parser.flow(slot)
                })?;
                parser.builder.close_list(list);
                Ok(())
            }),
            b'{' => self.nested(slot, |parser, mut map| {
                parser.flow_items(b'}', |parser| parser.flow_entry(&mut map))?;
                Ok(parser.builder.close_map(map)?)
            }),
            _ => self.scalar(true).and_then(|scalar| self.add_value(scalar, slot)),
        }
    }

    fn flow_items(&mut self, close: u8, mut read: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        let (start, mut separated) = (self.at, true);
        self.at += 1;
        loop {
            self.skip_space();
            if self.at_end() {
                return Err(error_at(start, format!("this has no closing '{}'", close as char)));
            } else if self.byte(0) == close {
                self.at += 1;
                return Ok(());
            } else if self.byte(0) == b',' {
                (self.at, separated) = (self.at + 1, true);
            } else if std::mem::take(&mut separated) {
                read(self)?;
            } else {
                return Err(self.error(format!("expected ',' or '{}'", close as char)));
            }
        }
    }

    fn flow_entry(&mut self, map: &mut Open) -> Parsed {
        let key = self.scalar(true)?;
        let slot = self.add_key(key, map)?;
        self.skip_space();
        if self.byte(0) == b':' {
            self.at += 1;
            self.skip_space();
            if !matches!(self.byte(0), b',' | b'}') {
                return self.flow(slot);
            }
        }
        self.builder.empty_list(slot);
        Ok(())
    }

    /// Reads a scalar on one line, or a quoted one, with its tag and the blanks after it.
    #[inline(always)]
    fn scalar(&mut self, in_flow: bool) -> Parsed<Scalar<'a>> {
        let (offset, mut tag) = (self.at, &b""[..]);
        while matches!(self.byte(0), b'!' | b'&') {
            let start = self.at;
            while !is_space(self.byte(0)) {
                self.at += 1;
            }
            tag = if self.text[start] == b'!' { &self.text[start..self.at] } else { tag };
            self.skip_blanks();
        }
        let (text, plain) = match self.byte(0) {
            quote @ (b'"' | b'\'') => (self.quoted(quote)?.into(), false),
            b'*' => return Err(self.error("YAML aliases are not supported")),
            _ => (Cow::Borrowed(self.plain_text(in_flow)), true),
        };
        if self.at == offset {
            return Err(self.error(format!("expected a value, found '{}'", self.byte(0).escape_ascii())));
        }
        self.skip_blanks();
        Ok(Scalar { text, tag, offset, plain })
    }

    #[inline(always)]
    fn plain_text(&mut self, in_flow: bool) -> &'a [u8] {
        let start = self.at;
        loop {
            self.at += distance_to_mark(&self.text[self.at..]);
            let ends = match self.byte(0) {
                b'\n' => true,
                b':' => is_space(self.byte(1)) || in_flow && b",[]{}".contains(&self.byte(1)),
                b'#' => self.at == start || is_space(self.text[self.at - 1]),
                b',' | b'[' | b']' | b'{' | b'}' => in_flow,
                _ => false,
            };
            if ends {
                return self.text[start..self.at].trim_ascii_end();
            }
            self.at += 1;
        }
    }

    #[inline(never)]
    fn quoted(&mut self, quote: u8) -> Parsed<Vec<u8>> {
        let (start, mut text) = (self.at, Vec::new());
        self.at += 1;
        while let Some(&byte) = self.text.get(self.at) {
            self.at += 1;
            match byte {
                b'\'' if quote == byte && self.byte(0) == byte => {
                    self.at += 1;
                    text.push(byte);
                }
                _ if byte == quote => return Ok(text),
                b'\\' if quote == b'"' => self.escape(&mut text)?,
                b'\n' => {
                    self.line_start = self.at;
                    self.skip_blanks();
                    text.truncate(text.trim_ascii_end().len());
                    text.push(b' ');
                }
                _ => text.push(byte),
            }
        }
        Err(error_at(start, "this quote is never closed"))
    }

    fn escape(&mut self, text: &mut Vec<u8>) -> Parsed<()> {
        let digits = |count: usize| {
            let digits = str::from_utf8(self.text.get(self.at + 1..self.at + 1 + count)?).ok()?;
            Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, count))
        };
        let named = |letter: u8| {
            let at = b"0abtnvfre \"/\\N_LP".iter().position(|&known| known == letter)?;
            Some(("\0\x07\x08\t\n\x0b\x0c\r\x1b \"/\\\u{85}\u{a0}\u{2028}\u{2029}".chars().nth(at)?, 0))
        };
        let (character, length) = match self.byte(0) {
            b'x' => digits(2),
            b'u' => digits(4),
            b'U' => digits(8),
            letter => named(letter),
        }
        .ok_or_else(|| self.error("this escape is not part of YAML"))?;
        self.at += 1 + length;
        text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        Ok(())
    }

    /// Reads the lines after `|` or `>`.
    fn block_text(&mut self, parent: Option<usize>) -> Vec<u8> {
        let header = self.rest_of_line();
        let (mut text, mut indent) = (Vec::new(), None);
        while self.at < self.text.len() {
            let end_of_previous = self.at;
            self.at += 1;
            let line = self.rest_of_line();
            let line = line.trim_suffix(b"\r");
            let column = line.len() - line.trim_ascii_start().len();
            if column == line.len() {
                text.push(b'\n');
            } else if Some(column) > parent && column >= *indent.get_or_insert(column) {
                match &mut text[..] {
                    [.., b'\n', b'\n'] if header[0] == b'>' => drop(text.pop()),
                    [.., last] if header[0] == b'>' => *last = b' ',
                    _ => {}
                }
                text.extend(line[indent.unwrap_or(0)..].iter().chain(b"\n"));
            } else {
                self.at = end_of_previous;
                break;
            }
        }
        if header.get(1) != Some(&b'+') && !text.is_empty() {
            text.truncate(text.iter().rposition(|&byte| byte != b'\n').map_or(0, |last| last + 1));
            text.extend((header.get(1) != Some(&b'-')).then_some(b'\n'));
        }
        text
    }
}

impl<'a> Scalar<'a> {
    /// Gives `take` its node. That owns nothing, so it needs neither a copy nor a drop.
    #[inline(always)]
    fn typed<T>(&self, is_text: bool, take: impl FnOnce(&Node<'_>) -> T) -> Parsed<T> {
        let other = match self.tag {
            b"" | [b'!', b'!', ..] if !is_text => scalar::infer(&self.text),
            b"" | [b'!', b'!', ..] | b"!str" => None,
            _ => Some(self.tagged()?),
        };
        let (other, text) = (ManuallyDrop::new(other), ManuallyDrop::new(Node::String(Cow::Borrowed(&self.text))));
        Ok(take(other.as_ref().unwrap_or(&text)))
    }

    #[cold]
    fn tagged(&self) -> Parsed<Node<'a>> {
        let Self { text, tag, offset, .. } = self;
        let node = match *tag {
            b"!nil" => Some(Node::Nil),
            b"!int" => scalar::integer(text),
            b"!float" => scalar::float(text),
            b"!bool" => scalar::infer(text).filter(|node| matches!(node, Node::Bool(_))),
            _ => None,
        };
        node.ok_or_else(|| {
            error_at(*offset, format!("'{}' is not a value of the type {}", text.escape_ascii(), tag.escape_ascii()))
        })
    }
}
