pub(crate) mod boot;
pub(crate) mod day_two;
pub(crate) mod deploy;
pub(crate) mod golden;
pub(crate) mod lab;
pub(crate) mod lint;
pub(crate) mod validate;
