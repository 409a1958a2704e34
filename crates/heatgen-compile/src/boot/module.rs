//! The modules in `fragments/boot/`: what each declares, and how it travels to a node.

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};

use super::need::Need;
use super::shell;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/fragments/boot");

pub(super) const OPENING: &str = "opening.sh";
pub(super) const PROGRAMS: &str = "python";

/// Above this line a module only defines functions, so a service can load that part again.
const FIRST_BOOT: &str = "# At first boot:";
/// A mark is a comment, so the script is valid wherever one stays.
pub(super) const MARK_START: &str = "#@";

pub(super) static MODULES: LazyLock<Vec<Module>> =
    LazyLock::new(|| FILES.files().filter_map(Module::read).collect());

#[derive(Debug)]
pub(crate) struct Module {
    pub(super) order: u8,
    pub(crate) name: String,
    source: &'static str,
    /// Without this, its functions cannot do their work.
    pub(super) works: Need,
    /// Which servers get it, even if no step of the project calls it.
    pub(super) need: Need,
    /// Shell that saves its functions on the node, and loads them.
    pub(super) definitions: String,
    /// The same, and then what adds its steps.
    pub(super) text: String,
}

impl Module {
    fn read(file: &'static include_dir::File<'static>) -> Option<Self> {
        let (file, source) = (file.path().to_str()?, file.contents_utf8()?);
        let (order, name) = place_and_name(file)?;
        let (functions, first_boot) = source.split_once(FIRST_BOOT).unwrap_or((source, ""));
        let definitions = programs_named_in(source) + &kept(file, functions);
        let text = definitions.clone() + &compact(file, first_boot);
        let works = Vec::from_iter(declared(source, "Works if").flat_map(Need::terms));
        let lines = declared(source, "Needed if").map(|it| [&works[..], &Need::terms(it)].concat());
        let (mut need, works) = (Need(lines.collect()), Need(vec![works]));
        if !need.may_hold() {
            need = works.clone();
        }
        Some(Self { order, name, source, works, need, definitions, text })
    }

    pub(super) fn named(name: &str) -> Option<&'static Self> {
        MODULES.iter().find(|module| module.name == name)
    }

    pub(super) fn functions(&self) -> impl Iterator<Item = &'static str> {
        shell::definitions(self.source)
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &'static str> {
        declared(self.source, "Values").flat_map(str::split_whitespace)
    }

    /// The modules whose functions it calls. A name ends in `?` if it calls them only on the servers
    /// that need that module anyway.
    pub(super) fn callees(&self) -> impl Iterator<Item = &'static str> {
        declared(self.source, "Needs").flat_map(str::split_whitespace)
    }

    pub(crate) fn mark(&self) -> String {
        format!("{MARK_START}{}@", self.name)
    }

    pub(crate) fn path(&self) -> String {
        format!("scripts/module-{}.sh", self.name.replace('_', "-"))
    }
}

/// What follows `# KEY:` on the lines that have it.
pub(super) fn declared<'a>(source: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    source.lines().filter_map(move |it| it.strip_prefix("# ")?.strip_prefix(key)?.strip_prefix(':'))
}

/// The place and the name of the step in a file called `NN-name.sh`.
pub(super) fn place_and_name(file: &str) -> Option<(u8, String)> {
    let (order, name) = file.strip_suffix(".sh")?.split_once('-')?;
    let is_word =
        !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it));
    let order = order.parse().ok().filter(|_| is_word && order.len() == 2)?;
    Some((order, name.to_lowercase().replace('-', "_")))
}

/// What the script opens with, before any module.
pub(super) fn opening() -> String {
    compact(OPENING, text_of(OPENING))
}

pub(super) fn text_of(file: &str) -> &'static str {
    original_of(file).expect("it is built in")
}

pub(super) fn original_of(file: &str) -> Option<&'static str> {
    FILES.get_file(file)?.contents_utf8()
}

/// Shell that saves each of the Python programs which `script` runs.
pub(super) fn programs_named_in(script: &str) -> String {
    let mentions = Vec::from_iter(script.split("/opt/heatgen/").skip(1));
    let programs = FILES.get_dir(PROGRAMS).filter(|_| !mentions.is_empty());
    let named = programs.into_iter().flat_map(Dir::files).filter_map(|program| {
        let file = program.path().file_name()?.to_str()?;
        mentions.iter().find(|it| it.starts_with(file))?;
        Some(kept(file, program.contents_utf8()?))
    });
    named.collect()
}

fn kept(file: &str, text: &str) -> String {
    format!("heatgen_keep {file} <<'EOF'\n{}EOF\n", compact(file, text))
}

/// Without comments, and indented by tabs. Nova takes little user data, and this saves a fifth.
fn compact(file: &str, text: &str) -> String {
    let indent = if file.ends_with(".py") { 4 } else { 2 };
    let is_prose = |line: &str| line.starts_with("# ") && !line.starts_with("# shellcheck ");
    let code = text.trim().lines().filter(|line| !is_prose(line.trim_start()));
    let mut compact = String::with_capacity(text.len());
    for line in code.skip_while(|line| line.is_empty()) {
        let words = line.trim_start();
        compact.extend(std::iter::repeat_n('\t', (line.len() - words.len()) / indent));
        compact.extend([words, "\n"]);
    }
    compact
}
