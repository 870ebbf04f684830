//! Plans the steps that print a form's operands and modifiers.

use crate::phrases::{LANES_IN_A_PHRASE, Subject};
use crate::pool::Pool;
use crate::recipe::Built;
use gfxasm_form::{
    Encoding, Field, Item, Kind, Letters, ModifierSlot, Off, Piece, Presence, Slot, Step, Style, ValueType, Width,
    phrase,
};

/// Every form has at least this many, so that their number seldom needs a branch.
const LEAST_STEPS: usize = 3;
/// Longer runs of registers are rare.
const MOST_REGISTERS: u8 = 4;
const NO_PLACE: u8 = Step::PLACES as u8 - 1;

/// Numbers the tables that steps read.
pub struct Planner {
    pub subjects: Pool<Subject>,
}

impl Planner {
    pub fn new() -> Self {
        let mut subjects = Pool::default();
        assert_eq!([Subject::Empty, Subject::Unfit].map(|it| subjects.number(&it) as u8), [Step::EMPTY, Step::UNFIT]);
        Self { subjects }
    }

    pub fn table(&mut self, subject: Subject) -> u8 {
        self.subjects.number(&subject).try_into().expect("the tables of phrases have outgrown their 8-bit numbers")
    }

    /// `slots` and `modifiers` are the numbers of the form's own.
    pub fn steps(&mut self, built: &Built, slots: &[u16], modifiers: &[u16]) -> Vec<Step> {
        assert!(slots.len() + modifiers.len() < Step::PLACES, "{} has too many parts", built.spelling);
        let unfit = |item| Step { table: Step::UNFIT, item, place: NO_PLACE, ..Step::default() };
        let mut steps = Vec::new();
        if is_grouped(built) {
            assert!(built.second.is_empty(), "{} cannot leave out an operand", built.spelling);
            steps.push(unfit(Item::Group));
        } else {
            for (place, (slot, &number)) in built.slots.iter().zip(slots).enumerate() {
                let is_last = built.slots.get(place + 1).is_none_or(|next| next.second != slot.second);
                let trim = if is_last { Letters::SEPARATOR.len() as u8 } else { 0 };
                steps.push(Step { trim, place: place as u8, ..self.operand(slot, number) });
                steps.extend((is_last && place + 1 < slots.len()).then(|| unfit(Item::Second)));
            }
        }
        for ((slot, &number), place) in built.modifiers.iter().zip(modifiers).zip(slots.len() as u8..) {
            let step = Step { item: Item::Modifier(number), place, ..Step::default() };
            match slot.style {
                Style::Lanes => steps.extend(self.lanes(slot, place)),
                _ => steps.push(self.modifier(slot, built.form.encoding, step)),
            }
        }
        limit_runs(&mut steps);
        steps.resize(steps.len().max(LEAST_STEPS), Step { place: NO_PLACE, ..Step::default() });
        steps
    }

    fn operand(&mut self, slot: &Slot, number: u16) -> Step {
        let unfit = Step { table: Step::UNFIT, item: Item::Value(number), ..Step::default() };
        if !matches!(slot.kind, Kind::Value | Kind::Vcc) {
            return match slot.kind {
                Kind::Literal if slot.value_type.bits() < 64 => Step { table: self.table(Subject::Literal), ..unfit },
                Kind::Literal => unfit,
                _ => Step { item: Item::Immediate(number), ..unfit },
            };
        }
        let is_simple = slot.off == Off::Never && slot.width == Width::Fixed && slot.value_type != ValueType::SplatF16;
        let is_short = slot.count.iter().all(|&count| count <= if slot.half == 0 { MOST_REGISTERS } else { 1 });
        let marks = [slot.neg, slot.abs, slot.sext, slot.half].into_iter().filter(|&at| at != 0);
        let Some((piece, guard)) = main_piece(&slot.field, marks).filter(|_| is_simple && is_short) else {
            return unfit;
        };
        let (first, counts, swaps_null, has_half) = (slot.field.xor, slot.count, slot.swaps_null, slot.half != 0);
        let table = self.table(Subject::Operand { first, counts, swaps_null, has_half });
        Step { guard, table, ..unfit }.reading(piece, phrase::OPERAND_SCALE)
    }

    fn modifier(&mut self, slot: &ModifierSlot, encoding: Encoding, step: Step) -> Step {
        // Their text depends on more than their own value.
        let is_dependent = slot.with_halves
            || slot.style == Style::Named
            || slot.style == Style::List && encoding == Encoding::Vinterp;
        match main_piece(&slot.field, [].into_iter()) {
            Some((piece, guard)) if slot.has_phrases() && !is_dependent && slot.field.xor == 0 => {
                Step { guard, table: self.table(Subject::of_modifier(slot)), ..step }
                    .reading(piece, phrase::MODIFIER_SCALE)
            }
            _ => match guard(slot.field.positions()) {
                Some(guard) if !slot.always && slot.default == 0 && slot.field.xor == 0 => Step { guard, ..step },
                _ => Step { table: Step::UNFIT, ..step },
            },
        }
    }

    fn lanes(&mut self, slot: &ModifierSlot, place: u8) -> [Step; 3] {
        let Field { pieces: [whole, ..], count: 1, xor: 0, .. } = slot.field else { panic!("lanes lie in one run") };
        [0, 1, 2].map(|part| {
            let skipped = 3 * LANES_IN_A_PHRASE * part;
            let piece = Piece::new(whole.at + skipped, (whole.width - skipped).min(3 * LANES_IN_A_PHRASE), 0);
            Step { table: self.table(Subject::Lanes { id: slot.id, part }), place, ..Step::default() }
                .reading(piece, phrase::OPERAND_SCALE)
        })
    }
}

/// Whether it may leave out operands, or put something other than commas between those of one mnemonic.
pub fn is_grouped(built: &Built) -> bool {
    let has_groups = matches!(built.form.encoding, Encoding::Image | Encoding::Export);
    built.slots.iter().any(|slot| has_groups || slot.presence == Presence::Quiet)
}

/// Takes away the phrase of a step wherever they could otherwise add up to too much.
fn limit_runs(steps: &mut [Step]) {
    let mut length = phrase::LONGEST_HEAD;
    for step in steps {
        length += match step.item {
            _ if step.table == Step::EMPTY => 0,
            Item::Modifier(_) => phrase::COPIED,
            _ => (1 << phrase::OPERAND_SCALE) - 1,
        };
        if step.table == Step::UNFIT || length > phrase::LONGEST_RUN {
            assert!(step.item != Item::Phrase, "nothing but its phrase can print a step");
            (*step, length) = (Step { table: Step::UNFIT, mask: 0, ..*step }, 0);
        }
    }
}

/// A field's widest run if that can index a table, and a guard for its other bits and some more.
fn main_piece(field: &Field, more: impl Iterator<Item = u8>) -> Option<(Piece, u64)> {
    let main = field.pieces().max_by_key(|piece| piece.width).unwrap_or_default();
    let others = field.pieces().filter(|piece| *piece != main).flat_map(|piece| piece.at..piece.at + piece.width);
    let is_plain = main.mask <= 0x1ff && main.mask & u32::from(field.xor) == 0 && main.word() < 4;
    Some((main, guard(others.chain(more))?)).filter(|_| is_plain)
}

fn guard(mut positions: impl Iterator<Item = u8>) -> Option<u64> {
    positions.try_fold(0, |guard, at| Some(guard | 1u64.checked_shl(at.into())?))
}
