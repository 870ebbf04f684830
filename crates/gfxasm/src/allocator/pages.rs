//! Anonymous mappings with huge pages.

fn or_null(address: *mut libc::c_void) -> *mut u8 {
    if address == libc::MAP_FAILED { std::ptr::null_mut() } else { address.cast() }
}

pub fn map(size: usize) -> *mut u8 {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: a new anonymous mapping touches nothing else, and the advice changes no contents.
    unsafe {
        let block = or_null(libc::mmap(std::ptr::null_mut(), size, access, kind, -1, 0));
        if !block.is_null() {
            libc::madvise(block.cast(), size, libc::MADV_HUGEPAGE);
        }
        block
    }
}

pub unsafe fn remap(block: *mut u8, old: usize, new: usize) -> *mut u8 {
    or_null(unsafe { libc::mremap(block.cast(), old, new, libc::MREMAP_MAYMOVE) })
}

pub unsafe fn unmap(block: *mut u8, size: usize) {
    unsafe { libc::munmap(block.cast(), size) };
}
