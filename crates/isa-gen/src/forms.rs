//! Writes the records of the forms, and all that they refer to.

use crate::emit::table;
use crate::operand::summarised;
use crate::pool::Pool;
use crate::steps::{Planner, head, is_grouped};
use crate::tables::Tables;
use crate::words::Numbers;
use gfxasm_form::{CodeTest, Form, Frame, ModifierSlot, Outline, Pattern, Rule, Slot, phrase};
use std::fmt;

pub fn source(tables: &Tables, numbers: &Numbers<'_>, modifier_count: usize, planner: &mut Planner<'_>) -> String {
    let (mut slots, mut modifiers) = (Pool::<Slot>::default(), Pool::<ModifierSlot>::default());
    let mut lists = Pool::<u16>::default();
    let (mut forms, mut shared_bits) = (Vec::new(), Pool::default());
    let (mut outlines, mut frames, mut steps) = (Vec::new(), Pool::default(), Pool::default());
    let mut places = Pool::default();
    let mut patterns = Pool::default();
    for (built, &models) in tables.forms.entries.iter().zip(&tables.models) {
        let unwritten = gfxasm_form::Bits::from_low(built.form.value);
        let is_default = |slot: &ModifierSlot| slot.range.read(&slot.field, &unwritten) == slot.default.into();
        let defaults_hold =
            built.form.required != 0 || built.modifiers.iter().all(|slot| slot.always || is_default(slot));
        assert!(defaults_hold, "the bits of {} lack a modifier's default", built.spelling);
        let of_sources = built.slots.iter().flat_map(|slot| [slot.neg, slot.abs, slot.sext]).filter(|&at| at != 0);
        assert!(of_sources.clone().all(|at| at < 64), "{} has neg, abs or sext too far on", built.spelling);
        let positions = built.modifiers.iter().flat_map(|slot| slot.field.positions()).chain(of_sources);
        let own_slots = Vec::from_iter(built.slots.iter().map(|slot| slots.number(&summarised(slot))));
        let own_modifiers = Vec::from_iter(built.modifiers.iter().map(|slot| modifiers.number(slot)));
        let Form { value, mask, reserved, words, .. } = built.form;
        let [literal, wide_literal] = [1, 2].map(|words| crate::fields::literal_test(built, words));
        let frame = Frame {
            needs_wave32: built.form.has(Rule::Wave32),
            literal,
            takes_wide: wide_literal != CodeTest::default(),
            wide_literal,
        };
        let own_steps = steps.add(&planner.plan(built, models, &own_slots, &own_modifiers));
        let head = head(built);
        let form = Form {
            rules: built.form.rules | u32::from(is_grouped(built) || !built.second.is_empty()) << Rule::Grouped as u32,
            modifier_bits: positions.fold(0, |bits, at| bits | 1 << at),
            slots: lists.add(&own_slots),
            modifiers: lists.add(&own_modifiers),
            places: places.number(&modifier_places(&built.modifiers, &own_modifiers, modifier_count)),
            fields: shared_bits.number(&crate::fields::shared_bits(built)),
            name: numbers[&built.name[..]],
            spelling: numbers[&built.spelling[..]],
            second: numbers[&built.second[..]],
            ..built.form
        };
        let (number, high_value) = (forms.len() as u16, value >> 64 << 64);
        let pattern = Form { value: high_value, effects: 0, name: 0, spelling: 0, second: 0, ..form };
        outlines.push(Outline {
            head: std::array::from_fn(|at| head.as_bytes().get(at).copied().unwrap_or(b' ')),
            value: value as u64,
            mask: mask as u64 | reserved,
            length: 4 * words,
            steps: own_steps.start.try_into().expect("the steps have outgrown their 16-bit indexes"),
            form: number,
            pattern: patterns.number(&Pattern(pattern)),
            second: form.second,
            step_count: own_steps.length as u8,
            head_length: head.len().min(phrase::LONGEST_HEAD) as u8,
            frame: frames.number(&frame),
        });
        forms.push(form);
    }
    table("FORMS", "Form", &forms)
        + &format!("/// How many forms there are.\npub const FORM_COUNT: usize = {};\n", forms.len())
        + &table("OUTLINES", "Outline", &Vec::from_iter(outlines.iter().map(Literal)))
        + &table("PATTERNS", "Pattern", &patterns.entries)
        + &table("PARTS", "Part", &planner.parts.entries)
        + &table("FRAMES", "Frame", &frames.entries)
        + &table("STEPS", "Step", &planner.steps.entries)
        + &table("STEP_LISTS", "u16", &steps.entries)
        + &table("SHARED_BITS", "u128", &shared_bits.entries)
        + &table("SLOTS", "Slot", &slots.entries)
        + &table("MODIFIER_SLOTS", "ModifierSlot", &modifiers.entries)
        + &table("MODIFIER_PLACES", "[[u8; 2]; crate::Modifier::ALL.len()]", &places.entries)
        + &table("SLOT_LISTS", "u16", &lists.entries)
}

/// For each modifier, its place among those of a form and the number of its slot, or else a number that no slot has.
fn modifier_places(own: &[ModifierSlot], numbers: &[u16], count: usize) -> Vec<[u8; 2]> {
    const ABSENT: [u8; 2] = [u8::MAX; 2];
    let mut places = vec![ABSENT; count];
    for ((slot, &number), place) in own.iter().zip(numbers).zip(0..) {
        assert!(number < u8::MAX.into(), "the modifier slots have outgrown their 8-bit numbers");
        let earlier = std::mem::replace(&mut places[usize::from(slot.id)], [place, number as u8]);
        assert_eq!(earlier, ABSENT, "a form has modifier {} twice", slot.id);
    }
    places
}

/// Shows the head as a string, which compiles many times faster than a list of bytes.
struct Literal<'a>(&'a Outline);

impl fmt::Debug for Literal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Outline { head, value, mask, length, steps, form, pattern, second, step_count, head_length, frame } =
            self.0;
        write!(
            f,
            "Outline {{ head: *b\"{}\", value: {value}, mask: {mask}, length: {length}, steps: {steps}, form: {form}, ",
            head.escape_ascii()
        )?;
        write!(
            f,
            "pattern: {pattern}, second: {second}, step_count: {step_count}, head_length: {head_length}, frame: {frame} }}"
        )
    }
}
