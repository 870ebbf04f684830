//! Halves, quarters and smaller parts of huge pages, for blocks that would waste most of a whole one.

use super::{HUGE_PAGE, pages};
use std::sync::atomic::{AtomicPtr, Ordering};

pub const SMALLEST: usize = 128 << 10;
pub const LARGEST: usize = HUGE_PAGE / 2;
const SIZES: usize = (LARGEST / SMALLEST).ilog2() as usize + 1;

/// The free parts of each size. It takes no lock, which a forked process could inherit closed.
static FREE: [[AtomicPtr<u8>; 3]; SIZES] = [const { [const { AtomicPtr::new(std::ptr::null_mut()) }; _] }; _];

fn places(size: usize) -> impl Iterator<Item = &'static AtomicPtr<u8>> {
    FREE[(size / SMALLEST).ilog2() as usize].iter()
}

/// `size` is a power of two. Gives null if there is no memory, and tells whether the part is known to hold zeros.
pub fn take(size: usize) -> (*mut u8, bool) {
    if size == HUGE_PAGE {
        return (pages::map(size), true);
    }
    let mut free = places(size).map(|place| (place.swap(std::ptr::null_mut(), Ordering::Acquire), false));
    free.find(|(part, _)| !part.is_null()).unwrap_or_else(|| {
        let (whole, is_zeroed) = take(2 * size);
        if !whole.is_null() {
            // SAFETY: the upper half is mapped, and nobody else has it.
            unsafe { give_back(whole.add(size), size) };
        }
        (whole, is_zeroed)
    })
}

/// Keeps a part for later, or with enough of those, unmaps it.
pub unsafe fn give_back(part: *mut u8, size: usize) {
    let keeps = |place: &AtomicPtr<u8>| {
        place.compare_exchange(std::ptr::null_mut(), part, Ordering::Release, Ordering::Relaxed).is_ok()
    };
    if !places(size).any(keeps) {
        unsafe { pages::unmap(part, size) };
    }
}
