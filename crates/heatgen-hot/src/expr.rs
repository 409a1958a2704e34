//! Template data with its function calls told apart.

use heatgen_yaml::{Data, Diagnostic, Entry, Help, Node, Span, nearest};

use crate::{Fault, Function, Kind, Map, Origin, Value, Version};

/// A value to be evaluated.
#[derive(Debug)]
pub enum Expr {
    /// Data without any call.
    Literal(Value),
    List(Span, Vec<Expr>),
    /// The map gives the keys, which each result then shares.
    Map(Span, Map, Vec<Expr>),
    /// Any call but `if`.
    Call(Span, Function, Box<Expr>),
    /// The condition, then one or two branches.
    If(Span, Box<Expr>, Vec<Expr>),
}

impl Expr {
    /// Calls `visit` for this expression and each inside it, on both sides of an `if`.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        if let Self::If(_, condition, branches) = self {
            condition.walk(visit);
            branches.iter().for_each(|branch| branch.walk(visit));
        }
        self.for_each_operand(|operand| operand.walk(visit));
    }

    /// The parts that are evaluated whenever this expression is. An `if` has none.
    pub fn for_each_operand<'a>(&'a self, mut visit: impl FnMut(&'a Self)) {
        match self {
            Self::Literal(_) | Self::If(..) => {}
            Self::List(_, items) => items.iter().for_each(visit),
            Self::Map(.., values) => values.iter().for_each(visit),
            Self::Call(.., arguments) => visit(arguments),
        }
    }

    /// An entry of a map that has a call in it.
    pub fn entry(&self, key: &str) -> Option<&Self> {
        let Self::Map(_, keys, values) = self else { return None };
        values.get(keys.get_full(key)?.0)
    }

    /// The name in the arguments of `get_param`, `get_attr` or `get_resource`, unless computed.
    pub fn leading_name(&self) -> Option<&Value> {
        let first = match self {
            Self::Literal(value) => value.items().first().unwrap_or(value),
            Self::List(_, items) => match items.first()? {
                Self::Literal(value) => value,
                _ => return None,
            },
            _ => return None,
        };
        first.as_text().map(|_| first)
    }
}

/// Conditions and values have different functions.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    Value,
    Condition,
}

/// Finds the calls in template data, and the maps that were meant to be calls.
pub(crate) struct ExprReader<'a> {
    pub(crate) version: Version,
    pub(crate) faults: &'a mut Vec<Diagnostic>,
}

impl ExprReader<'_> {
    pub(crate) fn read(&mut self, node: &Node, place: Place) -> Expr {
        self.with_calls(node, place).unwrap_or_else(|| Expr::Literal(Value::from_node(node)))
    }

    /// The expression, or `None` for data without any call.
    fn with_calls(&mut self, node: &Node, place: Place) -> Option<Expr> {
        match &node.data {
            Data::Scalar(_) => None,
            Data::List(items) => {
                let items = self.parts(items.iter(), place)?;
                Some(Expr::List(node.span.clone(), items))
            }
            Data::Map(entries) => match self.call(node, entries, place) {
                Ok(Some(call)) => Some(call),
                Ok(None) => {
                    let values = self.parts(entries.iter().map(|entry| &entry.value), place)?;
                    let (null, mut keys) =
                        (Value::new(Kind::Null, Origin::Heat), Map::with_capacity(values.len()));
                    for entry in entries {
                        keys.insert_at(
                            entry.json_key(),
                            Some(entry.key.span.clone()),
                            null.clone(),
                        );
                    }
                    Some(Expr::Map(node.span.clone(), keys, values))
                }
                Err(fault) => {
                    self.faults.push(fault);
                    Some(Expr::Literal(Value::from_node(node).failed()))
                }
            },
        }
    }

    fn parts<'n>(
        &mut self,
        nodes: impl ExactSizeIterator<Item = &'n Node> + Clone,
        place: Place,
    ) -> Option<Vec<Expr>> {
        let mut rest = nodes.clone().enumerate();
        let (before, call) =
            rest.find_map(|(at, node)| Some((at, self.with_calls(node, place)?)))?;
        let mut parts = Vec::with_capacity(nodes.len());
        parts.extend(nodes.take(before).map(|node| Expr::Literal(Value::from_node(node))));
        parts.push(call);
        parts.extend(rest.map(|(_, node)| self.read(node, place)));
        Some(parts)
    }

    fn call(
        &mut self,
        node: &Node,
        entries: &[Entry],
        place: Place,
    ) -> Result<Option<Expr>, Diagnostic> {
        let [only] = entries else { return crowded_call(entries).map_or(Ok(None), Err) };
        let (version, at) = (self.version, &only.key.span);
        let Some(function) = Function::named(only.name()) else {
            return misspelt_call(only, place).map_or(Ok(None), Err);
        };
        if function.dropped_in().is_some_and(|dropped| version >= dropped) {
            let title = format!("version {version} no longer has `{function}`");
            return Err(Fault::UnknownFunction.at(at, title).help(successor(function)));
        }
        if function.is_logic() && place == Place::Value {
            let title = format!("`{function}` is a function only inside a condition");
            let fault = Fault::UnknownFunction.at(at, title);
            let help = "here Heat takes it for data; write `if: [CONDITION, true, false]`";
            let is_meant = function == Function::Equals && fits(function, only);
            return if is_meant { Err(fault.help(help)) } else { Ok(None) };
        }
        if version < function.since() {
            let title = format!("`{function}` is too new for version {version}");
            let help = format!(
                "Heat takes it for data; set `heat_template_version: {}`",
                function.since()
            );
            let fault = Fault::UnknownFunction.at(at, title).help(help);
            return if fits(function, only) { Err(fault) } else { Ok(None) };
        }
        if place == Place::Condition && !function.works_in_conditions(version) {
            let title = format!("a condition of version {version} cannot call `{function}`");
            return Err(Fault::InvalidCondition.at(at, title).help(
                "conditions have get_param, equals, not, and, or; from pike, contains and yaql",
            ));
        }
        let span = node.span.clone();
        if function == Function::If {
            return self.choice(span, &only.value).map(Some);
        }
        Ok(Some(Expr::Call(span, function, Box::new(self.read(&only.value, place)))))
    }

    fn choice(&mut self, span: Span, arguments: &Node) -> Result<Expr, Diagnostic> {
        let (condition, branches) = match arguments.as_list().unwrap_or_default() {
            [_, _] if self.version < Version::Wallaby => {
                return Err(Fault::FunctionArguments
                    .at(&span, "`if` needs a value for when its condition is false")
                    .help("add one, or set `heat_template_version: wallaby`"));
            }
            [condition, branches @ ..] if matches!(branches.len(), 1 | 2) => (condition, branches),
            _ => {
                let fault = Fault::FunctionArguments.at(&span, "`if` takes a list of 3");
                return Err(fault.help(Function::If.usage()));
            }
        };
        let condition = Box::new(self.read(condition, Place::Condition));
        Ok(Expr::If(span, condition, branches.iter().map(|b| self.read(b, Place::Value)).collect()))
    }
}

/// Whether nobody would use the name as a key of plain data.
fn is_distinctive(function: Function) -> bool {
    function.name().contains('_')
}

/// Whether the arguments suggest that a call was meant. Any short key is near `if`.
fn fits(function: Function, entry: &Entry) -> bool {
    let (name, arguments) = (entry.name(), &entry.value);
    let items = arguments.as_list().unwrap_or_default();
    let is_list = |node: &Node| node.as_scalar().is_none();
    match function {
        Function::Repeat => arguments.get("for_each").is_some(),
        Function::Yaql => arguments.get("expression").is_some(),
        Function::If => items.len() == 3 && name.eq_ignore_ascii_case("if"),
        Function::Digest => items.len() == 2,
        Function::Filter => items.len() == 2 && items[0].as_list().is_some() && is_list(&items[1]),
        Function::Contains => items.len() == 2 && is_list(&items[1]),
        Function::Equals => items.len() == 2 && items.iter().any(|i| i.get("get_param").is_some()),
        _ => is_distinctive(function),
    }
}

fn misspelt_call(entry: &Entry, place: Place) -> Option<Diagnostic> {
    let name = entry.name();
    let candidates = Function::ALL.iter().filter(|&&function| match place {
        Place::Value => fits(function, entry),
        Place::Condition => function.works_in_conditions(Version::Wallaby),
    });
    let meant = match name {
        "get_attribute" | "get_attributes" => "get_attr",
        "get_parameter" | "get_parameters" => "get_param",
        _ => nearest(name, candidates.map(|function| function.name()))?,
    };
    // Stricter than a suggestion, because a key such as `get_role` may well be data.
    let is_slip = name.starts_with(meant) || strsim::osa_distance(&name.to_lowercase(), meant) < 2;
    let is_slip = is_slip || (name.len() > 8 && name.get(..5) == meant.get(..5));
    is_slip.then(|| {
        Fault::UnknownFunction
            .titled(format!("there is no function `{name}`"))
            .at(&entry.key.span, "Heat takes this for data")
            .help(Help::did_you_mean(name, meant))
    })
}

fn crowded_call(entries: &[Entry]) -> Option<Diagnostic> {
    let call = entries.iter().find(|e| Function::named(e.name()).is_some_and(is_distinctive))?;
    let other = entries.iter().find(|entry| entry.name() != call.name())?;
    let fault = Fault::UnknownFunction
        .titled(format!("`{}` is not called, because it shares its map", call.name()))
        .at(&call.key.span, "Heat takes this for data")
        .also(&other.key.span, "a second key")
        .help("a call is a map of one key; check the indentation");
    Some(fault)
}

fn successor(dropped: Function) -> &'static str {
    match dropped {
        Function::Ref => "use `get_param` or `get_resource`",
        Function::FnJoin => "use `list_join`",
        Function::FnReplace => "use `str_replace`",
        Function::FnSplit => "use `str_split`",
        Function::FnResourceFacade => "use `resource_facade`",
        Function::FnSelect => "give `get_param` or `get_attr` a path",
        _ => "write the value itself",
    }
}
