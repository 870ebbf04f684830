//! Decodes a function into the form that the passes read.

use crate::class::*;
use crate::classify::{self, Facts, Forms};
use crate::code::{Code, Op, Use, WHOLE, how};
use crate::graph::Graph;
use crate::registers::{EXEC, HARDWARE, SCC, Span, VCC, bank};
use crate::waits::{Limits, Waits};
use gfxasm_isa::{
    Access, Effects, Encoding, Feature, Flag, Instruction, Modifier, Operand, Part, RegisterFile, RegisterUse, Role,
    Target,
};

/// Operand codes of values that are not registers of their own.
const VCCZ: u16 = 251;
const EXECZ: u16 = 252;
const SCRATCH_BASE: [u16; 2] = [230, 231];

const MODE: u16 = 1;
const VSKIP_BIT: u16 = 28;
/// STATUS, STATE_PRIV, EXCP_FLAG_PRIV and EXCP_FLAG_USER on gfx12.
const STATUS_REGISTERS: [u16; 4] = [2, 4, 17, 18];
const SCRATCH_BASE_REGISTERS: [u16; 2] = [20, 21];

/// The classes whose instructions need a look at their fields.
const DETAILED: Class =
    SOPP | SETREG | GETREG | SETS_VSKIP | WAITCNT | BRANCH | VMEM | DS | EXPORT | PARAMETER_LOAD | INTERP | MFMA | WMMA;

pub(crate) fn lower(target: &Target, forms: &mut Forms, bytes: &[u8], code: &mut Code) {
    code.ops.clear();
    code.uses.clear();
    code.classes = 0;
    let forwards = target.has(Feature::Gfx940);
    let (mut offset, mut clause_end) = (0, 0);
    while offset < bytes.len() {
        let first_use = code.uses.len();
        let mut op = Op { offset: offset as u32, first_use: first_use as u32, states: 1, ..Op::default() };
        if let Ok(instruction) = gfxasm_isa::decode(target, &bytes[offset..]) {
            let (facts, effects) = (forms.facts(target, &instruction), instruction.effects());
            (op.class, op.mnemonic, op.waits, op.passes) = (facts.class, facts.mnemonic, facts.waits, facts.passes);
            (op.counters, op.length) = (effects.counters(), instruction.bytes().len() as u8);
            op.class |= add_uses(target, op.class, &effects, &mut code.uses);
            if op.is(DETAILED) {
                add_details(target, facts, &instruction, &effects, &mut op, &mut code.uses);
            } else if forwards && op.is(VALU) {
                op.class |= result_placement(facts, &instruction);
            }
            op.use_count = (code.uses.len() - first_use) as u8;
        } else {
            (op.class, op.mnemonic) = (UNKNOWN, "an unknown instruction");
            op.length = gfxasm_isa::encoded_length(target, &bytes[offset..]) as u8;
        }
        op.class |= when(code.ops.len() < clause_end, IN_CLAUSE);
        if op.is(CLAUSE) {
            clause_end = code.ops.len() + 2 + usize::from(op.value & 63);
        }
        offset += usize::from(op.length);
        code.classes |= op.class;
        code.ops.push(op);
    }
}

/// The ways in which an instruction of this class reads an operand.
#[inline]
fn reading(class: Class, used: &RegisterUse) -> u16 {
    let (is_matrix, is_dot) = (class & (MFMA | WMMA) != 0, class & DOT != 0);
    match used.role {
        Some(Role::CarryIn) => how::LANE_MASK,
        Some(Role::Src1) if class & (READ_LANE | WRITE_LANE) != 0 => how::SOURCE | how::LANE_SELECT,
        Some(Role::Src0 | Role::Src1) if is_matrix => how::SOURCE | how::FACTOR,
        Some(Role::Src2 | Role::Dst) if is_matrix || is_dot => how::SOURCE | how::ADDEND,
        Some(Role::Data | Role::Data1) => how::SOURCE | how::DATA,
        Some(Role::Src0) if class & DPP != 0 => how::SOURCE | how::PERMUTED,
        Some(_) => how::SOURCE,
        None if used.register.first == EXEC && class & SCALAR_UNIT == 0 => how::ACTIVE_LANES,
        None if used.register.first == VCC && class & VALU != 0 => how::LANE_MASK,
        None => how::IMPLIED,
    }
}

/// Appends the instruction's uses, and returns the classes that follow from them.
#[inline]
fn add_uses(target: &Target, class: Class, effects: &Effects, uses: &mut Vec<Use>) -> Class {
    // A VALU that loads has an `lds_direct` operand.
    let (mut derived, mut written) = (when(class & VALU != 0 && effects.has(Flag::Load), M0_INDEX), 0);
    for used in effects.registers() {
        let mut ways = if used.access == Access::Write { 0 } else { reading(class, used) };
        let mut span = Span::of(used.register);
        if used.register.file == RegisterFile::Scalar && span.first >= SCC {
            derived |= when(SCRATCH_BASE.contains(&span.first), READS_SCRATCH_BASE);
            (span, ways) = match span.first {
                VCCZ => (Span::new(VCC, 2), how::ZERO_FLAG),
                EXECZ => (Span::new(EXEC, 2), how::ZERO_FLAG),
                _ => continue,
            };
        }
        let mut halves = match used.part {
            Part::Low => 1,
            Part::High => 2,
            Part::Whole | Part::Merged => WHOLE,
        };
        if used.access != Access::Read {
            ways |= how::WRITE;
            written |= span.bank();
            derived |= when(span.overlaps(Span::new(102, 2)), WRITES_SCRATCH_BASE);
            // Before gfx11 a VALU writes half a register by writing back the other half.
            if used.part == Part::Merged || halves != WHOLE && class & VALU != 0 && !target.has(Feature::Gfx11) {
                (ways, halves) = (ways | how::KEPT, WHOLE);
            }
        }
        uses.push(Use { halves, ..Use::new(span, ways) });
    }
    if written & bank::SCALAR != 0 {
        let (valu, exec) = (class & VALU != 0, written & bank::EXEC != 0);
        derived |= WRITES_SGPR
            | when(valu, VALU_WRITES_SCALAR)
            | when(exec, if valu { VALU_WRITES_EXEC } else { SALU_WRITES_EXEC });
    }
    derived
}

/// Whether the result does not start at its register's low end, for forwarding on gfx942.
fn result_placement(facts: &Facts, instruction: &Instruction) -> Class {
    const DWORD: u32 = 6;
    match instruction.form().encoding {
        Encoding::Vop3 => {
            let byte = facts.selects_byte && instruction.modifier(Modifier::OpSel).is_some_and(|bits| bits & 4 != 0);
            when(byte || instruction.selects_high_result(), SHIFTED_RESULT)
        }
        Encoding::Vop3p => {
            when(instruction.modifier(Modifier::OpSelHi).is_some_and(|bits| bits & 1 != 0), PACKED_RESULT)
        }
        _ if instruction.form().extension != gfxasm_isa::Extension::Sdwa => 0,
        _ => when(instruction.modifier(Modifier::DstSel).is_some_and(|select| select != DWORD), SHIFTED_RESULT),
    }
}

fn add_details(
    target: &Target,
    facts: &Facts,
    instruction: &Instruction,
    effects: &Effects,
    op: &mut Op,
    uses: &mut Vec<Use>,
) {
    let own = &mut uses[op.first_use as usize..];
    let field = |modifiers: &[Modifier]| modifiers.iter().find_map(|&modifier| instruction.modifier(modifier));
    if op.is(VMEM | DS) {
        op.class |= memory_classes(instruction, effects, own);
    } else if op.is(MFMA | WMMA) {
        // Beside an accumulating destination, the last source is the index of a sparse matrix.
        if own.first().is_some_and(|result| result.is(how::ADDEND)) {
            own[1..]
                .iter_mut()
                .filter(|used| used.is(how::ADDEND))
                .for_each(|index| index.how ^= how::ADDEND | how::FACTOR);
        }
        let widest = if op.is(MFMA) { 8 } else { 16 };
        let is_wide = own.iter().any(|used| used.is(how::FACTOR) && used.span.count() == widest);
        op.passes <<= u8::from(facts.mixed_formats && is_wide);
    } else if op.is(PARAMETER_LOAD) {
        op.value = field(&[Modifier::WaitVdst, Modifier::WaitVaVdst]).unwrap_or(0) as u16;
        op.class |= when(op.value == 0, VA_VDST) | when(field(&[Modifier::WaitVmVsrc]) == Some(0), VM_VSRC);
    } else if op.is(INTERP) {
        op.value = field(&[Modifier::WaitExp]).unwrap_or(0) as u16;
    } else if op.is(EXPORT) {
        op.value = instruction
            .operands()
            .find_map(|operand| if let Operand::Immediate(to) = operand { Some(to as u16) } else { None })
            .unwrap_or(0);
    } else {
        // SOPP and SOPK keep their number in their first two bytes.
        op.value = u16::from_le_bytes(instruction.bytes().first_chunk().copied().unwrap_or_default());
        add_control_details(target, op, uses);
    }
}

fn memory_classes(instruction: &Instruction, effects: &Effects, uses: &[Use]) -> Class {
    let data = uses.iter().find(|used| used.is(how::DATA)).map_or(0, |used| used.span.count());
    let transfers = effects.has(Flag::LdsTransfer);
    let class = when(transfers, M0_INDEX) | when(transfers && effects.has(Flag::Load), FILLS_LDS);
    class
        | match instruction.form().encoding {
            Encoding::Ds => when(effects.has(Flag::Gds), GDS | M0_MESSAGE),
            Encoding::Image => {
                when(data > 2 && instruction.modifier(Modifier::R128) == Some(1), WIDE_STORE)
                    | when(instruction.bytes().len() >= 16, LONG_IMAGE)
            }
            Encoding::Mubuf | Encoding::Mtbuf => {
                let has_offset_register = effects.registers().iter().any(|used| used.role == Some(Role::Offset));
                let offset = instruction.modifier(Modifier::Offset).unwrap_or(0);
                when(data > 2 && !has_offset_register, WIDE_STORE) | when(offset & 6 != 0, UNALIGNED_BUFFER)
            }
            _ => when(data > 2, WIDE_STORE),
        }
}

fn add_control_details(target: &Target, op: &mut Op, uses: &mut Vec<Use>) {
    let id = op.value & 63;
    let hardware = |id: u16, ways| Use::new(Span::new(HARDWARE + id, 1), ways);
    if op.is(NOP) {
        op.states = (op.value as u8 & (crate::insertion::longest_nop(target) - 1)) + 1;
    } else if op.is(DEPCTR) {
        op.class |= classify::dependency_wait(op.value);
    } else if op.is(WAITCNT) && uses.len() > op.first_use as usize {
        // It adds a register to its count, which then proves nothing.
        op.waits = Waits::None;
    } else if op.is(WAITCNT) {
        op.class |= Limits::decode(target, op).class(target);
        op.class |= when(op.waits == Waits::Idle, classify::dependency_wait(0));
    } else if op.is(SETS_VSKIP) {
        uses.push(hardware(MODE, how::WRITE));
    } else if op.is(SETREG) {
        let (first, width) = (op.value >> 6 & 31, (op.value >> 11) + 1);
        op.class |= when(id == MODE, SETS_MODE | when((first..first + width).contains(&VSKIP_BIT), SETS_VSKIP));
        uses.push(hardware(id, how::WRITE));
    } else if op.is(GETREG) {
        op.class |= when(STATUS_REGISTERS.contains(&id), GETS_STATUS)
            | when(SCRATCH_BASE_REGISTERS.contains(&id), READS_SCRATCH_BASE);
        uses.push(hardware(id, how::IMPLIED));
    }
}

/// Which pair of bits of `s_set_vgpr_msb` extends an operand.
fn msb_field(encoding: Encoding, mnemonic: &str, role: Option<Role>) -> Option<u16> {
    match role? {
        Role::Data if matches!(encoding, Encoding::Mubuf | Encoding::Mtbuf | Encoding::Image) => Some(3),
        Role::Src1 if mnemonic.starts_with("v_fmamk") => Some(2),
        Role::Src0 | Role::Address => Some(0),
        Role::Src1 | Role::Data => Some(1),
        Role::Src2 | Role::Data1 => Some(2),
        Role::Dst => Some(3),
        _ => None,
    }
}

/// On gfx1250, adds to each VGPR the high bits that `s_set_vgpr_msb` has set on the first path to it.
pub(crate) fn apply_vgpr_msbs(target: &Target, bytes: &[u8], code: &mut Code, graph: &Graph) {
    if code.classes & SET_VGPR_MSB == 0 {
        return;
    }
    let mut at_start = vec![None; graph.blocks.len()];
    let mut done = vec![false; code.ops.len()];
    for (index, block) in graph.blocks.iter().enumerate() {
        let mut msbs: u16 = at_start[index].unwrap_or(0);
        for at in block.ops.clone() {
            let op = &code.ops[at];
            if op.is(SET_VGPR_MSB) {
                msbs = op.value & 0xff;
            } else if !std::mem::replace(&mut done[at], true)
                && msbs != 0
                && let Ok(instruction) = gfxasm_isa::decode(target, &bytes[op.offset as usize..])
            {
                let effects = instruction.effects();
                let operands = effects.registers().iter().filter(|used| used.register.file == RegisterFile::Vector);
                for (used, operand) in
                    code.uses[op.use_range()].iter_mut().filter(|used| used.bank == bank::VGPR).zip(operands)
                {
                    let high = msb_field(instruction.form().encoding, op.mnemonic, operand.role)
                        .map_or(0, |field| msbs >> (2 * field) & 3);
                    used.span = Span::new(used.span.first + 256 * high, used.span.count());
                }
            }
        }
        block.successors().for_each(|next| _ = at_start[next].get_or_insert(msbs));
    }
}
