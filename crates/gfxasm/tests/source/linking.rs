//! What the linker makes and refuses.

use gfxasm::assemble::{Assembler, Errors, Input, Output};
use object::{Object, ObjectSection, ObjectSymbol};

fn link(sources: &[&str]) -> Result<Vec<u8>, Errors> {
    let texts: Vec<_> = sources.iter().map(|source| source.replace(" | ", "\n")).collect();
    let inputs: Vec<_> =
        texts.iter().zip(["a.s", "b.s"]).map(|(text, name)| Input { name, bytes: text.as_bytes() }).collect();
    Assembler::for_target("gfx90a")?.build(&inputs, Output::Loadable).map(|linked| linked.bytes)
}

#[track_caller]
fn refuses(sources: &[&str], expected: &str) {
    let message = link(sources).unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

const KERNEL: &str = ".amdhsa_kernel k | .amdhsa_next_free_vgpr 4 | .amdhsa_next_free_sgpr 0 | .amdhsa_accum_offset 4 | .end_amdhsa_kernel";

#[test]
fn a_descriptor_leads_to_its_kernel() {
    let bytes =
        link(&[".long 0", &format!(".globl k | .p2align 8 | k: s_endpgm | .rodata | .p2align 6 | {KERNEL}")]).unwrap();
    let file = object::File::parse(&*bytes).unwrap();
    let address = |name| file.dynamic_symbols().find(|symbol| symbol.name() == Ok(name)).unwrap().address();
    let field = file.section_by_name(".rodata").unwrap().data_range(address("k.kd") + 16, 8).unwrap().unwrap();
    assert_eq!(address("k.kd") + u64::from_le_bytes(field.try_into().unwrap()), address("k"));
}

#[test]
fn what_the_hardware_needs_aligned_must_be() {
    refuses(&[&format!("s_nop 0 | k: s_endpgm | .rodata | .p2align 6 | {KERNEL}")], ".p2align 8");
    refuses(&[&format!(".p2align 8 | k: s_endpgm | .rodata | .p2align 6 | .long 0 | {KERNEL}")], ".p2align 6");
}

#[test]
fn an_undefined_symbol_must_be_declared() {
    let user = "s_nop 0 | s_add_u32 s0, s0, tabel@gotpcrel32@lo";
    refuses(
        &[user, ".globl table | table:"],
        "a.s:2:19: error: the symbol 'tabel' is not defined; did you mean 'table'?",
    );
    refuses(&[user, "tabel:"], "add .globl tabel");
    refuses(&[".extern far | s_add_u32 s0, s0, far@rel32@lo"], "@gotpcrel32@lo");
    let bytes = link(&[&format!(".extern tabel | {user}")]).unwrap();
    assert_eq!(object::File::parse(&*bytes).unwrap().dynamic_relocations().unwrap().count(), 1);
}

#[test]
fn inputs_must_agree() {
    let target = |id| format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a{id}\"");
    refuses(&[&target(":xnack+"), &target(":xnack-")], "one target");
    refuses(&[".amdhsa_code_object_version 4", ""], "one target");
    refuses(&[".globl f | f:", ".globl f | f:"], "defined in both a.s and b.s");
    assert_eq!(link(&[&target(""), &target(":xnack+")]).unwrap()[48..50], [0x3f, 0x07]);
}

#[test]
fn a_pinned_section_moves_only_when_it_must_and_may() {
    let source = |size, reason| {
        format!(".gfxasm_address 0x40 | .space {size} | .data | .gfxasm_address 0x2000{reason} | .long 1")
    };
    let addresses = |source: String| {
        let bytes = link(&[&source]).unwrap();
        [".text", ".data"].map(|name| object::File::parse(&*bytes).unwrap().section_by_name(name).unwrap().address())
    };
    assert_eq!(addresses(source(4, "")), [0x40, 0x2000]);
    assert!(addresses(source(0x3000, ""))[1] >= 0x3040);
    refuses(&[&source(0x3000, ", \"code holds its address\"")], "code holds its address");
}

#[test]
fn no_damage_to_an_object_causes_a_panic() {
    let assembler = Assembler::for_target("gfx942").unwrap();
    let good = assembler.assemble(include_str!("inputs/library.s"), Output::Relocatable).unwrap().bytes;
    let mut refused = 0;
    for (at, value) in (4..good.len()).flat_map(|at| [(at, 0xff), (at, 1)]) {
        let mut bytes = good.clone();
        bytes[at] = value;
        refused += usize::from(assembler.build(&[Input { name: "bad.o", bytes: &bytes }], Output::Loadable).is_err());
    }
    assert!(refused > 500, "{refused}");
}
