//! Gives each parameter of a stack its value.

use heatgen_hot::{Kind, Map, Origin, Parameter, Symbol, Template, Value};

use super::{Expander, Site, Values};
use crate::Resource;

impl Expander<'_> {
    pub(super) fn root_parameters(&mut self, template: &Template, site: &Site) -> Map {
        let given = &self.plan.settings.parameters;
        self.bind(template, site, |expander, parameter| match expander.plan.values {
            Values::Given => {
                given.get(&parameter.name).cloned().or_else(|| expander.default(parameter))
            }
            Values::Any => None,
        })
    }

    pub(super) fn nested_parameters(
        &mut self,
        template: &Template,
        resource: &Resource,
        site: &Site,
    ) -> Map {
        self.bind(template, site, |expander, parameter| match resource.properties.as_map() {
            Some(passed) => {
                passed.get(&parameter.name).cloned().or_else(|| expander.default(parameter))
            }
            None => {
                let name = Value::new(Kind::Text(parameter.name.clone()), Origin::Heat);
                let part = Symbol::Part(vec![resource.properties.clone(), name]);
                Some(resource.properties.with_kind(Kind::unknown(part, parameter.shape())))
            }
        })
    }

    fn default(&self, parameter: &Parameter) -> Option<Value> {
        match (self.plan.settings.defaults.get(&parameter.name), self.plan.values) {
            (Some(_), Values::Any) => None,
            (given, _) => given.or(parameter.default.as_ref()).cloned(),
        }
    }

    fn bind(
        &mut self,
        template: &Template,
        site: &Site,
        supply: impl Fn(&Self, &Parameter) -> Option<Value>,
    ) -> Map {
        let mut bound = Map::with_capacity(template.parameters.len());
        for (name, parameter) in &template.parameters {
            let value = match supply(self, parameter) {
                Some(given) => self.accept(parameter, &given, site),
                None => {
                    let symbol = Symbol::Parameter { stack: site.path.clone(), name: name.clone() };
                    let unknown =
                        Value::new(Kind::unknown(symbol, parameter.shape()), Origin::Heat);
                    unknown.hidden_if(parameter.hidden)
                }
            };
            bound.insert_at(name.clone(), Some(parameter.span.clone()), value);
        }
        bound
    }

    fn accept(&mut self, parameter: &Parameter, given: &Value, site: &Site) -> Value {
        let checked = parameter.convert(given).and_then(|v| parameter.check(&v).map(|()| v));
        checked.unwrap_or_else(|fault| {
            self.report(site, fault);
            given.clone().hidden_if(parameter.hidden).failed()
        })
    }
}
