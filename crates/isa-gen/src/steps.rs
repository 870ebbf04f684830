//! Plans the steps that print a form's operands and modifiers.

use crate::fields::literal_test;
use crate::gather::{gathering, subsets};
use crate::phrases::{CODE_BITS, Contents, Entry, LANES_IN_A_PHRASE, Modifiers, Page};
use crate::pool::Pool;
use crate::recipe::Built;
use crate::wording::Wording;
use gfxasm_form::{
    Bits, Classes, CodeTest, Encoding, Field, Item, Kind, Letters, Models, ModifierSlot, Off, Part, Piece, Presence,
    Range, Role, Rule, Slot, Step, Style, Switch, ValueType, phrase,
};
use std::collections::HashMap;

const NO_PLACE: u8 = Step::PLACES as u8 - 1;
/// The most bits that choose an operand's page, and that modifiers with one step have together.
const MOST_BITS: u32 = 8;
/// A wider modifier has a step of its own, so that a stencil can find its text.
const WIDEST_JOINED: u32 = 4;

type Planned = (Step, Part);

/// Numbers steps, the pages that they read, and the parts that they stand for.
pub struct Planner<'a> {
    pub wording: Wording<'a>,
    pub contents: Contents,
    pub parts: Pool<Part>,
    pub steps: Pool<Step>,
    gatherings: HashMap<u64, Step>,
    longest: HashMap<ModifierSlot, usize>,
    /// Those that have the form in hand.
    models: Models,
}

impl<'a> Planner<'a> {
    pub fn new(wording: Wording<'a>) -> Self {
        let (contents, parts, steps, gatherings, longest) = Default::default();
        Self { wording, contents, parts, steps, gatherings, longest, models: 0 }
    }

    /// The numbers of a form's steps. `slots` and `modifiers` are the numbers of the form's own.
    pub fn plan(&mut self, built: &Built, models: Models, slots: &[u16], modifiers: &[u16]) -> Vec<u16> {
        assert!(slots.len() + modifiers.len() < Step::PLACES, "{} has too many parts", built.spelling);
        self.models = models;
        let (head, mut steps) = (head(built), Vec::new());
        if head.len() > phrase::LONGEST_HEAD {
            steps.push(self.unfit("", Item::RestOfHead, NO_PLACE));
            let blank = Step { has_phrases: true, ..self.single(&head[head.trim_end().len()..], 0) };
            steps.push((blank, part(Item::Phrase, NO_PLACE)));
        }
        if is_grouped(built) {
            assert!(built.second.is_empty(), "{} cannot leave out an operand", built.spelling);
            steps.push(self.unfit("", Item::Group, NO_PLACE));
        } else {
            for (place, (slot, &number)) in built.slots.iter().zip(slots).enumerate() {
                let is_last = built.slots.get(place + 1).is_none_or(|next| next.second != slot.second);
                let trim = if is_last { Letters::SEPARATOR.len() as u8 } else { 0 };
                let (step, part) = self.operand(built, slot, number, place as u8);
                steps.push((Step { trim, ..step }, part));
                steps.extend((is_last && place + 1 < slots.len()).then(|| self.unfit("", Item::Second, NO_PLACE)));
            }
        }
        let mut done = 0;
        while done < modifiers.len() {
            let run = self.joined(built, &built.modifiers[done..]);
            steps.extend(self.modifiers(built, run, modifiers[done], (slots.len() + done) as u8));
            done += run.len();
        }
        // Only where it works something out does the listing of a run of code look at the wave size.
        if built.form.has(Rule::Wave32) && steps.iter().all(|(step, _)| step.has_phrases) {
            steps.push(self.unfit("", Item::Phrase, NO_PLACE));
        }
        steps
            .into_iter()
            .map(|(step, part)| self.steps.number(&Step { part: self.parts.number(&part), ..step }))
            .collect()
    }

    /// A step that has a page for each value of some bits. `page` gives it, with the bytes before its first phrase.
    fn paged(&mut self, choosers: u64, page: impl Fn(u64) -> (Page, u16)) -> Step {
        let (step, contents) =
            (*self.gatherings.entry(choosers).or_insert_with(|| gathering(choosers)), &mut self.contents);
        let mut entries = Vec::new();
        for bits in subsets(choosers) {
            let (page, skipped) = page(bits);
            let entry = Entry { page: contents.pages.number(&page), skipped };
            entries.resize(entries.len().max(step.page(bits) + 1), entry);
            entries[step.page(bits)] = entry;
        }
        let start = contents.entries.add(&entries).start as usize;
        contents.users.resize(contents.entries.entries.len(), 0);
        contents.users[start..][..entries.len()].iter_mut().for_each(|users| *users |= self.models);
        Step { pages: start as u32, ..step }
    }

    fn single(&mut self, text: &str, mark: u8) -> Step {
        self.paged(0, |_| (Page::Single(text.into(), mark), 0))
    }

    fn unfit(&mut self, start: &str, item: Item, place: u8) -> Planned {
        (self.single(start, 0), part(item, place))
    }

    fn operand(&mut self, built: &Built, slot: &Slot, number: u16, place: u8) -> Planned {
        let (step, item) = match slot.kind {
            Kind::Value | Kind::Vcc => {
                (self.value(built, slot).unwrap_or_else(|| self.single("", 0)), Item::Value(number))
            }
            Kind::Literal => (self.single("", phrase::LITERAL), Item::Value(number)),
            _ => (self.single("", 0), Item::Immediate(number)),
        };
        (step, with_bare_number(part(item, place), built, slot).unwrap_or(part(item, place)))
    }

    /// `None` where the text depends on more than a step can gather.
    fn value(&mut self, built: &Built, slot: &Slot) -> Option<Step> {
        let widest = slot.field.pieces().max_by_key(|piece| piece.width).unwrap_or_default();
        let main = Piece { mask: widest.mask % (1 << CODE_BITS), ..widest };
        let flag = |switch| built.modifiers.iter().find(|it| Switch::from_name(self.wording.name(it)) == Some(switch));
        let flags = Vec::from_iter(Switch::ALL.iter().map(|&switch| flag(switch)));
        let base = built.slots.iter().find(|slot| slot.role == Role::ScalarAddress);
        let mut others = mask_of(&slot.field) & !main.place(u32::MAX);
        // Working out one width shows which switches it depends on.
        slot.width.switched(slot.count[0], |switch| {
            let field = match switch {
                Switch::ScalarBase => base.map(|it| &it.field),
                _ => flags[switch as usize].map(|it| &it.field),
            };
            others |= field.map_or(0, mask_of);
            false
        })?;
        let enable = if let Off::Bit(at) | Off::VccBit(at) = slot.off { Some(at) } else { None };
        let marks = [slot.neg, slot.abs, slot.sext, slot.half * u8::from(!slot.half_in_code)];
        others = marks.into_iter().filter(|&at| at != 0).chain(enable).fold(others, |others, at| others | 1 << at);
        let is_plain =
            main.mask & u32::from(slot.field.xor) == 0 && main.word() < 4 && others & main.place(u32::MAX) == 0;
        let choosers = u64::try_from(others & !built.form.mask).ok().filter(|bits| bits.count_ones() <= MOST_BITS)?;
        (is_plain && slot.value_type != ValueType::SplatF16).then_some(())?;
        let step = self.paged(choosers, |chosen| {
            let bits = Bits::from_low(built.form.value & built.form.mask & others | u128::from(chosen));
            let is_on = |switch| match switch {
                Switch::ScalarBase => base.is_some_and(|base| base.is_scalar_base(&bits)),
                _ => flags[switch as usize].is_some_and(|flag| flag.field.read(&bits) != 0),
            };
            let count = slot.count.map(|count| slot.width.switched(count, is_on).unwrap_or(count));
            let (page, first) = Page::of_operand(slot, &bits, count);
            (page, u16::from(first) << phrase::SHORT_SCALE)
        });
        Some(step.reading(main, phrase::SHORT_SCALE))
    }

    fn longest(&mut self, run: &[ModifierSlot]) -> usize {
        run.iter().map(|slot| *self.longest.entry(*slot).or_insert_with(|| self.wording.longest(slot))).sum()
    }

    /// The first of some modifiers, and those after it that fit the same phrase.
    fn joined<'m>(&mut self, built: &Built, slots: &'m [ModifierSlot]) -> &'m [ModifierSlot] {
        let is_small = |slot: &ModifierSlot| {
            slot.has_phrases() && slot.field.width() <= WIDEST_JOINED && !is_selection(built, slot)
        };
        let fits = |run: &&[ModifierSlot]| {
            let bits = run.iter().fold(0, |bits, slot| bits | mask_of(&slot.field));
            let others = bits & !window(bits).place(u32::MAX);
            let is_compact = bits.count_ones() <= MOST_BITS && others.count_ones() <= 3 && others >> 64 == 0;
            run.iter().all(is_small) && is_compact && self.longest(run) <= phrase::LONG
        };
        (2..=slots.len()).map(|count| &slots[..count]).take_while(fits).last().unwrap_or(&slots[..1])
    }

    /// `number` and `place` are those of the first in a run.
    fn modifiers(&mut self, built: &Built, run: &[ModifierSlot], number: u16, place: u8) -> Vec<Planned> {
        let (first, name) = (&run[0], self.wording.name(&run[0]));
        match first.style {
            Style::Lanes => return self.lanes(first).into(),
            Style::Format | Style::Swizzle => return vec![self.unfit("", Item::Symbolic(number), place)],
            _ if first.has_phrases() => {}
            Style::Decimal | Style::Hex if first.default == 0 => {
                let item = Item::Offset { is_hex: first.style == Style::Hex, always: first.always };
                let (step, part) = self.unfit(&format!(" {name}:"), item, place);
                return vec![(step, with_number(part, &first.field, first.range).expect("an offset lies in one run"))];
            }
            _ => panic!("the {name} of {} is too wide to be printed", built.spelling),
        }
        let is_hinted = run.iter().any(|slot| self.wording.name(slot) == "th");
        let scope =
            built.modifiers.iter().find(|slot| is_hinted && self.wording.name(slot) == "scope").map(|it| it.field);
        let bits = run.iter().map(|slot| &slot.field).chain(&scope).fold(0, |bits, field| bits | mask_of(field));
        let chooser = window(bits);
        let Ok(choosers) = u64::try_from(bits & !chooser.place(u32::MAX)) else {
            assert_eq!(first.style, Style::NamedOrNumber, "the {name} of {} is too scattered", built.spelling);
            return vec![self.unfit("", Item::Symbolic(number), place)];
        };
        let (longest, item) =
            (self.longest(run), if is_selection(built, first) { Item::Selection } else { Item::Phrase });
        let step = |skipped| {
            let scale = if longest - skipped <= phrase::SHORT { phrase::SHORT_SCALE } else { phrase::LONG_SCALE };
            let page = |bits: u64| Modifiers { slots: run.into(), scope, bits: bits.into(), chooser, skipped, scale };
            let step = self.paged(choosers, |bits| (Page::Modifiers(page(bits)), 0)).reading(chooser, scale);
            (step, part(item, if run.len() == 1 { place } else { NO_PLACE }))
        };
        (0..longest).step_by(phrase::LONG).map(step).collect()
    }

    fn lanes(&mut self, slot: &ModifierSlot) -> [Planned; 3] {
        let Field { pieces: [whole, ..], count: 1, xor: 0, .. } = slot.field else { panic!("lanes lie in one run") };
        [0, 1, 2].map(|third| {
            let (skipped, name) = (3 * LANES_IN_A_PHRASE * third, self.wording.name(slot));
            let piece = Piece::new(whole.at + skipped, (whole.width - skipped).min(3 * LANES_IN_A_PHRASE), 0);
            let step = self.paged(0, |_| (Page::Lanes(name.into(), third), 0)).reading(piece, phrase::SHORT_SCALE);
            (step, part(Item::Phrase, NO_PLACE))
        })
    }
}

/// A tab, its mnemonic as it is printed, and a blank if an operand is sure to follow.
pub fn head(built: &Built) -> String {
    format!("\t{}{}", built.spelling, if built.slots.is_empty() || is_grouped(built) { "" } else { " " })
}

/// Whether it may leave out operands, or put something other than commas between those of one mnemonic.
pub fn is_grouped(built: &Built) -> bool {
    let has_groups = matches!(built.form.encoding, Encoding::Image | Encoding::Export);
    built.slots.iter().any(|slot| has_groups || slot.presence == Presence::Quiet)
}

fn is_selection(built: &Built, slot: &ModifierSlot) -> bool {
    slot.style == Style::List && built.form.encoding == Encoding::Vinterp
}

fn part(item: Item, place: u8) -> Part {
    Part { item, place, ..Part::default() }
}

fn with_number(part: Part, field: &Field, range: Range) -> Option<Part> {
    let Field { pieces: [number, ..], count: 1, xor: 0, .. } = *field else { return None };
    let sign = u32::from(range == Range::Signed) << (field.width() - 1);
    (number.word() < 4).then_some(Part { number, sign, ..part })
}

/// For an operand whose text can be the hex digits of some bits.
fn with_bare_number(part: Part, built: &Built, slot: &Slot) -> Option<Part> {
    if slot.kind == Kind::Hex {
        return with_number(part, &slot.field, slot.range);
    }
    let takes_literal = slot.kind == Kind::Literal || slot.kind == Kind::Value && slot.classes.meets(Classes::LITERAL);
    let is_short = slot.value_type.bits() < 64 && literal_test(built, 2) == CodeTest::default();
    let width = if slot.kind == Kind::Value { slot.value_type.bits().min(32) } else { 32 };
    let number = Piece::new(32 * built.form.words, width as u8, 0);
    (takes_literal && is_short && number.word() < 4).then_some(Part { number, literal: Some(slot.value_type), ..part })
}

fn mask_of(field: &Field) -> u128 {
    field.pieces().fold(0, |mask, piece| mask | piece.place(u32::MAX))
}

/// The most of some bits that can choose a phrase. Those past the first 64 come first, as they cannot choose a page.
fn window(bits: u128) -> Piece {
    const WIDEST: u8 = 9;
    let from = |at: u8| {
        let piece = Piece::new(at, WIDEST.min(32 - at % 32), 0);
        Piece { mask: piece.mask & (bits >> at) as u32, ..piece }
    };
    let windows = (0..128).filter(|at| bits >> at & 1 != 0).map(from);
    windows.max_by_key(|piece| (piece.at >= 64, piece.mask.count_ones(), !piece.mask)).unwrap_or_default()
}
