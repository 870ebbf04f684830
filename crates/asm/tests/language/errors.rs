//! Messages and limits.

use super::*;
use gfxasm_asm::directive_names;

#[test]
fn values_that_llvm_would_change_are_refused() {
    refuses(".fill 1, 1, 0x1ff", "does not fit in 8 bits");
    refuses(".fill 1, 8, -1", "at most 32 bits");
    refuses(".space 1, 256", "does not fit");
    refuses(".ascii \"\\x141\"", "not one byte");
    refuses(".long 1 << 64", "0 to 63");
    refuses("v_mov_b32 v0, (1.0/3.0)", "float");
    refuses("v_mov_b32 v0, V1", "write v1");
    refuses("s_mov_b32 s0, big | big = 1 << 32", "does not fit in 32 bits");
    refuses("s_branch odd | .byte 0, 0 | odd:", "multiple of 4");
    refuses("s_branch far | .space 0x20000 | far:", "128 KiB");
    refuses(".bss | s_nop 0", "only hold zeros");
    refuses(".bss | .La: | s_mov_b32 s0, .Lb-.La | .Lb:", "only hold zeros");
}

#[test]
fn messages_say_what_to_write() {
    refuses("loop: s_branch lopo", "1:16: error: the symbol 'lopo' is not defined; did you mean 'loop'?");
    refuses(".gloabl x", "write .global");
    refuses(".hsa_code_object_version 2,1", ".amdhsa_code_object_version");
    refuses(".hsa_code_object_isa", ".amdgcn_target");
    refuses(".macro load a, b | .endm | load 1, 2, 3", "it takes a, b");
    refuses(".macro load_tile | .endm | load_tiel", "the macro 'load_tile'");
    refuses("x = y | y = x", "in terms of itself");
    refuses("s_branch 1f", "no label '1' comes after");
}

#[test]
fn what_is_left_open_is_named_where_it_starts() {
    for opener in [".if 1", ".macro m", ".rept 2", ".amdhsa_kernel k", ".amdgpu_metadata", "/*", ".cfi_startproc"] {
        refuses(&format!("s_nop 0 | {opener} | s_nop 0"), "test.s:2:1: error: this");
    }
}

#[test]
fn every_error_is_reported_in_one_run() {
    let lines = run("bad | s_nop 0 | .byte 300 | s_branch nowhere | .error \"mine\"", &options("gfx900")).diagnostics;
    assert_eq!(lines.iter().map(|error| error.place.as_ref().unwrap().line).collect::<Vec<_>>(), [1, 3, 5, 4]);
}

#[test]
fn an_error_in_a_macro_shows_its_chain() {
    let source = ".macro inner x | .byte \\x | .endm | .macro outer | .rept 9 | inner 300 | .endr | .endm | outer";
    let [error] = &run(source, &options("gfx900")).diagnostics[..] else { panic!() };
    let place = error.place.as_ref().unwrap();
    assert_eq!((place.line, &place.text[place.span.clone()]), (2, "300"));
    assert_eq!(error.chain.iter().map(|origin| origin.place.line).collect::<Vec<_>>(), [6, 5, 9]);
}

#[test]
fn runaway_sources_are_stopped() {
    refuses(".macro m | m | .endm | m", "nest more than");
    refuses(".macro m x | m \\x\\x | .endm | m a", "expands to more than");
    refuses(".space 1 << 40", "limit");
    refuses(".bss | .space 1 << 41", "limit");
    refuses(&format!(".long {}", "(".repeat(100_000)), "nests more than");
    refuses(&format!(".long {}", "max(".repeat(100_000)), "nests more than");
    refuses(&format!(".rept 1 << 60 | x = 0{} | .endr", " ".repeat(100_000) + "+ 0"), "statements");
    assert_eq!(bytes(".rept 1 << 60 | .endr"), []);
}

#[test]
fn no_mixture_of_tokens_panics() {
    let pieces = [
        ",",
        ",",
        " ",
        " ",
        "\n",
        "\n",
        "\n",
        "a",
        "b",
        "a:",
        "1:",
        "1f",
        "1b",
        ".",
        "0",
        "1",
        "4",
        "-1",
        "0x7fffffffffffffff",
        "1.5",
        "(",
        ")",
        "+",
        "-",
        "*",
        "/",
        "<",
        ">",
        "%",
        "=",
        "\"",
        "\"a\"",
        "\"aMSG\"",
        "'",
        "\\",
        "\\a",
        "\\@",
        "@rel32@lo",
        "@nobits",
        "/*",
        "*/",
        ";",
        "#",
        ":",
        "[",
        "{",
        "\u{e9}",
        "\0",
        "\n.endm\n",
        "\n.endr\n",
        "\ns_branch ",
        "\ns_mov_b32 s0, ",
        "\n.amdhsa_next_free_vgpr ",
        "\n.end_amdgpu_metadata\n",
        "R_AMDGPU_ABS64",
        "max(",
        ".text",
    ];
    let directives: Vec<_> =
        directive_names().filter(|name| !name.starts_with(".rep") && !["end", "abort"].contains(&&name[1..])).collect();
    let mut rng = fastrand::Rng::with_seed(7);
    let mut below = |count: usize| rng.usize(..count);
    let mut clean = 0;
    for round in 0..30_000 {
        let mut source = String::new();
        for _ in 0..1 + below(3) {
            source += &format!("\n{} ", directives[below(directives.len())]);
            (0..below(6)).for_each(|_| source += pieces[below(pieces.len())]);
        }
        let os = (round % 3 == 0).then_some(gfxasm_object::Os::Pal);
        let options =
            Options { os, debug_lines: round % 2 == 0, source_map: true, no_files: true, ..options("gfx1010") };
        let assembly =
            std::panic::catch_unwind(|| gfxasm_asm::assemble("test.s", source.as_bytes(), &options)).expect(&source);
        if !assembly.has_errors() {
            assert_eq!(
                Object::from_elf(&assembly.object.to_elf()).map(|object| object.header),
                Ok(assembly.object.header),
                "{source}"
            );
            clean += 1;
        }
    }
    assert!(clean > 300, "only {clean} sources were valid");
}
