//! No file makes the readers, the listing or `objdump` panic, hang or ask for much memory.
#![no_main]

use gfxasm::disassemble::{Disassembler, Error, Lister, Selection, Style, objdump};
use std::io;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let style = Style { json: file.len() % 4 == 1, words: file.len() % 4 == 2, ..Style::default() };
    let mut disassembler = Disassembler { style, strip_debug: false, lister: Lister::with_threads(1) };
    let options = objdump::Options {
        section_headers: true,
        symbols: true,
        relocations: true,
        dynamic_relocations: true,
        contents: true,
        disassemble: true,
        disassemble_all: file.len() % 3 == 1,
        symbolize_operands: file.len() % 3 == 2,
        ..objdump::Options::default()
    };
    drop(Selection::default().visit(file, |mut chosen| {
        chosen.summaries();
        disassembler.lister.objdump(&chosen.object, "", chosen.target, &options, &mut io::sink())?;
        disassembler.write(&chosen, &mut io::sink())?;
        chosen.named_kernels = chosen.object.kernels().pop().map(|kernel| vec![kernel]);
        disassembler.write(&chosen, &mut io::sink())?;
        Ok::<(), Error>(())
    }));
});
