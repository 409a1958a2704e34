//! "Did you mean ...?"

use std::fmt;
use std::ops::Range;

/// A way out of a mistake. Any text is one.
#[derive(Clone, Debug)]
pub struct Help {
    pub(crate) text: String,
    pub(crate) slip: Option<Slip>,
}

/// A word, and the one that an editor can put in its place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slip {
    pub typed: String,
    pub meant: String,
}

impl Slip {
    /// Where it is in `text`, for a finding at `bytes`. That may be a whole call, or its function's
    /// name with the argument below it.
    pub fn place(&self, text: &str, bytes: Range<usize>) -> Option<Range<usize>> {
        let (typed, (before, after)) = (&self.typed, text.split_at_checked(bytes.end)?);
        let lines = after.split_inclusive('\n').take(if after.starts_with(':') { 2 } else { 0 });
        let searched = text.get(bytes.start..before.len() + lines.map(str::len).sum::<usize>())?;
        let is_word = |it: char| it.is_alphanumeric() || it == '_';
        let (at, _) = searched.match_indices(typed).find(|(at, _)| {
            !searched[..*at].ends_with(is_word)
                && !searched[at + typed.len()..].starts_with(is_word)
        })?;
        Some(bytes.start + at..bytes.start + at + typed.len())
    }
}

impl Help {
    pub fn did_you_mean(typed: &str, meant: &str) -> Self {
        let slip = Slip { typed: typed.to_owned(), meant: meant.to_owned() };
        Self { text: format!("did you mean `{meant}`?"), slip: Some(slip) }
    }
}

impl<T: Into<String>> From<T> for Help {
    fn from(text: T) -> Self {
        Self { text: text.into(), slip: None }
    }
}

impl fmt::Display for Help {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The candidate that `word` is most likely a slip for. Letter case, and `-` for `_`, cost nothing.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |text: &str| text.to_lowercase().replace('-', "_");
    let word = fold(word);
    let allowed = (word.chars().count() / 3).clamp(1, 3);
    let own = characters(&word);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= allowed)
        .map(|candidate| (fold(candidate), candidate))
        // Each character that only one of them has takes an edit, and this is far quicker to tell.
        .filter(|(folded, _)| (own & !characters(folded)).count_ones() as usize <= allowed)
        .filter(|(folded, _)| (characters(folded) & !own).count_ones() as usize <= allowed)
        .map(|(folded, candidate)| (strsim::osa_distance(&word, &folded), candidate))
        .filter(|&(distance, _)| distance <= allowed && distance < word.len())
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// As a set. Some that are not ASCII share a bit with another.
fn characters(text: &str) -> u128 {
    text.chars().fold(0, |set, it| set | 1 << (u32::from(it) % 128))
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn suggests_only_what_is_near() {
        let keys = ["flavor", "public_network", "x"];
        assert_eq!(nearest("flavour", keys), Some("flavor"));
        assert_eq!(nearest("Public-Network", keys), Some("public_network"));
        assert_eq!(nearest("zuqlic_networx", keys), Some("public_network"));
        assert_eq!(nearest("image", keys), None);
        assert_eq!(nearest("y", keys), None);
    }
}
