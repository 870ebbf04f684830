//! An allocator that asks Linux for huge pages.

#![allow(unsafe_code)]

mod pages;
mod parts;

use std::alloc::{GlobalAlloc, Layout, System};

/// The system's allocator, but blocks of 128 KiB or more lie in huge pages. Each saves 511 page faults, which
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

/// Where a block comes from, with the size that it has there.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    System,
    Part(usize),
    /// Linux aligns whole huge pages.
    Mapping(usize),
}

impl Source {
    #[inline]
    fn of(size: usize, alignment: usize) -> Self {
        match size {
            _ if size < parts::SMALLEST || alignment > 4096 => Self::System,
            ..=parts::LARGEST => Self::Part(size.next_power_of_two()),
            _ => Self::Mapping(size.next_multiple_of(HUGE_PAGE)),
        }
    }
}

// SAFETY: a block's layout alone decides its source, so each goes back to where it came from. Parts and mappings are
// aligned to a page and at least as long as their blocks, and a new mapping is zeroed.
unsafe impl GlobalAlloc for HugePages {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match Source::of(layout.size(), layout.align()) {
            Source::System => unsafe { System.alloc(layout) },
            Source::Part(size) => parts::take(size).0,
            Source::Mapping(size) => pages::map(size),
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        match Source::of(layout.size(), layout.align()) {
            Source::System => unsafe { System.alloc_zeroed(layout) },
            Source::Part(size) => {
                let (block, is_zeroed) = parts::take(size);
                if !is_zeroed {
                    unsafe { block.write_bytes(0, layout.size()) };
                }
                block
            }
            Source::Mapping(size) => pages::map(size),
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match Source::of(layout.size(), layout.align()) {
            Source::System => unsafe { System.dealloc(block, layout) },
            Source::Part(size) => unsafe { parts::give_back(block, size) },
            Source::Mapping(size) => unsafe { pages::unmap(block, size) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match [layout.size(), size].map(|size| Source::of(size, layout.align())) {
            [Source::System, Source::System] => unsafe { System.realloc(block, layout, size) },
            [old, new] if old == new => block,
            [Source::Mapping(old), Source::Mapping(new)] => unsafe { pages::remap(block, old, new) },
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Threads hold blocks of every source side by side, each filled with its own byte.
    #[test]
    fn blocks_keep_their_contents() {
        let churn = |seed: u64| {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut held = [(std::ptr::null_mut::<u8>(), Layout::new::<u8>()); 8];
            for round in 0..400 {
                let (index, size) = (round % held.len(), 1 + (rng.usize(..1 << 22) >> rng.u8(..8)));
                let (block, layout) = &mut held[index];
                let (mark, new) = (index as u8 + 1, Layout::array::<u8>(size).unwrap());
                // SAFETY: each block is used within its layout, and given back once.
                unsafe {
                    let (expected, kept) = if block.is_null() {
                        *block = HugePages.alloc_zeroed(new);
                        (0, size)
                    } else {
                        *block = HugePages.realloc(*block, *layout, size);
                        (mark, size.min(layout.size()))
                    };
                    assert!(std::slice::from_raw_parts(*block, kept) == vec![expected; kept]);
                    block.write_bytes(mark, size);
                    *layout = new;
                    if rng.u8(..4) == 0 || round >= 392 {
                        HugePages.dealloc(std::mem::take(block), new);
                    }
                }
            }
        };
        std::thread::scope(|scope| (1..4).for_each(|seed| drop(scope.spawn(move || churn(seed)))));
    }
}
