//! Values, calls of intrinsic functions, and the handles that calls refer to.

use std::sync::Arc;

use heatgen_yaml::Tree;

/// A declared parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Param(pub(super) Arc<str>);

/// A declared condition.
#[derive(Clone, Debug)]
pub struct Condition(pub(super) Arc<str>);

/// A declared resource.
#[derive(Clone, Debug, PartialEq)]
pub struct ResourceRef(pub(super) Arc<str>);

/// Literal data with function calls anywhere in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr(pub(super) Tree);

impl Expr {
    pub const NULL: Self = Self(Tree::Null);

    pub fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        Self(Tree::list(items.into_iter().map(|item| item.into().0)))
    }

    pub fn map<K: Into<Arc<str>>, V: Into<Self>>(
        entries: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        Self(Tree::map(entries.into_iter().map(|(key, value)| (key, value.into().0))))
    }

    /// Of the entries that have a value.
    pub fn map_of_some<'a>(entries: impl IntoIterator<Item = (&'a str, Option<Self>)>) -> Self {
        Self::map(entries.into_iter().filter_map(|(key, value)| Some((key, value?))))
    }

    /// The same value, written on one line if it fits.
    pub fn inline(self) -> Self {
        Self(self.0.inline())
    }

    pub fn stack_name() -> Self {
        Self::call("get_param", "OS::stack_name")
    }

    pub fn stack_id() -> Self {
        Self::call("get_param", "OS::stack_id")
    }

    pub fn list_concat(lists: impl IntoIterator<Item = Self>) -> Self {
        Self::joined("list_concat", lists)
    }

    pub fn list_concat_unique(lists: impl IntoIterator<Item = Self>) -> Self {
        Self::joined("list_concat_unique", lists)
    }

    pub fn map_merge(maps: impl IntoIterator<Item = Self>) -> Self {
        Self::joined("map_merge", maps)
    }

    /// `template` once for each of `items`, which stands in for `placeholder`.
    pub fn repeat(placeholder: &str, items: Self, template: Self) -> Self {
        let for_each = Self::map([(placeholder, items)]).inline();
        Self::call("repeat", Self::map([("for_each", for_each), ("template", template)]))
    }

    pub fn yaql(expression: &str, data: Self) -> Self {
        Self::call("yaql", Self::map([("expression", expression.into()), ("data", data)]))
    }

    pub fn get_file(path: &str) -> Self {
        Self::call("get_file", path)
    }

    pub fn list_join(separator: &str, list: Self) -> Self {
        Self::call("list_join", Self::list([separator.into(), list]))
    }

    pub fn sha256(text: Self) -> Self {
        Self::call("digest", Self::list(["sha256".into(), text]))
    }

    /// The piece at `index` of `text`, cut at each `separator`.
    pub fn str_split(separator: &str, text: impl Into<Self>, index: u32) -> Self {
        Self::call("str_split", Self::list([separator.into(), text.into(), index.into()]))
    }

    pub fn str_replace<K: Into<Arc<str>>>(
        template: impl Into<Self>,
        params: impl IntoIterator<Item = (K, Self)>,
    ) -> Self {
        let arguments = Self::map([("template", template.into()), ("params", Self::map(params))]);
        Self::call("str_replace", arguments)
    }

    pub fn equals(left: impl Into<Self>, right: impl Into<Self>) -> Self {
        Self::call("equals", Self::list([left.into(), right.into()]))
    }

    pub fn differs(left: impl Into<Self>, right: impl Into<Self>) -> Self {
        Self::negation(Self::equals(left, right))
    }

    /// `whole` is a list, or text.
    pub fn is_among(part: impl Into<Self>, whole: impl Into<Self>) -> Self {
        Self::call("contains", Self::list([part.into(), whole.into()]))
    }

    /// The part at `keys` of the parameter that this reads. `None` if it reads no whole parameter.
    pub fn within_parameter<K: Into<Self>>(
        self,
        keys: impl IntoIterator<Item = K>,
    ) -> Option<Self> {
        let Tree::Inline(call) = self.0 else { return None };
        let Tree::Map(entries) = &*call else { return None };
        let [(function, name @ Tree::Text(_))] = entries.as_slice() else { return None };
        let path = [Self(name.clone())].into_iter().chain(keys.into_iter().map(K::into));
        (&**function == "get_param").then(|| Self::call("get_param", Self::list(path)))
    }

    pub fn negation(condition: impl Into<Self>) -> Self {
        Self::call("not", condition)
    }

    pub fn all<T: Into<Self>>(conditions: impl IntoIterator<Item = T>) -> Self {
        Self::joined("and", conditions)
    }

    pub fn any<T: Into<Self>>(conditions: impl IntoIterator<Item = T>) -> Self {
        Self::joined("or", conditions)
    }

    /// One part needs no joining, and Heat refuses an `and` or an `or` of one.
    fn joined<T: Into<Self>>(function: &str, parts: impl IntoIterator<Item = T>) -> Self {
        match <[T; 1]>::try_from(Vec::from_iter(parts)) {
            Ok([only]) => only.into(),
            Err(parts) => Self::call(function, Self::list(parts)),
        }
    }

    fn call(function: &str, arguments: impl Into<Self>) -> Self {
        Self::map([(function, arguments)]).inline()
    }
}

impl Condition {
    pub fn choose(&self, then: impl Into<Expr>, otherwise: impl Into<Expr>) -> Expr {
        Expr::call("if", Expr::list([self.into(), then.into(), otherwise.into()]))
    }
}

impl ResourceRef {
    pub fn attribute(&self, name: &str) -> Expr {
        self.attribute_at([name])
    }

    /// A value inside an attribute: `path` is the attribute's name, then keys and indexes.
    pub fn attribute_at<T: Into<Expr>>(&self, path: impl IntoIterator<Item = T>) -> Expr {
        let path = path.into_iter().map(Into::into);
        Expr::call("get_attr", Expr::list([Expr::from(self.0.clone())].into_iter().chain(path)))
    }
}

impl From<&Self> for Expr {
    fn from(expr: &Self) -> Self {
        expr.clone()
    }
}

impl From<&Param> for Expr {
    fn from(parameter: &Param) -> Self {
        Self::call("get_param", parameter.0.clone())
    }
}

impl From<&ResourceRef> for Expr {
    fn from(resource: &ResourceRef) -> Self {
        Self::call("get_resource", resource.0.clone())
    }
}

impl From<&Condition> for Expr {
    fn from(condition: &Condition) -> Self {
        condition.0.clone().into()
    }
}

impl<T: Into<Tree>> From<T> for Expr {
    fn from(literal: T) -> Self {
        Self(literal.into())
    }
}
