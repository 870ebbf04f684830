//! Which classes each form of instruction has, worked out once a form.

use crate::class::*;
use crate::insertion::DEPENDENCY_FIELDS;
use crate::waits::Waits;
use gfxasm_isa::{Encoding, Extension, FORM_COUNT, Feature, Flag, Instruction, Target};

/// What all instructions of one form share.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facts {
    pub class: Class,
    pub mnemonic: &'static str,
    pub waits: Waits,
    pub passes: u8,
    /// Its matrices may have 8-bit elements, which doubles its passes.
    pub mixed_formats: bool,
    /// `op_sel[3:2]` chooses a byte of its destination.
    pub selects_byte: bool,
}

pub(crate) struct Forms {
    /// For each form, 1 more than its place in `facts`, or 0.
    places: Vec<u16>,
    facts: Vec<Facts>,
}

impl Default for Forms {
    fn default() -> Self {
        Self { places: vec![0; FORM_COUNT], facts: Vec::new() }
    }
}

impl Forms {
    #[inline]
    pub fn facts(&mut self, target: &Target, instruction: &Instruction) -> &Facts {
        let place = &mut self.places[instruction.id().index()];
        if *place == 0 {
            self.facts.push(classify(target, instruction));
            *place = self.facts.len() as u16;
        }
        &self.facts[usize::from(*place) - 1]
    }
}

/// The classes that follow from a flag of the description.
const BY_FLAG: &[(Flag, Class)] = &[
    (Flag::Valu, VALU),
    (Flag::Smem, SMEM),
    (Flag::Vmem, VMEM),
    (Flag::Load, LOAD),
    (Flag::Store, STORE),
    (Flag::Atomic, ATOMIC),
    (Flag::Sample, SAMPLE),
    (Flag::Bvh, BVH),
    (Flag::Cache, CACHE),
    (Flag::Message, MESSAGE),
    (Flag::Barrier, BARRIER),
    (Flag::Branch, BRANCH),
    (Flag::Conditional, CONDITIONAL),
    (Flag::Call, CALL),
    (Flag::End, END),
    (Flag::Transcendental, TRANS),
    (Flag::Indexed, INDEXED),
];

/// The classes of the mnemonics that start in one of these ways.
const BY_NAME: &[(&[&str], Class)] = &[
    (&["s_setpc_b64", "s_set_pc_i64"], JUMP),
    (&["s_cbranch_i_fork", "s_cbranch_g_fork", "s_cbranch_join"], FORK),
    (&["s_add_pc_i64"], JUMP | ADD_PC),
    (&["s_cbranch_vcc"], BRANCHES_ON_VCCZ),
    (&["s_getpc_b64", "s_get_pc_i64"], GET_PC),
    (&["s_code_end"], CODE_END),
    (&["s_trap", "s_sethalt"], TRAP),
    (&["s_rfe"], RFE | END),
    (&["s_nop"], NOP),
    (&["s_setreg"], SETREG),
    (&["s_getreg"], GETREG),
    (&["s_setvskip"], SETS_VSKIP),
    (&["s_sethalt", "s_setprio"], SETS_STATE),
    (&["s_set_vgpr_msb"], SET_VGPR_MSB),
    (&["s_alloc_vgpr"], ALLOCATES),
    (&["s_denorm_mode"], DENORM_MODE),
    (&["s_clause"], CLAUSE),
    (&["s_inst_prefetch"], PREFETCH),
    (&["s_waitcnt_depctr", "s_wait_alu"], DEPCTR),
    (&["s_sendmsg", "s_ttracedata"], M0_MESSAGE),
    (&["s_movrel"], M0_INDEX),
    (&["s_buffer_"], DESCRIBED),
    (&["v_interp_"], INTERP | M0_INDEX),
    (&["v_dot", "v_dual_dot"], DOT),
    (&["v_div_fmas"], DIV_FMAS),
    (&["v_fma_f64", "v_fmac_f64"], FMA_F64),
    (&["v_lshlrev_b64", "v_lshrrev_b64", "v_ashrrev_i64"], SHIFT_64),
    (&["v_readlane", "v_readfirstlane"], READ_LANE),
    (&["v_writelane"], WRITE_LANE),
    (&["v_permlane"], PERMLANE),
    (&["v_nop"], V_NOP),
    (&["v_fma_mixhi"], HIGH_MIX),
    (&["v_cvt_scalef32_sr_pk_fp4"], SHIFTED_RESULT),
    (&["v_accvgpr_read"], ACCUMULATOR_READ),
    (&["v_accvgpr_write"], ACCUMULATOR_WRITE),
    (&["ds_read_addtid", "ds_write_addtid"], M0_INDEX),
    (&["ds_atomic_async_barrier"], ASYNC_BARRIER),
];

#[cold]
fn classify(target: &Target, instruction: &Instruction) -> Facts {
    let (form, mnemonic) = (instruction.form(), instruction.mnemonic());
    let has = |flag: Flag| form.effects & flag.bit() != 0;
    let is_named = |starts: &[&str]| starts.iter().any(|start| mnemonic.starts_with(start));
    let mut class = match form.encoding {
        Encoding::Sopp => SOPP,
        Encoding::Ds => DS,
        Encoding::LdsDirect => PARAMETER_LOAD,
        Encoding::Export => EXPORT,
        Encoding::Flat => FLAT,
        Encoding::Mubuf | Encoding::Mtbuf | Encoding::Image => DESCRIBED,
        _ => when(has(Flag::Salu), SALU),
    };
    class |= when(matches!(form.extension, Extension::Dpp16 | Extension::Dpp8), DPP);
    BY_FLAG.iter().for_each(|&(flag, given)| class |= when(has(flag), given));
    BY_NAME.iter().for_each(|&(starts, given)| class |= when(is_named(starts), given));

    let is = |wanted: Class| class & wanted != 0;
    let waits = match form.encoding {
        Encoding::Vinterp => Waits::One(gfxasm_isa::Counter::Export),
        _ => Waits::of(target, mnemonic),
    };
    let is_float =
        ["_f16", "_f32", "_f64", "_bf16", "_fmin", "_fmax", "_fcmpswap"].iter().any(|part| mnemonic.contains(part));
    let mut derived = when(has(Flag::Wait) && waits != Waits::None, WAITCNT)
        | when(is(SALU) && !is(SETS_VSKIP) && mnemonic != "s_version" && !has(Flag::Wait), PLAIN_SALU)
        | when(is(VMEM) && is(ATOMIC) && is_float, FLOAT_ATOMIC)
        | when(is(SMEM) && is(STORE | ATOMIC), SCALAR_STORE);
    let mut passes = 0;
    if has(Flag::Matrix) {
        let (unit, length) =
            if target.has(Feature::Gfx11) { (WMMA, wmma_delay(target, mnemonic)) } else { mfma(target, mnemonic) };
        (derived, passes) = (derived | unit, length);
    }
    let selects_byte = ["sr_fp8", "sr_bf8", "pk_fp4_"].iter().any(|part| mnemonic.contains(part));
    Facts { class: class | derived, mnemonic, waits, passes, mixed_formats: mnemonic.ends_with("f8f6f4"), selects_byte }
}

/// An MFMA's classes and passes.
fn mfma(target: &Target, mnemonic: &str) -> (Class, u8) {
    let slow = if mnemonic.contains("_4x4x") {
        2
    } else if mnemonic.contains("_16x16x") {
        8
    } else {
        16
    };
    match () {
        () if mnemonic.ends_with("f64") => {
            (MFMA | DGEMM, if slow == 2 || target.has(Feature::Gfx950) { slow * 2 } else { slow })
        }
        () if !target.has(Feature::Gfx940) => (MFMA, slow),
        () if mnemonic.ends_with("_f32") => (MFMA | SGEMM, slow),
        // One block has twice the throughput of several.
        () => (MFMA, if mnemonic.contains("b_") { slow } else { slow / 2 }),
    }
}

/// How many VALUs run beside a WMMA.
fn wmma_delay(target: &Target, mnemonic: &str) -> u8 {
    let dense = if mnemonic.ends_with("iu8") { 8 } else { 4 };
    match () {
        () if !target.has(Feature::Gfx125) || mnemonic.ends_with("_f32") => 0,
        () if mnemonic.starts_with("v_swmmac") => dense / 2,
        () => dense,
    }
}

/// The classes of an `s_waitcnt_depctr` whose operand has these bits.
pub(crate) fn dependency_wait(value: u16) -> Class {
    dependency_class(DEPENDENCY_FIELDS.iter().fold(0, |class, field| class | when(value & field.2 == 0, field.0)))
}

pub(crate) fn dependency_class(fields: Class) -> Class {
    DEPCTR | fields | when(fields & SA_SDST != 0 && fields & VA_SDST != 0, SCALAR_WRITES_DONE)
}
