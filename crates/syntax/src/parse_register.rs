//! Reads registers: `v3`, `v3.h`, `s[4:7]`, `[v1,v2]`, `vcc` and the rest.

use crate::cursor::byte_set;
use crate::number::short_index;
use crate::parse::Parser;
use crate::{Cursor, Error, explain, is_name_part, is_name_start};
use gfxasm_isa::{Argument, Feature, Half, Processor, Register, RegisterFile, Table, Word};
use std::hint::select_unpredictable;
use std::ops::Range;

/// The file whose prefix is this one letter.
static FILES: [Option<RegisterFile>; 256] = {
    let mut files = [None; 256];
    files[b's' as usize] = Some(RegisterFile::Scalar);
    files[b'v' as usize] = Some(RegisterFile::Vector);
    files[b'a' as usize] = Some(RegisterFile::Accumulator);
    files
};
static STARTS_INDEX: [bool; 256] = byte_set(b"0123456789[");

/// The file of the numbered registers that a window of text seems to start with.
#[inline(always)]
pub(crate) fn likely_file(window: u64) -> Option<RegisterFile> {
    let [prefix, next, ..] = window.to_le_bytes().map(usize::from);
    select_unpredictable(STARTS_INDEX[next], FILES[prefix], None)
}

/// Whole numbered registers in plain digits, which are the commonest case of [`Parser::register_in`].
struct Plain {
    first: u32,
    last: u32,
    length: usize,
    /// What is left of a window after them.
    after: u64,
}

impl Plain {
    /// Those at a cursor with this window, if it starts with the prefix of a file that has `size` registers.
    #[inline(always)]
    fn at(cursor: Cursor<'_>, window: u64, size: u16) -> Option<Self> {
        let (first, last, length, after) = if (window >> 8) as u8 == b'[' {
            // Within brackets, a leading 0 means octal.
            let index = |window: u64, end: u8| {
                short_index(window)
                    .filter(|&(_, length, next)| (next == end) & ((window as u8 != b'0') | (length == 1)))
            };
            let (first, first_length, _) = index(window >> 16, b':')?;
            let window = Cursor { at: cursor.at + first_length + 3, ..cursor }.window();
            let (last, last_length, _) = index(window, b']').filter(|(last, ..)| (0..32).contains(&(last - first)))?;
            (first, last, first_length + last_length + 4, window >> 8 >> (8 * last_length))
        } else {
            let (index, length, _) = short_index(window >> 8)?;
            (index, index, length + 1, window >> 8 >> (8 * length))
        };
        let is_plain = last < size.into() && !is_name_part(after as u8);
        is_plain.then_some(Self { first: first as u32, last: last as u32, length, after })
    }

    #[inline(always)]
    fn in_file(&self, file: RegisterFile) -> Register {
        Register::new(file, self.first as u16, (self.last - self.first + 1) as u8)
    }
}

#[inline(always)]
fn size_of_file(file: RegisterFile, processor: Processor) -> u16 {
    select_unpredictable(file == RegisterFile::Scalar, Bank::scalar(processor).size, Bank::VECTOR.size)
}

/// Registers that are written with one prefix.
#[derive(Clone, Copy)]
pub(crate) struct Bank {
    file: RegisterFile,
    prefix_length: u8,
    /// The code or number of its first, and how many it has.
    start: u16,
    size: u16,
}

impl Bank {
    pub const VECTOR: Self = Self { file: RegisterFile::Vector, prefix_length: 1, start: 0, size: 256 };

    #[inline(always)]
    pub fn scalar(processor: Processor) -> Self {
        Self { file: RegisterFile::Scalar, size: processor.sgprs().end, ..Self::VECTOR }
    }

    /// Whether its prefix, which starts a window, is followed by what can follow it in a register.
    #[inline(always)]
    pub fn may_start(self, window: u64) -> bool {
        !is_name_start((window >> (8 * self.prefix_length)) as u8)
    }

    /// The one that a window of text starts with.
    #[inline(always)]
    pub fn of(window: u64, processor: Processor) -> Option<Self> {
        Some(match window.to_le_bytes() {
            [b'v', ..] => Self::VECTOR,
            [b's', ..] => Self::scalar(processor),
            [b'a', b'c', b'c', ..] => Self { file: RegisterFile::Accumulator, prefix_length: 3, ..Self::VECTOR },
            [b'a', ..] => Self { file: RegisterFile::Accumulator, ..Self::VECTOR },
            [b't', b't', b'm', b'p', ..] => {
                let Range { start, end } = processor.ttmps();
                Self { file: RegisterFile::Scalar, prefix_length: 4, start, size: end - start }
            }
            _ => return None,
        })
    }
}

/// Whether a name is that of a numbered register, such as `v12`.
pub(crate) fn is_numbered(name: &[u8], processor: Processor) -> bool {
    let digits =
        Bank::of(Cursor::new(name).window(), processor).map_or(&[][..], |bank| &name[bank.prefix_length.into()..]);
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
        let (window, processor) = (self.cursor.window(), self.target.processor);
        if let Some(file) = likely_file(window)
            && let Some(plain) = Plain::at(self.cursor, window, size_of_file(file, processor))
        {
            self.cursor.at += plain.length;
            return Ok(Some(plain.in_file(file)));
        }
        if let Some(bank) = Bank::of(window, processor)
            && let Some(register) = self.register_in(bank)?
        {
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

    /// Reads operands that are [`Plain`] registers, from the start of a window with this [`likely_file`]. It goes on past
    /// each usual separator. Returns whether it has stopped after an operand.
    #[inline(never)]
    pub fn short_registers(&mut self, mut file: RegisterFile, mut window: u64) -> bool {
        let processor = self.target.processor;
        while !self.operands.is_full()
            && let Some(plain) = Plain::at(self.cursor, window, size_of_file(file, processor))
        {
            let (start, end) = (self.cursor.at, &mut self.ends[file as usize]);
            *end = (plain.last as u16 + 1).max(*end);
            self.cursor.at += plain.length;
            self.add_operand(plain.in_file(file).into(), start..self.cursor.at);
            let [b',', b' ', b'!'..=u8::MAX, ..] = plain.after.to_le_bytes() else { return true };
            self.cursor.at += 2;
            window = self.cursor.window();
            let Some(next) = likely_file(window) else { break };
            file = next;
        }
        false
    }

    /// Reads registers that start with a bank's prefix, as the text does. It is `None`, with nothing read, for a name.
    #[inline(always)]
    pub fn register_in(&mut self, bank: Bank) -> Result<Option<Register>, Error> {
        let start = self.cursor.at;
        self.cursor.at += usize::from(bank.prefix_length);
        let (first, last) = if self.cursor.eat(b'[') {
            let first = self.integer()?;
            let last = if self.cursor.eat(b':') { self.integer()? } else { first };
            self.cursor.expect(b']').map(|()| (first, last))?
        } else {
            self.cursor.at = start + usize::from(bank.prefix_length);
            let digits = self.cursor.take_while(|byte| byte.is_ascii_digit());
            if digits.is_empty() {
                self.cursor.at = start;
                return Ok(None);
            }
            let value =
                digits.iter().try_fold(0_u32, |value, digit| value.checked_mul(10)?.checked_add((digit - b'0').into()));
            let index = value.unwrap_or(u32::MAX).into();
            (index, index)
        };
        let half = match is_name_part(self.cursor.byte(0)).then(|| self.cursor.take_while(is_name_part)) {
            None => None,
            Some(b".l") => Some(Half::Low),
            Some(b".h") => Some(Half::High),
            Some(_) => {
                self.cursor.at = start;
                return Ok(None);
            }
        };
        self.run(bank, [first, last], half, start).map(Some)
    }

    /// The registers whose text goes from `start` to the cursor, if the bank has them.
    #[inline(always)]
    fn run(&self, bank: Bank, [first, last]: [i64; 2], half: Option<Half>, start: usize) -> Result<Register, Error> {
        let (processor, end) = (self.target.processor, i64::from(bank.size));
        let may_pass_end = || first < end && bank.file == RegisterFile::Vector && processor.has(Feature::Gfx125);
        if first < 0 || first > last || last >= end && !may_pass_end() || last - first >= 32 {
            let prefix = if bank.start == 0 { ["s", "v", "a"][bank.file as usize] } else { "ttmp" };
            return Err(explain::bad_run(self.error(start, ""), processor, prefix, first..=last, end as usize));
        }
        Ok(Register { file: bank.file, first: bank.start + first as u16, count: (last - first + 1) as u8, half })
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
