//! Puts one operand into its slot.

use crate::constant::{fits, float_bits, inline_code, integer_bits};
use crate::encode::Encoder;
use crate::{Argument, Cause, Feature, Forced, Given, Half, Halves, Register, RegisterFile, scalar_alignment};
use core::hint::cold_path;
use gfxasm_form::{Access, Classes, Encoding, Kind, Off, Range, Slot, ValueType, Width, code};

/// The bits of an operand code below the one that picks AGPRs.
const WITHOUT_FILE: u32 = 0x1ff;

#[inline(always)]
fn is_unusual(slot: &Slot, argument: &Argument) -> bool {
    let Argument { negate, absolute, sign_extend, listed, second, .. } = *argument;
    let marks = u32::from_le_bytes([negate, absolute, sign_extend, listed].map(u8::from));
    marks != u32::from(slot.listed) << 24 || second != slot.second
}

impl Encoder<'_> {
    #[inline(always)]
    pub(crate) fn operand(&mut self, slot: &Slot, argument: &Argument) -> Result<(), Cause> {
        match &argument.value {
            Given::Register(register) if slot.kind == Kind::Value && !is_unusual(slot, argument) => {
                self.register(slot, register)
            }
            _ => {
                cold_path();
                self.other_operand(slot, argument)
            }
        }
    }

    #[inline(never)]
    fn other_operand(&mut self, slot: &Slot, argument: &Argument) -> Result<(), Cause> {
        let unplaced = is_unusual(slot, argument) && self.unusual(slot, argument)?;
        match (slot.kind, argument.value) {
            (Kind::Value, Given::Register(register)) => self.register(slot, &register),
            (Kind::Value | Kind::Literal, Given::Integer(_) | Given::Float(_)) => {
                self.constant(slot, argument, unplaced)
            }
            (Kind::Value | Kind::Literal, Given::Deferred) => self.deferred(slot, argument.forced),
            (Kind::Value, Given::Off) => self.off(slot),
            (Kind::Vcc, Given::Register(register)) if register.code() == code::VCC => {
                self.check_count(slot, register.count)?;
                self.use_bus(slot, register);
                Ok(())
            }
            (Kind::Vcc | Kind::Literal, _) => Err(Cause::Class),
            (_, Given::Integer(value)) => {
                self.spelling().is_negative |= value < 0;
                self.draft.write_number(&slot.field, slot.range, value)
            }
            (Kind::Label, Given::Deferred) => Ok(()),
            (_, Given::Deferred) => Err(Cause::Deferred),
            _ => Err(Cause::Class),
        }
    }

    /// An unwritten `vcc` is read all the same.
    #[inline]
    pub(crate) fn left_out(&mut self, slot: &Slot) {
        if slot.kind == Kind::Vcc {
            self.use_bus(slot, Register::from_code(code::VCC, slot.count[usize::from(self.is_wave64)]));
        }
    }

    /// Checks an operand's brackets and places its source modifiers.
    /// Returns whether `neg` and `abs` have no bits, and must act on a constant's value.
    #[inline(never)]
    fn unusual(&mut self, slot: &Slot, argument: &Argument) -> Result<bool, Cause> {
        let is_first_listed = || slot.field.pieces[0].at == if self.target.has(Feature::Gfx12) { 64 } else { 32 };
        if argument.second != slot.second || argument.listed != slot.listed && (argument.listed || !is_first_listed()) {
            return Err(Cause::OperandCount);
        }
        let is_short = matches!(self.form.encoding, Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc);
        // An integer for a double may be only its high half, so it takes a form that has the bits.
        let is_number =
            matches!((argument.value, slot.value_type.bits()), (Given::Integer(_), ..64) | (Given::Float(_), _));
        if is_short && is_number && slot.neg == 0 && slot.value_type.is_float() && !argument.sign_extend {
            return Ok(true);
        }
        let wanted = [
            (argument.negate, slot.neg, "neg"),
            (argument.absolute, slot.abs, "abs"),
            (argument.sign_extend, slot.sext, "sext"),
        ];
        for (_, bit, name) in wanted.into_iter().filter(|(is_written, ..)| *is_written) {
            if bit == 0 {
                return Err(Cause::SourceModifier(name));
            }
            self.draft.write_bit(bit, true)?;
        }
        Ok(false)
    }

    #[inline(always)]
    fn check_count(&mut self, slot: &Slot, count: u8) -> Result<(), Cause> {
        let usual = slot.count[usize::from(self.is_wave64)];
        if count == usual {
            return Ok(());
        }
        cold_path();
        if slot.width != Width::Fixed {
            return Ok(());
        }
        // With both wave sizes on, an operand's width decides.
        self.draft.instruction.target.wave32 = false;
        if self.target.wave64 && count == slot.count[1] { Ok(()) } else { Err(Cause::Width(usual)) }
    }

    #[inline(always)]
    fn use_bus(&mut self, slot: &Slot, register: Register) {
        if slot.access == Access::Read {
            self.bus.read(self.form, slot, register);
        }
    }

    #[inline(always)]
    fn register(&mut self, slot: &Slot, register: &Register) -> Result<(), Cause> {
        if register.first > u8::MAX.into() {
            return Err(Cause::NoSuchRegister);
        }
        if register.file == RegisterFile::Scalar {
            return self.scalar_register(slot, register);
        }
        let mut code = register.code();
        slot.classes.meets(Classes::of(code)).ok_or(Cause::Class)?;
        self.check_count(slot, register.count)?;
        self.registers.has(code, register.count).ok_or(Cause::NoSuchRegister)?;
        // A product, as a branch on the number being odd could not be predicted.
        if register.first as u8 % 2 * register.count >= slot.aligned_from {
            return Err(Cause::Alignment(2));
        }
        if slot.half != 0 || register.half.is_some() {
            cold_path();
            code |= self.half(slot, *register)?;
        }
        if let Off::Bit(enable) = slot.off {
            cold_path();
            self.draft.write_bit(enable, true)?;
        }
        self.draft.write(&slot.field, code.into())
    }

    /// Returns the bit to add to the register's code, where its half lies there.
    #[inline(never)]
    fn half(&mut self, slot: &Slot, register: Register) -> Result<u16, Cause> {
        // LLVM takes halves here whatever its attributes say.
        let is_short_compare = self.form.encoding == Encoding::Vopc && self.form.words == 1;
        let is_high = register.half == Some(Half::High);
        self.halves_written |= 1 << u8::from(register.half.is_some());
        match register.half {
            Some(_) if slot.half == 0 || self.target.halves == Halves::Plain && !is_short_compare => {
                Err(Cause::TakesNoHalf)
            }
            _ if self.halves_written == 3 && self.target.halves != Halves::Either => Err(Cause::NeedsHalf),
            _ if slot.half_in_code && register.first > 127 => Err(Cause::HighRegister),
            _ if slot.half_in_code => Ok(u16::from(is_high) << 7),
            Some(_) => self.draft.write_bit(slot.half, is_high).map(|()| 0),
            None => Ok(0),
        }
    }

    #[inline(always)]
    fn scalar_register(&mut self, slot: &Slot, register: &Register) -> Result<(), Cause> {
        let numbers = Classes::CONSTANT.0 | Classes::LITERAL.0 | Classes::LITERAL64.0;
        slot.classes.meets(Classes(Classes::of(register.first).0 & !numbers)).ok_or(Cause::Class)?;
        if register.half.is_some() {
            return Err(Cause::TakesNoHalf);
        }
        if register.count != 0 {
            self.check_count(slot, register.count)?;
        } else if slot.count[0] > 2 && register.first != code::NULL {
            return Err(Cause::Class);
        }
        if register.first & (scalar_alignment(register.count) - 1) != 0 {
            return Err(Cause::Alignment(scalar_alignment(register.count) as u8));
        }
        self.registers.has(register.first, register.count).ok_or(Cause::NoSuchRegister)?;
        self.use_bus(slot, *register);
        if let Off::VccBit(bit) = slot.off {
            cold_path();
            if register.first == code::VCC {
                return Ok(());
            }
            self.draft.write_bit(bit, true)?;
        }
        self.code(slot, register.first)
    }

    /// Stores a code that is no vector register.
    #[inline(always)]
    fn code(&mut self, slot: &Slot, code: u16) -> Result<(), Cause> {
        self.draft.write_covered(&slot.field, u32::from(slot.swap(code) | slot.field.xor & 0x200), WITHOUT_FILE)
    }

    fn off(&mut self, slot: &Slot) -> Result<(), Cause> {
        match slot.off {
            Off::Never | Off::VccBit(_) => Err(Cause::Class),
            Off::Width => Ok(()),
            Off::Code(code) => self.code(slot, code.into()),
            Off::Bit(enable) => self.draft.write_bit(enable, false),
        }
    }

    #[inline]
    fn constant(&mut self, slot: &Slot, argument: &Argument, fold_sign: bool) -> Result<(), Cause> {
        if slot.kind == Kind::Value && !slot.classes.meets(Classes(Classes::CONSTANT.0 | Classes::LITERAL.0)) {
            return Err(Cause::Class);
        }
        let value_type = slot.value_type;
        let mut bits = match argument.value {
            Given::Float(value) => float_bits(value_type, value)?,
            Given::Integer(value) if value_type == ValueType::F64 => self.double_bits(slot, value, argument.forced),
            Given::Integer(value) => integer_bits(value_type, value)?,
            _ => return Err(Cause::Class),
        };
        if fold_sign {
            let sign = 1 << (value_type.bits() - 1);
            bits = (if argument.absolute { bits & !sign } else { bits }) ^ if argument.negate { sign } else { 0 };
        }
        let may_inline = slot.classes.meets(Classes::CONSTANT) && argument.forced.is_none();
        match inline_code(self.target.processor, value_type, bits).filter(|_| may_inline) {
            Some(code) => self.code(slot, code),
            None if matches!(
                (argument.value, value_type),
                (Given::Float(_), ValueType::B16 | ValueType::PkB16 | ValueType::B64)
            ) =>
            {
                Err(Cause::FloatAsInteger)
            }
            None => self.literal(slot, bits, argument),
        }
    }

    /// An integer of 32 bits is the high half of a double, unless it is an inline constant.
    fn double_bits(&self, slot: &Slot, value: i64, forced: Option<Forced>) -> u64 {
        let is_inline = (-16..=64).contains(&value) && forced.is_none() && slot.kind == Kind::Value;
        let is_whole = is_inline || forced == Some(Forced::Literal64) || !fits(value, 32);
        if is_whole { value as u64 } else { (value as u64) << 32 }
    }

    fn literal(&mut self, slot: &Slot, bits: u64, argument: &Argument) -> Result<(), Cause> {
        let has_wide = slot.classes.meets(Classes::LITERAL64);
        // On gfx125x LLVM widens `lit`: for a double in the wrong half, and in formats that have no room for it.
        let widens_wrongly = slot.value_type == ValueType::F64 || slot.value_type == ValueType::B64 && !has_wide;
        if argument.forced == Some(Forced::Literal) && widens_wrongly && self.target.has(Feature::Gfx125) {
            return Err(Cause::LiteralSize);
        }
        let (short, is_exact) = match slot.value_type {
            ValueType::F64 => ((bits >> 32) as u32, bits as u32 == 0),
            ValueType::B64 => (bits as u32, fits(bits as i64, 32) && (bits as i64 >= 0 || slot.range == Range::Signed)),
            _ => (bits as u32, true),
        };
        // A double operand shares the 64-bit constant of its instruction.
        let must_be_wide = slot.value_type == ValueType::F64 && self.has_wide_constant();
        let is_wide = must_be_wide
            || match argument.forced {
                Some(Forced::Literal64) => true,
                Some(_) if !is_exact => false,
                Some(forced) => forced == Forced::Literal && has_wide && slot.value_type == ValueType::B64,
                None => has_wide && (!is_exact || slot.value_type == ValueType::B64 && bits > i32::MAX as u64),
            };
        match argument.value {
            _ if is_wide || is_exact => {}
            Given::Float(_) => return Err(Cause::InexactDouble),
            Given::Integer(value) if fits(value, 32) => return Err(Cause::ZeroExtended),
            _ => return Err(Cause::Range(i32::MIN.into(), u32::MAX.into())),
        }
        self.spelling().forced = self.spelling().forced.or(argument.forced);
        self.spelling().is_negative |= (bits as i64) < 0;
        if self.literal_is_deferred {
            return Err(Cause::SecondLiteral);
        }
        self.reserve_literal(slot, is_wide)?;
        let words = if is_wide { &[bits as u32, (bits >> 32) as u32][..] } else { &[short] };
        let mut places = words.iter().zip(self.form.words..);
        places.try_for_each(|(&word, index)| self.draft.write_word(index, word)).map_err(|_| Cause::SecondLiteral)
    }

    fn has_wide_constant(&self) -> bool {
        self.id.slots().any(|slot| slot.kind == Kind::Literal && slot.value_type.bits() == 64)
    }

    fn deferred(&mut self, slot: &Slot, forced: Option<Forced>) -> Result<(), Cause> {
        // Later only the literal's size is checked, not what a 16-bit operand or a double would make of it.
        let is_short_double = slot.value_type == ValueType::F64 && !self.target.has(Feature::Gfx125);
        if slot.value_type.bits() == 16 || is_short_double {
            return Err(Cause::Deferred);
        }
        if self.literal_words != 0 {
            return Err(Cause::SecondLiteral);
        }
        self.literal_is_deferred = true;
        let prefers_wide = slot.classes.meets(Classes::LITERAL64) && forced != Some(Forced::Literal32);
        self.reserve_literal(slot, prefers_wide || forced == Some(Forced::Literal64) || self.has_wide_constant())
    }

    fn reserve_literal(&mut self, slot: &Slot, is_wide: bool) -> Result<(), Cause> {
        let (class, code) =
            if is_wide { (Classes::LITERAL64, code::LITERAL64) } else { (Classes::LITERAL, code::LITERAL) };
        match slot.kind {
            Kind::Literal if is_wide == (slot.value_type.bits() == 64) => {}
            _ if slot.classes.meets(class) => self.code(slot, code)?,
            _ => return Err(Cause::NoLiteral),
        }
        let words = 1 + u8::from(is_wide);
        if ![0, words].contains(&self.literal_words) {
            return Err(Cause::SecondLiteral);
        }
        self.literal_words = words;
        self.bus.read_literal(slot);
        Ok(())
    }
}
