//! Prints an operand for which its step has no phrase, with what stands around it.

use crate::Sheet;
use crate::print::{Printer, Spans};
use gfxasm_isa::{
    Encoding, Half, Halves, Kind, Name, Operand, Presence, Register, RegisterFile, Role, Run, Slot, Target, phrase,
};

/// Appends registers, as in `v[4:7]`.
pub fn print_register(target: &Target, register: Register, out: &mut Vec<u8>) {
    Sheet::append_to(out, |out| write_register(target, register, out));
}

fn write_register(target: &Target, register @ Register { file, first, count, half }: Register, out: &mut Sheet) {
    match target.processor.register_name(register) {
        Some(name) => out.name(name),
        None => out.text(&Run { prefix: ["s", "v", "a"][file as usize], first, count }.to_string()),
    }
    write_half(target, half, out);
}

#[inline(always)]
fn write_half(target: &Target, half: Option<Half>, out: &mut Sheet) {
    if let Some(half) = half.filter(|_| target.halves != Halves::Plain) {
        out.text(half.suffix());
    }
}

impl Printer<'_> {
    /// Appends an operand and [`Name::SEPARATOR`]. Returns whether it exists.
    #[inline(never)]
    pub fn operand(&self, slot: &Slot, out: &mut Sheet) -> bool {
        let is_register = || matches!(self.instruction.operand(slot), Operand::Register(_));
        let [open, close] = slot.wrapper(self.instruction.bits(), is_register);
        out.text(open);
        let exists = match self.instruction.register_name(slot) {
            Some((name, None)) => {
                out.name(name);
                true
            }
            other => self.unusual_value(slot, other, out),
        };
        if self.names.vgpr_msb != 0 {
            self.full_number(slot, out);
        }
        out.text(close);
        out.text(Name::SEPARATOR);
        exists
    }

    #[inline(never)]
    fn unusual_value(&self, slot: &Slot, registers: Option<(Name, Option<Half>)>, out: &mut Sheet) -> bool {
        if let Some((name, half)) = registers {
            out.name(name);
            write_half(self.target, half, out);
        } else {
            self.number(slot, out);
        }
        self.instruction.exists(slot)
    }

    #[cold]
    pub fn rest_of_head(&self, out: &mut Sheet) {
        out.bytes(&self.instruction.id().spelling().bytes()[phrase::LONGEST_HEAD - "\t".len()..]);
    }

    #[inline(never)]
    pub fn second_mnemonic(&self, out: &mut Sheet) {
        out.text(" :: ");
        self.instruction.id().second().into_iter().for_each(|mnemonic| out.word(mnemonic));
        out.push(b' ');
    }

    /// Appends all operands, and a blank before them if any is shown. Returns whether they exist.
    #[inline(never)]
    pub fn group(&self, out: &mut Sheet, mut spans: Option<&mut Spans>) -> bool {
        let (mut end, mut all_exist, slots) = (out.end(), true, self.instruction.id().slots().zip(0..));
        let is_nothing = |slot| matches!(self.instruction.operand(slot), Operand::Off | Operand::Immediate(0));
        let (mut shown, mut listed) = (0u32, 0);
        for (slot, place) in slots.clone() {
            let is_shown = !((slot.listed || slot.presence == Presence::Quiet) && is_nothing(slot));
            (shown, listed) = (shown | u32::from(is_shown) << place, listed + u8::from(is_shown && slot.listed));
        }
        let (mut separator, mut in_list) = (" ", false);
        for (slot, place) in slots.filter(|(_, place)| shown >> place & 1 != 0) {
            if listed > 1 && std::mem::replace(&mut in_list, slot.listed) != slot.listed {
                separator = if slot.listed { ", [" } else { "], " };
            }
            // An operand ends in the usual separator already.
            if separator != Name::SEPARATOR {
                out.cut(end);
                out.text(separator);
            }
            let start = out.end();
            all_exist &= self.operand(slot, out);
            end = out.end() - Name::SEPARATOR.len();
            spans.iter_mut().for_each(|spans| spans[place] = start..end);
            separator = if slot.kind == Kind::Export { " " } else { Name::SEPARATOR };
        }
        out.cut(end);
        all_exist
    }

    #[cold]
    fn full_number(&self, slot: &Slot, out: &mut Sheet) {
        let Operand::Register(register @ Register { file: RegisterFile::Vector, .. }) = self.instruction.operand(slot)
        else {
            return;
        };
        let is_buffer = matches!(self.instruction.form().encoding, Encoding::Mubuf | Encoding::Mtbuf | Encoding::Image);
        let place = match slot.role {
            Role::Src0 | Role::Address => 0,
            Role::Data if is_buffer => 3,
            Role::Src1 | Role::Data => 1,
            Role::Src2 | Role::Data1 => 2,
            Role::Dst => 3,
            _ => return,
        };
        let high = u16::from(self.names.vgpr_msb >> (2 * place) & 3);
        if high != 0 {
            out.text(" /*");
            write_register(self.target, Register { first: register.first + (high << 8), ..register }, out);
            out.text("*/");
        }
    }
}
