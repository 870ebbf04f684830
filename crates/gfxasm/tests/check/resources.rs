//! Register counts, metadata and the end of a kernel.

use crate::{check, kernel};

const SHARED: &str = ".amdhsa_next_free_vgpr 13\n.amdhsa_next_free_sgpr 8\n.amdhsa_accum_offset 8";

#[test]
fn registers_must_fit_the_descriptor() {
    let with = |line| check("gfx942", &kernel(&format!("{line}\ns_endpgm"), SHARED));
    assert_eq!(with("v_accvgpr_write_b32 a4, v7"), [""; 0]);
    assert_eq!(with("v_accvgpr_write_b32 a5, v7"), ["declared-registers?@2"]);
    assert_eq!(with("v_accvgpr_write_b32 a8, v7"), ["vector-registers@2"]);
    assert_eq!(with("v_mov_b32 v8, 0"), ["accum-offset?@2"]);
    assert_eq!(with("v_mov_b64 v[16:17], 0"), ["vector-registers@2"]);
    assert_eq!(with("s_mov_b32 s8, 0"), ["declared-registers?@2"]);
    assert_eq!(with("s_mov_b32 s40, 0"), ["scalar-registers@2"]);
    assert_eq!(with("s_endpgm\nv_mov_b32 v99, 0"), [""; 0]);
}

#[test]
fn a_function_must_fit_the_kernel_that_calls_it() {
    let function = ".type f, @function\nf: s_waitcnt 0\nv_mov_b32 v16, 0\ns_setpc_b64 s[30:31]";
    let descriptor = SHARED.replace("sgpr 8", "sgpr 32");
    let with = |call| check("gfx942", &kernel(&format!("{call}\ns_endpgm\n{function}"), &descriptor));
    assert_eq!(with("s_call_b64 s[30:31], f"), ["vector-registers@6"]);
    let linked = ".globl f\ns_getpc_b64 s[4:5]\ns_add_u32 s4, s4, f@rel32@lo+4\ns_addc_u32 s5, s5, f@rel32@hi+12\ns_swappc_b64 s[30:31], s[4:5]";
    assert_eq!(with(linked), ["vector-registers@10"]);
    assert_eq!(with("s_nop 0"), [""; 0]);
}

#[test]
fn a_kernel_must_end_on_every_path() {
    assert_eq!(
        check("gfx942", &kernel("s_cbranch_scc1 out\ns_endpgm\nout: v_mov_b32 v0, 0\n.p2align 6", SHARED)),
        ["no-end@4"]
    );
    assert_eq!(check("gfx942", &kernel("s_trap 2", SHARED)), [""; 0]);
}

#[test]
fn metadata_must_agree_with_the_descriptor() {
    let with = |lds, wave| {
        let sizes = ".kernarg_segment_size: 0, .kernarg_segment_align: 4, .private_segment_fixed_size: 0, .max_flat_workgroup_size: 64";
        let record = format!(
            ".name: k, .symbol: k.kd, {sizes}, .sgpr_count: 8, .vgpr_count: 13, .group_segment_fixed_size: {lds}, .wavefront_size: {wave}"
        );
        let block = format!(
            ".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n  - {{ {record} }}\n...\n.end_amdgpu_metadata\n"
        );
        check("gfx942", &(kernel("s_endpgm", SHARED) + &block))
    };
    assert_eq!(with(0, 64), [""; 0]);
    assert_eq!(with(256, 64), ["metadata?@5"]);
    assert_eq!(with(0, 32), ["metadata@5"]);
}
