//! A project's boot step as a handlebars template.

use handlebars::{Handlebars, RenderErrorReason};
use serde_json::json;

const VALUES_FILE: &str = "/etc/heatgen/values.json";

/// Fails with a line, counted from 1, and the reason.
pub(super) fn expand(step: &str, text: &str) -> Result<String, (usize, String)> {
    if let Some(at) = first_logic(text) {
        let line = text[..at].matches('\n').count() + 1;
        return Err((line, "only a name or a note may stand in `{{ }}`".into()));
    }
    let mut handlebars = Handlebars::new();
    handlebars.set_strict_mode(true);
    handlebars.register_escape_fn(handlebars::no_escape);
    let context = json!({"step": step, "values_file": VALUES_FILE});
    handlebars.render_template(text, &context).map_err(|error| {
        let (line, reason) = match error.reason() {
            RenderErrorReason::TemplateError(error) => {
                (error.pos().map(|it| it.0), error.reason().to_string())
            }
            RenderErrorReason::MissingVariable(Some(name)) => {
                (error.line_no, format!("there is no `{name}`"))
            }
            reason => (error.line_no, reason.to_string()),
        };
        (line.unwrap_or(1), reason)
    })
}

/// Where a block, a partial or a nested call starts. Handlebars sets no bound on their depth or
/// their work, and with two fixed values they have no use.
fn first_logic(text: &str) -> Option<usize> {
    let mut from = 0;
    while let Some(start) = text[from..].find("{{").map(|at| from + at) {
        let tag = text[start + 2..].trim_start_matches('~');
        let is_escaped = text[..start].ends_with('\\') && !text[..start].ends_with(r"\\");
        let closing = if tag.starts_with("!--") { "--}}" } else { "}}" };
        let inner = if is_escaped { "" } else { tag.split(closing).next().unwrap_or(tag) };
        if !inner.starts_with('!') && inner.contains(['#', '>', '^', '*', '(', '[', '"', '\'']) {
            return Some(start);
        }
        from = text.len() - tag.len() + inner.len();
    }
    None
}
