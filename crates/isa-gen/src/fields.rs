//! What the fields of a form say together, so that decoding need not walk its slots.

use crate::recipe::Built;
use gfxasm_form::{Classes, CodeTest, Kind, Sources, code};

/// Adds a source field. If one form takes it for eight bits, a ninth cannot make it a VGPR.
pub fn add_sources(sources: &mut Sources, more: Sources) {
    let short = sources.all & !sources.long | more.all & !more.long;
    sources.all |= more.all;
    sources.long = sources.all & !short;
}

/// The sources that take a literal of a class.
pub fn literal_sources(built: &Built, class: Classes) -> Sources {
    let mut sources = Sources::default();
    let slots = built.slots.iter().filter(|slot| slot.kind != Kind::Literal && slot.classes.meets(Classes::LITERAL));
    for slot in slots.filter(|slot| slot.classes.meets(class)) {
        let first = slot.field.pieces[0];
        let is_plain = first.to == 0 && slot.field.xor & 0x1ff == 0 && (8..=9).contains(&first.width);
        assert!(is_plain && first.at < 55, "{} has no plain field for its literal", built.spelling);
        let all = 0x80 << first.at;
        add_sources(&mut sources, Sources { all, long: if first.width == 9 { all } else { 0 } });
    }
    sources
}

/// The words of an operand that is always a literal.
pub fn constant_words(built: &Built) -> u8 {
    let constants = built.slots.iter().filter(|slot| slot.kind == Kind::Literal);
    constants.map(|slot| slot.value_type.bits().div_ceil(32) as u8).max().unwrap_or(0)
}

/// What asks for a literal of one word, or of two.
pub fn literal_test(built: &Built, words: u8) -> CodeTest {
    let (class, code) =
        if words == 1 { (Classes::LITERAL, code::LITERAL) } else { (Classes::LITERAL64, code::LITERAL64) };
    if constant_words(built) == words { CodeTest::ALWAYS } else { CodeTest::new(literal_sources(built, class), code) }
}

/// The bits that are fixed, reserved or in several fields.
pub fn shared_bits(built: &Built) -> u128 {
    let all = built.slots.iter().map(|slot| &slot.field).chain(built.modifiers.iter().map(|slot| &slot.field));
    let mut seen = built.form.mask | u128::from(built.form.reserved);
    let mut shared = seen;
    for bit in all.flat_map(|field| field.positions()).map(|at| 1u128.unbounded_shl(at.into())) {
        (seen, shared) = (seen | bit, shared | seen & bit);
    }
    shared
}
