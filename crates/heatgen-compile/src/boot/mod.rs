//! Joins the steps in `fragments/boot/` into the one script that every server runs.

mod template;

use std::collections::BTreeMap;
use std::sync::Arc;

use heatgen_model::Problems;
use heatgen_yaml::{Diagnostic, Source, Span};
use include_dir::{Dir, include_dir};

use self::template::Mistake;
use crate::header;

/// `fragments/boot/`, as `build.rs` has expanded it.
static BUILT_IN: Dir<'_> = include_dir!("$OUT_DIR/boot");

pub(crate) const SCRIPT: &str = "scripts/instance_boot.sh";
/// The places in the user data where Heat puts the script and its values.
pub(crate) const SCRIPT_MARK: &str = "@SCRIPT@";
pub(crate) const VALUES_MARK: &str = "@VALUES@";

const USER_DATA_FILE: &str = "user_data.mime";

pub(crate) struct Boot {
    pub(crate) script: String,
    /// The wrapper that carries the script and its values to cloud-init.
    pub(crate) user_data: String,
    /// The largest of the project's own steps.
    pub(crate) largest_own_step: Option<Span>,
}

/// A file named `NN-name.sh.hbs`, or `NN-name.sh` if it is no template.
struct Step {
    order: u8,
    is_template: bool,
    source: Arc<Source>,
}

impl Boot {
    /// `own` holds the project's files, by name.
    pub(crate) fn build(own: &BTreeMap<String, Arc<Source>>, problems: &mut Problems) -> Self {
        let built_in: BTreeMap<_, _> = BUILT_IN
            .files()
            .filter_map(|file| {
                let name = file.path().to_str()?;
                Some((
                    name.to_owned(),
                    Source::new(format!("(built-in) fragments/boot/{name}"), file.contents_utf8()?),
                ))
            })
            .collect();
        let mut steps = steps(&built_in, problems);
        let last = steps.values().map(|step| step.order).max().unwrap_or(u8::MAX);
        for (name, step) in self::steps(own, problems) {
            if step.order >= last && !steps.contains_key(&name) {
                problems.report(
                    about(&step.source, "would come after the steps have run")
                        .help(format!("give it a number below {last}")),
                );
            }
            if let Some(old) = steps.get(&name).filter(|old| old.order != step.order) {
                problems.report(replaced_unawares(&name, old, &step));
            }
            problems.extend(unsafe_character(&step.source));
            steps.insert(name, step);
        }
        let mut steps: Vec<_> = steps.into_iter().collect();
        steps.sort_by_key(|(_, step)| step.order);

        let mut script = format!("#!/bin/bash\n# {}\n", header::of_script());
        for (name, step) in &steps {
            let text = problems.take(step.render(name)).unwrap_or_default();
            if !text.trim().is_empty() {
                script.extend(["\n", text.trim(), "\n"]);
            }
        }
        let user_data = own.get(USER_DATA_FILE).or(built_in.get(USER_DATA_FILE));
        let user_data =
            user_data.and_then(|source| problems.take(wrapper(source))).unwrap_or_default();
        Self {
            script,
            user_data,
            largest_own_step: own.values().max_by_key(|it| it.text().len()).map(start_of),
        }
    }
}

/// The steps by name. A project's step takes the place of the built-in one of its name.
fn steps(files: &BTreeMap<String, Arc<Source>>, problems: &mut Problems) -> BTreeMap<String, Step> {
    let mut steps = BTreeMap::new();
    for (file, source) in files.iter().filter(|(file, _)| *file != USER_DATA_FILE) {
        let Some((name, step)) = Step::named(file, source) else {
            problems.report(about(source, "is not named as a boot step is").help(
                "name it like `65-backup.sh`: two digits for its place, a name, and `.sh` or `.sh.hbs`",
            ));
            continue;
        };
        if let Some(other) = steps.insert(name.clone(), step) {
            let error = about(source, &format!("is a second step named `{name}`"));
            problems.report(
                error.also(&start_of(&other.source), "the other one").help("rename or remove one"),
            );
        }
    }
    steps
}

impl Step {
    fn named(file: &str, source: &Arc<Source>) -> Option<(String, Self)> {
        let script = file.strip_suffix(".hbs").unwrap_or(file);
        let (order, name) = template::place_and_name(script)?;
        let step = Self { order, is_template: script != file, source: source.clone() };
        Some((name, step))
    }

    fn render(&self, name: &str) -> Result<String, Diagnostic> {
        let text = self.source.text_with_lf();
        if !self.is_template {
            return Ok(text);
        }
        template::expand(name, &text).map_err(|mistake| self.explain(&mistake))
    }

    fn explain(&self, Mistake { line, reason }: &Mistake) -> Diagnostic {
        let lines = self.source.text().split_inclusive('\n');
        let start: usize = lines.take(line.saturating_sub(1)).map(str::len).sum();
        let length = self.source.text()[start..].lines().next().map_or(0, str::len);
        Diagnostic::error("this boot step is not a valid template")
            .at(&Span::new(&self.source, start..start + length), reason.lines().next().unwrap_or_default())
            .help("a template knows `{{step}}` and `{{values_file}}`; parameters reach a step as values")
            .help("write a literal `{{` as `\\{{`, or drop `.hbs` from the file's name")
    }
}

/// With another number, the author may not know that the name is taken.
fn replaced_unawares(name: &str, built_in: &Step, own: &Step) -> Diagnostic {
    about(&own.source, &format!("removes the built-in `{name}` from the script"))
        .into_warning()
        .help("to add a step, give the file another name")
        .help(format!(
            "to replace the built-in one, give the file its number, {:02}",
            built_in.order
        ))
}

/// The user data declares the script as ASCII, so anything else may reach bash changed.
fn unsafe_character(source: &Arc<Source>) -> Option<Diagnostic> {
    let text = source.text();
    let is_safe = |at: usize, it: char| {
        matches!(it, ' '..='~' | '\t' | '\n') || text[at..].starts_with("\r\n")
    };
    let (at, character) = text.char_indices().find(|(at, it)| !is_safe(*at, *it))?;
    let place = Span::new(source, at..at + character.len_utf8());
    Some(
        Diagnostic::error("a boot step must be plain ASCII")
            .at(&place, format!("this is U+{:04X}", u32::from(character)))
            .help("retype it, or put the text in a parameter and read that with `value`"),
    )
}

fn wrapper(source: &Arc<Source>) -> Result<String, Diagnostic> {
    match [SCRIPT_MARK, VALUES_MARK].into_iter().find(|mark| !source.text().contains(mark)) {
        Some(mark) => Err(about(source, &format!("has no place for `{mark}`"))
            .help("put that mark on a line of its own")),
        None => Ok(source.text_with_lf()),
    }
}

fn about(source: &Arc<Source>, problem: &str) -> Diagnostic {
    Diagnostic::error(format!("this file {problem}")).at(&start_of(source), "")
}

fn start_of(source: &Arc<Source>) -> Span {
    Span::new(source, 0..0)
}
