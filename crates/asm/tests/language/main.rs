//! The source language, through [`gfxasm_asm::assemble`]. In these sources ` | ` stands for a line end.

mod errors;
mod kernels;
mod macros;
mod objects;
mod repetition;
mod statements;

use gfxasm_asm::{Assembly, Options, Product};
use gfxasm_isa::Target;
use gfxasm_object::{Object, Section};

fn options(processor: &str) -> Options {
    Options { target: Some(Target::from_id(processor).unwrap()), ..Options::default() }
}

fn run(source: &str, options: &Options) -> Assembly {
    gfxasm_asm::assemble("test.s", source.replace(" | ", "\n").as_bytes(), options)
}

#[track_caller]
fn object_with(source: &str, options: &Options) -> Object {
    let assembly = run(source, options);
    assert!(!assembly.has_errors(), "{source}: {:#?}", assembly.diagnostics);
    assembly.object
}

#[track_caller]
fn object(source: &str) -> Object {
    object_with(source, &options("gfx900"))
}

#[track_caller]
fn section<'a>(object: &'a Object, name: &str) -> &'a Section {
    object.sections.iter().find(|section| section.name == name.as_bytes()).expect(name)
}

/// The contents of `.text`, with nothing left to a linker.
#[track_caller]
fn bytes(source: &str) -> Vec<u8> {
    object_with(source, &Options { product: Product::BareCode, ..options("gfx900") }).sections.swap_remove(0).data
}

#[track_caller]
fn text(source: &str) -> String {
    String::from_utf8(bytes(source)).unwrap()
}

fn to_words(bytes: &[u8]) -> Vec<u32> {
    bytes.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect()
}

#[track_caller]
fn words(source: &str) -> Vec<u32> {
    to_words(&bytes(source))
}

/// Every message, one to a line.
fn messages_with(source: &str, options: &Options) -> String {
    run(source, options).diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect()
}

#[track_caller]
fn refuses_with(source: &str, options: &Options, expected: &str) {
    let messages = messages_with(source, options);
    assert!(messages.contains("error") && messages.contains(expected), "{source} gives: {messages}");
}

#[track_caller]
fn refuses(source: &str, expected: &str) {
    refuses_with(source, &options("gfx900"), expected);
}
