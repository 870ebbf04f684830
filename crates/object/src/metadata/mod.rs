//! The metadata note: MessagePack in an object, and YAML in source.

mod builder;
mod lines;
mod msgpack;
mod scalar;
mod schema;
mod yaml_read;
mod yaml_write;

pub use yaml_write::write_block;

use std::{borrow::Cow, cmp::Ordering, fmt};

/// The owner of the note.
pub const NOTE_OWNER: &[u8] = b"AMDGPU";
/// The type of the note.
pub const NOTE_TYPE: u32 = 32;
/// How deep maps and lists may nest.
pub const MAX_DEPTH: usize = 64;

/// A value in the metadata.
#[derive(Clone, Debug, PartialEq)]
pub enum Node<'a> {
    /// No value.
    Nil,
    /// `true` or `false`.
    Bool(bool),
    /// An integer from zero up.
    Unsigned(u64),
    /// An integer below zero.
    Negative(i64),
    /// A number with a fraction.
    Float(f64),
    /// Text, usually UTF-8.
    String(Cow<'a, [u8]>),
    /// A list.
    Array(Vec<Node<'a>>),
    /// Keys and values, in stored order.
    Map(Vec<Entry<'a>>),
}

/// A key with its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry<'a> {
    /// The key.
    pub key: Node<'a>,
    /// The value.
    pub value: Node<'a>,
}

/// What is wrong with metadata.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The place in the bytes that were read.
    pub offset: usize,
    /// The cause.
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at byte {} of the metadata", self.message, self.offset)
    }
}

impl std::error::Error for Error {}

/// How a block of YAML is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// `.amdgpu_metadata`: keys are sorted, and the HSA schema is checked.
    Hsa,
    /// `.amdgpu_pal_metadata`: keys are sorted, and registers may be named as `0x2c0a (NAME)`.
    Pal,
    /// `.gfxasm_metadata`: as written.
    Verbatim,
}

impl<'a> Node<'a> {
    /// The value of a map's key.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|entry| entry.key.as_bytes() == Some(key.as_bytes())).map(|entry| &entry.value)
    }

    /// A map's entries; none for any other value.
    pub fn entries(&self) -> &[Entry<'a>] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    /// A list's items; none for any other value.
    pub fn items(&self) -> &[Self] {
        if let Self::Array(items) = self { items } else { &[] }
    }

    /// A string's bytes.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        if let Self::String(bytes) = self { Some(bytes) } else { None }
    }

    /// A string, if it is UTF-8.
    pub fn as_str(&self) -> Option<&str> {
        str::from_utf8(self.as_bytes()?).ok()
    }

    /// An integer from zero up.
    pub fn as_u64(&self) -> Option<u64> {
        if let Self::Unsigned(value) = *self { Some(value) } else { None }
    }

    /// The order in which LLVM stores keys: by type, then by value.
    #[inline]
    fn key_order(&self, other: &Self) -> Ordering {
        let rank = |node: &Self| match *node {
            Self::Negative(value) => (0, i128::from(value)),
            Self::Unsigned(value) => (1, value.into()),
            Self::Nil => (2, 0),
            Self::Bool(value) => (3, value.into()),
            Self::Float(value) => (4, value.to_bits().into()),
            Self::String(_) | Self::Array(_) | Self::Map(_) => (5, 0),
        };
        match (self, other) {
            (Self::String(own), Self::String(other)) => own.cmp(other),
            _ => rank(self).cmp(&rank(other)),
        }
    }

    /// A scalar as a message shows it.
    fn describe(&self) -> String {
        match self {
            Self::Nil => "nothing".into(),
            Self::Bool(value) => value.to_string(),
            Self::Unsigned(value) => value.to_string(),
            Self::Negative(value) => value.to_string(),
            Self::Float(value) => format!("{value:?}"),
            Self::String(bytes) => format!("'{}'", bytes[..bytes.len().min(200)].escape_ascii()),
            Self::Array(_) => "a list".into(),
            Self::Map(_) => "a map".into(),
        }
    }
}

/// Turns the text of a block into the contents of its note, or gives all that is wrong with it.
pub fn compile(yaml: &[u8], dialect: Dialect) -> Result<Vec<u8>, Vec<Error>> {
    let note = yaml_read::parse(yaml, dialect)?;
    if dialect != Dialect::Pal {
        return Ok(note);
    }
    let mut root = Node::from_msgpack(&note).map_err(|error| vec![Error { offset: 0, ..error }])?;
    add_pal_registers(&mut root);
    Ok(root.to_msgpack())
}

/// PAL expects a first pipeline with a map of registers, even an empty one.
fn add_pal_registers(root: &mut Node<'_>) -> Option<()> {
    fn value_of<'n, 'a>(map: &'n mut Node<'a>, key: &'static str, default: Node<'a>) -> Option<&'n mut Node<'a>> {
        let (Node::Map(entries), key) = (map, Node::String(key.as_bytes().into())) else { return None };
        let at = entries.binary_search_by(|entry| entry.key.key_order(&key));
        if let Err(at) = at {
            entries.insert(at, Entry { key, value: default });
        }
        Some(&mut entries[at.unwrap_or_else(|at| at)].value)
    }
    let Node::Array(pipelines) = value_of(root, "amdpal.pipelines", Node::Array(Vec::new()))? else { return None };
    if pipelines.is_empty() {
        pipelines.push(Node::Map(Vec::new()));
    }
    value_of(&mut pipelines[0], ".registers", Node::Map(Vec::new())).map(drop)
}
