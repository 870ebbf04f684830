//! The `.amdhsa_*` directives, and where their values go.

use Availability::{All, From, FromBefore, Lacking};
use gfxasm_isa::Feature::{ArchitectedFlatScratch, Gfx7, Gfx8, Gfx9, Gfx10, Gfx11, Gfx12, Gfx90a, Gfx125};
use gfxasm_isa::{Feature, Target, set_bits};

const RSRC3: u8 = 44;
const RSRC1: u8 = 48;
const RSRC2: u8 = 52;
const PROPERTIES: u8 = 56;

/// Bits of one word: its byte offset, the lowest bit, and the count.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bits(pub u8, pub u8, pub u8);

#[derive(Clone, Copy, Debug)]
enum Availability {
    All,
    From(Feature),
    Lacking(Feature),
    FromBefore(Feature, Feature),
}

/// How a directive's value reaches its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rule {
    /// As it is, with this default.
    Plain(u8),
    /// As it is, off by default. When on, it takes this many user SGPRs.
    UserSgprs(u8),
    Wave32,
    TgSplit,
    WorkgroupProcessor,
    UserSgprCount,
    Vgprs,
    Sgprs,
    AccumOffset,
    /// It has no bits of its own, and adds to the SGPR count.
    Reserve,
    ReserveXnack,
}

/// One directive of an `.amdhsa_kernel` block.
#[derive(Debug)]
pub struct Field {
    /// Its name, without `.amdhsa_`.
    pub name: &'static str,
    pub(super) bits: Bits,
    availability: Availability,
    pub(super) rule: Rule,
}

const fn field(name: &'static str, bits: Bits, availability: Availability, rule: Rule) -> Field {
    Field { name, bits, availability, rule }
}

/// Every directive, in the order of a listing. A name has two rows if its bits differ between processors.
#[rustfmt::skip]
pub static FIELDS: [Field; 52] = {
    use Rule::*;
    const NO_BITS: Bits = Bits(0, 0, 0);
    const OWN_SCRATCH: Availability = Lacking(ArchitectedFlatScratch);
    [
    field("group_segment_fixed_size",         Bits(0, 0, 32),          All,                      Plain(0)),
    field("private_segment_fixed_size",       Bits(4, 0, 32),          All,                      Plain(0)),
    field("kernarg_size",                     Bits(8, 0, 32),          All,                      Plain(0)),
    field("user_sgpr_count",                  Bits(RSRC2, 1, 5),       Lacking(Gfx125),          UserSgprCount),
    field("user_sgpr_count",                  Bits(RSRC2, 1, 6),       From(Gfx125),             UserSgprCount),
    field("user_sgpr_private_segment_buffer", Bits(PROPERTIES, 0, 1),  OWN_SCRATCH,              UserSgprs(4)),
    field("user_sgpr_dispatch_ptr",           Bits(PROPERTIES, 1, 1),  All,                      UserSgprs(2)),
    field("user_sgpr_queue_ptr",              Bits(PROPERTIES, 2, 1),  All,                      UserSgprs(2)),
    field("user_sgpr_kernarg_segment_ptr",    Bits(PROPERTIES, 3, 1),  All,                      UserSgprs(2)),
    field("user_sgpr_dispatch_id",            Bits(PROPERTIES, 4, 1),  All,                      UserSgprs(2)),
    field("user_sgpr_flat_scratch_init",      Bits(PROPERTIES, 5, 1),  OWN_SCRATCH,              UserSgprs(2)),
    field("user_sgpr_kernarg_preload_length", Bits(PROPERTIES, 16, 7), From(Feature::KernargPreload), UserSgprs(1)),
    field("user_sgpr_kernarg_preload_offset", Bits(PROPERTIES, 23, 9), From(Feature::KernargPreload), Plain(0)),
    field("user_sgpr_private_segment_size",   Bits(PROPERTIES, 6, 1),  All,                      UserSgprs(1)),
    field("wavefront_size32",                 Bits(PROPERTIES, 10, 1), From(Gfx10),              Wave32),
    field("uses_dynamic_stack",               Bits(PROPERTIES, 11, 1), All,                      Plain(0)),
    field("system_sgpr_private_segment_wavefront_offset", Bits(RSRC2, 0, 1), OWN_SCRATCH,        Plain(0)),
    field("enable_private_segment",           Bits(RSRC2, 0, 1),       From(ArchitectedFlatScratch), Plain(0)),
    field("system_sgpr_workgroup_id_x",       Bits(RSRC2, 7, 1),       All,                      Plain(1)),
    field("system_sgpr_workgroup_id_y",       Bits(RSRC2, 8, 1),       All,                      Plain(0)),
    field("system_sgpr_workgroup_id_z",       Bits(RSRC2, 9, 1),       All,                      Plain(0)),
    field("system_sgpr_workgroup_info",       Bits(RSRC2, 10, 1),      All,                      Plain(0)),
    field("system_vgpr_workitem_id",          Bits(RSRC2, 11, 2),      All,                      Plain(0)),
    field("next_free_vgpr",                   Bits(RSRC1, 0, 6),       All,                      Vgprs),
    field("next_free_sgpr",                   Bits(RSRC1, 6, 4),       All,                      Sgprs),
    field("accum_offset",                     Bits(RSRC3, 0, 6),       From(Gfx90a),             AccumOffset),
    field("named_barrier_count",              Bits(RSRC3, 14, 3),      From(Gfx125),             Plain(0)),
    field("reserve_vcc",                      NO_BITS,                 All,                      Reserve),
    field("reserve_flat_scratch",             NO_BITS,                 FromBefore(Gfx7, ArchitectedFlatScratch), Reserve),
    field("reserve_xnack_mask",               NO_BITS,                 From(Gfx8),               ReserveXnack),
    field("float_round_mode_32",              Bits(RSRC1, 12, 2),      All,                      Plain(0)),
    field("float_round_mode_16_64",           Bits(RSRC1, 14, 2),      All,                      Plain(0)),
    field("float_denorm_mode_32",             Bits(RSRC1, 16, 2),      All,                      Plain(0)),
    field("float_denorm_mode_16_64",          Bits(RSRC1, 18, 2),      All,                      Plain(3)),
    field("dx10_clamp",                       Bits(RSRC1, 21, 1),      Lacking(Gfx12),           Plain(1)),
    field("ieee_mode",                        Bits(RSRC1, 23, 1),      Lacking(Gfx12),           Plain(1)),
    field("fp16_overflow",                    Bits(RSRC1, 26, 1),      From(Gfx9),               Plain(0)),
    field("tg_split",                         Bits(RSRC3, 16, 1),      From(Gfx90a),             TgSplit),
    field("workgroup_processor_mode",         Bits(RSRC1, 29, 1),      FromBefore(Gfx10, Gfx125), WorkgroupProcessor),
    field("memory_ordered",                   Bits(RSRC1, 30, 1),      From(Gfx10),              Plain(1)),
    field("forward_progress",                 Bits(RSRC1, 31, 1),      From(Gfx10),              Plain(1)),
    field("shared_vgpr_count",                Bits(RSRC3, 0, 4),       FromBefore(Gfx10, Gfx12), Plain(0)),
    field("inst_pref_size",                   Bits(RSRC3, 4, 6),       FromBefore(Gfx11, Gfx12), Plain(0)),
    field("inst_pref_size",                   Bits(RSRC3, 4, 8),       From(Gfx12),              Plain(0)),
    field("round_robin_scheduling",           Bits(RSRC1, 21, 1),      From(Gfx12),              Plain(0)),
    field("exception_fp_ieee_invalid_op",     Bits(RSRC2, 24, 1),      All,                      Plain(0)),
    field("exception_fp_denorm_src",          Bits(RSRC2, 25, 1),      All,                      Plain(0)),
    field("exception_fp_ieee_div_zero",       Bits(RSRC2, 26, 1),      All,                      Plain(0)),
    field("exception_fp_ieee_overflow",       Bits(RSRC2, 27, 1),      All,                      Plain(0)),
    field("exception_fp_ieee_underflow",      Bits(RSRC2, 28, 1),      All,                      Plain(0)),
    field("exception_fp_ieee_inexact",        Bits(RSRC2, 29, 1),      All,                      Plain(0)),
    field("exception_int_div_zero",           Bits(RSRC2, 30, 1),      All,                      Plain(0)),
    ]
};

/// The first row with a name. A wrong name fails the build.
const fn row(name: &str) -> usize {
    let (mut index, mut at) = (0, 0);
    while at < name.len() {
        let other = FIELDS[index].name.as_bytes();
        (index, at) = if other.len() == name.len() && other[at] == name.as_bytes()[at] {
            (index, at + 1)
        } else {
            (index + 1, 0)
        };
    }
    index
}

/// The row of `.amdhsa_wavefront_size32`.
pub const WAVE32: usize = row("wavefront_size32");
/// The row of `.amdhsa_next_free_vgpr`.
pub const VGPRS: usize = row("next_free_vgpr");
/// The row of `.amdhsa_next_free_sgpr`.
pub const SGPRS: usize = row("next_free_sgpr");
pub(super) const USER_SGPR_COUNT: usize = row("user_sgpr_count");
pub(super) const KERNARG_SIZE: usize = row("kernarg_size");
pub(super) const PRELOAD_LENGTH: usize = row("user_sgpr_kernarg_preload_length");
pub(super) const PRELOAD_OFFSET: usize = row("user_sgpr_kernarg_preload_offset");
pub(super) const ACCUM_OFFSET: usize = row("accum_offset");
pub(super) const RESERVE_VCC: usize = row("reserve_vcc");
pub(super) const RESERVE_FLAT_SCRATCH: usize = row("reserve_flat_scratch");
pub(super) const SHARED_VGPRS: usize = row("shared_vgpr_count");

/// The rows whose names have each length, those that are 0 unless a value is written, and those that take user SGPRs.
const ROW_SETS: ([u64; 48], u64, u64) = {
    let (mut by_length, mut zero, mut user_sgprs, mut row) = ([0; _], 0, 0, 0);
    while row < FIELDS.len() {
        by_length[FIELDS[row].name.len()] |= 1 << row;
        zero |= (matches!(FIELDS[row].rule, Rule::Plain(0) | Rule::UserSgprs(_)) as u64) << row;
        user_sgprs |= (matches!(FIELDS[row].rule, Rule::UserSgprs(_)) as u64) << row;
        row += 1;
    }
    (by_length, zero, user_sgprs)
};
static ROWS_BY_LENGTH: [u64; 48] = ROW_SETS.0;
pub(super) const ZERO_BY_DEFAULT: u64 = ROW_SETS.1;
pub(super) const USER_SGPR_ROWS: u64 = ROW_SETS.2;

impl Field {
    /// Whether a target has it.
    #[inline]
    pub fn exists_on(&self, target: &Target) -> bool {
        match self.availability {
            All => true,
            From(feature) => target.has(feature),
            Lacking(feature) => !target.has(feature),
            FromBefore(start, end) => target.has(start) && !target.has(end),
        }
    }

    /// The row of [`FIELDS`] for a name without its prefix.
    pub fn find(target: &Target, name: &[u8]) -> Option<usize> {
        let mut rows = set_bits(*ROWS_BY_LENGTH.get(name.len())?);
        rows.find(|&row| FIELDS[row].name.as_bytes() == name && FIELDS[row].exists_on(target))
    }

    pub(super) fn largest(&self) -> i64 {
        (1 << self.bits.2.max(1)) - 1
    }
}
