//! `amd_kernel_code_t`: the 256 bytes before a kernel's code in Mesa and in code object v2.

use gfxasm_isa::{Feature, Target};

/// Its size in bytes.
pub const SIZE: usize = 256;

/// A value in an `.amd_kernel_code_t` block.
#[derive(Debug)]
pub struct Field {
    /// Its name, then its older name if it has one.
    pub names: &'static [&'static str],
    first_bit: usize,
    width: usize,
}

macro_rules! fields {
    ($($byte:literal . $bit:literal : $width:literal $($name:ident)+;)*) => {
        /// Every field.
        pub static FIELDS: &[Field] =
            &[$(Field { names: &[$(stringify!($name)),+], first_bit: 8 * $byte + $bit, width: $width },)*];
    };
}

// byte . bit : width, names
fields! {
    0 . 0 : 32 amd_code_version_major kernel_code_version_major;
    4 . 0 : 32 amd_code_version_minor kernel_code_version_minor;
    8 . 0 : 16 amd_machine_kind machine_kind;
    10 . 0 : 16 amd_machine_version_major machine_version_major;
    12 . 0 : 16 amd_machine_version_minor machine_version_minor;
    14 . 0 : 16 amd_machine_version_stepping machine_version_stepping;
    16 . 0 : 64 kernel_code_entry_byte_offset;
    32 . 0 : 64 kernel_code_prefetch_byte_size;
    40 . 0 : 0 max_scratch_backing_memory_byte_size;
    48 . 0 : 6 granulated_workitem_vgpr_count compute_pgm_rsrc1_vgprs;
    48 . 6 : 4 granulated_wavefront_sgpr_count compute_pgm_rsrc1_sgprs;
    48 . 10 : 2 priority compute_pgm_rsrc1_priority;
    48 . 12 : 8 float_mode compute_pgm_rsrc1_float_mode;
    48 . 20 : 1 priv compute_pgm_rsrc1_priv;
    48 . 21 : 1 enable_dx10_clamp compute_pgm_rsrc1_dx10_clamp;
    48 . 22 : 1 debug_mode compute_pgm_rsrc1_debug_mode;
    48 . 23 : 1 enable_ieee_mode compute_pgm_rsrc1_ieee_mode;
    48 . 29 : 1 enable_wgp_mode compute_pgm_rsrc1_wgp_mode;
    48 . 30 : 1 enable_mem_ordered compute_pgm_rsrc1_mem_ordered;
    48 . 31 : 1 enable_fwd_progress compute_pgm_rsrc1_fwd_progress;
    52 . 0 : 1 enable_sgpr_private_segment_wave_byte_offset compute_pgm_rsrc2_scratch_en;
    52 . 1 : 5 user_sgpr_count compute_pgm_rsrc2_user_sgpr;
    52 . 6 : 1 enable_trap_handler compute_pgm_rsrc2_trap_handler;
    52 . 7 : 1 enable_sgpr_workgroup_id_x compute_pgm_rsrc2_tgid_x_en;
    52 . 8 : 1 enable_sgpr_workgroup_id_y compute_pgm_rsrc2_tgid_y_en;
    52 . 9 : 1 enable_sgpr_workgroup_id_z compute_pgm_rsrc2_tgid_z_en;
    52 . 10 : 1 enable_sgpr_workgroup_info compute_pgm_rsrc2_tg_size_en;
    52 . 11 : 2 enable_vgpr_workitem_id compute_pgm_rsrc2_tidig_comp_cnt;
    52 . 13 : 2 enable_exception_msb compute_pgm_rsrc2_excp_en_msb;
    52 . 15 : 9 granulated_lds_size compute_pgm_rsrc2_lds_size;
    52 . 24 : 7 enable_exception compute_pgm_rsrc2_excp_en;
    56 . 0 : 1 enable_sgpr_private_segment_buffer;
    56 . 1 : 1 enable_sgpr_dispatch_ptr;
    56 . 2 : 1 enable_sgpr_queue_ptr;
    56 . 3 : 1 enable_sgpr_kernarg_segment_ptr;
    56 . 4 : 1 enable_sgpr_dispatch_id;
    56 . 5 : 1 enable_sgpr_flat_scratch_init;
    56 . 6 : 1 enable_sgpr_private_segment_size;
    56 . 7 : 1 enable_sgpr_grid_workgroup_count_x;
    56 . 8 : 1 enable_sgpr_grid_workgroup_count_y;
    56 . 9 : 1 enable_sgpr_grid_workgroup_count_z;
    56 . 10 : 1 enable_wavefront_size32;
    56 . 16 : 1 enable_ordered_append_gds;
    56 . 17 : 2 private_element_size;
    56 . 19 : 1 is_ptr64;
    56 . 20 : 1 is_dynamic_callstack;
    56 . 21 : 1 is_debug_enabled;
    56 . 22 : 1 is_xnack_enabled;
    60 . 0 : 32 workitem_private_segment_byte_size;
    64 . 0 : 32 workgroup_group_segment_byte_size;
    68 . 0 : 32 gds_segment_byte_size;
    72 . 0 : 64 kernarg_segment_byte_size;
    80 . 0 : 32 workgroup_fbarrier_count;
    84 . 0 : 16 wavefront_sgpr_count;
    86 . 0 : 16 workitem_vgpr_count;
    88 . 0 : 16 reserved_vgpr_first;
    90 . 0 : 16 reserved_vgpr_count;
    92 . 0 : 16 reserved_sgpr_first;
    94 . 0 : 16 reserved_sgpr_count;
    96 . 0 : 16 debug_wavefront_private_segment_offset_sgpr;
    98 . 0 : 16 debug_private_segment_buffer_sgpr;
    100 . 0 : 8 kernarg_segment_alignment;
    101 . 0 : 8 group_segment_alignment;
    102 . 0 : 8 private_segment_alignment;
    103 . 0 : 8 wavefront_size;
    104 . 0 : 32 call_convention;
    120 . 0 : 64 runtime_loader_kernel_symbol;
}

impl Field {
    /// Finds a field by either of its names.
    pub fn find(name: &[u8]) -> Option<&'static Self> {
        FIELDS.iter().find(|field| field.names.iter().any(|own| own.as_bytes() == name))
    }

    /// Stores a value in a block's bytes, or says why it cannot be. A retired field takes any value and keeps none.
    pub fn store(&self, target: &Target, value: i64, bytes: &mut [u8]) -> Result<(), String> {
        let (name, width) = (self.names[0], self.width);
        let least = if width >= 32 { i32::MIN.into() } else { 0 };
        if (1..64).contains(&width) && !(least..1 << width).contains(&value) {
            return Err(format!("{name} is {value}, outside its range of 0 to {}", (1u64 << width) - 1));
        }
        let exists = match name {
            "enable_wgp_mode" | "enable_mem_ordered" | "enable_fwd_progress" | "enable_wavefront_size32" => {
                target.has(Feature::Gfx10)
            }
            "enable_dx10_clamp" | "enable_ieee_mode" => !target.has(Feature::Gfx12),
            _ => true,
        };
        if value != 0 && !exists {
            return Err(format!("{name} must be 0 on {}", target.processor));
        }
        let lanes = match (name, value) {
            ("wavefront_size", 5) | ("enable_wavefront_size32", 1) if !target.wave32 => Some(32),
            ("wavefront_size", 6) | ("enable_wavefront_size32", 0) if !target.wave64 => Some(64),
            _ => None,
        };
        if let Some(lanes) = lanes {
            return Err(format!("{name} = {value} needs the attribute +wavefrontsize{lanes}"));
        }
        for bit in 0..width {
            let (byte, shift) = (&mut bytes[(self.first_bit + bit) / 8], (self.first_bit + bit) % 8);
            *byte = *byte & !(1 << shift) | ((value >> bit & 1) as u8) << shift;
        }
        Ok(())
    }
}

/// The bytes of an empty block.
pub fn defaults(target: &Target) -> [u8; SIZE] {
    let (version, gfx10) = (target.processor.version(), target.has(Feature::Gfx10));
    let mut bytes = [0; SIZE];
    for (name, value) in [
        ("amd_code_version_major", 1),
        ("amd_code_version_minor", 2),
        ("amd_machine_kind", 1),
        ("amd_machine_version_major", version.major.into()),
        ("amd_machine_version_minor", version.minor.into()),
        ("amd_machine_version_stepping", version.stepping.into()),
        ("kernel_code_entry_byte_offset", SIZE as i64),
        ("enable_wgp_mode", (gfx10 && !target.cumode).into()),
        ("enable_mem_ordered", gfx10.into()),
        ("enable_fwd_progress", gfx10.into()),
        ("enable_wavefront_size32", target.wave32.into()),
        ("kernarg_segment_alignment", 4),
        ("group_segment_alignment", 4),
        ("private_segment_alignment", 4),
        ("wavefront_size", if target.wave32 { 5 } else { 6 }),
        ("call_convention", -1),
    ] {
        let stored = Field::find(name.as_bytes()).map(|field| field.store(target, value, &mut bytes));
        debug_assert_eq!(stored, Some(Ok(())));
    }
    bytes
}
