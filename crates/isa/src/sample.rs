//! Makes instances of a form, for examples and for tests.

use crate::draft::Draft;
use crate::{FormId, Instruction, Mnemonic, Modifier, Processor, Table, Target, Word, decode};
use gfxasm_form::{Classes, Kind, ModifierSlot, Off, Rule, Slot, Style, code};

/// Picks a number below its argument. Choice 0 is always the plainest.
pub type Choose<'a> = &'a mut dyn FnMut(usize) -> usize;

const LITERALS: [u32; 6] = [0x1234, 0x41, 0xfe0b, 0x7fff_ffff, 0xaf12_3456, 0x3e00];

impl Processor {
    /// Every form that its code can hold, in the order of their mnemonics.
    pub fn forms(self) -> impl Iterator<Item = FormId> {
        let own = move |word| {
            Mnemonic::of(self, word).into_iter().flat_map(Mnemonic::forms).filter(move |form| form.name() == word)
        };
        Word::all().flat_map(own).filter(|form| !form.record().has(Rule::Unlisted))
    }
}

impl FormId {
    /// An instruction of this form, with each field chosen among its boundary values. Each operand suits its slot,
    /// but together they may break a rule such as that of the constant bus. It is `None` if they make another form.
    pub fn sample(self, target: &Target, choose: Choose<'_>) -> Option<Instruction> {
        let mut draft = Draft::new(target, self);
        // A choice that collides with an earlier one is left out.
        for slot in self.modifiers() {
            draft.write(&slot.field, modifier(target, slot, choose)).ok();
        }
        for (slot, position) in
            self.slots().zip(0..).filter(|(slot, _)| !matches!(slot.kind, Kind::Vcc | Kind::Literal))
        {
            let value = if slot.kind == Kind::Value {
                slot.swap(operand(target, slot, position, choose)).into()
            } else {
                immediate(slot, choose)
            };
            draft.write(&slot.field, value).ok();
            let enable = if let Off::Bit(bit) | Off::VccBit(bit) = slot.off { bit } else { 0 };
            for (bit, usual) in [(enable, true), (slot.neg, false), (slot.abs, false), (slot.sext, false)] {
                if bit != 0 {
                    draft.write_bit(bit, usual != (choose(4) == 3)).ok();
                }
            }
        }
        for index in self.record().words..5 {
            draft.write_word(index, LITERALS[choose(LITERALS.len())]).ok();
        }
        decode(target, &draft.instruction.bits.0).ok().filter(|instruction| instruction.id() == self)
    }
}

fn pick<T>(mut options: impl Iterator<Item = T> + Clone, choose: Choose<'_>) -> Option<T> {
    options.nth(choose(options.clone().count().max(1)))
}

fn modifier(target: &Target, slot: &ModifierSlot, choose: Choose<'_>) -> u32 {
    let is_mask = Modifier::of(slot) == Modifier::Dmask;
    if choose(3) < 2 - usize::from(slot.always) && !(slot.required && slot.style == Style::Choice) {
        return u32::from(slot.default).max(is_mask.into());
    }
    match slot.style {
        Style::Named | Style::NamedOrNumber | Style::Choice => {
            let entry = pick(Table::of(slot).entries(target.processor), choose);
            entry.map_or(0, |entry| entry.value + choose(entry.count.max(1).into()) as u32) & slot.field.covered
        }
        _ => boundary(slot.field.covered, choose),
    }
}

fn boundary(ones: u32, choose: Choose<'_>) -> u32 {
    [1, ones, ones >> 1, !(ones >> 1), choose(1 << 16) as u32, 0][choose(6)] & ones
}

fn immediate(slot: &Slot, choose: Choose<'_>) -> u32 {
    boundary(slot.field.covered, choose) & if slot.kind == Kind::GprIdx { 15 } else { u32::MAX }
}

/// The plainest choice gives each position registers of its own, in different banks.
fn operand(target: &Target, slot: &Slot, position: u16, choose: Choose<'_>) -> u16 {
    let count = u16::from(slot.count[0].max(slot.count[1]));
    let first = if count > 4 {
        position * 32
    } else {
        position * 4 + 2 * u16::from(slot.second) + u16::from(slot.second && count == 1)
    };
    let last_sgpr = (target.processor.sgprs().end - count) & !3;
    let off = if let Off::Code(off) = slot.off { off.into() } else { code::VCC };
    let (vgpr, agpr) = (code::VGPR, code::AGPR);
    let options = [
        vgpr + first % 128,
        agpr + first % 128,
        first % 64,
        code::M0,
        code::NULL,
        off,
        vgpr + 256 - count.max(1),
        vgpr + 127,
        vgpr + 128,
        vgpr + choose(200) as u16,
        vgpr + 2 * choose(100) as u16,
        agpr + 256 - count.max(1),
        last_sgpr,
        code::VCC,
        code::EXEC,
        code::EXEC + 1,
        target.processor.ttmps().start,
        code::ZERO,
        192,
        208,
        code::HALF,
        247,
        code::INVERSE_TAU,
        253,
        code::LITERAL64,
        code::LITERAL,
    ];
    let fits = |code: &u16| {
        slot.takes(*code) && (count < 2 || !Classes::of(*code).meets(Classes(Classes::M0.0 | Classes::EXEC_HI.0)))
    };
    pick(options.into_iter().filter(fits), choose).unwrap_or(off)
}
