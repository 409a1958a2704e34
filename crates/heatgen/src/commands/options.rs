//! Options that several commands share.

use heatgen_analyze::Limits;
use heatgen_project::StackLayout;

// What a stack is to run: a profile, or any template.
#[derive(clap::Args)]
pub(super) struct SourceArgs {
    #[command(flatten)]
    pub(super) profile: ProfileArg,
    #[command(flatten)]
    pub(super) layout: LayoutArg,
    /// Any top template, in place of a profile
    #[arg(
        long,
        short,
        value_name = "TOP",
        group = "which",
        requires = "stack",
        conflicts_with = "bundle"
    )]
    pub(super) template: Option<String>,
    /// An env file of that template; later ones win
    #[arg(long, short, value_name = "ENV", requires = "template", conflicts_with_all = ["name", "profile"])]
    pub(super) environment: Vec<String>,
}

// One profile, named either way.
#[derive(clap::Args)]
#[group(id = "which", required = true, multiple = false)]
pub(super) struct ProfileArg {
    /// A profile's name, such as mstr3-wrkr3-cmp2; `heatgen list` shows those with a file
    #[arg(value_name = "PROFILE")]
    name: Option<String>,
    /// The same, as an option
    #[arg(long, short, value_name = "NAME")]
    profile: Option<String>,
}

impl ProfileArg {
    pub(super) fn named(name: String) -> Self {
        Self { name: Some(name), profile: None }
    }

    pub(super) fn name(&self) -> &str {
        self.name.as_deref().or(self.profile.as_deref()).unwrap_or_default()
    }
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct LayoutArg {
    /// As one flat stack, which holds more servers; a running stack cannot change its form
    #[arg(long)]
    bundle: bool,
}

impl From<LayoutArg> for StackLayout {
    fn from(arg: LayoutArg) -> Self {
        if arg.bundle { Self::Bundled } else { Self::Nested }
    }
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(super) enum TextOrJson {
    #[default]
    Text,
    Json,
}

// For a cloud that has raised the limits of Heat or Nova.
#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Limits of the cloud")]
pub(super) struct LimitArgs {
    /// Heat's max_resources_per_stack
    #[arg(long, value_name = "N", default_value_t = Limits::default().resources)]
    max_resources: usize,
    /// Heat's max_nested_stack_depth
    #[arg(long, value_name = "N", default_value_t = Limits::default().depth)]
    max_depth: usize,
    /// Heat's max_template_size
    #[arg(long, value_name = "BYTES", default_value_t = Limits::default().template_size)]
    max_template_size: usize,
    /// Heat's max_json_body_size
    #[arg(long, value_name = "BYTES", default_value_t = Limits::default().request_size)]
    max_request_size: usize,
    /// What Nova takes as user data, after base64
    #[arg(long, value_name = "BYTES", default_value_t = Limits::default().user_data)]
    max_user_data: usize,
    /// Nova's quota of metadata items for one server
    #[arg(long, value_name = "N", default_value_t = Limits::default().metadata_items)]
    max_metadata_items: usize,
}

impl From<LimitArgs> for Limits {
    fn from(args: LimitArgs) -> Self {
        Self {
            resources: args.max_resources,
            depth: args.max_depth,
            template_size: args.max_template_size,
            request_size: args.max_request_size,
            user_data: args.max_user_data,
            metadata_items: args.max_metadata_items,
        }
    }
}
