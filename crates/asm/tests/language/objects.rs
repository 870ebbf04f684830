//! Sections, symbols and relocations.

use super::*;
use gfxasm_object::relocation::Kind;
use gfxasm_object::{Home, Os, constants as elf};

/// The kind, symbol or section, and addend of each relocation of `.text`.
fn relocations(object: &Object) -> Vec<(Kind, String, i64)> {
    let name = |symbol: u32| match &object.symbols[symbol as usize] {
        &gfxasm_object::Symbol { kind: elf::STT_SECTION, home: Home::Section(section), .. } => {
            &object.sections[section as usize].name[..]
        }
        symbol => &symbol.name,
    };
    let describe = |r: &gfxasm_object::relocation::Relocation| {
        (r.kind, String::from_utf8_lossy(name(r.symbol.unwrap())).into(), r.addend)
    };
    object.sections[0].relocations.iter().map(describe).collect()
}

#[test]
fn each_kind_of_reference() {
    for (statement, kind, name, addend) in [
        ("s_mov_b32 s0, far", Kind::Rel32, "far", 0),
        ("s_mov_b32 s0, far@gotpcrel32@hi+12", Kind::GotPcRel32Hi, "far", 12),
        ("s_mov_b32 s0, local@rel32@lo+4", Kind::Rel32Lo, ".data", 5),
        ("s_mov_b32 s0, shared@abs32@lo", Kind::Abs32Lo, "shared", 0),
        ("s_nop 0 | .long far - .", Kind::Rel32, "far", 0),
        (".quad alias", Kind::Abs64, "far", 8),
        (".reloc ., R_AMDGPU_NONE, local", Kind::None, "local", 0),
    ] {
        let object =
            object(&format!("alias = far + 8 | {statement} | .data | .byte 0 | local: | .globl shared | shared:"));
        assert_eq!(relocations(&object), [(kind, name.to_owned(), addend)], "{statement}");
    }
}

#[test]
fn without_hsa_an_addend_is_in_its_field() {
    let object = object_with(".long far + 5", &Options { os: Some(Os::Pal), ..options("gfx900") });
    assert_eq!(object.sections[0].data, [5, 0, 0, 0]);
    assert_eq!(relocations(&Object::from_elf(&object.to_elf()).unwrap()), relocations(&object));
}

#[test]
fn bare_code_resolves_what_it_can_and_refuses_the_rest() {
    assert_eq!(
        words(".globl a | a: s_branch a | s_mov_b32 s0, a@rel32@lo+4"),
        [0xbf82_ffff, 0xbe80_00ff, -4i32 as u32]
    );
    let bare = Options { product: Product::BareCode, ..options("gfx900") };
    refuses_with("s_mov_b32 s0, table@rel32@lo | .rodata | table:", &bare, "takes a linker");
}

#[test]
fn symbols_carry_their_attributes() {
    let object = object(
        ".type f, @function | .weak f | .hidden f | .long 0 | f: .long 0 | .size f, . - f | g = f | .Lt: | .comm c, 6, 3 | n = 5",
    );
    let described: Vec<_> =
        object.symbols.iter().map(|s| (&*s.name, s.home, s.value, s.size, s.kind, s.binding, s.other)).collect();
    assert_eq!(
        described,
        [
            (&b"f"[..], Home::Section(0), 4, 4, elf::STT_FUNC, elf::STB_WEAK, elf::STV_HIDDEN),
            (b"g", Home::Section(0), 4, 4, elf::STT_FUNC, elf::STB_LOCAL, 0),
            (b"c", Home::Common, 8, 6, elf::STT_OBJECT, elf::STB_GLOBAL, 0),
            (b"n", Home::Absolute, 5, 0, 0, elf::STB_LOCAL, 0),
        ]
    );
}

#[test]
fn sections_are_entered_and_left() {
    let object = object(
        ".section .a, \"aw\" | .byte 1 | .pushsection .b, #alloc | .byte 2 | .popsection | .byte 3 | .previous | .byte 4",
    );
    assert_eq!([".a", ".b", ".text"].map(|name| section(&object, name).data.clone()), [vec![1, 3], vec![2], vec![4]]);
    assert_eq!([".a", ".b"].map(|name| section(&object, name).flags), [3, 2]);
    refuses(".section .a, \"a\" | .section .a, \"ax\"", "other flags");
}

#[test]
fn more_sections_than_16_bits_survive_the_file() {
    let object = object(".macro m | .section .s\\@, \"a\" | l\\@: .byte 1 | .endm | .rept 66000 | m | .endr");
    let read = Object::from_elf(&object.to_elf()).unwrap();
    assert_eq!((read.sections.len(), read.symbols.last().unwrap().home), (66_001, Home::Section(66_000)));
}

#[test]
fn a_line_table_has_a_row_for_each_loc() {
    let object = object(".file 1 \"a.c\" | .loc 1 3 | s_nop 0 | .loc 1 4 7 prologue_end | s_nop 0");
    let table = section(&object, ".debug_line");
    // Line + 2; column 7, prologue end, a word and a line on; one more word, and the end.
    assert!(table.data.ends_with(&[0x14, 5, 7, 10, 0x21, 2, 1, 0, 1, 1]), "{:x?}", table.data);
    assert_eq!(table.relocations.len(), 1);
    refuses(".loc 2 1", "no .file directive");
}
