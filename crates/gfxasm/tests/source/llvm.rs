//! The same results as llvm-mc and ld.lld, as LLVM's own readers show them.

use super::{Folder, GFXASM};

const FAMILIES: [&str; 10] =
    ["gfx600", "gfx700", "gfx803", "gfx906", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1201", "gfx1250"];

impl Folder {
    /// Makes `NAME.o` with llvm-mc and `NAME.ours.o` with gfxasm.
    fn assemble_with_both(&self, name: &str, flags: &str) {
        let flags = format!("-triple=amdgcn-amd-amdhsa -filetype=obj {flags} {name}.s");
        self.succeed("llvm-mc-22", &format!("{flags} -o {name}.o"));
        self.succeed(GFXASM, &format!("mc {flags} -o {name}.ours.o"));
    }

    /// Checks that a reader prints the same chosen lines for two files.
    #[track_caller]
    fn compare(&self, reader: &str, flags: &str, files: [&str; 2], is_compared: fn(&str) -> bool) {
        let [theirs, ours] = files.map(|file| {
            let text = self.succeed(reader, &format!("{flags} {file}"));
            text.lines().filter(|line| !line.contains(file) && is_compared(line)).map(str::to_owned).collect::<Vec<_>>()
        });
        assert!(!theirs.is_empty());
        for (theirs, ours) in theirs.iter().zip(&ours) {
            assert_eq!(theirs, ours, "{reader} {flags} {files:?}");
        }
        assert_eq!(theirs.len(), ours.len());
    }

    fn compare_links(&self, names: &[&str]) {
        let list = |suffix| names.iter().map(|name| format!("{name}{suffix} ")).collect::<String>();
        self.succeed("ld.lld-22", &format!("-shared {} -o theirs.so", list(".o")));
        for inputs in [list(".o"), list(".ours.o")] {
            self.succeed(GFXASM, &format!("as {inputs} -o ours.so"));
            let files = ["theirs.so", "ours.so"];
            let is_loaded =
                |line: &str| line.contains(" 0x0") || line.contains("] .") && !line.contains(" 0000000000000000 ");
            self.compare("llvm-readelf-22", "-W --segments --sections", files, is_loaded);
            self.compare(
                "llvm-readelf-22",
                "-W --dynamic --dyn-syms --relocs --hash-table --gnu-hash-table --notes",
                files,
                |_| true,
            );
            self.compare(
                "llvm-objdump-22",
                "-s -j .text -j .rodata -j .data -j .got -j .eh_frame -j .dynstr",
                files,
                |_| true,
            );
            self.compare("llvm-nm-22", "--print-size", files, |_| true);
        }
    }

    fn compare_lines_and_frames(&self, name: &str) {
        let is_row_or_frame = |line: &str| line.starts_with("0x0") || line.contains("DW_CFA") || line.contains("FDE");
        self.compare(
            "llvm-dwarfdump-22",
            "--debug-line --debug-frame",
            [&format!("{name}.o"), &format!("{name}.ours.o")],
            is_row_or_frame,
        );
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn hand_written_sources_link_as_with_lld() {
    let folder = Folder::new();
    for name in ["saxpy", "library", "program"] {
        folder.assemble_with_both(name, "-mcpu=gfx942 -amdhsa-code-object-version=5");
    }
    for names in [&["saxpy"][..], &["library"], &["program", "library", "saxpy"]] {
        folder.compare_links(names);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn hand_written_sources_have_the_same_lines_and_frames() {
    let folder = Folder::new();
    for (name, version) in [("saxpy", 4), ("saxpy", 5), ("library", 3), ("program", 4), ("program", 5)] {
        folder.assemble_with_both(name, &format!("-mcpu=gfx942 -g -dwarf-version={version}"));
        folder.compare_lines_and_frames(name);
        folder.succeed("llvm-dwarfdump-22", &format!("--verify {name}.ours.o"));
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn compiler_output_of_every_family_gives_the_same_code_object() {
    let folder = Folder::new();
    for processor in FAMILIES {
        let flags = format!("-target amdgcn-amd-amdhsa -mcpu={processor} -nogpulib -O2 -g -S kernels.cl");
        folder.succeed("clang-22", &flags);
        folder.assemble_with_both("kernels", &format!("-mcpu={processor}"));
        folder.compare_lines_and_frames("kernels");
        folder.compare_links(&["kernels"]);
        folder.compare("llvm-dwarfdump-22", "--debug-info", ["theirs.so", "ours.so"], |_| true);
    }
}
