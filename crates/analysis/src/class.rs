//! The kinds of instruction that rules tell apart, one bit each.

pub(crate) type Class = u128;

macro_rules! classes {
    ($($(#[$doc:meta])* $name:ident)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($name,)* Count }
        $($(#[$doc])* pub(crate) const $name: Class = 1 << Bit::$name as u32;)*
        pub(crate) const COUNT: usize = Bit::Count as usize;
    };
}

classes! {
    VALU
    /// Scalar arithmetic and moves: every scalar encoding but SOPP and SMEM.
    SALU
    /// A SALU that is no wait or marker.
    PLAIN_SALU
    SOPP
    SMEM
    /// Buffer, image, flat, global and scratch.
    VMEM
    DS
    EXPORT
    /// `lds_param_load` and `lds_direct_load`.
    PARAMETER_LOAD
    UNKNOWN

    BRANCH
    CONDITIONAL
    BRANCHES_ON_VCCZ
    CALL
    /// `s_setpc`: a return, a long branch or an indirect jump.
    JUMP
    END
    CODE_END
    TRAP
    GET_PC
    /// `s_add_pc_i64`, the long branch of gfx1250.
    ADD_PC
    /// Passes control in a way that is not followed, such as `s_cbranch_g_fork`.
    FORK

    LOAD
    STORE
    ATOMIC
    FLOAT_ATOMIC
    SCALAR_STORE
    /// `flat_*`, whose address may be in LDS.
    FLAT
    /// Buffer and image instructions, and `s_buffer_*`.
    DESCRIBED
    SAMPLE
    BVH
    GDS
    CACHE
    /// Loads straight into LDS.
    FILLS_LDS
    /// Covered by an `s_clause`.
    IN_CLAUSE
    MESSAGE
    BARRIER
    PREFETCH
    /// Reads more than 64 bits of data after it issues.
    WIDE_STORE
    /// An image instruction of 16 bytes or more.
    LONG_IMAGE
    /// A buffer instruction whose offset has bit 1 or 2 set.
    UNALIGNED_BUFFER

    TRANS
    DOT

    DPP
    INTERP
    DIV_FMAS
    FMA_F64
    SHIFT_64
    READ_LANE
    WRITE_LANE
    PERMLANE
    V_NOP
    /// Its registers depend on M0.
    INDEXED
    /// Its result is moved within its destination register.
    SHIFTED_RESULT
    /// VOP3P with `op_sel_hi[0]` set.
    PACKED_RESULT
    /// `v_*_mixhi_*`.
    HIGH_MIX
    MFMA
    /// An MFMA of f64.
    DGEMM
    /// An MFMA of f32 inputs on gfx942 and gfx950.
    SGEMM
    WMMA
    ACCUMULATOR_READ
    ACCUMULATOR_WRITE
    VALU_WRITES_SCALAR
    WRITES_SGPR
    VALU_WRITES_EXEC
    SALU_WRITES_EXEC

    NOP
    SETREG
    SETS_MODE
    SETS_VSKIP
    GETREG
    /// Reads a status register that changes while instructions are in flight.
    GETS_STATUS
    /// `s_sethalt` and `s_setprio`.
    SETS_STATE
    SET_VGPR_MSB
    /// `s_alloc_vgpr`.
    ALLOCATES
    RFE
    DENORM_MODE
    CLAUSE
    /// Reads M0 for a message or for GDS.
    M0_MESSAGE
    /// Reads M0 as an index or an LDS address.
    M0_INDEX
    WRITES_SCRATCH_BASE
    READS_SCRATCH_BASE
    ASYNC_BARRIER

    WAITCNT
    WAITS_FOR_ALL
    WAITS_FOR_SMEM
    WAITS_FOR_STORES
    DEPCTR
    SA_SDST
    VA_VCC
    VM_VSRC
    VA_SDST
    VA_VDST
    /// Waits for both `sa_sdst` and `va_sdst`.
    SCALAR_WRITES_DONE
    /// A scalar instruction that reads an SGPR of an armed pair. Only the hazard pass knows.
    READS_ARMED_SGPR
    /// The same for VCC.
    READS_ARMED_VCC
}

pub(crate) const SCALAR_UNIT: Class = SALU | SOPP;
pub(crate) const VECTOR_MEMORY: Class = VMEM | DS;
pub(crate) const ANY: Class = VALU | SALU | SOPP | SMEM | VMEM | DS | EXPORT | PARAMETER_LOAD;
/// Ends a basic block.
pub(crate) const TRANSFER: Class = BRANCH | CALL | JUMP | END | CODE_END | UNKNOWN | FORK;

#[inline]
pub(crate) const fn when(condition: bool, class: Class) -> Class {
    if condition { class } else { 0 }
}
