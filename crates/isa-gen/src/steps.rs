//! Plans the steps that print a form's operands and modifiers.

use crate::fields::literal_test;
use crate::phrases::{LANES_IN_A_PHRASE, LONGEST_FLAG, Subject};
use crate::pool::Pool;
use crate::recipe::Built;
use gfxasm_form::{
    Classes, CodeTest, Encoding, Field, Item, Kind, Letters, ModifierSlot, Off, Part, Piece, Presence, Range, Rule,
    Slot, Step, Style, ValueType, Width, WordNumber, phrase,
};

/// Every form has at least this many, so that their number seldom needs a branch.
const LEAST_STEPS: usize = 3;
/// Longer runs of registers are rare.
const MOST_REGISTERS: u8 = 4;
const NO_PLACE: u8 = Step::PLACES as u8 - 1;
const EMPTY: Step = Step { guard: 0, mask: 0, word: WordNumber::W0, rotation: 0, table: Step::EMPTY, trim: 0, part: 0 };
const UNFIT: Step = Step { table: Step::UNFIT, ..EMPTY };

/// Numbers the tables that steps read, and the parts that they stand for.
pub struct Planner {
    pub subjects: Pool<Subject>,
    pub parts: Pool<Part>,
}

impl Planner {
    pub fn new() -> Self {
        let mut subjects = Pool::default();
        assert_eq!([Subject::Empty, Subject::Unfit].map(|it| subjects.number(&it) as u8), [Step::EMPTY, Step::UNFIT]);
        Self { subjects, parts: Pool::default() }
    }

    pub fn table(&mut self, subject: Subject) -> u8 {
        self.subjects.number(&subject).try_into().expect("the tables of phrases have outgrown their 8-bit numbers")
    }

    /// `slots` and `modifiers` are the numbers of the form's own.
    pub fn steps(&mut self, built: &Built, slots: &[u16], modifiers: &[u16]) -> Vec<Step> {
        assert!(slots.len() + modifiers.len() < Step::PLACES, "{} has too many parts", built.spelling);
        let has_long_head = head(built).len() > phrase::LONGEST_HEAD;
        let mut steps = Vec::from_iter(has_long_head.then_some((UNFIT, part(Item::RestOfHead, NO_PLACE))));
        if is_grouped(built) {
            assert!(built.second.is_empty(), "{} cannot leave out an operand", built.spelling);
            steps.push((UNFIT, part(Item::Group, NO_PLACE)));
        } else {
            for (place, (slot, &number)) in built.slots.iter().zip(slots).enumerate() {
                let is_last = built.slots.get(place + 1).is_none_or(|next| next.second != slot.second);
                let trim = if is_last { Letters::SEPARATOR.len() as u8 } else { 0 };
                let is_value = matches!(slot.kind, Kind::Value | Kind::Vcc | Kind::Literal);
                let item = if is_value { Item::Value(number) } else { Item::Immediate(number) };
                let (number, literal) = bare_number(built, slot).unwrap_or_default();
                let step = Step { trim, ..self.operand(slot) };
                steps.push((step, Part { item, place: place as u8, number, literal }));
                steps.extend((is_last && place + 1 < slots.len()).then_some((UNFIT, part(Item::Second, NO_PLACE))));
            }
        }
        for ((slot, &number), place) in built.modifiers.iter().zip(modifiers).zip(slots.len() as u8..) {
            match slot.style {
                Style::Lanes => steps.extend(self.lanes(slot).map(|step| (step, part(Item::Phrase, place)))),
                _ => steps.push((self.modifier(slot, built.form.encoding), part(Item::Modifier(number), place))),
            }
        }
        // Only where it works something out does the listing of a run of code look at the wave size.
        if built.form.has(Rule::Wave32) && steps.iter().all(|(step, _)| step.table != Step::UNFIT) {
            steps.push((UNFIT, part(Item::Phrase, NO_PLACE)));
        }
        steps.resize(steps.len().max(LEAST_STEPS), (EMPTY, part(Item::Phrase, NO_PLACE)));
        let numbered = |(step, part)| Step { part: self.parts.number(&part), ..step };
        in_short_runs(built, steps).into_iter().map(numbered).collect()
    }

    fn operand(&mut self, slot: &Slot) -> Step {
        match slot.kind {
            Kind::Value | Kind::Vcc => self.value(slot),
            Kind::Literal => Step { table: self.table(Subject::Literal), ..EMPTY },
            _ => UNFIT,
        }
    }

    fn value(&mut self, slot: &Slot) -> Step {
        let is_simple = slot.off == Off::Never && slot.width == Width::Fixed && slot.value_type != ValueType::SplatF16;
        let is_short = slot.count.iter().all(|&count| count <= if slot.half == 0 { MOST_REGISTERS } else { 1 });
        let marks = [slot.neg, slot.abs, slot.sext, slot.half].into_iter().filter(|&at| at != 0);
        let Some((piece, guard)) = main_piece(&slot.field, marks).filter(|_| is_simple && is_short) else {
            return UNFIT;
        };
        let (first, counts, swaps_null, has_half) = (slot.field.xor, slot.count, slot.swaps_null, slot.half != 0);
        let table = self.table(Subject::Operand { first, counts, swaps_null, has_half });
        Step { guard, table, ..EMPTY }.reading(piece, phrase::OPERAND_SCALE)
    }

    fn modifier(&mut self, slot: &ModifierSlot, encoding: Encoding) -> Step {
        // Their text depends on more than their own value.
        let is_dependent = slot.with_halves || slot.style == Style::List && encoding == Encoding::Vinterp;
        match main_piece(&slot.field, [].into_iter()) {
            Some((piece, guard)) if slot.has_phrases() && !is_dependent && slot.field.xor == 0 => {
                Step { guard, table: self.table(Subject::of_modifier(slot)), ..EMPTY }
                    .reading(piece, phrase::MODIFIER_SCALE)
            }
            _ => match guard(slot.field.positions()) {
                Some(guard) if !slot.always && slot.default == 0 && slot.field.xor == 0 => Step { guard, ..EMPTY },
                _ => UNFIT,
            },
        }
    }

    fn lanes(&mut self, slot: &ModifierSlot) -> [Step; 3] {
        let Field { pieces: [whole, ..], count: 1, xor: 0, .. } = slot.field else { panic!("lanes lie in one run") };
        [0, 1, 2].map(|part| {
            let skipped = 3 * LANES_IN_A_PHRASE * part;
            let piece = Piece::new(whole.at + skipped, (whole.width - skipped).min(3 * LANES_IN_A_PHRASE), 0);
            Step { table: self.table(Subject::Lanes { id: slot.id, part }), ..EMPTY }
                .reading(piece, phrase::OPERAND_SCALE)
        })
    }
}

/// A tab, its mnemonic as it is printed, and a blank if operands follow.
pub fn head(built: &Built) -> String {
    format!("\t{}{}", built.spelling, if built.slots.is_empty() { "" } else { " " })
}

fn part(item: Item, place: u8) -> Part {
    Part { item, place, ..Part::default() }
}

/// [`Part::number`] and [`Part::literal`] for an operand that has them.
fn bare_number(built: &Built, slot: &Slot) -> Option<(Piece, Option<ValueType>)> {
    let Field { pieces: [first, ..], count, xor, .. } = slot.field;
    let takes_literal = slot.kind == Kind::Literal || slot.kind == Kind::Value && slot.classes.meets(Classes::LITERAL);
    let is_short = slot.value_type.bits() < 64 && literal_test(built, 2) == CodeTest::default();
    let (piece, literal) = match slot.kind {
        Kind::Hex if (count, xor) == (1, 0) && slot.range != Range::Signed => (first, None),
        _ if takes_literal && is_short => {
            let width = if slot.kind == Kind::Value { slot.value_type.bits() } else { 32 };
            (Piece::new(32 * built.form.words, width as u8, 0), Some(slot.value_type))
        }
        _ => return None,
    };
    (piece.word() < 4).then_some((piece, literal))
}

/// Whether it may leave out operands, or put something other than commas between those of one mnemonic.
pub fn is_grouped(built: &Built) -> bool {
    let has_groups = matches!(built.form.encoding, Encoding::Image | Encoding::Export);
    built.slots.iter().any(|slot| has_groups || slot.presence == Presence::Quiet)
}

/// Puts an empty gap wherever phrases could otherwise add up to too much.
fn in_short_runs(built: &Built, steps: Vec<(Step, Part)>) -> Vec<(Step, Part)> {
    let (mut length, mut all) = (head(built).len(), Vec::new());
    for (step, own @ Part { item, place, .. }) in steps {
        let style = || built.modifiers[usize::from(place) - built.slots.len()].style;
        let longest = match item {
            _ if [Step::EMPTY, Step::UNFIT].contains(&step.table) => 0,
            Item::Modifier(_) if style() == Style::Flag => LONGEST_FLAG,
            Item::Modifier(_) => phrase::COPIED,
            _ => phrase::SHORT,
        };
        if length + longest + "\n".len() > phrase::LONGEST_RUN {
            all.push((UNFIT, part(Item::Phrase, NO_PLACE)));
            length = 0;
        }
        length = if step.table == Step::UNFIT { 0 } else { length + longest };
        all.push((step, own));
    }
    all
}

/// A field's widest run if that can index a table, and a guard for its other bits and some more.
fn main_piece(field: &Field, more: impl Iterator<Item = u8>) -> Option<(Piece, u64)> {
    let main = field.pieces().max_by_key(|piece| piece.width).unwrap_or_default();
    let others = field.pieces().filter(|piece| *piece != main).flat_map(|piece| piece.at..piece.at + piece.width);
    let is_plain = main.mask <= 0x1ff && main.mask & u32::from(field.xor) == 0 && main.word() < 4;
    is_plain.then_some((main, guard(others.chain(more))?))
}

fn guard(mut positions: impl Iterator<Item = u8>) -> Option<u64> {
    positions.try_fold(0, |guard, at| Some(guard | 1u64.checked_shl(at.into())?))
}
