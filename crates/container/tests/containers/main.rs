//! Code objects are found in every kind of container, and damage is reported with its offset.

mod build;

use build::{X86_64, archive, bundle, code_object, compressed, elf, legacy_object, windows_program};
use gfxasm_container::{CodeObject, Error, code_objects, is_binary};

const GFX942: usize = 0x54c;
const GFX90A_WITHOUT_XNACK: usize = 0x63f;
const BOTH: [&str; 2] = ["gfx942", "gfx90a:xnack-"];

fn targets(file: &[u8]) -> Result<Vec<String>, Error> {
    code_objects(file).map(|found| Ok(found?.parse()?.target.map(|t| t.to_string()).unwrap_or_default())).collect()
}

fn plain() -> Vec<u8> {
    bundle(&[
        ("host-x86_64-unknown-linux-gnu-", b""),
        ("hipv4-amdgcn-amd-amdhsa--gfx942", &code_object(GFX942)),
        ("hip-amdgcn-amd-amdhsa--gfx1100", b"BC\xc0\xde"),
        ("hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-", &code_object(GFX90A_WITHOUT_XNACK)),
    ])
}

fn packed(version: usize, zstd: bool) -> Vec<u8> {
    compressed(version, zstd, &plain(), plain().len())
}

fn host(section: &str, data: &[u8]) -> Vec<u8> {
    elf(X86_64, 2, 0, &[(".text", 1, 6, b"\xc3"), (section, 1, 2, data)])
}

#[test]
fn bundles_of_every_version_and_method_follow_each_other_in_a_section() {
    let mut section = plain();
    for (version, zstd) in [(1, false), (1, true), (2, false), (2, true), (3, false), (3, true)] {
        assert_eq!(targets(&packed(version, zstd)).unwrap(), BOTH);
        section.extend(vec![0; 100 * (version - 1)]);
        section.extend(packed(version, zstd));
    }
    for file in [host(".hip_fatbin", &section), windows_program(&section), section] {
        assert_eq!(targets(&file).unwrap(), BOTH.repeat(7));
    }
}

#[test]
fn a_bare_image_is_cut_out_of_a_hosts_data_among_false_starts() {
    let object = code_object(GFX942);
    let data = [&b"__CLANG_OFFLOAD_BUNDLE__\0CCOB\0\x7fELF\x02\x01 text"[..], &object, b"tail", &object[..70]].concat();
    let file = host(".rodata", &data);
    let found = Vec::from_iter(code_objects(&file).map(Result::unwrap));
    assert_eq!(Vec::from_iter(found.iter().map(|found| found.bytes())), [&object]);
    assert!(file[found[0].origin.offset as usize..].starts_with(&object));
}

#[test]
fn an_archive_holds_objects_hosts_and_other_files() {
    let members: [(_, &[u8]); 3] =
        [("a.o", &code_object(GFX942)), ("notes", b"odd"), ("b.o", &host(".hip_fatbin", &plain()))];
    let file = archive(&members);
    let origins =
        code_objects(&file).map(|found| found.unwrap().origin).map(|origin| (origin.index, origin.member.unwrap()));
    assert_eq!(Vec::from_iter(origins), [(0, "a.o".into()), (1, "b.o".into()), (2, "b.o".into())]);
}

#[test]
fn older_versions_name_their_target_in_other_ways() {
    assert_eq!(targets(&elf(build::AMDGPU, 3, 0x12f, &[])).unwrap(), ["gfx906:sramecc-:xnack+"]);
    for (numbers, name) in [([8, 0, 4], "gfx803"), ([9, 0, 1], "gfx900:xnack+"), ([9, 0, 12], "gfx90c:xnack-")] {
        let file = legacy_object(numbers);
        let object = CodeObject::parse(&file).unwrap();
        assert_eq!(object.target.unwrap().to_string(), name);
        let functions = object.functions(object.target.unwrap(), &object.kernels());
        assert_eq!((functions[0].name, functions[0].kernel, functions[0].entry), (&b"old"[..], Some(0), 256));
    }
}

#[test]
fn a_false_size_is_reported_at_its_bundle() {
    for (claimed, says) in [(usize::MAX, "limit"), (0xffff_0000, "inflates to"), (100, "more than")] {
        let file = [plain(), compressed(3, true, &plain(), claimed)].concat();
        let error = targets(&file).unwrap_err();
        assert!(error.offset == plain().len() as u64 && error.message.contains(says), "{error}");
    }
}

#[test]
fn every_cut_is_an_error_and_no_changed_byte_is_a_panic() {
    let hosts = [host(".hip_fatbin", &packed(2, true)), windows_program(&plain())];
    for file in [legacy_object([9, 0, 0]), plain(), packed(1, false), packed(3, true)].iter().chain(&hosts) {
        for length in 0..file.len() {
            assert!(targets(&file[..length]).is_err(), "{length} of {} bytes", file.len());
        }
        for (at, byte) in (0..file.len()).flat_map(|at| [0, 0x7f, 0xff].map(|byte| (at, byte))) {
            let mut changed = file.clone();
            changed[at] = byte;
            if let Err(error) = targets(&changed) {
                assert!(error.to_string().starts_with("at offset 0x"));
            }
        }
    }
}

#[test]
fn source_is_not_taken_for_a_binary() {
    for text in ["", "CCOB: s_endpgm\n", &"MZ_START: s_nop 0\n".repeat(9)] {
        assert!(!is_binary(text.as_bytes()), "{text}");
    }
}
