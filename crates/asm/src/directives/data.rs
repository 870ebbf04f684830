//! Directives that give bytes.

use super::{each_item, whole};
use crate::assembler::{Assembler, Outcome};
use crate::dwarf::{write_sleb128, write_uleb128};
use crate::expression::Term;
use crate::fixups::Field;
use crate::passes::Guess;
use crate::{Severity, limits, strings};
use base64::Engine;
use gfxasm_object::constants as elf;
use gfxasm_object::relocation::Kind;
use gfxasm_syntax::{Cursor, Error, Number, is_name_part};
use std::ops::Range;

/// `s_nop 0`, which pads code on every processor.
pub const NOP: [u8; 4] = 0xbf80_0000_u32.to_le_bytes();

/// A number's bytes, if it fits in `size` of them as either signed or unsigned.
pub fn to_bytes(number: i64, size: usize, span: Range<usize>) -> Result<[u8; 16], Error> {
    let bits = 8 * size as u32;
    if size >= 8 || (-1 << bits >> 1..1 << bits).contains(&number) {
        return Ok(i128::from(number).to_le_bytes());
    }
    Err(Error::new(span, format!("{number} ({number:#x}) does not fit in {bits} bits")))
}

impl Assembler<'_> {
    pub fn emit(&mut self, bytes: &[u8], span: Range<usize>) -> Outcome {
        if self.sections.current.nobits && bytes.iter().any(|&byte| byte != 0) {
            self.ensure_contents(span)?;
        }
        self.add_pending_row();
        self.sections.current.data.extend_from_slice(bytes);
        Ok(())
    }

    fn emit_repeated(&mut self, pattern: &[u8], count: u64, span: Range<usize>) -> Outcome {
        let (size, zeros) = (count.saturating_mul(pattern.len() as u64), pattern.iter().all(|&byte| byte == 0));
        if size == 0 {
            return Ok(());
        } else if self.sections.current.nobits && zeros {
            if self.sections.here().1.saturating_add(size) > limits::RESERVED_BYTES {
                return Err(Error::new(span, "the section passes the limit of 1 TiB here"));
            }
            self.sections.current.zeros += size;
            return Ok(());
        }
        self.ensure_contents(span.clone())?;
        self.ensure_memory(size, span)?;
        let data = &mut self.sections.current.data;
        let (start, end) = (data.len(), data.len() + size as usize);
        data.reserve(size as usize);
        data.extend_from_slice(pattern);
        while data.len() < end {
            data.extend_from_within(start..start + (data.len() - start).min(end - data.len()));
        }
        Ok(())
    }

    /// Emits a field that holds an expression, now or after layout.
    pub fn emit_term(&mut self, term: Term, size: usize, span: Range<usize>) -> Outcome {
        let number = match term {
            Term::Number(number) => number,
            Term::Tree(node) => {
                self.ensure_contents(span.clone())?;
                self.add_fixup(Field::Data(size as u8), 0, node, span.clone());
                0
            }
        };
        self.emit(&to_bytes(number, size, span.clone())?[..size], span)
    }

    pub(super) fn integers(&mut self, cursor: &mut Cursor<'_>, size: usize) -> Outcome {
        each_item(cursor, |cursor| {
            let (term, span) = if size == 8 { self.term_or_float(cursor)? } else { self.term(cursor)? };
            self.emit_term(term, size, span)
        })
    }

    /// `.octa`
    pub(super) fn wide_integers(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        each_item(cursor, |cursor| self.emit(&wide_integer(cursor)?.to_le_bytes(), whole(cursor)))
    }

    pub(super) fn floats(&mut self, cursor: &mut Cursor<'_>, size: usize) -> Outcome {
        each_item(cursor, |cursor| self.emit(&float(cursor, size)?[..size], whole(cursor)))
    }

    pub(super) fn leb128s(&mut self, cursor: &mut Cursor<'_>, signed: bool) -> Outcome {
        each_item(cursor, |cursor| {
            let (term, span) = self.term(cursor)?;
            let (number, mut bytes) = (self.number_or_guess(term, span.clone()), Vec::new());
            if signed {
                write_sleb128(number, &mut bytes)
            } else {
                write_uleb128(number as u64, &mut bytes)
            };
            self.emit(&bytes, span)
        })
    }

    pub(super) fn strings(&mut self, cursor: &mut Cursor<'_>, terminated: bool) -> Outcome {
        each_item(cursor, |cursor| {
            loop {
                self.emit(&strings::decoded(cursor)?, whole(cursor))?;
                if terminated {
                    return self.emit(&[0], 0..0);
                } else if cursor.peek() != b'"' {
                    return Ok(());
                }
            }
        })
    }

    pub(super) fn base64(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        each_item(cursor, |cursor| {
            let start = cursor.at;
            let bytes = base64::prelude::BASE64_STANDARD.decode(strings::raw(cursor)?);
            let span = start..cursor.at;
            self.emit(&bytes.map_err(|cause| Error::new(span.clone(), format!("this is not Base64: {cause}")))?, span)
        })
    }

    /// Reads how many times to repeat something. It may refer ahead.
    fn count(&mut self, cursor: &mut Cursor<'_>) -> Result<u64, Error> {
        let (term, span) = self.term(cursor)?;
        let count = self.number_or_guess(term, span.clone());
        if count < 0 {
            let warning = Error::new(span, format!("the count is {count}, so this gives nothing"));
            self.report(Severity::Warning, warning, cursor.text);
        }
        Ok(count.max(0) as u64)
    }

    /// Reads a comma and a number of `size` bytes, if they are there.
    fn pattern(&mut self, cursor: &mut Cursor<'_>, size: usize) -> Result<Option<[u8; 16]>, Error> {
        if !cursor.eat(b',') || cursor.peek() == b',' {
            return Ok(None);
        }
        let start = cursor.at;
        to_bytes(self.number(cursor)?, size, start..cursor.at).map(Some)
    }

    /// `.fill count, size, value`
    pub(super) fn fill(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let count = self.count(cursor)?;
        let size = if cursor.eat(b',') { self.number_in(cursor, "the size", 0, 8)? as usize } else { 1 };
        let start = cursor.at;
        let pattern = self.pattern(cursor, if size == 0 { 8 } else { size })?.unwrap_or_default();
        if size > 4 && pattern[4..8] != [0; 4] {
            let error = Error::new(start..cursor.at, ".fill repeats at most 32 bits, and makes the rest zero");
            return Err(error.with_help("use .rept with .quad"));
        }
        self.emit_repeated(&pattern[..size], count, whole(cursor))
    }

    /// `.space count, value` and its wider relatives.
    pub(super) fn block(&mut self, cursor: &mut Cursor<'_>, size: usize) -> Outcome {
        let count = self.count(cursor)?;
        let pattern = self.pattern(cursor, size)?.unwrap_or_default();
        self.emit_repeated(&pattern[..size], count, whole(cursor))
    }

    pub(super) fn float_block(&mut self, cursor: &mut Cursor<'_>, size: usize) -> Outcome {
        let count = self.count(cursor)?;
        cursor.expect(b',')?;
        self.emit_repeated(&float(cursor, size)?[..size], count, whole(cursor))
    }

    /// `.p2align power, fill, most` and its relatives.
    pub(super) fn align(&mut self, cursor: &mut Cursor<'_>, by_power: bool, size: usize) -> Outcome {
        let span = whole(cursor);
        let alignment = match by_power {
            true if cursor.at_end() => 1,
            true => 1 << self.number_in(cursor, "the power of two", 0, 31)?,
            false => self.number_in(cursor, "the alignment", 0, 1 << 31)?.max(1) as u64,
        };
        if !alignment.is_power_of_two() {
            return Err(Error::new(span, format!("the alignment is {alignment}, and must be a power of two")));
        }
        let pattern = self.pattern(cursor, size)?;
        let most = if cursor.eat(b',') { self.number_in(cursor, "the most to skip", 1, i64::MAX)? } else { i64::MAX };
        self.raise_alignment(alignment);
        let gap = self.gap_to(alignment);
        match pattern {
            _ if gap > most as u64 => Ok(()),
            None if self.sections.section().has(elf::SHF_EXECINSTR) && !self.sections.current.nobits => {
                self.emit_repeated(&[0], gap % 4, span.clone())?;
                self.emit_repeated(&NOP, gap / 4, span)
            }
            None => self.emit_repeated(&[0], gap, span),
            Some(_) if !gap.is_multiple_of(size as u64) => {
                Err(Error::new(span, format!("a gap of {gap} bytes cannot be filled with values of {size} bytes")))
            }
            Some(pattern) => self.emit_repeated(&pattern[..size], gap / size as u64, span),
        }
    }

    fn raise_alignment(&mut self, alignment: u64) {
        let section = self.sections.section();
        section.alignment = section.alignment.max(alignment);
    }

    fn gap_to(&self, alignment: u64) -> u64 {
        self.sections.here().1.wrapping_neg() % alignment
    }

    pub fn align_with_zeros(&mut self, alignment: u64) -> Outcome {
        self.raise_alignment(alignment);
        self.emit_zeros(self.gap_to(alignment), 0..0)
    }

    pub fn emit_zeros(&mut self, count: u64, span: Range<usize>) -> Outcome {
        self.emit_repeated(&[0], count, span)
    }

    /// `.org offset, fill`
    pub fn origin(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (term, span) = self.term(cursor)?;
        let (section, here) = self.sections.here();
        let offset = self.offset_in(section, term, span.clone());
        let fill = self.pattern(cursor, 1)?.unwrap_or_default();
        if self.is_only_pass() && offset < here as i64 {
            return Ok(());
        }
        let backwards = || Error::new(span.clone(), format!("cannot move back from offset {here} to {offset}"));
        let gap = u64::try_from(offset).ok().and_then(|offset| offset.checked_sub(here)).ok_or_else(backwards)?;
        self.emit_repeated(&fill[..1], gap, span)
    }

    /// The offset that a number, or an address in a section, stands for.
    fn offset_in(&mut self, section: u32, term: Term, span: Range<usize>) -> i64 {
        let node = self.trees.node_of(term);
        match self.evaluate(node).ok().and_then(|value| value.offset_in(section)) {
            Some(offset) => offset,
            None => {
                let site = self.site(span);
                self.guess(Guess::Offset(section, node, site))
            }
        }
    }

    /// `.reloc offset, type, expression`
    pub(super) fn relocation(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (place, span) = self.term(cursor)?;
        cursor.expect(b',')?;
        cursor.peek();
        let start = cursor.at;
        let kind = match cursor.name() {
            b"BFD_RELOC_NONE" => Some(Kind::None),
            b"BFD_RELOC_32" => Some(Kind::Abs32),
            b"BFD_RELOC_64" => Some(Kind::Abs64),
            name => Kind::ALL.iter().copied().find(|kind| kind.name().as_bytes() == name),
        };
        let kind =
            kind.ok_or_else(|| Error::new(start..cursor.at, "expected a relocation type, such as R_AMDGPU_ABS64"))?;
        let value = if cursor.eat(b',') { self.term(cursor)?.0 } else { Term::Number(0) };
        let (place, value) = (self.trees.node_of(place), self.trees.node_of(value));
        self.add_fixup(Field::Requested { kind, place }, 0, value, span.start..cursor.at);
        Ok(())
    }
}

/// Reads a number of up to 128 bits.
pub fn wide_integer(cursor: &mut Cursor<'_>) -> Result<u128, Error> {
    cursor.peek();
    let mut ahead = *cursor;
    let token = String::from_utf8_lossy(ahead.take_while(is_name_part)).to_ascii_lowercase();
    let (radix, digits) = match token.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (if token.starts_with('0') { 8 } else { 10 }, &*token),
    };
    let number = u128::from_str_radix(digits, radix).map_err(|_| cursor.unexpected("a number of at most 128 bits"))?;
    *cursor = ahead;
    Ok(number)
}

fn float(cursor: &mut Cursor<'_>, size: usize) -> Result<[u8; 8], Error> {
    let negative = cursor.eat(b'-');
    if !negative {
        cursor.eat(b'+');
    }
    cursor.peek();
    let start = cursor.at;
    let (double, single) = match cursor.number()? {
        Some(number) => {
            let value = match number {
                Number::Float(float) => float,
                Number::Integer(integer) => integer as u64 as f64,
            };
            // From the digits if possible, as rounding twice can be wrong in the last bit.
            let digits = String::from_utf8_lossy(&cursor.text[start..cursor.at]);
            let (double, single) = (digits.parse().unwrap_or(value), digits.parse().unwrap_or(value as f32));
            if double.is_infinite() || size == 4 && single.is_infinite() {
                return Err(Error::new(start..cursor.at, format!("this number is too large for {} bits", 8 * size)));
            }
            (double, single)
        }
        None => match &*cursor.name().to_ascii_lowercase() {
            b"inf" | b"infinity" => (f64::INFINITY, f32::INFINITY),
            b"nan" => (f64::from_bits(u64::MAX >> 1), f32::from_bits(u32::MAX >> 1)),
            _ => return Err(Cursor { at: start, ..*cursor }.unexpected("a floating-point number")),
        },
    };
    let bits = if size == 4 { single.to_bits().into() } else { double.to_bits() };
    Ok((bits | u64::from(negative) << (8 * size - 1)).to_le_bytes())
}
