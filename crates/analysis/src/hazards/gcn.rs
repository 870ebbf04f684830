//! Wait states of gfx6 to gfx9, and the forwarding rules of gfx942 and gfx950.

use super::rule::{Hazard, Need, Pair, any, both, disputed, hazard, llvm_only, not_llvm};
use crate::class::*;
use crate::code::how::*;
use crate::finding::Source::{Both, Llvm, Manuals, Mesa};
use crate::registers::{HARDWARE as HARDWARE_BASE, bank::*};
use gfxasm_isa::Feature;

pub(crate) const GCN: &str = "gfx6 gfx7 gfx8 gfx9 gfx908 gfx90a gfx940 gfx950";
const FROM_GFX7: &str = "gfx7 gfx8 gfx9 gfx908 gfx90a gfx940 gfx950";
const FROM_GFX8: &str = "gfx8 gfx9 gfx908 gfx90a gfx940 gfx950";
const GFX9: &str = "gfx9 gfx908 gfx90a gfx940 gfx950";
const GFX94: &str = "gfx940 gfx950";
const TRAPSTS: u16 = HARDWARE_BASE + 3;

#[rustfmt::skip]
pub(super) static RULES: &[Hazard] = &[
    hazard("setreg-getreg", GCN, Both, "`s_getreg` needs 2 wait states after `s_setreg` or `s_setvskip` writes the same hardware register.")
        .between(any(SETREG | SETS_VSKIP).writes(HARDWARE), any(GETREG).reads(HARDWARE)).states(both(2))
        .refined(|pair| if pair.first.is(SETREG) { both(2) } else { not_llvm(2) }),
    hazard("setreg-setreg", GCN, Both, "Two `s_setreg` of one hardware register need 2 wait states between them, or 1 before gfx8.")
        .between(any(SETREG).writes(HARDWARE), any(SETREG).writes(HARDWARE)).states(both(2))
        .refined(|pair| both(if pair.target.has(Feature::Gfx8) { 2 } else { 1 })),
    hazard("setreg-rfe", FROM_GFX8, Both, "`s_rfe` needs 1 wait state after `s_setreg` of TRAPSTS.")
        .between(any(SETREG), any(RFE)).states(both(1))
        .refined(|pair| both((HARDWARE_BASE + (pair.first.value & 63) == TRAPSTS).into())),
    hazard("vskip-vector", GFX9, Manuals, "A vector instruction needs 2 wait states after `s_setreg` of MODE.vskip.")
        .between(any(SETS_VSKIP), any(VALU | VECTOR_MEMORY | EXPORT)).states(not_llvm(2))
        .refined(|pair| not_llvm(if pair.first.is(SETREG) { 2 } else { 0 })),
    hazard("valu-zero-flag", GFX9, Manuals, "A VALU that takes `src_vccz` or `src_execz` needs 5 wait states after a VALU writes VCC or EXEC.")
        .between(any(VALU).writes(VCC | EXEC), any(VALU).uses(ZERO_FLAG, VCC | EXEC)).states(not_llvm(5)),
    hazard("valu-lane-select", GCN, Both, "The lane number of `v_readlane` and `v_writelane` needs 4 wait states after a VALU writes it.")
        .between(any(VALU).writes(SCALAR), any(READ_LANE | WRITE_LANE).uses(LANE_SELECT, SCALAR)).states(both(4)),
    hazard("valu-div-fmas", GCN, Both, "`v_div_fmas` needs 4 wait states after a VALU writes VCC.")
        .between(any(VALU).writes(VCC), any(DIV_FMAS).uses(LANE_MASK, VCC)).states(both(4)),
    hazard("valu-sgpr-vmem", FROM_GFX8, Both, "A vector memory instruction needs 5 wait states after a VALU writes an SGPR that it reads.")
        .between(any(VALU).writes(SCALAR), any(VMEM).reads(SCALAR)).states(both(5)),
    hazard("valu-exec-vmem", FROM_GFX8, Llvm, "LLVM also puts 5 wait states between a VALU that writes EXEC and a vector memory instruction.")
        .between(any(VALU).writes(EXEC), any(VMEM).uses(ACTIVE_LANES, EXEC)).states(llvm_only(5)),
    hazard("valu-sgpr-smem", "gfx6", Llvm, "A scalar load needs 4 wait states after a VALU writes an SGPR that it reads.")
        .between(any(VALU).writes(SCALAR), any(SMEM).reads(SCALAR)).states(both(4)),
    hazard("salu-buffer-load", "gfx6", Llvm, "`s_buffer_load` needs 4 wait states after a SALU writes an SGPR that it reads.")
        .between(any(SALU).writes(SCALAR), any(SMEM).reads(SCALAR)).states(both(4))
        .refined(|pair| both(if pair.second.is(DESCRIBED) { 4 } else { 0 })),
    hazard("store-data-valu", FROM_GFX7, Both, "A VALU that overwrites the data of a store wider than 64 bits needs 1 wait state, or 2 from gfx940 on.")
        .between(any(WIDE_STORE).uses(DATA, VECTOR), any(VALU).writes(VECTOR)).states(both(2))
        .refined(|pair| both(if pair.target.has(Feature::Gfx940) { 2 } else { 1 })),
    hazard("store-data-load", GFX9, Manuals, "A load that overwrites the data of a store wider than 64 bits needs 1 wait state.")
        .between(any(WIDE_STORE).uses(DATA, VECTOR), any(VECTOR_MEMORY).writes(VECTOR)).states(not_llvm(1)),
    hazard("valu-dpp", FROM_GFX8, Both, "A DPP instruction needs 2 wait states after a VALU writes a VGPR that it reads.")
        .between(any(VALU).writes(VGPR), any(DPP).reads(VGPR)).states(both(2))
        .refined(|pair| both(2).doubtful_if(!pair.shared.is(PERMUTED), "DPP moves only the first source between lanes, and shipped kernels do this")),
    hazard("write-dpp", FROM_GFX8, Llvm, "LLVM also puts 2 wait states between a load and DPP, and counts the DPP destination as read.")
        .between(any(VALU | VECTOR_MEMORY).writes(VGPR), any(DPP).uses(SOURCE | WRITE, VGPR)).states(llvm_only(2)),
    hazard("valu-exec-dpp", FROM_GFX8, Both, "A DPP instruction needs 5 wait states after a VALU writes EXEC.")
        .between(any(VALU).writes(EXEC), any(DPP).uses(ACTIVE_LANES, EXEC)).states(both(5)),
    hazard("m0-message", FROM_GFX8, Both, "`s_sendmsg`, `s_ttracedata` and GDS instructions need 1 wait state after a SALU writes M0.")
        .between(any(SALU).writes(M0), any(M0_MESSAGE).reads(M0)).states(both(1)),
    hazard("m0-index", GFX9, Both, "`s_movrel`, `v_interp`, `addtid`, `lds_direct` and transfers to or from LDS need 1 wait state after a SALU writes M0; the manuals omit buffer loads.")
        .between(any(SALU).writes(M0), any(M0_INDEX).reads(M0)).states(both(1))
        .refined(|pair| if pair.second.is(FILLS_LDS) && pair.second.is(DESCRIBED) { llvm_only(1) } else { both(1) }),
    hazard("valu-vcc-operand", "gfx9 gfx908 gfx90a", Manuals, "A VALU that reads VCC as data needs 1 wait state after a VALU writes it.")
        .between(any(VALU).writes(VCC), any(VALU).uses(SOURCE, VCC)).states(not_llvm(1)),
    hazard("interp-readlane", "gfx6", Mesa, "`v_readlane` and `v_readfirstlane` need 1 wait state after `v_interp` writes their source.")
        .between(any(INTERP).writes(VGPR), any(READ_LANE).reads(VGPR)).states(not_llvm(1)),

    hazard("shifted-result", GFX94, Both, "A VALU that reads or partly keeps a VGPR needs 1 wait state after a write to it with `dst_sel`, `op_sel[3]` or a byte select.")
        .between(any(SHIFTED_RESULT).writes(VGPR), any(VALU).uses(SOURCE | KEPT, VGPR)).states(both(1)),
    hazard("shifted-overwrite", GFX94, Llvm, "LLVM also puts 1 wait state between such a write and a VALU that overwrites the whole VGPR.")
        .between(any(SHIFTED_RESULT).writes(VGPR), any(VALU).writes(VGPR)).states(llvm_only(1)),
    hazard("packed-result", GFX94, Llvm, "LLVM puts 1 wait state between a packed instruction with `op_sel_hi[0]` set and a VALU that touches its result, and the manuals between `v_fma_mixhi` and a reader.")
        .between(any(PACKED_RESULT | HIGH_MIX).writes(VGPR), any(VALU).uses(SOURCE | WRITE, VGPR)).states(both(1))
        .refined(packed_result),
    hazard("trans-valu", GFX94, Both, "A VALU that is not transcendental needs 1 wait state before it reads a transcendental result.")
        .between(any(TRANS).writes(VGPR), any(VALU).but(TRANS).uses(SOURCE | KEPT, VGPR)).states(both(1))
        .refined(|pair| if pair.shared.is(SOURCE) { both(1) } else { not_llvm(1) }),
    hazard("valu-sgpr-valu", GFX94, Both, "A VALU needs 2 wait states before it reads an SGPR, VCC or EXEC that a VALU wrote; the manuals exempt a carry-in, as which the mask of `v_cndmask` is taken.")
        .between(any(VALU).writes(MASKS | EXEC), any(VALU).reads(MASKS | EXEC)).states(both(2))
        .refined(|pair| if  pair.shared.is(LANE_MASK) { llvm_only(2) } else { both(2) }),
    hazard("valu-exec-lane", GFX94, Both, "`v_readlane`, `v_readfirstlane` and `v_writelane` need 4 wait states after a VALU writes EXEC.")
        .between(any(VALU_WRITES_EXEC), any(READ_LANE | WRITE_LANE)).states(both(4)),
    hazard("valu-readlane", GFX94, Both, "`v_readlane` and `v_readfirstlane` need 1 wait state after a VALU writes their source.")
        .between(any(VALU).writes(VGPR), any(READ_LANE).reads(VGPR)).states(both(1)),
    hazard("cmpx-swap", "gfx950", Both, "`v_permlane*_swap` needs 4 wait states after `v_cmpx`.")
        .between(any(VALU_WRITES_EXEC), any(PERMLANE)).states(both(4)),
    hazard("valu-swap", "gfx950", Both, "`v_permlane*_swap` needs 2 wait states after a VALU writes one of its operands.")
        .between(any(VALU).writes(VGPR), any(PERMLANE).uses(SOURCE | KEPT, VGPR)).states(both(2)),
];

fn packed_result(pair: &Pair<'_>) -> Need {
    let others = pair.first.is(HIGH_MIX) && pair.shared.is(SOURCE | KEPT);
    disputed(pair.first.is(PACKED_RESULT).into(), others.into())
}
