//! The proof that no text and no bits fit two forms of one processor, unless the description ranks them.

use crate::model::Entry;
use crate::processors::Processor;
use crate::recipe::Built;
use crate::source::Error;
use gfxasm_form::{Bits, Classes, Field, Kind, ModifierSlot, Off, Rule, Slot, Width, written_slots};
use std::collections::BTreeMap;

fn refuse(a: &Entry<'_>, b: &Entry<'_>, what: &str, processor: &Processor) -> Error {
    let message = |entry: &Entry<'_>| {
        entry.line.error(format!("{}, shaped by [{}]", entry.built.spelling, entry.shapes.join(", ")))
    };
    Error(format!("on {}, two forms {what}:\n{}\n{}", processor.name, message(a), message(b)))
}

fn find_pair<'a, 'b>(
    entries: &[&'a Entry<'b>],
    clash: impl Fn(&Entry<'_>, &Entry<'_>) -> bool,
) -> Option<(&'a Entry<'b>, &'a Entry<'b>)> {
    let mut pairs = entries.iter().enumerate().flat_map(|(at, a)| entries[..at].iter().map(move |b| (*b, *a)));
    pairs.find(|(a, b)| clash(a, b))
}

pub fn check_text(entries: &[Entry<'_>], processor: &Processor) -> Result<(), Error> {
    let mut rivals: BTreeMap<_, Vec<&Entry<'_>>> = BTreeMap::new();
    for entry in entries {
        for text in &entry.texts {
            rivals.entry((text, &entry.built.second, entry.rank)).or_default().push(entry);
        }
    }
    match rivals.values().find_map(|group| find_pair(group, |a, b| share_text(&a.built, &b.built))) {
        Some((a, b)) => Err(refuse(a, b, "take the same text", processor)),
        None => Ok(()),
    }
}

/// Checks forms that the decoding tree could not tell apart, in the order in which decoding tries them.
pub fn check_bits(leaf: &[&Entry<'_>], processor: &Processor) -> Result<(), Error> {
    let clash = |earlier: &Entry<'_>, later: &Entry<'_>| {
        let (a, b) = (&earlier.built, &later.built);
        let differ = (a.form.value ^ b.form.value) & a.form.mask & b.form.mask != 0;
        let is_longer = later.is_prefix && a.form.words > b.form.words;
        let is_special = earlier.refines && a.form.mask != b.form.mask && b.form.mask & !a.form.mask == 0;
        !(differ || is_longer || is_special || refuses_fixed_code(b, a))
    };
    match find_pair(leaf, clash) {
        Some((a, b)) => Err(refuse(a, b, "match the same bits", processor)),
        None => Ok(()),
    }
}

/// Whether `special` fixes a field of `general` to codes that are no operand there, as DPP does with src0.
fn refuses_fixed_code(general: &Built, special: &Built) -> bool {
    let is_fixed = |at: u8| special.form.mask.checked_shr(at.into()).is_some_and(|mask| mask & 1 != 0);
    let bits = Bits::from_low(special.form.value);
    let mut values = general.slots.iter().filter(|slot| slot.kind == Kind::Value);
    values.any(|slot| slot.field.positions().all(is_fixed) && !slot.takes(slot.code(&bits)))
}

fn share_text(a: &Built, b: &Built) -> bool {
    let share_operands = |count| match (written(a, count), written(b, count)) {
        (Some(a), Some(b)) => a.iter().zip(b).all(|(a, b)| share_operand(a, b)),
        _ => false,
    };
    (0..=a.slots.len()).any(share_operands) && !excludes(a, b) && !excludes(b, a)
}

fn written(built: &Built, count: usize) -> Option<Vec<&Slot>> {
    let written = written_slots(built.slots.iter().map(|slot| slot.presence), count)?;
    Some(built.slots.iter().enumerate().filter(|(at, _)| written >> at & 1 != 0).map(|(_, slot)| slot).collect())
}

/// Errs towards yes: a width that depends on other fields counts as any width.
fn share_operand(a: &Slot, b: &Slot) -> bool {
    let numbers = Classes(Classes::CONSTANT.0 | Classes::LITERAL.0);
    let takes_numbers = |slot: &Slot| !matches!(slot.kind, Kind::Value | Kind::Vcc) || slot.classes.meets(numbers);
    let takes_off = |slot: &Slot| !matches!(slot.off, Off::Never | Off::VccBit(_));
    let registers = |slot: &Slot| if slot.kind == Kind::Vcc { Classes::SGPR.0 } else { slot.classes.0 & !numbers.0 };
    let shared = Classes(registers(a) & registers(b));
    let any_width = shared.meets(Classes(Classes::NULL.0 | Classes::READ_ONLY.0));
    let same_width = a.width != Width::Fixed || b.width != Width::Fixed || a.count.iter().any(|n| b.count.contains(n));
    takes_numbers(a) && takes_numbers(b) || takes_off(a) && takes_off(b) || any_width || shared.0 != 0 && same_width
}

/// Whether `a` needs a modifier, or a value of one, that `b` cannot take.
fn excludes(a: &Built, b: &Built) -> bool {
    // The bits of a modifier's value that its form fixes, and their values.
    let fixed = |built: &Built, slot: &ModifierSlot| {
        let field = Field { xor: 0, ..slot.field };
        (field.read(&Bits::from_low(built.form.mask)), field.read(&Bits::from_low(built.form.value)))
    };
    a.modifiers.iter().any(|own| match b.modifiers.iter().find(|other| other.id == own.id) {
        Some(other) => {
            let ((own_mask, own_value), (other_mask, other_value)) = (fixed(a, own), fixed(b, other));
            (own_value ^ other_value) & own_mask & other_mask != 0
        }
        None => own.required,
    })
}

/// Whether decoding should find this form.
pub fn is_listed(entry: &Entry<'_>) -> bool {
    !entry.built.form.has(Rule::Unlisted)
}
