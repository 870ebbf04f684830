//! Telling the file system of a long write before making it.

use rustix::fs::{FallocateFlags, fallocate, fstatfs};
use std::fs::File;
use std::io::{self, IoSlice, Seek, Write};

const LONG_WRITE: usize = 128 << 10;

/// ext4 otherwise reserves each page on its own, which is a fifth of its time. Elsewhere reserving gains nothing,
/// or turns compression off.
pub struct Reserving {
    file: File,
    /// Unknown until the first long write.
    is_ext4: Option<bool>,
}

impl From<File> for Reserving {
    fn from(file: File) -> Self {
        Self { file, is_ext4: None }
    }
}

impl Write for Reserving {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_vectored(&[IoSlice::new(bytes)])
    }

    fn write_vectored(&mut self, parts: &[IoSlice<'_>]) -> io::Result<usize> {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        let is_ext4 = || fstatfs(&self.file).is_ok_and(|system| system.f_type == libc::EXT4_SUPER_MAGIC);
        if length >= LONG_WRITE
            && *self.is_ext4.get_or_insert_with(is_ext4)
            && let Ok(position) = self.file.stream_position()
        {
            // It changes neither the contents nor the size, and the write reports any lack of room.
            let _ = fallocate(&self.file, FallocateFlags::KEEP_SIZE, position, length as u64);
        }
        self.file.write_vectored(parts)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_holds_what_was_written_and_no_more() {
        let (file, long) = (tempfile::NamedTempFile::new().unwrap(), vec![7; 2 * LONG_WRITE + 5]);
        std::fs::write(&file, b"first").unwrap();
        let mut out = Reserving::from(File::options().append(true).open(&file).unwrap());
        [&long[..], b"short", &long].iter().for_each(|bytes| out.write_all(bytes).unwrap());
        assert!(std::fs::read(&file).unwrap() == [b"first", &long[..], b"short", &long].concat());
    }
}
