//! MessagePack.

use super::{Entry, Error, MAX_DEPTH, Node};
use arrayvec::ArrayVec;
use rmp::Marker;
use rmp::encode::{self, ByteBuf, RmpWrite};
use std::mem::ManuallyDrop;

/// A scalar, or the start of a list or a map with its count.
pub(super) enum Head<'a> {
    /// It owns nothing, and checking that would take longer than reading it.
    Scalar(ManuallyDrop<Node<'a>>),
    List(usize),
    Map(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
    /// All so far is in the encoding that [`Node::to_msgpack`] would choose.
    pub is_shortest: bool,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0, is_shortest: true }
    }

    #[cold]
    fn error(&self, message: &str) -> Error {
        Error { offset: self.at, message: message.into() }
    }

    #[inline(always)]
    fn take(&mut self, length: u64) -> Result<&'a [u8], Error> {
        let taken = self.bytes[self.at..].get(..length as usize).ok_or_else(|| self.error("the data ends early"))?;
        self.at += taken.len();
        Ok(taken)
    }

    #[inline(always)]
    fn number(&mut self, length: u64) -> Result<u64, Error> {
        Ok(self.take(length)?.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    #[inline(always)]
    pub fn head(&mut self) -> Result<Head<'a>, Error> {
        let scalar = |node| Head::Scalar(ManuallyDrop::new(node));
        Ok(match Marker::from_u8(self.number(1)? as u8) {
            Marker::FixStr(length) => scalar(Node::String(self.take(length.into())?.into())),
            Marker::FixPos(value) => scalar(Node::Unsigned(value.into())),
            Marker::FixArray(count) => Head::List(count.into()),
            Marker::FixMap(count) => Head::Map(count.into()),
            Marker::FixNeg(value) => scalar(Node::Negative(value.into())),
            Marker::Null => scalar(Node::Nil),
            marker @ (Marker::True | Marker::False) => scalar(Node::Bool(marker == Marker::True)),
            marker => self.long_head(marker)?,
        })
    }

    /// Reads the number that follows a marker.
    #[inline(never)]
    fn long_head(&mut self, marker: Marker) -> Result<Head<'a>, Error> {
        let start = self.at - 1;
        let number = self.number(match marker {
            Marker::U8 | Marker::I8 | Marker::Str8 => 1,
            Marker::U16 | Marker::I16 | Marker::Str16 | Marker::Array16 | Marker::Map16 => 2,
            Marker::U32 | Marker::I32 | Marker::F32 | Marker::Str32 | Marker::Array32 | Marker::Map32 => 4,
            Marker::U64 | Marker::I64 | Marker::F64 => 8,
            _ => return Err(self.error("binary and extension values are not part of metadata")),
        })?;
        let written = &self.bytes[start..self.at];
        let signed = |value: i64| u64::try_from(value).map_or(Node::Negative(value), Node::Unsigned);
        let scalar = |node| Head::Scalar(ManuallyDrop::new(node));
        let head = match marker {
            Marker::I8 => scalar(signed((number as i8).into())),
            Marker::I16 => scalar(signed((number as i16).into())),
            Marker::I32 => scalar(signed((number as i32).into())),
            Marker::I64 => scalar(signed(number as i64)),
            Marker::F32 => scalar(Node::Float(f32::from_bits(number as u32).into())),
            Marker::F64 => scalar(Node::Float(f64::from_bits(number))),
            Marker::Str8 | Marker::Str16 | Marker::Str32 => scalar(Node::String(self.take(number)?.into())),
            Marker::Array16 | Marker::Array32 => Head::List(number as usize),
            Marker::Map16 | Marker::Map32 => Head::Map(number as usize),
            _ => scalar(Node::Unsigned(number)),
        };
        self.is_shortest &= *head.encoded() == *written;
        Ok(head)
    }

    fn node(&mut self, depth: usize) -> Result<Node<'a>, Error> {
        if depth > MAX_DEPTH {
            return Err(self.error("values nest too deeply"));
        }
        // A count is only a claim, so it reserves little.
        Ok(match self.head()? {
            Head::Scalar(node) => ManuallyDrop::into_inner(node),
            Head::List(count) => {
                let mut items = Vec::with_capacity(count.min(32));
                for _ in 0..count {
                    items.push(self.node(depth + 1)?);
                }
                Node::Array(items)
            }
            Head::Map(count) => {
                let mut entries = Vec::with_capacity(count.min(32));
                for _ in 0..count {
                    entries.push(Entry { key: self.node(depth + 1)?, value: self.node(depth + 1)? });
                }
                Node::Map(entries)
            }
        })
    }
}

impl Head<'_> {
    /// Its bytes, without those of a string's text.
    pub fn encoded(&self) -> ArrayVec<u8, 9> {
        let mut bytes = ArrayVec::new();
        // Each fits.
        match self {
            Self::Scalar(node) => node.encode_head(&mut bytes),
            Self::List(count) => drop(encode::write_array_len(&mut bytes, *count as u32)),
            Self::Map(count) => drop(encode::write_map_len(&mut bytes, *count as u32)),
        }
        bytes
    }
}

impl<'a> Node<'a> {
    /// Reads the value at the start of a note's contents.
    pub fn from_msgpack(bytes: &'a [u8]) -> Result<Self, Error> {
        Reader::new(bytes).node(0)
    }

    /// The shortest encoding, with keys in their stored order.
    pub fn to_msgpack(&self) -> Vec<u8> {
        let mut out = ByteBuf::new();
        self.encode(&mut out);
        out.into_vec()
    }

    #[inline(never)]
    fn encode_members(&self, out: &mut ByteBuf) {
        let entries = self.entries().iter().flat_map(|entry| [&entry.key, &entry.value]);
        entries.chain(self.items()).for_each(|node| node.encode(out));
    }

    #[inline(always)]
    pub(super) fn encode(&self, out: &mut ByteBuf) {
        self.encode_head(out);
        match self {
            Self::String(bytes) => out.as_mut_vec().extend_from_slice(bytes),
            Self::Array(_) | Self::Map(_) => self.encode_members(out),
            _ => {}
        }
    }

    /// `out` has room for it.
    #[inline(always)]
    fn encode_head(&self, out: &mut impl RmpWrite) {
        match self {
            Self::Nil => drop(encode::write_nil(out)),
            Self::Bool(value) => drop(encode::write_bool(out, *value)),
            Self::Unsigned(value) => drop(encode::write_uint(out, *value)),
            Self::Negative(value) => drop(encode::write_sint(out, *value)),
            // As LLVM does, which rounds any number within the range of 32 bits.
            Self::Float(value) if (*value as f32).is_normal() => drop(encode::write_f32(out, *value as f32)),
            Self::Float(value) => drop(encode::write_f64(out, *value)),
            Self::String(bytes) => drop(encode::write_str_len(out, bytes.len() as u32)),
            Self::Array(items) => drop(encode::write_array_len(out, items.len() as u32)),
            Self::Map(entries) => drop(encode::write_map_len(out, entries.len() as u32)),
        }
    }
}
