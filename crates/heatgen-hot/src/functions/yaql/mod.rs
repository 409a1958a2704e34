//! `yaql`. Its syntax and names are checked, and its common part is evaluated. The rest is unknown.

mod evaluate;
mod library;
mod parse;
mod syntax;

use self::syntax::{Token, tokens};
use super::{Call, Outcome, Stop};
use crate::{Map, suggestion};

/// The functions and methods of yaql 3.2.
const NAMES: &str = "abs accumulate add aggregate all any append assert bitwiseAnd bitwiseNot \
    bitwiseOr bitwiseXor bool call characters coalesce concat contains containsKey containsValue \
    count cycle datetime def defaultIfEmpty delete deleteAll dict difference distinct endsWith \
    enumerate escapeRegex examine filter first flatten float format generate generateMany get \
    groupBy hex indexOf indexWhere insert insertMany int intersect isBoolean isDatetime isDict \
    isEmpty isInteger isIterable isList isNumber isRegex isSet isString isTimespan items join keys \
    last lastIndexOf lastIndexWhere len let limit list localtz map matches max memorize mergeWith \
    min norm now orderBy orderByDescending pow random range reduce regex remove repeat replace \
    replaceBy replaceMany reverse rightSplit round search searchAll select selectAllCases \
    selectCase selectMany sequence set shiftBitsLeft shiftBitsRight sign single skip skipWhile \
    slice sliceWhere split splitAt splitWhere startsWith str substring sum switch switchCase \
    symmetricDifference take takeWhile thenBy thenByDescending timespan toCharArray toDict toList \
    toLower toSet toUpper trim trimLeft trimRight union unpack utctz values where with zip \
    zipLongest";

pub(super) fn apply(call: &Call<'_>) -> Outcome {
    let (expression, arguments) = (call.required("expression")?, call.map(call.arguments)?);
    call.only_keys(arguments, &["expression", "data"])?;
    let text = call.text(expression)?;
    let refuse = |complaint: String| call.complain(expression, &complaint);
    if let Some(error) = syntax::error(text) {
        return Err(Stop::Fault(refuse(format!("expression {error}"))));
    }
    let is_known = |name: &str| NAMES.split(' ').any(|it| it == name.trim_end_matches('_'));
    if let Some(name) = called(text).find(|it| !is_known(it))
        && called(text).all(|it| it != "def")
    {
        let fault = refuse(format!("has no function `{name}`"));
        return Err(Stop::Fault(fault.help(suggestion(name, NAMES.split(' ')))));
    }
    let data = arguments.get("data").cloned().unwrap_or_else(|| call.made(Map::default()));
    let tree = parse::parse(text).ok_or(Stop::Unknown)?;
    match evaluate::evaluate(&tree, &call.made(Map::from([("data", data)]))) {
        Ok(value) => Ok(value.kind().clone()),
        Err(evaluate::Halt::NoKey { key, map }) if !map.is_hidden() => {
            let known = map.as_map().into_iter().flat_map(Map::keys);
            let fault = refuse(format!("finds no key `{key}` in its data"));
            Err(Stop::Fault(fault.help(suggestion(&key, known))))
        }
        Err(_) => Err(Stop::Unknown),
    }
}

/// Whether an expression may give another result for the same data. Each of Heat's processes has
/// its own order for a set.
pub fn is_volatile_yaql(expression: &str) -> bool {
    called(expression).any(|it| ["now", "random", "set", "toSet", "call"].contains(&it))
}

fn called(expression: &str) -> impl Iterator<Item = &str> {
    tokens(expression).filter(|it| it.0 == Token::Call).map(|it| it.1.trim_end_matches('('))
}
