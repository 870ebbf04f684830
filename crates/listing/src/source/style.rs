//! Columns, colour and JSON, applied to the plain lines of a job.

use crate::text::{Words, lower, pad, put, upper};
use gfxasm_container::{CodeObject, Location};

const COMMENT_COLUMN: usize = 60;
/// Longer lines are data that already shows its bytes.
const MOST_BYTES_SHOWN: usize = gfxasm_isa::MAX_LENGTH;

/// How the lines of a listing look. With columns it still assembles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    /// A comment gives each line's address.
    pub addresses: bool,
    /// A comment gives each instruction's words.
    pub words: bool,
    /// With a terminal's colour codes.
    pub colour: bool,
    /// Each line becomes a JSON object, with its address and bytes.
    pub json: bool,
}

/// The statement that starts at an offset in the text stands for some bytes.
pub(super) struct Row {
    pub line: usize,
    pub at: Location,
    pub size: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Instruction,
    Data,
    Label,
    Directive,
    Comment,
    Metadata,
}

impl Kind {
    fn of(statement: &[u8], size: Option<usize>) -> Self {
        match (statement, size) {
            ([b'.', ..], Some(1..)) => Self::Data,
            (_, Some(1..)) => Self::Instruction,
            ([.., b':'], Some(0)) => Self::Label,
            ([b';', ..], _) => Self::Comment,
            _ => Self::Directive,
        }
    }

    fn name_and_colour(self) -> (&'static str, &'static str) {
        match self {
            Self::Instruction => ("instruction", "\x1b[1m"),
            Self::Data => ("data", "\x1b[35m"),
            Self::Label => ("label", "\x1b[1;33m"),
            Self::Directive => ("directive", "\x1b[35m"),
            Self::Comment => ("comment", DIM),
            Self::Metadata => ("metadata", RESET),
        }
    }
}

const DIM: &str = "\x1b[2m";
const RESET: &str = "\x1b[0m";

struct Line<'a> {
    text: &'a [u8],
    kind: Kind,
    address: Option<u64>,
    section: &'a [u8],
    bytes: &'a [u8],
}

impl Style {
    pub(super) fn apply(self, text: &[u8], mut rows: &[Row], object: &CodeObject<'_>) -> Vec<u8> {
        let (mut out, mut start, mut in_metadata) = (Vec::with_capacity(3 * text.len()), 0, false);
        for text in text.strip_suffix(b"\n").into_iter().flat_map(|text| text.split(|&byte| byte == b'\n')) {
            let count = rows.iter().take_while(|row| row.line < start + text.len()).count();
            let own_rows = rows.split_off(..count).unwrap_or_default();
            let row = own_rows.last();
            let (label, text) = text.split_at(row.map_or(0, |row| row.line - start));
            start += label.len() + text.len() + 1;
            let statement = text.trim_ascii();
            let is_delimiter = row.is_none() && statement.starts_with(b".") && statement.ends_with(b"_metadata");
            in_metadata = if is_delimiter { !statement.starts_with(b".end") } else { in_metadata };
            let kind =
                if in_metadata && !is_delimiter { Kind::Metadata } else { Kind::of(statement, row.map(|r| r.size)) };
            let mut line = Line { text, kind, address: None, section: b"", bytes: &[] };
            if let Some(Row { at, size, .. }) = row {
                let section = &object.sections[at.section];
                (line.address, line.section) = (Some(section.address.wrapping_add(at.offset)), section.name);
                line.bytes = section.data.get(at.offset as usize..at.offset as usize + size).unwrap_or_default();
            }
            if !label.is_empty() {
                let label = Line { text: label, kind: Kind::Label, bytes: &[], ..line };
                match self {
                    Self { json: true, .. } => label.json(&mut out),
                    Self { colour: true, .. } => label.coloured(&mut out),
                    _ => put!(&mut out, label.text),
                }
            }
            if self.json {
                line.json(&mut out);
            } else {
                self.line(&line, label.len() / 8 * 8, &mut out);
            }
        }
        out
    }

    fn line(self, line: &Line<'_>, indent: usize, out: &mut Vec<u8>) {
        if self.colour {
            line.coloured(out);
        } else {
            put!(out, line.text);
        }
        let shows_words = self.words && line.kind == Kind::Instruction && line.bytes.len() <= MOST_BYTES_SHOWN;
        if let Some(address) = line.address.filter(|_| !line.bytes.is_empty() && (self.addresses || shows_words)) {
            pad(out, out.len(), COMMENT_COLUMN.saturating_sub(indent + line.text.len()));
            put!(out, if self.colour { DIM } else { "" }, " ;");
            if self.addresses {
                put!(out, " ", upper(address, 8), if shows_words { ":" } else { "" });
            }
            put!(out, Words(if shows_words { line.bytes } else { &[] }), if self.colour { RESET } else { "" });
        }
        put!(out, "\n");
    }
}

fn json_string(text: &[u8], out: &mut Vec<u8>) {
    serde_json::to_writer(out, &String::from_utf8_lossy(text)).expect("a vector takes any text");
}

impl Line<'_> {
    /// Its indent and first word, and the rest.
    fn split(&self) -> (&[u8], &[u8]) {
        let indent = self.text.len() - self.text.trim_ascii_start().len();
        let word = self.text[indent..].iter().take_while(|&&byte| byte != b' ').count();
        self.text.split_at(indent + word)
    }

    fn coloured(&self, out: &mut Vec<u8>) {
        let (head, rest) = match self.kind {
            Kind::Instruction | Kind::Data | Kind::Directive => self.split(),
            Kind::Label | Kind::Comment | Kind::Metadata => (self.text, &[][..]),
        };
        put!(out, self.kind.name_and_colour().1, head, RESET);
        if self.kind != Kind::Instruction {
            return put!(out, rest);
        }
        let separates = |byte: &u8| matches!(byte, b' ' | b',' | b'|' | b'-' | b'(' | b')');
        for token in rest.chunk_by(|a, b| separates(a) == separates(b)) {
            match token {
                [b'v' | b'a', b'0'..=b'9' | b'[', ..] => put!(out, "\x1b[32m", token, RESET),
                [b's', b'0'..=b'9' | b'[', ..] => put!(out, "\x1b[36m", token, RESET),
                [b'.', b'L', ..] => put!(out, "\x1b[33m", token, RESET),
                _ => put!(out, token),
            }
        }
    }

    fn json(&self, out: &mut Vec<u8>) {
        if self.text.is_empty() {
            return;
        }
        put!(out, "{\"kind\":\"", self.kind.name_and_colour().0, "\",\"text\":");
        json_string(if self.kind == Kind::Metadata { self.text } else { self.text.trim_ascii() }, out);
        if self.kind == Kind::Instruction {
            put!(out, ",\"mnemonic\":");
            json_string(self.split().0.trim_ascii(), out);
        }
        if let Some(address) = self.address {
            put!(out, ",\"section\":");
            json_string(self.section, out);
            put!(out, ",\"address\":", address);
        }
        if !self.bytes.is_empty() {
            put!(out, ",\"bytes\":\"");
            self.bytes.iter().for_each(|&byte| put!(out, lower(byte.into(), 2)));
            put!(out, "\"");
        }
        put!(out, "}\n");
    }
}
