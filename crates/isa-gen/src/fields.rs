//! What the fields of a form say together, so that decoding need not walk its slots.

use crate::recipe::Built;
use gfxasm_form::{Classes, Fields, Kind, Sources};

/// Adds a source field. If one form takes it for eight bits, a ninth cannot make it a VGPR.
pub fn add_sources(sources: &mut Sources, more: Sources) {
    let short = sources.all & !sources.long | more.all & !more.long;
    sources.all |= more.all;
    sources.long = sources.all & !short;
}

pub fn of(built: &Built) -> Fields {
    let mut fields = Fields::default();
    for slot in &built.slots {
        let first = slot.field.pieces[0];
        if slot.kind == Kind::Literal {
            fields.constant_words = fields.constant_words.max(slot.value_type.bits().div_ceil(32) as u8);
        } else if slot.classes.meets(Classes::LITERAL) {
            let is_plain = first.to == 0 && slot.field.xor & 0x1ff == 0 && (8..=9).contains(&first.width);
            assert!(is_plain && first.at < 56, "{} has no plain field for its literal", built.spelling);
            let all = 0x80 << first.at;
            add_sources(&mut fields.literals, Sources { all, long: if first.width == 9 { all } else { 0 } });
            fields.wide_literals |= if slot.classes.meets(Classes::LITERAL64) { all } else { 0 };
        }
    }
    let all = built.slots.iter().map(|slot| &slot.field).chain(built.modifiers.iter().map(|slot| &slot.field));
    let mut seen = built.form.mask | u128::from(built.form.reserved);
    fields.shared = seen;
    for bit in all.flat_map(|field| field.positions()).map(|at| 1u128.unbounded_shl(at.into())) {
        (seen, fields.shared) = (seen | bit, fields.shared | seen & bit);
    }
    fields
}
