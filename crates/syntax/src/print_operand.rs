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
        out.text(if half == Half::High { ".h" } else { ".l" });
    }
}

/// What stands between operands where commas do not.
#[derive(Default)]
struct Grouping {
    in_list: bool,
    follows_target: bool,
}

impl Printer<'_> {
    /// Appends an operand and [`Name::SEPARATOR`]. Returns whether it exists.
    #[inline(never)]
    pub fn operand(&self, slot: &Slot, out: &mut Sheet) -> bool {
        let close = self.source_modifiers(slot, out);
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
        let closed = u32::from_le_bytes([close, b',', b' ', 0]) >> (8 * u32::from(close == 0));
        out.first(&closed.to_le_bytes(), usize::from(close != 0) + Name::SEPARATOR.len());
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
        let id = self.instruction.id();
        out.bytes(&id.spelling().bytes()[phrase::LONGEST_HEAD - "\t".len()..]);
        out.text(if id.slots().len() == 0 { "" } else { " " });
    }

    #[inline(never)]
    pub fn second_mnemonic(&self, out: &mut Sheet) {
        out.text(" :: ");
        self.instruction.id().second().into_iter().for_each(|mnemonic| out.word(mnemonic));
        out.push(b' ');
    }

    /// Appends all operands, after the blank that follows the mnemonic. Returns whether they exist.
    #[inline(never)]
    pub fn group(&self, out: &mut Sheet, mut spans: Option<&mut Spans>) -> bool {
        let (mut end, mut grouping, mut all_exist) = (out.end() - 1, Grouping::default(), true);
        for (slot, place) in self.instruction.id().slots().zip(0..) {
            if self.separate(slot, end, &mut grouping, out) {
                let start = out.end();
                all_exist &= self.operand(slot, out);
                end = out.end() - Name::SEPARATOR.len();
                spans.iter_mut().for_each(|spans| spans[place] = start..end);
            }
        }
        out.cut(end);
        all_exist
    }

    /// Mends the separator that follows `end`. Returns false if the operand is not shown.
    fn separate(&self, slot: &Slot, end: usize, grouping: &mut Grouping, out: &mut Sheet) -> bool {
        let instruction = self.instruction;
        let is_nothing = |slot| matches!(instruction.operand(slot), Operand::Off | Operand::Immediate(0));
        if (slot.listed || slot.presence == Presence::Quiet) && is_nothing(slot) {
            return false;
        }
        let is_list = || instruction.id().slots().filter(|slot| slot.listed && !is_nothing(slot)).count() > 1;
        let mut replace = |separator| {
            out.cut(end);
            out.text(separator);
        };
        if std::mem::replace(&mut grouping.follows_target, slot.kind == Kind::Export) {
            replace(" ");
        } else if grouping.in_list != slot.listed && is_list() {
            grouping.in_list = slot.listed;
            replace(if slot.listed { ", [" } else { "], " });
        }
        true
    }

    /// Appends what stands before an operand. Returns what stands after it, or 0.
    #[inline(always)]
    fn source_modifiers(&self, slot: &Slot, out: &mut Sheet) -> u8 {
        /// The opening, then its length and the closing.
        const WRAPPERS: [[u8; 8]; 8] = {
            let [none, minus, bars, both] = [*b"      \0\0", *b"-     \x01\0", *b"|     \x01|", *b"-|    \x02|"];
            [none, minus, bars, both, *b"sext( \x05)", minus, bars, both]
        };
        let set = self.instruction.source_modifiers(slot);
        let is_call = set & 3 == 1 && !matches!(self.instruction.operand(slot), Operand::Register(_));
        let wrapper @ &[.., length, close] = if is_call { b"neg(  \x04)" } else { &WRAPPERS[usize::from(set)] };
        out.first(wrapper, length.into());
        close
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
