//! Prints an instruction as LLVM does.

use crate::symbolic::{self, print_format, print_swizzle};
use crate::text::Text;
use gfxasm_isa::{
    Classes, Encoding, Feature, Forced, Half, Halves, Instruction, Kind, Modifier, ModifierSlot, Operand, Presence,
    Range, Register, RegisterFile, Role, Run, Slot, Style, Table, Target, ValueType, code, inline_code,
};

const FLOATS: [&str; 9] = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];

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
    Printer { target, instruction, names, forced: instruction.spelling().forced, is_explicit: false, out }
        .print(|_| {});
}

/// Where the text of each of a form's operands lies, and then that of each modifier.
pub(crate) type Spans = arrayvec::ArrayVec<std::ops::Range<usize>, 40>;

pub(crate) fn print_with_spans(instruction: &Instruction, out: &mut Vec<u8>, spans: &mut Spans) {
    let (target, names) = (instruction.target(), Names::default());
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

pub(crate) struct Printer<'a> {
    pub target: &'a Target,
    pub instruction: &'a Instruction,
    pub names: Names<'a>,
    /// Wraps the literal.
    pub forced: Option<Forced>,
    /// Avoids the spellings of LLVM that assemble to something else.
    pub is_explicit: bool,
    pub out: &'a mut Vec<u8>,
}

impl Printer<'_> {
    /// Gives `note` the [`Spans`].
    pub fn print(&mut self, mut note: impl FnMut(std::ops::Range<usize>)) {
        let form = self.instruction.id();
        self.out.word(form.spelling());
        if self.is_explicit && form.spelling() == form.name() && form.record().encoding == Encoding::Vop3 {
            self.out.text("_e64");
        }
        let has_groups = matches!(form.record().encoding, Encoding::Image | Encoding::Export | Encoding::Vopd);
        let (is_modified, mut grouping, mut end) =
            (self.instruction.is_modified(), Grouping::default(), self.out.len());
        self.out.push(b' ');
        for slot in form.slots() {
            if (has_groups || slot.presence == Presence::Quiet) && !self.separate(slot, end, &mut grouping) {
                note(end..end);
                continue;
            }
            let start = self.out.len();
            let close =
                if is_modified && slot.neg | slot.abs | slot.sext != 0 { self.source_modifiers(slot) } else { 0 };
            self.operand(slot);
            if close != 0 {
                self.out.push(close);
            }
            end = self.out.len();
            note(start..end);
            self.out.text(", ");
        }
        self.out.truncate(end);
        for slot in form.modifiers() {
            let start = self.out.len();
            if is_modified || slot.always {
                self.modifier(slot);
            }
            note(start..self.out.len());
        }
    }

    /// Mends the separator that follows `end`. Returns false if the operand is not shown.
    #[inline(never)]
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
    #[inline(never)]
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

    #[inline(always)]
    fn operand(&mut self, slot: &Slot) {
        let Some((name, half)) = self.instruction.register_name(slot) else { return self.number(slot) };
        self.out.name(name);
        print_half(self.target, half, self.out);
        if self.names.vgpr_msb != 0 {
            self.full_number(slot);
        }
    }

    #[inline(never)]
    fn number(&mut self, slot: &Slot) {
        match self.instruction.operand(slot) {
            Operand::Constant(_) => self.constant(slot.code(self.instruction.bits()), slot.value_type),
            Operand::Literal(value) => self.literal(slot, value),
            Operand::Immediate(value) => self.immediate(slot, value),
            _ => self.out.text("off"),
        }
    }

    #[inline(always)]
    fn immediate(&mut self, slot: &Slot, value: i64) {
        match (slot.kind, self.names.branch) {
            (Kind::Label, Some(name)) => self.out.extend_from_slice(name),
            (Kind::Label | Kind::Number, _)
                if slot.range == Range::Either && self.instruction.spelling().is_negative =>
            {
                self.out.decimal((value as i16).into())
            }
            (Kind::Number, _) if value <= 64 => self.out.decimal(value),
            (Kind::Version, _) if self.instruction.spelling().is_written => self.out.signed_hex(value),
            (Kind::Hex | Kind::Number, _) => self.out.signed_hex(value),
            _ => symbolic::print(self.target.processor, slot.kind, value as u32, self.out),
        }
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

    #[inline]
    fn constant(&mut self, code: u16, value_type: ValueType) {
        match code {
            // As a float it would be read as a literal that fills one half.
            code::HALF.. if value_type == ValueType::SplatF16 && self.is_explicit => {
                self.out.hex(gfxasm_isa::inline_value(value_type, code));
            }
            code::INVERSE_TAU if value_type.bits() == 64 => self.out.text("0.15915494309189532"),
            code::HALF.. => self.out.text(FLOATS[usize::from(code - code::HALF) % FLOATS.len()]),
            _ => self.out.decimal(gfxasm_isa::inline_value(ValueType::B64, code) as i64),
        }
    }

    #[inline(never)]
    fn literal(&mut self, slot: &Slot, value: u64) {
        if let Some(name) = self.names.literal {
            return self.out.extend_from_slice(name);
        }
        let is_wide = self.instruction.literal_length() == 8;
        let (value_type, processor) = (slot.value_type, self.target.processor);
        let is_short_double = value_type == ValueType::F64 && is_wide && value as u32 == 0;
        let shown = match value_type {
            _ if is_short_double
                && value != 0
                && self.forced.is_none()
                && self.instruction.id().slots().any(|slot| slot.kind == Kind::Literal) =>
            {
                return self.out.hex(value >> 32);
            }
            _ if value_type.bits() == 16 && slot.kind == Kind::Value => value & 0xffff,
            ValueType::B64 if self.instruction.spelling().is_negative && !is_wide && processor.has(Feature::Gfx125) => {
                i64::from(value as i32) as u64
            }
            _ => value,
        };
        let meant = if value_type == ValueType::F64 && !is_wide { value << 32 } else { value };
        let as_inline = inline_code(processor, value_type, meant)
            .or_else(|| if meant == value { None } else { inline_code(processor, value_type, value) });
        let is_never_inline = slot.kind == Kind::Value && !slot.classes.meets(Classes::CONSTANT);
        let as_inline = as_inline.filter(|&code| !is_never_inline || code < code::HALF);
        if let Some(code) =
            as_inline.filter(|_| (slot.role == Role::Immediate || is_never_inline) && self.forced.is_none())
        {
            return self.constant(code, value_type);
        }
        // Without its wrapper, the number would be encoded another way.
        let needed = match is_wide {
            true => (as_inline.is_some()
                || is_short_double
                || value <= u64::from(u32::MAX) >> u8::from(self.instruction.spelling().is_written))
            .then_some(Forced::Literal64),
            false => as_inline.and(Some(Forced::Literal)).filter(|_| slot.kind == Kind::Value),
        };
        let wrapper = self.forced.filter(|_| slot.kind == Kind::Value || as_inline.is_none()).or(needed).map(
            |forced| match forced {
                Forced::Literal => "lit(",
                Forced::Literal32 => "lit32(",
                Forced::Literal64 => "lit64(",
            },
        );
        self.out.text(wrapper.unwrap_or(""));
        self.out.hex(shown);
        self.out.text(wrapper.map_or("", |_| ")"));
    }

    #[inline(always)]
    fn modifier(&mut self, slot: &ModifierSlot) {
        let value = slot.range.read(&slot.field, self.instruction.bits());
        if slot.always || value != slot.default.into() {
            self.modifier_with_value(slot, value);
        }
    }

    #[inline(never)]
    fn modifier_with_value(&mut self, slot: &ModifierSlot, value: i64) {
        let (out, processor, bits) = (&mut *self.out, self.target.processor, value as u32);
        let is_shown_by_halves = self.instruction.form().encoding == Encoding::Vinterp
            && slot.style == Style::List
            && self.instruction.spelling().is_written
            && !self.instruction.spelling().has_op_sel;
        if self.target.halves == Halves::Plain && slot.with_halves
            || self.target.halves != Halves::Plain && is_shown_by_halves
        {
            return;
        }
        out.push(b' ');
        let choice = if slot.style == Style::Choice { Table::of(slot).word_for(processor, bits) } else { None };
        out.word(choice.map_or_else(|| Modifier::of(slot).word(), |(word, _)| word));
        if slot.style == Style::Flag || matches!(choice, Some((_, None))) {
            return;
        }
        out.push(b':');
        let mut list = |width, count| {
            out.push(b'[');
            out.elements(bits, width, count);
            out.push(b']');
        };
        match (slot.style, choice) {
            (Style::List, _) => list(1, slot.length.into()),
            (Style::Lanes, _) => list(3, 8),
            (_, Some((word, _))) if word.bytes() == b"quad_perm" => list(2, 4),
            (_, Some((_, Some(index)))) => out.decimal(index.into()),
            (Style::Named | Style::NamedOrNumber, _) => {
                let bypasses = bits == 3 && self.instruction.modifier(Modifier::Scope) == Some(3);
                let bypass = Table::of(slot).word_for(processor, bits | 8).filter(|_| bypasses);
                match bypass.or_else(|| Table::of(slot).word_for(processor, bits)) {
                    Some((word, _)) => out.word(word),
                    None => out.signed_hex(value),
                }
            }
            (Style::Format, _) => print_format(processor, bits, out),
            (Style::Swizzle, _) if !self.is_explicit => print_swizzle(processor, bits, out),
            (Style::Small, _) if value > 10 => out.signed_hex(value),
            (Style::Hex, _) => out.signed_hex(value),
            _ => out.decimal(value),
        }
    }
}
