//! Compiler output for every family, against LLVM's tools.

use super::{GFXASM, assert_rebuilds, succeed};

const FAMILIES: [&str; 12] = [
    "gfx700",
    "gfx803",
    "gfx900",
    "gfx90a",
    "gfx942",
    "gfx950",
    "gfx1010",
    "gfx1030",
    "gfx1100",
    "gfx1201",
    "gfx1250",
    "gfx11-generic",
];

/// The relocatable and the linked code object.
fn compile(processor: &str, flags: &str) -> [Vec<u8>; 2] {
    let command =
        format!("-target amdgcn-amd-amdhsa -mcpu={processor} -nogpulib -cl-std=CL2.0 {flags} -c -x cl - -o -");
    let object = succeed("clang-22", &Vec::from_iter(command.split(' ')), include_bytes!("compiled.cl"));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &object).unwrap();
    [object, succeed("ld.lld-22", &["-shared", file.path().to_str().unwrap(), "-o", "-"], b"")]
}

#[test]
#[ignore = "needs LLVM 22"]
fn compiler_output_rebuilds_with_every_address_symbolic() {
    let variants = ["-O2", "-O0 -g -fvisibility=default", "-O2 -mwavefrontsize64 -ffunction-sections -fdata-sections"];
    let long_branches = "-O2 -mllvm -amdgpu-s-branch-bits=5";
    for processor in FAMILIES {
        let suits = |flags: &&str| processor != "gfx1250" || !flags.contains("64");
        for flags in variants.into_iter().filter(suits).chain([long_branches]) {
            for file in compile(processor, flags) {
                let listing = assert_rebuilds(&file);
                assert!(
                    !listing.contains(".gfxasm_assert") && !listing.contains(".reloc"),
                    "{processor} {flags}\n{listing}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn objdump_prints_the_same() {
    let flags = ["-d", "-dr", "-r", "-t", "-h", "-s", "-htrs", "-d --symbolize-operands", "-d --no-show-raw-insn"];
    // LLVM cannot disassemble gfx7.
    for processor in &FAMILIES[1..] {
        for file in compile(processor, "-O2 -g") {
            for flags in flags.iter().chain(&["--disassemble-symbols=sum,scaled"]) {
                let arguments = Vec::from_iter(["objdump", "-"].into_iter().chain(flags.split(' ')));
                let [ours, theirs] =
                    [succeed(GFXASM, &arguments, &file), succeed("llvm-objdump-22", &arguments[1..], &file)];
                let [ours, theirs] = [ours, theirs].map(|text| String::from_utf8(text).unwrap());
                let difference = ours.lines().zip(theirs.lines()).find(|(ours, theirs)| ours != theirs);
                assert!(ours == theirs, "{processor} {flags}: {difference:#?}");
            }
        }
    }
}
