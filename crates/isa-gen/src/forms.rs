//! Writes the records of the forms, and all that they refer to.

use crate::emit::table;
use crate::operand::summarised;
use crate::phrases::Subject;
use crate::pool::Pool;
use crate::steps::{Planner, is_grouped};
use crate::tables::Tables;
use crate::words::{Alphabet, Numbers};
use gfxasm_form::{Form, Frame, ModifierSlot, Outline, Rule, Slot, Step, phrase};

pub fn source(tables: &Tables, numbers: &Numbers<'_>, alphabet: &mut Alphabet, planner: &mut Planner) -> String {
    let (mut slots, mut modifiers) = (Pool::<Slot>::default(), Pool::<ModifierSlot>::default());
    let mut lists = Pool::<u16>::default();
    let (mut forms, mut shared_bits) = (Vec::new(), Pool::default());
    let (mut outlines, mut frames, mut steps) = (Vec::new(), Pool::default(), Pool::default());
    for built in &tables.forms.entries {
        let unwritten = gfxasm_form::Bits::from_low(built.form.value);
        let is_default = |slot: &ModifierSlot| slot.range.read(&slot.field, &unwritten) == slot.default.into();
        let defaults_hold =
            built.form.required != 0 || built.modifiers.iter().all(|slot| slot.always || is_default(slot));
        assert!(defaults_hold, "the bits of {} lack a modifier's default", built.spelling);
        let of_sources = built.slots.iter().flat_map(|slot| [slot.neg, slot.abs, slot.sext]).filter(|&at| at != 0);
        let positions = built.modifiers.iter().flat_map(|slot| slot.field.positions()).chain(of_sources);
        let own_slots = Vec::from_iter(built.slots.iter().map(|slot| slots.number(&summarised(slot))));
        let own_modifiers = Vec::from_iter(built.modifiers.iter().map(|slot| modifiers.number(slot)));
        let Form { value, mask, reserved, words, .. } = built.form;
        let frame = Frame {
            mask: [mask as u64, (mask >> 64) as u64],
            high_value: ((value & mask) >> 64) as u64,
            reserved,
            steps: steps.add(&planner.steps(built, &own_slots, &own_modifiers)),
            words,
            needs_wave32: built.form.has(Rule::Wave32),
            literals: crate::fields::literals(built),
        };
        let head = alphabet.add(&(built.spelling.clone() + if built.slots.is_empty() { "" } else { " " }));
        assert!(head.count() <= phrase::LONGEST_HEAD, "{} is too long a mnemonic", built.spelling);
        outlines.push(Outline { value: value as u64, head, frame: frames.number(&frame) });
        forms.push(Form {
            rules: built.form.rules | u32::from(is_grouped(built) || !built.second.is_empty()) << Rule::Grouped as u32,
            modifier_bits: positions.fold(0, |bits, at| bits | 1 << at),
            slots: lists.add(&own_slots),
            modifiers: lists.add(&own_modifiers),
            fields: shared_bits.number(&crate::fields::shared_bits(built)),
            name: numbers[&built.name[..]],
            spelling: numbers[&built.spelling[..]],
            second: numbers[&built.second[..]],
            ..built.form
        });
    }
    let phrases =
        |slot: &ModifierSlot| if slot.has_phrases() { planner.table(Subject::of_modifier(slot)) } else { Step::EMPTY };
    table("FORMS", "Form", &forms)
        + &format!("/// How many forms there are.\npub const FORM_COUNT: usize = {};\n", forms.len())
        + &table("OUTLINES", "Outline", &outlines)
        + &table("FRAMES", "Frame", &frames.entries)
        + &table("STEPS", "Step", &steps.entries)
        + &table("SHARED_BITS", "u128", &shared_bits.entries)
        + &table("SLOTS", "Slot", &slots.entries)
        + &table("MODIFIER_SLOTS", "ModifierSlot", &modifiers.entries)
        + &table("MODIFIER_PHRASES", "u8", &Vec::from_iter(modifiers.entries.iter().map(phrases)))
        + &table("SLOT_LISTS", "u16", &lists.entries)
}
