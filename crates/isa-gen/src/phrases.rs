//! Spells the text of every value of a few bits, so that printing it is a copy.

use crate::emit::table;
use crate::pool::Pool;
use crate::registers::{Spelled, constant};
use crate::wording::{BYPASS, SYSTEM_SCOPE, Wording, elements, has_words};
use gfxasm_form::{
    Access, Bits, Caveats, Classes, Content, Field, Half, Kind, Letters, Models, ModifierSlot, Off, Piece, Presence,
    Range, Role, Slot, ValueType, Width, code, phrase,
};
use std::collections::HashMap;

pub const LANES_IN_A_PHRASE: u8 = 3;
/// An operand's page has the codes that differ in this many bits.
pub const CODE_BITS: u8 = 8;
/// Pages start at a line of the cache.
const ALIGNMENT: usize = 64;
/// Where the bits that an operand's page is spelled from have a 1. The next is 0.
const SET_BIT: u8 = 32;

/// All that some phrases depend on, but for the target.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Page {
    /// One short phrase, and what is added to its length.
    Single(String, u8),
    /// From [`Page::of_operand`].
    Operand(Slot),
    Modifiers(Modifiers),
    /// A third of a list of lanes, and the name that it starts with.
    Lanes(String, u8),
}

/// Modifiers that follow each other.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Modifiers {
    pub slots: Vec<ModifierSlot>,
    /// Where the scope is, if one of them is a cache hint.
    pub scope: Option<Field>,
    /// Their bits, but for those that choose the phrase.
    pub bits: u128,
    pub chooser: Piece,
    /// So much of the text is in earlier steps.
    pub skipped: usize,
    /// That of short phrases or of long ones.
    pub scale: u8,
}

impl Page {
    /// That of an operand with these bits and counts, and the number of its phrase there. Its slot keeps only what
    /// the text depends on, so that many share it.
    pub fn of_operand(slot: &Slot, bits: &Bits, count: [u8; 2]) -> (Self, u8) {
        let (value, state) = (slot.field.read(bits), |at: u8| SET_BIT + u8::from(!bits.bit(at)));
        let [neg, abs, sext] = [slot.neg, slot.abs, slot.sext].map(|at| SET_BIT * u8::from(at != 0 && bits.bit(at)));
        let (low, unused) = (Piece::new(0, CODE_BITS, 0), Piece::default());
        let slot = Slot {
            role: Role::Src0,
            access: Access::Read,
            kind: Kind::Value,
            value_type: ValueType::B32,
            classes: Classes(0),
            count,
            width: Width::Fixed,
            aligned_from: 0,
            range: Range::Unsigned,
            presence: Presence::Required,
            off: match slot.off {
                Off::Bit(at) => Off::Bit(state(at)),
                Off::VccBit(at) => Off::VccBit(state(at)),
                other => other,
            },
            listed: false,
            second: false,
            field: Field {
                pieces: [low, unused, unused, unused],
                count: 1,
                xor: (value & !low.mask) as u16,
                covered: low.mask,
            },
            neg,
            abs,
            sext,
            half: match slot.half {
                0 => 0,
                _ if slot.half_in_code => CODE_BITS - 1,
                at => state(at),
            },
            can_be_invalid: false,
            caveats: Caveats::default(),
            ..*slot
        };
        (Self::Operand(slot), value as u8)
    }
}

/// A place in every target's list of pages.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Entry {
    pub page: u16,
    /// The bytes before its first phrase.
    pub skipped: u16,
}

/// The pages that steps read.
#[derive(Default)]
pub struct Contents {
    pub pages: Pool<Page>,
    pub entries: Pool<Entry>,
    /// For each entry, where a form has it.
    pub users: Vec<Models>,
}

/// What a page's text can depend on in a target.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Setting {
    model: usize,
    wave: usize,
    shows_halves: bool,
}

struct Phrases<'a> {
    wording: &'a Wording<'a>,
    registers: &'a Spelled<'a>,
    blocks: Pool<[u8; ALIGNMENT]>,
    starts: HashMap<(u16, Setting), u32>,
}

/// Gives the phrases, and for each model, wave size and way to write halves, where each entry's start.
pub fn source(wording: &Wording<'_>, registers: &Spelled<'_>, contents: &Contents) -> String {
    let mut phrases = Phrases { wording, registers, blocks: Pool::default(), starts: HashMap::new() };
    let (mut books, mut numbers) = (Pool::default(), Vec::new());
    for model in 0..registers.directories.len() {
        for (wave, shows_halves) in [(0, false), (0, true), (1, false), (1, true)] {
            let start = |(&Entry { page, skipped }, users): (&Entry, &Models)| match users >> model & 1 {
                0 => 0,
                _ => {
                    u32::from(skipped)
                        + phrases.start(page, &contents.pages.entries, Setting { model, wave, shows_halves })
                }
            };
            numbers
                .push(books.number(&Vec::from_iter(contents.entries.entries.iter().zip(&contents.users).map(start))));
        }
    }
    let bytes = [phrases.blocks.entries.as_flattened(), &[b' '; ALIGNMENT]].concat();
    let books = Vec::from_iter(books.entries.iter().flatten().flat_map(|start| start.to_le_bytes()));
    format!("pub(crate) const BOOK_LENGTH: usize = {};\n", contents.users.len())
        + &table("PHRASEBOOK_NUMBERS", "u16", &numbers)
        + &aligned("PHRASEBOOKS", &books)
        + &aligned("PHRASES", &bytes)
}

fn aligned(name: &str, bytes: &[u8]) -> String {
    format!("pub(crate) static {name}: Aligned<{}> = Aligned(*b\"{}\");\n", bytes.len(), bytes.escape_ascii())
}

impl Phrases<'_> {
    fn start(&mut self, number: u16, pages: &[Page], Setting { model, wave, shows_halves }: Setting) -> u32 {
        let page = &pages[usize::from(number)];
        let setting = match page {
            Page::Operand(slot) => Setting {
                model,
                wave: wave * usize::from(slot.count[0] != slot.count[1]),
                shows_halves: shows_halves && slot.half != 0,
            },
            Page::Modifiers(Modifiers { slots, .. }) => Setting {
                model: model * usize::from(slots.iter().any(has_words)),
                wave: 0,
                shows_halves: shows_halves && slots.iter().any(|slot| slot.with_halves),
            },
            _ => Setting::default(),
        };
        let start = self.starts.get(&(number, setting)).copied().unwrap_or_else(|| {
            let bytes = self.spell(page, setting);
            self.store(bytes)
        });
        *self.starts.entry((number, setting)).or_insert(start)
    }

    /// Gives their place in the table.
    fn store(&mut self, mut bytes: Vec<u8>) -> u32 {
        bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), b' ');
        self.blocks.add(bytes.as_chunks().0).start * ALIGNMENT as u32
    }

    fn spell(&mut self, page: &Page, setting: Setting) -> Vec<u8> {
        match page {
            Page::Single(text, mark) => padded(text, *mark, phrase::SHORT_SCALE),
            Page::Operand(slot) => {
                let spell = |value: u128| self.operand(slot, &Bits::from_low(1 << SET_BIT | value), setting);
                Vec::from_iter((0..1 << CODE_BITS).map(spell)).concat()
            }
            Page::Modifiers(run) => {
                let spell = |value| {
                    let text = self.modifiers(run, &Bits::from_low(run.bits | run.chooser.place(value)), setting);
                    let rest = text.get(run.skipped..).unwrap_or_default();
                    padded(&rest[..rest.len().min(phrase::LONG)], 0, run.scale)
                };
                Vec::from_iter((0..=run.chooser.mask).map(spell)).concat()
            }
            Page::Lanes(name, part) => {
                let (open, count, close) = match part {
                    0 => (format!(" {name}:["), LANES_IN_A_PHRASE, ","),
                    1 => (String::new(), LANES_IN_A_PHRASE, ","),
                    _ => (String::new(), 8 - 2 * LANES_IN_A_PHRASE, "]"),
                };
                let spell =
                    |value| padded(&format!("{open}{}{close}", elements(value, 3, count)), 0, phrase::SHORT_SCALE);
                (0..1 << (3 * count)).flat_map(spell).collect()
            }
        }
    }

    /// With its separator. It is unfit if the operand does not exist, or its text is very long or depends on its type.
    fn operand(&mut self, slot: &Slot, bits: &Bits, Setting { model, wave, shows_halves }: Setting) -> Vec<u8> {
        let is_numbered = |code| self.registers.numbered[model].iter().any(|codes| codes.contains(&code));
        let Content { code, count, half } = slot.content(bits, slot.count[wave], is_numbered);
        let (name, marked) = (self.registers.name(model, code, count), |mark| padded("", mark, phrase::SHORT_SCALE));
        let [open, close] = slot.wrapper(bits, || !name.is_empty());
        let value = match name {
            _ if code == code::LITERAL && open.is_empty() => return marked(phrase::LITERAL),
            _ if [code::LITERAL64, code::INVERSE_TAU].contains(&code) => return marked(phrase::UNFIT),
            _ if half == Some(Half::High) && slot.half_in_code && !shows_halves => return marked(phrase::UNFIT),
            _ if code == Content::OFF => "off",
            "" if Classes::of(code) == Classes::CONSTANT => &constant(code),
            "" => return marked(phrase::UNFIT),
            name => name,
        };
        let text =
            [open, value, half.filter(|_| shows_halves).map_or("", Half::suffix), close, Letters::SEPARATOR].concat();
        if text.len() <= phrase::SHORT {
            return padded(&text, 0, phrase::SHORT_SCALE);
        } else if text.len() > phrase::LONG {
            return marked(phrase::UNFIT);
        }
        let place = self.store(padded(&text, 0, phrase::LONG_SCALE)).to_le_bytes();
        let mut bytes = marked(phrase::ELSEWHERE);
        bytes[1..=place.len()].copy_from_slice(&place);
        bytes
    }

    fn modifiers(&self, run: &Modifiers, bits: &Bits, Setting { model, shows_halves, .. }: Setting) -> String {
        let is_for_system = run.scope.is_some_and(|scope| scope.read(bits) == SYSTEM_SCOPE);
        let text = |slot: &ModifierSlot| {
            let ([hint, bypass], value, models) = (BYPASS, slot.field.read(bits), 1 << model);
            let bypasses = is_for_system && self.wording.name(slot) == "th" && value == hint;
            let value = if bypasses && self.wording.word(slot, bypass, models).is_some() { bypass } else { value };
            self.wording.text(slot, value, models)
        };
        run.slots.iter().filter(|slot| shows_halves || !slot.with_halves).map(text).collect()
    }
}

fn padded(text: &str, mark: u8, scale: u8) -> Vec<u8> {
    assert!(text.len() < 1 << scale, "'{text}' is too long for a phrase");
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((1 << scale) - 1, b' ');
    bytes.insert(0, text.len() as u8 + mark);
    bytes
}
