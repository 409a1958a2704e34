//! Parameters on the command line. Any may be a secret, so no message repeats one.

use std::ffi::OsStr;

use clap::builder::TypedValueParser;
use clap::error::ErrorKind;

use crate::failure::Failure;
use crate::files;

#[derive(Default, clap::Args)]
pub(crate) struct ParameterArgs {
    /// The value of a parameter that no file sets
    #[arg(long, value_name = "KEY=VALUE", value_parser = KeyAndValue)]
    parameter: Vec<(String, String)>,
    /// The same from a file, which keeps a secret out of `ps` and the shell's history
    #[arg(long, value_name = "KEY=FILE", value_parser = KeyAndValue)]
    parameter_file: Vec<(String, String)>,
}

impl ParameterArgs {
    /// A file's text is taken whole, as the `openstack` client takes it.
    pub(crate) fn read(&self) -> Result<Vec<(String, String)>, Failure> {
        let from_file = |(key, path): &(String, String)| {
            // What is no file may be the secret itself.
            let unread = |_| {
                heatgen_yaml::Diagnostic::error(format!("cannot read the file for `{key}`"))
                    .help("`--parameter-file` takes the path of a UTF-8 text file")
            };
            Ok((key.clone(), files::read(path.as_ref()).map_err(unread)?.text().to_owned()))
        };
        self.parameter
            .iter()
            .cloned()
            .map(Ok)
            .chain(self.parameter_file.iter().map(from_file))
            .collect()
    }
}

#[derive(Clone)]
struct KeyAndValue;

impl TypedValueParser for KeyAndValue {
    type Value = (String, String);

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        text: &OsStr,
    ) -> Result<Self::Value, clap::Error> {
        // What follows a colon or a space may be a secret that has a `=` in it.
        let is_key = |key: &str| !key.replace("::", "").contains([':', ' ', '\n']);
        match text.to_str().and_then(|it| it.split_once('=')).filter(|(key, _)| is_key(key)) {
            Some((key, value)) => Ok((key.to_owned(), value.to_owned())),
            None => {
                let form = argument.map(ToString::to_string).unwrap_or_default();
                Err(command.clone().error(ErrorKind::ValueValidation, format!("write `{form}`")))
            }
        }
    }
}
