//! Holds a cluster's expanded stack against the limits of Heat and Nova, and points at the profile
//! for the cause. Heat would refuse the stack only once it is half made.

use heatgen_analyze::{Limits, Quota, Resource, Stack, Usage};
use heatgen_compile::ProjectFragments;
use heatgen_hot::{Piece, Symbol, Value};
use heatgen_model::settings::Kubernetes;
use heatgen_model::{At, Candidate, Reach, Servers, Topology};
use heatgen_yaml::{Diagnostic, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackLayout {
    /// A stack for each role and server, as `top.yaml` has it.
    Nested,
    Bundled,
}

pub(crate) fn limits(topology: &Topology) -> Limits {
    let (raised, usual) = (&topology.limits, Limits::default());
    let or = |limit: &Option<At<u32>>, usual| limit.as_ref().map_or(usual, |it| it.value as usize);
    Limits {
        resources: or(&raised.resources, usual.resources),
        template_size: or(&raised.template_bytes, usual.template_size),
        request_size: or(&raised.request_bytes, usual.request_size),
        ..usual
    }
}

/// What the stack takes, if it fits. There is no stack if heatgen itself cannot hold it.
pub(crate) fn judge(
    cluster: &Candidate<'_>,
    stack: Option<&Stack>,
    layout: StackLayout,
    fragments: &ProjectFragments,
) -> Result<Usage, Vec<Diagnostic>> {
    let Some(stack) = stack else {
        let error = cluster.blame("this cluster is too large to expand", &[]);
        return Err(vec![error.help("use fewer servers")]);
    };
    let usage = Usage::of(stack);
    let first_of = |servers: &Servers<'_>| {
        let resource = stack.resources.get(servers.role.name.as_str())?;
        let member = if servers.role.single {
            resource
        } else {
            resource.nested.as_ref()?.resources.first()?.1
        };
        Some(&**member)
    };
    let members = Vec::from_iter(cluster.roles.iter().filter_map(|it| Some((it, first_of(it)?))));
    let errors = [
        too_many_resources(cluster, &usage, &members, layout),
        too_much_user_data(cluster, &members, fragments),
    ];
    let errors = Vec::from_iter(errors.into_iter().flatten());
    if errors.is_empty() { Ok(usage) } else { Err(errors) }
}

/// The roles that have servers, each with the resource of its first.
type Members<'a> = [(&'a Servers<'a>, &'a Resource)];

fn too_many_resources(
    cluster: &Candidate<'_>,
    usage: &Usage,
    members: &Members<'_>,
    layout: StackLayout,
) -> Option<Diagnostic> {
    let count = |usage: &Usage, layout| match layout {
        StackLayout::Nested => usage[Quota::HeatResources],
        StackLayout::Bundled => usage[Quota::HeatResources] - usage.stacks,
    };
    let (needed, most) = (count(usage, layout), limits(cluster.topology).resources as u64);
    let excess = needed.checked_sub(most).filter(|it| *it > 0)?;
    let costs =
        members.iter().map(|(servers, it)| (servers, count(&Usage::of_resource(it), layout)));
    let (largest, cost) =
        costs.max_by_key(|(servers, cost)| cost.saturating_mul(servers.count.into()))?;
    let title = format!("this cluster takes {needed} Heat resources, and Heat allows {most}");
    let label = format!("{cost} for each server in `{}`", largest.role.name);
    let error = cluster.blame(title, &[(largest.role.count_key().id, &label)]);
    let error = error.help(format!(
        "use {} fewer of these, or set `limits.resources` in heatgen.yaml if the cloud allows more",
        excess.div_ceil(cost.max(1))
    ));
    Some(match count(usage, StackLayout::Bundled) {
        bundled if bundled <= most => {
            error.help(format!("with `--bundle` it takes about {bundled}"))
        }
        _ => error,
    })
}

fn too_much_user_data(
    cluster: &Candidate<'_>,
    members: &Members<'_>,
    fragments: &ProjectFragments,
) -> Option<Diagnostic> {
    let servers = members.iter().filter_map(|(_, it)| it.nested.as_ref()).flat_map(Stack::walk);
    let texts = servers.filter_map(|it| it.property("user_data"));
    let total = texts.map(|it| likely_bytes(it, cluster.topology.waits_for_replacements)).max()?;
    let most = Limits::default().user_data / 4 * 3;
    let excess = total.checked_sub(most).filter(|it| *it > 0)?;

    let title =
        format!("a server's user data would be about {total} bytes, and Nova allows {most}");
    let handed = cluster.topology.settings.iter().filter(|(_, it)| it.reach != Reach::NoNode);
    let sizes =
        handed.filter_map(|(id, _)| Some((id, cluster.value(id)?.to_json().to_string().len())));
    let (id, bytes) = sizes.max_by_key(|(_, bytes)| *bytes)?;
    let steps = fragments.own_boot_files().map(|(_, source)| source);
    let error = match steps.max_by_key(|step| step.text().len()) {
        Some(step) if step.text().len() > bytes => Diagnostic::error(title)
            .at(&Span::new(step, 0..0), "the largest of the project's steps"),
        _ => cluster.blame(title, &[(id, &format!("the largest value, of {bytes} bytes"))]),
    };
    let way_out = match id.is(Kubernetes::manifests) {
        true => "name a manifest by its URL",
        false => "have a step download what is large, or put it in the image",
    };
    Some(error.help(format!("cut {excess} bytes: {way_out}")))
}

/// With an allowance for each value that the cloud makes.
fn likely_bytes(text: &Value, is_awaited: bool) -> usize {
    let bytes = |piece: &Piece| match piece.unknown().and_then(Value::as_symbol) {
        Some(Symbol::Attribute { path, .. }) => match path.first().and_then(Value::as_text) {
            Some("curl_cli") => 698,
            Some("signal") if is_awaited => 700,
            Some("value") => 64,
            _ => 17,
        },
        _ => piece.text().map_or(0, str::len),
    };
    text.pieces().iter().map(bytes).sum()
}
