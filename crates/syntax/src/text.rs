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

/// The decimal digits of a number, padded, and their count, if they are at most eight. It takes no branch on that count.
#[inline(always)]
pub(crate) fn decimal_digits(value: u64) -> Option<([u8; 8], usize)> {
    let value = u32::try_from(value).ok().filter(|&value| value < 100_000_000)?;
    // Each round splits every group of digits in two, dividing by a multiplication.
    let fours = u64::from(value / 10_000) | u64::from(value % 10_000) << 32;
    let hundreds = (fours * 10_486) >> 20 & 0x7f_0000_007f;
    let pairs = hundreds | (fours - 100 * hundreds) << 16;
    let tens = (pairs * 103) >> 10 & 0x000f_000f_000f_000f;
    let digits = tens | (pairs - 10 * tens) << 8;
    // What follows waits for the count, so that does not wait for the digits.
    const POWERS: [u32; 8] = [10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
    let zeros = POWERS.iter().map(|&power| u32::from((value as i32) < power as i32)).sum::<u32>() - 1;
    Some((((digits | 0x3030_3030_3030_3030) >> (8 * zeros)).to_le_bytes(), 8 - zeros as usize))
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
