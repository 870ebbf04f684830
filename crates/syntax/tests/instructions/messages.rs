//! What is refused, with which words, and what is accepted beyond LLVM 22.

use crate::{assemble, bytes, target, words};
use gfxasm_isa::{Target, decode};
use gfxasm_syntax::{Names, print_exact};

fn check_refusals(cases: &[(&str, &str, &str, &str)]) {
    for (name, line, culprit, says) in cases {
        let error = assemble(&target(name), line).expect_err(line);
        assert_eq!(&line[error.span.clone()], *culprit, "{line}: {error}");
        assert!(error.to_string().contains(says), "{line}: {error}");
    }
}

#[test]
fn what_would_lose_bits_is_refused() {
    check_refusals(&[
        ("gfx90a", "buffer_store_dword v2, v3, s[4:7], 0 idxen offset:5000", "offset:5000", "0 to 4095"),
        ("gfx942", "s_mov_b64 s[0:1], -17", "-17", "zeros in its high"),
        ("gfx803", "s_sleep 70000", "70000", "out of range"),
        ("gfx1100", "s_waitcnt lgkmcnt(1) lgkmcnt(2)", "lgkmcnt", "twice"),
        ("gfx950", "v_cvt_pk_bf8_f32 v3, v4, v5 op_sel:[0,0,0,1]", "op_sel:[0,0,0,1]", "has no bit"),
        ("gfx942", "v_pk_add_f16 v0, v2, v4 op_sel_hi:[0,1,1,1]", "op_sel_hi:[0,1,1,1]", "has no bit"),
        ("gfx942", "v_pk_add_f16 v0, v2, v4 op_sel:[0,1,1]", "op_sel:[0,1,1]", "has no bit"),
        ("gfx900", "v_not_b32 v0, v1 row_shl:2 bank_mask:0x10", "bank_mask:0x10", "0 to 15"),
        ("gfx1030", "scratch_load_dword v1, off, null", "null", "null cannot stand here"),
        ("gfx1030", "v_mul_f64 v[0:1], 0.3, v[2:3]", "0.3", "not exact"),
        ("gfx1030", "v_add_nc_u16 v0, 1.5, v1", "1.5", "16-bit integer"),
        ("gfx1250", "s_not_b64 s[2:3], lit(0x123456789)", "lit(0x123456789)", "lit64"),
        ("gfx900", "s_mov_b32 src_scc, s0", "src_scc", "cannot stand here"),
        ("gfx900", "exp mrt0 v0, v1, v2, v3 compr", "v1", "written twice"),
        ("gfx1100", "v_add_f16 v0.h, v1.l, v2.l op_sel:[0,0,0]", "v0.h", "op_sel"),
        ("gfx700", "v_div_scale_f32 v0, vcc, v1, v2, v3 clamp", "clamp", "gfx801"),
        ("gfx942", "ds_read_b32 v0, v1 offset:4 offset:8", "offset:8", "twice"),
        ("gfx942", "s_mov_b32 s0, S3", "S3", "write s3"),
    ]);
}

#[test]
fn errors_say_what_to_write() {
    check_refusals(&[
        ("gfx90a", "flat_load_dwordx3 v[4:5], v[0:1]", "v[4:5]", "write v[4:6]"),
        ("gfx90a", "ds_read_b64 v[3:4], v0", "v[3:4]", "even register"),
        ("gfx900", "s_load_dwordx4 s[2:5], s[0:1], 0", "s[2:5]", "write s[4:7]"),
        ("gfx950", "buffer_load_dword v0, off, s[0:3], 0 slc", "slc", "spells it nt"),
        ("gfx1201", "global_load_b32 v0, v[0:1], off glc", "glc", "th: and scope:"),
        ("gfx908", "ds_load_b64 v[0:1], v2", "ds_load_b64", "spells it ds_read_b64"),
        ("gfx1030", "v_addc_co_u32 v0, vcc_lo, v1, v2, vcc_lo", "v_addc_co_u32", "v_add_co_ci_u32"),
        ("gfx942", "s_wiatcnt 0", "s_wiatcnt", "write s_waitcnt"),
        ("gfx942", "v_mov_b32 v0, v1 row_shr:1 rowmask:1", "rowmask", "write row_mask"),
        ("gfx942", "buffer_store_dword v0, v1, s[0:3], 0", "v1", "offen"),
        ("gfx1030", "v_cndmask_b32 v0, v1, v2, vcc", "vcc", "write vcc_lo"),
        ("gfx1030", "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]", "v_mfma_f32_4x4x1f32", "gfx908"),
        ("gfx803", "exp param32 v0, v1, v2, v3", "param32", "param31"),
        ("gfx900", "v_fma_f32 v0, s0, s1, v1", "v_fma_f32 v0, s0, s1, v1", "constant bus"),
        ("gfx900", "v_fma_f32 v0, 0x1234, v0, v1", "0x1234", "no literal"),
        ("gfx1030", "v_fma_f32 v0, 0x1234, 0x1235, v1", "0x1235", "one literal"),
        ("gfx900", "global_atomic_add v0, v[2:3], v1, off", "global_atomic_add v0, v[2:3], v1, off", "add glc"),
        ("gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v2, v2", "v2", "odd"),
        ("gfx1100", "v_add_f16_e32 v128.l, v1.l, v2.l", "v128.l", "_e64"),
        ("gfx1100", "v_mov_b32 v0, v1 row_bcast:15", "row_bcast:15", "gfx801"),
        ("gfx942", "s_mov_b32 s102, 0", "s102", "s0 to s101"),
        ("gfx942", "v_add_f32 v0, v1", "v_add_f32 v0, v1", "takes 3 operands"),
    ]);
}

#[test]
fn these_go_beyond_llvm() {
    for (name, line, expected) in [
        ("gfx90a", "buffer_load_dword v0, v1, s[0:3], 0 glc offset:8 idxen", "E0506008 80000001"),
        ("gfx1200", "v_mov_b16 v1.h, v2", "7F023902"),
        ("gfx1200", "v_add_f16 v1, v2.h, v3", "64020782"),
        ("gfx900", "s_ashr_i64 s[0:1], -17, 1", "908081FF FFFFFFEF"),
        ("gfx941", "V_MUL_F32 v0, v1, v2", "0A000501"),
        ("gfx1150", "s_singleuse_vdst 0x1234", "BF931234"),
        ("gfx1250", "s_mov_b64 s[0:1], lit32(0x80000000)", "BE8001FF 80000000"),
        ("gfx908", "s_atomic_or s1, s[2:3], 4", "C2260041 00000004"),
        ("gfx908", "s_atomic_or s1, s[2:3], 4 glc", "C2270041 00000004"),
    ] {
        assert_eq!(words(assemble(&Target::from_id(name).unwrap(), line).unwrap().bytes()), expected, "{line}");
    }
}

#[test]
fn odd_bits_stay_in_an_instruction() {
    for (name, code, expected) in [
        ("gfx1100", "D5080000 02020501", "v_mul_f32_e64 v0, v1, v2 unused:[0x0,0x2000000]"),
        ("gfx942", "7E0002FF 00000002", "v_mov_b32_e32 v0, lit(0x2)"),
        ("gfx942", "BF8CFFFF", "s_waitcnt vmcnt(63) expcnt(7) lgkmcnt(15) unused:[0x3080]"),
        ("gfx900", "D1400000 00000000", "v_nop_e64"),
        ("gfx1150", "780204F2", "v_pk_fmac_f16 v1, 0x3c003c00, v2"),
        ("gfx803", "D87A0400 08000002", "ds_swizzle_b32 v8, v2 offset:1024"),
        ("gfx600", "10000501", "v_mul_f32_e32 v0, v1, v2"),
    ] {
        let (target, mut line) = (target(name), Vec::new());
        assert!(print_exact(&target, &decode(&target, &bytes(code)).unwrap(), Names::default(), &mut line));
        assert_eq!(String::from_utf8(line).unwrap(), expected);
        assert_eq!(words(assemble(&target, expected).unwrap().bytes()), code);
    }
    check_refusals(&[("gfx942", "v_mov_b32 v0, v1 unused:[1]", "unused:[1]", "uses some of these bits")]);
}

#[test]
fn other_spellings_give_the_bytes_that_llvm_gives() {
    for (name, line, code) in [
        ("gfx950", "v_mfma_i32_32x32x32i8 v[0:15], v[20:23], v[24:27], v[0:15]", "D3B80000 04023114"),
        ("gfx950", "v_smfmac_f32_16x16x64f16 a[0:3], v[20:23], v[24:31], v40 cbsz:1", "D3DA8100 04A23114"),
        ("gfx950", "v_smfmac_f32_32x32x32f16 v[0:15], v[20:23], v[24:31], v40", "D3DB0000 04A23114"),
        ("gfx803", "v_mul_lo_i32 v0, v1, v2", "D2850000 00020501"),
        ("gfx950", "v_mul_lo_i32_e64 v0, s1, 5", "D2850000 00010A01"),
        ("gfx942", "v_pk_mul_f32 v[0:1], v[2:3], v[4:5] op_sel_hi:[0,1,1]", "D3B14000 10020902"),
        ("gfx1010", "v_mul_lo_i32 v0, v1, v2", "D56B0000 00020501"),
    ] {
        assert_eq!(words(assemble(&target(name), line).unwrap().bytes()), code, "{name}: {line}");
    }
}
