//! Wait states around MFMA and dot products, on gfx908 to gfx950.

use super::rule::{Hazard, Need, Pair, any, both, disputed, hazard, llvm_only, not_llvm};
use crate::class::*;
use crate::code::how::*;
use crate::finding::Source::{Both, Llvm};
use crate::registers::bank::*;
use gfxasm_isa::Feature;

const ALL: &str = "gfx908 gfx90a gfx940 gfx950";
const UNIFIED: &str = "gfx90a gfx940 gfx950";
const ACCUMULATOR_MOVE: Class = ACCUMULATOR_READ | ACCUMULATOR_WRITE;

#[rustfmt::skip]
pub(super) static RULES: &[Hazard] = &[
    hazard("valu-exec-mfma", ALL, Both, "An MFMA, and `v_accvgpr_write` on gfx908, needs 4 wait states after a VALU writes EXEC.")
        .between(any(VALU_WRITES_EXEC), any(MFMA | ACCUMULATOR_WRITE)).states(both(4))
        .refined(|pair| both(if pair.second.is(MFMA) || !pair.target.has(Feature::Gfx90a) { 4 } else { 0 })),

    hazard("valu-accumulator", "gfx908", Both, "An MFMA or `v_accvgpr_write` needs 2 wait states after a VALU writes a VGPR that it reads.")
        .between(any(VALU).writes(VGPR), any(MFMA | ACCUMULATOR_WRITE).reads(VGPR)).states(both(2)),
    hazard("mfma-agpr", "gfx908", Both, "An MFMA's result needs 4 wait states before use as A or B, 2 as a different C, passes + 2 before `v_accvgpr_read` and passes - 1 before `v_accvgpr_write`.")
        .between(any(MFMA).writes(AGPR), any(VALU).uses(SOURCE | WRITE, AGPR)).states(both(18)).refined(gfx908_result),
    hazard("mfma-agpr-addend", "gfx908", Both, "`v_accvgpr_write` needs passes - 3 wait states before it overwrites an MFMA's C.")
        .between(any(MFMA).uses(ADDEND, AGPR), any(ACCUMULATOR_WRITE).writes(AGPR)).states(both(13))
        .refined(|pair| both(pair.first.passes.saturating_sub(3))),
    hazard("accumulator-write", "gfx908", Both, "The result of `v_accvgpr_write` needs 3 wait states before it is read, or 1 before use as C.")
        .between(any(ACCUMULATOR_WRITE).writes(AGPR), any(VALU).reads(AGPR)).states(both(3))
        .refined(|pair| both(if pair.shared.is(ADDEND) { 1 } else { 3 })),
    hazard("accumulator-read-memory", "gfx908", Llvm, "A memory instruction needs 2 wait states before it reads the result of `v_accvgpr_read`.")
        .between(any(ACCUMULATOR_READ).writes(VGPR), any(VECTOR_MEMORY).reads(VGPR)).states(both(2)),
    hazard("valu-accumulator-memory", "gfx908", Llvm, "A memory instruction needs 2 wait states before it reads a VALU's result if an AGPR move comes between them.")
        .between(any(VALU).but(ACCUMULATOR_MOVE).writes(VGPR), any(VECTOR_MEMORY).reads(VGPR)).via(ACCUMULATOR_MOVE).states(both(2)),

    hazard("valu-mfma", UNIFIED, Both, "An MFMA needs 2 wait states after an ordinary VALU writes a register that it reads.")
        .between(any(VALU).but(MFMA | DOT).writes(VECTOR), any(MFMA).uses(SOURCE | KEPT, VECTOR)).states(both(2)),
    hazard("mfma-addend", UNIFIED, Both, "An MFMA whose C overlaps an earlier one's result needs up to passes + 2 wait states, unless it is the same registers.")
        .between(any(MFMA).writes(VECTOR), any(MFMA).uses(ADDEND, VECTOR)).states(both(18)).refined(addend),
    hazard("mfma-read", UNIFIED, Both, "An MFMA's result needs passes + 2 to passes + 4 wait states before it is read, and up to 19 for f64.")
        .between(any(MFMA).writes(VECTOR), any(VALU | VECTOR_MEMORY | EXPORT).uses(SOURCE | KEPT, VECTOR)).states(both(20)).refined(read),
    hazard("mfma-overwrite", UNIFIED, Both, "An MFMA's result needs as long before anything but an MFMA overwrites it.")
        .between(any(MFMA).writes(VECTOR), any(VALU | VECTOR_MEMORY).but(MFMA).writes(VECTOR)).states(both(20)).refined(overwrite),
    hazard("mfma-addend-overwrite", UNIFIED, Both, "An MFMA's C needs passes - 1 wait states before a VALU, or for LLVM a load, overwrites it.")
        .between(any(MFMA).but(DGEMM | SGEMM).uses(ADDEND, VECTOR), any(VALU | VECTOR_MEMORY).but(MFMA).writes(VECTOR)).states(both(15))
        .refined(|pair| if pair.second.is(VALU) { both(pair.first.passes - 1) } else { llvm_only(pair.first.passes - 1) }),
    hazard("dot-result", UNIFIED, Both, "A dot product's result needs 3 wait states before any use, except as the accumulator of the same opcode.")
        .between(any(DOT).writes(VGPR), any(VALU | VECTOR_MEMORY | EXPORT).uses(SOURCE | WRITE, VGPR)).states(both(3)).refined(dot),
    hazard("dgemm-fma", UNIFIED, Llvm, "`v_fma_f64` and `v_fmac_f64` need 2 wait states after an f64 MFMA, whatever their registers.")
        .between(any(DGEMM), any(FMA_F64)).states(both(2)),
    hazard("valu-dgemm-memory", "gfx90a", Llvm, "A memory instruction needs 2 wait states before it reads a VALU's result if an f64 MFMA comes between them.")
        .between(any(VALU).but(MFMA).writes(VECTOR), any(VECTOR_MEMORY).reads(VECTOR)).via(DGEMM).states(both(2)),
];

fn gfx908_result(pair: &Pair<'_>) -> Need {
    let passes = pair.first.passes;
    both(match () {
        () if pair.second.is(ACCUMULATOR_READ) => passes + 2,
        () if pair.second.is(ACCUMULATOR_WRITE) => passes - 1,
        () if pair.shared.is(FACTOR) => 4,
        () if pair.shared.is(ADDEND) && pair.shared.span != pair.pending.span => 2,
        () => 0,
    })
}

fn is_xdl(class: Class) -> bool {
    class & (DGEMM | SGEMM) == 0
}

fn addend(pair: &Pair<'_>) -> Need {
    let (first, second, passes) = (pair.first, pair.second, pair.first.passes);
    let (gfx940, gfx950) = (pair.target.has(Feature::Gfx940), pair.target.has(Feature::Gfx950));
    let overlapping = match () {
        () if first.is(DGEMM) && is_xdl(second.class) => both(0),
        () if first.is(DGEMM) => both(if passes == 4 { 4 } else { passes + 1 }),
        () if !gfx940 => both(passes + u8::from(second.is(DGEMM))),
        () if first.is(SGEMM) && is_xdl(second.class) => not_llvm(if gfx950 { 0 } else { passes }),
        () if first.is(SGEMM) => both(passes),
        () => both(passes + 1 + u8::from(gfx950 && (passes > 2 || is_xdl(second.class)))),
    };
    if pair.shared.span != pair.pending.span {
        return overlapping;
    }
    let same = match () {
        () if first.is(DGEMM) && second.is(DGEMM) && passes == 4 && second.passes == 4 => 4,
        () if gfx940 && passes == 2 => 2,
        () => 0,
    };
    let changes_unit = gfx940 && is_xdl(first.class) && !is_xdl(second.class);
    disputed(same, if changes_unit { overlapping.others } else { same })
}

/// The wait states until the result can be read by a VALU.
fn latency(pair: &Pair<'_>) -> u8 {
    let passes = pair.first.passes;
    match () {
        () if pair.first.is(SGEMM) || pair.first.is(DGEMM) && passes == 4 => passes + 2,
        () if pair.first.is(DGEMM) => passes + 3,
        () => passes + 3 + u8::from(pair.target.has(Feature::Gfx950) && passes > 2),
    }
}

fn unless_stalled(pair: &Pair<'_>, need: Need) -> Need {
    let why = "the MFMAs between them must wait for each other's passes, which may be enough, and shipped kernels rely on that";
    need.doubtful_if(pair.pending.stalled >= need.most(), why)
}

fn read(pair: &Pair<'_>) -> Need {
    match () {
        () if pair.second.is(MFMA) && pair.shared.is(ADDEND) => both(0),
        () if pair.first.is(DGEMM) && !pair.second.is(VALU) => both(if pair.first.passes == 4 { 9 } else { 18 }),
        () if !pair.shared.is(SOURCE) && pair.first.is(DGEMM) => overwrite(pair),
        () => unless_stalled(pair, both(latency(pair))),
    }
}

fn overwrite(pair: &Pair<'_>) -> Need {
    let others = latency(pair);
    unless_stalled(pair, disputed(if pair.first.is(DGEMM) { others.min(11) } else { others }, others))
}

fn dot(pair: &Pair<'_>) -> Need {
    let chained = pair.first.mnemonic == pair.second.mnemonic && (pair.shared.is(ADDEND) || !pair.shared.is(SOURCE));
    match () {
        () if chained => both(0),
        () if pair.second.is(MFMA) => not_llvm(3),
        () => both(3),
    }
}
