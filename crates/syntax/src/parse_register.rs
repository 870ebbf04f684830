//! Reads registers: `v3`, `v3.h`, `s[4:7]`, `[v1,v2]`, `vcc` and the rest.

use crate::parse::Parser;
use crate::{Cursor, Error, explain, is_name_part};
use gfxasm_isa::{Argument, Feature, Half, Register, RegisterFile, Table, Word};

#[derive(Clone, Copy, PartialEq)]
enum Bank {
    Sgpr,
    Ttmp,
    Vgpr,
    Agpr,
}

/// The bank that `text` starts with, and the length of its prefix.
#[inline(always)]
fn bank(text: &[u8]) -> Option<(Bank, usize)> {
    Some(match text {
        [b'v', ..] => (Bank::Vgpr, 1),
        [b's', ..] => (Bank::Sgpr, 1),
        [b'a', b'c', b'c', ..] => (Bank::Agpr, 3),
        [b'a', ..] => (Bank::Agpr, 1),
        [b't', b't', b'm', b'p', ..] => (Bank::Ttmp, 4),
        _ => return None,
    })
}

/// The decimal number at `start`, and where it ends. One that is too large for any register stops growing.
#[inline(always)]
fn index(text: &[u8], start: usize) -> Option<(i64, usize)> {
    let digit = |at: usize| text.get(at).map(|byte| byte.wrapping_sub(b'0')).filter(|&digit| digit < 10).map(i64::from);
    let (mut value, mut end) = (digit(start)?, start + 1);
    while let Some(digit) = digit(end) {
        (value, end) = ((value * 10 + digit).min(1 << 32), end + 1);
    }
    Some((value, end))
}

/// Whether a name is that of a numbered register, such as `v12`.
pub(crate) fn is_numbered(name: &[u8]) -> bool {
    bank(name).is_some_and(|(_, length)| name.len() > length && name[length..].iter().all(u8::is_ascii_digit))
}

pub(crate) fn is_register_table(table: u8) -> bool {
    [Table::Register, Table::RegisterPair, Table::RegisterAny].iter().any(|register| *register as u8 == table)
}

impl Parser<'_, '_> {
    /// Reads registers of any kind. It is `None`, with nothing read, if something else is next.
    pub fn register(&mut self) -> Result<Option<Register>, Error> {
        if self.cursor.peek() == b'[' {
            return self.register_list().map(Some);
        }
        if let Some(register) = self.numbered_register()? {
            return Ok(Some(register));
        }
        let start = self.cursor.at;
        let name = Some(self.cursor.name()).filter(|name| name.first().is_some_and(u8::is_ascii_lowercase));
        let named = name.and_then(Word::find).map_or(Ok(None), |word| self.named_register(word, start))?;
        if named.is_none() {
            self.cursor.at = start;
        }
        Ok(named)
    }

    #[inline(always)]
    pub fn numbered_register(&mut self) -> Result<Option<Register>, Error> {
        let (start, text) = (self.cursor.at, self.cursor.text);
        let Some((bank, prefix)) = bank(self.cursor.rest()) else { return Ok(None) };
        let (first, last, mut end) = match index(text, start + prefix) {
            Some((first, end)) => (first, first, end),
            None => match self.bracketed_run(start + prefix)? {
                Some((first, last)) => (first, last, self.cursor.at),
                None => return Ok(None),
            },
        };
        let mut half = None;
        if text.get(end).is_some_and(|&byte| is_name_part(byte)) {
            let mut cursor = Cursor { text, at: end };
            half = match cursor.take_while(is_name_part) {
                b".l" => Some(Half::Low),
                b".h" => Some(Half::High),
                _ => {
                    self.cursor.at = start;
                    return Ok(None);
                }
            };
            end = cursor.at;
        }
        self.cursor.at = end;
        Ok(Some(Register { half, ..self.run(bank, first, last, start)? }))
    }

    /// Reads `[first:last]` or `[first]`, if that stands at `at`.
    #[inline(always)]
    fn bracketed_run(&mut self, at: usize) -> Result<Option<(i64, i64)>, Error> {
        let mut cursor = Cursor { at, ..self.cursor };
        if !cursor.eat(b'[') {
            return Ok(None);
        }
        self.cursor.at = cursor.at;
        let first = self.bound()?;
        let last = if self.cursor.eat(b':') { self.bound()? } else { first };
        self.cursor.expect(b']').map(|()| Some((first, last)))
    }

    /// An index in brackets is an expression, where a leading 0 means octal.
    #[inline(always)]
    fn bound(&mut self) -> Result<i64, Error> {
        let Cursor { text, at } = self.cursor;
        match index(text, at) {
            Some((value, end)) if matches!(text.get(end), Some(b':' | b']')) && (text[at] != b'0' || end == at + 1) => {
                self.cursor.at = end;
                Ok(value)
            }
            _ => self.integer(),
        }
    }

    #[inline(always)]
    fn run(&self, bank: Bank, first: i64, last: i64, start: usize) -> Result<Register, Error> {
        let processor = self.target.processor;
        let (file, codes, prefix) = match bank {
            Bank::Vgpr => (RegisterFile::Vector, 0..256, "v"),
            Bank::Sgpr => (RegisterFile::Scalar, processor.sgprs(), "s"),
            Bank::Agpr => (RegisterFile::Accumulator, 0..256, "a"),
            Bank::Ttmp => (RegisterFile::Scalar, processor.ttmps(), "ttmp"),
        };
        let end = codes.len() as i64;
        let is_past_end = last >= end && !(first < end && bank == Bank::Vgpr && processor.has(Feature::Gfx125));
        if first < 0 || first > last || is_past_end || last - first >= 32 {
            return Err(explain::bad_run(self.error(start, ""), processor, prefix, first..=last, codes.len()));
        }
        Ok(Register::new(file, codes.start + first as u16, (last - first + 1) as u8))
    }

    /// The register that a word names, if it names one on any processor and is no symbol.
    #[inline]
    pub fn named_register(&self, word: Word, start: usize) -> Result<Option<Register>, Error> {
        let mut meanings = word.meanings().iter().filter(|meaning| is_register_table(meaning.table));
        let Some(meaning) = meanings.clone().find(|meaning| self.target.processor.is_in(meaning.models)) else {
            let is_elsewhere = meanings.next().is_some() && !self.is_defined(word.bytes());
            return if is_elsewhere {
                Err(explain::foreign_word(self.error(start, ""), self.target.processor, word))
            } else {
                Ok(None)
            };
        };
        let count = match Table::ALL[usize::from(meaning.table)] {
            Table::Register => 1,
            Table::RegisterPair => 2,
            _ => 0,
        };
        Ok(Some(Register::new(RegisterFile::Scalar, meaning.value as u16, count)))
    }

    /// One register or run, which may itself be in brackets where `may_nest`.
    fn element(&mut self, may_nest: bool) -> Result<Register, Error> {
        let register = if may_nest || self.cursor.peek() != b'[' { self.register()? } else { None };
        register.ok_or_else(|| self.cursor.unexpected("a register"))
    }

    fn register_list(&mut self) -> Result<Register, Error> {
        self.cursor.expect(b'[')?;
        let mut start = self.cursor.at;
        let mut run = self.element(false)?;
        let mut next = run;
        while next.count <= 1 && self.cursor.eat(b',') {
            start = self.cursor.at;
            next = self.element(false)?;
            if next.file != run.file || next.first != run.end() || run.count == 32 {
                return Err(self.error(start, "registers in a list must be of one kind and follow each other"));
            }
            run.count += 1;
        }
        if next.count > 1 {
            return Err(self.error(start, "a list holds single registers"));
        }
        self.cursor.expect(b']').map(|()| run)
    }

    /// Reads `[v4, v9, v[2:3]]`, the scattered address of an image.
    pub fn address_list(&mut self) -> Result<(), Error> {
        self.cursor.expect(b'[')?;
        let first = self.operands.len();
        loop {
            self.cursor.peek();
            let start = self.cursor.at;
            let register = self.element(true)?;
            self.push_operand(Argument { listed: true, ..register.into() }, start)?;
            if !self.cursor.eat(b',') {
                self.operands[first].listed = self.operands.len() > first + 1;
                return self.cursor.expect(b']');
            }
        }
    }
}
