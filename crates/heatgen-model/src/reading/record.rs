//! Maps with fixed keys, all of them optional.

use heatgen_yaml::{Node, Span};

use super::keys::{Keys, Visit};
use super::{Domain, Form, Member};
use crate::problems::{At, Problems, repeated};

/// Declares such a map as a struct, with its [`Form`] and its way to lie over another. There a field
/// replaces the one below, unless `=>` names a function that merges the two. After `..` may come a
/// field that takes further keys.
macro_rules! record {
    ($(#[doc = $about:literal])* $name:ident {
        $($(#[doc = $doc:literal])+
        $field:ident $(as $key:literal)?: $kind:ty = $form:expr $(=> $merge:expr)?,)*
        $(..$rest:ident: $rest_kind:ty = $slots:expr)?
    }) => {
        $(#[doc = $about])*
        #[derive(Clone, Debug, Default)]
        #[allow(unreachable_pub, reason = "few are seen outside")]
        pub struct $name {
            $($(#[doc = $doc])+ pub $field: Option<$crate::At<$kind>>,)*
            $(pub(crate) $rest: $rest_kind,)?
        }

        impl $name {
            pub(crate) fn form() -> $crate::reading::Form<Self> {
                use $crate::reading::record::{Slot, of_slots};
                let slots = [$({
                    let key = [$($key,)? stringify!($field)][0];
                    Slot::field(key, concat!($($doc),+), $form, |it: &mut Self| &mut it.$field)
                }),*];
                of_slots(slots.into_iter()$(.chain(($slots)(|it: &mut Self| &mut it.$rest)))?)
            }

            #[allow(dead_code, reason = "some records are only ever replaced whole")]
            pub(crate) fn overlay(&mut self, over: Self) {
                $(match (&mut self.$field, over.$field) {
                    $((Some(below), Some(over)) => ($merge)(&mut below.value, over.value),)?
                    (below, over) => *below = over.or(below.take()),
                })*
                $(self.$rest.overlay(over.$rest);)?
            }
        }
    };
}
pub(crate) use record;

type Fill<R> = dyn Fn(&mut R, &Node, &mut Problems) + Send + Sync;

/// A key of the record `R`, and how its value gets there.
pub(crate) struct Slot<R>(pub(crate) Member, pub(crate) Box<Fill<R>>);

impl<R: 'static> Slot<R> {
    pub(crate) fn field<T: 'static>(
        key: &str,
        description: &str,
        form: Form<T>,
        place: fn(&mut R) -> &mut Option<At<T>>,
    ) -> Self {
        let member = Member::new(key, description, form.domain.clone());
        Self(member, Box::new(move |record, node, it| *place(record) = form.read_at(node, it)))
    }
}

pub(crate) fn of_slots<R: Default + 'static>(slots: impl Iterator<Item = Slot<R>>) -> Form<R> {
    let (members, fills): (Vec<_>, Vec<_>) = slots.map(|Slot(member, fill)| (member, fill)).unzip();
    let names = Vec::from_iter(members.iter().map(|member| member.key.clone()));
    let keys = Keys::<usize>(names.iter().cloned().zip(0..).collect());
    Form::in_parts(Domain::Record(members), move |node, problems| {
        let (mut record, mut seen) = (R::default(), vec![None::<&Span>; fills.len()]);
        for visit in keys.visit(node, problems) {
            match visit {
                Visit::Known(&slot, field) => match seen[slot].replace(field.span) {
                    Some(first) => problems.report(repeated(&names[slot], first, field.span)),
                    None => fills[slot](&mut record, field.value, problems),
                },
                Visit::Unknown { parent, field } => {
                    problems.report(keys.unknown("key", &parent, &field));
                }
            }
        }
        Some(record)
    })
}
