//! Digits and short copies, for those who append to a buffer.

/// The eight hex digits of a word.
#[inline]
pub fn hex_digits(word: u32, upper: bool) -> [u8; 8] {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let mut nibbles = u64::from(word);
    nibbles = (nibbles | nibbles << 16) & 0x0000_ffff_0000_ffff;
    nibbles = (nibbles | nibbles << 8) & 0x00ff_00ff_00ff_00ff;
    nibbles = (nibbles | nibbles << 4) & (0x0f * EACH);
    let letters = (nibbles + 6 * EACH) >> 4 & EACH;
    let letter_gap = u64::from(if upper { b'A' } else { b'a' } - b'0' - 10);
    (nibbles + u64::from(b'0') * EACH + letters * letter_gap).to_be_bytes()
}

/// Appends the first `length` bytes. Copying a fixed size and cutting it back needs neither a call nor a branch.
#[inline(always)]
pub fn append_first<const SIZE: usize>(out: &mut Vec<u8>, padded: &[u8; SIZE], length: usize) {
    append_with(out, padded, |_| length);
}

/// Like [`append_first`], where `fill` may change the copy and then gives the length.
#[inline(always)]
pub fn append_with<const SIZE: usize>(
    out: &mut Vec<u8>,
    room: &[u8; SIZE],
    fill: impl FnOnce(&mut [u8; SIZE]) -> usize,
) {
    out.extend_from_slice(room);
    if let Some((before, room)) = out.split_last_chunk_mut() {
        let end = before.len() + fill(room);
        out.truncate(end);
    }
}

/// `SIZE` bytes, up to 256, of which the first `count` are all ones and the others 0.
#[inline(always)]
pub fn mask_first<const SIZE: usize>(count: u8) -> &'static [u8; SIZE] {
    static ONES_THEN_ZEROS: [[u8; 256]; 2] = [[u8::MAX; _], [0; _]];
    ONES_THEN_ZEROS.as_flattened()[256 - usize::from(count)..].first_chunk().unwrap_or(&[0; _])
}
