//! Makes a pattern of a line that the parser has read.

use super::meaning::Meaning;
use super::patterns::{Hole, MOST_TOKENS, Pattern};
use super::split::{Token, Tokens};
use super::{FOREVER, Tables};
use crate::parse::{Parser, is_numbered, raise_end};
use arrayvec::ArrayVec;
use gfxasm_isa::{Argument, FreeBits, Given, Instruction, IntegerClass, Kind, ModifierValue, Slot};
use std::ops::Range;

/// A token that is a whole operand or modifier, with a number.
type Numbered = (Meaning, FreeBits);

impl Tables {
    /// `offset` is where the tokens' text starts in the parser's. Gives up on a line that no pattern can stand for.
    #[inline(never)]
    pub(super) fn learn(
        &mut self,
        tokens: (Token<'_>, Tokens<'_>),
        offset: usize,
        parser: &Parser<'_, '_>,
        instruction: &Instruction,
        epoch: u32,
    ) -> Option<()> {
        let slots: ArrayVec<&Slot, 32> = instruction.id().written_slots(parser.operands.len()).collect();
        let (mut holes, mut in_holes, mut expressions_in_holes, mut is_usable) =
            (ArrayVec::<_, MOST_TOKENS>::new(), 0u32, 0, true);
        self.line.read(tokens, |token, start| {
            let (text, start) = (token.text(), offset + start);
            let span = start..start + text.trim_suffix(b",").len();
            let operand = parser.operand_spans.iter().position(|own| parser.spans(own, &span));
            let numbered = match operand {
                Some(index) => numbered_operand(text, &parser.operands[index], slots.get(index)?, instruction),
                None => numbered_modifier(text, parser, &span, instruction),
            };
            let expressions = parser.expressions.iter().filter(|start| span.contains(start)).count();
            let until = if expressions == 0 { FOREVER } else { epoch };
            let example = self.lexicon.learn(token, numbered.map(|(meaning, _)| (meaning, until)));
            if numbered.is_some() {
                in_holes |= operand.map_or(0, |index| 1 << index);
                expressions_in_holes += expressions;
            }
            // Where a token is only a part of something, another spelling of its number might mean something else.
            is_usable &= numbered.is_some() || example.is_unique();
            let free = numbered.map(|(_, free)| free).unwrap_or_default();
            holes.try_push(Hole { example, free, registers: example.registers() }).ok().map(|()| example)
        })?;
        let mut ends = [0; 4];
        for (_, argument) in parser.operands.iter().enumerate().filter(|(index, _)| in_holes >> index & 1 == 0) {
            raise_end(&mut ends, parser.target, argument);
        }
        let until = if expressions_in_holes == parser.expressions.len() { FOREVER } else { epoch };
        let (mnemonic, has_register_rules) = (self.line.mnemonic, instruction.has_register_rules());
        let (count, holes) = (holes.len() as u8, std::array::from_fn(|at| holes.get(at).copied().unwrap_or_default()));
        let pattern =
            Pattern { hash: 0, mnemonic, example: *instruction, until, has_register_rules, ends, count, holes };
        is_usable.then(|| self.patterns.insert(&self.line, pattern))
    }
}

fn numbered_operand(text: &[u8], argument: &Argument, slot: &Slot, instruction: &Instruction) -> Option<Numbered> {
    let target = instruction.target();
    let meaning = match argument.value {
        _ if slot.kind >= Kind::Label => return None,
        Given::Register(register) if is_numbered(target, register) => Meaning::register(text, register, argument),
        Given::Integer(value) if text[0].is_ascii_digit() => {
            Meaning::integer(text, IntegerClass::of(target.processor, value)?, value as u32)
        }
        _ => return None,
    };
    Some((meaning, instruction.free_bits(slot)))
}

fn numbered_modifier(
    text: &[u8],
    parser: &Parser<'_, '_>,
    span: &Range<usize>,
    instruction: &Instruction,
) -> Option<Numbered> {
    let index = parser.modifier_spans.iter().position(|own| parser.spans(own, span))?;
    let (modifier, ModifierValue::Number(number)) = parser.modifiers[index] else { return None };
    // Only one instruction reads `offset:swizzle(...)`.
    let number = u32::try_from(number).ok().filter(|_| modifier.is_offset() && !text.starts_with(b"offset:swizzle"))?;
    Some((Meaning::modifier(text, modifier, number), instruction.free_modifier_bits(modifier)))
}
