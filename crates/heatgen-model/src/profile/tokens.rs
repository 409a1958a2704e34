//! Names such as `mstr3-wrkr3-cmp2`, which are a whole profile.

use heatgen_yaml::{Diagnostic, Span, nearest};
use indexmap::IndexSet;

use super::Edit;
use crate::forms::MOST_SERVERS;
use crate::problems::{Problems, mistake, repeated, unknown};
use crate::provenance::Provenance;
use crate::settings::SettingValue;
use crate::topology::{Role, Topology};

const LEFT_OUT: &str = "the name leaves its token out";

/// One `<token><count>` of a name.
pub(super) struct Part {
    token: String,
    /// `None` if there are too many digits.
    count: Option<u32>,
    span: Span,
}

/// A name cut at its hyphens. A piece that is not letters and then digits is `None`.
pub(super) struct Parts {
    parts: Vec<Option<Part>>,
    span: Span,
}

impl Parts {
    /// `span` holds `name`, so that each part can be pointed at.
    pub(super) fn of(name: &str, span: &Span) -> Self {
        let mut start = span.text().rfind(name).map(|offset| span.range().start + offset);
        let part = |piece: &str| {
            let place = start.map(|start| Span::new(span.source(), start..start + piece.len()));
            start = start.map(|start| start + piece.len() + 1);
            let token = piece.trim_end_matches(|it: char| it.is_ascii_digit());
            let is_part = (1..piece.len()).contains(&token.len())
                && token.bytes().all(|it| it.is_ascii_alphabetic());
            is_part.then(|| Part {
                token: token.to_lowercase(),
                count: piece[token.len()..].parse().ok(),
                span: place.unwrap_or_else(|| span.clone()),
            })
        };
        Self { parts: name.split('-').map(part).collect(), span: span.clone() }
    }

    /// Whether every piece has the form of a part.
    pub(super) fn is_whole(&self) -> bool {
        self.parts.iter().all(Option::is_some)
    }

    pub(super) fn has_known_token(&self, topology: &Topology) -> bool {
        self.parts.iter().flatten().any(|part| tokens(topology).any(|it| it == part.token))
    }

    /// Whether a file with this name means it as counts, perhaps with a slip of the pen.
    pub(super) fn is_meant_as_counts(&self, topology: &Topology) -> bool {
        let is_near_token = |part: &Part| {
            tokens(topology).any(|it| it == part.token)
                || (part.token.len() > 2 && nearest(&part.token, tokens(topology)).is_some())
        };
        self.is_whole()
            && self.has_known_token(topology)
            && self.parts.iter().flatten().all(is_near_token)
    }

    /// The counts that the known tokens state, whatever else the name holds.
    pub(super) fn stated(&self, topology: &Topology) -> Vec<Edit> {
        let is_stated = |edit: &Edit| edit.provenance.span().is_some();
        self.counts(topology, &mut Problems::default()).into_iter().filter(is_stated).collect()
    }

    /// The count of every role that has a token.
    pub(super) fn counts(&self, topology: &Topology, problems: &mut Problems) -> Vec<Edit> {
        let parts = self.checked(topology, problems);
        let mut edits = Vec::new();
        for role in topology.roles.iter().filter(|role| !role.single) {
            let Some(token) = &role.token else { continue };
            let singles = u32::from(single_with(token, topology).is_some());
            let (count, provenance) = match parts.iter().find(|(part, _)| part.token == *token) {
                Some((part, count)) => (count - singles, Provenance::Written(part.span.clone())),
                None => (role.count_if_unnamed, Provenance::Derived(LEFT_OUT.into())),
            };
            let (id, value) = (role.count_key().id, SettingValue::new(count));
            edits.push(Edit { id, value, provenance });
        }
        edits
    }

    /// The parts that are right, each with its count.
    fn checked(&self, topology: &Topology, problems: &mut Problems) -> Vec<(&Part, u32)> {
        let before = problems.errors();
        let mut good: Vec<(&Part, u32)> = Vec::new();
        for part in self.parts.iter().flatten() {
            if let Some((first, _)) = good.iter().find(|(other, _)| other.token == part.token) {
                problems.report(repeated(&part.token, &first.span, &part.span));
            } else if let Some(count) = problems.take(part.checked_count(topology)) {
                good.push((part, count));
            }
        }
        if let Some(token) = topology.first_node().and_then(|role| role.token.as_deref())
            && problems.errors() == before
            && !good.iter().any(|(part, _)| part.token == token)
        {
            let title = "this name does not say how many managers there are";
            problems.refuse(&self.span, title, format!("start it with `{token}1-` or `{token}3-`"));
        }
        good
    }
}

impl Part {
    fn checked_count(&self, topology: &Topology) -> Result<u32, Diagnostic> {
        let token = &self.token;
        if !tokens(topology).any(|it| it == token) {
            let mut known: Vec<_> = tokens(topology).collect();
            known.dedup();
            return Err(unknown("token", token, &self.span, known));
        }
        let has_group =
            topology.roles.iter().any(|it| !it.single && it.token.as_ref() == Some(token));
        let most = if has_group { MOST_SERVERS } else { 1 };
        let too_many = format!("`{token}` can count up to {most}");
        match (self.count.filter(|count| *count <= most), single_with(token, topology)) {
            (None, _) => Err(mistake(&self.span, too_many, "write a smaller number")),
            (Some(0), Some(single)) => Err(Diagnostic::error(format!("`{token}` cannot be 0"))
                .at(&self.span, format!("this counts `{single}`, which is always there"))
                .help(format!("write `{token}1` or more"))),
            (Some(count), _) => Ok(count),
        }
    }
}

impl Topology {
    /// The shortest name that gives each role with a token this count.
    pub fn name_for(&self, count: impl Fn(&Role) -> u32) -> String {
        let mut tokens: IndexSet<_> = tokens(self).collect();
        let roles = |token| self.roles.iter().filter(move |it| it.token.as_deref() == Some(token));
        tokens.retain(|token| roles(token).any(|it| it.single || count(it) != it.count_if_unnamed));
        let part = |token| format!("{token}{}", roles(token).map(&count).sum::<u32>());
        Vec::from_iter(tokens.into_iter().map(part)).join("-")
    }
}

fn tokens(topology: &Topology) -> impl Iterator<Item = &str> {
    topology.roles.iter().filter_map(|role| role.token.as_deref())
}

fn single_with<'a>(token: &str, topology: &'a Topology) -> Option<&'a str> {
    let role = topology.roles.iter().find(|it| it.single && it.token.as_deref() == Some(token));
    role.map(|role| role.name.as_str())
}
