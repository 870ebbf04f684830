//! The `check`, `fix` and `cfg` commands.

use crate::kernel;
use serde_json::Value;
use std::{fs, process::Command};
use tempfile::TempDir;

const BODY: &str = "top: ds_read_b32 v0, v1\nv_not_b32 v2, v0\ns_cbranch_scc1 top\ns_endpgm";
const DESCRIPTOR: &str = ".amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 8";

fn folder(text: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("k.s"), format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n.globl k\n{text}"))
        .unwrap();
    folder
}

/// The exit status, and all that was printed.
fn run(folder: &TempDir, line: &str) -> (i32, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_gfxasm")).args(line.split(' ')).current_dir(folder).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn json(folder: &TempDir, line: &str) -> Value {
    serde_json::from_str(&run(folder, line).1).unwrap()
}

#[test]
fn a_finding_shows_both_instructions_through_macros() {
    let folder = folder(".macro load\nds_read_b32 v0, v1\n.endm\n.macro use\nv_not_b32 v2, v0\n.endm\nload\nuse\n");
    let (status, text) = run(&folder, "check k.s");
    assert_eq!(status, 1);
    for part in ["k.s:7:", "k.s:10:", "k.s:4:", "k.s:9:", "lgkmcnt(0)", "[load-read]", "1 error"] {
        assert!(text.contains(part), "{part} is not in\n{text}");
    }
    let finding = json(&folder, "check k.s --format json");
    assert_eq!((&finding["kind"], &finding["line"], &finding["cause"]["line"]), (&"wait".into(), &7.into(), &4.into()));
    assert_eq!(
        json(&folder, "check k.s --format sarif")["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"]
            ["startLine"],
        7
    );
    assert_eq!(run(&folder, "check k.s --allow load-read").0, 0);
    assert_eq!(run(&folder, "check k.s --allow load-raed").0, 2);
    assert_eq!(run(&folder, "check absent.s").0, 1);
}

#[test]
fn a_binary_is_checked_and_fixed() {
    let folder = folder(&kernel(BODY, DESCRIPTOR));
    for assemble in ["as k.s -o k.co", "as -c k.s -o k.co"] {
        assert_eq!(run(&folder, assemble).0, 0);
        let finding = json(&folder, "check k.co --format json");
        assert_eq!(finding["address"].as_u64(), finding["cause"]["address"].as_u64().map(|address| address + 8));
        assert_eq!(run(&folder, "fix k.co -o once.co").0, 0);
        assert_eq!(run(&folder, "check once.co --format json"), (0, String::new()));
        assert_eq!(run(&folder, "fix once.co -o twice.co").0, 0);
        assert_eq!(fs::read(folder.path().join("once.co")).unwrap(), fs::read(folder.path().join("twice.co")).unwrap());
    }
}

#[test]
fn fix_reports_what_it_cannot_cure_and_as_refuses_an_overrun() {
    let folder = folder(&kernel(&BODY.replace("v2", "v20"), DESCRIPTOR));
    let (status, text) = run(&folder, "fix k.s -o k.s");
    assert!(status == 1 && text.contains("[vector-registers]") && !text.contains("[load-read]"), "{text}");
    assert!(fs::read_to_string(folder.path().join("k.s")).unwrap().contains("s_waitcnt"));
    let (status, text) = run(&folder, "as k.s -o k.co");
    assert!(status == 1 && text.contains("v20 needs 21") && !folder.path().join("k.co").exists(), "{text}");
}

#[test]
fn fix_leaves_included_files_alone() {
    let folder = folder(".include \"m.inc\"\nds_read_b32 v0, v1\nuse\n");
    fs::write(folder.path().join("m.inc"), ".macro use\nv_exp_f32 v2, v0\nv_mov_b32 v3, v2 row_shl:1\n.endm\n")
        .unwrap();
    let (status, text) = run(&folder, "fix k.s -o -");
    assert!(status == 1 && text.contains("s_waitcnt lgkmcnt(0)\nuse\n") && text.contains("[valu-dpp]"), "{text}");
}

#[test]
fn cfg_draws_blocks_with_names_as_text() {
    let folder = folder(&kernel(&BODY.replace("top", "\"<top>\"").replacen("\"<", "s_nop 0\n\"<", 1), DESCRIPTOR));
    let (status, picture) = run(&folder, "cfg k.s --kernel k");
    assert!(status == 0 && picture.starts_with("<svg") && !picture.contains("<top>"), "{picture}");
    assert!(picture.contains("&lt;top&gt; (loop)") && picture.contains("0 SGPRs, 2 VGPRs"), "{picture}");
    assert_eq!(picture.matches("<path class=\"backward\"").count(), 1);
    assert!(run(&folder, "cfg k.s --kernel other").1.contains("name one of k"));
}
