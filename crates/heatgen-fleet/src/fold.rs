//! Names many members of a group at once: `workers[0-2]/server`.

use std::collections::BTreeSet;

use heatgen_hot::ResourcePath;
use indexmap::IndexMap;

/// A name, or the indexes of members, with what joins it to the one before.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Segment<'a> {
    Name(&'static str, &'a str),
    Members(&'static str, BTreeSet<usize>),
}

/// Few patterns that stand for exactly these paths.
pub fn fold(paths: &[&ResourcePath]) -> Vec<String> {
    let mut patterns = Vec::from_iter(paths.iter().map(|path| segments(path)));
    for level in (1..patterns.iter().map(Vec::len).max().unwrap_or(0)).rev() {
        // Patterns that differ only in the members at this level become one.
        let mut merged = IndexMap::<_, BTreeSet<usize>>::new();
        for mut pattern in patterns {
            let members = match pattern.get_mut(level) {
                Some(Segment::Members(_, members)) => std::mem::take(members),
                _ => BTreeSet::new(),
            };
            merged.entry(pattern).or_default().extend(members);
        }
        patterns = Vec::from_iter(merged.into_iter().map(|(mut pattern, all)| {
            if let Some(Segment::Members(_, members)) = pattern.get_mut(level) {
                *members = all;
            }
            pattern
        }));
    }
    patterns.iter().map(|pattern| spell(pattern)).collect()
}

/// A bundle joins the names of a path with hyphens.
fn segments(path: &ResourcePath) -> Vec<Segment<'_>> {
    let (joint, names) = match path.names() {
        [flat] => ("-", Vec::from_iter(flat.split('-'))),
        names => ("/", Vec::from_iter(names.iter().map(|name| &**name))),
    };
    Vec::from_iter(names.into_iter().enumerate().map(|(level, name)| match name.parse::<usize>() {
        _ if level == 0 => Segment::Name("", name),
        Ok(index) if index.to_string() == name => Segment::Members(joint, [index].into()),
        _ => Segment::Name(joint, name),
    }))
}

fn spell(pattern: &[Segment<'_>]) -> String {
    let parts = pattern.iter().map(|segment| match segment {
        Segment::Name(joint, name) => format!("{joint}{name}"),
        Segment::Members("/", members) => format!("[{}]", ranges(members)),
        Segment::Members(joint, one) if one.len() == 1 => format!("{joint}{}", ranges(one)),
        Segment::Members(joint, members) => format!("{joint}[{}]", ranges(members)),
    });
    parts.collect()
}

fn ranges(members: &BTreeSet<usize>) -> String {
    let members = Vec::from_iter(members);
    let runs = members.chunk_by(|one, next| **next - **one == 1).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folded(paths: &str) -> String {
        let path = |text: &str| {
            text.split('/').fold(ResourcePath::default(), |path, name| path.child(&name.into()))
        };
        let paths = Vec::from_iter(paths.split(' ').map(path));
        fold(&Vec::from_iter(&paths)).join(" ")
    }

    #[test]
    fn members_fold_into_ranges() {
        assert_eq!(folded("w/0/s w/1/s w/2/s w/4/s w/10/s c/0/s top"), "w[0-2,4,10]/s c[0]/s top");
        assert_eq!(folded("w/0/v/0 w/0/v/1 w/1/v/0 w/1/v/1"), "w[0-1]/v[0-1]");
        assert_eq!(folded("w-0-s w-1-s c-0-s"), "w-[0-1]-s c-0-s");
    }

    #[test]
    fn a_pattern_never_names_a_path_that_was_not_given() {
        assert_eq!(folded("w/0/v/0 w/0/v/1 w/1/v/1"), "w[0]/v[0-1] w[1]/v[1]");
        assert_eq!(folded("7 w/07"), "7 w/07");
    }
}
