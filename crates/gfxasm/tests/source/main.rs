//! `as`, `mc` and `cc`, and the library behind them.

mod commands;
mod linking;
mod llvm;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

const GFXASM: &str = env!("CARGO_BIN_EXE_gfxasm");

/// A scratch folder with the example and the test inputs in it.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("saxpy.s", include_str!("../../../../examples/saxpy.s"));
        folder.write("library.s", include_str!("inputs/library.s"));
        folder.write("program.s", include_str!("inputs/program.s"));
        folder.write("kernels.cl", include_str!("inputs/kernels.cl"));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    #[track_caller]
    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).expect(name)
    }

    #[track_caller]
    fn run(&self, program: impl AsRef<Path>, arguments: &str) -> Output {
        let mut command = Command::new(program.as_ref());
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).env("NO_COLOR", "1").output().unwrap()
    }

    /// Runs a command that must succeed, and gives what it prints.
    #[track_caller]
    fn succeed(&self, program: impl AsRef<Path>, arguments: &str) -> String {
        let output = self.run(program, arguments);
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs gfxasm, which must end with a status, and gives its messages.
    #[track_caller]
    fn fail(&self, status: i32, arguments: &str) -> String {
        let output = self.run(GFXASM, arguments);
        let messages = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments}: {messages}");
        messages
    }
}
