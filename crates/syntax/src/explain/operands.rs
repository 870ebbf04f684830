//! Operands of the wrong number, kind, width or value.

use super::describe::{alternatives, describe_slot, registers};
use super::{modifiers, not_known_yet};
use crate::parse::Parser;
use crate::{Error, print_register};
use gfxasm_isa::{
    Cause, Classes, Encoding, Feature, Given, Halves, Kind, Mismatch, Presence, Register, RegisterFile, Slot,
    ValueType, Width, code,
};
use std::collections::BTreeSet;

pub(super) fn count(parser: &Parser<'_, '_>, mismatch: Mismatch) -> Error {
    let counts = |form: gfxasm_isa::FormId| {
        form.slots().filter(|slot| slot.presence == Presence::Required).count()..=form.slots().len()
    };
    let forms = || parser.mnemonic.forms().filter(|form| form.second() == mismatch.form.second());
    let known: BTreeSet<usize> = forms().flat_map(counts).collect();
    let (name, given) = (mismatch.form.name().text(), parser.operands.len());
    let whole = parser.error(parser.mnemonic_span.start, "").span.clone();
    let most = known.last().copied().unwrap_or(0);
    if let Some(span) = parser.operand_spans.get(most).filter(|_| parser.operands[most].value == Given::Deferred) {
        let text = parser.cursor.text[span.clone()].escape_ascii().to_string();
        return modifiers::suggest(
            parser,
            &text,
            Error::new(span.clone(), "this is neither an operand nor a modifier here"),
        );
    }
    let nearest = forms().min_by_key(|form| form.slots().len().abs_diff(given)).unwrap_or(mismatch.form);
    let slots: Vec<String> = nearest.slots().map(|slot| describe_slot(parser.target, slot)).collect();
    let error = match parser.operand_spans.get(most) {
        _ if known.contains(&given) => {
            Error::new(whole, format!("the operands of {name} are not grouped as it needs them"))
        }
        extra => {
            let numbers = alternatives(known.iter().map(usize::to_string));
            Error::new(
                extra.cloned().unwrap_or(whole),
                format!("{name} takes {numbers} operand{}, not {given}", if numbers == "1" { "" } else { "s" }),
            )
        }
    };
    if slots.is_empty() { error } else { error.with_help(format!("they are: {}", slots.join("; "))) }
}

struct Failure<'a, 's, 't> {
    parser: &'a Parser<'s, 't>,
    mismatch: Mismatch,
    slot: &'static Slot,
    argument: usize,
}

pub(super) fn operand(parser: &Parser<'_, '_>, mismatch: Mismatch, argument: usize, slot: usize) -> Error {
    match mismatch.form.slots().nth(slot).filter(|_| argument < parser.operands.len()) {
        Some(slot) => Failure { parser, mismatch, slot, argument }.explain(),
        None => count(parser, mismatch),
    }
}

impl Failure<'_, '_, '_> {
    fn error(&self, message: impl Into<String>) -> Error {
        Error::new(self.parser.operand_spans[self.argument].clone(), message)
    }

    fn register(&self) -> Option<Register> {
        match self.parser.operands[self.argument].value {
            Given::Register(register) => Some(register),
            _ => None,
        }
    }

    /// Offers the written register after a change, if that leaves a register which exists.
    fn offer(&self, error: Error, change: impl Fn(Register) -> Register) -> Error {
        let exists = |register: &Register| match register.file {
            RegisterFile::Scalar => self.parser.target.processor.scalar_name(register.first, register.count).is_some(),
            _ => self.parser.target.processor.has_vector(*register),
        };
        let Some(register) = self.register().map(change).filter(exists) else { return error };
        let (mut text, argument) = (Vec::new(), self.parser.operands[self.argument]);
        print_register(self.parser.target, register, &mut text);
        let text = String::from_utf8_lossy(&text);
        let is_modified = argument.negate | argument.absolute | argument.sign_extend;
        if is_modified { error.with_help(format!("write {text}")) } else { error.with_replacement(text) }
    }

    fn explain(&self) -> Error {
        let (target, form) = (self.parser.target, self.mismatch.form);
        let (name, processor) = (form.spelling().text(), target.processor);
        let bits = self.slot.value_type.bits();
        match self.mismatch.cause {
            Cause::Width(count) => self.width(count),
            Cause::Alignment(step) => {
                let rule = if step == 2 { "an even register" } else { "a multiple of 4" };
                let error = self.error(format!("this run is not aligned: on {processor} it must start at {rule}"));
                self.offer(error, |register| Register {
                    first: register.first.next_multiple_of(step.into()),
                    ..register
                })
            }
            Cause::NoSuchRegister => self.error(format!("{processor} has no such run of registers")),
            Cause::NeedsHalf => {
                let error = self.error("this 16-bit operand needs its half, .l or .h");
                self.offer(error, |register| Register { half: Some(gfxasm_isa::Half::Low), ..register })
            }
            Cause::TakesNoHalf
                if self.slot.half != 0
                    && target.halves == Halves::Plain
                    && self.register().is_some_and(|r| r.file == RegisterFile::Vector) =>
            {
                self.error("halves of registers are off for this target").with_help("add the attribute +real-true16")
            }
            Cause::TakesNoHalf => {
                self.offer(self.error("this operand is a whole register"), |r| Register { half: None, ..r })
            }
            Cause::HighRegister => self.error(format!("{name} reaches only v0 to v127")).with_help("use the _e64 form"),
            Cause::SourceModifier("neg") if form.modifier(gfxasm_isa::Modifier::NegLo).is_some() => self
                .error(format!("{name} negates its sources with modifiers"))
                .with_help("write neg_lo:[...] and neg_hi:[...]"),
            Cause::SourceModifier(modifier) => self.error(format!("this operand of {name} does not take {modifier}")),
            Cause::Range(least, greatest) => {
                let error = self.error(format!("the number is out of range: only {least} to {greatest} fit here"));
                if self.slot.classes.meets(Classes::LITERAL64) {
                    error.with_help("lit64(...) holds 64 bits, lit(...) 32")
                } else {
                    error
                }
            }
            Cause::FloatRange => self.error(format!("this float is too large or too small for {bits} bits")),
            Cause::FloatAsInteger => self
                .error(format!(
                    "this operand is a {bits}-bit integer, and the only floats that it takes are inline constants"
                ))
                .with_help("write the bits that you mean in hex"),
            Cause::InexactDouble => self
                .error("this double is not exact in a literal, which holds only its high 32 bits")
                .with_help("load it into two registers, or write the high 32 bits in hex"),
            Cause::NoLiteral => {
                self.error(format!("this operand of {name} takes no literal of that size on {processor}")).with_help(
                    "move the value into a register; the inline constants are -16 to 64, ±0.5, ±1.0, ±2.0 and ±4.0",
                )
            }
            Cause::ZeroExtended => self
                .error("this 64-bit operand has no sign, so a negative literal would get zeros in its high 32 bits")
                .with_help("set each half of a register pair on its own, or write the low 32 bits in hex"),
            Cause::LiteralSize => self
                .error(format!("on {processor}, lit(...) is ambiguous for this 64-bit operand"))
                .with_help("write lit32(...), or lit64(...) in a 32-bit instruction"),
            Cause::SecondLiteral => self.error("an instruction has room for one literal, and this is a second one"),
            Cause::Deferred => not_known_yet(self.error("")),
            Cause::Conflict => self.error(match form.record().encoding {
                Encoding::Vopd => "one result of a dual issue must be in an even VGPR, and the other in an odd one",
                Encoding::Export => "with compr each register is written twice, as in v0, v0, v1, v1",
                _ if self.slot.classes.meets(Classes::AGPR) => {
                    "the result and the data must both be VGPRs, or both AGPRs"
                }
                _ => "this operand disagrees with op_sel, or another modifier that shares its bits",
            }),
            _ => self.class(),
        }
    }

    fn class(&self) -> Error {
        let target = self.parser.target;
        let (name, takes) = (self.mismatch.form.spelling().text(), describe_slot(target, self.slot));
        let error = self.error(format!("operand {} of {name} must be {takes}", self.argument + 1));
        match self.register() {
            Some(register) if register.file == RegisterFile::Accumulator && !target.has(Feature::Agprs) => {
                error.with_help(format!("{} has no AGPRs", target.processor))
            }
            Some(register) if register.file == RegisterFile::Scalar && self.slot.classes.meets(Classes::SGPR) => {
                let mut text = Vec::new();
                print_register(target, Register { count: register.count.max(1), ..register }, &mut text);
                error.with_help(format!("{} cannot stand here", text.escape_ascii()))
            }
            _ => error,
        }
    }

    fn width(&self, count: u8) -> Error {
        let takes = if count == 0 { "off".to_owned() } else { registers(count, "register") };
        let reason = match self.slot.width {
            _ if self.slot.value_type == ValueType::Mask => format!("in wave{}", u32::from(count) * 32),
            Width::Fixed if self.slot.count[0] != self.slot.count[1] => "for this wave size".to_owned(),
            Width::Fixed => format!("of {}", self.mismatch.form.name().text()),
            Width::Tfe => "here, where tfe adds one".to_owned(),
            Width::BufferAddress => "here, where offen and idxen each add one, and addr64 two".to_owned(),
            Width::FlatAddress if count < self.slot.count[0] => "with a base in SGPRs".to_owned(),
            Width::FlatAddress => "without a base in SGPRs".to_owned(),
            Width::ImageData => "for this dmask, d16 and tfe".to_owned(),
            Width::FormatA | Width::FormatB => "for this matrix format".to_owned(),
            _ => {
                return self
                    .error("the address has the wrong number of registers for this instruction, dim and a16")
                    .with_help(match count {
                        0 => "it has too many".to_owned(),
                        _ if self.slot.listed && self.slot.width == Width::ImagePart => {
                            "it needs more single registers".to_owned()
                        }
                        _ => format!("this part must be {takes}"),
                    });
            }
        };
        let error = self.error(format!("this operand must be {takes} {reason}"));
        let is_vcc =
            self.slot.kind == Kind::Vcc || self.register().is_some_and(|register| register.code() == code::VCC);
        match count {
            0 if self.slot.width == Width::BufferAddress => error.with_help("add offen or idxen, or write off"),
            0 => error.with_replacement("off"),
            _ if is_vcc => self.offer(error, |_| Register::new(RegisterFile::Scalar, code::VCC, count)),
            _ => self.offer(error, |register| Register { count, ..register }),
        }
    }
}
