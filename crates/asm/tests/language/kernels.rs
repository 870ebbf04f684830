//! Targets, kernel descriptors and metadata.

use super::*;
use gfxasm_isa::Processor;
use gfxasm_object::descriptor::Descriptor;

fn kernel(fields: &str) -> String {
    let fields = fields.split(", ").map(|field| format!(".amdhsa_{field} | ")).collect::<String>();
    format!("k: | .rodata | .amdhsa_kernel k | {fields}.end_amdhsa_kernel")
}

#[test]
fn register_counts_are_rounded_as_each_family_needs() {
    for (processor, more, expected) in [
        ("gfx700", "", [0, 0xac_0044, 0x80, 0]),
        ("gfx802", "", [0, 0xac_02c4, 0x80, 0]),
        ("gfx942", ", accum_offset 8, user_sgpr_kernarg_preload_length 3", [1, 0xac_0042, 0x86, 0x3_0000]),
        ("gfx1030", "", [0, 0xe0ac_0002, 0x80, 0x400]),
        ("gfx1100", ", wavefront_size32 0", [0, 0xe0ac_0004, 0x80, 0]),
        ("gfx1250", "", [0, 0xc00c_0001, 0x80, 0x400]),
    ] {
        let object = object_with(&kernel(&format!("next_free_vgpr 17, next_free_sgpr 5{more}")), &options(processor));
        assert_eq!(to_words(&section(&object, ".rodata").data[44..60]), expected, "{processor}");
    }
}

#[test]
fn values_may_refer_ahead() {
    let (early, late) =
        (kernel("next_free_vgpr 40, next_free_sgpr 9"), kernel("next_free_vgpr max(v,3), next_free_sgpr 9"));
    assert_eq!(section(&object(&format!("{late} | v = 40")), ".rodata").data, section(&object(&early), ".rodata").data);
    refuses(&format!("{late} | v = 400"), "4:24: error: .amdhsa_next_free_vgpr is 400");
}

#[test]
fn wrong_fields_are_explained() {
    refuses(&kernel("next_free_vgpr 1"), "next_free_sgpr is required");
    refuses(&kernel("next_free_vgrp 1"), "write .amdhsa_next_free_vgpr");
    refuses(&kernel("wavefront_size32 1"), "gfx900 does not have");
    refuses(&kernel("ieee_mode 1, ieee_mode 1"), "already in the block");
    refuses(&kernel("next_free_vgpr 1, next_free_sgpr 1, user_sgpr_count 1, user_sgpr_queue_ptr 1"), "less than the 2");
}

#[test]
fn any_descriptor_survives_being_listed() {
    let mut rng = fastrand::Rng::with_seed(3);
    for target in Processor::all().map(Target::new).flat_map(|target| [target; 20]) {
        let mut descriptor = Descriptor(std::array::from_fn(|_| rng.u8(..)));
        descriptor.0[16..24].fill(0);
        let mut fields = Vec::new();
        descriptor.write_fields(&target, 6, &mut fields);
        let source = format!(".amdhsa_kernel k | {}.end_amdhsa_kernel", String::from_utf8(fields).unwrap());
        assert_eq!(
            object_with(&source, &Options { target: Some(target), ..Options::default() }).sections[0].data,
            descriptor.0
        );
    }
}

#[test]
fn the_source_chooses_the_target_and_the_wave_size() {
    let code = "v_cmp_eq_u32 vcc, v0, v1 | .amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"";
    let source = format!("{code} | {}", kernel("next_free_vgpr 2, next_free_sgpr 0, wavefront_size32 0"));
    assert_eq!(object_with(&source, &Options::default()).header.flags, 0x41);
    refuses_with(code, &Options::default(), "vcc_lo");
    refuses_with(&source, &Options { like_llvm: true, ..options("gfx1100") }, "vcc_lo");
    refuses_with("s_nop 0", &Options::default(), "no processor has been named");
    refuses(code, "the source is for gfx1100");
}

#[test]
fn metadata_errors_name_the_key_and_its_line() {
    let source = ".amdgpu_metadata | amdhsa.version: [1, 2] | amdhsa.kernels: | - .nmae: k |   .sgpr_count: many | .end_amdgpu_metadata";
    refuses(source, "5:3: error: .sgpr_count is 'many', and must be an integer");
    refuses(source, "4:3: error: this kernel lacks the key .name; it has '.nmae'");
}

#[test]
fn a_macro_may_write_metadata() {
    let source = ".macro m n | .amdgpu_metadata | amdhsa.version: [\\n, ; major | 2] | amdhsa.kernels: | .end_amdgpu_metadata | .endm | m 1";
    assert_eq!(
        section(&object(source), ".note").data[20..],
        *b"\x82\xaeamdhsa.kernels\x90\xaeamdhsa.version\x92\x01\x02\0"
    );
}

#[test]
fn a_legacy_header_keeps_its_fields_apart() {
    let mesa = Options { os: Some(gfxasm_object::Os::Mesa), ..options("gfx1030") };
    let block = |field| format!(".amd_kernel_code_t | {field} | .end_amd_kernel_code_t | n = 3");
    assert_eq!(to_words(&object_with(&block("user_sgpr_count = n"), &mesa).sections[0].data[48..56]), [0xe000_0000, 6]);
    refuses_with(&block("user_sgpr_count = 32"), &mesa, "0 to 31");
}
