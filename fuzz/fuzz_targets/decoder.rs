//! Any bytes come back from their listing. The first two choose the target.
#![no_main]

use gfxasm::assemble::{Assembler, Output};
use gfxasm::disassemble::{Disassembler, Lister};
use gfxasm::{Processor, Target, isa::Feature};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [processor, wave, code @ ..] = data else { return };
    let Some(mut target) = Processor::all().nth(usize::from(*processor)).map(Target::new) else { return };
    if wave & 1 != 0 && target.has(Feature::Wave64) {
        target = target.with_wave64(true);
    }
    let mut disassembler = Disassembler { style: Default::default(), strip_debug: false, lister: Lister::with_threads(1) };
    let listing = disassembler.raw(code, target);
    match Assembler::default().assemble(&listing, Output::Raw) {
        Ok(rebuilt) => assert_eq!(rebuilt.bytes, code, "{listing}"),
        Err(errors) => panic!("{errors}\n{listing}"),
    }
});
