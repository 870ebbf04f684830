//! The `gfxasm` command.

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: gfxasm::HugePages = gfxasm::HugePages;

fn main() -> std::process::ExitCode {
    gfxasm::cli::run(std::env::args_os().collect()).into()
}
