//! Reads an instruction's words once, then has them matched against its forms.

use crate::glossary::Glossary;
use crate::mnemonic::{find_mnemonic, find_word};
use crate::parse_register::likely_file;
use crate::{Cursor, Error, Extent, Scope, Value, exact, explain};
use arrayvec::ArrayVec;
use gfxasm_isa::{
    Argument, Encoding, Feature, Form, FormId, Given, Instruction, Kind, Mismatch, Mnemonic, Modifier,
    ModifierArgument, Register, RegisterFile, Request, Rule, Target, Word, encode_into, encode_unchecked,
};
use std::cell::Cell;
use std::hint::select_unpredictable;
use std::ops::Range;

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

impl Parsed {
    pub(crate) fn placeholder(target: &Target) -> Self {
        Self { instruction: Instruction::placeholder(target), fixup: None, ends: [0; _] }
    }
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
    let mnemonic = cursor.name_span();
    let mut parser = Parser::new(target, *cursor, mnemonic, scope)?;
    let mut parsed = Parsed::placeholder(target);
    let outcome = parser.items(None).and_then(|()| parser.finish(&mut parsed));
    cursor.at = parser.cursor.at;
    outcome.map(|()| parsed)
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
    pub ends: [u16; 4],
    pub deferred: Option<(u32, Range<usize>)>,
    /// The words of `unused:[...]`.
    pub unused: Option<Box<(Vec<u32>, Range<usize>)>>,
    /// It ends in `unchecked`.
    pub is_unchecked: bool,
    /// Where each expression starts that the scope has read.
    pub expressions: ArrayVec<usize, MOST_EXPRESSIONS>,
    /// The same text may give something else later, though no symbol changes, or it has more than its lists show.
    pub is_singular: Cell<bool>,
    /// One of its items could mean something else among others, or after another mnemonic.
    pub depends_on_place: bool,
}

impl<'a, 't> Parser<'a, 't> {
    /// The cursor is past the mnemonic.
    #[inline(always)]
    pub fn new(
        target: &'a Target,
        cursor: Cursor<'t>,
        mnemonic_span: Range<usize>,
        scope: &'a mut dyn Scope,
    ) -> Result<Self, Error> {
        let (_, mnemonic) = find_mnemonic(target, cursor.text, mnemonic_span.clone())?;
        Ok(Self::after_mnemonic(target, cursor, scope, mnemonic, mnemonic_span, mnemonic.first_form()))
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
            depends_on_place: false,
        }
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

    /// Reads all that follows the mnemonic. A glossary comes with the text and what follows that.
    #[inline(never)]
    pub fn items(&mut self, mut glossary: Option<(&mut Glossary, &[u8])>) -> Result<(), Error> {
        let form = self.first_form.pattern();
        let is_special = form.has(Rule::OwnSyntax) || form.encoding == Encoding::Image;
        while !self.cursor.at_end() {
            let mut window = self.cursor.window();
            loop {
                if is_special {
                    if !self.special_item()? {
                        self.item()?;
                    }
                } else if !likely_file(window)
                    .is_some_and(|file| self.modifiers.is_empty() && self.short_registers(file, window))
                {
                    // Where an operand is due, a flag's name may be a symbol's.
                    match glossary.as_mut().filter(|_| !self.is_operand_due(form)) {
                        Some((glossary, padded)) => glossary.read(self, padded)?,
                        None => self.item()?,
                    }
                }
                if self.cursor.at >= self.cursor.text.len() {
                    return Ok(());
                }
                // After a usual separator, what is left of a window is enough for the next item.
                window = self.cursor.window();
                let length = match window.to_le_bytes() {
                    [b',', b' ', b'!'..=u8::MAX, ..] => 2,
                    [b' ', b'a'..=b'z', ..] => 1,
                    _ => break,
                };
                (self.cursor.at, window) = (self.cursor.at + length, window >> (8 * length));
            }
            self.cursor.eat(b',');
        }
        Ok(())
    }

    /// Whether its first form has more operands than have been read, and no modifier has ended them.
    #[inline(always)]
    pub fn is_operand_due(&self, first_form: &Form) -> bool {
        self.modifiers.is_empty() && self.operands.len() < first_form.slots.length.into()
    }

    /// Reads what means something else in this instruction than in most. Returns false if that is not next.
    #[cold]
    fn special_item(&mut self) -> Result<bool, Error> {
        let (form, start, count) = (self.first_form.pattern(), self.cursor.at, self.operands.len());
        let (is_image, own_kind) =
            (form.encoding == Encoding::Image, self.first_form.slots().nth(count).map(|slot| slot.kind));
        match self.cursor.byte(0) {
            _ if let Some(kind) = own_kind.filter(|kind| form.has(Rule::OwnSyntax) && *kind >= Kind::Label) => {
                let value = self.symbolic(kind)?;
                self.push_operand(value.into(), start)?;
            }
            b'[' if is_image && count == 1 && self.target.has(Feature::Gfx10) => self.address_list()?,
            // After an image's operands, `a16` is no AGPR.
            b'a' if is_image && count >= 3 => self.named_item()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Reads `::` and the mnemonic after it, if that is next.
    #[inline]
    pub fn eat_second(&mut self) -> Result<bool, Error> {
        let is_next = self.cursor.rest().starts_with(b"::") && self.second.is_none();
        if is_next {
            self.cursor.at += 2;
            self.second = Some(self.second_mnemonic()?);
        }
        Ok(is_next)
    }

    /// Some dual instructions only ever come second, and so have no forms under their own name.
    #[inline(never)]
    fn second_mnemonic(&mut self) -> Result<Word, Error> {
        let span = self.cursor.name_span();
        let name = &self.cursor.text[span.clone()];
        if let Some(word) =
            find_word(name).filter(|word| self.mnemonic.forms().any(|form| form.second() == Some(*word)))
        {
            return Ok(word);
        }
        let (_, mnemonic) = find_mnemonic(self.target, self.cursor.text, span)?;
        Ok(mnemonic.first_form().name())
    }

    #[inline(always)]
    pub fn push_operand(&mut self, argument: Argument, start: usize) -> Result<(), Error> {
        if !self.modifiers.is_empty() {
            self.ensure_operand_is_due(start)?;
        }
        if self.operands.is_full() {
            return Err(self.error(start, "no instruction has this many operands"));
        }
        raise_end(&mut self.ends, self.target, &argument);
        self.add_operand(argument, start..self.cursor.at);
        Ok(())
    }

    #[inline(always)]
    pub fn add_operand(&mut self, argument: Argument, span: Range<usize>) {
        self.operands.push(Argument { second: self.second.is_some(), ..argument });
        self.operand_spans.push(span);
    }

    /// A buffer's format used to be written before its last operand.
    #[cold]
    fn ensure_operand_is_due(&self, start: usize) -> Result<(), Error> {
        let is_due = self.modifiers.iter().all(|(modifier, _)| *modifier == Modifier::Format);
        is_due.ok_or_else(|| explain::operand_after_modifier(self, start))
    }

    #[inline(always)]
    pub fn push_modifier(&mut self, modifier: ModifierArgument, start: usize) -> Result<(), Error> {
        if self.modifiers.is_full() {
            return Err(self.error(start, "no instruction has this many modifiers"));
        }
        self.add_modifier(modifier, start..self.cursor.at);
        Ok(())
    }

    #[inline(always)]
    pub fn add_modifier(&mut self, modifier: ModifierArgument, span: Range<usize>) {
        self.modifiers.push(modifier);
        self.modifier_spans.push(span);
    }

    #[inline(always)]
    fn request(&self) -> Request<'_> {
        Request { mnemonic: self.mnemonic, second: self.second, operands: &self.operands, modifiers: &self.modifiers }
    }

    /// Encodes what it has read.
    #[inline(always)]
    pub fn finish(&mut self, parsed: &mut Parsed) -> Result<(), Error> {
        if let Err(mismatch) = encode_into(self.target, &self.request(), &mut parsed.instruction) {
            parsed.instruction = self.unchecked(mismatch)?;
        }
        (parsed.fixup, parsed.ends) = (None, self.ends);
        if self.is_unchecked || self.unused.is_some() || self.deferred.is_some() {
            self.finish_unusual(parsed)
        } else {
            Ok(())
        }
    }

    /// The instruction, if it is meant to break the rules.
    #[cold]
    fn unchecked(&self, mismatch: Mismatch) -> Result<Instruction, Error> {
        let encoded = if self.is_unchecked { encode_unchecked(self.target, &self.request()) } else { Err(mismatch) };
        encoded.map_err(|mismatch| explain::mismatch(self, mismatch))
    }

    #[cold]
    fn finish_unusual(&mut self, Parsed { instruction, fixup, .. }: &mut Parsed) -> Result<(), Error> {
        self.is_singular.update(|is_singular| is_singular | self.is_unchecked | self.unused.is_some());
        if let Some(unused) = self.unused.take() {
            *instruction =
                exact::flip_unused(instruction, &unused.0).map_err(|message| Error::new(unused.1, message))?;
        }
        *fixup = self.deferred.take().map(|(expression, span)| {
            let length = instruction.literal_length();
            let kind = [FixupKind::Branch, FixupKind::Literal32, FixupKind::Literal64][length / 4];
            let offset = if length == 0 { 0 } else { instruction.bytes().len() - length };
            Fixup { kind, offset: offset as u8, expression, span }
        });
        Ok(())
    }

    /// An error from `start` to the cursor.
    #[cold]
    pub fn error(&self, start: usize, message: impl Into<String>) -> Error {
        let text = self.cursor.text.get(start..self.cursor.at).unwrap_or_default();
        let leading = text.len() - text.trim_ascii_start().len();
        Error::new(start + leading..start + leading + text.trim_ascii().len(), message)
    }

    /// Reads `name(`, if that is next.
    #[inline(always)]
    pub fn eat_call(&mut self, name: &str) -> bool {
        let mut cursor = self.cursor;
        cursor.peek() == name.as_bytes()[0] && self.eat_likely_call(name)
    }

    #[cold]
    fn eat_likely_call(&mut self, name: &str) -> bool {
        let mut cursor = self.cursor;
        let found = cursor.name() == name.as_bytes() && cursor.eat(b'(');
        if found {
            self.cursor = cursor;
        }
        found
    }
}
