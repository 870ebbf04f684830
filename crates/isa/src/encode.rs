//! Matches operands and modifiers against a mnemonic's forms.

use crate::draft::Draft;
use crate::register::Registers;
use crate::rules::{self, Bus};
use crate::{
    Argument, Cause, Culprit, FormId, Given, Halves, Instruction, Mismatch, Mnemonic, Modifier, ModifierArgument,
    ModifierValue, RegisterFile, Spelling, Table, Target, Word,
};
use core::{cmp::Reverse, hint::cold_path};
use gfxasm_form::{Form, ModifierSlot, Rule, Slot, Style, Width, written_slots};

/// All that was written for one instruction.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// Its mnemonic.
    pub mnemonic: Mnemonic,
    /// The mnemonic after `::`, for a dual issue.
    pub second: Option<Word>,
    /// Its operands, in written order.
    pub operands: &'a [Argument],
    /// Its modifiers, in any order.
    pub modifiers: &'a [ModifierArgument],
}

/// Encodes the preferred form that fits. If none does, the error is about the one that came nearest.
///
/// ```
/// use gfxasm_isa::{Mnemonic, Register, RegisterFile, Request, Target, encode};
///
/// let target = Target::from_id("gfx942").unwrap();
/// let mnemonic = Mnemonic::find(target.processor, b"v_mov_b32").unwrap();
/// let operands = [Register::new(RegisterFile::Vector, 3, 1).into(), 1.into()];
/// let instruction = encode(&target, &Request { mnemonic, second: None, operands: &operands, modifiers: &[] });
/// assert_eq!(instruction.unwrap().bytes(), 0x7e060281_u32.to_le_bytes());
/// ```
pub fn encode(target: &Target, request: &Request<'_>) -> Result<Instruction, Mismatch> {
    let mut instruction = Instruction::placeholder(target);
    encode_into(target, request, &mut instruction).map(|()| instruction)
}

/// Like [`encode`], without copies of the result. If it fails, the instruction is left as it was.
#[inline(always)]
pub fn encode_into(target: &Target, request: &Request<'_>, instruction: &mut Instruction) -> Result<(), Mismatch> {
    let first = request.mnemonic.first_form();
    match attempt(target, request, first, false, instruction) {
        Attempt::Fits => Ok(()),
        miss => encode_later_form(target, request, miss == Attempt::MissesByNumbers, instruction),
    }
}

#[cold]
#[inline(never)]
fn encode_later_form(
    target: &Target,
    request: &Request<'_>,
    mut is_fallback: bool,
    instruction: &mut Instruction,
) -> Result<(), Mismatch> {
    // Most forms with the wrong extension word fail this.
    let may_fit = |form: &FormId| request.modifiers.last().is_none_or(|&(last, _)| form.modifier(last).is_some());
    for form in request.forms().filter(|form| *form != request.mnemonic.first_form()).filter(may_fit) {
        match attempt(target, request, form, is_fallback, instruction) {
            Attempt::Fits => return Ok(()),
            miss => is_fallback |= miss == Attempt::MissesByNumbers,
        }
    }
    Err(nearest_miss(target, request))
}

#[derive(Clone, Copy, PartialEq)]
enum Attempt {
    Fits,
    Misses,
    /// The form might take other register numbers, offsets or constants.
    MissesByNumbers,
}

#[inline(never)]
fn attempt(
    target: &Target,
    request: &Request<'_>,
    form: FormId,
    is_fallback: bool,
    instruction: &mut Instruction,
) -> Attempt {
    if form.second() != request.second {
        cold_path();
        return Attempt::Misses;
    }
    let mut encoder = Encoder::new(target, form);
    encoder.spelling().is_fallback = is_fallback;
    match encoder.run(request) {
        Ok(()) => {
            *instruction = encoder.draft.instruction;
            Attempt::Fits
        }
        Err(cause) if cause.ignores_numbers() => Attempt::Misses,
        Err(_) => Attempt::MissesByNumbers,
    }
}

impl Request<'_> {
    fn forms(&self) -> impl Iterator<Item = FormId> {
        let second = self.second;
        self.mnemonic.forms().filter(move |form| form.second() == second)
    }
}

/// Tries every form again, to see which gets furthest.
#[cold]
#[inline(never)]
fn nearest_miss(target: &Target, request: &Request<'_>) -> Mismatch {
    let miss = |form| {
        let mut encoder = Encoder::new(target, form);
        let cause = encoder.run(request).err()?;
        Some((Reverse((encoder.progress, cause != Cause::Class)), Mismatch { form, culprit: encoder.culprit, cause }))
    };
    let nearest = request.forms().filter_map(miss).min_by_key(|(distance, _)| *distance);
    nearest.map_or_else(|| unpaired(request.mnemonic, request.second), |(_, mismatch)| mismatch)
}

/// Like [`encode`], without the rules about the instruction as a whole, such as the constant bus. Shipped code breaks some.
#[cold]
pub fn encode_unchecked(target: &Target, request: &Request<'_>) -> Result<Instruction, Mismatch> {
    let unchecked = |form| {
        let mut encoder = Encoder { is_checked: false, ..Encoder::new(target, form) };
        encoder.run(request).ok().map(|()| encoder.draft.instruction)
    };
    encode(target, request).or_else(|mismatch| request.forms().find_map(unchecked).ok_or(mismatch))
}

#[cold]
fn unpaired(mnemonic: Mnemonic, second: Option<Word>) -> Mismatch {
    let form = mnemonic.first_form();
    let rule = match (form.second(), second) {
        (None, _) => "only v_dual_ instructions can be joined with '::'",
        (_, None) => "a v_dual_ instruction needs a second one after '::'",
        _ => "these two cannot be issued together in this order",
    };
    Mismatch { form, culprit: Culprit::Whole, cause: Cause::Rule(rule) }
}

/// One attempt, on one form.
pub(crate) struct Encoder<'a> {
    pub target: &'a Target,
    pub registers: Registers,
    /// Which of a slot's counts is the usual one.
    pub is_wave64: bool,
    pub id: FormId,
    pub form: &'static Form,
    pub draft: Draft,
    pub bus: Bus,
    /// The words of the literal so far.
    pub literal_words: u8,
    pub literal_is_deferred: bool,
    /// Bit 0 for a 16-bit register without its half, and bit 1 for one with it.
    pub halves_written: u8,
    /// Whether the name of hint 3 was "bypass", if it was written.
    wants_bypass: Option<bool>,
    is_checked: bool,
    culprit: Culprit,
    /// How many checks have passed.
    progress: u32,
}

impl<'a> Encoder<'a> {
    #[inline]
    fn new(target: &'a Target, id: FormId) -> Self {
        let (form, mut draft) = (id.pattern(), Draft::new(target, id));
        draft.instruction.spelling.is_written = true;
        Self {
            target,
            registers: target.processor.registers(),
            is_wave64: !target.wave32,
            id,
            form,
            draft,
            bus: Bus::default(),
            literal_words: 0,
            literal_is_deferred: false,
            halves_written: 0,
            wants_bypass: None,
            is_checked: true,
            culprit: Culprit::Whole,
            progress: 0,
        }
    }

    #[inline(always)]
    pub fn spelling(&mut self) -> &mut Spelling {
        &mut self.draft.instruction.spelling
    }

    #[inline]
    fn step(&mut self, culprit: Culprit) {
        self.culprit = culprit;
        self.progress += 1;
    }

    #[inline(always)]
    fn run(&mut self, request: &Request<'_>) -> Result<(), Cause> {
        let (slots, operands) = (FormId::slot_numbers(self.form), request.operands);
        let written = if slots.len() == operands.len() { u32::MAX } else { self.leave_out(operands.len())? };
        self.progress += 1;
        if !request.modifiers.is_empty() || self.form.required != 0 {
            self.modifiers(request.modifiers, operands)?;
        }
        self.operands(slots, written, operands)?;
        if self.halves_written != 0 && self.target.halves != Halves::Either {
            cold_path();
            self.draft.instruction.target.halves = if self.halves_written == 1 { Halves::Plain } else { Halves::Named };
        }
        self.draft.instruction.words += self.literal_words;
        if self.form.has(Rule::VariableWidth) {
            self.check_widths(request.operands, written)?;
        }
        if !self.is_checked {
            return Ok(());
        }
        self.step(Culprit::Whole);
        self.bus.check(self.target, self.form)?;
        let instruction = &self.draft.instruction;
        if let Some(bypass) = self.wants_bypass {
            cold_path();
            (bypass == (instruction.modifier(Modifier::Scope) == Some(3))).ok_or(Cause::Rule(
                "with scope:SCOPE_SYS, and only then, this hint is TH_LOAD_BYPASS or TH_STORE_BYPASS",
            ))?;
        }
        rules::check(instruction, self.form).map_err(Cause::Rule)
    }

    /// Tells which slots are written, by bit.
    #[cold]
    fn leave_out(&mut self, count: usize) -> Result<u32, Cause> {
        let written = written_slots(self.id.slots().map(|slot| slot.presence), count).ok_or(Cause::OperandCount)?;
        for (slot, _) in self.id.slots().zip(0..).filter(|(_, index)| written >> index & 1 == 0) {
            self.left_out(slot);
        }
        Ok(written)
    }

    #[inline(always)]
    fn operands(&mut self, slots: &[u16], mut written: u32, arguments: &[Argument]) -> Result<(), Cause> {
        let (mut slots, mut left) = (slots.iter(), arguments.iter());
        while let Some(argument) = left.next() {
            while written & 1 == 0 {
                cold_path();
                (written, _) = (written >> 1, slots.next());
            }
            let Some(&slot) = slots.next() else { break };
            written >>= 1;
            if let Err(cause) = self.operand(FormId::slot(slot), argument) {
                let (position, index) =
                    (arguments.len() - left.len() - 1, usize::from(self.form.slots.length) - slots.len() - 1);
                self.progress += position as u32;
                self.step(Culprit::Operand { argument: position as u8, slot: index as u8 });
                return Err(cause);
            }
        }
        self.progress += arguments.len() as u32;
        Ok(())
    }

    #[inline(never)]
    fn modifiers(&mut self, modifiers: &[ModifierArgument], operands: &[Argument]) -> Result<(), Cause> {
        let (form, mut seen) = (self.form, 0u16);
        for &(modifier, value) in modifiers {
            let found = FormId::place_of(form, modifier);
            let outcome = match found.filter(|(_, slot)| !slot.with_halves || self.shows_halves(operands)) {
                None => Err(Cause::UnknownModifier),
                Some((index, _)) if seen >> index & 1 != 0 => Err(Cause::Duplicate),
                Some((index, slot)) => self.modifier(slot, value).map(|()| seen |= 1 << index),
            };
            if let Err(cause) = outcome {
                cold_path();
                // Knowing the modifier is nearer than not, whatever its value.
                let is_known = !matches!(cause, Cause::UnknownModifier | Cause::Duplicate);
                self.progress += 2 * seen.count_ones() + u32::from(is_known);
                self.step(Culprit::Modifier(seen.count_ones() as u8));
                return Err(cause);
            }
            self.spelling().has_op_sel |= modifier == Modifier::OpSel;
        }
        self.progress += 2 * modifiers.len() as u32;
        let missing = self.form.required & !seen;
        if missing == 0 {
            return Ok(());
        }
        self.culprit = Culprit::Whole;
        let slot = self.id.modifiers().nth(missing.trailing_zeros() as usize);
        slot.map_or(Ok(()), |slot| Err(Cause::Missing(Modifier::of(slot))))
    }

    /// LLVM reads an instruction whose 16-bit registers are all plain as if halves were off.
    #[cold]
    fn shows_halves(&self, operands: &[Argument]) -> bool {
        let is_plain = |(slot, argument): (&Slot, &Argument)| match argument.value {
            Given::Register(register) => {
                slot.half != 0 && register.file == RegisterFile::Vector && register.half.is_none()
            }
            _ => false,
        };
        match self.target.halves {
            Halves::Named => !self.id.slots().zip(operands).any(is_plain),
            halves => halves == Halves::Either,
        }
    }

    #[inline]
    fn modifier(&mut self, slot: &ModifierSlot, value: ModifierValue) -> Result<(), Cause> {
        let number = match value {
            ModifierValue::Number(number) if slot.style == Style::NamedOrNumber => {
                cold_path();
                Table::of(slot).word_for(self.target.processor, number as u32).ok_or(Cause::ModifierValue)?;
                number
            }
            ModifierValue::Number(number) => number,
            ModifierValue::Word(word) if matches!(slot.style, Style::Named | Style::NamedOrNumber) => {
                word.value(Table::of(slot), self.target.processor, None).ok_or(Cause::ModifierValue)?.into()
            }
            ModifierValue::Word(_) => return Err(Cause::ModifierValue),
        };
        if slot.id == Modifier::Th as u8 && matches!(value, ModifierValue::Word(_)) {
            return self.cache_hint(slot, number as u32);
        }
        self.draft.write_number(&slot.field, slot.range, number).or_else(|cause| self.idle_element(slot, number, cause))
    }

    /// With two sources, the third bit of `op_sel_hi` is idle and set. Tensile writes that out.
    #[cold]
    fn idle_element(&mut self, slot: &ModifierSlot, elements: i64, cause: Cause) -> Result<(), Cause> {
        (slot.id == Modifier::OpSelHi as u8 && slot.length == 2 && elements >> 2 == 1).ok_or(cause)?;
        self.draft.write_number(&slot.field, slot.range, elements & 3)
    }

    /// The hint 3 means "bypass" at system scope, so its name must suit the scope.
    fn cache_hint(&mut self, slot: &ModifierSlot, value: u32) -> Result<(), Cause> {
        self.wants_bypass = (value & 7 == 3 && Table::of(slot) != Table::AtomicHint).then_some(value > 7);
        self.draft.write_number(&slot.field, slot.range, (value & 7).into())
    }

    #[cold]
    fn check_widths(&mut self, operands: &[Argument], written: u32) -> Result<(), Cause> {
        let mut arguments = operands.iter().zip(0..);
        let mut last = 0;
        for (slot, index) in self.id.slots().zip(0..) {
            let argument = if written >> index & 1 != 0 { arguments.next() } else { None };
            last = argument.map_or(last, |(_, position)| position);
            if slot.width != Width::Fixed {
                self.step(Culprit::Operand { argument: last, slot: index });
                let given = match argument {
                    Some((Argument { value: Given::Register(register), .. }, _)) => register.count,
                    _ => 0,
                };
                self.draft.instruction.accept_width(slot, given).map_err(Cause::Width)?;
            }
        }
        Ok(())
    }
}
