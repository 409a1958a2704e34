//! Each rule's own examples, which are also its entry in the manual.
#![cfg(test)]

use heatgen_analyze::check::{RULES, Severity};

#[test]
fn each_wrong_example_has_one_finding_of_its_rule() {
    let mut messages = Vec::new();
    for rule in RULES {
        let findings = rule.wrong().findings();
        let kinds: Vec<_> = findings.iter().map(|it| (it.rule(), Severity::of(it))).collect();
        assert_eq!(kinds, [(Some(rule.name), rule.severity)], "{findings:#?}");
        messages.push(findings[0].render(false));
    }
    insta::assert_snapshot!(messages.join("\n\n"));
}

#[test]
fn each_right_example_has_no_finding() {
    for rule in RULES {
        assert_eq!(rule.right().findings(), [], "{}", rule.name);
    }
}
