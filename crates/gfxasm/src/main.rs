//! The `gfxasm` command.

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: gfxasm::HugePages = gfxasm::HugePages;

fn main() -> std::process::ExitCode {
    // glibc grows a thread's heap with a system call for each page, which took a tenth of linking many objects.
    // SAFETY: it only sets a number, and no other thread has started.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 4 << 20);
    }
    gfxasm::cli::run(std::env::args_os().collect()).into()
}
