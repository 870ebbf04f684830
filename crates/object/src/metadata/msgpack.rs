//! MessagePack.

use super::{Entry, Error, MAX_DEPTH, Node};
use rmp::{Marker, encode, encode::ByteBuf};

struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Reader<'a> {
    #[cold]
    fn error(&self, message: &str) -> Error {
        Error { offset: self.at, message: message.into() }
    }

    fn take(&mut self, length: u64) -> Result<&'a [u8], Error> {
        let taken = self.bytes[self.at..].get(..length as usize).ok_or_else(|| self.error("the data ends early"))?;
        self.at += taken.len();
        Ok(taken)
    }

    fn number(&mut self, length: u64) -> Result<u64, Error> {
        Ok(self.take(length)?.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    fn node(&mut self, depth: usize) -> Result<Node<'a>, Error> {
        if depth > MAX_DEPTH {
            return Err(self.error("values nest too deeply"));
        }
        let marker = Marker::from_u8(self.number(1)? as u8);
        let number = match marker {
            Marker::FixPos(n) | Marker::FixStr(n) | Marker::FixArray(n) | Marker::FixMap(n) => n.into(),
            Marker::U8 | Marker::I8 | Marker::Str8 => self.number(1)?,
            Marker::U16 | Marker::I16 | Marker::Str16 | Marker::Array16 | Marker::Map16 => self.number(2)?,
            Marker::U32 | Marker::I32 | Marker::F32 | Marker::Str32 | Marker::Array32 | Marker::Map32 => {
                self.number(4)?
            }
            Marker::U64 | Marker::I64 | Marker::F64 => self.number(8)?,
            _ => 0,
        };
        let signed = |value: i64| u64::try_from(value).map_or(Node::Negative(value), Node::Unsigned);
        // A count is only a claim, so it reserves little.
        let room = number.min(32) as usize;
        Ok(match marker {
            Marker::Null => Node::Nil,
            Marker::True | Marker::False => Node::Bool(marker == Marker::True),
            Marker::FixPos(_) | Marker::U8 | Marker::U16 | Marker::U32 | Marker::U64 => Node::Unsigned(number),
            Marker::FixNeg(value) => signed(value.into()),
            Marker::I8 => signed((number as i8).into()),
            Marker::I16 => signed((number as i16).into()),
            Marker::I32 => signed((number as i32).into()),
            Marker::I64 => signed(number as i64),
            Marker::F32 => Node::Float(f32::from_bits(number as u32).into()),
            Marker::F64 => Node::Float(f64::from_bits(number)),
            Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => Node::String(self.take(number)?.into()),
            Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
                let mut items = Vec::with_capacity(room);
                for _ in 0..number {
                    items.push(self.node(depth + 1)?);
                }
                Node::Array(items)
            }
            Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => {
                let mut entries = Vec::with_capacity(room);
                for _ in 0..number {
                    entries.push(Entry { key: self.node(depth + 1)?, value: self.node(depth + 1)? });
                }
                Node::Map(entries)
            }
            _ => return Err(self.error("binary and extension values are not part of metadata")),
        })
    }
}

impl<'a> Node<'a> {
    /// Reads the value at the start of a note's contents.
    pub fn from_msgpack(bytes: &'a [u8]) -> Result<Self, Error> {
        Reader { bytes, at: 0 }.node(0)
    }

    /// The shortest encoding, with keys in their stored order.
    pub fn to_msgpack(&self) -> Vec<u8> {
        let mut out = ByteBuf::new();
        self.encode(&mut out);
        out.into_vec()
    }

    #[inline(never)]
    fn encode_each<'n>(nodes: impl Iterator<Item = &'n Self>, out: &mut ByteBuf)
    where
        'a: 'n,
    {
        nodes.for_each(|node| node.encode(out));
    }

    #[inline(always)]
    pub(super) fn encode(&self, out: &mut ByteBuf) {
        // Writing to a `ByteBuf` cannot fail.
        match self {
            Self::Nil => drop(encode::write_nil(out)),
            Self::Bool(value) => drop(encode::write_bool(out, *value)),
            Self::Unsigned(value) => drop(encode::write_uint(out, *value)),
            Self::Negative(value) => drop(encode::write_sint(out, *value)),
            // As LLVM does, which rounds any number within the range of 32 bits.
            Self::Float(value) if (*value as f32).is_normal() => drop(encode::write_f32(out, *value as f32)),
            Self::Float(value) => drop(encode::write_f64(out, *value)),
            Self::String(bytes) => {
                let _ = encode::write_str_len(out, bytes.len() as u32);
                out.as_mut_vec().extend_from_slice(bytes);
            }
            Self::Array(items) => {
                let _ = encode::write_array_len(out, items.len() as u32);
                Self::encode_each(items.iter(), out);
            }
            Self::Map(entries) => {
                let _ = encode::write_map_len(out, entries.len() as u32);
                Self::encode_each(entries.iter().flat_map(|entry| [&entry.key, &entry.value]), out);
            }
        }
    }
}
