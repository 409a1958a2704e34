//! Gives each parameter of a stack its value.

use heatgen_hot::{Kind, Map, Origin, Parameter, Symbol, Template, Value};

use super::conversion::{may_be_null, or_default, spelt_out};
use super::{Aim, Earlier, Expander, Nulls, Site, Values};
use crate::MASK;

impl Expander<'_> {
    pub(super) fn root_parameters(&mut self, template: &Template, site: &Site) -> Map {
        let given = &self.plan.settings.parameters;
        let mut bound = for_each_parameter(template, |parameter| {
            let given = given.get(&parameter.name).cloned().or_else(|| self.default(parameter));
            let is_known = self.plan.values == Values::Given && !self.withholds(parameter);
            self.bind(parameter, given.filter(|_| is_known), site)
        });
        if let Some(name) = &self.plan.settings.stack_name {
            let name = Value::new(Kind::Text(name.as_str().into()), Origin::Heat);
            bound.insert_at("OS::stack_name".into(), None, name);
        }
        bound
    }

    /// What is passed just as to the `earlier` stack becomes the very value that it had there.
    pub(super) fn nested_parameters(
        &mut self,
        template: &Template,
        properties: &Value,
        nulls: Nulls,
        site: &Site,
        earlier: &Earlier,
    ) -> Map {
        let bound = for_each_parameter(template, |parameter| {
            let name = &parameter.name;
            let Some(passed) = properties.as_map().map(|passed| passed.get(name)) else {
                let name = Value::new(Kind::Text(name.clone()), Origin::Heat);
                let part =
                    Kind::unknown(Symbol::Part(vec![properties.clone(), name]), parameter.shape());
                return self.accept(parameter, &properties.with_kind(part), site);
            };
            let default = self.default(parameter);
            let is_flat_member = nulls == Nulls::Dropped && self.plan.aim == Aim::Flatten;
            if let Some((passed, default)) = passed.zip(default.as_ref())
                && is_flat_member
                && may_be_null(passed)
                && let Ok(default) = parameter.convert(default)
            {
                return or_default(passed, self.accept(parameter, passed, site), default);
            }
            let given = passed.cloned().or(default);
            let is_as_before = match (passed, earlier.passed.get(name)) {
                (Some(passed), Some(before)) => passed.is(before),
                (passed, before) => passed.or(before).is_none() && given.is_some(),
            };
            let before = earlier.parameters.get(name).filter(|_| is_as_before).cloned();
            before.unwrap_or_else(|| self.bind(parameter, given, site))
        });
        bound.sharing_keys_with(&earlier.parameters)
    }

    fn default(&self, parameter: &Parameter) -> Option<Value> {
        match (self.plan.settings.defaults.get(&parameter.name), self.plan.values) {
            (Some(_), Values::Any) => None,
            (Some(_), _) if self.withholds(parameter) => None,
            (given, _) => given.or(parameter.default.as_ref()).cloned(),
        }
    }

    fn withholds(&self, parameter: &Parameter) -> bool {
        parameter.hidden && self.plan.aim == Aim::Flatten
    }

    fn bind(&mut self, parameter: &Parameter, given: Option<Value>, site: &Site) -> Value {
        let may_be_masked = parameter.hidden && self.plan.aim == Aim::Compare;
        let Some(given) = given.filter(|it| !may_be_masked || it.as_text() != Some(MASK)) else {
            let symbol =
                Symbol::Parameter { stack: site.path.clone(), name: parameter.name.clone() };
            let unknown = Value::new(Kind::unknown(symbol, parameter.shape()), Origin::Heat);
            return unknown.hidden_if(parameter.hidden);
        };
        self.accept(parameter, &given, site)
    }

    fn accept(&mut self, parameter: &Parameter, given: &Value, site: &Site) -> Value {
        let converted = match self.plan.aim {
            Aim::Flatten => spelt_out(parameter, given).and_then(|it| parameter.convert(&it)),
            _ => parameter.convert(given),
        };
        let checked = converted.and_then(|it| parameter.check(&it).map(|()| it));
        checked.unwrap_or_else(|fault| {
            self.report(site, fault);
            given.clone().hidden_if(parameter.hidden).failed()
        })
    }
}

fn for_each_parameter(template: &Template, mut value: impl FnMut(&Parameter) -> Value) -> Map {
    let mut bound = Map::with_capacity(template.parameters.len());
    for (name, parameter) in &template.parameters {
        bound.insert_at(name.clone(), Some(parameter.span.clone()), value(parameter));
    }
    bound
}
