//! The rules, one to a file. Each carries its entry in `docs/rules.md` and the examples that test it.

mod attribute_path;
mod broken_constraint;
mod cloud_config;
mod dangling_reference;
mod deletion_policy;
mod dependency_cycle;
mod deprecated;
mod dhcp_address;
mod duplicate_key;
mod exposed_secret;
mod facade_mismatch;
mod floating_ip_race;
mod floating_ip_route;
mod function_arguments;
mod heat_limit;
mod index_in_function;
mod invalid_condition;
mod invalid_structure;
mod invalid_yaml;
mod key_pair_race;
mod leftover_placeholder;
mod missing_file;
mod missing_parameter;
mod missing_property;
mod misspelt_default;
mod never_equal;
mod not_checked;
mod nova_limit;
mod overridden_parameter;
mod partial_replacement;
mod port_address;
mod port_security;
mod property_conflict;
mod python_boolean;
mod recursive_template;
mod refused_at_create;
mod retired_type;
mod retyped_scalar;
mod route_race;
mod security_group_rule;
mod several_holders;
mod shared_wait_handle;
mod subnet_addresses;
mod subnet_race;
mod surprising_rule;
mod swallowed_section;
mod unattached_group;
mod undeclared_output;
mod undeclared_parameter;
mod unguarded_reference;
mod unknown_attribute;
mod unknown_constraint;
mod unknown_function;
mod unknown_key;
mod unknown_parameter;
mod unknown_property;
mod unknown_type;
mod unrun_user_data;
mod unused_parameter;
mod unused_replacement;
mod wrong_type;

use super::rule::{Check, Found, Report};
use super::{Rule, Severity, Subject};
use crate::expand::Values;

/// In the order in which they run. Of two errors at one place, the first is reported.
pub static RULES: &[&Rule] = &[
    &invalid_yaml::RULE,
    &duplicate_key::RULE,
    &unknown_key::RULE,
    &invalid_structure::RULE,
    &missing_file::RULE,
    &recursive_template::RULE,
    &unknown_type::RULE,
    &unknown_function::RULE,
    &function_arguments::RULE,
    &invalid_condition::RULE,
    &undeclared_parameter::RULE,
    &dangling_reference::RULE,
    &unknown_attribute::RULE,
    &attribute_path::RULE,
    &unknown_property::RULE,
    &missing_property::RULE,
    &wrong_type::RULE,
    &broken_constraint::RULE,
    &unknown_constraint::RULE,
    &property_conflict::RULE,
    &deletion_policy::RULE,
    &facade_mismatch::RULE,
    &dependency_cycle::RULE,
    &index_in_function::RULE,
    &unknown_parameter::RULE,
    &missing_parameter::RULE,
    &subnet_addresses::RULE,
    &port_address::RULE,
    &port_security::RULE,
    &security_group_rule::RULE,
    &floating_ip_route::RULE,
    &several_holders::RULE,
    &refused_at_create::RULE,
    &heat_limit::RULE,
    &nova_limit::RULE,
    &floating_ip_race::RULE,
    &subnet_race::RULE,
    &key_pair_race::RULE,
    &route_race::RULE,
    &dhcp_address::RULE,
    &surprising_rule::RULE,
    &unattached_group::RULE,
    &unrun_user_data::RULE,
    &cloud_config::RULE,
    &shared_wait_handle::RULE,
    &unguarded_reference::RULE,
    &undeclared_output::RULE,
    &never_equal::RULE,
    &unused_replacement::RULE,
    &leftover_placeholder::RULE,
    &partial_replacement::RULE,
    &python_boolean::RULE,
    &retyped_scalar::RULE,
    &overridden_parameter::RULE,
    &misspelt_default::RULE,
    &unused_parameter::RULE,
    &deprecated::RULE,
    &retired_type::RULE,
    &exposed_secret::RULE,
    &swallowed_section::RULE,
    &not_checked::RULE,
];

pub(super) fn run(subject: &Subject<'_>) -> Vec<Found> {
    let faults = subject.faults().map(|finding| Found { finding, needs_a_sound_template: false });
    let mut found = Vec::from_iter(faults);
    for rule in RULES {
        let mut report = Report { rule, found: &mut found, needs_a_sound_template: false };
        match (rule.check, subject.values) {
            (Check::Template(check), Values::Any)
            | (Check::Deployment(check), Values::Given)
            | (Check::Tree(check), _) => check(subject, &mut report),
            _ => {}
        }
    }
    found
}
