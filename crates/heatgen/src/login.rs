//! The options that name a cloud, and a stack on it.

use std::collections::BTreeSet;

use heatgen_cloud::{LiveStack, RequestLog, Session, StackName};
use heatgen_hot::suggestion;
use heatgen_yaml::Diagnostic;

use crate::console;
use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct Login {
    /// The cloud's name in clouds.yaml [default: $OS_CLOUD, or else the OS_* variables]
    #[arg(long, value_name = "NAME")]
    pub(crate) os_cloud: Option<String>,
    #[command(flatten)]
    verbosity: Verbosity,
}

#[derive(clap::Args)]
pub(crate) struct Verbosity {
    /// Print each request to the cloud, without its headers or its body
    #[arg(long, short)]
    verbose: bool,
}

impl Verbosity {
    pub(crate) fn open(&self, cloud: Option<&str>) -> Result<Session, Failure> {
        let log: RequestLog = if self.verbose { |line| console::note(line) } else { |_| () };
        Ok(Session::open(cloud, log)?)
    }
}

/// The options that name a stack that exists.
#[derive(clap::Args)]
pub(crate) struct StackArgs {
    #[command(flatten)]
    stack: StackArg,
    #[command(flatten)]
    login: Login,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct StackArg {
    /// The stack's name, which is the profile's unless `deploy` was given another
    #[arg(value_name = "STACK")]
    name: Option<StackName>,
    /// The same, as an option
    #[arg(long, value_name = "NAME")]
    stack: Option<StackName>,
}

impl Login {
    pub(crate) fn open(&self) -> Result<Session, Failure> {
        self.verbosity.open(self.os_cloud.as_deref())
    }
}

impl StackArgs {
    pub(crate) fn open(&self) -> Result<(Session, LiveStack), Failure> {
        let session = self.login.open()?;
        let stack = existing(&session, self.name())?;
        Ok((session, stack))
    }

    /// With every stack of that name.
    pub(crate) fn open_all(&self) -> Result<(Session, Vec<LiveStack>), Failure> {
        let session = self.login.open()?;
        let stacks = session.stacks_named(self.name())?;
        if stacks.is_empty() { Err(missing(&session, self.name())?) } else { Ok((session, stacks)) }
    }

    fn name(&self) -> &str {
        let StackArg { name, stack } = &self.stack;
        name.as_ref().or(stack.as_ref()).map_or("", |it| it)
    }
}

pub(crate) fn existing(session: &Session, name: &str) -> Result<LiveStack, Failure> {
    session.stack(name)?.map_or_else(|| Err(missing(session, name)?), Ok)
}

fn missing(session: &Session, name: &str) -> Result<Failure, Failure> {
    let others = session.stacks(&[])?;
    let help = suggestion(name, BTreeSet::from_iter(others.iter().map(|it| it.name.as_str())));
    Ok(Diagnostic::error(format!("this project has no stack `{name}`"))
        .help(help)
        .help(format!("that is {}", session.place()))
        .into())
}
