//! Flags, files, messages and exit statuses.

use super::{Folder, GFXASM};

#[test]
fn one_step_gives_what_two_give() {
    let folder = Folder::new();
    folder.succeed(GFXASM, "as saxpy.s -o one.hsaco");
    folder.succeed(GFXASM, "as -c saxpy.s");
    folder.succeed(GFXASM, "as saxpy.o -o two.hsaco");
    folder.succeed(GFXASM, "cc -x assembler -target amdgcn-amd-amdhsa -mcpu=gfx942 -O3 saxpy.s -o three.hsaco");
    assert_eq!(folder.read("one.hsaco"), folder.read("two.hsaco"));
    assert_eq!(folder.read("one.hsaco"), folder.read("three.hsaco"));
}

#[test]
fn a_failed_run_leaves_the_output_alone() {
    let folder = Folder::new();
    folder.write("bad.s", "s_nop 0\n  s_nop 65536 ; too long\n");
    folder.write("out", "precious");
    let message = folder.fail(1, "as --mcpu gfx900 bad.s -o out");
    assert!(message.contains("--> bad.s:2:9") && message.contains("^^^^^"), "{message}");
    assert!(folder.fail(1, "mc -mcpu=gfx900 -filetype=obj bad.s -o out").starts_with("bad.s:2:9: error: "));
    assert_eq!(folder.read("out"), b"precious");
    assert!(folder.fail(2, "as saxpy.s -o ./saxpy.s").contains("both an input and an output"));
}

#[test]
fn a_file_named_like_standard_output_is_not_in_the_way() {
    let folder = Folder::new();
    folder.write("-", "s_endpgm\n");
    assert_eq!(folder.succeed(GFXASM, "mc -mcpu=gfx900 ./-").trim(), "s_endpgm");
}

#[cfg(unix)]
#[test]
fn closed_streams_and_pipes_do_no_harm() {
    let folder = Folder::new();
    folder.write("long.s", ".print \"text\"\n.warning \"text\"\n.rept 100000\ns_nop 0\n.endr\n");
    let mc = format!("'{GFXASM}' mc -triple=amdgcn -mcpu=gfx942 long.s");
    folder.write("run.sh", &format!("{mc} -o open.s\n{mc} -o closed.s <&- >&- 2>&-\n({mc}; echo $? > status) | :"));
    folder.succeed("sh", "run.sh");
    assert!(folder.read("closed.s") == folder.read("open.s"));
    assert_eq!(folder.read("status"), b"0\n");
}

#[test]
fn messages_can_be_json_lines() {
    let folder = Folder::new();
    folder.write("bad.s", ".macro m\n.gloabl x\n.endm\nm\n");
    let message: serde_json::Value =
        serde_json::from_str(&folder.fail(1, "as --mcpu gfx900 --format json bad.s -o out")).unwrap();
    assert_eq!(
        (&message["severity"], &message["line"], &message["replacement"]),
        (&"error".into(), &2.into(), &".global".into())
    );
    assert_eq!(message["chain"][0]["line"], 4);
}

#[test]
fn wrong_usage_is_status_2_and_an_unknown_processor_is_1() {
    let folder = Folder::new();
    folder.fail(2, "as saxpy.s");
    assert!(folder.fail(2, "mc -show-inst").contains("-show-inst"));
    assert!(folder.fail(2, "cc -flto saxpy.s").contains("-flto"));
    assert!(folder.fail(2, "cc -Wl,--gc-sections saxpy.s").contains("--gc-sections"));
    assert!(folder.fail(1, "as --mcpu gfx1243 saxpy.s -o out").contains("gfx1250"));
    assert!(folder.fail(1, "as missing.s -o out").contains("missing.s"));
}

#[test]
fn includes_are_found_and_listed_for_make() {
    let folder = Folder::new();
    folder.write("src/main.s", ".include \"near.inc\"\n.incbin \"far data\", 1, 2\n.byte N\n");
    folder.write("src/near.inc", ".byte 1\n.print \"hello\"\n");
    folder.write("other/far data", "abcd");
    assert_eq!(
        folder.succeed(GFXASM, "as --raw --mcpu gfx900 -I other --defsym N=0x10 src/main.s -o out.bin -MD"),
        "hello\n"
    );
    assert_eq!(folder.read("out.bin"), b"\x01bc\x10");
    let rule =
        "out.bin: \\\n  src/main.s \\\n  src/near.inc \\\n  other/far\\ data\n\nsrc/near.inc:\n\nother/far\\ data:\n";
    assert_eq!(String::from_utf8(folder.read("out.d")).unwrap(), rule);
}

#[test]
fn cc_takes_the_lines_of_kernel_libraries() {
    let folder = Folder::new();
    folder.write("k.s", "v_cmp_eq_u32 vcc, X, v1\n");
    folder.write("objects.txt", "k.o\n");
    let target = "-x assembler -target amdgcn-amd-amdhsa -mcode-object-version=4 -mcpu=gfx1030";
    folder.succeed(GFXASM, &format!("cc {target} -mwavefrontsize64 -Wa,-defsym,X=1 -c -o k.o k.s"));
    folder.succeed(GFXASM, "cc -target amdgcn-amd-amdhsa -Xlinker --build-id -o k.co @objects.txt");
    let linked = folder.read("k.co");
    assert_eq!((linked[8], linked[16]), (2, 3), "a shared object of version 4");
    assert!(linked.windows(4).any(|window| window == b"GNU\0"));
    folder.fail(1, &format!("cc {target} -mno-wavefrontsize64 -Wa,-defsym,X=1 -c k.s"));
}

#[test]
fn several_objects_are_made_at_once() {
    let folder = Folder::new();
    folder.write("objects/keep", "");
    folder.succeed(GFXASM, "as -c --mcpu gfx942 library.s program.s -o objects");
    folder.succeed(GFXASM, "as objects/library.o objects/program.o -o from-objects");
    folder.succeed(GFXASM, "as --mcpu gfx942 library.s program.s -o from-sources");
    assert_eq!(folder.read("from-objects"), folder.read("from-sources"));
    folder.fail(2, "as -c library.s ./library.s");
}

#[test]
fn mc_lists_in_both_directions() {
    let folder = Folder::new();
    folder.write("in.s", "top:\nV_ADD_F32 v0 v1 v2\n");
    folder.write("in.txt", "0x01,0x05,0x00,0x02 # one\n[0xff 0xff 0xff 0xff]\n");
    let line = "\tv_add_f32_e32 v0, v1, v2                ; encoding: [0x01,0x05,0x00,0x02]\n";
    assert_eq!(folder.succeed(GFXASM, "mc -triple amdgcn --mcpu=gfx900 -show-encoding in.s"), format!("top:\n{line}"));
    let listing = folder.fail(1, "mc -arch=amdgcn -mcpu gfx900 -disassemble -show-encoding in.txt");
    assert!(listing.starts_with(&format!("{line}in.txt:2:2: warning: ")), "{listing}");
}

#[test]
fn mc_lists_a_long_input_as_it_lists_its_lines() {
    let (folder, command) = (Folder::new(), "mc -arch=amdgcn -mcpu gfx900 -disassemble -show-encoding");
    let lines = "0x01,0x05,0x00,0x02\n0xff 2 0 0x7e 0x78,0x56,0x34,0x12\n0x00,0x00,0x81,0xbf\n";
    folder.write("short.txt", lines);
    folder.write("long.txt", &format!("{} 0xff,0xff,0xff,0xff\n{lines}", lines.repeat(50_000)));
    let short = folder.succeed(GFXASM, &format!("{command} short.txt"));
    let long = folder.run(GFXASM, &format!("{command} long.txt"));
    assert!(long.stdout == short.repeat(50_001).as_bytes());
    assert!(long.stderr.starts_with(b"long.txt:150001:2: warning: "));
}

#[test]
fn mc_reads_bytes_in_any_case_and_with_any_separator() {
    let (folder, command) = (Folder::new(), "mc -arch=amdgcn -mcpu gfx900 -disassemble in.txt");
    let bytes = (0..=255).flat_map(|byte| [byte, 0xab, 0, 0xb0]);
    let expected = String::from_iter((0..=255).map(|byte| format!("\ts_movk_i32 s0, 0xab{byte:02x}\n")));
    for separator in [",", "\n", " ", "\t", ", ", "\r\n"] {
        let spell = |(byte, at)| {
            if at % 3 == 0 { format!("0x{byte:02X}{separator}") } else { format!("0x{byte:02x}{separator}") }
        };
        folder.write("in.txt", &String::from_iter(bytes.clone().zip(0..).map(spell)));
        assert_eq!(folder.succeed(GFXASM, command), expected, "{separator:?}");
    }
}

#[test]
fn mc_finds_a_wrong_character_anywhere_in_a_long_line() {
    let (folder, line) = (Folder::new(), "0x01,0x05,0x00,0x02,".repeat(10));
    for (at, wrong) in (20..100).zip("z/:@Gg`".chars().cycle()) {
        folder.write("in.txt", &format!("{}{wrong}{}", &line[..at], &line[at + 1..]));
        let messages = folder.fail(1, "mc -arch=amdgcn -mcpu gfx900 -disassemble in.txt");
        assert!(messages.contains("error: expected a byte"), "{at}: {messages}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_with_a_tool_name_stands_in_for_it() {
    let folder = Folder::new();
    std::os::unix::fs::symlink(GFXASM, folder.path("clang-22")).unwrap();
    folder.succeed(folder.path("clang-22"), "-c -x assembler -mcpu=gfx942 saxpy.s");
    assert!(folder.read("saxpy.o").starts_with(b"\x7fELF"));
}
