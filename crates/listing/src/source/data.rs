//! Data.

use super::{Printer, symbol::Marks};
use crate::plan::{Form, Reference, Role};
use crate::text::{Addend, Quoted, count_while, hex_digits, is_printable, lower, put};
use base64::{Engine, engine};
use gfxasm_container::{Location, elf};
use std::{ops::Range, sync::LazyLock};

const WORDS_IN_LINE: usize = 4;
const ENCODED_IN_LINE: usize = 768;
const LONGEST_STRING: usize = 4096;

impl Printer<'_> {
    pub(super) fn data(
        &mut self,
        section: usize,
        range: Range<u64>,
        mut references: &[Reference],
        marks: &mut Marks<'_>,
    ) {
        let data = self.plan.object.sections[section].data;
        let mut at = Location { section, offset: range.start };
        while at.offset < range.end {
            self.marks_before(at, at.offset + 1, marks);
            if let Some((reference, rest)) = references.split_first().filter(|(first, _)| first.at <= at) {
                references = rest;
                let field =
                    data.get(at.offset as usize..range.end as usize).and_then(|rest| rest.get(..reference.size()));
                at.offset += self.field(at, reference, field.filter(|_| reference.at == at), marks);
                continue;
            }
            let next_mark = marks.first().map_or(range.end, |(mark, _)| mark.offset);
            let stop = references.first().map_or(range.end, |field| field.at.offset).min(next_mark);
            match data.get(at.offset as usize..stop as usize) {
                Some(bytes) => self.bytes(at, bytes),
                None => put!(self.out, "\t.zero ", stop - at.offset, "\n"),
            }
            at.offset = stop;
        }
        references.iter().for_each(|reference| self.relocation(at, reference));
    }

    /// Returns how many bytes it has listed.
    fn field(&mut self, at: Location, reference: &Reference, field: Option<&[u8]>, marks: &mut Marks<'_>) -> u64 {
        let mut text = Vec::with_capacity(64);
        let Some(field) = field.filter(|field| self.plan.datum(reference, field, &mut text)) else {
            self.relocation(at, reference);
            return 0;
        };
        self.marks_before(at, at.offset + field.len() as u64, marks);
        self.row(at, field.len());
        put!(self.out, ["\t.short ", "\t.long ", "\t.quad "][field.len() / 4], text[..], "\n");
        field.len() as u64
    }

    /// A relocation as a statement of its own, written at `at`.
    pub(super) fn relocation(&mut self, at: Location, reference: &Reference) {
        let Form::Relocated { kind, .. } = reference.form else { return };
        let lead = reference.at.offset.wrapping_sub(at.offset) as i64;
        put!(self.out, "\t.reloc .", Addend(lead), ", ", kind.name(), ", ");
        self.plan.value(reference, "", lead.max(0) as usize, self.out);
        put!(self.out, "\n");
    }

    fn bytes(&mut self, mut at: Location, mut bytes: &[u8]) {
        let section = &self.plan.object.sections[at.section];
        let is_opaque = self.plan.roles[at.section] == Role::Debug && !section.has(elf::SHF_STRINGS);
        let shortest_string = if section.has(elf::SHF_STRINGS) && !section.has(elf::SHF_ALLOC) { 1 } else { 8 };
        while !bytes.is_empty() {
            let line = self.out.len();
            let size = if is_opaque && bytes.len() >= 32 {
                gfxasm_object::read_ahead(bytes, ENCODED_IN_LINE);
                self.encoded(&bytes[..bytes.len().min(ENCODED_IN_LINE)])
            } else {
                self.readable(bytes, at.offset, shortest_string)
            };
            put!(self.out, "\n");
            if let Some(rows) = &mut self.rows {
                rows.push(super::Row { line, at, size });
            }
            at.offset += size as u64;
            bytes = &bytes[size..];
        }
    }

    fn encoded(&mut self, bytes: &[u8]) -> usize {
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        static ENGINE: LazyLock<engine::Simd> = LazyLock::new(|| engine::Simd::standard(engine::general_purpose::PAD));
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        static ENGINE: LazyLock<engine::GeneralPurpose> = LazyLock::new(|| engine::general_purpose::STANDARD);
        put!(self.out, "\t.base64 \"");
        let start = self.out.len();
        self.out.resize(start + bytes.len().div_ceil(3) * 4, 0);
        ENGINE.encode_slice(bytes, &mut self.out[start..]).expect("there is room for the text");
        put!(self.out, "\"");
        bytes.len()
    }

    /// One line of zeros, text, words or bytes. Returns how many bytes it has listed.
    fn readable(&mut self, bytes: &[u8], offset: u64, shortest_string: usize) -> usize {
        let zeros = count_while(bytes, |byte| byte == 0);
        if zeros >= 32 || zeros == bytes.len() && zeros > 8 {
            let size = if zeros == bytes.len() { zeros } else { zeros & !15 };
            put!(self.out, "\t.zero ", size);
            return size;
        }
        let is_text = |byte: u8| is_printable(byte) | (byte == b'\n') | (byte == b'\t');
        let text = count_while(&bytes[..bytes.len().min(LONGEST_STRING)], is_text);
        if text >= shortest_string && bytes.get(text) == Some(&0) {
            put!(self.out, "\t.asciz ", Quoted(&bytes[..text]));
            return text + 1;
        }
        if text == LONGEST_STRING {
            put!(self.out, "\t.ascii ", Quoted(&bytes[..text]));
            return text;
        }
        let misaligned = offset.wrapping_neg() as usize % 4;
        let size = match bytes.len() {
            length if misaligned != 0 => length.min(misaligned),
            length @ ..4 => length,
            length => length.min(4 * WORDS_IN_LINE) & !3,
        };
        self.words(&bytes[..size]);
        size
    }

    /// Whole words, or else bytes, without the end of the line.
    pub(super) fn words(&mut self, bytes: &[u8]) {
        let mut lead = "\t.long 0x";
        if let (words, []) = bytes.as_chunks() {
            for word in words {
                put!(self.out, lead, hex_digits(u32::from_le_bytes(*word), false)[..]);
                lead = ", 0x";
            }
        } else {
            lead = "\t.byte 0x";
            for &byte in bytes {
                put!(self.out, lead, lower(byte.into(), 2));
                lead = ", 0x";
            }
        }
    }
}
