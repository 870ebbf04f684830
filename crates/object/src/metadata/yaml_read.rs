//! The YAML that LLVM reads.
//!
//! That is less than YAML, with no aliases or complex keys, and also more: tabs indent, and the lines of a `[...]` or
//! `{...}` may stand at any indent. Real kernels depend on both, so a general parser does not serve.

use super::{Dialect, Entry, Error, MAX_DEPTH, Node, scalar, schema};
use std::borrow::Cow;

type Parsed<T> = Result<T, Error>;

struct Parser<'a> {
    text: &'a [u8],
    at: usize,
    line_start: usize,
    depth: usize,
    dialect: Dialect,
    /// The entries of the maps that are open, so that each is allocated once, at its full size.
    open: Vec<Entry<'a>>,
}

/// A scalar before its type is known.
struct Scalar<'a> {
    text: Cow<'a, [u8]>,
    tag: &'a [u8],
    offset: usize,
    plain: bool,
}

pub fn parse(text: &[u8], dialect: Dialect) -> Parsed<Node<'_>> {
    let mut parser = Parser { text, at: 0, line_start: 0, depth: 0, dialect, open: Vec::new() };
    parser.skip_space();
    if parser.at_marker(b"---") {
        parser.at += 3;
    }
    let root = parser.block(None, b"")?;
    parser.skip_space();
    while parser.at_marker(b"...") || parser.at_marker(b"---") {
        parser.at += 3;
        parser.skip_space();
    }
    if parser.at < text.len() {
        Err(parser.error("this line does not line up with the key or item above it"))
    } else {
        Ok(root)
    }
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

impl<'a> Parser<'a> {
    #[cold]
    fn error(&self, message: impl Into<String>) -> Error {
        Error { offset: self.at, message: message.into() }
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
    fn skip_space(&mut self) {
        while let Some(&byte) = self.text.get(self.at) {
            match byte {
                b' ' | b'\t' | b'\r' => self.at += 1,
                b'\n' => {
                    self.at += 1;
                    self.line_start = self.at;
                }
                b'#' => drop(self.rest_of_line()),
                _ => break,
            }
        }
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.error(format!("values nest more than {MAX_DEPTH} deep")));
        }
        let value = read(self)?;
        self.depth -= 1;
        Ok(value)
    }

    /// Reads the value that follows `key:`, or else a `-`, in the column `parent`.
    fn block(&mut self, parent: Option<usize>, key: &[u8]) -> Parsed<Node<'a>> {
        let (line, after_key) = (self.line_start, !key.is_empty());
        self.skip_space();
        let (column, same_line) = (self.column(), self.line_start == line);
        let is_item = self.at_indicator(b'-');
        // A list may stand in the column of its key.
        let inside = same_line || Some(column) > parent || after_key && is_item && Some(column) == parent;
        if self.at_end() || !inside {
            return Ok(Node::Array(Vec::new()));
        }
        if is_item {
            return self.nested(|parser| parser.block_list(column));
        }
        if matches!(self.byte(0), b'[' | b'{') {
            return self.flow(key);
        }
        if matches!(self.byte(0), b'|' | b'>') {
            return Ok(Node::String(self.block_text(parent).into()));
        }
        let mut scalar = self.scalar(false)?;
        if self.at_indicator(b':') {
            if same_line && after_key {
                return Err(self.error("a value that holds ': ' needs quotes, and a map starts on a new line"));
            }
            return self.nested(|parser| parser.block_map(column, scalar));
        }
        self.skip_space();
        while scalar.plain && !self.at_end() && Some(self.column()) > parent {
            let more = self.plain_text(false);
            if more.is_empty() || self.at_indicator(b':') {
                self.at = self.line_start;
                self.skip_blanks();
                return Err(self.error("this key is indented further than the one above it"));
            }
            scalar.text.to_mut().extend([b' '].iter().chain(more));
            self.skip_space();
        }
        self.typed(scalar, key)
    }

    fn block_list(&mut self, column: usize) -> Parsed<Node<'a>> {
        let mut items = Vec::new();
        while self.column() == column && self.at_indicator(b'-') {
            self.at += 1;
            items.push(self.block(Some(column), b"")?);
            self.skip_space();
        }
        Ok(Node::Array(items))
    }

    fn block_map(&mut self, column: usize, mut key: Scalar<'a>) -> Parsed<Node<'a>> {
        let first = self.open.len();
        loop {
            self.at += 1;
            let value = self.block(Some(column), if key.text.is_empty() { b" " } else { &key.text })?;
            self.add_entry(key, value)?;
            self.skip_space();
            if self.column() != column || self.at_end() {
                return self.close_map(first);
            }
            key = self.scalar(false)?;
            if !self.at_indicator(b':') {
                return Err(Error { offset: key.offset, message: "expected a key, then a colon and a space".into() });
            }
        }
    }

    fn add_entry(&mut self, key: Scalar<'a>, value: Node<'a>) -> Parsed<()> {
        let offset = key.offset;
        let register =
            || scalar::integer(key.text.split(|&byte| byte == b' ').next().filter(|_| key.text.ends_with(b")"))?);
        let key = match (self.dialect == Dialect::Pal).then(register).flatten() {
            Some(number) => number,
            None => self.typed(key, b"")?,
        };
        self.open.push(Entry { key, value, offset });
        Ok(())
    }

    fn close_map(&mut self, first: usize) -> Parsed<Node<'a>> {
        let mut entries: Vec<_> = self.open.drain(first..).collect();
        if self.dialect != Dialect::Verbatim && !entries.is_sorted_by(|a, b| a.key.key_order(&b.key).is_lt()) {
            entries.sort_by(|a, b| a.key.key_order(&b.key));
            if let Some([_, again]) = entries.windows(2).find(|pair| pair[0].key == pair[1].key) {
                return Err(Error {
                    offset: again.offset,
                    message: format!("the key {} is repeated", again.key.describe()),
                });
            }
        }
        Ok(Node::Map(entries))
    }

    /// Reads a value within brackets or braces, or one that opens them.
    fn flow(&mut self, key: &[u8]) -> Parsed<Node<'a>> {
        let close = match self.byte(0) {
            b'[' => b']',
            b'{' => b'}',
            b',' | b'}' if !key.is_empty() => return Ok(Node::Array(Vec::new())),
            _ => return self.scalar(true).and_then(|scalar| self.typed(scalar, key)),
        };
        let (start, first, mut items) = (self.at, self.open.len(), Vec::new());
        self.at += 1;
        loop {
            self.skip_space();
            if self.at_end() {
                return Err(Error { offset: start, message: format!("this has no closing '{}'", close as char) });
            } else if self.byte(0) == close {
                self.at += 1;
                return if close == b']' { Ok(Node::Array(items)) } else { self.close_map(first) };
            } else if self.byte(0) == b',' {
                self.at += 1;
                continue;
            } else if close == b']' {
                items.push(self.nested(|parser| parser.flow(b""))?);
            } else {
                let key = self.scalar(true)?;
                self.skip_space();
                let mut value = Node::Array(Vec::new());
                if self.byte(0) == b':' {
                    self.at += 1;
                    self.skip_space();
                    value = self.nested(|parser| parser.flow(&key.text))?;
                }
                self.add_entry(key, value)?;
            }
            self.skip_space();
            if self.byte(0) != b',' && self.byte(0) != close && !self.at_end() {
                return Err(self.error(format!("expected ',' or '{}'", close as char)));
            }
        }
    }

    /// Reads a scalar on one line, or a quoted one, with its tag and the blanks after it.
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

    fn plain_text(&mut self, in_flow: bool) -> &'a [u8] {
        static MAY_END: [bool; 256] = {
            let (mut table, mut at, marks) = ([false; 256], 0, b"\n:#,[]{}");
            while at < marks.len() {
                table[marks[at] as usize] = true;
                at += 1;
            }
            table
        };
        let start = self.at;
        loop {
            let rest = &self.text[self.at..];
            self.at += rest.iter().position(|&byte| MAY_END[usize::from(byte)]).unwrap_or(rest.len());
            let ends = match self.byte(0) {
                b'\n' => true,
                b':' => is_space(self.byte(1)) || in_flow && b",[]{}".contains(&self.byte(1)),
                b'#' => self.at == start || is_space(self.text[self.at - 1]),
                _ => in_flow,
            };
            if ends {
                return self.text[start..self.at].trim_ascii_end();
            }
            self.at += 1;
        }
    }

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
        Err(Error { offset: start, message: "this quote is never closed".into() })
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
            let line = line.strip_suffix(b"\r").unwrap_or(line);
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

    #[inline]
    fn typed(&self, scalar: Scalar<'a>, key: &[u8]) -> Parsed<Node<'a>> {
        let Scalar { text, tag, offset, .. } = scalar;
        let node = match tag {
            b"" | [b'!', b'!', ..] => match scalar::infer(&text) {
                Some(node) if !(self.dialect == Dialect::Hsa && schema::holds_text(key)) => return Ok(node),
                _ => return Ok(Node::String(text)),
            },
            b"!str" => return Ok(Node::String(text)),
            b"!nil" => Some(Node::Nil),
            b"!int" => scalar::integer(&text),
            b"!float" => scalar::float(&text),
            b"!bool" => scalar::infer(&text).filter(|node| matches!(node, Node::Bool(_))),
            _ => None,
        };
        let message = || format!("'{}' is not a value of the type {}", text.escape_ascii(), tag.escape_ascii());
        node.ok_or_else(|| Error { offset, message: message() })
    }
}
