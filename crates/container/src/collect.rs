//! Reads a long table on all cores.

use gfxasm_object::threads::{cores, map};
use std::mem::MaybeUninit;

/// Starting a thread costs about as much as reading a tenth of so many symbols.
const PART: usize = 1 << 14;

/// What `read` gives for each number below `count`, or else its first error.
pub(crate) fn collect<T: Send, E: Send>(
    count: usize,
    read: impl Fn(usize) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let mut items = Vec::with_capacity(count);
    let parts = Vec::from_iter(items.spare_capacity_mut()[..count].chunks_mut(PART).zip((0..).step_by(PART)));
    let fill = |(places, first): (&mut [MaybeUninit<T>], usize)| {
        places.iter_mut().zip(first..).try_for_each(|(place, number)| read(number).map(|item| _ = place.write(item)))
    };
    let threads = if count < 2 * PART { 1 } else { cores().min(count / PART) };
    map(threads, parts, fill, || ()).0.into_iter().try_for_each(|outcome| outcome)?;
    // SAFETY: `map` has run every part, and one without an error has all its places written.
    // Filling them beforehand would leave half of the time, the page faults, to one core.
    #[allow(unsafe_code)]
    unsafe {
        items.set_len(count);
    }
    Ok(items)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_keep_their_order_and_the_first_error_counts() {
        for count in [0, 1, PART, 2 * PART, 5 * PART + 7] {
            assert_eq!(collect(count, Ok::<_, ()>), Ok(Vec::from_iter(0..count)));
        }
        let read = |number: usize| if number > PART && number.is_multiple_of(1000) { Err(number) } else { Ok(number) };
        assert_eq!(collect(5 * PART, read), Err(PART.next_multiple_of(1000)));
    }
}
