//! All that an instruction reads, writes and counts, named or not.

use crate::{Feature, Half, Instruction, Modifier, Operand, Register, RegisterFile, set_bits};
use gfxasm_form::{Access, Counter, Encoding, Extension, Flag, Role, Rule, Slot, code};

/// An image instruction with 13 address registers has the most.
const MOST_USES: usize = 20;
const SCC: u16 = 253;
const LDS_DIRECT: u16 = 254;

/// How much of a register is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// All 32 bits.
    Whole,
    /// The low 16 bits. A write keeps the others.
    Low,
    /// The high 16 bits. A write keeps the others.
    High,
    /// A write that keeps some bytes or some active lanes, or that may not happen.
    Merged,
}

/// Registers that an instruction reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegisterUse {
    /// Which ones.
    pub register: Register,
    /// The operand that names them, if one does.
    pub role: Option<Role>,
    /// What happens to them. A tied destination is read and written.
    pub access: Access,
    /// How much of them.
    pub part: Part,
}

/// A set of counters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Counters(u16);

impl Counters {
    /// Whether it has this one.
    #[inline]
    pub fn contains(self, counter: Counter) -> bool {
        self.0 >> counter as u32 & 1 != 0
    }

    /// Whether it has none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Its members.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Counter> {
        set_bits(self.0).map_while(|bit| Counter::ALL.get(bit).copied())
    }
}

/// What one instruction does. SCC and MODE appear as flags, such as [`Flag::WritesScc`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    bits: u64,
    uses: [RegisterUse; MOST_USES],
    count: u8,
}

impl Effects {
    /// The registers that it uses: its operands in written order, then EXEC, VCC and M0.
    #[inline]
    pub fn registers(&self) -> &[RegisterUse] {
        &self.uses[..self.count.into()]
    }

    /// Whether it has a flag.
    #[inline]
    pub fn has(&self, flag: Flag) -> bool {
        self.bits & flag.bit() != 0
    }

    /// Its flags.
    pub fn flags(&self) -> impl Iterator<Item = Flag> {
        Flag::ALL.iter().copied().filter(|&flag| self.has(flag))
    }

    /// The counters that it raises.
    #[inline]
    pub fn counters(&self) -> Counters {
        Counters((self.bits >> Counter::FIRST_BIT) as u16)
    }

    #[inline]
    fn push(&mut self, used: RegisterUse) {
        self.uses[usize::from(self.count)] = used;
        self.count += 1;
    }

    #[inline]
    fn push_implicit(&mut self, first: u16, count: u8, reads: bool, writes: bool) {
        let access = match (reads, writes) {
            (false, false) => return,
            (true, false) => Access::Read,
            (false, true) => Access::Write,
            (true, true) => Access::ReadWrite,
        };
        self.push(RegisterUse {
            register: Register::new(RegisterFile::Scalar, first, count),
            role: None,
            access,
            part: Part::Whole,
        });
    }
}

impl Instruction {
    /// All that it reads, writes and counts.
    ///
    /// ```
    /// use gfxasm_isa::{Access, Flag, Target, code, decode};
    ///
    /// // s_and_saveexec_b64 s[0:1], vcc
    /// let effects = decode(&Target::from_id("gfx942").unwrap(), &0xbe80_206a_u32.to_le_bytes()).unwrap().effects();
    /// let exec = effects.registers().last().unwrap();
    /// assert_eq!((exec.register.first, exec.role, exec.access), (code::EXEC, None, Access::ReadWrite));
    /// assert!(effects.has(Flag::WritesScc));
    /// ```
    #[inline(always)]
    pub fn effects(&self) -> Effects {
        let form = self.form();
        let unused = RegisterUse {
            register: Register::new(RegisterFile::Scalar, 0, 0),
            role: None,
            access: Access::Read,
            part: Part::Whole,
        };
        let mut effects = Effects { bits: form.effects, uses: [unused; MOST_USES], count: 0 };
        let mut data_is_in_lds = false;
        match form.encoding {
            Encoding::Ds if self.is_set(Modifier::Gds) => {
                effects.bits |= Flag::Gds.bit() | Flag::ReadsM0.bit() | Counter::Export.bit()
            }
            Encoding::Mubuf | Encoding::Global | Encoding::Scratch if self.is_set(Modifier::Lds) => {
                effects.bits |= Flag::LdsTransfer.bit() | Flag::ReadsM0.bit();
                data_is_in_lds = true;
            }
            _ if matches!(form.extension, Extension::Dpp16 | Extension::Dpp8) => effects.bits |= Flag::Convergent.bit(),
            _ => {}
        }
        for (slot, operand) in self.slots() {
            let Operand::Register(register) = operand else { continue };
            match (register.file, register.first) {
                (RegisterFile::Scalar, code::NULL) => {}
                (RegisterFile::Scalar, SCC) => effects.bits |= Flag::ReadsScc.bit(),
                (RegisterFile::Scalar, LDS_DIRECT) => effects.bits |= Flag::ReadsM0.bit() | Flag::Load.bit(),
                _ if data_is_in_lds && slot.access != Access::Read => {}
                _ => effects.push(RegisterUse {
                    register,
                    role: Some(slot.role),
                    access: slot.access,
                    part: self.part(slot, register),
                }),
            }
        }
        if effects.has(Flag::Atomic)
            && effects.bits & Counter::Store.bit() != 0
            && effects.registers().iter().any(|used| used.access != Access::Read)
        {
            effects.bits ^= Counter::Store.bit() | Counter::Load.bit();
        }
        if form.has(Rule::Vopd3) {
            effects.bits &= !Flag::ReadsVcc.bit();
        }
        let mask = if self.target().wave64 { 2 } else { 1 };
        effects.push_implicit(code::EXEC, mask, effects.has(Flag::ReadsExec), effects.has(Flag::WritesExec));
        effects.push_implicit(code::VCC, mask, effects.has(Flag::ReadsVcc), false);
        effects.push_implicit(code::M0, 1, effects.has(Flag::ReadsM0), effects.has(Flag::WritesM0));
        effects
    }

    /// Whether the last element of a VOP3 instruction's `op_sel`, which places its result, is set.
    #[inline]
    pub fn selects_high_result(&self) -> bool {
        let slot = self
            .id()
            .modifier(Modifier::OpSel)
            .filter(|_| matches!(self.form().encoding, Encoding::Vop3 | Encoding::Vinterp));
        slot.is_some_and(|slot| slot.field.read(self.bits()) >> (slot.length - 1) & 1 != 0)
    }

    #[inline]
    fn part(&self, slot: &Slot, register: Register) -> Part {
        const PARTIAL: u64 = Flag::Merges.bit() | Flag::LowHalf.bit() | Flag::HighHalf.bit();
        let form = self.form();
        match register.half {
            Some(Half::Low) => Part::Low,
            Some(Half::High) => Part::High,
            None if slot.access == Access::Read || slot.role == Role::CarryOut => Part::Whole,
            None if form.effects & PARTIAL == 0
                && form.extension == Extension::None
                && slot.value_type.bits() != 16 =>
            {
                Part::Whole
            }
            None => self.written_part(slot, register),
        }
    }

    fn written_part(&self, slot: &Slot, register: Register) -> Part {
        const WORD_0: u32 = 4;
        const WORD_1: u32 = 5;
        const DWORD: u32 = 6;
        const UNUSED_PRESERVE: u32 = 2;
        let form = self.form();
        let has = |flag: Flag| form.effects & flag.bit() != 0;
        let skips_lanes = || {
            let masks = [Modifier::RowMask, Modifier::BankMask].map(|mask| self.modifier(mask));
            masks != [Some(15); 2] || !self.is_set(Modifier::BoundCtrl)
        };
        // Older 16-bit instructions clear the other half, unless they can choose one.
        let keeps_half = || self.target().has(Feature::Gfx10) || self.modifier(Modifier::OpSel).is_some();
        match form.extension {
            _ if has(Flag::Merges) => Part::Merged,
            _ if register.file == RegisterFile::Scalar => Part::Whole,
            Extension::Dpp16 if skips_lanes() => Part::Merged,
            Extension::Sdwa if self.modifier(Modifier::DstUnused) != Some(UNUSED_PRESERVE) => Part::Whole,
            Extension::Sdwa => match self.modifier(Modifier::DstSel) {
                None | Some(DWORD) => Part::Whole,
                Some(WORD_0) => Part::Low,
                Some(WORD_1) => Part::High,
                Some(_) => Part::Merged,
            },
            _ if has(Flag::LowHalf) => Part::Low,
            _ if has(Flag::HighHalf) => Part::High,
            _ if slot.value_type.bits() == 16 && register.count == 1 && has(Flag::Valu) && keeps_half() => {
                if self.selects_high_result() { Part::High } else { Part::Low }
            }
            _ => Part::Whole,
        }
    }
}
