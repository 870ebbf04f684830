//! Hazards of gfx10 and later. Most hold at any distance, until some kind of instruction ends them.

use super::rule::{Hazard, Need, Pair, Remedy, any, both, hazard, llvm_only, not_llvm};
use crate::class::*;
use crate::code::how::*;
use crate::finding::Source::{Both, Llvm, Manuals};
use crate::registers::bank::*;
use gfxasm_isa::Feature;

const GFX11_WAVE64: &str = "gfx11 gfx115, wave64";
const GRAPHICS: &str = "gfx11 gfx115 gfx12";
/// These wait for every VALU before them.
const DRAIN: Class = VECTOR_MEMORY | EXPORT;
/// On gfx12, these wait for every scalar write before them.
const SETTLE: Class = SMEM | DESCRIBED;
const STORE_WAIT: Remedy = Remedy::Line("s_waitcnt_vscnt null, 0", SALU | WAITCNT | WAITS_FOR_STORES);
const SGPR_READ: u16 = OPERAND | KEPT | HANDED_OVER;

#[rustfmt::skip]
pub(super) static RULES: &[Hazard] = &[
    hazard("vmem-scalar-write", "gfx10", Llvm, "A scalar write to an SGPR, M0 or EXEC that a memory instruction reads needs a VALU or a wait for `vm_vsrc` before it.")
        .between(any(VECTOR_MEMORY).uses(READ, SCALAR), any(SALU | SMEM).writes(SCALAR)).until_depctr(VM_VSRC, VALU | WAITS_FOR_ALL)
        .refined(|pair| both(1).doubtful_if(pair.shared.is(IMPLIED), "LLVM 22 overlooks a write that no operand names")),
    hazard("smem-valu-write", "gfx10", Llvm, "A VALU write to an SGPR that a scalar load reads needs a SALU or `lgkmcnt(0)` before it.")
        .between(any(SMEM).reads(SCALAR), any(VALU).writes(MASKS | M0))
        .until(any(PLAIN_SALU | WAITS_FOR_SMEM)).cured(Remedy::Line("s_mov_b32 null, 0", SALU | PLAIN_SALU)),
    hazard("exec-read-cmpx", "gfx10", Llvm, "`v_cmpx` needs a VALU that writes an SGPR, or a wait for `sa_sdst`, after another unit reads EXEC.")
        .between(any(ANY).but(VALU).uses(READ, EXEC), any(VALU).writes(EXEC)).until_depctr(SA_SDST, VALU_WRITES_SCALAR),
    hazard("lds-branch-vmem", "gfx10", Llvm, "An LDS instruction, a branch and a vector memory instruction need `s_waitcnt_vscnt null, 0` among them.")
        .between(any(DS), any(VMEM)).via(BRANCH).until(any(VECTOR_MEMORY | WAITS_FOR_STORES)).cured(STORE_WAIT).refined(outside_clauses),
    hazard("vmem-branch-lds", "gfx10", Llvm, "The same holds in the other order.")
        .between(any(VMEM), any(DS)).via(BRANCH).until(any(VECTOR_MEMORY | WAITS_FOR_STORES)).cured(STORE_WAIT).refined(outside_clauses),
    hazard("image-buffer", "gfx10", Llvm, "A buffer instruction whose offset has bit 1 or 2 set needs 1 wait state after an image instruction of 16 bytes or more.")
        .between(any(LONG_IMAGE), any(UNALIGNED_BUFFER)).states(both(1)),
    hazard("atomic-denorm-mode", "gfx10 gfx103", Llvm, "`s_denorm_mode` needs 3 wait states, a VALU or a wait after a floating-point atomic.")
        .between(any(FLOAT_ATOMIC), any(DENORM_MODE)).states(both(3)).until(any(VALU | WAITCNT)),
    hazard("cmpx-permlane", "gfx10 gfx103 gfx11 gfx115 gfx12 gfx125", Both, "`v_permlane` needs a VALU after `v_cmpx`; LLVM does not count `v_nop`, and skips gfx10.3.")
        .between(any(VALU_WRITES_EXEC), any(PERMLANE)).until(any(VALU).but(V_NOP)).refined(permlane).cured(Remedy::IdleValu),

    hazard("trans-use", "gfx11", Llvm, "A VALU that reads a transcendental result needs 6 VALUs, 2 transcendentals or a wait for `va_vdst` before it.")
        .between(any(TRANS).writes(VGPR), any(VALU).uses(SOURCE | KEPT, VGPR)).valus(both(6)).until_depctr(VA_VDST, DRAIN)
        .refined(|pair| both(if pair.pending.transcendentals < 2 { 6 } else { 0 })),
    hazard("partial-forwarding", GFX11_WAVE64, Llvm, "A VALU that reads two fresh VGPRs, one written before a SALU write of EXEC and one after it, needs a wait for `va_vdst`.")
        .between(any(VALU).writes(VGPR), any(VALU).uses(SOURCE | KEPT, VGPR)).via(SALU_WRITES_EXEC).paired(2).valus(both(5))
        .until_depctr(VA_VDST, DRAIN).refined(partial_forwarding),
    hazard("mask-write", GFX11_WAVE64, Llvm, "A SALU write to an SGPR that a VALU read as a lane mask needs a wait for `sa_sdst` before it is read.")
        .between(any(SALU).uses(ARMED_WRITE, MASKS), any(ANY).uses(SGPR_READ, MASKS)).until_depctr(SA_SDST, 0).lingering(),
    hazard("mask-write-sgpr", GFX11_WAVE64, Llvm, "After a VALU makes such a write, LLVM waits for `va_sdst`; Mesa does not.")
        .between(any(VALU).uses(ARMED_WRITE, SGPR), any(VALU).uses(SGPR_READ, SGPR)).asked_by(llvm_only(1)).until_depctr(VA_SDST, 0).lingering(),
    hazard("mask-write-vcc", GFX11_WAVE64, Llvm, "After a VALU makes such a write to VCC, LLVM waits for `va_vcc`; Mesa does not.")
        .between(any(VALU).uses(ARMED_WRITE, VCC), any(VALU).uses(SGPR_READ, VCC)).asked_by(llvm_only(1)).until_depctr(VA_VCC, 0).lingering(),
    hazard("wmma-factor", "gfx11 gfx115 gfx12 gfx125", Both, "A WMMA needs 1 VALU before it takes an earlier one's result as A, B or index, and up to 9 on gfx1250.")
        .between(any(WMMA).writes(VGPR), any(WMMA).uses(FACTOR, VGPR)).valus(both(17)).refined(|pair| both(pair.first.passes + 1)),
    hazard("valu-parameter-load", GRAPHICS, Llvm, "A parameter load into a VGPR that a VALU uses must wait for that VALU with its `wait_vdst` field.")
        .between(any(VALU).uses(READ | WRITE, VGPR), any(PARAMETER_LOAD).writes(VGPR)).valus(both(15))
        .until_depctr(VA_VDST, DRAIN).refined(parameter_load),
    hazard("vmem-parameter-load", GRAPHICS, Llvm, "A parameter load into a VGPR that a memory instruction uses needs a VALU or a wait for `vm_vsrc` before it.")
        .between(any(VECTOR_MEMORY).uses(READ | WRITE, VGPR), any(PARAMETER_LOAD).but(VM_VSRC).writes(VGPR))
        .until_depctr(VM_VSRC, VALU | EXPORT | WAITS_FOR_ALL),

    hazard("sgpr-read-salu", "gfx12", Both, "Once a VALU has read an SGPR pair, a SALU write to it needs a wait for `sa_sdst` before it is read or handed to another function.")
        .between(any(SALU).but(CALL).uses(ARMED_WRITE, MASKS), any(SCALAR_UNIT | VALU).uses(SGPR_READ, MASKS)).until_depctr(SA_SDST, SETTLE),
    hazard("sgpr-read-valu", "gfx12", Both, "A VALU write to such a pair needs a wait for `va_sdst` before a VALU reads it.")
        .between(any(VALU).uses(ARMED_WRITE, SGPR), any(VALU | CALL | JUMP).uses(SGPR_READ, SGPR)).until_depctr(VA_SDST, SETTLE | READS_ARMED_SGPR)
        .refined(valu_or_handed_over),
    hazard("sgpr-read-vcc", "gfx12", Both, "The same holds for VCC, with a wait for `va_vcc`.")
        .between(any(VALU).uses(ARMED_WRITE, VCC), any(VALU | CALL | JUMP).uses(SGPR_READ, VCC)).until_depctr(VA_VCC, SETTLE | READS_ARMED_VCC)
        .refined(valu_or_handed_over),
    hazard("state-getreg", "gfx12 gfx125", Manuals, "`s_getreg` of the wave's state needs 1 instruction after `s_sethalt` or `s_setprio`.")
        .between(any(SETS_STATE), any(GETS_STATUS)).states(not_llvm(1)),

    hazard("trans-result", "gfx125", Both, "A VALU that is not transcendental needs 1 VALU before it reads a transcendental result.")
        .between(any(TRANS).writes(VGPR | MASKS), any(VALU).but(TRANS).uses(OPERAND | KEPT, VGPR | MASKS)).valus(both(1)),
    hazard("trans-source", "gfx125", Both, "It needs the same before it overwrites a transcendental's source.")
        .between(any(TRANS).reads(VGPR), any(VALU).but(TRANS).writes(VGPR)).valus(both(1)),
    hazard("wmma-result", "gfx125", Llvm, "A VALU needs 2 to 8 VALUs before it reads or overwrites a WMMA's result.")
        .between(any(WMMA).writes(VGPR), any(VALU).but(WMMA | TRANS).uses(SOURCE | WRITE, VGPR)).valus(both(16)).refined(|pair| both(pair.first.passes)),
    hazard("wmma-source", "gfx125", Llvm, "It needs the same before it overwrites a WMMA's A, B or index.")
        .between(any(WMMA).uses(FACTOR, VGPR), any(VALU).but(WMMA | TRANS).writes(VGPR)).valus(both(16)).refined(|pair| both(pair.first.passes)),
    hazard("mode-vgpr-msb", "gfx125", Manuals, "`s_set_vgpr_msb` needs 1 instruction after `s_setreg` of MODE.")
        .between(any(SETS_MODE), any(SET_VGPR_MSB)).states(not_llvm(1)),
    hazard("scratch-base", "gfx125", Llvm, "A read of the flat scratch base needs 10 scalar writes, or a wait for `sa_sdst` and `va_sdst`, after a write to s102 or s103.")
        .between(any(WRITES_SCRATCH_BASE), any(READS_SCRATCH_BASE)).counting(WRITES_SGPR)
        .until(any(SCALAR_WRITES_DONE)).cured(Remedy::Dependency(SA_SDST | VA_SDST)).refined(|pair| both((pair.pending.passed < 10).into())),
];

fn permlane(pair: &Pair<'_>) -> Need {
    let any_valu = pair.pending.valus > 0;
    match () {
        () if pair.target.has(Feature::Gfx11) && any_valu => llvm_only(1),
        () if pair.target.has(Feature::Gfx11) || !pair.target.has(Feature::Gfx103) => both(1),
        () => not_llvm((!any_valu).into()),
    }
}

fn valu_or_handed_over(pair: &Pair<'_>) -> Need {
    both((pair.second.is(VALU) || pair.shared.is(HANDED_OVER)).into())
}

fn outside_clauses(pair: &Pair<'_>) -> Need {
    let why = "LLVM 22 overlooks this in a function whose vector memory instructions are all in clauses";
    both(1).doubtful_if(pair.first.is(IN_CLAUSE) || pair.second.is(IN_CLAUSE), why)
}

fn partial_forwarding(pair: &Pair<'_>) -> Need {
    let mut others = pair.second_uses.iter().filter(|used| used.span != pair.shared.span);
    both(if others.any(|used| used.is(SOURCE | KEPT) && used.span.overlaps(pair.pending.partner)) { 5 } else { 0 })
}

fn parameter_load(pair: &Pair<'_>) -> Need {
    // Transcendentals finish out of order, so that only a wait for all is sure.
    let unordered = pair.first.is(TRANS) || pair.pending.transcendentals > 0;
    let field = pair.second.value as u8;
    both(if unordered && field > 0 { 15 } else { field })
}
