//! Choosing among the code objects of a bundle.

use super::{GFXASM, LOOKUP, refusal, run, succeed, text};

fn objects() -> [Vec<u8>; 2] {
    ["gfx942", "gfx90a:xnack-"].map(|target| run("as -o -", LOOKUP.replace("gfx942", target)))
}

fn bundle() -> Vec<u8> {
    bundle_of(&objects())
}

/// Its entries have names that look like paths.
fn bundle_of(objects: &[Vec<u8>]) -> Vec<u8> {
    let (id, mut offset) = (b"hipv4-../../outside", 4096);
    let mut file = [&b"__CLANG_OFFLOAD_BUNDLE__"[..], &(objects.len() as u64).to_le_bytes()].concat();
    for object in objects {
        file.extend([offset, object.len(), id.len()].iter().flat_map(|&field| (field as u64).to_le_bytes()));
        file.extend(id);
        offset += object.len();
    }
    file.resize(4096, 0);
    [file, objects.concat()].concat()
}

#[test]
fn info_tabulates_kernels() {
    let expected = "\
  VGPRs AGPRs SGPRs    LDS Scratch Wave Occupancy Arguments Kernarg  Kernel
      2     0    38  32768       0   64         2         0       0  lookup
      1     0     8      0       0   64         8         1       8  _Z5clearPf
";
    let table = text("info", bundle());
    assert!(
        table.starts_with("Code object 0: gfx942, version 6, linked") && table.matches(expected).count() == 2,
        "{table}"
    );
    let lines = text("info --format json --mcpu gfx90a --kernel clear", bundle());
    let records: Vec<serde_json::Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((records.len(), &records[0]["index"]), (2, &1.into()));
    assert_eq!(records[1]["arguments"][0]["name"], "out");
}

#[test]
fn extract_names_its_own_files() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("a/b");
    succeed(GFXASM, &["extract", "-", "-o", out.to_str().unwrap()], &bundle());
    let read = |name| std::fs::read(out.join(name)).unwrap();
    assert!(["stdin.0.gfx942.co", "stdin.1.gfx90a_xnack-.co"].map(read) == objects());
    assert_eq!((out.read_dir().unwrap().count(), folder.path().read_dir().unwrap().count()), (2, 1));
}

#[test]
fn a_choice_that_fails_says_what_there_is() {
    let file = bundle();
    assert!(refusal("dis --mcpu gfx90a:xnack+", &file).contains("only for gfx90a:xnack-, gfx942"));
    assert!(refusal("info --kernel look", &file).contains("it has lookup"));
    assert!(refusal("dis --object 2", &file).contains("the last is 1"));
    assert!(refusal("dis", [1, 2, 3, 4]).contains("--raw"));
    assert!(refusal("info", &file[..5000]).contains("at offset 0x1000"));
}

#[test]
fn a_listing_of_several_code_objects_does_not_assemble() {
    assert!(refusal("as -o -", text("dis", bundle())).contains("several code objects"));
    assert!(run("as -o -", text("dis --mcpu gfx942", bundle())) == run("as -o -", text("dis --object 0", bundle())));
}

#[test]
fn a_library_is_listed_in_order_up_to_any_damage() {
    let source = |number| format!("f{number}:\n.rept {}\nv_mov_b32 v{number}, s1\n.endr\n", 6000 * (1 + number % 4));
    let mut objects = Vec::from_iter((0..24).map(|number| run("as -c --mcpu gfx942 -o -", source(number))));
    let whole = text("dis", bundle_of(&objects));
    let listings = whole.split("; code object ").skip(1).map(|part| part.split_once('\n').unwrap());
    assert_eq!(listings.clone().count(), objects.len());
    for (index, (title, listing)) in listings.enumerate() {
        assert!(title == index.to_string() && listing.starts_with(&text("dis", &objects[index])), "{index}");
    }
    // Its section table now lies outside it.
    objects[17][40..48].fill(0xff);
    let output = super::spawn(GFXASM, &["dis", "-"], &bundle_of(&objects));
    assert!(output.status.code() == Some(1) && whole.as_bytes().starts_with(&output.stdout));
    assert_eq!(String::from_utf8(output.stdout).unwrap().matches("; code object ").count(), 17);
}

#[test]
fn objdump_prints_llvms_layout() {
    let source =
        ".type f,@function\nf: s_mov_b32 s0, far@abs32@lo\nagain: s_cbranch_scc0 again\ns_branch f\n.long -1, 0, 0\n";
    let expected = "
<stdin>:\tfile format elf64-amdgpu

Disassembly of section .text:

0000000000000000 <f>:
\ts_mov_b32 s0, lit(0x0)                                     // 000000000000: BE8000FF 00000000
\t\t0000000000000004:  R_AMDGPU_ABS32_LO\tfar

0000000000000008 <again>:
\ts_cbranch_scc0 again                                       // 000000000008: BF84FFFF
\ts_branch 65532                                             // 00000000000C: BF82FFFC <f>
\t.long 0xffffffff                                           // 000000000010: FFFFFFFF
\t\t...
";
    assert_eq!(text("objdump -dr", run("as -c --mcpu gfx942 -o -", source)), expected);
}
