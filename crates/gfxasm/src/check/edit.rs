//! Adds lines to source text, keeping its comments, indents and line ends.

use gfxasm_syntax::{is_blank, is_name_part};
use memchr::memmem;
use std::collections::BTreeMap;

/// A line of the text, counted from 1, and whether new lines go after it or before its instruction.
pub(super) type Gap = (u32, bool);

/// The new text, and the gap that each added line fills, by its line number there.
pub(super) fn insert(text: &[u8], additions: &BTreeMap<Gap, Vec<String>>) -> (Vec<u8>, BTreeMap<u32, Gap>) {
    let mut out = Vec::with_capacity(text.len() + 32 * additions.len());
    let mut added = BTreeMap::new();
    let body = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    out.extend(&text[..text.len() - body.len()]);
    let mut line_end: &[u8] = b"\n";
    for (whole, number) in body.split_inclusive(|&byte| byte == b'\n').zip(1..) {
        let line = whole.strip_suffix(b"\n").map_or(whole, |line| line.trim_suffix(b"\r"));
        if line.len() < whole.len() {
            line_end = &whole[line.len()..];
        }
        let [before, after] = [false, true].map(|after| additions.get(&(number, after)).map_or(&[][..], Vec::as_slice));
        if before.is_empty() && after.is_empty() {
            out.extend(whole);
            continue;
        }
        // Labels stay in front, so that branches to them run the new lines too.
        let (start, end) = (statement_start(line), statement_end(line));
        let indent: Vec<u8> = line[..start].iter().map(|&byte| if byte == b'\t' { byte } else { b' ' }).collect();
        out.extend(&line[..start]);
        for new in before {
            added.insert(number + added.len() as u32, (number, false));
            out.extend([new.as_bytes(), line_end, &indent].concat());
        }
        out.extend(&line[start..end.max(start)]);
        for new in after {
            added.insert(number + added.len() as u32 + 1, (number, true));
            out.extend([line_end, &indent, new.as_bytes()].concat());
        }
        out.extend(&whole[end.max(start)..]);
    }
    (out, added)
}

/// Where a line's own comment starts.
fn comment_start(line: &[u8]) -> usize {
    [&b";"[..], b"//"].iter().filter_map(|mark| memmem::find(line, mark)).min().unwrap_or(line.len())
}

/// Past the blanks, labels and block comments that start a line.
fn statement_start(line: &[u8]) -> usize {
    let opened = memmem::find(line, b"/*").unwrap_or(line.len()).min(comment_start(line));
    let mut at = memmem::find(&line[..opened], b"*/").map_or(0, |close| close + 2);
    loop {
        let blanks = |from: usize| from + line[from..].iter().take_while(|&&byte| is_blank(byte)).count();
        at = blanks(at);
        let rest = &line[at..];
        let name = match rest.strip_prefix(b"\"") {
            Some(quoted) => memchr::memchr(b'"', quoted).map_or(0, |close| close + 2),
            None => rest.iter().take_while(|&&byte| is_name_part(byte) || b"\\@()+".contains(&byte)).count(),
        };
        at = match memmem::find(rest, b"*/") {
            Some(close) if rest.starts_with(b"/*") => at + close + 2,
            // A listing counts an address from this label, so nothing may come between it and its `s_getpc`.
            _ if rest.starts_with(b".L_pc_") => return at,
            _ if name > 0 && line.get(blanks(at + name)) == Some(&b':') => blanks(at + name) + 1,
            _ => return at,
        };
    }
}

/// The end of a line, or the start of a block comment that stays open past it.
fn statement_end(line: &[u8]) -> usize {
    let open = memmem::rfind(line, b"/*").filter(|&open| open < comment_start(line));
    open.filter(|&open| memmem::find(&line[open + 2..], b"*/").is_none()).unwrap_or(line.len())
}

#[cfg(test)]
mod tests {
    fn insert(text: &str, gap: super::Gap) -> (String, Vec<u32>) {
        let (text, added) = super::insert(text.as_bytes(), &[(gap, vec!["new".to_owned()])].into());
        (String::from_utf8(text).unwrap(), added.into_keys().collect())
    }

    #[test]
    fn a_new_line_follows_the_labels_and_keeps_the_indent() {
        assert_eq!(insert("a\r\n\tb ; x\r\n", (2, false)), ("a\r\n\tnew\r\n\tb ; x\r\n".into(), vec![2]));
        assert_eq!(insert("l\\@: 1: b x:1", (1, false)).0, "l\\@: 1: new\n        b x:1");
        assert_eq!(insert("/*\n*/ b", (2, false)).0, "/*\n*/ new\n   b");
        assert_eq!(insert("\u{feff}b", (1, false)).0, "\u{feff}new\nb");
    }

    #[test]
    fn a_line_added_after_stays_out_of_comments() {
        assert_eq!(insert(" a ; x\n b\n", (1, true)), (" a ; x\n new\n b\n".into(), vec![2]));
        assert_eq!(insert("a /* x\n*/", (1, true)).0, "a \nnew/* x\n*/");
    }
}
