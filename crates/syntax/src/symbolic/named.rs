//! The short ones: index modes, microcode versions, attributes and export targets.

use crate::Sheet;
use crate::parse::Parser;
use crate::{Error, Extent, Number, explain};
use gfxasm_isa::{Processor, Table, Word};

const CHANNELS: &[u8] = b"xyzw";

/// Splits `pos3` into its letters and its index.
fn split_index(name: &[u8]) -> (&[u8], Option<i64>) {
    let (letters, digits) =
        name.split_at(name.len() - name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count());
    match str::from_utf8(digits).ok().filter(|digits| !digits.starts_with("00")).and_then(|digits| digits.parse().ok())
    {
        Some(index) => (letters, Some(index)),
        None => (name, None),
    }
}

impl Parser<'_, '_> {
    pub(super) fn index_modes(&mut self) -> Result<u32, Error> {
        let mut modes = 0;
        while if modes == 0 { self.cursor.peek() != b')' } else { self.cursor.eat(b',') } {
            let start = self.cursor.at;
            let mode = self.name_in(Table::GprIdx, "an index mode")?;
            if modes & mode != 0 {
                return Err(self.error(start, "this mode is written twice"));
            }
            modes |= mode;
        }
        self.cursor.expect(b')').map(|()| modes)
    }

    pub(super) fn version(&mut self) -> Result<u32, Error> {
        let (start, mut version) = (self.cursor.at, 0);
        // LLVM prints `(A|B)|C`.
        let mut open = std::iter::from_fn(|| self.cursor.eat(b'(').then_some(())).count();
        loop {
            let is_flag = self.cursor.clone().name().ends_with(b"_BIT");
            version |= match self.lone_number(Extent::Term)? {
                Some(Number::Integer(number @ 0..=0xffff)) => number as u32,
                Some(_) => return Err(self.error(start, "a version is an integer of 16 bits")),
                None => self.name_in(if is_flag { Table::VersionFlag } else { Table::Version }, "the version")?,
            };
            open -= usize::from(open > 0 && self.cursor.eat(b')'));
            if !self.cursor.eat(b'|') {
                return if open == 0 { Ok(version) } else { Err(self.cursor.unexpected("')'")) };
            }
        }
    }

    pub(super) fn attribute(&mut self) -> Result<u32, Error> {
        let start = self.cursor.at;
        let packed = match self.cursor.name() {
            [name @ .., b'.', channel] => match (split_index(name), CHANNELS.iter().position(|known| known == channel))
            {
                ((b"attr", Some(index @ 0..=32)), Some(channel)) => Some(index as u32 | (channel as u32) << 6),
                _ => None,
            },
            _ => None,
        };
        packed.ok_or_else(|| self.error(start, "expected an attribute from attr0 to attr32 with .x, .y, .z or .w"))
    }

    pub(super) fn export_target(&mut self) -> Result<u32, Error> {
        let (start, processor) = (self.cursor.at, self.target.processor);
        let (letters, index) = split_index(self.cursor.name());
        match Word::find(letters)
            .filter(|word| word.meanings().iter().any(|meaning| meaning.table == Table::Export as u8))
        {
            Some(word) => word
                .value(Table::Export, processor, index)
                .ok_or_else(|| explain::bad_index(self.error(start, ""), processor, Table::Export, word, "")),
            None => Err(explain::unknown_name(self, start, Table::Export, "the target")),
        }
    }
}

pub(super) fn print_index_modes(processor: Processor, value: u32, out: &mut Sheet) {
    if value > 15 {
        return out.hex(value.into());
    }
    out.text("gpr_idx(");
    for (index, mode) in Table::GprIdx.entries(processor).filter(|mode| value & mode.value != 0).enumerate() {
        out.text(if index == 0 { "" } else { "," });
        out.word(Word::of(mode));
    }
    out.push(b')');
}

pub(super) fn print_version(processor: Processor, value: u32, out: &mut Sheet) {
    let flags = Table::VersionFlag.entries(processor).filter(|flag| value & flag.value != 0);
    let code = flags.clone().fold(value, |code, flag| code & !flag.value);
    if code > 0xff {
        return out.hex(value.into());
    }
    flags.clone().skip(1).for_each(|_| out.push(b'('));
    super::print_name(processor, Table::Version, code, out);
    for (index, flag) in flags.enumerate() {
        out.text(if index == 0 { "|" } else { ")|" });
        out.word(Word::of(flag));
    }
}

pub(super) fn print_attribute(value: u32, out: &mut Sheet) {
    out.text("attr");
    out.decimal((value & 63).into());
    out.bytes(&[b'.', CHANNELS[value as usize >> 6 & 3]]);
}
