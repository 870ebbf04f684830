//! The `gfxasm` command.
#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: gfxasm::HugePages = gfxasm::HugePages;

fn run() -> u8 {
    gfxasm::cli::run(std::env::args_os().collect())
}

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(test))))]
fn main() -> std::process::ExitCode {
    run().into()
}

/// Does what Rust's own start does, but for preparing a message on a stack overflow. That reads `/proc/self/maps`, and
/// took a fifth of a short run.
#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
extern "C" fn main() -> libc::c_int {
    const PANICKED: u8 = 101;
    // SAFETY: no other thread has started, and the only pointer is to a string that ends in 0.
    unsafe {
        // A file that took the place of a closed stream would get that stream's text.
        for stream in [libc::STDIN_FILENO, libc::STDOUT_FILENO, libc::STDERR_FILENO] {
            if libc::fcntl(stream, libc::F_GETFD) == -1 && libc::open(c"/dev/null".as_ptr(), libc::O_RDWR) == -1 {
                libc::abort();
            }
        }
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        // glibc grows a thread's heap with a system call for each page, which took a tenth of linking many objects.
        libc::mallopt(libc::M_TOP_PAD, 4 << 20);
    }
    // Unlike returning, this flushes standard output.
    std::process::exit(std::panic::catch_unwind(run).unwrap_or(PANICKED).into())
}
