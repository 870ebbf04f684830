//! Names that need no quotes.

/// Whether all of it is letters, digits, `_`, `.` and `$`.
#[inline]
pub fn is_word(name: &[u8]) -> bool {
    // Whole blocks without an early exit become vector instructions. The last one overlaps the one before it.
    let is_part = |byte: u8| {
        ((byte | 0x20).wrapping_sub(b'a') < 26)
            | (byte.wrapping_sub(b'0') < 10)
            | (byte == b'_')
            | (byte == b'.')
            | (byte == b'$')
    };
    let is_all_parts = |block: &[u8; 16]| block.iter().fold(0, |others, &byte| others | u8::from(!is_part(byte))) == 0;
    match (name.last_chunk(), name.first_chunk::<8>().zip(name.last_chunk::<8>())) {
        (Some(last), _) => name.as_chunks().0.iter().all(is_all_parts) && is_all_parts(last),
        (_, Some((&first, &last))) => is_all_parts(&bytemuck::cast([first, last])),
        _ => name.iter().fold(true, |all, &byte| all & is_part(byte)),
    }
}
