//! What `fix` keeps, and where it will not insert.

use crate::{check, fix};

#[test]
fn comments_and_layout_stay() {
    let before = "\tds_read_b32 v0, v1 // load\r\n\r\nnext:\tv_not_b32 v2, v0 ; use\r\n";
    let after = "\tds_read_b32 v0, v1 // load\r\n\r\nnext:\ts_waitcnt lgkmcnt(0)\r\n     \tv_not_b32 v2, v0 ; use\r\n";
    assert_eq!(fix("gfx942", before), after);
    assert_eq!(fix("gfx942", after), after);
}

#[test]
fn a_macro_gets_what_all_its_expansions_need() {
    let code = ".macro use r\n  v_not_b32 v9, \\r\n.endm\nds_read_b32 v0, v4\nds_read_b32 v1, v4\nds_read_b32 v2, v4\nuse v0\nuse v1\n";
    assert_eq!(fix("gfx942", code), code.replace("  v_not", "  s_waitcnt lgkmcnt(1)\n  v_not"));
}

#[test]
fn a_wait_is_also_a_wait_state() {
    let code = "ds_read_b32 v0, v4\nv_exp_f32 v1, v5\nv_or_b32 v2, v0, v1\n";
    assert_eq!(fix("gfx942", code), code.replace("v_or", "s_waitcnt lgkmcnt(0)\nv_or"));
}

#[test]
fn distances_written_as_numbers_stay_right() {
    let hazard = "v_exp_f32 v1, v5\nv_not_b32 v2, v1\n";
    let cured = "v_exp_f32 v1, v5\ns_nop 0\nv_not_b32 v2, v1\n";
    let forward = |second| format!("s_cbranch_scc1 2\n{hazard}{second}s_endpgm\n");
    assert_eq!(fix("gfx942", &forward(hazard)), forward(cured));
    assert_eq!(check("gfx942", &forward(cured)), ["trans-valu@3"]);
    let backward = "v_exp_f32 v1, v5\nv_not_b32 v2, v1\ns_cbranch_scc1 -2\ns_endpgm\n";
    assert_eq!(check("gfx942", &fix("gfx942", backward)).len(), usize::from(fix("gfx942", backward) == backward));
    let address = "v_not_b32 v0, s0\ns_getpc_b64 s[0:1]\ns_add_co_u32 s0, s0, data@rel32@lo+4\ns_endpgm\n";
    assert_eq!(fix("gfx1201", address), address);
    let labelled = |body| format!("s_cbranch_scc1 out\n{body}.p2align 6\nout: s_endpgm\n");
    assert_eq!(fix("gfx942", &labelled(hazard)), labelled(cured));
}
