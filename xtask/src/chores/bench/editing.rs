//! How soon `heatgen lsp` answers a keystroke, beside how long PyYAML takes to read the file.

use std::fs;
use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::time::Instant;

use anyhow::{Context, Result};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value as Json, json};
use xtask::process::{Run, progress};
use xtask::python::Venv;

use super::growth::small_templates;
use super::measure::median;
use super::peers::PACKAGES;
use super::{Bench, HEADLINE, OUT};

/// Prints the seconds that each loader takes, without the start of Python.
const LOAD_YAML: &str = "\
import sys, time, yaml
text = open(sys.argv[1]).read()
for loader in yaml.SafeLoader, yaml.CSafeLoader:
    start = time.perf_counter()
    yaml.load(text, loader)
    print(time.perf_counter() - start)";
/// In each round, this many slips are typed and taken back.
const SLIPS: usize = 10;

pub(super) fn table(bench: &Bench) -> Result<String> {
    let python = Venv::with("bench", PACKAGES)?;
    let project = bench.project(&[])?;
    bench.heatgen(&project, &["render", "--profile", HEADLINE]).read()?;
    let top = project.join(OUT).join("top.yaml");
    let text = fs::read_to_string(&top)?;
    // Only the check of the env file can tell that the parameter which it sets is gone.
    let (read, declared) = (place(&text, "get_param: ")?, place(&text, "\n  cmp_size")?);

    progress("timing edits");
    let mut editor = Editor::open(bench, &top, &text)?;
    let [mut own, mut whole, mut pure, mut native] = [const { Vec::new() }; 4];
    for _ in 0..bench.rounds {
        for _ in 0..SLIPS {
            own.extend(editor.slip(read, "/top.yaml")?);
        }
        whole.extend(editor.slip(declared, &format!("/{HEADLINE}.yaml"))?);
        let loads = python.python().args(["-c", LOAD_YAML]).arg(&top).read()?;
        for (times, line) in [&mut pure, &mut native].into_iter().zip(loads.lines()) {
            times.push(line.parse()?);
        }
    }
    editor.close()?;

    let [own, whole, pure, native] = [own, whole, pure, native].map(|it| median(it) * 1000.0);
    let row = |what: &str, ours: f64| {
        format!("| {what} | {ours:.1} ms | {:.1} | {:.1} |\n", pure / ours, native / ours)
    };
    Ok(format!(
        "| From an edit of `top.yaml`, {} kB, to | Takes | Times faster than PyYAML's {pure:.0} ms \
         | Than its C loader's {native:.0} ms |\n|---|--:|--:|--:|\n{}{}",
        text.len() / 1000,
        row("its findings", own),
        row("those of its deployment, with the wait for a pause", whole),
    ))
}

/// The edit is of a template whose fault only the survey of all open files can find, in its user.
pub(super) fn among_open_files(bench: &Bench) -> Result<String> {
    let head = "heat_template_version: wallaby\n";
    let top = format!("{head}parameters:\n  size: {{type: number, default: 1}}\n");
    let user = format!("{head}resources:\n  part: {{type: top.yaml, properties: {{size: 2}}}}\n");
    let mut table = "| Open files | From an edit to all findings |\n|--:|--:|\n".to_owned();
    for count in [60, 600] {
        progress(format_args!("timing edits among {count} open files"));
        let others = small_templates(count - 1);
        let project = bench.project(&others)?;
        fs::write(project.join("user.yaml"), &user)?;
        let mut editor = Editor::open(bench, &project.join("top.yaml"), &top)?;
        others.iter().try_for_each(|(name, text)| editor.show(&project.join(name), text))?;
        let slips = (0..bench.rounds).map(|_| editor.slip((2, 6), "/user.yaml"));
        let seconds = median(slips.collect::<Result<Vec<_>>>()?.concat());
        editor.close()?;
        table += &format!("| {count} | {:.0} ms |\n", seconds * 1000.0);
    }
    Ok(table)
}

/// The line and column after the last `mark`.
fn place(text: &str, mark: &str) -> Result<(usize, usize)> {
    let mark_start = text.rfind(mark).with_context(|| format!("top.yaml has no {mark:?}"))?;
    let before = &text[..mark_start + mark.len()];
    Ok((before.lines().count() - 1, before.lines().last().map_or(0, str::len)))
}

fn uri_of(file: &Path) -> Result<String> {
    Ok(url::Url::from_file_path(file).ok().context("no absolute path")?.to_string())
}

struct Editor {
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    uri: String,
    version: u32,
}

impl Editor {
    fn open(bench: &Bench, file: &Path, text: &str) -> Result<Self> {
        let mut command = bench.heatgen(bench.scratch.path(), &["lsp"]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = server.stdin.take().zip(server.stdout.take()).context("no pipes")?;
        let uri = uri_of(file)?;
        let mut editor = Self { server, input, output: BufReader::new(output), uri, version: 0 };
        let initialize = Request::new(1.into(), "initialize".to_owned(), json!({}));
        Message::from(initialize).write(&mut editor.input)?;
        editor.show(file, text)?;
        Ok(editor)
    }

    fn show(&mut self, file: &Path, text: &str) -> Result<()> {
        let uri = uri_of(file)?;
        let document = json!({"uri": uri, "languageId": "yaml", "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}))?;
        while self.findings()?["uri"] != uri {}
        Ok(())
    }

    /// Types a letter and deletes it. Gives the seconds until a finding in `file` comes, and goes.
    fn slip(&mut self, (line, column): (usize, usize), file: &str) -> Result<[f64; 2]> {
        let at = |column| json!({"line": line, "character": column});
        let mut edit = |end, text: &str| {
            self.version += 1;
            let change = json!({"range": {"start": at(column), "end": at(end)}, "text": text});
            let document = json!({"uri": self.uri, "version": self.version});
            let start = Instant::now();
            let params = json!({"textDocument": document, "contentChanges": [change]});
            self.notify("textDocument/didChange", params)?;
            self.wait(file, !text.is_empty()).map(|()| start.elapsed().as_secs_f64())
        };
        Ok([edit(column, "x")?, edit(column + 1, "")?])
    }

    fn notify(&mut self, method: &str, params: Json) -> Result<()> {
        Ok(Message::from(Notification::new(method.to_owned(), params)).write(&mut self.input)?)
    }

    fn findings(&mut self) -> Result<Json> {
        loop {
            let message = Message::read(&mut self.output)?.context("the server has ended")?;
            if let Message::Notification(Notification { params, .. }) = message {
                return Ok(params);
            }
        }
    }

    fn wait(&mut self, file: &str, for_findings: bool) -> Result<()> {
        loop {
            let params = self.findings()?;
            if params["uri"].as_str().is_some_and(|it| it.ends_with(file))
                && params.get("version").is_none_or(|it| *it == self.version)
                && params["diagnostics"].get(0).is_some() == for_findings
            {
                return Ok(());
            }
        }
    }

    fn close(mut self) -> Result<()> {
        drop(self.input);
        Ok(self.server.wait().map(drop)?)
    }
}
