//! Reads registers: `v3`, `v3.h`, `s[4:7]`, `[v1,v2]`, `vcc` and the rest.

use crate::parse::Parser;
use crate::{Cursor, Error, explain, is_name_part};
use gfxasm_isa::{Argument, Feature, Half, Processor, Register, RegisterFile, Table, Word};
use std::{hint::select_unpredictable, ops::Range};

/// Registers that are written with one prefix.
#[derive(Clone, Copy)]
struct Bank {
    file: RegisterFile,
    /// The code or number of its first, and how many it has.
    start: u16,
    size: u16,
    prefix_length: usize,
}

impl Bank {
    /// The one that a window of text starts with.
    #[inline(always)]
    fn of(window: u64, processor: Processor) -> Option<Self> {
        let bank = |file, codes: Range<u16>, prefix_length| Self {
            file,
            start: codes.start,
            size: codes.end - codes.start,
            prefix_length,
        };
        let is_vector = window as u8 == b'v';
        if is_vector | (window as u8 == b's') {
            let file = select_unpredictable(is_vector, RegisterFile::Vector, RegisterFile::Scalar);
            return Some(bank(file, 0..select_unpredictable(is_vector, 256, processor.sgprs().end), 1));
        }
        Some(match window.to_le_bytes() {
            [b'a', b'c', b'c', ..] => bank(RegisterFile::Accumulator, 0..256, 3),
            [b'a', ..] => bank(RegisterFile::Accumulator, 0..256, 1),
            [b't', b't', b'm', b'p', ..] => bank(RegisterFile::Scalar, processor.ttmps(), 4),
            _ => return None,
        })
    }
}

/// The decimal number at a cursor and its length, if there is one. `window` has at least the first four bytes there.
#[inline(always)]
fn index(cursor: Cursor<'_>, window: u64) -> Option<(i64, usize)> {
    #[cold]
    fn long_index(mut cursor: Cursor<'_>) -> (i64, usize) {
        let digits = cursor.take_while(|byte| byte.is_ascii_digit());
        (str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok()).unwrap_or(u32::MAX).into(), digits.len())
    }
    let digits = window as u32 ^ 0x3030_3030;
    match ((digits.wrapping_add(0x7676_7676) | digits) & 0x8080_8080).trailing_zeros() / 8 {
        0 => None,
        length @ 1..=3 => {
            let [hundreds, tens, ones, _] = (digits << (8 * (3 - length))).to_le_bytes().map(i64::from);
            Some((100 * hundreds + 10 * tens + ones, length as usize))
        }
        _ => Some(long_index(cursor)),
    }
}

/// Whether a name is that of a numbered register, such as `v12`.
pub(crate) fn is_numbered(name: &[u8], processor: Processor) -> bool {
    let digits = Bank::of(Cursor::new(name).window(), processor).map_or(&[][..], |bank| &name[bank.prefix_length..]);
    !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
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
        let (start, window) = (self.cursor.at, self.cursor.window());
        let Some(bank) = Bank::of(window, self.target.processor) else { return Ok(None) };
        let after = Cursor { at: start + bank.prefix_length, ..self.cursor };
        match index(after, window >> (8 * bank.prefix_length)) {
            Some((first, length)) => self.ended_run(bank, [first, first], start..after.at + length),
            None => match self.bracketed_run(after.at)? {
                Some((first, last)) => self.ended_run(bank, [first, last], start..self.cursor.at),
                None => Ok(None),
            },
        }
    }

    /// Reads the half that follows a run's text. It is `None`, with nothing read, if that text goes on as a name.
    #[inline(always)]
    fn ended_run(
        &mut self,
        bank: Bank,
        [first, last]: [i64; 2],
        text: Range<usize>,
    ) -> Result<Option<Register>, Error> {
        self.cursor.at = text.end;
        let mut half = None;
        if is_name_part(self.cursor.byte(0)) {
            half = match self.cursor.take_while(is_name_part) {
                b".l" => Some(Half::Low),
                b".h" => Some(Half::High),
                _ => {
                    self.cursor.at = text.start;
                    return Ok(None);
                }
            };
        }
        let (processor, end) = (self.target.processor, i64::from(bank.size));
        let may_pass_end = || first < end && bank.file == RegisterFile::Vector && processor.has(Feature::Gfx125);
        if first < 0 || first > last || last >= end && !may_pass_end() || last - first >= 32 {
            let prefix = if bank.start == 0 { ["s", "v", "a"][bank.file as usize] } else { "ttmp" };
            return Err(explain::bad_run(self.error(text.start, ""), processor, prefix, first..=last, end as usize));
        }
        Ok(Some(Register { file: bank.file, first: bank.start + first as u16, count: (last - first + 1) as u8, half }))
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
        let window = self.cursor.window();
        match index(self.cursor, window) {
            Some((value, length))
                if matches!(self.cursor.byte(length), b':' | b']') && (window as u8 != b'0' || length == 1) =>
            {
                self.cursor.at += length;
                Ok(value)
            }
            _ => self.integer(),
        }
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
