//! After an edit that moves code, every reference reaches what it did before, or rebuilding fails.

use super::{GFXASM, LOOKUP, assert_rebuilds, refusal, run, spawn, text};
use gfxasm::disassemble::container::{CodeObject, elf};
use gfxasm::isa::{Operand, decode};

const INSERTED: [u8; 4] = [0x07, 0x00, 0x80, 0xbf];

/// Puts `s_nop 7` after every instruction but a function's last.
fn spread(listing: &str) -> String {
    let mut lines = listing.lines().peekable();
    let mut edited = String::new();
    while let Some(line) = lines.next() {
        edited += &format!("{line}\n");
        let is_last = lines.peek().is_some_and(|next| next.starts_with("\t.size"));
        if (line.contains("\ts_") || line.starts_with("\tv_")) && !is_last {
            edited += "\ts_nop 7\n";
        }
    }
    edited
}

/// The word at an address, or for a pointer that the loader fills in, what that reaches.
fn reached(object: &CodeObject<'_>, address: u64) -> String {
    let at = object.locate(address).unwrap_or_else(|| panic!("nothing is at {address:#x}"));
    match object.relocations_from(at).first().filter(|relocation| relocation.at == at) {
        Some(pointer) => {
            let address = object.symbols[pointer.symbol].value.wrapping_add_signed(pointer.addend.unwrap());
            format!("a pointer to {}", reached(object, address))
        }
        None => format!("{:02x?}", &object.sections[at.section].data[at.offset as usize..][..4]),
    }
}

/// Works out from the machine code what each branch, address, pointer, entry offset and symbol size reaches.
fn destinations(file: &[u8]) -> Vec<String> {
    let object = CodeObject::parse(file).unwrap();
    let (target, mut found) = (object.target.unwrap(), Vec::new());
    let mut functions = Vec::from_iter(object.symbols.iter().filter(|symbol| symbol.kind == elf::STT_FUNC));
    functions.sort_by_key(|symbol| symbol.value);
    for function in functions {
        let start = function.location().unwrap();
        let mut code = &object.sections[start.section].data[start.offset as usize..][..function.size as usize];
        let (mut address, mut sum, mut count) = (function.value, None::<u64>, 0);
        while !code.is_empty() {
            let instruction = decode(&target, code).unwrap();
            code = &code[instruction.bytes().len()..];
            address += instruction.bytes().len() as u64;
            count += usize::from(instruction.bytes() != INSERTED);
            found.extend(
                instruction.branch_offset().map(|offset| reached(&object, address.wrapping_add_signed(offset))),
            );
            match (instruction.mnemonic(), instruction.operands().last(), sum) {
                ("s_getpc_b64", ..) => sum = Some(address),
                ("s_add_u32", Some(Operand::Literal(low)), Some(pc)) => sum = Some(pc + low),
                ("s_addc_u32", Some(Operand::Literal(high)), Some(low)) => {
                    found.push(reached(&object, low.wrapping_add(high << 32)));
                    sum = None;
                }
                _ => {}
            }
        }
        found.push(format!("{} has {count} instructions", function.name.escape_ascii()));
    }
    for kernel in object.kernels() {
        let distance = i64::from_le_bytes(kernel.descriptor.unwrap()[16..24].try_into().unwrap());
        let entry = object.symbols[kernel.descriptor_symbol].value.wrapping_add_signed(distance);
        assert_eq!(entry % 256, 0);
        found.push(reached(&object, entry));
    }
    let handlers = object.symbols.iter().find(|symbol| symbol.name == b"handlers").unwrap();
    found.extend([0, 8].map(|offset| reached(&object, handlers.value + offset)));
    found
}

#[test]
fn every_reference_follows_its_target() {
    let original = run("as -o -", LOOKUP);
    let expected = destinations(&original);
    assert_eq!(expected.len(), 13);
    assert!(expected.contains(&"[05, 00, 00, 00]".to_owned()), "{expected:#?}");
    for stage in [original.clone(), run("as -c -o -", LOOKUP)] {
        let listing = spread(&text("dis", stage));
        // This pushes the later sections past their old addresses.
        let grown =
            listing.replace("\tv_mov_b32_e32 v1, s9\n", "\tv_mov_b32_e32 v1, s9\n\t.fill 5000, 4, 0xbf800007\n");
        for edited in [listing, grown].map(|listing| run("as -o -", listing)) {
            assert!(edited != original);
            assert_eq!(destinations(&edited), expected);
        }
    }
}

#[test]
fn one_kernel_is_listed_with_what_it_needs() {
    let original = run("as -o -", LOOKUP);
    let listing = text("dis --kernel lookup", &original);
    assert!(!listing.contains("clear"), "{listing}");
    let mut expected = destinations(&original);
    expected.retain(|found| !found.contains("clear") && found != "[80, 02, 00, 7e]");
    assert_eq!(destinations(&run("as -o -", spread(&listing))), expected);
}

#[test]
fn one_kernel_may_refer_to_a_code_section_that_is_empty() {
    let source = ".globl nothing\nnothing:\n.section .text.k,\"ax\",@progbits\n.globl k\nk: s_endpgm\n.rodata\n\
        .amdhsa_kernel k\n.amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1\n.end_amdhsa_kernel\n.quad nothing\n";
    let original = run("as -c --mcpu gfx900 -o -", source);
    assert!(run("as -c -o -", text("dis --kernel k", &original)) == run("as -c -o -", text("dis", &original)));
}

fn function(body: &str) -> Vec<u8> {
    run("as --mcpu gfx942 -o -", format!(".type f,@function\nf:\n{body}\ns_endpgm\n.size f, .-f\n"))
}

#[test]
fn a_long_branch_through_a_register_is_symbolic() {
    let branch = |operations: &str, label: &str| {
        format!("s_getpc_b64 s[0:1]\ns_add_i32 s2, {label}, 4\n{operations}\ns_setpc_b64 s[0:1]\n")
    };
    let forward = branch("s_add_u32 s0, s0, s2\ns_addc_u32 s1, s1, 0", ".Lb");
    let backward = branch("s_abs_i32 s2, s2\ns_sub_u32 s0, s0, s2\ns_subb_u32 s1, s1, 0", ".La");
    let source = |gap: &str| format!(".La: v_nop\n{forward}v_nop\n{gap}.Lb: v_mov_b32 v0, 1\n{backward}");
    let listing = assert_rebuilds(&function(&source("")));
    let edited = listing.replace("\tv_nop\n.L_1", "\tv_nop\n\ts_nop 7\n.L_1");
    let code =
        |file: &[u8]| CodeObject::parse(file).unwrap().sections.iter().find(|s| s.is_code()).unwrap().data.to_vec();
    assert_eq!(code(&run("as -o -", edited)), code(&function(&source("s_nop 7\n"))));
}

#[test]
fn code_that_cannot_be_followed_must_not_move() {
    let getpc = "s_getpc_b64 s[0:1]\n";
    let jump = "s_addc_u32 s1, s1, 0\ns_setpc_b64 s[0:1]";
    let table = "s_add_u32 s0, s0, lit(24)\ns_addc_u32 s1, s1, 0\ns_add_u32 s0, s0, s9\n";
    for (body, says) in [
        (format!("{getpc}s_add_u32 s0, s0, s9\n{jump}"), "nothing may move"),
        (format!("{getpc}{table}{jump}"), "nothing may move"),
        (format!("{getpc}s_add_u32 s0, s0, 12\n{jump}"), "inline constant"),
    ] {
        let listing = assert_rebuilds(&function(&body));
        let message = refusal("as -o -", spread(&listing));
        assert!(message.contains(says), "{message}");
    }
}

#[test]
fn an_address_that_is_only_prefetched_pins_nothing() {
    let is_pinned = |last_use: &str| {
        let source = format!(
            "s_get_pc_i64 s[4:5]\ns_prefetch_inst s[4:5], 0x1000, m0, 31\ns_cbranch_scc0 .Lskip\n\
             s_mov_b64 s[4:5], 0\n.Lskip: {last_use}\ns_endpgm\n"
        );
        assert_rebuilds(&run("as --mcpu gfx1250 -o -", source)).contains(".gfxasm_assert")
    };
    assert!(!is_pinned("s_mov_b32 s4, s6") && is_pinned("s_load_b32 s6, s[4:5], 0x40"));
}

#[test]
fn debug_information_is_kept_until_the_code_moves() {
    let has_debug = |file: &[u8]| CodeObject::parse(file).unwrap().sections.iter().any(|s| s.name == b".debug_info");
    let original = run("as -o -", format!("{LOOKUP}.section .debug_info\n.quad square\n.fill 100, 1, 9\n"));
    let listing = assert_rebuilds(&original);
    let moved = spawn(GFXASM, &["as", "-o", "-", "-"], spread(&listing).as_bytes());
    assert!(has_debug(&original) && !has_debug(&moved.stdout));
    assert!(String::from_utf8_lossy(&moved.stderr).contains("debug information is left out"));
    assert!(!text("dis --strip-debug", original).contains("debug"));
}
