//! Clang offload bundles, plain and compressed.

use crate::{Error, window::Window};
use std::io::{self, Read};

pub(crate) const PLAIN: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
pub(crate) const COMPRESSED: &[u8] = b"CCOB";

/// The most bytes that one compressed bundle may inflate to.
pub const MAX_BUNDLE_SIZE: u64 = 8 << 30;

pub(crate) struct Entry<'a> {
    pub id: &'a [u8],
    pub payload: Window<'a>,
}

/// The entries of the plain bundle that starts `data`, and its size.
pub(crate) fn entries(data: Window<'_>) -> Result<(Vec<Entry<'_>>, u64), Error> {
    let count = data.number(24, 8, "the bundle's entry count")?;
    if count > data.size() / 24 {
        return Err(data.error(24, format!("a bundle of {} bytes cannot have {count} entries", data.size())));
    }
    let (mut entries, mut at, mut end) = (Vec::new(), 32, 32);
    for index in 0..count {
        let field = |field: u64| data.number(at + 8 * field, 8, format_args!("the header of bundle entry {index}"));
        let id = data.part(at + 24, field(2)?, format_args!("the name of bundle entry {index}"))?.bytes;
        if id.is_empty() {
            return Err(data.error(at, format!("bundle entry {index} has no name")));
        }
        let (offset, size) = (field(0)?, field(1)?);
        at += 24 + id.len() as u64;
        end = end.max(at);
        if size != 0 {
            entries.push(Entry { id, payload: data.part(offset, size, format_args!("bundle entry {index}"))? });
            end = end.max(offset + size);
        }
    }
    Ok((entries, end))
}

/// A compressed bundle whose header has been checked.
pub(crate) struct Compressed<'a> {
    pub base: u64,
    /// With its header.
    pub size: u64,
    zstd: bool,
    stream: Window<'a>,
    inflated_size: u64,
}

impl<'a> Compressed<'a> {
    pub fn read(data: Window<'a>) -> Result<Self, Error> {
        let field = |at, size| data.number(at, size, "the compressed bundle's header");
        let (size, inflated_size, start) = match field(4, 2)? {
            1 => (None, field(8, 4)?, 20),
            2 => (Some(field(8, 4)?), field(12, 4)?, 24),
            3 => (Some(field(8, 8)?), field(16, 8)?, 32),
            version => return Err(data.error(4, format!("compressed bundles have versions 1 to 3, not {version}"))),
        };
        let method = field(6, 2)?;
        if method > 1 {
            return Err(data.error(6, format!("compression method {method} is neither zlib (0) nor zstd (1)")));
        }
        if inflated_size > MAX_BUNDLE_SIZE {
            let limit = MAX_BUNDLE_SIZE >> 30;
            let message = format!("the bundle claims to inflate to {inflated_size} bytes; the limit is {limit} GiB");
            return Err(data.error(0, message));
        }
        let whole = data.part(0, size.unwrap_or(data.size()), "the compressed bundle")?;
        whole.part(0, start, "the compressed bundle's header")?;
        let stream = whole.rest(start);
        let mut bundle = Self { base: data.base, size: whole.size(), zstd: method == 1, stream, inflated_size };
        if size.is_none() {
            // Version 1 records no size, so only the decompressor can tell where it ends.
            bundle.size = start + bundle.inflate_into(&mut io::sink())?;
        }
        Ok(bundle)
    }

    /// Memory grows with the data that really comes out, whatever the header claims.
    pub fn inflate(&self) -> Result<Vec<u8>, Error> {
        let mut plain = Vec::new();
        self.inflate_into(&mut plain)?;
        Ok(plain)
    }

    /// Returns how many compressed bytes it read.
    fn inflate_into(&self, out: &mut impl io::Write) -> Result<u64, Error> {
        let (mut rest, claimed) = (self.stream.bytes, self.inflated_size);
        let mut copy = |decoder: &mut dyn Read| {
            let mut magic = [0; PLAIN.len()];
            decoder.read_exact(&mut magic)?;
            if magic != PLAIN {
                return Err(io::Error::other("it does not hold an offload bundle"));
            }
            io::copy(&mut magic.chain(decoder).take(claimed + 1), out)
        };
        let inflated = if self.zstd {
            zstd::Decoder::with_buffer(&mut rest).and_then(|decoder| {
                let mut decoder = decoder.single_frame();
                decoder.window_log_max(claimed.next_power_of_two().ilog2().clamp(27, usize::BITS.min(32) - 1))?;
                copy(&mut decoder)
            })
        } else {
            copy(&mut flate2::bufread::ZlibDecoder::new(&mut rest))
        };
        let problem = match inflated {
            Ok(size) if size == claimed => return Ok(self.stream.size() - rest.len() as u64),
            Ok(size) if size > claimed => format!("it inflates to more than the {claimed} bytes that it claims"),
            Ok(size) => format!("it inflates to {size} bytes, not the {claimed} that it claims"),
            Err(error) => error.to_string(),
        };
        Err(Error::new(self.base, format!("the compressed bundle is damaged: {problem}")))
    }
}
