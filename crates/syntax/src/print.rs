//! Prints an instruction as LLVM does.

use crate::text::Text;
use gfxasm_isa::{
    Encoding, Forced, Half, Halves, Instruction, Kind, Name, Operand, Presence, Register, RegisterFile, Role, Rule,
    Run, Slot, Target,
};

/// Text to print in place of a number.
#[derive(Clone, Copy, Debug, Default)]
pub struct Names<'a> {
    /// Replaces a branch's offset.
    pub branch: Option<&'a [u8]>,
    /// Replaces the literal.
    pub literal: Option<&'a [u8]>,
    /// The low byte of the last `s_set_vgpr_msb`. A comment then gives each VGPR's full number.
    pub vgpr_msb: u8,
}

/// Appends an instruction as LLVM prints it, with no indent or line end.
pub fn print(target: &Target, instruction: &Instruction, names: Names<'_>, out: &mut Vec<u8>) {
    let target = if instruction.spelling().is_written { instruction.target() } else { target };
    Printer { target, instruction, names: &names, forced: instruction.spelling().forced, is_explicit: false, out }
        .print(|_| {});
}

/// Where the text of each of a form's operands lies, and then that of each modifier.
pub(crate) type Spans = arrayvec::ArrayVec<std::ops::Range<usize>, 40>;

pub(crate) fn print_with_spans(instruction: &Instruction, out: &mut Vec<u8>, spans: &mut Spans) {
    let (target, names) = (instruction.target(), &Names::default());
    Printer { target, instruction, names, forced: None, is_explicit: false, out }.print(|span| spans.push(span));
}

/// Appends registers, as in `v[4:7]`.
pub fn print_register(target: &Target, register: Register, out: &mut Vec<u8>) {
    match target.processor.register_name(register) {
        Some(name) => out.name(name),
        None => unnamed_register(register, out),
    }
    print_half(target, register.half, out);
}

#[inline(never)]
fn print_with_half(target: &Target, name: Name, half: Option<Half>, out: &mut Vec<u8>) {
    out.name(name);
    print_half(target, half, out);
}

#[inline(always)]
fn print_half(target: &Target, half: Option<Half>, out: &mut Vec<u8>) {
    if let Some(half) = half.filter(|_| target.halves != Halves::Plain) {
        out.text(if half == Half::High { ".h" } else { ".l" });
    }
}

#[cold]
fn unnamed_register(Register { file, first, count, .. }: Register, out: &mut Vec<u8>) {
    out.text(&Run { prefix: ["s", "v", "a"][file as usize], first, count }.to_string());
}

/// What stands between operands where commas do not.
#[derive(Default)]
struct Grouping {
    has_second: bool,
    in_list: bool,
    follows_target: bool,
}

/// The `print_` modules add its methods.
pub(crate) struct Printer<'a> {
    pub target: &'a Target,
    pub instruction: &'a Instruction,
    pub names: &'a Names<'a>,
    /// Wraps the literal.
    pub forced: Option<Forced>,
    /// Avoids the spellings of LLVM that assemble to something else.
    pub is_explicit: bool,
    pub out: &'a mut Vec<u8>,
}

impl Printer<'_> {
    /// Gives `note` the [`Spans`].
    pub fn print(&mut self, mut note: impl FnMut(std::ops::Range<usize>)) {
        let (instruction, id, form) = (self.instruction, self.instruction.id(), self.instruction.form());
        let (slots, modifiers, is_modified) = (id.slots(), id.modifiers(), instruction.is_modified());
        self.out.word(id.spelling());
        if self.is_explicit && id.spelling() == id.name() && form.encoding == Encoding::Vop3 {
            self.out.text("_e64");
        }
        let (mut end, mut grouping) = (self.out.len(), Grouping::default());
        self.out.push(b' ');
        let is_plain = !form.has(Rule::Grouped) && self.names.vgpr_msb == 0;
        for slot in slots {
            let mut start = self.out.len();
            if is_plain && !(is_modified && instruction.modifies(slot)) {
                self.operand(slot);
            } else if let Some(own) = self.dressed_operand(slot, end, &mut grouping) {
                start = own;
            } else {
                note(end..end);
                continue;
            }
            end = self.out.len() - Name::SEPARATOR.len();
            note(start..end);
        }
        self.out.truncate(end);
        for slot in modifiers {
            let start = self.out.len();
            if is_modified || slot.always {
                self.modifier(slot);
            }
            note(start..self.out.len());
        }
    }

    /// Appends an operand with all that can stand around it. Gives its start, unless it is not shown.
    #[inline(never)]
    fn dressed_operand(&mut self, slot: &Slot, end: usize, grouping: &mut Grouping) -> Option<usize> {
        if self.instruction.form().has(Rule::Grouped) {
            self.separate(slot, end, grouping).then_some(())?;
        }
        let start = self.out.len();
        let close = if self.instruction.modifies(slot) { self.source_modifiers(slot) } else { 0 };
        self.operand(slot);
        if close != 0 || self.names.vgpr_msb != 0 {
            self.out.truncate(self.out.len() - Name::SEPARATOR.len());
            if self.names.vgpr_msb != 0 {
                self.full_number(slot);
            }
            self.out.extend((close != 0).then_some(close));
            self.out.text(Name::SEPARATOR);
        }
        Some(start)
    }

    /// Mends the separator that follows `end`. Returns false if the operand is not shown.
    #[inline]
    fn separate(&mut self, slot: &Slot, end: usize, grouping: &mut Grouping) -> bool {
        let instruction = self.instruction;
        let is_nothing = |slot| matches!(instruction.operand(slot), Operand::Off | Operand::Immediate(0));
        if (slot.listed || slot.presence == Presence::Quiet) && is_nothing(slot) {
            return false;
        }
        let is_list = || instruction.id().slots().filter(|slot| slot.listed && !is_nothing(slot)).count() > 1;
        let mut replace = |separator| {
            self.out.truncate(end);
            self.out.text(separator);
        };
        if std::mem::replace(&mut grouping.follows_target, slot.kind == Kind::Export) {
            replace(" ");
        } else if grouping.in_list != slot.listed && is_list() {
            grouping.in_list = slot.listed;
            replace(if slot.listed { ", [" } else { "], " });
        } else if let Some(mnemonic) = instruction.id().second().filter(|_| slot.second && !grouping.has_second) {
            grouping.has_second = true;
            replace(" :: ");
            self.out.word(mnemonic);
            self.out.push(b' ');
        }
        true
    }

    /// Appends what stands before an operand. Returns what stands after it, or 0.
    #[inline]
    fn source_modifiers(&mut self, slot: &Slot) -> u8 {
        const WRAPPERS: [(&[u8; 8], u8); 6] = [
            (&[0; 8], 0),
            (b"-\0\0\0\0\0\0\0", 0),
            (b"|\0\0\0\0\0\0\0", b'|'),
            (b"-|\0\0\0\0\0\0", b'|'),
            (b"sext(\0\0\0", b')'),
            (b"neg(\0\0\0\0", b')'),
        ];
        let is_set = |bit: u8| usize::from((bit != 0) & self.instruction.bits().bit(bit));
        let (open, close) = WRAPPERS[match is_set(slot.neg) | is_set(slot.abs) << 1 {
            0 => 4 * is_set(slot.sext),
            1 if !matches!(self.instruction.operand(slot), Operand::Register(_)) => 5,
            both => both,
        }];
        self.out.padded_text(open);
        close
    }

    /// Appends an operand and [`Name::SEPARATOR`].
    #[inline(always)]
    fn operand(&mut self, slot: &Slot) {
        match self.instruction.register_name(slot) {
            Some((name, None)) => return self.out.name_in_list(name),
            Some((name, half)) => print_with_half(self.target, name, half, self.out),
            None => self.number(slot),
        }
        self.out.text(Name::SEPARATOR);
    }

    #[cold]
    fn full_number(&mut self, slot: &Slot) {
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
            self.out.text(" /*");
            print_register(self.target, Register { first: register.first + (high << 8), ..register }, self.out);
            self.out.text("*/");
        }
    }
}
