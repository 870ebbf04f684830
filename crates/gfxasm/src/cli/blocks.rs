//! Writing in whole blocks.

use std::io::{self, IoSlice, Write};

/// Linux takes a quarter less time over writes that start and end at multiples of this.
const LARGEST_BLOCK: usize = 256 << 10;
const SMALLEST_BLOCK: usize = 4 << 10;

/// Passes on whole blocks. It copies only what is left over, and blocks grow with the output, so that a short one
/// needs little memory.
pub struct Blocks<W: Write> {
    sink: W,
    waiting: Vec<u8>,
    /// The bytes that it has been given.
    length: usize,
}

impl<W: Write> Blocks<W> {
    pub fn new(sink: W) -> Self {
        Self { sink, waiting: Vec::new(), length: 0 }
    }
}

impl<W: Write> Write for Blocks<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.length += bytes.len();
        let block = (self.length / 32).next_power_of_two().clamp(SMALLEST_BLOCK, LARGEST_BLOCK);
        let (now, later) = bytes.split_at(bytes.len().saturating_sub(self.length % block));
        if !now.is_empty() {
            let mut parts = &mut [IoSlice::new(&self.waiting), IoSlice::new(now)][..];
            while !parts.is_empty() {
                match self.sink.write_vectored(parts) {
                    Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                    Ok(count) => IoSlice::advance_slices(&mut parts, count),
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Err(error) => {
                        self.waiting.clear();
                        return Err(error);
                    }
                }
            }
            self.waiting.clear();
        }
        self.waiting.extend_from_slice(later);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.write_all(&std::mem::take(&mut self.waiting))?;
        self.sink.flush()
    }
}

/// What was listed before an error is still shown.
impl<W: Write> Drop for Blocks<W> {
    fn drop(&mut self) {
        let _ = self.flush();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Takes little at a time, and notes its length at each flush.
    #[derive(Default)]
    struct Slow(Vec<u8>, Vec<usize>);

    impl Write for Slow {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.write(&bytes[..bytes.len().min(50_000)])
        }

        fn flush(&mut self) -> io::Result<()> {
            self.1.push(self.0.len());
            Ok(())
        }
    }

    #[test]
    fn everything_arrives_in_order_and_in_whole_blocks() {
        let (bytes, mut slow) = (Vec::from_iter((0..3_000_000_u32).map(|at| (at % 251) as u8)), Slow::default());
        let (mut blocks, mut rest) = (Blocks::new(&mut slow), &bytes[..]);
        for size in [0, 1, 4095, LARGEST_BLOCK, 70_001, 999_999].into_iter().cycle().take(18) {
            blocks.write_all(rest.split_off(..size.min(rest.len())).unwrap()).unwrap();
            assert!(blocks.sink.0.len() % SMALLEST_BLOCK == 0 && blocks.waiting.len() < LARGEST_BLOCK);
        }
        drop(blocks);
        assert_eq!((slow.0, slow.1), (bytes, vec![3_000_000]));
    }
}
