//! Findings as a SARIF 2.1.0 log.

use crate::check::{Finding, Site, rules};
use gfxasm_asm::Place;
use serde_json::{Value, json};

/// A path as a URI reference.
fn uri(path: &str) -> String {
    let part = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(part).collect()
}

fn line(place: &Place) -> Value {
    json!({ "artifactLocation": { "uri": uri(&place.file) }, "region": { "startLine": place.line } })
}

fn address(file: &str, site: &Site) -> Value {
    json!({ "artifactLocation": { "uri": uri(file) }, "address": { "absoluteAddress": site.address } })
}

pub fn result(file: &str, finding: &Finding) -> Value {
    let diagnostic = &finding.diagnostic;
    let related = |place: Value, text: &str| json!({ "physicalLocation": place, "message": { "text": text } });
    let (place, mut others): (_, Vec<Value>) = match &diagnostic.place {
        Some(place) => {
            (line(place), diagnostic.chain.iter().map(|origin| related(line(&origin.place), &origin.message)).collect())
        }
        None => (
            address(file, &finding.site),
            finding.cause.iter().map(|site| related(address(file, site), &site.instruction)).collect(),
        ),
    };
    others.iter_mut().zip(0..).for_each(|(other, id)| other["id"] = json!(id));
    let text = diagnostic.help.iter().fold(diagnostic.message.clone(), |text, help| format!("{text}; {help}"));
    let mut location = json!({ "physicalLocation": place });
    if !finding.function.is_empty() {
        location["logicalLocations"] = json!([{ "name": finding.function, "kind": "function" }]);
    }
    json!({
        "ruleId": finding.rule.id,
        "level": diagnostic.severity.name(),
        "message": { "text": text },
        "locations": [location],
        "relatedLocations": others,
    })
}

/// `complete` says that every input could be read.
pub fn log(results: Vec<Value>, complete: bool) -> Value {
    let rules: Vec<_> =
        rules().map(|rule| json!({ "id": rule.id, "shortDescription": { "text": rule.explanation } })).collect();
    json!({
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "gfxasm", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "invocations": [{ "executionSuccessful": complete }],
            "results": results,
        }],
    })
}
