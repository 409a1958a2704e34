//! `heatgen preflight`.

use heatgen_cloud::preflight::{Shortfall, Verdict};
use heatgen_cloud::{Session, StackName};
use heatgen_fleet::Prediction;
use heatgen_fleet::words::counted;
use heatgen_yaml::Diagnostic;
use serde_json::json;

use super::desired::Desired;
use super::options::{SourceArgs, TextOrJson};
use crate::console;
use crate::failure::{Answer, Failure};
use crate::folder::Folder;
use crate::login::Login;

/// Say all that the cloud lacks for a profile or a template: images, flavors, networks, quota and more
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  heatgen preflight prod --os-cloud mine\n  heatgen preflight -t app.yaml -e prod.yaml --stack app"
)]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// The stack to update, whose servers need no new quota [default: the profile's name]
    #[arg(long, value_name = "NAME")]
    stack: Option<StackName>,
    /// How to print what is lacking
    #[arg(long, short, value_enum, default_value_t, ignore_case = true)]
    format: TextOrJson,
    #[command(flatten)]
    login: Login,
}

impl Args {
    pub(crate) fn run(self, folder: &Folder) -> Result<Answer, Failure> {
        let mut desired = Desired::of(&self.source, folder)?;
        desired.name_stack(self.stack.as_ref())?;
        let (name, session) = (desired.goal.name.clone(), self.login.open()?);
        let running = session.stack(&name)?.map(|it| session.running(&it)).transpose()?;
        let mut prediction = desired.goal.predict(running.as_ref())?;
        console::report(&prediction.warnings);
        console::report(&Vec::from_iter(desired.lockout.take().map(Diagnostic::into_warning)));
        prediction.rehearse(true);
        let mut verdict = judge(&session, &desired, &prediction)?;
        let of_admins =
            |diagnostic| Shortfall { kind: "admins", name: "admins".into(), diagnostic };
        verdict.shortfalls.extend(desired.placeholder.take().map(of_admins));
        match self.format {
            TextOrJson::Text if tell(&verdict) == Answer::Yes => {
                console::print(format_args!("The cloud has what {name} needs.\n"))?;
            }
            TextOrJson::Text => {}
            TextOrJson::Json => console::print(as_json(&verdict))?,
        }
        Ok(verdict.shortfalls.is_empty().into())
    }
}

/// Each shortfall points at the place where the user named the thing.
pub(super) fn judge(
    session: &Session,
    desired: &Desired,
    prediction: &Prediction,
) -> Result<Verdict, Failure> {
    let mut verdict = session.preflight(&prediction.new, &prediction.diff.quota, &desired.needs)?;
    for shortfall in verdict.shortfalls.iter_mut().filter(|it| it.kind != "quota") {
        if let Some(place) = desired.places.get(&shortfall.name) {
            shortfall.diagnostic = shortfall.diagnostic.clone().at(place, "");
        }
    }
    Ok(verdict)
}

pub(super) fn tell(verdict: &Verdict) -> Answer {
    let unchecked =
        verdict.unchecked.iter().map(|it| Diagnostic::warning(format!("cannot check {it}")));
    let lacking = verdict.shortfalls.iter().map(|it| it.diagnostic.clone());
    console::report(&Vec::from_iter(unchecked.chain(lacking)));
    if !verdict.shortfalls.is_empty() {
        let count = counted(verdict.shortfalls.len(), "thing");
        console::note(format_args!("The cloud lacks {count}. Nothing was changed."));
    }
    verdict.shortfalls.is_empty().into()
}

fn as_json(verdict: &Verdict) -> String {
    let lacking = verdict.shortfalls.iter().map(|it| {
        let place = it.diagnostic.span();
        json!({
            "kind": it.kind,
            "name": it.name,
            "message": it.diagnostic.title(),
            "help": it.diagnostic.helps(),
            "file": place.map(|it| it.source().name()),
            "line": place.map(|it| it.line()),
        })
    });
    format!("{:#}\n", json!({"lacking": Vec::from_iter(lacking), "unchecked": verdict.unchecked}))
}
