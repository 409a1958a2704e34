//! Mistakes in a project's own boot steps.

use crate::support::{Sandbox, files_in, repository};

const PROJECT: &str = "roles: {db: {like: workers}}\nparameters: {db_password: {default: a}}";

fn with_step(file: &str, text: &str) -> Sandbox {
    Sandbox::with(&[("heatgen.yaml", PROJECT), (&format!("fragments/boot/{file}"), text)])
}

#[test]
fn names_that_mean_nothing_are_told_at_their_lines() {
    let step = r#"{{!-- A note
of two lines --}}
start_db() {
  echo "$(value db_pasword)" "$(value nic.control.adress)" >/etc/db
  find_nic tunel
}
if node_is worker db && ! installer_is mke || role_is dbs || is_set elsewhere; then
  step {{step}} start_db
fi
"#;
    let sandbox = with_step("65-db.sh.hbs", step);
    insta::assert_snapshot!(sandbox.run("render -p kubeadm").exits(2).stderr);
    assert!(sandbox.run("check .").exits(1).stderr.contains("6 errors, 1 warning"));
}

#[test]
fn a_syntax_error_is_told_at_its_line() {
    let cases = [("a\nif b; then\n  c\ndone\nd\n", 4), ("a() {\n  b\n", 2), ("a\necho 'b\n", 2)];
    for (step, line) in cases {
        let told = with_step("65-db.sh", step).run("render -p kubeadm").exits(2).stderr;
        assert!(
            told.contains("not valid bash") && told.contains(&format!("65-db.sh:{line}:")),
            "{told}"
        );
    }
}

#[test]
fn what_only_looks_like_a_call_is_left_alone() {
    let step = r#"# value nothing
cat <<'END'
value nothing $(value nothing)
END
echo value nothing '$(value nothing)' "$(value "$name")" "$(value nic.1.mac)"
words=(
  value nothing
)
if role_is db workers 2>/dev/null && is_set db_password; then :; fi
"#;
    let told = with_step("65-db.sh", step).run("render -p kubeadm").succeeds().stderr;
    assert!(!told.contains("boot-step"), "{told}");
}

#[test]
fn rare_forms_of_bash_still_render() {
    for step in [
        "select a in b; do :; done",
        "for a in b; { :; }",
        "a=$(case b in b) :;; esac)",
        "a=$(\n# it's\n:)",
    ] {
        with_step("65-db.sh", step).run("render -p kubeadm").succeeds();
    }
}

#[test]
fn a_step_that_nests_without_end_is_not_parsed() {
    for opening in ["(", "$(", "{ ", "if a; then "] {
        let sandbox = with_step("65-db.sh", &opening.repeat(5000));
        assert!(sandbox.run("check .").succeeds().stdout.contains("too intricate"));
    }
}

#[test]
fn the_built_in_modules_pass_as_a_projects_own() {
    let sandbox = Sandbox::new();
    for (file, text) in files_in(&repository("fragments/boot")) {
        if file.starts_with(char::is_numeric) {
            // An unchanged copy would not be checked.
            sandbox.write(&format!("fragments/boot/{file}"), text + "# Edited.\n");
        }
    }
    let told = sandbox.run("check .").succeeds().stdout;
    assert_eq!(told.matches("warning").count(), told.matches("too intricate").count(), "{told}");
}
