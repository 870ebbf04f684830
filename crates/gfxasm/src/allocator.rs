//! An allocator that asks Linux for huge pages.

use std::alloc::{GlobalAlloc, Layout, System};

/// The system's allocator, but a block of 256 KiB or more gets huge pages. Each saves 511 page faults, which
/// on a large input took a tenth of the time. A program opts in:
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: gfxasm::HugePages = gfxasm::HugePages;
///
/// let mut bytes = vec![7_u8; 3 << 20];
/// bytes.resize(9 << 20, 8);
/// assert_eq!((bytes[(3 << 20) - 1], bytes[3 << 20]), (7, 8));
/// bytes.truncate(2);
/// bytes.shrink_to_fit();
/// assert_eq!(bytes, [7, 7]);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct HugePages;

const HUGE_PAGE: usize = 2 << 20;

/// The size of the mapping that holds a block, if it has one of its own. Linux aligns whole huge pages.
#[inline]
fn mapped_size(size: usize, alignment: usize) -> Option<usize> {
    (size >= HUGE_PAGE / 8 && alignment <= 4096).then(|| size.next_multiple_of(HUGE_PAGE))
}

// SAFETY: a block's layout alone decides whether it is the system allocator's or a mapping, so each goes back to where
// it came from. A mapping is zeroed, aligned to a page, and at least as long as its block.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for HugePages {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        mapped_size(layout.size(), layout.align()).map_or_else(|| unsafe { System.alloc(layout) }, pages::map)
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        mapped_size(layout.size(), layout.align()).map_or_else(|| unsafe { System.alloc_zeroed(layout) }, pages::map)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match mapped_size(layout.size(), layout.align()) {
            Some(size) => unsafe { pages::unmap(block, size) },
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match [layout.size(), size].map(|size| mapped_size(size, layout.align())) {
            [None, None] => unsafe { System.realloc(block, layout, size) },
            [Some(old), Some(new)] => unsafe { pages::remap(block, old, new) },
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}

#[allow(unsafe_code)]
mod pages {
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
}
