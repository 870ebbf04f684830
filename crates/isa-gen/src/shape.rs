//! Shapes and groups: the lists of operands, modifiers and fixed fields that instructions share.

use crate::processors::Processor;
use crate::source::{Line, expand_braces};
use std::collections::HashMap;

/// The `shape` and `group` lines that hold for one processor. Lines with one name are alternatives.
/// Each line's tokens end in `#` and its place, so that a failed proof can name it.
pub struct Shapes<'a> {
    alternatives: HashMap<(&'a str, String), Vec<Vec<String>>>,
}

impl<'a> Shapes<'a> {
    pub fn new(lines: &[&'a Line], processor: &Processor) -> Self {
        let mut alternatives: HashMap<_, Vec<_>> = HashMap::new();
        for line in lines.iter().filter(|line| processor.meets(&line.words[2])) {
            let mut tokens: Vec<String> = line.words[3..].iter().flat_map(|word| expand_braces(word)).collect();
            tokens.push(format!("#{}", line.place));
            for name in expand_braces(&line.words[1]) {
                alternatives.entry((&line.words[0][..], name)).or_default().push(tokens.clone());
            }
        }
        Self { alternatives }
    }

    /// The token lists of a shape, with its groups spelled out and `$1` replaced by the first type.
    pub fn expand(&self, shape: &str, types: &[String]) -> Result<Vec<Vec<String>>, String> {
        let types: Vec<&String> = types.iter().filter(|word| *word != "<-").collect();
        let fill = |token: String| match token.split_once('$') {
            Some((field, rest)) => {
                let ty = types.get(usize::from(rest.bytes().next()?.checked_sub(b'1')?)).filter(|ty| **ty != "-")?;
                Some(format!("{field}{ty}{}", &rest[1..]))
            }
            None => Some(token),
        };
        let alternatives = self.alternatives.get(&("shape", shape.to_owned())).ok_or(format!("no shape '{shape}'"))?;
        let mut lists = Vec::new();
        for tokens in alternatives {
            let spelled = self.spell_out(tokens, layout_of(shape))?;
            lists.extend(spelled.into_iter().map(|tokens| tokens.into_iter().filter_map(fill).collect()));
        }
        Ok(lists)
    }

    /// Replaces each `%group`, which gives one list for each choice of alternatives.
    pub fn spell_out(&self, tokens: &[String], layout: &str) -> Result<Vec<Vec<String>>, String> {
        let Some(at) = tokens.iter().position(|token| token.starts_with('%')) else { return Ok(vec![tokens.to_vec()]) };
        let name = &tokens[at][1..];
        let find = |name: String| self.alternatives.get(&("group", name));
        let group = find(format!("{layout}.{name}")).or_else(|| find(name.to_owned()));
        let mut lists = Vec::new();
        for alternative in group.ok_or(format!("no group '{name}'"))? {
            lists.extend(self.spell_out(&[&tokens[..at], alternative, &tokens[at + 1..]].concat(), layout)?);
        }
        Ok(lists)
    }
}

/// `ds` for `ds.two`.
pub fn layout_of(shape: &str) -> &str {
    shape.split('.').next().unwrap_or_default()
}
