//! The modules in `fragments/boot/`, as they travel to a node.

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};

use super::need::Need;
use super::place_and_name;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/fragments/boot");

pub(super) const OPENING: &str = "opening.sh";
pub(super) const PROGRAMS: &str = "python";

/// Above this line a module only defines functions, so a service can load that part again.
const FIRST_BOOT: &str = "# At first boot:";
/// Says which nodes need a module that has no guard, or one that is wider than its need.
const NEEDED_IF: &str = "# Needed if: ";

/// The modules whose functions came with format 2. No project of format 1 can call them.
const OF_FORMAT_2: &[&str] = &[
    "one_first_node",
    "equal_managers",
    "signal_deployment",
    "closed_node",
    "virtual_ip",
    "serving_manager",
    "signal_login",
    "trust_store",
    "http_proxy",
    "kubeadm_runtime",
    "kubeadm_node",
    "routed_pods",
    "kubeadm_init",
    "kubeadm_join",
    "kubeadm_manager",
    "apply_manifests",
    "mke_taints",
];
/// The modules that came after format 2.
const LATER_MODULES: &[&str] = &["founding", "members", "network_policies", "founded"];

pub(super) static MODULES: LazyLock<Vec<Module>> =
    LazyLock::new(|| FILES.files().filter_map(Module::read).collect());

pub(super) struct Module {
    pub(super) order: u8,
    pub(super) name: String,
    pub(super) need: Need,
    /// What follows `# Needed if:`. Unlike a guard, it has no effect on the node.
    pub(super) stated_need: Option<&'static str>,
    /// Shell that saves the module on the node, loads it, and adds its steps.
    pub(super) text: String,
    pub(super) functions: Vec<&'static str>,
}

impl Module {
    fn read(file: &'static include_dir::File<'static>) -> Option<Self> {
        let (file, source) = (file.path().to_str()?, file.contents_utf8()?);
        let (order, name) = place_and_name(file)?;
        let (definitions, first_boot) = source.split_once(FIRST_BOOT).unwrap_or((source, ""));
        let stated_need = stated_need(source);
        let guard = stated_need.or_else(|| {
            first_boot.lines().find_map(|line| line.strip_prefix("if ")?.split("; then").next())
        });
        let need = guard.map_or(Need::ALWAYS, |guard| {
            Need::of_guard(guard).expect("a built-in guard has a known form")
        });
        let text =
            programs_named_in(source) + &kept(file, definitions) + &compact(file, first_boot);
        let functions = definitions.lines().filter_map(|line| Some(line.split_once("() ")?.0));
        let functions = functions.filter(|name| !name.contains(' ')).collect();
        Some(Self { order, name, need, stated_need, text, functions })
    }

    pub(super) fn is_of_format_1(&self) -> bool {
        !OF_FORMAT_2.contains(&self.name.as_str()) && !self.is_later()
    }

    pub(super) fn is_later(&self) -> bool {
        LATER_MODULES.contains(&self.name.as_str())
    }
}

pub(super) fn stated_need(script: &str) -> Option<&str> {
    script.lines().find_map(|line| line.strip_prefix(NEEDED_IF))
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
    let programs = FILES.get_dir(PROGRAMS).into_iter().flat_map(Dir::files);
    let programs =
        programs.filter_map(|it| Some((it.path().file_name()?.to_str()?, it.contents_utf8()?)));
    let mentions = Vec::from_iter(script.split("/opt/heatgen/").skip(1));
    let named = programs.filter(|(file, _)| mentions.iter().any(|it| it.starts_with(file)));
    named.map(|(file, text)| kept(file, text)).collect()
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
