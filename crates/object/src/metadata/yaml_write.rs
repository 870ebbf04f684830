//! Metadata as source text.

use super::{Node, scalar, schema::Slot};

/// Appends a block that assembles to a note with exactly these contents. Returns false, with nothing appended, if
/// there is none: the bytes are not MessagePack in its shortest form, or hold text that is not UTF-8.
pub fn write_block(msgpack: &[u8], out: &mut Vec<u8>) -> bool {
    let Ok(root @ Node::Map(_)) = Node::from_msgpack(msgpack) else { return false };
    if root.to_msgpack() != msgpack {
        return false;
    }
    let start = out.len();
    let standard = is_sorted(&root) && Slot::DOCUMENT.accepts_tree(&root);
    out.extend_from_slice(if standard { b".amdgpu_metadata\n---" } else { b".gfxasm_metadata\n---" });
    if write_value(&root, 0, false, out).is_none() {
        out.truncate(start);
        return false;
    }
    out.extend_from_slice(b"\n...\n.end_amdgpu_metadata\n");
    true
}

fn is_sorted(node: &Node<'_>) -> bool {
    let entries = node.entries();
    entries.is_sorted_by(|a, b| a.key.key_order(&b.key).is_lt())
        && entries.iter().map(|entry| &entry.value).chain(node.items()).all(is_sorted)
}

/// Writes what follows `key:` or, if `after_dash`, `-`.
fn write_value(node: &Node<'_>, indent: usize, after_dash: bool, out: &mut Vec<u8>) -> Option<()> {
    let start_line = |index: usize, out: &mut Vec<u8>| {
        if after_dash && index == 0 {
            out.push(b' ');
        } else {
            out.push(b'\n');
            out.resize(out.len() + indent, b' ');
        }
    };
    match node {
        Node::Map(entries) if entries.is_empty() => out.extend_from_slice(b" {}"),
        Node::Map(entries) => {
            for (index, entry) in entries.iter().enumerate() {
                start_line(index, out);
                write_scalar(&entry.key, out)?;
                out.push(b':');
                write_value(&entry.value, indent + 2, false, out)?;
            }
        }
        Node::Array(items) if items.iter().all(|item| item.as_u64().is_some()) => {
            out.extend_from_slice(b" [");
            for (index, item) in items.iter().enumerate() {
                out.extend_from_slice(if index == 0 { b"" } else { b", " });
                write_scalar(item, out)?;
            }
            out.push(b']');
        }
        Node::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                start_line(index, out);
                out.push(b'-');
                write_value(item, indent + 2, true, out)?;
            }
        }
        scalar => {
            out.push(b' ');
            write_scalar(scalar, out)?;
        }
    }
    Some(())
}

fn write_scalar(node: &Node<'_>, out: &mut Vec<u8>) -> Option<()> {
    match node {
        Node::Nil => out.extend_from_slice(b"!nil \"\""),
        Node::Unsigned(value) => out.extend_from_slice(itoa::Buffer::new().format(*value).as_bytes()),
        Node::Float(value) if value.is_nan() => return None,
        Node::Bool(_) | Node::Negative(_) | Node::Float(_) => out.extend(node.describe().bytes()),
        Node::String(text) => write_text(text, out)?,
        Node::Array(_) | Node::Map(_) => return None,
    }
    Some(())
}

/// Only harmless characters stand bare, so that no text can be read as a comment, a macro argument or a directive.
fn write_text(text: &[u8], out: &mut Vec<u8>) -> Option<()> {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() | matches!(byte, b'_' | b'.' | b'$');
    if text.is_empty() || scalar::infer(text).is_some() {
        out.extend_from_slice(b"!str ");
    }
    let looks_special = text.is_empty() || text.starts_with(b"..") || text.starts_with(b".end");
    if !looks_special && text.iter().fold(true, |all, &byte| all & is_word(byte)) {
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
