//! A review for programs: one entry for each resource, and nothing folded.

use heatgen_analyze::diff::{Cause, Change, Diff, ValueChange};
use serde_json::{Value, json};

use super::summary::summary;
use super::{Presence, Review};

impl Review {
    pub fn to_json(&self) -> String {
        let each = |entries: &dyn Fn(&str, &Diff) -> Vec<Value>| {
            Vec::from_iter(self.stacks.iter().flat_map(|stack| entries(&stack.env, &stack.diff)))
        };
        let envs = |presence| {
            Vec::from_iter(
                self.stacks.iter().filter(|it| it.presence == presence).map(|it| &it.env),
            )
        };
        let report = json!({
            "changes": each(&|env, diff| diff.changes.iter().map(|it| change(env, it)).collect()),
            "refusals": each(&|env, diff| {
                diff.refusals.iter().map(|reason| json!({"env": env, "reason": reason})).collect()
            }),
            "parameters": each(&|env, diff| values(env, &diff.parameters)),
            "outputs": each(&|env, diff| values(env, &diff.outputs)),
            "quota": each(&|env, diff| Vec::from_iter(diff.quota.iter().map(|it| {
                json!({"env": env, "name": it.name, "old": it.old, "new": it.new, "peak": it.peak})
            }))),
            "added": envs(Presence::Added),
            "removed": envs(Presence::Removed),
            "renamed": Vec::from_iter(self.stacks.iter().filter_map(|it| {
                Some(json!({"env": it.env, "from": it.renamed_from.as_ref()?}))
            })),
            "alerts": Vec::from_iter(self.stacks.iter().flat_map(|stack| {
                stack.outlook.hazards.iter().map(|it| json!({"env": stack.env, "text": it.to_string()}))
            })),
            "steps": Vec::from_iter(self.stacks.iter().flat_map(|stack| {
                let lines = stack.outlook.rehearsal.lines().into_iter();
                lines.map(|text| json!({"env": stack.env, "text": text}))
            })),
            "summary": summary(self),
        });
        format!("{report:#}\n")
    }
}

fn change(env: &str, change: &Change) -> Value {
    let told = |cause: &Cause| cause.told_with_place(&change.path);
    let obstacle = change.obstacle.as_ref();
    json!({
        "env": env,
        "path": change.path.to_string(),
        "type": change.type_name,
        "action": change.action.word(),
        "cause": Vec::from_iter(change.causes.iter().map(told)).join("; "),
        "destructive": change.destructive,
        "doubt": change.doubt,
        "fails": obstacle.map(|it| json!({"reason": it.reason, "certain": it.certain})),
        "notes": change.notes,
    })
}

fn values(env: &str, changes: &[ValueChange]) -> Vec<Value> {
    let entry = |it: &ValueChange| json!({"env": env, "name": it.name, "key": it.key, "old": it.old, "new": it.new});
    changes.iter().map(entry).collect()
}
