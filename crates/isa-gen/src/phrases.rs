//! Spells the text of every value of a short field, so that printing it is a copy.

use crate::Description;
use crate::emit::table;
use crate::pool::Pool;
use crate::registers::{Spelled, constant};
use gfxasm_form::{Caveats, Classes, Field, Letters, ModifierSlot, Piece, Style, code, phrase};
use std::collections::HashMap;

pub const LANES_IN_A_PHRASE: u8 = 3;
pub const LONGEST_FLAG: usize = 16;
/// An operand's table holds the lower half of all codes, or the upper.
const CODES: u16 = 0x200;

/// All that the phrases of a table depend on, but for the target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    Empty,
    Unfit,
    Literal,
    /// The operand codes from `first`.
    Operand {
        first: u16,
        counts: [u8; 2],
        swaps_null: bool,
        has_half: bool,
    },
    /// Without its place.
    Modifier(ModifierSlot),
    /// A third of a list of lanes.
    Lanes {
        id: u8,
        part: u8,
    },
}

impl Subject {
    pub fn of_modifier(slot: &ModifierSlot) -> Self {
        let field = Field { covered: Piece::new(0, slot.field.width() as u8, 0).mask, ..Field::default() };
        Self::Modifier(ModifierSlot { field, required: false, with_halves: false, ..*slot })
    }
}

/// The phrases of all targets.
struct Phrases<'a> {
    description: &'a Description<'a>,
    registers: &'a Spelled<'a>,
    blocks: Pool<[u8; 1 << phrase::MODIFIER_SCALE]>,
    /// Where each table starts, by its subject and model.
    starts: HashMap<(Subject, usize), u32>,
}

/// Gives the phrases, and for each model, wave size and way to write halves, where each subject's start.
pub fn source(description: &Description<'_>, registers: &Spelled<'_>, subjects: &[Subject]) -> String {
    let mut phrases = Phrases { description, registers, blocks: Pool::default(), starts: HashMap::new() };
    let mut books = Vec::new();
    for model in 0..registers.directories.len() {
        for (wave, shows_halves) in [(0, false), (0, true), (1, false), (1, true)] {
            let mut book = Vec::from_iter(subjects.iter().map(|&it| phrases.start(it, model, wave, shows_halves)));
            book.resize(1 << u8::BITS, 0);
            books.push(book);
        }
    }
    let bytes = [phrases.blocks.entries.as_flattened(), &[b' '; 1 << phrase::MODIFIER_SCALE]].concat();
    table("PHRASEBOOKS", "[u32; 256]", &books)
        + &format!("pub(crate) static PHRASES: Aligned<{}> = Aligned(*b\"{}\");\n", bytes.len(), bytes.escape_ascii())
}

impl Phrases<'_> {
    fn start(&mut self, mut subject: Subject, model: usize, wave: usize, shows_halves: bool) -> u32 {
        let mut skipped = 0;
        if let Subject::Operand { first, counts, has_half, .. } = &mut subject {
            skipped = *first % CODES;
            (*first, *counts, *has_half) = (*first - skipped, [counts[wave]; 2], *has_half && shows_halves);
        }
        let model = match subject {
            Subject::Operand { .. } => model,
            Subject::Modifier(slot) if matches!(slot.style, Style::Named | Style::NamedOrNumber | Style::Choice) => {
                model
            }
            _ => 0,
        };
        let start = self.starts.get(&(subject, model)).copied().unwrap_or_else(|| {
            let mut bytes = self.spell(subject, model);
            bytes.resize(bytes.len().next_multiple_of(1 << phrase::MODIFIER_SCALE), b' ');
            self.blocks.add(bytes.as_chunks().0).start << phrase::MODIFIER_SCALE
        });
        self.starts.insert((subject, model), start);
        start + (u32::from(skipped) << phrase::OPERAND_SCALE)
    }

    fn spell(&self, subject: Subject, model: usize) -> Vec<u8> {
        match subject {
            Subject::Empty => padded(0, "", phrase::OPERAND_SCALE),
            Subject::Unfit => short(None),
            Subject::Literal => padded(phrase::LITERAL, "", phrase::OPERAND_SCALE),
            Subject::Operand { first, counts: [count, _], swaps_null, has_half } => {
                let spell = |value: u16| match value {
                    code::LITERAL => padded(phrase::LITERAL, "", phrase::OPERAND_SCALE),
                    code::M0 | code::NULL => short(self.operand(model, value ^ u16::from(swaps_null), count)),
                    _ if Caveats::of_run(count).contain(value.into()) || has_half && value >= code::VGPR => short(None),
                    _ => short(self.operand(model, value, count)),
                };
                (first..first + CODES).flat_map(spell).collect()
            }
            Subject::Modifier(slot) => {
                let texts = Vec::from_iter((0..=slot.field.covered).map(|value| self.modifier(&slot, value, model)));
                // All alike, so that the processor can predict it.
                let long = if texts.iter().any(|text| text.len() > phrase::SHORT) { phrase::LONG } else { 0 };
                // The name of this hint depends on the scope.
                let is_dependent = |value: u32| self.modifier_name(slot.id) == "th" && value == 3;
                let spell = |(text, value): (&String, u32)| {
                    let mark = if text.len() > phrase::COPIED || is_dependent(value) { phrase::UNFIT } else { long };
                    padded(text.len() as u8 + mark, text, phrase::MODIFIER_SCALE)
                };
                texts.iter().zip(0..).flat_map(spell).collect()
            }
            Subject::Lanes { id, part } => {
                let (open, count, close) = match part {
                    0 => (format!(" {}:[", self.modifier_name(id)), LANES_IN_A_PHRASE, ","),
                    1 => (String::new(), LANES_IN_A_PHRASE, ","),
                    _ => (String::new(), 8 - 2 * LANES_IN_A_PHRASE, "]"),
                };
                let spell = |value| short(Some(format!("{open}{}{close}", elements(value, 3, count))));
                (0..1 << (3 * count)).flat_map(spell).collect()
            }
        }
    }

    /// With its separator. Two codes are left out, as their text depends on the operand's type.
    fn operand(&self, model: usize, code: u16, count: u8) -> Option<String> {
        let text = match self.registers.name(model, code, count) {
            _ if [code::LITERAL64, code::INVERSE_TAU].contains(&code) => return None,
            "" if Classes::of(code) == Classes::CONSTANT => constant(code),
            "" => return None,
            name => name.to_owned(),
        };
        Some(text + Letters::SEPARATOR)
    }

    fn modifier_name(&self, id: u8) -> &str {
        self.description.modifiers.by_name.keys().nth(id.into()).map_or("", String::as_str)
    }

    /// With the blank before it.
    fn modifier(&self, slot: &ModifierSlot, value: u32, model: usize) -> String {
        if !slot.always && value == slot.default.into() {
            return String::new();
        }
        let (name, table) = (self.modifier_name(slot.id), &self.description.tables[usize::from(slot.table)]);
        let word = || {
            let names = self.description.names.iter().filter(|it| it.models >> model & 1 != 0 && !it.alias);
            names.filter(|it| it.table == *table).find(|it| value.wrapping_sub(it.value) < it.count.max(1).into())
        };
        match slot.style {
            Style::Flag if name.len() >= LONGEST_FLAG => panic!("{name} is too long for a flag"),
            Style::Flag => format!(" {name}"),
            Style::List => format!(" {name}:[{}]", elements(value, 1, slot.length)),
            Style::Choice if let Some(word) = word() => match (&word.text[..], word.count) {
                (text, 0) => format!(" {text}"),
                (text @ "quad_perm", _) => format!(" {text}:[{}]", elements(value, 2, 4)),
                (text, _) => format!(" {text}:{}", u32::from(word.first) + value - word.value),
            },
            Style::Named | Style::NamedOrNumber if let Some(word) = word() => format!(" {name}:{}", word.text),
            Style::Named | Style::NamedOrNumber | Style::Hex => format!(" {name}:{value:#x}"),
            Style::Small if value > 10 => format!(" {name}:{value:#x}"),
            _ => format!(" {name}:{value}"),
        }
    }
}

/// `a,b,c` for runs of `width` bits in `value`, the lowest first.
fn elements(value: u32, width: u8, count: u8) -> String {
    Vec::from_iter((0..count.max(1)).map(|at| (value >> (at * width) & ((1 << width) - 1)).to_string())).join(",")
}

/// The phrase of an operand, which is unfit if it has no text or a long one.
fn short(text: Option<String>) -> Vec<u8> {
    match text.filter(|text| text.len() <= phrase::SHORT) {
        Some(text) => padded(text.len() as u8, &text, phrase::OPERAND_SCALE),
        None => padded(phrase::UNFIT, "", phrase::OPERAND_SCALE),
    }
}

fn padded(length: u8, text: &str, scale: u8) -> Vec<u8> {
    assert!(text.len() < 1 << scale, "'{text}' is too long for a phrase");
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((1 << scale) - 1, b' ');
    bytes.insert(phrase::SHORT, length);
    bytes
}
