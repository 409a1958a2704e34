//! What is said of a setting, and the macro that says it.

use heatgen_yaml::{Node, Span};
use serde_json::Value as Json;

use super::{Plain, SettingValue};
use crate::problems::Problems;
use crate::reading::{Domain, Form, Member};
use crate::vocabulary::{Purpose, RoleId};

/// Declares groups of settings. Each line is `name: Type = default, form => names and traits;`.
///
/// A group becomes a struct with a field and a key for each. A field with no default is an `Option`.
/// Only a group that the topology has may be read as a struct; by its key, a setting is an `Option`.
/// The doc comment is for operators; `{}` in it stands for the role or network.
macro_rules! settings {
    ($scope:literal, $owner:ty; $($(#[doc = $about:literal])* $group:ident in $topic:literal, $needs:tt {
        $($(#[doc = $doc:literal])+
        $field:ident: $kind:ty $(= $default:expr)?, $form:expr => $setting:expr;)*
    })*) => {
        enum Group { $($group),* }

        $($(#[doc = $about])*
        #[derive(Clone, Debug)]
        pub struct $group {
            $($(#[doc = $doc])+ pub $field: settings!(@field $kind $(, $default)?),)*
        }

        #[allow(non_camel_case_types, non_upper_case_globals, reason = "a key has its field's name")]
        const _: () = {
            enum Place { $($field),* }

            impl $group {
                $(pub const $field: super::Key<$kind, $owner> =
                    super::Key::new(super::KeyId([$scope, Group::$group as u8, Place::$field as u8]));)*

                #[allow(dead_code, reason = "some groups only steer the reader")]
                pub(crate) fn read<'v>(value: impl Fn(super::KeyId) -> Option<&'v super::SettingValue>) -> Self {
                    Self {$(
                        $field: value(Self::$field.id.key).and_then(|it| it.get::<$kind>()).cloned()
                            $(.unwrap_or_else(|| $default))?,
                    )*}
                }
            }
        };)*

        pub(crate) static DECLARED: std::sync::LazyLock<Vec<(super::KeyId, super::Setting)>> =
            std::sync::LazyLock::new(|| vec![$($({
                let form: $crate::reading::Form<$kind> = $form;
                let setting = $setting.holding(form, None $(.or(Some($default)))?);
                let setting = setting.described(concat!($($doc),+).trim(), $topic);
                ($group::$field.id.key, setting.needs(&$needs))
            }),*),*]);
    };
    (@field $kind:ty) => { Option<$kind> };
    (@field $kind:ty, $default:expr) => { $kind };
}
pub(super) use settings;

/// Which nodes' boot steps are handed a setting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    #[default]
    NoNode,
    EveryNode,
    /// Or every manager, where any may be the first.
    FirstNode,
    /// Those of [`Setting::roles`].
    NamedRoles,
    NodesOn(Purpose),
    /// Passed to every server's template for compatibility, and read by none.
    Ignored,
}

/// What must hold for a topology, or a role, to have a setting.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Requirement {
    WithKubernetes,
    WithFirstNode,
    /// Whether the topology has `api`.
    Api(bool),
    /// Whether it has `wait_for_replacements`.
    Awaited(bool),
    WithOwnKeyPair,
    /// Of a network that the stack makes.
    Made,
    WithNetwork(Purpose),
    InGroup,
    InCluster,
}

#[derive(Clone, Debug, Default)]
pub struct Setting {
    /// The dotted key in a profile. A few settings are only set through another.
    pub key: Option<String>,
    /// The parameter's name. A few settings steer the compiler instead.
    pub parameter: Option<String>,
    pub description: String,
    /// The group that it is listed under.
    pub topic: String,
    form: Form<SettingValue>,
    /// The value when no profile gives one. Without it, the value is a deploy-time input.
    pub default: Option<SettingValue>,
    /// Set if the template's own default is not `default`, so that each env file has the value.
    pub template_default: Option<Option<SettingValue>>,
    /// Whether no profile may hold it.
    pub secret: bool,
    /// Whether Heat is to refuse an update that changes it.
    pub immutable: bool,
    pub reach: Reach,
    pub roles: Vec<RoleId>,
    /// The name of the output that repeats it.
    pub output: Option<String>,
    /// Where a topology declares it.
    pub declared_at: Option<Span>,
    pub(crate) needs: Vec<Requirement>,
    /// Whether roles that give it the same name share it.
    pub(crate) shareable: bool,
}

pub(super) fn key(key: &str, parameter: &str) -> Setting {
    Setting { key: Some(key.to_owned()), ..parameter_only(parameter) }
}

/// A key that is its parameter's name too. A project's own parameter has no dot in its name, so it
/// can never be in the way of such a setting.
pub(super) fn dotted(name: &str) -> Setting {
    key(name, name)
}

/// A setting that steers the compiler, and is no parameter.
pub(super) fn key_only(name: &str) -> Setting {
    Setting { parameter: None, ..dotted(name) }
}

pub(crate) fn parameter_only(parameter: &str) -> Setting {
    Setting { parameter: Some(parameter.to_owned()), ..Setting::default() }
}

impl Setting {
    /// What messages call it.
    pub fn name(&self) -> &str {
        self.key.as_deref().or(self.parameter.as_deref()).unwrap_or_default()
    }

    /// The dotted path that sets it in a profile: its key, or else its entry in `parameters`.
    pub fn path(&self) -> String {
        self.key.clone().unwrap_or_else(|| format!("parameters.{}", self.name()))
    }

    pub fn domain(&self) -> &Domain {
        &self.form.domain
    }

    /// The value that `node` holds, or `None` with the reason reported.
    pub fn read(&self, node: &Node, problems: &mut Problems) -> Option<SettingValue> {
        self.form.read(node, problems)
    }

    pub fn default_in_template(&self) -> Option<&SettingValue> {
        self.template_default.as_ref().unwrap_or(&self.default).as_ref()
    }

    /// `value` as the parameter holds it.
    pub fn to_parameter(&self, value: &SettingValue) -> Json {
        let json = value.to_json();
        match self.domain() {
            Domain::Port | Domain::TextFlag => json.to_string().into(),
            Domain::OneOf(words) => {
                words.iter().find(|it| json == it.word).map(|it| it.parameter).into()
            }
            _ => json,
        }
    }

    /// As a key of a file, with `subject` for its role or network.
    pub(crate) fn to_member(&self, subject: &str) -> Option<Member> {
        let description = self.description.replace("{}", subject);
        Some(Member {
            default: self.default.as_ref().map(SettingValue::to_json),
            parameter: self.parameter.clone(),
            ..Member::new(self.key.as_ref()?, &description, self.domain().clone())
        })
    }

    pub(crate) fn holding<T: Plain>(self, form: Form<T>, default: Option<T>) -> Self {
        Self { form: form.map(SettingValue::new), default: default.map(SettingValue::new), ..self }
    }

    pub(crate) fn described(self, description: &str, topic: &str) -> Self {
        Self { description: description.to_owned(), topic: topic.to_owned(), ..self }
    }

    pub(crate) fn reaches(self, reach: Reach) -> Self {
        Self { reach, ..self }
    }

    pub(crate) fn set_in_env_files(self, template_default: Option<&str>) -> Self {
        let template_default = template_default.map(|it| SettingValue::new(it.to_owned()));
        Self { template_default: Some(template_default), ..self }
    }

    pub(super) fn secret(self) -> Self {
        Self { secret: true, ..self }
    }

    pub(super) fn immutable(self) -> Self {
        Self { immutable: true, ..self }
    }

    pub(super) fn shareable(self) -> Self {
        Self { shareable: true, ..self }
    }

    pub(super) fn echoed(self) -> Self {
        Self { output: self.parameter.clone(), ..self }
    }

    pub(super) fn needs(mut self, requirements: &[Requirement]) -> Self {
        self.needs.extend(requirements);
        self
    }
}
