//! The `gfxasm` command.

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: gfxasm::HugePages = gfxasm::HugePages;

/// glibc grows a thread's heap with a system call for each page, which took a tenth of linking many objects.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
fn reserve_heaps() {
    // SAFETY: it only sets a number, and no other thread has started.
    unsafe { libc::mallopt(libc::M_TOP_PAD, 4 << 20) };
}

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    reserve_heaps();
    gfxasm::cli::run(std::env::args_os().collect()).into()
}
