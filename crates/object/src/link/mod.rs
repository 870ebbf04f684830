//! Linking objects into the shared object that the HSA loader takes. The layout is that of `ld.lld -shared`.

mod dynamic;
mod layout;
mod pieces;
mod relocate;
mod sections;
mod symbols;

use crate::constants as elf;
use crate::elf::image::Image;
use crate::{Header, Object};
use sections::{OutputSection, Placement};
use std::io::{self, Write};

/// An object, with what messages call it.
#[derive(Clone, Debug)]
pub struct Input {
    /// Its name.
    pub name: String,
    /// Its contents.
    pub object: Object,
}

/// What goes in the note `.note.gnu.build-id`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BuildId {
    /// This many bytes of a hash of the loaded contents.
    Hash(usize),
    /// These bytes.
    Given(Vec<u8>),
}

/// How to link.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Add a note that identifies the contents.
    pub build_id: Option<BuildId>,
    /// Refuse every undefined symbol that is used, even a declared one, unless it is weak.
    pub no_undefined: bool,
}

/// Why objects cannot be linked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The cause.
    pub message: String,
    /// The correction.
    pub help: Option<String>,
    /// If a symbol is missing: the input that uses it, and its name.
    pub undefined: Option<(usize, Vec<u8>)>,
}

/// A loadable code object.
pub struct Linked {
    image: Image<'static>,
    /// What was left out, and why.
    pub warnings: Vec<String>,
}

impl Linked {
    /// The bytes of the file.
    pub fn into_bytes(self) -> Vec<u8> {
        self.image.into_bytes()
    }

    /// Writes the file, in many small pieces.
    pub fn write(self, out: &mut dyn Write) -> io::Result<()> {
        self.image.write(out)
    }
}

struct Linker<'a> {
    inputs: &'a [Input],
    options: &'a Options,
    /// For each section of each input.
    placements: Vec<Vec<Placement>>,
    outputs: Vec<OutputSection>,
    /// The outputs in the order of the file.
    order: Vec<usize>,
    symbols: symbols::Table<'a>,
    dynamic: dynamic::Tables,
    errors: Vec<Error>,
    warnings: Vec<String>,
}

/// Links objects, or gives all that stops it.
pub fn link(inputs: &[Input], options: &Options) -> Result<Linked, Vec<Error>> {
    let mut linker = Linker {
        inputs,
        options,
        placements: Vec::new(),
        outputs: Vec::new(),
        order: Vec::new(),
        symbols: symbols::Table::default(),
        dynamic: dynamic::Tables::default(),
        errors: Vec::new(),
        warnings: Vec::new(),
    };
    let header = linker.common_header();
    linker.choose_sections();
    linker.resolve_symbols();
    linker.stage_done()?;
    linker.gather_sections();
    linker.stage_done()?;
    linker.scan_relocations();
    linker.stage_done()?;
    linker.add_dynamic_sections();
    let segments = linker.lay_out();
    linker.stage_done()?;
    linker.apply_relocations();
    linker.check_kernels();
    linker.stage_done()?;
    linker.fill_dynamic_sections();

    let table = linker.symbol_table();
    let mut sections: Vec<_> =
        linker.order.iter().map(|&index| std::mem::take(&mut linker.outputs[index].raw)).collect();
    table.finish(&mut sections);
    Ok(Linked { image: Image { header, kind: elf::ET_DYN, segments, sections }, warnings: linker.warnings })
}

impl Linker<'_> {
    #[cold]
    fn fail(&mut self, message: String, help: Option<&str>) {
        self.errors.push(Error { message, help: help.map(str::to_owned), undefined: None });
    }

    fn stage_done(&mut self) -> Result<(), Vec<Error>> {
        if self.errors.is_empty() { Ok(()) } else { Err(std::mem::take(&mut self.errors)) }
    }

    fn common_header(&mut self) -> Header {
        let Some(mut decider) = self.inputs.first() else {
            self.fail("there is nothing to link".into(), None);
            return Header::default();
        };
        let mut header = decider.object.header;
        for input in self.inputs {
            match header.combine(input.object.header) {
                Some(combined) if combined != header => (header, decider) = (combined, input),
                Some(_) => {}
                None => {
                    let message =
                        format!("{} is for {}, but {} is for {header}", input.name, input.object.header, decider.name);
                    self.fail(message, Some("a code object has one target"));
                }
            }
        }
        header
    }
}

/// A name as a message shows it.
fn show(name: &[u8]) -> String {
    format!("'{}'", String::from_utf8_lossy(&name[..name.len().min(300)]))
}
