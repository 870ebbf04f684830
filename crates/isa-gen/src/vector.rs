//! Derives the e32, e64, SDWA and DPP forms of a vector instruction, and their modifiers, from its types.

use crate::instruction::Resolved;
use crate::model::Model;
use crate::operand::Type;
use crate::recipe::Recipe;
use gfxasm_form::{Classes, Kind, ValueType};

struct Operand<'a> {
    text: &'a str,
    ty: Type<'a>,
}

impl Operand<'_> {
    fn is_mask(&self) -> bool {
        self.ty.value_type == ValueType::Mask
    }

    fn is_float(&self) -> bool {
        self.ty.value_type.is_float()
    }
}

struct Vector<'a> {
    instruction: &'a Resolved<'a>,
    model: &'a Model<'a>,
    results: Vec<Operand<'a>>,
    sources: Vec<Operand<'a>>,
}

pub fn recipes(instruction: &Resolved<'_>, model: &Model<'_>) -> Result<Vec<Recipe>, String> {
    let (results, sources) = instruction.results_and_sources();
    let parse = |text| Ok::<_, String>(Operand { text, ty: Type::parse(text)? });
    let results = results.into_iter().map(parse).collect::<Result<_, _>>()?;
    let sources = sources.into_iter().map(parse).collect::<Result<_, _>>()?;
    Vector { instruction, model, results, sources }.recipes()
}

/// The DPP forms of a recipe.
pub fn with_dpp(base: &Recipe, model: &Model<'_>) -> Result<Vec<Recipe>, String> {
    let (prefix, variant) = if base.variant == "e32" { ("", "dpp") } else { ("long_", "e64_dpp") };
    let mut recipes = Vec::new();
    for group in ["dpp16", "dpp8"] {
        let layout = format!("{prefix}{group}");
        if model.has_layout(&layout) && !(group == "dpp8" && base.has_flag("+wide_dpp")) {
            for tail in model.shapes.spell_out(&[format!("%{group}")], "")? {
                let mut layouts = vec![base.layouts[0].clone(), layout.clone()];
                layouts.extend(base.has_flag("with=mix").then(|| "mix_dpp".to_owned()));
                // Here a compare's `op_sel` has no element for its result.
                let tokens = base.tokens.iter().chain(&tail).map(|token| token.replace("@12:11,_", "@12:11")).collect();
                let shows_suffix = layouts[0] != "vopc" && !base.has_flag("+refines");
                recipes.push(Recipe { layouts, tokens, variant, shows_suffix });
            }
        }
    }
    Ok(recipes)
}

impl Vector<'_> {
    fn recipes(&self) -> Result<Vec<Recipe>, String> {
        let (shape, meets) = (self.instruction.shape, |condition| self.model.processor.meets(condition));
        let wants = |flag, default| self.instruction.flag(flag).unwrap_or(default);
        let has_literal = self.operands().any(|operand| operand.ty.kind == Kind::Literal);
        let is_restricted = |operand: &Operand<'_>| operand.ty.classes.is_some_and(|c| !c.meets(Classes::VGPR));
        let is_ordinary = !has_literal && !self.operands().any(is_restricted) && !self.sources.is_empty();
        let widest = self.operands().filter(|operand| !operand.is_mask()).map(|operand| operand.ty.count[0]).max();
        let (is_wide, is_compare) = (widest > Some(1), shape == "vopc");
        let moves_lanes = is_ordinary && (!is_wide || widest == Some(2) && meets("wide_dpp"));

        let has_short = shape != "vop3";
        let has_long = !has_short || wants("e64", !has_literal);
        let shows_suffix = wants("suffix", has_short && has_long && !self.sources.is_empty());
        let recipe = |layout: &str, variant, mut tokens: Vec<String>| {
            tokens.push("+constant_bus".to_owned());
            Recipe { layouts: vec![layout.to_owned()], tokens, variant, shows_suffix }
        };
        let for_dpp = |mut base: Recipe| {
            base.tokens.extend((wants("wide_lanes", is_wide) && meets("wide_dpp")).then(|| "+wide_dpp".to_owned()));
            with_dpp(&base, self.model)
        };
        let mut recipes = Vec::new();
        if has_short {
            let short = recipe(shape, "e32", self.short_operands(false));
            if wants("dpp", moves_lanes && (!is_compare || meets("gfx11") && !is_wide)) {
                recipes.extend(for_dpp(short.clone())?);
            }
            if self.model.has_layout("sdwa")
                && wants("sdwa", is_ordinary && !is_wide && !(self.accumulates() && meets("gfx9")))
            {
                let mut sdwa = recipe(shape, "sdwa", self.sdwa_tokens()?);
                sdwa.layouts.push("sdwa".to_owned());
                recipes.push(Recipe { shows_suffix: !is_compare || meets("gfx9"), ..sdwa });
            }
            recipes.push(short);
        }
        if has_long {
            let long = recipe("vop3", "e64", self.long_tokens()?);
            if wants("e64_dpp", wants("dpp", moves_lanes && !(is_compare && is_wide))) {
                recipes.extend(for_dpp(long.clone())?);
            }
            recipes.push(long);
        }
        Ok(recipes)
    }

    fn operands(&self) -> impl Iterator<Item = &Operand<'_>> {
        self.results.iter().chain(&self.sources)
    }

    fn accumulates(&self) -> bool {
        self.results.first().is_some_and(|result| result.text.starts_with('+'))
    }

    /// From gfx10 a `v_cmpx` writes only EXEC, and names no result.
    fn names(&self, result: &Operand<'_>) -> bool {
        result.ty.name != "exec" || self.model.processor.meets("!gfx10")
    }

    fn short_operands(&self, is_sdwa: bool) -> Vec<String> {
        let implies_carry = self.model.processor.meets("gfx10");
        let mut tokens = vec![format!("op={:x}", self.instruction.opcode)];
        tokens.extend(self.results.iter().filter(|result| self.names(result)).map(|result| match result.ty.name {
            "carry" => format!("{}carry:vcc", if implies_carry { "?" } else { "" }),
            "mask" | "exec" if is_sdwa && self.model.processor.meets("gfx9") => "sdst:mask".to_owned(),
            "mask" | "exec" => "?sdst:vcc".to_owned(),
            _ => format!("vdst:{}", result.text),
        }));
        // Without a source, nothing refuses the codes that mark SDWA and DPP. The all-zero word has no idle bits.
        if self.sources.is_empty() {
            let rest = if self.instruction.shape == "vop2" { &["src0=0", "src1=0"][..] } else { &["+refines"] };
            tokens.extend(["vdst=0"].iter().chain(rest).map(|token| (*token).to_owned()));
        }
        let mut fields = ["src0", "src1"].into_iter();
        for (index, source) in self.sources.iter().enumerate() {
            tokens.push(match source.ty.kind {
                _ if source.is_mask() && (self.results.len() == 1 || implies_carry) => {
                    "?src2:vcc.as_carry_in".to_owned()
                }
                _ if source.is_mask() => "src2:vcc.as_carry_in".to_owned(),
                Kind::Literal => format!("src{index}:{}", source.text),
                _ => format!("{}:{}.as_src{index}", fields.next().unwrap_or("src2"), source.text),
            });
        }
        tokens
    }

    fn sdwa_tokens(&self) -> Result<Vec<String>, String> {
        let is_compare = self.instruction.shape == "vopc";
        let has_result = !is_compare && !self.results.is_empty();
        let selects_result = has_result && self.instruction.flag("dst_sel") != Some(false);
        let modifiers = [
            ("clamp", has_result || is_compare && self.model.processor.meets("!gfx9")),
            ("omod", has_result && (self.results[0].is_float() || !selects_result)),
            ("dst_sel", selects_result),
            ("dst_unused", selects_result),
            ("src0_sel", !self.sources.is_empty()),
            ("src1_sel", self.sources.len() > 1),
        ];
        let mut tokens = self.short_operands(true);
        tokens.extend(has_result.then(|| "dst_sel~6".to_owned()));
        // An accumulator is read whole, so it must be written whole.
        tokens.extend((self.accumulates() && self.model.processor.meets("!gfx9")).then(|| "dst_sel=6".to_owned()));
        // A line's flags describe the long form, so these are marked as settled.
        tokens.extend(modifiers.iter().filter(|(_, wanted)| *wanted).map(|(name, _)| format!("!{name}")));
        Ok(tokens)
    }

    fn long_tokens(&self) -> Result<Vec<String>, String> {
        let shape = self.instruction.shape;
        let mut tokens = vec![format!("op={:x}", self.instruction.opcode + self.model.promotion(shape)?)];
        for result in &self.results {
            tokens.push(match result.ty.name {
                _ if !self.names(result) => "sdst~7e".to_owned(),
                "carry" => "carry:mask".to_owned(),
                "mask" | "exec" => "sdst:mask".to_owned(),
                _ => format!("vdst:{}", result.text),
            });
        }
        // The bits of `abs` hold the second result, where there is one.
        let no_abs = if self.results.len() > 1 { ".no_abs" } else { "" };
        tokens.extend(self.sources.iter().enumerate().map(|(index, source)| match source.is_mask() {
            true => format!("src{index}:mask/S.as_carry_in"),
            false => format!("src{index}:{}{no_abs}", source.text),
        }));
        tokens.extend(self.model.shapes.spell_out(&["%vop3_modifiers".to_owned()], "")?.concat());
        let float_result = self.results.first().is_some_and(Operand::is_float);
        let float_source = self.sources.first().is_some_and(Operand::is_float);
        let clamps_integers = self.model.processor.meets("gfx8");
        let is_class = shape == "vopc" && !self.sources.iter().all(Operand::is_float);
        tokens.extend((float_result || float_source && clamps_integers && !is_class).then(|| "+clamp".to_owned()));
        tokens.extend((float_result || float_source && shape == "vop1").then(|| "+omod".to_owned()));
        // Before gfx8 a second result takes the bit of `clamp` too.
        tokens.extend((self.results.len() > 1 && !clamps_integers).then(|| "-clamp".to_owned()));
        self.add_op_sel(&mut tokens);
        Ok(tokens)
    }

    /// `op_sel` has an element for each source, then one for the result.
    fn add_op_sel(&self, tokens: &mut Vec<String>) {
        let (shape, processor) = (self.instruction.shape, self.model.processor);
        let Some(token) = tokens.iter_mut().find(|token| *token == "?op_sel") else { return };
        let sources = self.sources.iter().filter(|source| !source.is_mask()).count();
        let mut bits = vec![format!("{}:11", 10 + sources.clamp(1, 3))];
        // An accumulator is the third source too. A compare's result has an element, but no bit.
        bits.extend(
            (self.accumulates() && sources == 2).then(|| if processor.meets("gfx11") { "14" } else { "13" }.to_owned()),
        );
        let has_result = self.results.first().is_some_and(|result| self.names(result));
        bits.extend(has_result.then(|| if shape == "vopc" { "_" } else { "14" }.to_owned()));
        let has_halves = self.operands().any(|operand| operand.ty.value_type.bits() == 16);
        let is_promoted = shape != "vop3" && self.instruction.flag("op_sel").is_none();
        *token = format!("?op_sel{}@{}", if is_promoted { ".with_halves" } else { "" }, bits.join(","));
        if has_halves && processor.meets(if shape == "vop3" { "gfx9" } else { "gfx11" }) {
            tokens.push("+op_sel".to_owned());
        }
    }
}
