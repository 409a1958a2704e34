//! An environment file, and its layout as text.

use heatgen_yaml::Writer;
use serde_json::Value;

#[derive(Debug, Default)]
pub struct Environment {
    /// Resource types, each with the path of its template.
    pub registry: Vec<(String, String)>,
    /// Parameter values, in groups that an empty line sets apart.
    pub parameters: Vec<Vec<(String, Value)>>,
}

impl Environment {
    /// `parameters` is last and in block style, since pipelines override values by appending lines.
    pub fn into_yaml(self, header: &str) -> String {
        let mut writer = Writer::default();
        writer.comment(header);
        writer.empty_line();
        writer.section("resource_registry");
        for (kind, path) in self.registry {
            writer.entry(&kind, &path.into());
        }
        for (position, group) in self.parameters.into_iter().enumerate() {
            writer.empty_line();
            if position == 0 {
                writer.section("parameters");
            }
            for (name, value) in group {
                writer.entry(&name, &value.into());
            }
        }
        super::finish(&mut writer)
    }
}
