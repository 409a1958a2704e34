//! `heatgen diff` against what real updates did. The lab's `test_recorded_updates.py` records those.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;
use serde_json::Value;

use crate::support::{Sandbox, repository};

const CLOUD_TYPES: [&str; 3] = ["OS::Nova::", "OS::Neutron::", "OS::Cinder::"];

/// The action on each resource, by path.
type Actions = BTreeMap<String, String>;
type Counts = BTreeMap<String, usize>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Step {
    name: String,
    write: BTreeMap<String, String>,
    replace: Vec<[String; 3]>,
    profile: Option<String>,
    set: BTreeMap<String, String>,
    respelt: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Observed {
    error: Option<String>,
    /// These five give the type of each path.
    created: BTreeMap<String, String>,
    deleted: BTreeMap<String, String>,
    replaced: BTreeMap<String, String>,
    updated: BTreeMap<String, String>,
    /// Heat still lists these, and the cloud no longer has them.
    vanished: BTreeMap<String, String>,
    nova_actions: BTreeMap<String, Vec<String>>,
    dry_run: DryRun,
}

#[derive(Default, Deserialize)]
struct DryRun {
    /// `None` if the dry run itself failed.
    destroyed: Option<Counts>,
}

fn read<T: serde::de::DeserializeOwned>(name: &str) -> BTreeMap<String, T> {
    let path = repository("crates/heatgen/tests/updates").join(name);
    serde_yaml::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

impl Observed {
    fn actions(&self) -> Actions {
        let lists = [
            ("create", &self.created),
            ("delete", &self.deleted),
            ("replace", &self.replaced),
            ("update", &self.updated),
            ("replace, vanish", &self.vanished),
        ];
        let named = lists.into_iter().flat_map(|(verb, all)| all.keys().map(move |it| (it, verb)));
        let action = |(path, verb): (&String, &str)| {
            let did = |what: &str| {
                self.nova_actions.get(path).is_some_and(|it| it.contains(&what.into()))
            };
            let verb = if did("rebuild") { "rebuild" } else { verb };
            (path.clone(), format!("{verb}{}", if did("resize") { ", resize" } else { "" }))
        };
        named.map(action).collect()
    }

    /// Whether Heat's dry run counted the cloud's resources that were replaced or deleted.
    fn dry_run_is_right(&self) -> bool {
        let mut lost = Counts::new();
        for type_name in
            [&self.deleted, &self.replaced, &self.vanished].into_iter().flat_map(BTreeMap::values)
        {
            if CLOUD_TYPES.iter().any(|prefix| type_name.starts_with(prefix)) {
                *lost.entry(type_name.clone()).or_default() += 1;
            }
        }
        match self.error.as_deref() {
            None => self.dry_run.destroyed == Some(lost),
            Some(error) => error.starts_with("Heat refused") && self.dry_run.destroyed.is_none(),
        }
    }
}

fn predicted_actions(report: &Value, observed: &Observed) -> Actions {
    let mut actions = Actions::new();
    for change in report["changes"].as_array().unwrap() {
        let [path, type_name, action] =
            ["path", "type", "action"].map(|it| change[it].as_str().unwrap());
        assert_eq!(change["doubt"], Value::Null, "{path}");
        assert_ne!(change["cause"], "", "{path}");
        if type_name == "OS::Heat::ResourceGroup" || !type_name.starts_with("OS::") {
            continue;
        }
        // Heat updates its record of a deferred change, and Nova hears only of volumes.
        let mut heard = observed.nova_actions.get(path).into_iter().flatten();
        let is_unheard = action == "deferred" && heard.all(|it| it.ends_with("_volume"));
        // A wait condition has no physical id by which a replacement would show.
        let is_unseen = action == "replace" && type_name == "OS::Heat::WaitCondition";
        let signs = [("the resize", ", resize"), ("deletes the new key pair", ", vanish")];
        let noted = signs.iter().filter(|(sign, _)| change["notes"].to_string().contains(sign));
        let verb = if is_unheard || is_unseen { "update" } else { action };
        actions.insert(path.into(), noted.fold(verb.to_owned(), |all, (_, effect)| all + effect));
    }
    actions
}

/// Whether the update is said to fail: `None` if it only may.
fn predicted_failure(report: &Value) -> Option<bool> {
    let summary = report["summary"].as_str().unwrap();
    (!summary.ends_with("may fail.")).then(|| summary.ends_with("The update fails."))
}

/// Makes the edits of one series, and returns the prediction for each but the first.
fn predictions(steps: &[Step]) -> Vec<Value> {
    let sandbox = Sandbox::new();
    let (mut files, mut set, mut profile) = (BTreeMap::new(), BTreeMap::new(), None);
    let mut env_files = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        files.extend(step.write.clone());
        for [path, old, new] in &step.replace {
            files.insert(path.clone(), files[path].replace(old, new));
        }
        files.iter().for_each(|(path, text)| sandbox.write(&format!("{index}/{path}"), text));
        set.extend(&step.set);
        profile = step.profile.as_ref().or(profile);
        let Some(profile) = profile else {
            env_files.push(format!("{index}/env/lab.yaml"));
            continue;
        };
        fs::create_dir_all(sandbox.path(&index.to_string())).unwrap();
        let mut args = vec![format!("-C{index}"), "render".into(), format!("--profile={profile}")];
        args.extend(set.iter().map(|(key, value)| format!("--set={key}={value}")));
        sandbox.run_args(&Vec::from_iter(args.iter().map(String::as_str))).succeeds();
        env_files.push(format!("{index}/heat-templates/env/{profile}.yaml"));
    }
    let predict = |pair: &[String]| {
        let run = sandbox.run_args(&["diff", &pair[0], &pair[1], "--format", "json"]).succeeds();
        serde_json::from_str(&run.stdout).unwrap()
    };
    env_files.windows(2).map(predict).collect()
}

#[test]
fn every_prediction_is_what_the_lab_did() {
    let observed = read::<BTreeMap<String, Observed>>("observed.json");
    let (mut updates, mut dry_runs, mut wrong) = (0, 0, Vec::new());
    for (series, steps) in read::<Vec<Step>>("edits.yaml") {
        for (step, report) in steps[1..].iter().zip(predictions(&steps)) {
            let name = format!("{series}: {}", step.name);
            let Some(seen) = observed.get(&series).and_then(|all| all.get(&step.name)) else {
                let case = format!("'test_recorded_updates.py::test_recorded_updates[{series}]'");
                let command = format!("cargo xtask lab test {case} -m '' --record");
                wrong.push(format!("{name}: not observed; run `{command}`"));
                continue;
            };
            let (said, mut done) = (predicted_actions(&report, seen), seen.actions());
            done.retain(|_, action| !step.respelt || action != "update");
            if predicted_failure(&report) != Some(seen.error.is_some()) {
                wrong.push(format!("{name}: said {}, and saw {:?}", report["summary"], seen.error));
            } else if seen.error.is_none() && said != done {
                wrong.push(format!("{name}: said {said:#?}, and saw {done:#?}"));
            }
            updates += 1;
            dry_runs += usize::from(seen.dry_run_is_right());
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));

    let score = format!("| Right | {updates} of {updates} | {dry_runs} of {updates} |");
    println!("{score}");
    let page = fs::read_to_string(repository("docs/diff.md")).unwrap();
    assert!(page.contains(&score), "docs/diff.md must give the score: {score}");
}
