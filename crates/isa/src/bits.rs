//! Sets that are kept as the bits of a number.

/// The places of the bits that are set, lowest first.
#[inline]
pub fn set_bits(set: impl Into<u128>) -> impl Iterator<Item = usize> {
    let mut set = set.into();
    core::iter::from_fn(move || {
        (set != 0).then(|| {
            let bit = set.trailing_zeros() as usize;
            set &= set - 1;
            bit
        })
    })
}
