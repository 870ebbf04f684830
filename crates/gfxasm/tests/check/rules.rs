//! Each rule finds its example, and `fix` inserts exactly the cure.

use crate::{check, check_with, fix, summary};
use gfxasm::check::{Checks, Kind, rules, rules_table};

fn examples() -> impl Iterator<Item = (&'static str, &'static str, Vec<&'static str>)> {
    include_str!("hazards.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let (rule, rest) = line.split_once(' ').unwrap();
        let (target, code) = rest.trim_start().split_once(' ').unwrap();
        (rule, target, code.split('|').map(str::trim).collect())
    })
}

#[test]
fn examples_are_found_and_cured() {
    let mut failures = Vec::new();
    for (rule, target, lines) in examples() {
        let broken: String =
            lines.iter().filter(|line| !line.starts_with('<')).map(|line| format!("{line}\n")).collect();
        let cured: String = lines.iter().map(|line| format!("{}\n", line.trim_matches(['<', '>']))).collect();
        let checked =
            |text| Vec::from_iter(check(target, text).into_iter().filter(|found| !found.starts_with("unfollowed")));
        let found = checked(&broken);
        let found_rules: Vec<_> = found.iter().map(|found| found.split('@').next().unwrap()).collect();
        let expected = if rule == "-" { vec![] } else { vec![rule] };
        if found_rules != expected || fix(target, &broken) != cured || broken != cured && !checked(&cured).is_empty() {
            failures.push(format!("{rule} on {target}: found {found:?}, and fix gave\n{}", fix(target, &broken)));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_hazard_and_wait_rule_has_an_example() {
    for rule in rules().filter(|rule| matches!(rule.kind, Kind::Hazard | Kind::Wait)) {
        assert!(examples().any(|example| example.0.trim_end_matches('?') == rule.id), "{}", rule.id);
        assert_eq!(rules().filter(|other| other.id == rule.id).count(), 1, "{}", rule.id);
    }
}

#[test]
fn the_manual_lists_the_rules() {
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/rules.md")).unwrap();
    assert!(
        page.ends_with(&rules_table()),
        "replace the table in docs/rules.md with the output of `gfxasm check --rules`"
    );
}

#[test]
fn distance_is_that_of_the_shortest_path() {
    let code = "v_readfirstlane_b32 s0, v0\ns_cbranch_scc1 skip\ns_nop 7\nskip:\nv_readlane_b32 s1, v1, s0";
    assert_eq!(check("gfx900", code), ["valu-lane-select@5"]);
    assert!(fix("gfx900", code).contains("skip:\ns_nop 2\n"));
    assert_eq!(
        check("gfx900", "top:\nv_readlane_b32 s1, v1, s0\nv_readfirstlane_b32 s0, v0\ns_branch top"),
        ["valu-lane-select@2"]
    );
}

#[test]
fn one_cause_gives_one_finding() {
    assert_eq!(
        check(
            "gfx942",
            "ds_read_b64 v[0:1], v2\nv_not_b32 v3, v0\ns_cbranch_scc1 b\nv_not_b32 v3, v1\nb: v_not_b32 v4, v1"
        ),
        ["load-read@2"]
    );
    assert_eq!(
        check("gfx942", "v_mfma_f32_16x16x4_f32 v[0:3], v4, v5, 0\nv_not_b32 v6, v0\nv_not_b32 v7, v1"),
        ["mfma-read@2"]
    );
}

#[test]
fn a_warning_does_not_hide_an_error() {
    let code = "v_sub_co_u32 v0, vcc, v1, v2\nv_subb_co_u32 v3, s[0:1], v1, v2, vcc\nv_not_b32 v4, vcc_lo";
    assert_eq!(check("gfx942", code), ["valu-sgpr-valu?@2", "valu-sgpr-valu@3"]);
}

#[test]
fn a_comment_allows_one_rule_on_one_line() {
    let code = |comment| format!("ds_read_b32 v0, v2\nv_not_b32 v3, v0 ; {comment}\nv_not_b32 v4, v0");
    assert_eq!(check("gfx942", &code("gfxasm: allow load-read")), ["load-read@3"]);
    assert_eq!(check("gfx942", &code("gfxasm: allow load-overwrite")), ["load-read@2"]);
}

#[test]
fn long_branches_and_subroutines_are_followed() {
    let jump = "ds_read_b32 v0, v1\ns_getpc_b64 s[0:1]\nbase: s_add_u32 s0, s0, far - base\ns_addc_u32 s1, s1, 0\ns_setpc_b64 s[0:1]\n";
    assert_eq!(check("gfx942", &format!("{jump}s_waitcnt 0\nfar: v_not_b32 v2, v0")), ["load-read@7"]);
    assert_eq!(
        check(
            "gfx942",
            "s_call_b64 s[4:5], load\nv_not_b32 v2, v0\ns_endpgm\nload: ds_read_b32 v0, v1\ns_setpc_b64 s[4:5]"
        ),
        ["load-read@2"]
    );
    assert_eq!(check("gfx942", "s_nop 0\nagain: s_call_b64 s[4:5], again\ns_endpgm"), ["unfollowed-jump?@2"]);
}

#[test]
fn code_that_cannot_be_followed_is_unchecked() {
    assert_eq!(
        check("gfx942", "s_setpc_b64 s[2:3]\nds_read_b32 v0, v1\nv_not_b32 v2, v0"),
        ["unfollowed-jump?@1", "load-read@3"]
    );
    assert_eq!(check("gfx942", "s_nop 0\n.long 0xffffffff\ns_endpgm"), ["unknown-instruction?@1"]);
    assert_eq!(check("gfx942", "s_branch 1\nv_mov_b32 v0, 0x1234"), ["unfollowed-jump?@1"]);
}

#[test]
fn needless_waits_and_nops_name_what_would_do() {
    let needless = |code| check_with("gfx942", code, Checks { needless: true, ..Checks::default() });
    let report = needless(
        "ds_read_b32 v0, v2\nds_read_b32 v1, v2\ns_waitcnt vmcnt(0) lgkmcnt(0)\nv_exp_f32 v3, v0\ns_nop 3\nv_not_b32 v4, v3\ns_nop 0\ns_endpgm",
    );
    assert_eq!(summary(&report), ["needless-wait?@3", "needless-nop?@5", "needless-nop?@7"]);
    assert!(report.findings[0].diagnostic.message.ends_with("`s_waitcnt lgkmcnt(1)` would do"));
    assert!(report.findings[1].diagnostic.message.ends_with("`s_nop 0` would do"));
    assert!(needless("ds_write_b32 v0, v2\ns_waitcnt lgkmcnt(0)\ns_barrier\ns_endpgm").findings.is_empty());
}

#[test]
fn random_words_never_panic() {
    let mut rng = fastrand::Rng::with_seed(0x2545_f491_4f6c_dd1d);
    let mut next = || rng.u32(..);
    for target in gfxasm::Processor::all().map(gfxasm::Target::new) {
        // Half are program control with small operands, so that there are loops and waits.
        let words = (0..4000).map(|_| {
            if next() % 2 == 0 {
                next()
            } else {
                0xbf80_0000 | next() & 0x3f_0000 | (next() % 32).wrapping_sub(16) & 0xffff
            }
        });
        let code: Vec<u8> = words.flat_map(u32::to_le_bytes).chain([0xff]).collect();
        assert!(
            gfxasm::check::check_code(&code, target, Checks { needless: true, ..Checks::default() }).instructions
                > 1000
        );
    }
}
