//! Debug information: line tables, call frames, and the description of hand-written source.

mod frames;
mod lines;
mod unit;

use crate::Options;
use crate::assembler::{Assembler, Outcome};
use crate::expression::{Node, Operator, Term};
use crate::fixups::Field;

/// Instructions are multiples of this, and so are the addresses that DWARF counts in.
const CODE_UNIT: u64 = 4;
const ADDRESS_SIZE: u8 = 8;

pub struct Debug {
    version: u8,
    /// `-g` is on, and the source brings no line table of its own.
    pub describes_source: bool,
    /// The next instruction gets a row in the line table.
    pub wants_row: bool,
    lines: lines::Table,
    frames: frames::Frames,
    labels: Vec<unit::Label>,
}

impl Debug {
    pub fn new(options: &Options) -> Self {
        Self {
            version: options.dwarf.version.unwrap_or(4),
            describes_source: options.debug_lines,
            wants_row: options.debug_lines,
            lines: lines::Table::default(),
            frames: frames::Frames::default(),
            labels: Vec::new(),
        }
    }

    pub fn memory(&self) -> usize {
        self.lines.memory + self.frames.memory + 128 * self.labels.len()
    }
}

pub fn write_uleb128(mut number: u64, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub fn write_sleb128(mut number: i64, out: &mut Vec<u8>) {
    while !(-0x40..0x40).contains(&number) {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8 & 0x7f);
}

/// Bytes for a debug section, with the fields in them that hold addresses.
#[derive(Default)]
struct Chunk {
    bytes: Vec<u8>,
    addresses: Vec<Address>,
}

struct Address {
    at: usize,
    size: u8,
    place: (u32, u64),
    /// It counts from the field.
    relative: bool,
}

impl Chunk {
    fn put(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend_from_slice(bytes);
        self
    }

    fn uleb(&mut self, number: u64) -> &mut Self {
        write_uleb128(number, &mut self.bytes);
        self
    }

    fn sleb(&mut self, number: i64) -> &mut Self {
        write_sleb128(number, &mut self.bytes);
        self
    }

    fn text(&mut self, text: &[u8]) -> &mut Self {
        self.put(text).put(&[0])
    }

    fn address(&mut self, size: u8, place: (u32, u64)) -> &mut Self {
        self.addresses.push(Address { at: self.bytes.len(), size, place, relative: false });
        self.put(&[0; 8][..size.into()])
    }

    /// Writes a 32-bit length, and then what it measures.
    fn with_length(&mut self, write: impl FnOnce(&mut Self)) {
        let start = self.put(&[0; 4]).bytes.len();
        write(self);
        let length = (self.bytes.len() - start) as u32;
        self.bytes[start - 4..start].copy_from_slice(&length.to_le_bytes());
    }
}

impl Assembler<'_> {
    pub fn write_dwarf(&mut self) -> Outcome {
        let sizes = self.sections.layout().1;
        self.write_frames()?;
        if let Some(line_table) = self.write_line_table(&sizes)?.filter(|_| self.debug.describes_source) {
            self.write_unit(line_table, &sizes)?;
        }
        Ok(())
    }

    /// The end of a debug section, which is made if need be.
    fn end_of(&mut self, name: &str) -> (u32, u64) {
        let section = self.sections.standard(name.as_bytes());
        self.in_section(section, |assembler| assembler.sections.here())
    }

    fn append(&mut self, section: u32, chunk: &Chunk) -> Outcome {
        self.in_section(section, |assembler| {
            assembler.ensure_contents(0..0)?;
            let start = assembler.sections.here().1;
            for &Address { at, size, place, relative } in &chunk.addresses {
                let mut node = assembler.trees.add(Node::Place(place.0, place.1));
                if relative {
                    let field = assembler.trees.add(Node::Place(section, start + at as u64));
                    node = assembler.trees.apply(Operator::Subtract, &[Term::Tree(node), Term::Tree(field)]);
                }
                assembler.add_fixup(Field::Data(size), at as u64, node, 0..0);
            }
            assembler.emit(&chunk.bytes, 0..0)
        })
    }

    fn remap(&self, path: &[u8]) -> Vec<u8> {
        let mut prefixes = self.options.dwarf.prefixes.iter().rev();
        let mapped =
            prefixes.find_map(|(from, to)| Some([to.as_bytes(), path.strip_prefix(from.as_bytes())?].concat()));
        mapped.unwrap_or_else(|| path.to_vec())
    }

    fn compilation_directory(&self) -> Vec<u8> {
        let working = || std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned();
        self.options.dwarf.directory.clone().unwrap_or_else(working).into_bytes()
    }
}
