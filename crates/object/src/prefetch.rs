//! A hint to the processor.

/// The processor stops reading ahead at the end of each page.
const DISTANCE: usize = 1536;

/// For a pass through `rest` that is about to read `length` bytes: starts loading as many further on.
#[inline(always)]
pub fn read_ahead(rest: &[u8], length: usize) {
    (0..length).step_by(64).for_each(|at| prefetch(rest.get(DISTANCE + at)));
}

/// Starts loading memory that will soon be read once. Large files are not in any cache.
#[inline(always)]
pub fn prefetch(byte: Option<&u8>) {
    #[cfg(target_arch = "x86_64")]
    byte.inspect(|byte| safe_arch::prefetch_nta(*byte));
    #[cfg(not(target_arch = "x86_64"))]
    let _ = byte;
}
