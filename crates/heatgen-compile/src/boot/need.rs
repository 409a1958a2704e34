//! A condition on a server's boot values, as a module states it.
//!
//! It holds if all the terms of any one line do. A term is `NAME` for a value that is set, or
//! `NAME=a|b` for one that is among these words. `!` before it turns it round.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fact {
    pub(crate) value: &'static str,
    pub(crate) test: Test,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Test {
    IsSet,
    /// With bars between the words.
    OneOf(&'static str),
    Mentions(&'static str),
}

impl Fact {
    pub(crate) fn holds_for(self, text: &str) -> bool {
        match self.test {
            Test::IsSet => !text.is_empty(),
            Test::OneOf(words) => words.split('|').any(|word| word == text),
            Test::Mentions(word) => text.contains(word),
        }
    }
}

/// Each term is a fact, and whether it is to hold.
#[derive(Clone, Debug)]
pub(crate) struct Need(pub(crate) Vec<Vec<(Fact, bool)>>);

impl Need {
    pub(super) fn terms(line: &'static str) -> Vec<(Fact, bool)> {
        let term = |word: &'static str| {
            let fact = word.trim_start_matches('!');
            let (value, words) = fact.split_once('=').unwrap_or((fact, ""));
            let test = if words.is_empty() { Test::IsSet } else { Test::OneOf(words) };
            (Fact { value, test }, fact == word)
        };
        line.split_whitespace().map(term).collect()
    }

    /// What is left to ask, once `known` has answered what it can.
    pub(crate) fn given(&self, known: impl Fn(Fact) -> Option<bool>) -> Self {
        let is_false = |&(fact, holds): &(Fact, bool)| known(fact) == Some(!holds);
        let open = |terms: &Vec<(Fact, bool)>| {
            terms.iter().filter(|(fact, _)| known(*fact).is_none()).copied().collect()
        };
        Self(self.0.iter().filter(|terms| !terms.iter().any(is_false)).map(open).collect())
    }

    pub(crate) fn may_hold(&self) -> bool {
        !self.0.is_empty()
    }

    pub(crate) fn always_holds(&self) -> bool {
        self.0.iter().any(Vec::is_empty)
    }
}
