//! A line that is like earlier ones is not parsed again. It must still see all that has changed since.

use crate::{bytes, messages_with, object, options, run, section, words};

/// Enough lines, of enough kinds, that the assembler has learnt from them.
fn warmed(lines: &str) -> String {
    let others: String = (0..40).map(|number| format!("s_cmpk_eq_i32 s{number}, 1 | s_sleep {number} | ")).collect();
    format!(".rept 6000 | s_nop 0 | .endr | {others} .rept 50 | {lines} | .endr")
}

/// The code of `after` is the same whether `lines` have been learnt or only read once.
#[track_caller]
fn assert_unaffected(before: &str, lines: &str, after: &str) {
    let padding = format!("; {:100}", "");
    let expected = words(&format!("{before} | {lines} | .long 0x12345678 | {after} | {padding}"));
    let found = words(&format!("{before} | {} | .long 0x12345678 | {after} | {padding}", warmed(lines)));
    let tail = |words: &[u32]| words.rsplit(|&word| word == 0x1234_5678).next().unwrap().to_vec();
    assert!(!tail(&expected).is_empty());
    assert_eq!(tail(&found), tail(&expected), "{after}");
}

#[test]
fn a_symbol_with_a_new_value_changes_the_lines_that_name_it() {
    let lines = "v_mov_b32 v[base+1], v2 | s_mov_b32 s0, base | ds_read_b32 v1, v2 offset:base | s_waitcnt vmcnt(base) \
                 | s_mov_b32 s0, 1+base | s_mov_b32 s0, 1 + base | v_mov_b32 v[base + 1], v2";
    assert_unaffected("base = 4", lines, &format!("base = 9 | {lines} | .set base, 2 | {lines}"));
    assert_unaffected("base = 4", lines, &format!("base = 9 | .rept 40 | {lines} | .endr | base = 3 | {lines}"));
    let counted = "s_mov_b32 s0, .amdgcn.next_free_vgpr | v_mov_b32 v1, v2";
    assert_unaffected("", counted, &format!("v_mov_b32 v77, v2 | {counted}"));
}

#[test]
fn long_lines_are_told_apart_by_their_ends() {
    let line = |offset| format!("buffer_load_dword v[base], v2, s[4:7], 0 offen {:30} offset:{offset}", "");
    let lines = format!("{} | {}", line(4), line(8));
    assert_unaffected("base = 4", &lines, &format!("{lines} | {} | base = 9 | {lines}", line(48)));
}

#[test]
fn registers_are_counted_in_known_lines() {
    let lines = "v_add_f32 v1, s2, v3 | s_mov_b64 [s6,s7], 0";
    let counts = ".long .amdgcn.next_free_vgpr, .amdgcn.next_free_sgpr";
    let reset = ".set .amdgcn.next_free_vgpr, 0 | .set .amdgcn.next_free_sgpr, 0";
    assert_unaffected("", lines, &format!("{reset} | {lines} | {counts} | {reset} | v_add_f32 v3, s2, v1 | {counts}"));
}

#[test]
fn a_macro_replaces_a_known_instruction() {
    assert_unaffected(
        "",
        "s_sleep 1",
        ".macro s_sleep time | .long \\time | .endm | s_sleep 1 | .purgem s_sleep | s_sleep 1",
    );
}

#[test]
fn a_known_line_is_skipped_with_its_branch() {
    assert_unaffected("", "s_sleep 1", ".if 0 | s_sleep 1 | .endif | s_endpgm");
}

#[test]
fn commas_and_blanks_keep_their_meaning() {
    let lines = "s_add_u32 s0, 3, -1 | s_mov_b32 s0, 3 -1 | s_mov_b32 s0, 5";
    assert_unaffected("", "s_mov_b32 s0, 2 * 5 | s_mov_b32 s0, 1+4", "s_mov_b32 s0, 2 * 1+4 | s_mov_b32 s0, 2 * 5");
    assert_unaffected("", lines, "s_add_u32 s0, 5, -1 | s_mov_b32 s0, 5 -1 | s_mov_b32 s0, 3\r | s_mov_b32   s0,3");
}

#[test]
fn a_known_modifier_keeps_to_its_place() {
    // In a long source, modifiers are learnt from the first line.
    let results = |processor, lines: &str| {
        [0, 300_000].map(|length| {
            let source = format!("slc = 3 | n = 4 | {lines} | ; {:100} | ; {}", "", "-".repeat(length));
            let assembly = run(&source, &options(processor));
            let code = assembly.object.sections.first().map(|text| text.data.clone());
            (code, Vec::from_iter(assembly.diagnostics.iter().map(ToString::to_string)))
        })
    };
    let (store, typed) = ("buffer_store_dword v1, off, s[4:7],", "tbuffer_load_format_x v1, off, s[4:7], 0");
    let cases = [
        format!("{store} 0 offset:4 slc | ds_read_b32 v1, v2 offset:4 +4 | ds_read_b32 v1, v2 offset:4\r"),
        format!("{store} 0 slc | {store} slc | {store} slc slc"),
        format!("{store} 0 slc | {store} 0 slc slc | {store} 0 slc v1"),
        format!("{store} 0 offset:n | n = 8 | ds_read_b32 v1, v2 offset:n"),
        format!("{store} 0 scc | s_mov_b32 s0, s1, scc | s_mov_b32 s0, scc"),
        format!("{typed} nfmt:2 | {typed} dfmt:4 nfmt:2 | {typed} dfmt:4 | {typed} nfmt:2 dfmt:4"),
        "ds_swizzle_b32 v1, v2 offset:swizzle(QUAD_PERM,0,0,0,0) | ds_read_b32 v1, v2 offset:swizzle(QUAD_PERM,0,0,0,0)"
            .into(),
    ];
    for (processor, lines) in ["gfx900", "gfx90a"].iter().flat_map(|name| cases.iter().map(move |case| (name, case))) {
        let [short, long] = results(processor, lines);
        assert_eq!(long, short, "{lines}");
    }
}

#[test]
fn known_tokens_that_break_a_rule_together_are_refused() {
    let lines = "v_add_f32_e64 v0, s1, s1 | v_add_f32_e64 v0, s2, s2";
    let source = format!("{} | v_add_f32_e64 v0, s1, s2 | ; {:100}", warmed(lines), "");
    assert!(messages_with(&source, &options("gfx900")).contains("constant bus"));
}

#[test]
fn a_known_line_follows_the_wave_size() {
    let line = "v_cmp_eq_u32_e64 s4, v0, v1";
    let source = format!("{} | .gfxasm_wavefront_size 64 | {line} | ; {:100}", warmed(line), "");
    assert_eq!(messages_with(&source, &options("gfx1030")).lines().count(), 1);
}

#[test]
fn an_expression_in_a_repeat_is_worked_out_again() {
    let values = "(n * 3 + 1) % 7 - -(n >> 4), 'a' + !n, max(n, 9) & 0xff, 200 / (n - 299) & 1";
    let source = |rounds| format!("n = 0 | .rept {rounds} | .byte {values} | n = n + 1 | .endr");
    let round = |n: i64| [(n * 3 + 1) % 7 + (n >> 4), 97 + i64::from(n == 0), n.max(9), (200 / (n - 299)) & 1];
    assert_eq!(bytes(&source(299)), Vec::from_iter((0..299).flat_map(round).map(|value| value as u8)));
    assert!(messages_with(&source(300), &options("gfx900")).contains("division by zero"));
}

#[test]
fn a_symbol_in_a_repeat_may_become_an_address() {
    let source =
        "start: | n = 1 | .macro show | .long n + 2 | .endm | .rept 200 | show | .endr | n = end - start | show | end:";
    assert_eq!(words(source)[199..], [3, 201 * 4 + 2]);
}

#[test]
fn a_known_line_gets_its_row_and_needs_room_in_the_file() {
    let (line, padding) = ("s_sleep 1", format!("; {:100}", ""));
    let rows = |before: &str| {
        let source =
            format!(".file 1 \"a.c\" | {before} | .section .code,\"ax\" | .loc 1 7 | {line} | .loc 1 9 | {line}");
        section(&object(&format!("{source} | {padding}")), ".debug_line").data.clone()
    };
    assert_eq!(rows(&warmed(line)), rows(line));
    assert!(
        messages_with(&format!("{} | .bss | {line} | {padding}", warmed(line)), &options("gfx900")).contains("zeros")
    );
}
