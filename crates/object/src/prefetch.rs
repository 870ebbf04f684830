//! A hint to the processor.

/// Starts loading memory that will soon be read once. Large files are not in any cache.
#[inline(always)]
pub fn prefetch(byte: Option<&u8>) {
    #[cfg(target_arch = "x86_64")]
    byte.inspect(|byte| safe_arch::prefetch_nta(*byte));
    #[cfg(not(target_arch = "x86_64"))]
    let _ = byte;
}
