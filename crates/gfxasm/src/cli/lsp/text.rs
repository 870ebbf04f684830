//! A document's text, and the protocol's ways to point at it: URIs, and columns in UTF-16 units.

use gfxasm_syntax::is_name_part;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use std::ops::Range;
use std::path::{Path, PathBuf};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A line, counted from 1, and a byte in it.
#[derive(Clone, Copy)]
pub struct Point {
    pub line: u32,
    pub byte: usize,
}

pub struct Text {
    text: String,
    line_starts: Vec<usize>,
}

impl Text {
    pub fn new(text: String) -> Self {
        let later = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
        Self { line_starts: [0].into_iter().chain(later).collect(), text }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn line_count(&self) -> u32 {
        self.line_starts.len() as u32
    }

    fn line_start(&self, line: u32) -> usize {
        self.line_starts.get((line as usize).saturating_sub(1)).copied().unwrap_or(self.text.len())
    }

    /// A line without its end.
    pub fn line(&self, line: u32) -> &str {
        self.text[self.line_start(line)..].lines().next().unwrap_or_default()
    }

    /// Reads a position. One past the end of its line stands for that end.
    pub fn point(&self, position: &Value) -> Option<Point> {
        let line = u32::try_from(position["line"].as_u64()?).unwrap_or(u32::MAX).saturating_add(1);
        let (text, mut units) = (self.line(line), position["character"].as_u64()?);
        let is_reached = |&(_, letter): &(usize, char)| {
            let is_reached = units == 0;
            units = units.saturating_sub(letter.len_utf16() as u64);
            is_reached
        };
        Some(Point { line, byte: text.char_indices().find(is_reached).map_or(text.len(), |(byte, _)| byte) })
    }

    /// Takes in one change: new text for a range, or for the whole.
    pub fn apply(&mut self, change: &Value) {
        let offset = |end| self.point(&change["range"][end]).map(|point| self.line_start(point.line) + point.byte);
        let (start, end) = offset("start").zip(offset("end")).unwrap_or((0, self.text.len()));
        self.text.replace_range(start..end.max(start), change["text"].as_str().unwrap_or_default());
        *self = Self::new(std::mem::take(&mut self.text));
    }

    /// The edit that makes this text into another, without the start and the end that they share.
    pub fn edit_to(&self, other: &str) -> Value {
        let (old, new) = (self.text.as_bytes(), other.as_bytes());
        let shared_start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        // Whole lines are replaced, so neither a character nor a CRLF is cut.
        let start = self.line_starts[self.line_starts.partition_point(|&start| start <= shared_start) - 1];
        let shared_end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        let end = self.line_starts.iter().copied().find(|&end| end >= old.len() - shared_end).unwrap_or(old.len());
        let at = |offset: usize| {
            let line = self.line_starts.partition_point(|&start| start <= offset) as u32;
            position(line, &self.text[self.line_start(line)..offset])
        };
        json!({ "range": { "start": at(start), "end": at(end) }, "newText": other[start..new.len() - (old.len() - end)] })
    }
}

fn position(line: u32, before: &str) -> Value {
    json!({ "line": line.saturating_sub(1), "character": before.encode_utf16().count() })
}

/// The range of some bytes of a line.
pub fn range(line: u32, text: &str, span: Range<usize>) -> Value {
    let at = |byte| position(line, &text[..text.floor_char_boundary(byte)]);
    json!({ "start": at(span.start), "end": at(span.end) })
}

/// The name that holds or ends at a byte.
pub fn word_at(line: &str, byte: usize) -> Range<usize> {
    let (before, after) = line.as_bytes().split_at(byte);
    let length = |bytes: &mut dyn Iterator<Item = &u8>| bytes.take_while(|&&byte| is_name_part(byte)).count();
    byte - length(&mut before.iter().rev())..byte + length(&mut after.iter())
}

pub fn path_of(uri: &str) -> Option<PathBuf> {
    let path = percent_decode_str(uri.strip_prefix("file://")?).decode_utf8().ok()?;
    Some(match path.trim_prefix("localhost") {
        local if cfg!(windows) && local.starts_with('/') => local[1..].into(),
        local if local.starts_with('/') => local.into(),
        shared => format!("//{shared}").into(),
    })
}

pub fn uri_of(path: &Path) -> String {
    let path = path.to_string_lossy();
    let path =
        if cfg!(windows) { format!("/{}", path.trim_start_matches(r"\\?\").replace('\\', "/")).into() } else { path };
    format!("file://{}", utf8_percent_encode(&path, ESCAPED))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_leads_to_the_other_text() {
        let texts =
            ["", "a", "a\n", "a\na\n", "é😀\r\nb\r\n", "è😀\r\nx\r\nb\r\n", "a\r\n\r\n", "l: b\n", "l: x\n   b"];
        for (old, new) in texts.iter().flat_map(|old| texts.map(|new| (old, new))) {
            let mut text = Text::new(old.to_string());
            let edit = text.edit_to(new);
            text.apply(&json!({ "range": edit["range"], "text": edit["newText"] }));
            assert_eq!(text.as_str(), new, "from {old:?}");
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_path_survives_its_uri() {
        let path = Path::new("/a b/100%/é#?.s");
        assert_eq!(path_of(&uri_of(path)).as_deref(), Some(path));
    }
}
