//! The releases of Kubernetes: which may follow which, what each needs, and when it ends.

use derive_more::Display;
use heatgen_yaml::Diagnostic;

/// The last day of each minor release's support, from kubernetes.io/releases.
const ENDS: [(u32, &str); 6] = [
    (31, "2025-11-11"),
    (32, "2026-02-28"),
    (33, "2026-06-28"),
    (34, "2026-10-27"),
    (35, "2027-02-28"),
    (36, "2027-06-28"),
];

/// The oldest containerd from each minor release on, from containerd's RELEASES.md.
const CONTAINERD: [(u32, Release); 2] = [(36, Release(2, 2, 0)), (35, Release(1, 7, 0))];

#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, PartialOrd, Ord)]
#[display("{_0}.{_1}.{_2}")]
pub struct Release(u32, u32, u32);

impl Release {
    /// From such as `v1.34.3` or `containerd://1.6.20~ds1`.
    pub fn in_text(text: &str) -> Option<Self> {
        let mut numbers =
            text.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse().ok());
        Some(Self(numbers.next()?, numbers.next()?, numbers.next()?))
    }

    /// Whether kubeadm can take a node there from `running`.
    pub(crate) fn may_follow(self, running: Self) -> bool {
        self >= running && self.0 == running.0 && self.1 <= running.1 + 1
    }

    pub(crate) fn least_containerd(self) -> Option<Self> {
        CONTAINERD.iter().find(|(minor, _)| self.1 >= *minor).map(|(_, least)| *least)
    }

    /// `today` is such as `2027-01-31`.
    pub fn warning_if_ended(self, today: &str) -> Option<Diagnostic> {
        let (minor, end) = ENDS.iter().find(|(minor, end)| *minor == self.1 && *end < today)?;
        let title = format!("Kubernetes 1.{minor} has had no security fixes since {end}");
        let way_out = format!("set `kubernetes.version` to the latest 1.{}", minor + 1);
        Some(Diagnostic::warning(title).help(way_out))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_follows_the_one_before_and_ends_on_its_day() {
        let [old, new, later] =
            ["v1.33.4", "1.34.3", "1.35.0"].map(|it| Release::in_text(it).unwrap());
        assert!(new.may_follow(old) && !old.may_follow(new) && !later.may_follow(old));
        assert!(new.warning_if_ended("2026-10-27").is_none());
        assert!(new.warning_if_ended("2026-10-28").is_some());
        assert_eq!(new.least_containerd(), None);
        assert!(Release::in_text("containerd://1.6.20~ds1") < later.least_containerd());
    }
}
