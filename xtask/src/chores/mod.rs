pub(crate) mod lint;
