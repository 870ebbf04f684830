//! Gives every bit of an instruction to a named field.

use super::snake_case;
use gfxasm_isa::{FormId, Instruction, Modifier, Off, Slot};

pub(super) struct Named {
    pub name: String,
    /// Its bits, the least significant first.
    pub bits: Vec<u8>,
    pub slot: Option<&'static Slot>,
}

impl Named {
    /// Its runs of bits, as in `7:0,55`.
    pub fn place(&self) -> String {
        let runs = self.bits.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [low, .., high] => format!("{high}:{low}"),
            _ => run[0].to_string(),
        });
        runs.collect::<Vec<_>>().join(",")
    }

    pub fn value(&self, instruction: &Instruction) -> u64 {
        self.bits.iter().rev().fold(0, |value, &at| value << 1 | u64::from(instruction.bits().bit(at)))
    }
}

/// A name for each operand. Operands of one role are numbered, and those after `::` start with y.
pub(super) fn operand_names(form: FormId) -> impl Iterator<Item = String> {
    form.slots().enumerate().map(move |(index, slot)| {
        let is_kin = |other: &&Slot| (other.role, other.second) == (slot.role, slot.second);
        let number = (form.slots().filter(is_kin).count() > 1)
            .then(|| form.slots().take(index).filter(is_kin).count().to_string());
        format!("{}{}{}", if slot.second { "y_" } else { "" }, snake_case(slot.role), number.unwrap_or_default())
    })
}

/// The fields of operands, then of modifiers, then the runs of fixed and of unused bits.
pub(super) fn of(instruction: &Instruction) -> Vec<Named> {
    let (id, form) = (instruction.id(), instruction.form());
    let mut fields = Vec::new();
    for (slot, name) in id.slots().zip(operand_names(id)) {
        fields.push(Named { name: name.clone(), bits: slot.field.positions().collect(), slot: Some(slot) });
        let enable = if let Off::Bit(bit) | Off::VccBit(bit) = slot.off { bit } else { 0 };
        let extras = [(slot.neg, "neg"), (slot.abs, "abs"), (slot.sext, "sext"), (enable, "on")]
            .into_iter()
            .filter(|(bit, _)| *bit != 0);
        fields.extend(extras.map(|(bit, extra)| Named {
            name: format!("{name}.{extra}"),
            bits: vec![bit],
            slot: None,
        }));
    }
    let plain = |name: &str, bits: Vec<u8>| Named { name: name.to_owned(), bits, slot: None };
    fields.extend(id.modifiers().map(|slot| plain(Modifier::of(slot).name(), slot.field.positions().collect())));
    fields.push(plain("literal", (form.words * 32..instruction.bytes().len() as u8 * 8).collect()));
    fields.retain(|field| !field.bits.is_empty());
    let is_fixed = |at: u8| form.mask.unbounded_shr(at.into()) & 1 != 0;
    let rest: Vec<u8> = (0..form.words * 32).filter(|at| fields.iter().all(|field| !field.bits.contains(at))).collect();
    let runs = rest.chunk_by(|&a, &b| a + 1 == b && b % 32 != 0 && is_fixed(a) == is_fixed(b));
    fields.extend(runs.map(|run| plain(if is_fixed(run[0]) { "fixed" } else { "unused" }, run.to_vec())));
    fields
}
