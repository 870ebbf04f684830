//! Lines, expressions, symbols and data.

use super::*;

#[test]
fn editors_do_not_change_the_result() {
    let clean = bytes(".set x, 3 | v_mov_b32 v[x], 1 | s_endpgm");
    let saved = b"\xef\xbb\xbf.SET x, 3\r\n\r\n\tV_MOV_B32 v[x], 1 ; gr\xf6\xdfe \"\r\ns_endpgm";
    assert_eq!(gfxasm_asm::assemble("test.s", saved, &options("gfx900")).object.sections[0].data, clean);
}

#[test]
fn lines_that_end_in_cr_alone_do_not_vanish_into_a_comment() {
    refuses("; first\rs_nop 0\rs_endpgm\r", "CR alone");
}

#[test]
fn a_line_that_was_foreseen_as_an_instruction_need_not_be_one() {
    for indent in ["", " ", "\t", "  "] {
        let after_one = |lines: &str| words(&format!("s_nop 0\n{indent}{lines}"))[1..].to_vec();
        assert_eq!(after_one("s_nop 1"), [0xbf80_0001]);
        assert_eq!(after_one("s_nop : .long . - s_nop"), [0]);
        assert_eq!(after_one("s_nop  : .long . - s_nop"), [0]);
        assert_eq!(after_one("s_nop = 7 | .long s_nop"), [7]);
        assert_eq!(after_one("s_nops = 7 | .long s_nops"), [7]);
    }
    assert_eq!(words(".macro s_sleep x | .long \\x | .endm | s_nop 0 | s_sleep 5"), [0xbf80_0000, 5]);
}

#[test]
fn comments_are_not_found_in_quotes() {
    assert_eq!(
        text(".ascii \"a;b//c/*\" ; d | .byte ';' // e | # f /* | /* g | h */ .byte 'i' /* j */ , 'k'"),
        "a;b//c/*;ik"
    );
}

#[test]
fn operators_bind_as_in_gnu_as() {
    let source = ".long 1+2*3, 1|2+3, 1<<2+1, 2==2&&1, 1&3==1, -1>>60, 7%-2, 5!3, !5, [1+2]*3, 010, 0b11";
    assert_eq!(words(source), [7, 6, 5, 1, !0, 15, 1, !2, 0, 9, 8, 3]);
}

#[test]
fn functions_depend_on_the_target() {
    let source = ".long max(-1, 2), or(1, 4), alignto(5, 4), totalnumvgprs(3, 5), extrasgprs(1, 0, 1), occupancy(10, 4, 256, 10, 8, 80, 60)";
    assert_eq!(words(source), [2, 5, 8, 5, 4, 4]);
    assert_eq!(to_words(&object_with(source, &options("gfx942")).sections[0].data)[3..5], [11, 6]);
}

#[test]
fn a_use_takes_the_latest_value_or_else_the_first() {
    assert_eq!(words(".long x | x = 1 | .long x | y = x + z | x = 2 | z = 10 | z = 20 | .long x, y"), [1, 1, 2, 11]);
}

#[test]
fn only_a_known_number_is_an_inline_constant() {
    assert_eq!(words("a = b + 1 | b = 2 | s_mov_b32 s0, a"), [0xbe80_0083]);
    assert_eq!(words("s_mov_b32 s0, later | later = 3"), [0xbe80_00ff, 3]);
    assert_eq!(words("a: s_nop 0 | b: s_mov_b32 s0, b - a")[1..], [0xbe80_00ff, 4]);
}

#[test]
fn a_long_chain_of_symbols_needs_no_stack() {
    assert_eq!(words("x = later | .rept 200000 | x = x + 1 | .endr | .long x | later = 5"), [200_005]);
}

#[test]
fn a_repeated_operand_follows_its_symbols() {
    let many = |line| format!(".rept 300 | {line} | .endr");
    let (by_name, by_count) = (many("v_mov_b32 v[x+1], 0"), many("s_mov_b32 s[.amdgcn.next_free_vgpr], 0"));
    let code = words(&format!("x = 1 | {by_name} | x = 2 | {by_name} | {by_count} | v_mov_b32 v9, 0 | {by_count}"));
    assert_eq!([code[299], code[300], code[899], code[901]], [0x7e04_0280, 0x7e06_0280, 0xbe84_0080, 0xbe8a_0080]);
}

#[test]
fn numeric_labels_refer_to_their_nearest() {
    assert_eq!(words("1: s_branch 1f | s_branch 1b | 1: s_branch 1b"), [0xbf82_0001, 0xbf82_fffe, 0xbf82_ffff]);
}

#[test]
fn data_directives() {
    assert_eq!(
        bytes(".byte -1, 255 | .short 0x102 | .asciz \"\\101\\x42\\n\" | .base64 \"YQ==\""),
        b"\xff\xff\x02\x01AB\n\0a"
    );
    assert_eq!(
        bytes(".uleb128 300 | .sleb128 -65 | .fill 2, 3, 1 | .space 2, 9"),
        [0xac, 2, 0xbf, 0x7f, 1, 0, 0, 1, 0, 0, 9, 9]
    );
    assert_eq!(
        words(".float -2.5, inf | .double 1 | .octa 0x100000000000000000"),
        [0xc020_0000, 0x7f80_0000, 0, 0x3ff0_0000, 0, 0, 16, 0]
    );
}

#[test]
fn code_is_padded_with_zeros_and_then_nops() {
    assert_eq!(
        words(".byte 1 | .p2align 3 | .long 2 | .p2align 4, 0 | .long 3 | .balign 32, , 4"),
        [1, 0xbf80_0000, 2, 0, 3]
    );
}

#[test]
fn sizes_may_refer_ahead() {
    assert_eq!(bytes(".space b - a, 7 | a: .uleb128 d - c | b: c: .org c + 130 | d:")[..5], [7, 7, 0x82, 1, 0]);
    assert_eq!(bytes(".byte 1 | .subsection 2 | a: .byte a - b | .subsection 1 | b: .byte 5, 6"), [1, 5, 6, 2]);
    refuses("a: .space b - a + 1 | b:", "do not settle");
}

#[test]
fn gfx10_1_avoids_the_branch_offset_3f() {
    let source = "s_branch a | .fill 63, 4, 0 | a:";
    assert_eq!(to_words(&object_with(source, &options("gfx1010")).sections[0].data)[..2], [0xbf82_0040, 0xbf80_0000]);
    assert_eq!(to_words(&object_with(source, &options("gfx1030")).sections[0].data)[..2], [0xbf82_003f, 0]);
}

#[test]
fn predefined_symbols_follow_the_code() {
    let source =
        "v_mov_b32 v5, s7 | .long .amdgcn.next_free_vgpr, .amdgcn.next_free_sgpr, .amdgcn.gfx_generation_number";
    assert_eq!(words(source)[1..], [6, 8, 9]);
}

#[test]
fn the_map_leads_from_code_to_its_line() {
    let source = ".macro m | s_nop 0 ; why | .endm | .long 0 | top: m";
    let map = run(source, &Options { source_map: true, ..options("gfx900") }).map;
    let [emitted] = map.instructions[..] else { panic!("{:?}", map.instructions) };
    assert_eq!((emitted.offset, map.line(emitted.position)), (4, &b"s_nop 0 ; why"[..]));
    assert_eq!(map.outermost(emitted.position).line, 5);
    let names: Vec<_> =
        map.definitions.iter().map(|definition| (&*definition.name, definition.position.line)).collect();
    assert_eq!(names, [(&b"m"[..], 1), (b"top", 5)]);
}
