//! `dis`, `objdump`, `info` and `extract`, as a user runs them.

mod containers;
mod edit;
mod llvm;
mod rebuild;

use gfxasm::disassemble::container::{CodeObject, elf};
use std::io::Write;
use std::process::{Command, Output, Stdio};

const GFXASM: &str = env!("CARGO_BIN_EXE_gfxasm");
const LOOKUP: &str = include_str!("lookup.s");

fn spawn(program: &str, arguments: &[&str], input: &[u8]) -> Output {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{program}: {error}"));
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        // A command that refuses its flags does not read its input.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    })
}

fn succeed(program: &str, arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let output = spawn(program, arguments, input);
    assert!(output.status.success(), "{program} {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Runs a command on its standard input.
fn run(command: &str, input: impl AsRef<[u8]>) -> Vec<u8> {
    succeed(GFXASM, &Vec::from_iter(command.split(' ').chain(["-"])), input.as_ref())
}

fn text(command: &str, input: impl AsRef<[u8]>) -> String {
    String::from_utf8(run(command, input)).unwrap()
}

/// The message of a command that must find an error in its input.
fn refusal(command: &str, input: impl AsRef<[u8]>) -> String {
    let output = spawn(GFXASM, &Vec::from_iter(command.split(' ').chain(["-"])), input.as_ref());
    assert_eq!(output.status.code(), Some(1), "{command}");
    String::from_utf8(output.stderr).unwrap()
}

/// What a linker or loader sees of a code object, in an order that does not depend on the file's.
fn facts(file: &[u8]) -> Vec<String> {
    let object = CodeObject::parse(file).unwrap();
    let section_name = |index: usize| object.sections[index].name.escape_ascii();
    let mut facts = vec![format!("{:?}", object.header)];
    for section in &object.sections {
        let is_content = matches!(section.kind, elf::SHT_PROGBITS | elf::SHT_NOBITS | elf::SHT_NOTE);
        if is_content && section.name != b".comment" && section.name != b".relro_padding" {
            let header = (section.kind, section.address, section.size, section.alignment);
            let flags = if section.has(elf::SHF_ALLOC) { section.flags } else { 0 };
            facts.push(format!("section {} {flags:x} {header:x?} {:x?}", section.name.escape_ascii(), section.data));
        }
    }
    for symbol in object.symbols.iter().filter(|symbol| symbol.kind != elf::STT_SECTION && symbol.name != b"_DYNAMIC") {
        let fields = (symbol.value, symbol.size, symbol.kind, symbol.binding, symbol.other);
        let section = symbol.location().map_or(0, |at| at.section);
        facts.push(format!("symbol {} {} {fields:x?}", symbol.name.escape_ascii(), section_name(section)));
    }
    for relocation in &object.relocations {
        let fields = (relocation.at.offset, relocation.kind, relocation.addend);
        let symbol = object.symbol_name(relocation.symbol).escape_ascii();
        facts.push(format!("relocation {} {symbol} {fields:x?}", section_name(relocation.at.section)));
    }
    facts.sort();
    facts
}

/// Checks that a code object comes back from its listing, and returns that.
fn assert_rebuilds(file: &[u8]) -> String {
    let listing = text("dis", file);
    let is_linked = CodeObject::parse(file).unwrap().header.linked;
    let (before, after) = (facts(file), facts(&run(if is_linked { "as -o -" } else { "as -c -o -" }, &listing)));
    let only_in =
        |one: &[String], other: &[String]| Vec::from_iter(one.iter().filter(|fact| !other.contains(fact)).cloned());
    assert!(before == after, "lost {:#?}\ngained {:#?}\n{listing}", only_in(&before, &after), only_in(&after, &before));
    listing
}
