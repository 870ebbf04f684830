//! Pairs the `vopd` instructions into dual-issue forms.

use crate::instruction::Resolved;
use crate::model::Model;
use crate::recipe::Recipe;

/// The recipes that issue `x` with `y`.
pub fn recipes(x: &Resolved<'_>, y: &Resolved<'_>, model: &Model<'_>) -> Vec<Recipe> {
    let allows = |layout: &&str| {
        let stands_as = |half: &Resolved<'_>, side: &str| half.flag(&format!("{layout}_{side}")) != Some(false);
        model.has_layout(layout) && stands_as(x, "x") && stands_as(y, "y")
    };
    let recipe = |layout: &'static str| {
        let mut tokens = [half(x, layout, ""), half(y, layout, "y")].concat();
        tokens.extend(["+constant_bus", "+wave32"].map(str::to_owned));
        tokens.extend((layout == "vopd3").then(|| "+vopd3".to_owned()));
        tokens.extend((layout == "vopd" && x.flag("long_first") == Some(true)).then(|| "+fallback".to_owned()));
        tokens.extend((y.flag("bitop3") == Some(true)).then(|| "bitop3".to_owned()));
        Recipe { layouts: vec![layout.to_owned()], tokens, variant: layout, shows_suffix: false }
    };
    ["vopd", "vopd3"].into_iter().filter(allows).map(recipe).collect()
}

fn half(instruction: &Resolved<'_>, layout: &str, side: &str) -> Vec<String> {
    let (results, sources) = instruction.results_and_sources();
    let mut tokens = vec![format!("{side}op={:x}", instruction.opcode)];
    tokens.extend(results.iter().map(|result| format!("{side}vdst:{result}")));
    let mut field = 0;
    for (index, source) in sources.iter().enumerate() {
        let is_literal = source.starts_with("k_");
        tokens.push(match *source {
            "mask" if layout == "vopd" => "+bus_vcc".to_owned(),
            "mask" => format!("{side}src2:mask/S.as_carry_in"),
            _ => format!("{side}src{field}:{source}.as_src{index}"),
        });
        field += usize::from(!is_literal);
    }
    tokens
}
