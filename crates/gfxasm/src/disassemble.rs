//! Machine code to source, from any file that holds it.
//!
//! ```
//! use gfxasm::{Target, disassemble::Disassembler};
//!
//! let code = [0x01, 0x05, 0x00, 0x02, 0x00, 0x00, 0x81, 0xbf];
//! let listing = Disassembler::default().raw(&code, Target::from_id("gfx942").unwrap());
//! assert!(listing.ends_with("\tv_add_f32_e32 v0, v1, v2\n\ts_endpgm\n"));
//! ```

mod occupancy;
mod select;
mod summary;

pub use gfxasm_container as container;
pub use gfxasm_listing::{Lister, Style, demangle, objdump};
pub use select::{Chosen, Selection};
pub use summary::{Argument, KernelSummary};

use crate::Target;
use gfxasm_listing::Options;
use std::fmt;
use std::io::{self, Write};

/// Why a file could not be listed.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The file is damaged, or of no known kind.
    Damaged(container::Error),
    /// The selection matches nothing or too much. The text says what there is.
    Selection(String),
    /// The listing could not be written.
    Output(io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Damaged(error) => error.fmt(f),
            Self::Selection(message) => f.write_str(message),
            Self::Output(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

impl From<container::Error> for Error {
    fn from(error: container::Error) -> Self {
        Self::Damaged(error)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

/// Writes listings that assemble to the same bytes. Keep one for many listings: it remembers what it has printed.
#[derive(Default)]
pub struct Disassembler {
    /// How lines look.
    pub style: Style,
    /// Leave out debug information.
    pub strip_debug: bool,
    /// The threads and their memory.
    pub lister: Lister,
}

impl Disassembler {
    /// Lists the one code object of a file that a selection matches.
    ///
    /// ```no_run
    /// use gfxasm::disassemble::{Disassembler, Selection};
    ///
    /// let library = std::fs::read("librocrand.so")?;
    /// let selection = Selection { target: gfxasm::Target::from_id("gfx1030").ok(), ..Selection::default() };
    /// println!("{}", Disassembler::default().file(&library, &selection)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn file(&mut self, file: &[u8], selection: &Selection) -> Result<String, Error> {
        let mut text = Vec::new();
        self.write_file(file, selection, &mut text)?;
        Ok(into_text(text))
    }

    /// Like [`Self::file`], without holding the listing in memory. If several match, nothing is written.
    pub fn write_file(
        &mut self,
        file: &[u8],
        selection: &Selection,
        out: &mut (dyn Write + Send),
    ) -> Result<(), Error> {
        selection.visit(file, |chosen| {
            let first = chosen.found.origin.index;
            if chosen.found.bytes().len() != file.len() && selection.index.is_none() {
                selection.visit(file, |other| match other.found.origin.index {
                    index if index == first => Ok(()),
                    index => Err(Error::Selection(format!(
                        "code objects {first} and {index} both match; choose one by its target, a kernel or its index"
                    ))),
                })?;
            }
            self.write(&chosen, out)
        })
    }

    /// Lists bare machine code. Any bytes have a listing.
    pub fn raw(&mut self, code: &[u8], target: Target) -> String {
        let mut text = Vec::new();
        self.write_raw(code, target, &mut text).expect("a vector takes any text");
        into_text(text)
    }

    /// Like [`Self::raw`], without holding the listing in memory.
    pub fn write_raw(&mut self, code: &[u8], target: Target, out: &mut (dyn Write + Send)) -> io::Result<()> {
        self.lister.list_raw(code, target, self.style, out)
    }

    /// Lists a code object that [`Selection::visit`] has found, without holding the listing in memory.
    pub fn write(&mut self, chosen: &Chosen<'_>, out: &mut (dyn Write + Send)) -> Result<(), Error> {
        let options = Options {
            kernel: chosen.only_kernel()?.map(<[u8]>::to_vec),
            strip_debug: self.strip_debug,
            style: self.style,
        };
        Ok(self.lister.list(&chosen.object, chosen.known_target()?, &options, out)?)
    }
}

pub(crate) fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).expect("a listing escapes every byte that is not text")
}
