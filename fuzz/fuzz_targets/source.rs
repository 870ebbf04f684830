//! No text makes the assembler or the linker panic. The first byte chooses the processor.
#![no_main]

use gfxasm::assemble::{Assembler, Output};
use gfxasm::{Processor, Target};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [choice, source @ ..] = data else { return };
    // These would open whatever path the fuzzer makes up, and a macro can put their names together.
    let lower = source.to_ascii_lowercase();
    if lower.windows(3).any(|word| word == b"inc" || word == b"bin" || word == b"ude") {
        return;
    }
    let processor = Processor::all().cycle().nth(usize::from(choice >> 1)).unwrap();
    let output = if choice & 1 == 0 { Output::Relocatable } else { Output::Loadable };
    drop(Assembler::new(Target::new(processor)).assemble(source, output));
});
