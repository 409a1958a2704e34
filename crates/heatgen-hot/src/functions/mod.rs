//! The functions whose result depends on their arguments alone.

mod collections;
mod repeat;
mod replace;
mod strings;
mod url;
mod yaql;

use heatgen_yaml::Diagnostic;

use crate::{Fault, Function, Kind, Map, Origin, Shape, Value, Version, suggestion};

pub use replace::{Segment, segments};
pub use yaql::is_volatile_yaql;

/// The most that one value may weigh. Heat accepts a sixteenth of this for a whole request.
pub(crate) const MAX_SIZE: usize = 16 << 20;

/// Why a call has no known result.
pub(crate) enum Stop {
    /// It needs something that only the cloud knows.
    Unknown,
    TooLarge,
    Fault(Diagnostic),
}

pub(crate) type Outcome<T = Kind> = Result<T, Stop>;

/// A call with its arguments resolved.
pub(crate) struct Call<'a> {
    pub(crate) function: Function,
    pub(crate) version: Version,
    pub(crate) arguments: &'a Value,
}

impl<'a> Call<'a> {
    pub(crate) fn apply(&self) -> Outcome {
        use Function as F;
        match self.function {
            F::ListJoin | F::FnJoin => strings::join(self),
            F::StrSplit | F::FnSplit => strings::split(self),
            F::Digest => strings::digest(self),
            F::FnBase64 => self.expect(self.arguments, &[Shape::Text]).map(|t| t.kind().clone()),
            F::StrReplace | F::StrReplaceStrict | F::StrReplaceVstrict | F::FnReplace => {
                replace::replace(self)
            }
            F::Repeat => repeat::repeat(self),
            F::MakeUrl => url::make_url(self),
            F::Yaql => yaql::apply(self),
            F::MapMerge => collections::merge(self),
            F::MapReplace => collections::map_replace(self),
            F::ListConcat | F::ListConcatUnique => collections::concat(self),
            F::Filter => collections::filter(self),
            F::Contains => collections::contains(self),
            F::FnSelect => collections::select(self),
            F::FnMemberListToMap => collections::member_list(self),
            F::Equals => {
                let [left, right] = self.exactly()?;
                left.same(right).map(Kind::Bool).ok_or(Stop::Unknown)
            }
            _ => Err(Stop::Unknown),
        }
    }

    /// A fault that `culprit` causes. The complaint follows the function's name.
    pub(crate) fn refuse(&self, culprit: &Value, complaint: impl AsRef<str>) -> Stop {
        Stop::Fault(self.complain(culprit, complaint.as_ref()).help(self.function.usage()))
    }

    fn complain(&self, culprit: &Value, complaint: &str) -> Diagnostic {
        let title = format!("`{}` {complaint}", self.function);
        culprit.blame(Fault::FunctionArguments.titled(title), "")
    }

    /// The value, if it can have one of the shapes. It may still be unknown.
    pub(crate) fn expect<'v>(&self, value: &'v Value, shapes: &[Shape]) -> Outcome<&'v Value> {
        if !value.is_null() && value.shape().may_be(shapes) {
            return Ok(value);
        }
        let wanted = shapes.iter().map(Shape::to_string).collect::<Vec<_>>().join(" or ");
        let found = if value.is_null() { "null".to_owned() } else { value.shape().to_string() };
        Err(self.refuse(value, format!("needs {wanted} here, not {found}")))
    }

    pub(crate) fn text<'v>(&self, value: &'v Value) -> Outcome<&'v str> {
        self.expect(value, &[Shape::Text])?.as_text().ok_or(Stop::Unknown)
    }

    pub(crate) fn list<'v>(&self, value: &'v Value) -> Outcome<&'v [Value]> {
        self.expect(value, &[Shape::LIST])?.as_list().ok_or(Stop::Unknown)
    }

    fn map<'v>(&self, value: &'v Value) -> Outcome<&'v Map> {
        self.expect(value, &[Shape::MAP])?.as_map().ok_or(Stop::Unknown)
    }

    /// The arguments, as a list of `N`.
    fn exactly<const N: usize>(&self) -> Outcome<&'a [Value; N]> {
        let items = self.list(self.arguments)?;
        let complaint = || format!("takes {N} arguments, not {}", items.len());
        items.try_into().map_err(|_| self.refuse(self.arguments, complaint()))
    }

    /// A named argument that must be there.
    fn required(&self, name: &str) -> Outcome<&'a Value> {
        let found = self.map(self.arguments)?.get(name);
        found.ok_or_else(|| self.refuse(self.arguments, format!("needs `{name}`")))
    }

    fn only_keys(&self, map: &Map, allowed: &[&str]) -> Outcome<()> {
        let Some(key) = map.keys().find(|key| !allowed.contains(key)) else { return Ok(()) };
        let title = format!("`{}` takes no `{key}`", self.function);
        let fault = Fault::FunctionArguments.titled(title);
        let fault = map.key_span(key).into_iter().fold(fault, |fault, span| fault.at(span, ""));
        Err(Stop::Fault(fault.help(suggestion(key, allowed.iter().copied()))))
    }

    /// A part of the result that the call itself makes.
    fn made(&self, kind: impl Into<Kind>) -> Value {
        self.arguments.with_kind(kind)
    }
}

impl Value {
    /// The function and the arguments that put just this text together, if it was.
    pub fn recipe(&self) -> Option<(Function, &Self)> {
        let Origin::Call { function, arguments, .. } = self.trail().last()?.origin() else {
            return None;
        };
        let call = Call { function: *function, version: Version::Wallaby, arguments };
        let is_same = |made| matches!(made, Kind::Text(text) if self.as_text() == Some(&text));
        (function.spells() && call.apply().is_ok_and(is_same)).then_some((*function, arguments))
    }
}

/// Like collecting into a `Result`, but a fault in a later item beats an unknown in an earlier one.
fn all<T>(outcomes: impl IntoIterator<Item = Outcome<T>>) -> Outcome<Vec<T>> {
    let (mut known, mut complete) = (Vec::new(), true);
    for outcome in outcomes {
        match outcome {
            Ok(item) => known.push(item),
            Err(Stop::Unknown) => complete = false,
            Err(stop) => return Err(stop),
        }
    }
    if complete { Ok(known) } else { Err(Stop::Unknown) }
}

fn within_size(size: usize) -> Outcome<()> {
    if size > MAX_SIZE { Err(Stop::TooLarge) } else { Ok(()) }
}
