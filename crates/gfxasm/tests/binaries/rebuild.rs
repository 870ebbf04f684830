//! A listing assembles to what it was made from.

use super::{LOOKUP, assert_rebuilds, run, text};
use gfxasm::disassemble::{Disassembler, Lister};
use gfxasm::{Processor, Target};

const GFX942: &str = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n";

fn noise(seed: u64, size: usize) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..size).map(|_| rng.u8(..)).collect()
}

fn both_stages(source: &str) -> [String; 2] {
    ["as -c -o -", "as -o -"].map(|command| assert_rebuilds(&run(command, source)))
}

#[test]
fn any_bytes_survive_on_every_processor() {
    for (seed, processor) in (0..).zip(Processor::all()) {
        let code = noise(seed, 8000 + seed as usize % 4);
        let listing = text(&format!("dis --raw --mcpu {processor}"), &code);
        assert!(run("as --raw -o -", listing) == code, "{processor}");
    }
}

#[test]
fn a_relocation_at_the_end_of_a_section_is_listed() {
    let keep = |goal: &str| format!(".reloc ., R_AMDGPU_NONE, {goal}\n");
    let sections = [
        format!(".Lfirst: s_nop 0\nf: s_endpgm\n{}{}", keep("other"), keep("f")),
        format!(".section .empty,\"a\"\n{}", keep("f")),
        format!(".data\n.long 1\n{}", keep(".Lfirst")),
    ];
    let listing = assert_rebuilds(&run("as -c -o -", GFX942.to_owned() + &sections.concat()));
    assert_eq!(listing.matches(".reloc ., R_AMDGPU_NONE").count(), 4, "{listing}");
}

#[test]
fn a_listing_is_the_same_for_any_number_of_threads() {
    let (code, target) = (noise(1, 300_000), Target::from_id("gfx1100").unwrap());
    let list =
        |threads| Disassembler { lister: Lister::with_threads(threads), ..Disassembler::default() }.raw(&code, target);
    let listing = list(1);
    assert!(listing == list(3));
    assert!(run("as --raw -o -", listing) == code);
}

#[test]
fn threads_agree_on_the_symbols_and_labels_of_a_large_object() {
    let mut source = GFX942.to_owned();
    for number in 0..21_000 {
        let (next, far) = (number + 1, number * 7919 % 21_000);
        source += &format!(
            ".type f{number},@function\nf{number}: s_cbranch_scc0 .L{next}\n.L{number}: s_getpc_b64 s[0:1]\n\
             s_add_u32 s0, s0, f{far}@rel32@lo+4\ns_addc_u32 s1, s1, f{far}@rel32@hi+12\ns_branch .L{number}\n\
             .set n{number}, {number}\n"
        );
    }
    source += ".L21000: s_endpgm\n.globl twin\ntwin:\nother: .gfxasm_symbol other, 0, 0, \"twin\"\n";
    let object = run("as -c -o -", source);
    let list = |threads| {
        let mut disassembler = Disassembler { lister: Lister::with_threads(threads), ..Disassembler::default() };
        disassembler.file(&object, &Default::default()).unwrap()
    };
    let listing = assert_rebuilds(&object);
    assert!(listing.contains("\ntwin:") && listing.contains("\ngfxasm.symbol."));
    assert!(list(1) == listing && list(3) == listing);
}

#[test]
fn an_unknown_opcode_keeps_its_operand_word() {
    let code = [0xd3ff_0000_u32, 0xbf81_0000, 0xbf81_0000].map(u32::to_le_bytes);
    let listing = text("dis --raw --mcpu gfx900", code.as_flattened());
    assert!(listing.ends_with("\t.long 0xd3ff0000, 0xbf810000 ; not an instruction\n\ts_endpgm\n"), "{listing}");
}

#[test]
fn odd_instructions_stay_instructions() {
    for (processor, words, line) in [
        ("gfx1100", &[0x780e_06f4_u32][..], "v_pk_fmac_f16 v7, 0x40004000, v3"),
        ("gfx900", &[0xd140_0000, 0], "v_nop_e64"),
        ("gfx803", &[0xd87a_0021, 0x0800_0002], "ds_swizzle_b32 v8, v2 offset:33"),
        ("gfx942", &[0xd101_0000, 0x0000_0401], "v_add_f32_e64 v0, s1, s2 unchecked"),
        ("gfx942", &[0xd101_0000, 0x0006_0501], "v_add_f32_e64 v0, v1, v2 unused:[0x0,0x40000]"),
    ] {
        let code = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
        let listing = text(&format!("dis --raw --mcpu {processor}"), &code);
        assert!(listing.ends_with(&format!("\t{line}\n")), "{listing}");
        assert_eq!(run("as --raw -o -", listing), code);
    }
}

#[test]
fn kernels_come_back_as_source() {
    for listing in both_stages(LOOKUP) {
        for line in ["; clear(float*)", ".amdhsa_user_sgpr_count 15", "amdhsa.kernels:", "s_call_b64 s[30:31], square"]
        {
            assert!(listing.contains(line), "{line}\n{listing}");
        }
        assert!(listing.contains("@rel32@lo+(.-.L_pc_"), "{listing}");
    }
}

#[test]
fn columns_are_comments() {
    let file = run("as -o -", LOOKUP);
    let listing = text("dis --addresses --words", &file);
    assert!(listing.lines().any(|line| line.starts_with("\ts_endpgm ") && line.ends_with(": BF810000")), "{listing}");
    assert!(run("as -o -", listing) == run("as -o -", text("dis", &file)));
}

#[test]
fn json_gives_each_instruction_its_address_and_bytes() {
    let lines = text("dis --raw --mcpu gfx942 --format json", [0xff, 0xff, 0x82, 0xbf]);
    let records: Vec<serde_json::Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(Vec::from_iter(records.iter().map(|record| &record["kind"])), ["directive", "label", "instruction"]);
    let expected = r#"{"kind":"instruction","text":"s_branch .L_0","mnemonic":"s_branch","section":".text","address":0,"bytes":"ffff82bf"}"#;
    assert_eq!(records[2].to_string(), expected);
}

#[test]
fn each_kernel_keeps_its_wave_size() {
    let kernel = |name: &str, size: u32, mask: &str| {
        format!(
            ".gfxasm_wavefront_size {size}\n.text\n.p2align 8\n.globl {name}\n.type {name},@function\n{name}:\n\
             v_cmp_eq_u32 {mask}, v0, v1\ns_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel {name}\n\
             .amdhsa_next_free_vgpr 9\n.amdhsa_next_free_sgpr 1\n.end_amdhsa_kernel\n"
        )
    };
    let target = GFX942.replace("gfx942", "gfx1100");
    for listing in both_stages(&[target, kernel("wide", 64, "vcc"), kernel("narrow", 32, "vcc_lo")].concat()) {
        assert!(listing.contains("_e32 vcc, v0") && listing.contains("_e32 vcc_lo, v0"), "{listing}");
    }
}

#[test]
fn unusual_symbols_sections_and_relocations_are_kept() {
    let source = r#"
        .weak maybe
        .globl outside, "v0"
        .hidden secret
        .set answer, 42
        .type table,@object
        .type entry,@function
        entry: s_branch inside
        "v0": v_mov_b32 v0, 0x12345678
        .set inside, .-4
        table: .long 0xbf810000, 0x7e0002ff
        .size table, 8
        secret: s_branch -200
        .byte 1, 2
        .section .text.other,"axG",@progbits,group,comdat
        .globl other
        other: s_endpgm
        .data
        .quad outside+8, maybe, "v0", secret, other+4
        .asciz "a \"quoted\" string\n"
        .bss
        .zero 1000
    "#;
    for listing in both_stages(&[GFX942, source].concat()) {
        assert!(listing.contains(".long 0xbf810000, 0x7e0002ff\n"), "{listing}");
    }
    let unlinked = ".comm shared, 16, 3\n.amdgpu_lds tile, 64, 16\ns_mov_b32 s0, tile@abs32@lo\ns_mov_b32 s0, shared+4\n\
                    .reloc .+4, R_AMDGPU_ABS32, tile+1\ns_mov_b32 s0, 0x12345\n.data\n.long shared, shared-.\n";
    for system in ["amdhsa", "amdpal"] {
        assert_rebuilds(&run("as -c -o -", [&GFX942.replace("amdhsa", system), unlinked].concat()));
    }
}

#[test]
fn old_code_object_versions_keep_their_header() {
    let version_3 = LOOKUP.replace("\n.text\n", "\n.gfxasm_header 64, 1, 0x34c\n.text\n");
    assert!(both_stages(&version_3).iter().all(|listing| listing.contains("gfx942:sramecc+:xnack+")));
}

#[test]
fn names_stay_names() {
    let symbol = |label: &str, name: &str| format!("{label}: s_nop 0\n.gfxasm_symbol {label}, 0, 0, \"{name}\"\n");
    let names = ["x:\\n.long 7\\n;", "twice", "twice", ".L_0", ".", "\\\"\\377\\033[2J", "_Z8a\\n.long 7v", "/*"];
    let labels = String::from_iter(names.iter().enumerate().map(|(index, name)| symbol(&format!("s_{index}"), name)));
    for listing in both_stages(&format!("{GFX942}{labels}s_branch s_0\n.section \"a\\n.long 7\",\"a\"\n.long 1\n")) {
        assert!(!listing.lines().any(|line| line.starts_with(".long 7") || line.contains('\x1b')), "{listing}");
    }
}
