//! Metadata between YAML and MessagePack.

use gfxasm_object::metadata::{Dialect, Entry, Node, compile, write_block};

#[track_caller]
fn value(yaml: &str) -> Vec<u8> {
    compile(format!("k: {yaml}\n").as_bytes(), Dialect::Verbatim).unwrap().split_off(3)
}

#[test]
fn scalars_are_typed_as_llvm_types_them() {
    for (yaml, expected) in [
        ("0x10", &b"\x10"[..]),
        ("010", b"\x08"),
        ("-200", b"\xd1\xff\x38"),
        ("\"1\"", b"\x01"),
        ("!str 1", b"\xa11"),
        ("true", b"\xc3"),
        ("no", b"\xa2no"),
        ("1.5", b"\xca\x3f\xc0\0\0"),
        ("a  b # c", b"\xa4a  b"),
        ("'a''b'", b"\xa3a'b"),
        ("\"\\u00e9\\n\"", b"\xa3\xc3\xa9\n"),
        ("|\n  a\n  b", b"\xa4a\nb\n"),
        ("", b"\x90"),
    ] {
        assert_eq!(value(yaml), expected, "{yaml}");
    }
}

#[test]
fn block_and_flow_styles_agree() {
    let flow = value("[\n{ a: 1, b: [2,\n3] }, x, ]");
    assert_eq!(value("\n- a: 1\n  b:\n  - 2\n  - 3\n- x"), flow);
    assert_eq!(value("\r\n\t- a: 1\r\n\t  b: [2, 3]\r\n\t- x\r\n..."), flow);
}

#[test]
fn mistakes_have_a_place() {
    for (yaml, offset, cause) in [
        ("a: 1\nb: 2\na: 3\n", 10, "repeated"),
        ("a: 1\n  b: 2\n", 7, "indented"),
        ("a: [1, 2\n", 3, "closing"),
        ("a:\n    b: 1\n  c: 2\n", 14, "line up"),
        (&"[".repeat(1000), 64, "nest"),
    ] {
        let errors = compile(yaml.as_bytes(), Dialect::Pal).unwrap_err();
        assert!(errors[0].offset == offset && errors[0].message.contains(cause), "{yaml}: {errors:?}");
    }
}

/// A comment at the end gives the reader room to remember lines.
fn long_document(lines: &str) -> Result<Vec<u8>, Vec<String>> {
    let note = compile(format!("{lines}\n...\n#{:40000}\n", "").as_bytes(), Dialect::Verbatim);
    note.map_err(|errors| errors.into_iter().map(|error| error.message).collect())
}

#[test]
fn a_repeated_line_means_what_a_new_one_would() {
    const LINES: &[&str] = &[
        "a: 1",
        "b: x",
        "b:",
        "c: [1,",
        "2]",
        "- x",
        "-",
        "- a: 1",
        "- { a: 1 }",
        "- - y",
        "more",
        "'q",
        "r'",
        "# c",
        "",
    ];
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(9), 0);
    let mut below = |count: usize| rng.usize(..count);
    for _ in 0..10_000 {
        let (mut lines, pool) = (Vec::new(), [(); 3].map(|()| LINES[below(LINES.len())]));
        for key in 0..3 {
            lines.push(format!("k{key}:"));
            lines.extend((0..=below(2)).map(|_| format!("{:1$}{2}", "", [2, 2, 2, 4][below(4)], pool[below(3)])));
        }
        let distinct = Vec::from_iter(lines.iter().enumerate().map(|(blanks, line)| format!("{line}{:blanks$}", "")));
        let note = long_document(&lines.join("\n"));
        assert_eq!(note, long_document(&distinct.join("\n")), "{lines:#?}");
        accepted += usize::from(note.is_ok());
    }
    assert!(accepted > 1000, "{accepted}");
    assert_eq!(long_document("a:\n  b: |+\nc:\n  b: |+\n   # d\n"), long_document("a: {b: ''}\nc: {b: \"# d\\n\\n\"}"));
}

#[test]
fn each_repeat_of_a_line_that_breaks_the_schema_is_reported() {
    let yaml = format!("amdhsa.version: [1, 2]\namdhsa.kernels: []\namdhsa.printf:\n{}", "- [1]\n".repeat(500));
    assert_eq!(compile(yaml.as_bytes(), Dialect::Hsa).unwrap_err().len(), 500);
}

#[test]
fn a_repeated_entry_is_listed_at_its_own_depth() {
    let note = compile(b"a: {a: [x]}\nb: [{a: [x]}, {a: [x]}, {a: [x, y]}]", Dialect::Verbatim).unwrap();
    let mut block = Vec::new();
    assert!(write_block(&note, &mut block));
    let lists = "a:\n  a:\n    - x\nb:\n  - a:\n      - x\n  - a:\n      - x\n  - a:\n      - x\n      - y";
    assert_eq!(
        String::from_utf8(block).unwrap(),
        format!(".gfxasm_metadata\n---\n{lists}\n...\n.end_amdgpu_metadata\n")
    );
}

fn random_node(below: &mut impl FnMut(usize) -> usize, depth: usize) -> Node<'static> {
    const PIECES: &[&str] = &[
        "a",
        "1",
        " ",
        "\n",
        ";",
        "//",
        "#",
        ": ",
        "\"",
        "'",
        "\\",
        "-",
        "true",
        "nan",
        "...",
        "é",
        ".end_amdgpu_metadata",
    ];
    match below(if depth == 0 { 6 } else { 9 }) {
        0 => [Node::Nil, Node::Bool(true), Node::Float(0.5), Node::Float(1e300), Node::Float(f64::INFINITY)][below(5)]
            .clone(),
        1 => Node::Unsigned(u64::MAX >> below(64)),
        2 => Node::Negative(i64::MIN >> below(64)),
        3..6 => Node::String((0..below(4)).flat_map(|_| PIECES[below(PIECES.len())].bytes()).collect()),
        6 => Node::Array((0..below(4)).map(|_| random_node(below, depth - 1)).collect()),
        _ => Node::Map(
            (0..below(4)).map(|_| Entry { key: random_node(below, 0), value: random_node(below, depth - 1) }).collect(),
        ),
    }
}

#[test]
fn any_tree_survives_being_listed() {
    let mut rng = fastrand::Rng::with_seed(5);
    let mut below = |count: usize| rng.usize(..count);
    for _ in 0..5000 {
        let entry = Entry { key: Node::Unsigned(0), value: random_node(&mut below, 3) };
        let (msgpack, mut block) = (Node::Map(vec![entry]).to_msgpack(), Vec::new());
        assert!(write_block(&msgpack, &mut block));
        let block = String::from_utf8(block).unwrap();
        let yaml = block.strip_prefix(".gfxasm_metadata\n").unwrap().strip_suffix(".end_amdgpu_metadata\n").unwrap();
        assert_eq!(compile(yaml.as_bytes(), Dialect::Verbatim), Ok(msgpack), "{yaml}");
    }
}

#[test]
fn bytes_that_yaml_cannot_give_are_not_listed() {
    for msgpack in [&b"\x81\x01\xcc\x01"[..], b"\x81\x01\xa1\xff", b"\x81\x01", b"\xdf\xff\xff\xff\xff", b"\x80\x00"] {
        assert!(!write_block(msgpack, &mut Vec::new()), "{msgpack:x?}");
    }
}
