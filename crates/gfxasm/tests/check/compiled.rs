//! Compiler output has no errors, and loses that when a wait or nop is deleted.

use crate::{check_with, target};
use gfxasm::assemble::Severity;
use gfxasm::check::{Checks, Finding, Kind, check_object};
use gfxasm::disassemble::container::CodeObject;
use std::process::{Command, Output};

pub const FAMILIES: [&str; 16] = [
    "gfx600",
    "gfx700",
    "gfx803",
    "gfx900",
    "gfx908",
    "gfx90a",
    "gfx942",
    "gfx950",
    "gfx1010",
    "gfx1030",
    "gfx1100",
    "gfx1100,+wavefrontsize64",
    "gfx1150",
    "gfx1201",
    "gfx1201,+wavefrontsize64",
    "gfx1250",
];

pub fn compile(family: &str, flags: &str) -> Output {
    let target = target(family);
    let mut clang = Command::new("clang-22");
    clang.args("-target amdgcn-amd-amdhsa -nogpulib -cl-std=CL2.0 -w -O3 -o -".split(' ').chain(flags.split(' ')));
    clang.arg(format!("-mcpu={}", target.processor)).args(family.contains(',').then_some("-mwavefrontsize64"));
    let output =
        clang.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/check/kernels.cl")).output().expect("clang-22 runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output
}

#[test]
#[ignore = "needs LLVM 22"]
fn compiler_output_has_no_errors() {
    for family in FAMILIES {
        let (text, binary) = (String::from_utf8(compile(family, "-S").stdout).unwrap(), compile(family, "-c").stdout);
        let object = CodeObject::parse(&binary).unwrap();
        for report in
            [check_with(family, &text, Checks::default()), check_object(&object, target(family), Checks::default())]
        {
            let error = report.findings.iter().find(|finding| finding.diagnostic.severity == Severity::Error);
            assert!(error.is_none() && report.instructions > 1000, "{family}: {error:?}");
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn deleting_a_nop_from_compiler_output_is_found() {
    for family in ["gfx908", "gfx90a", "gfx942", "gfx950"] {
        let text = String::from_utf8(compile(family, "-S").stdout).unwrap();
        let lines: Vec<&str> = text.lines().collect();
        let weight = |text: &str| {
            let report = check_with(family, text, Checks::default());
            2 * report.count(Severity::Error) + report.count(Severity::Warning)
        };
        let before = weight(&text);
        let nops: Vec<usize> =
            (0..lines.len()).filter(|&index| lines[index].starts_with("\ts_nop")).step_by(5).collect();
        let without = |&index: &usize| [&lines[..index], &lines[index + 1..]].concat().join("\n");
        let found = nops.iter().map(without).filter(|text| weight(text) > before).count();
        // LLVM pads blocks in the order of the text, so padding that it adds later can make an earlier nop needless.
        assert!(nops.len() > 5 && found * 100 >= nops.len() * 75, "{family}: {found} of {}", nops.len());
    }
}

fn assert_no_errors(family: &str, text: &[u8]) {
    let report = check_with(family, str::from_utf8(text).unwrap(), Checks::default());
    let is_wrong =
        |finding: &&Finding| finding.diagnostic.severity == Severity::Error || finding.rule.kind == Kind::Unchecked;
    assert_eq!(report.findings.iter().find(is_wrong).map(ToString::to_string), None, "{family}");
}

#[test]
#[ignore = "needs LLVM 22"]
fn other_modes_and_long_branches_have_no_errors() {
    assert_no_errors("gfx942", &compile("gfx942", "-S -mtgsplit").stdout);
    for family in ["gfx942", "gfx1201", "gfx1250"] {
        assert_no_errors(family, &compile(family, "-S -mllvm -amdgpu-s-branch-bits=5").stdout);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn graphics_shaders_have_no_errors() {
    for family in ["gfx600", "gfx700", "gfx803", "gfx900", "gfx1010", "gfx1030", "gfx1100", "gfx1150", "gfx1201"] {
        let generation = if target(family).has(gfxasm::isa::Feature::Gfx11) { ";gfx11 " } else { ";gfx6 " };
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, include_str!("shaders.ll").replace(generation, "")).unwrap();
        let output = Command::new("llc-22")
            .args(["-mtriple=amdgcn", "-o", "-", "-mcpu", family])
            .arg(file.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert_no_errors(family, &output.stdout);
    }
}
