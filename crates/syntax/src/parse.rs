//! Reads an instruction's words once, then has them matched against its forms.

use crate::{Cursor, Error, Extent, Number, Scope, Value, exact, explain, is_name_start};
use arrayvec::ArrayVec;
use gfxasm_isa::{
    Argument, Encoding, Feature, FormId, Given, Instruction, Kind, Mnemonic, Modifier, ModifierArgument, Register,
    RegisterFile, Request, Rule, Table, Target, Word, encode,
};
use std::cell::Cell;
use std::hint::select_unpredictable;
use std::ops::{Range, RangeInclusive};

/// More than any form has.
const MOST_OPERANDS: usize = 18;
const MOST_MODIFIERS: usize = 16;
const MOST_EXPRESSIONS: usize = 24;

/// The kinds of field that can be filled in after layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixupKind {
    /// A signed 16-bit count of words from the end of the instruction.
    Branch,
    /// A 32-bit literal.
    Literal32,
    /// A 64-bit literal.
    Literal64,
}

/// A field left at zero for a deferred expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fixup {
    /// What the field holds.
    pub kind: FixupKind,
    /// Its first byte within the instruction.
    pub offset: u8,
    /// The number in [`Value::Deferred`].
    pub expression: u32,
    /// Where the expression was written.
    pub span: Range<usize>,
}

/// An instruction read from text.
#[derive(Clone, Debug)]
pub struct Parsed {
    /// The instruction.
    pub instruction: Instruction,
    /// Its field that waits for an expression.
    pub fixup: Option<Fixup>,
    /// By [`RegisterFile`]: one more than the highest numbered register that it names, or 0. The fourth means nothing.
    pub ends: [u16; 4],
}

/// Whether it is a VGPR, an AGPR or an SGPR, and not a special register.
#[inline(always)]
pub(crate) fn is_numbered(target: &Target, register: Register) -> bool {
    (register.file != RegisterFile::Scalar) | (register.end() <= target.processor.sgprs().end)
}

/// Counts an operand's registers in [`Parsed::ends`].
#[inline(always)]
pub(crate) fn raise_end(ends: &mut [u16; 4], target: &Target, argument: &Argument) {
    if let Given::Register(register) = argument.value {
        let end = &mut ends[register.file as usize];
        *end = select_unpredictable(is_numbered(target, register), register.end(), 0).max(*end);
    }
}

/// Whether any processor has an instruction of this name, in either case.
pub fn is_mnemonic(name: &[u8]) -> bool {
    find_word(name).is_some_and(|word| word.meanings().iter().any(|meaning| meaning.table == Table::Mnemonic as u8))
}

#[inline]
fn find_word(name: &[u8]) -> Option<Word> {
    #[cold]
    fn in_lower_case(name: &[u8]) -> Option<Word> {
        Word::find(&name.to_ascii_lowercase())
    }
    Word::find(name).or_else(|| in_lower_case(name))
}

/// Reads an instruction from its mnemonic, in either case, to the end of the statement.
///
/// ```
/// use gfxasm_syntax::{Cursor, NoSymbols, parse};
///
/// let target = gfxasm_isa::Target::from_id("gfx942").unwrap();
/// let parsed = parse(&target, &mut Cursor::new(b"v_add_f32 v0, v1, v2"), &mut NoSymbols).unwrap();
/// assert_eq!(parsed.instruction.bytes(), 0x02000501_u32.to_le_bytes());
/// ```
pub fn parse(target: &Target, cursor: &mut Cursor<'_>, scope: &mut dyn Scope) -> Result<Parsed, Error> {
    let mut parser = Parser::new(target, cursor, scope)?;
    let parsed = parser.instruction();
    cursor.at = parser.cursor.at;
    parsed
}

#[inline(always)]
fn read_mnemonic(target: &Target, cursor: &mut Cursor<'_>) -> Result<(Word, Mnemonic, Range<usize>), Error> {
    let name = cursor.name();
    let span = cursor.at - name.len()..cursor.at;
    match find_word(name).and_then(|word| Some((word, Mnemonic::of(target.processor, word)?))) {
        Some((word, mnemonic)) => Ok((word, mnemonic, span)),
        None if name.is_empty() => Err(cursor.unexpected("an instruction")),
        None => match without_idle_suffix(target, name) {
            Some((word, mnemonic)) => Ok((word, mnemonic, span)),
            None => Err(explain::unknown_mnemonic(target.processor, name, span)),
        },
    }
}

/// Scalar and memory instructions take `_e32`, which then says nothing.
#[cold]
fn without_idle_suffix(target: &Target, name: &[u8]) -> Option<(Word, Mnemonic)> {
    let word =
        Word::find(name.to_ascii_lowercase().strip_suffix(b"_e32")?).filter(|word| !word.bytes().starts_with(b"v_"))?;
    Some((word, Mnemonic::of(target.processor, word)?))
}

/// The state of reading one instruction. The `parse_` and `symbolic` modules add its methods.
pub(crate) struct Parser<'a, 't> {
    pub target: &'a Target,
    pub cursor: Cursor<'t>,
    pub scope: &'a mut dyn Scope,
    pub mnemonic: Mnemonic,
    pub mnemonic_span: Range<usize>,
    /// All forms of a mnemonic agree on which operands have a syntax of their own.
    pub first_form: FormId,
    second: Option<Word>,
    pub operands: ArrayVec<Argument, MOST_OPERANDS>,
    pub operand_spans: ArrayVec<Range<usize>, MOST_OPERANDS>,
    pub modifiers: ArrayVec<ModifierArgument, MOST_MODIFIERS>,
    pub modifier_spans: ArrayVec<Range<usize>, MOST_MODIFIERS>,
    ends: [u16; 4],
    pub deferred: Option<(u32, Range<usize>)>,
    /// The words of `unused:[...]`.
    pub unused: Option<Box<(Vec<u32>, Range<usize>)>>,
    /// It ends in `unchecked`.
    pub is_unchecked: bool,
    /// Where each expression starts that the scope has read.
    pub expressions: ArrayVec<usize, MOST_EXPRESSIONS>,
    /// The same text may give something else later, though no symbol changes, or it has more than its lists show.
    pub is_singular: Cell<bool>,
}

impl<'a, 't> Parser<'a, 't> {
    /// Reads the mnemonic.
    #[inline(always)]
    pub fn new(target: &'a Target, cursor: &mut Cursor<'t>, scope: &'a mut dyn Scope) -> Result<Self, Error> {
        let (_, mnemonic, mnemonic_span) = read_mnemonic(target, cursor)?;
        let Some(first_form) = mnemonic.forms().next() else { return Err(cursor.unexpected("an instruction")) };
        Ok(Self::after_mnemonic(target, *cursor, scope, mnemonic, mnemonic_span, first_form))
    }

    #[inline(always)]
    pub fn after_mnemonic(
        target: &'a Target,
        cursor: Cursor<'t>,
        scope: &'a mut dyn Scope,
        mnemonic: Mnemonic,
        mnemonic_span: Range<usize>,
        first_form: FormId,
    ) -> Self {
        Self {
            target,
            cursor,
            scope,
            mnemonic,
            mnemonic_span,
            first_form,
            second: None,
            operands: ArrayVec::new(),
            operand_spans: ArrayVec::new(),
            modifiers: ArrayVec::new(),
            modifier_spans: ArrayVec::new(),
            ends: [0; 4],
            deferred: None,
            unused: None,
            is_unchecked: false,
            expressions: ArrayVec::new(),
            is_singular: Cell::new(false),
        }
    }

    /// Reads all that follows the mnemonic, and encodes it.
    #[inline]
    pub fn instruction(&mut self) -> Result<Parsed, Error> {
        self.items()?;
        self.finish()
    }

    /// Has the scope read an expression.
    #[inline]
    pub fn expression(&mut self, extent: Extent) -> Result<Value, Error> {
        if self.expressions.try_push(self.cursor.at).is_err() {
            self.is_singular.set(true);
        }
        self.scope.expression(&mut self.cursor, extent)
    }

    /// Asks the scope. A symbol that has no definition may get one.
    pub fn is_defined(&self, name: &[u8]) -> bool {
        let is_defined = self.scope.is_defined(name);
        self.is_singular.update(|is_singular| is_singular || !is_defined);
        is_defined
    }

    /// Whether an item's span is this one, but for the blanks that were skipped in looking for more.
    #[inline]
    pub fn spans(&self, item: &Range<usize>, span: &Range<usize>) -> bool {
        item.start == span.start && self.cursor.text[item.clone()].trim_ascii_end().len() == span.len()
    }

    #[inline(never)]
    fn items(&mut self) -> Result<(), Error> {
        let form = self.first_form.record();
        let has_own_syntax = form.has(Rule::OwnSyntax);
        loop {
            let (byte, start) = (self.cursor.peek(), self.cursor.at);
            let own_kind = || self.first_form.slots().nth(self.operands.len()).map(|slot| slot.kind);
            match byte {
                _ if start >= self.cursor.text.len() => return Ok(()),
                _ if has_own_syntax && let Some(kind) = own_kind().filter(|kind| *kind >= Kind::Label) => {
                    let value = self.symbolic(kind)?;
                    self.push_operand(value.into(), start)?;
                }
                b':' if self.cursor.byte(1) == b':' && self.second.is_none() => {
                    self.cursor.at += 2;
                    self.second = Some(self.second_mnemonic()?);
                }
                b'[' if form.encoding == Encoding::Image
                    && self.operands.len() == 1
                    && self.target.has(Feature::Gfx10) =>
                {
                    self.address_list()?;
                }
                _ => self.operand_or_modifier(byte)?,
            }
            if self.cursor.rest().starts_with(b", ") {
                self.cursor.at += 2;
            } else {
                self.cursor.eat(b',');
            }
        }
    }

    /// Some dual instructions only ever come second, and so have no forms under their own name.
    #[inline(never)]
    fn second_mnemonic(&mut self) -> Result<Word, Error> {
        let start = self.cursor.at;
        if let Some(word) =
            find_word(self.cursor.name()).filter(|word| self.mnemonic.forms().any(|form| form.second() == Some(*word)))
        {
            return Ok(word);
        }
        self.cursor.at = start;
        let (word, mnemonic, _) = read_mnemonic(self.target, &mut self.cursor)?;
        Ok(mnemonic.forms().next().map_or(word, FormId::name))
    }

    #[inline(always)]
    pub fn push_operand(&mut self, mut argument: Argument, start: usize) -> Result<(), Error> {
        // A buffer's format used to be written before its last operand.
        if !self.modifiers.is_empty() && self.modifiers.iter().any(|(modifier, _)| *modifier != Modifier::Format) {
            return Err(explain::operand_after_modifier(self, start));
        }
        argument.second = self.second.is_some();
        raise_end(&mut self.ends, self.target, &argument);
        self.operands.try_push(argument).map_err(|_| self.error(start, "no instruction has this many operands"))?;
        self.operand_spans.push(start..self.cursor.at);
        Ok(())
    }

    #[inline]
    pub fn push_modifier(&mut self, modifier: ModifierArgument, start: usize) -> Result<(), Error> {
        self.modifiers.try_push(modifier).map_err(|_| self.error(start, "no instruction has this many modifiers"))?;
        self.modifier_spans.push(start..self.cursor.at);
        Ok(())
    }

    #[inline(never)]
    fn finish(&mut self) -> Result<Parsed, Error> {
        let request = Request {
            mnemonic: self.mnemonic,
            second: self.second,
            operands: &self.operands,
            modifiers: &self.modifiers,
        };
        self.is_singular.update(|is_singular| is_singular | self.is_unchecked | self.unused.is_some());
        let encoded = if self.is_unchecked {
            gfxasm_isa::encode_unchecked(self.target, &request)
        } else {
            encode(self.target, &request)
        };
        let mut instruction = encoded.map_err(|mismatch| explain::mismatch(self, mismatch))?;
        if let Some(unused) = self.unused.take() {
            instruction =
                exact::flip_unused(&instruction, &unused.0).map_err(|message| Error::new(unused.1, message))?;
        }
        let fixup = self.deferred.take().map(|(expression, span)| {
            let length = instruction.literal_length();
            let kind = [FixupKind::Branch, FixupKind::Literal32, FixupKind::Literal64][length / 4];
            let offset = if length == 0 { 0 } else { instruction.bytes().len() - length };
            Fixup { kind, offset: offset as u8, expression, span }
        });
        Ok(Parsed { instruction, fixup, ends: self.ends })
    }

    /// An error from `start` to the cursor.
    #[cold]
    pub fn error(&self, start: usize, message: impl Into<String>) -> Error {
        let text = self.cursor.text.get(start..self.cursor.at).unwrap_or_default();
        let leading = text.len() - text.trim_ascii_start().len();
        Error::new(start + leading..start + leading + text.trim_ascii().len(), message)
    }

    /// Reads a number that nothing continues. Otherwise it reads nothing.
    #[inline(always)]
    pub fn lone_number(&mut self, extent: Extent) -> Result<Option<Number>, Error> {
        let mut cursor = self.cursor;
        let negative = cursor.eat(b'-');
        let Some(number) = cursor.number()? else { return Ok(None) };
        let end = cursor.at;
        let next = cursor.peek();
        let is_alone = extent == Extent::Term || matches!(next, 0 | b',' | b')' | b']' | b':') || is_name_start(next);
        if is_alone {
            self.cursor.at = end;
        }
        Ok(is_alone.then(|| match number {
            Number::Integer(value) if negative => Number::Integer(value.wrapping_neg()),
            Number::Float(value) if negative => Number::Float(-value),
            _ => number,
        }))
    }

    /// Reads an integer expression whose value is known.
    #[inline]
    pub fn integer(&mut self) -> Result<i64, Error> {
        let start = self.cursor.at;
        match self.lone_number(Extent::Whole)? {
            Some(Number::Integer(value)) => Ok(value),
            Some(Number::Float(_)) => Err(self.error(start, "expected an integer, found a float")),
            None => match self.expression(Extent::Whole)? {
                Value::Absolute(value) => Ok(value),
                Value::Deferred(_) => Err(explain::not_known_yet(self.error(start, ""))),
            },
        }
    }

    /// Reads an integer within a range. `what` names it in the error.
    #[inline]
    pub fn integer_in(&mut self, range: RangeInclusive<u32>, what: &str) -> Result<u32, Error> {
        let start = self.cursor.at;
        let value = self.integer()?;
        let out_of_range = || format!("{value} is out of range: {what} goes from {} to {}", range.start(), range.end());
        u32::try_from(value).ok().filter(|value| range.contains(value)).ok_or_else(|| self.error(start, out_of_range()))
    }

    /// Reads `name(`, if that is next.
    #[inline(always)]
    pub fn eat_call(&mut self, name: &str) -> bool {
        let mut cursor = self.cursor;
        let found = cursor.peek() == name.as_bytes()[0] && cursor.name() == name.as_bytes() && cursor.eat(b'(');
        if found {
            self.cursor = cursor;
        }
        found
    }
}
