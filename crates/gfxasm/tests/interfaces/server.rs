use crate::editor::{Editor, position};
use serde_json::{Value, json};

const A: &str = "untitled:a";

fn editor(processor: &str) -> Editor {
    Editor::start(&[format!("--mcpu={processor}")], true)
}

fn lines(problems: &[Value]) -> Vec<u64> {
    problems.iter().map(|problem| problem["range"]["start"]["line"].as_u64().unwrap()).collect()
}

#[test]
fn a_file_names_its_own_processor_before_the_flag_does() {
    let text = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"\ns_load_b32 s2, s[0:1]";
    assert_eq!(lines(&editor("gfx803").open(A, text)), [0; 0]);
    let problems = Editor::start(&[], true).open(A, "\ns_nop 0");
    assert!(problems[0]["message"].as_str().unwrap().contains("--mcpu"), "{problems:?}");
}

#[test]
fn a_replacement_counts_utf16_units() {
    for start in ["", "\u{feff}"] {
        let mut editor = editor("gfx942");
        let problems = editor.open(A, &format!("{start}/* 😀é */ ds_read_b64 v[3:4], v0\r\ns_endpgm\r\n"));
        assert_eq!(problems[0]["range"]["start"], position(0, 22 + start.chars().count() as u32));
        let action = &editor.actions(A, 0)[0];
        assert_eq!(editor.apply(A, action), ("v[4:5]".into(), vec![]));
    }
}

#[test]
fn a_quick_fix_cures_its_own_line_and_another_cures_all() {
    let text = "\ts_load_dword s2, s[0:1]\n\tv_rcp_f32 v0, s2\nl:\tv_mul_f32 v2, v0, v0\n\tv_rcp_f32 v3, v2\n\tv_mov_b32 v4, v3\n";
    for resolves_edits in [true, false] {
        let mut editor = Editor::start(&["--mcpu=gfx942".into()], resolves_edits);
        assert_eq!(lines(&editor.open(A, text)), [1, 2, 4]);
        assert_eq!(editor.actions(A, 0).len(), 0);
        let action = editor.actions(A, 2).remove(0);
        assert_eq!((&action["title"], action["edit"].is_null()), (&json!("Insert s_nop 0"), resolves_edits));
        let (inserted, left) = editor.apply(A, &action);
        assert_eq!((&*inserted, lines(&left)), ("l:\ts_nop 0\n  \tv_mul_f32 v2, v0, v0\n", vec![1, 5]));
        assert!(editor.ask("codeAction/resolve", action).unwrap_err().contains("has changed"));
        let all = editor.actions(A, 1).pop().unwrap();
        assert_eq!(lines(&editor.apply(A, &all).1), [0; 0]);
    }
}

#[test]
fn no_quick_fix_breaks_a_branch_that_is_written_as_a_number() {
    let mut editor = editor("gfx942");
    editor.open(A, "s_cbranch_scc0 2\nv_rcp_f32 v0, v1\nv_mul_f32 v2, v0, v0\ns_endpgm\n");
    let action = editor.actions(A, 2).remove(0);
    assert!(editor.ask("codeAction/resolve", action).unwrap_err().contains("written as a number"));
}

#[test]
fn a_mistake_in_a_macro_shows_once_in_its_body_and_at_each_call() {
    let text = ".macro m r\nv_mov_b32 v[\\r], 0\n.endm\nm 1\nm 300\nm 300\n";
    let mut editor = editor("gfx942");
    assert_eq!(lines(&editor.open(A, text)), [1, 4, 5]);
    assert_eq!(editor.actions(A, 1).len(), 0);
}

#[test]
fn hover_gives_the_value_at_that_line_and_the_encoding() {
    let mut editor = editor("gfx942");
    editor.open(A, ".set n, 4\nv_mov_b32 v[n], 0\n.set n, n * 8\nv_mov_b32 v[n], 0\n");
    assert!(editor.hover(A, 1, 12).contains("n = 4\n"));
    assert!(editor.hover(A, 3, 12).contains("n = 32 (0x20)\n"));
    let page = editor.hover(A, 3, 2);
    assert!(page.contains("7E400280: v_mov_b32_e32 v32, 0") && page.contains("v_mov_b32_dpp"), "{page}");
    assert_eq!(editor.at("hover", A, 3, 16), Value::Null);
}

#[test]
fn completion_follows_the_processor_and_the_instruction() {
    let text = ".set wide, 1\n.macro s_load_all\n.endm\nl: s_load_\nbuffer_load_b32 v0, off, s[0:3], 0 \n.amdhsa_wavef\n\
                global_load_b32 v0, v[0:1], off th:\ns_waitcnt vm\ns_nop w ; s_\n";
    let has = |found: &[String], word: &str| found.iter().any(|each| each == word);
    for (processor, is_new) in [("gfx1201", true), ("gfx803", false)] {
        let mut editor = editor(processor);
        editor.open(A, text);
        let found = editor.completions(A, 3, 10);
        assert_eq!(["s_load_b32", "s_load_dword", "s_load_all"].map(|word| has(&found, word)), [is_new, !is_new, true]);
        assert_eq!(has(&editor.completions(A, 5, 13), ".amdhsa_wavefront_size32"), is_new);
        assert_eq!(has(&editor.completions(A, 6, 35), "TH_LOAD_NT"), is_new);
        let found = editor.completions(A, 4, 35);
        assert_eq!(["scope", "glc", "wide"].map(|word| has(&found, word)), [is_new, false, true]);
        assert_eq!(editor.completions(A, 7, 12), ["vmcnt"]);
        assert_eq!((editor.completions(A, 8, 7), editor.completions(A, 8, 12)), (vec!["wide".into()], vec![]));
    }
}

#[test]
#[cfg(unix)]
fn an_included_file_is_read_as_part_of_its_includer_and_before_it_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    let (main, shared) =
        (&*format!("file://{}/main.s", root.display()), &*format!("file://{}/a%20b.inc", root.display()));
    let included = "; shared\n.set lanes, 64\n.macro clear\n  v_mov_b32 v[first], 0\n.endm\nclear\n";
    std::fs::write(root.join("a b.inc"), included).unwrap();
    let mut editor = editor("gfx942");
    let text = ".set first, 2\n.include \"a b.inc\"\n1: clear\ns_movk_i32 s0, lanes\ns_cbranch_scc0 1b\ns_branch end\nend: s_endpgm\n";
    assert_eq!(lines(&editor.open(main, text)), [0; 0]);
    let places =
        [(1, 12, shared, 0, 0), (2, 4, shared, 2, 7), (3, 16, shared, 1, 5), (4, 16, main, 2, 0), (5, 10, main, 6, 0)];
    for (line, character, uri, found_line, found_character) in places {
        let found = editor.at("definition", main, line, character);
        assert_eq!((&found["uri"], &found["range"]["start"]), (&json!(uri), &position(found_line, found_character)));
    }

    editor.start_opening(shared, included);
    assert_eq!(editor.problems([main, shared]).map(|problems| problems.len()), [0, 0]);
    assert_eq!(editor.at("definition", shared, 3, 15)["uri"], main);
    editor.change(shared, &json!({ "start": position(1, 14), "end": position(1, 14) }), &json!("0000\nwrong"));
    assert_eq!(editor.problems([main, shared]).map(|problems| lines(&problems)), [vec![1, 3], vec![2]]);
    editor.tell("textDocument/didClose", json!({ "textDocument": { "uri": shared } }));
    assert_eq!(editor.problems([main, shared]).map(|problems| problems.len()), [0, 0]);
}

#[test]
fn every_position_and_any_request_gets_an_answer() {
    let mut editor = editor("gfx1100");
    let text = "é😀: v_mov_b32 v0, 1f :: é\r\n\"\n.macro \\x ::: ;\n\0 1b .\n/*";
    editor.open(A, text);
    for (line, character) in
        (0..6).chain([u32::MAX]).flat_map(|line| (0..28).chain([u32::MAX]).map(move |at| (line, at)))
    {
        for request in ["hover", "definition", "completion"] {
            editor.at(request, A, line, character);
        }
        editor.actions(A, line);
    }
    editor.change(A, &json!({ "start": position(9, 9), "end": position(0, 2) }), &json!("x"));
    assert!(
        editor.ask("textDocument/hover", json!({ "textDocument": { "uri": A } })).unwrap_err().contains("position")
    );
    assert!(editor.ask("textDocument/hover", json!(7)).unwrap_err().contains("not open"));
    assert!(editor.ask("textDocument/rename", json!({})).unwrap_err().contains("does not answer"));
}

#[test]
fn a_flood_of_problems_is_cut_short() {
    let problems = editor("gfx942").open(A, &"wrong\n".repeat(2000));
    assert_eq!(problems.len(), 501);
    assert!(problems[500]["message"].as_str().unwrap().contains("only 500"));
}
