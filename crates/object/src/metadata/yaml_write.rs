//! Metadata as source text.

use super::msgpack::{Head, Reader};
use super::schema::{Shape, Slot};
use super::{MAX_DEPTH, Node, scalar};
use std::fmt::NumBuffer;
use std::{mem::ManuallyDrop, ops::Range};

const STANDARD: &[u8] = b".amdgpu_metadata";
const VERBATIM: &[u8; STANDARD.len()] = b".gfxasm_metadata";

/// Appends a block that assembles to a note with exactly these contents. Returns false, with nothing appended, if
/// there is none: the bytes are not MessagePack in its shortest form, or hold text that is not UTF-8.
pub fn write_block(msgpack: &[u8], out: &mut Vec<u8>) -> bool {
    let start = out.len();
    out.extend(STANDARD.iter().chain(b"\n---"));
    let mut writer = Writer { reader: Reader::new(msgpack), out, is_standard: true, earlier: Vec::new() };
    let is_map = matches!(Reader::new(msgpack).head(), Ok(Head::Map(_)));
    let is_whole = is_map && writer.value(Slot::DOCUMENT, 0, false).is_some();
    let Writer { reader, is_standard, .. } = writer;
    if !is_whole || !reader.is_shortest || reader.at != msgpack.len() {
        out.truncate(start);
        return false;
    }
    if !is_standard {
        out[start..][..VERBATIM.len()].copy_from_slice(VERBATIM);
    }
    out.extend_from_slice(b"\n...\n.end_amdgpu_metadata\n");
    true
}

struct Writer<'a, 'o> {
    reader: Reader<'a>,
    out: &'o mut Vec<u8>,
    /// So far keys are sorted and the schema is followed.
    is_standard: bool,
    /// By depth and place in their map, the last entries written. One kernel's are mostly those of the one before.
    earlier: Vec<Vec<Written<'a>>>,
}

/// An entry of a map.
struct Written<'a> {
    /// That of the map.
    slot: Slot,
    bytes: &'a [u8],
    text: Range<usize>,
    is_required: bool,
}

impl<'a> Writer<'a, '_> {
    /// Writes what follows `key:` or, if `after_dash`, `-`.
    #[inline(always)]
    fn value(&mut self, slot: Slot, depth: usize, after_dash: bool) -> Option<()> {
        match self.reader.head().ok().filter(|_| depth <= MAX_DEPTH)? {
            Head::Scalar(node) => {
                self.is_standard &= slot.accepts(&Shape::Scalar(&node));
                self.out.push(b' ');
                write_scalar(&node, self.out)
            }
            Head::List(count) => self.list(count, slot, depth, after_dash),
            Head::Map(count) => self.map(count, slot, depth, after_dash),
        }
    }

    #[inline(always)]
    fn start_member(&mut self, depth: usize, is_on_same_line: bool) {
        if is_on_same_line {
            return self.out.push(b' ');
        }
        let end = self.out.len() + 1 + 2 * depth;
        self.out.extend_from_slice(b"\n               ");
        self.out.resize(end, b' ');
    }

    fn map(&mut self, count: usize, slot: Slot, depth: usize, after_dash: bool) -> Option<()> {
        let (mut previous, mut required) = (None::<ManuallyDrop<Node<'a>>>, 0);
        self.earlier.resize_with(self.earlier.len().max(depth + 1), Vec::new);
        for index in 0..count {
            let start = self.reader.at;
            let Ok(Head::Scalar(key)) = self.reader.head() else { return None };
            self.is_standard &= previous.is_none_or(|previous| previous.key_order(&key).is_lt());
            self.start_member(depth, after_dash && index == 0);
            let is_same =
                |entry: &&Written<'_>| entry.slot.is_like(slot) && self.reader.bytes[start..].starts_with(entry.bytes);
            if let Some(entry) = self.earlier[depth].get(index).filter(is_same) {
                self.out.extend_from_within(entry.text.clone());
                self.reader.at = start + entry.bytes.len();
                required += usize::from(entry.is_required);
            } else {
                let (text, (field, is_required)) = (self.out.len(), slot.field(&key, 0));
                write_scalar(&key, self.out)?;
                self.out.push(b':');
                self.value(field, depth + 1, false)?;
                required += usize::from(is_required);
                let (bytes, text) = (&self.reader.bytes[start..self.reader.at], text..self.out.len());
                match (Written { slot, bytes, text, is_required }, &mut self.earlier[depth]) {
                    (entry, entries) if index < entries.len() => entries[index] = entry,
                    (entry, entries) => entries.push(entry),
                }
            }
            previous = Some(key);
        }
        if count == 0 {
            self.out.extend_from_slice(b" {}");
        }
        self.is_standard &= slot.accepts(&Shape::Map) && required == slot.required_keys().len();
        Some(())
    }

    fn list(&mut self, count: usize, slot: Slot, depth: usize, after_dash: bool) -> Option<()> {
        self.is_standard &= slot.accepts(&Shape::List(count));
        let (first, mut ahead) = (self.out.len(), self.reader);
        if (0..count).all(|_| matches!(ahead.head(), Ok(Head::Scalar(node)) if node.as_u64().is_some())) {
            for index in 0..count {
                self.out.extend((index != 0).then_some(b','));
                self.value(slot.item(), depth + 1, false)?;
            }
            self.out.splice(first..first + count.min(1), *b" [");
            self.out.push(b']');
            return Some(());
        }
        for index in 0..count {
            self.start_member(depth, after_dash && index == 0);
            self.out.push(b'-');
            self.value(slot.item(), depth + 1, true)?;
        }
        Some(())
    }
}

fn write_scalar(node: &Node<'_>, out: &mut Vec<u8>) -> Option<()> {
    match node {
        Node::Nil => out.extend_from_slice(b"!nil \"\""),
        Node::Unsigned(value) => out.extend_from_slice(value.format_into(&mut NumBuffer::new()).as_bytes()),
        Node::Float(value) if value.is_nan() => return None,
        Node::Bool(value) => out.extend_from_slice(if *value { b"true" } else { b"false" }),
        Node::Negative(_) | Node::Float(_) => out.extend(node.describe().bytes()),
        Node::String(text) => write_text(text, out)?,
        Node::Array(_) | Node::Map(_) => return None,
    }
    Some(())
}

/// Only harmless characters stand bare, so that no text can be read as a comment, a macro argument or a directive.
fn write_text(text: &[u8], out: &mut Vec<u8>) -> Option<()> {
    if text.is_empty() || scalar::infer(text).is_some() {
        out.extend_from_slice(b"!str ");
    }
    let looks_special = text.is_empty() || text.starts_with(b"..") || text.starts_with(b".end");
    if !looks_special && crate::is_word(text) {
        out.extend_from_slice(text);
        return Some(());
    }
    out.push(b'"');
    for character in str::from_utf8(text).ok()?.chars() {
        match character {
            '"' | '\\' => out.extend([b'\\', character as u8]),
            ' '..='~' => out.push(character as u8),
            _ => out.extend(format!("\\U{:08x}", u32::from(character)).bytes()),
        }
    }
    out.push(b'"');
    Some(())
}
