//! Macros, repeats and conditionals.

use super::*;

/// What a macro with the parameters `a, b=7, c` is given.
fn arguments(call: &str) -> String {
    text(&format!(".macro m a, b=7, c | .ascii \"\\a/\\b/\\c\" | .endm | {call}"))
}

#[test]
fn commas_and_blanks_split_arguments() {
    for (call, expected) in [
        ("m 1", "1/7/"),
        ("m 1,,3", "1/7/3"),
        ("m 1 2 3", "1/2/3"),
        ("m 1 + 2 3", "1+2/3/"),
        ("m 1 -2, - 3", "1-2/-3/"),
        ("m (1, 2) v[3:4]", "(1, 2)/v[3:4]/"),
        ("m c=1 a=2", "2/7/1"),
        ("m \"a b\" \"\"", "a b//"),
        (".altmacro | m %1+2, <x, y!>>", "3/x, y>/"),
    ] {
        assert_eq!(arguments(call), expected, "{call}");
    }
}

#[test]
fn vararg_takes_the_rest() {
    assert_eq!(bytes(".macro m a:req, rest:vararg | .byte \\rest, \\a | .endm | m 1 2, 3"), [2, 3, 1]);
}

#[test]
fn counters_and_joins() {
    assert_eq!(
        text(".macro a | .endm | .macro m x | .ascii \"\\@\\+\\x\\()y \" | .endm | a | m p | m q"),
        "10py 21qy "
    );
    assert_eq!(text(".altmacro | .macro m x | .ascii \"x&y x.z\" | .endm | m p"), "py x.z");
}

#[test]
fn repeats() {
    assert_eq!(
        bytes(".rept 2 | .byte \\+ | .irp x, 5 6 | .byte \\x | .endr | .endr | .irpc c, 78 | .byte \\c | .endr"),
        [0, 5, 6, 1, 5, 6, 7, 8]
    );
}

#[test]
fn an_inner_repeat_is_the_same_in_each_round() {
    let counted =
        ".set n, 0 | .rept 3 | .rept n | .byte n | .rept 2 | .byte 7 | .endr | .endr | .set n, n+1 | .byte 9 | .endr";
    assert_eq!(bytes(counted), [9, 1, 7, 7, 9, 2, 7, 7, 2, 7, 7, 9]);
    let with_argument = ".irp x, 4 5 | .rept 2 | .byte \\x | .endr | .rept 1 | .byte 0 | .endr | .endr";
    assert_eq!(bytes(with_argument), [4, 4, 0, 5, 5, 0]);
    let in_count = ".irp x, 1 2 | .rept \\x | .byte 3 | .endr | .byte 0 | .endr";
    assert_eq!(bytes(in_count), [3, 0, 3, 3, 0]);
}

#[test]
fn macros_recurse_and_exit() {
    assert_eq!(
        bytes(".macro down n | .if \\n == 0 | .exitm | .endif | .byte \\n | down (\\n-1) | .endm | down 3 | .byte 9"),
        [3, 2, 1, 9]
    );
}

#[test]
fn macros_define_and_remove_macros() {
    assert_eq!(
        bytes(
            ".macro make n | .macro .byte x | .short \\x + \\n | .endm | .endm | make 1 | .byte 2 | .purgem .byte | .byte 4"
        ),
        [3, 0, 4]
    );
}

#[test]
fn an_argument_may_be_a_conditional() {
    assert_eq!(bytes(".macro m word | .if 0 | .byte 1 | \\word | .byte 2 | .endif | .endm | m .else"), [2]);
}

#[test]
fn every_kind_of_condition() {
    for (condition, taken) in [
        (".if 0", false),
        (".ifeq 0", true),
        (".iflt -1", true),
        (".ifge -1", false),
        (".ifdef here", true),
        (".ifdef later", false),
        (".ifndef later", true),
        (".ifb", true),
        (".ifnb \"\"", true),
        (".ifc a b , a b", true),
        (".ifnes \"a\", \"a\"", false),
        (".if 0 | .elseif . == here", true),
    ] {
        let condition = condition.replace(". == here", ". - here == 0");
        assert_eq!(
            bytes(&format!("here: | {condition} | .byte 1 | .else | .byte 0 | .endif | later:")),
            [u8::from(taken)],
            "{condition}"
        );
    }
}

#[test]
fn an_untaken_branch_may_hold_anything() {
    assert_eq!(bytes(".if 0 | \"open | .macro m | .if ) | .else x | .endif | .error | .else | .byte 1 | .endif"), [1]);
}
