//! Finds all that a cloud lacks for a stack, before anything is made.

mod names;
mod networks;
mod quota;
mod sizes;

use heatgen_analyze::Stack;
use heatgen_analyze::diff::QuotaChange;
use heatgen_yaml::Diagnostic;

use self::names::Thing;
pub use self::networks::UsedSubnet;
pub use self::sizes::LeastSize;
use crate::{CloudError, Service, Session};

/// What a stack needs, and its templates do not show.
#[derive(Debug, Default)]
pub struct Needs {
    pub sizes: Vec<LeastSize>,
    pub subnets: Vec<UsedSubnet>,
}

#[derive(Debug, Default)]
pub struct Verdict {
    pub shortfalls: Vec<Shortfall>,
    /// What the cloud would not tell, and why.
    pub unchecked: Vec<String>,
}

#[derive(Debug)]
pub struct Shortfall {
    /// Such as `image` or `quota`.
    pub kind: &'static str,
    /// The name in the stack, or that of the quota.
    pub name: String,
    pub diagnostic: Diagnostic,
}

impl Verdict {
    /// Goes on without what the cloud withholds.
    fn if_told<T>(
        &mut self,
        subject: &str,
        answer: Result<T, CloudError>,
    ) -> Result<Option<T>, CloudError> {
        match answer {
            Err(error) if error.is_withheld() => {
                self.unchecked.push(format!("{subject}: {}", error.title()));
                Ok(None)
            }
            answer => answer.map(Some),
        }
    }
}

impl Session {
    /// `quota` is what the creation or the update takes.
    pub fn preflight(
        &self,
        stack: &Stack,
        quota: &[QuotaChange],
        needs: &Needs,
    ) -> Result<Verdict, CloudError> {
        let (mut verdict, wanted) = (Verdict::default(), names::wanted(stack));
        let flavors = verdict.if_told("flavors", self.flavors())?;
        let mut images = verdict.if_told("images", self.images())?;
        if let Some(images) = &mut images {
            for (_, name) in wanted.iter().filter(|(thing, _)| *thing == Thing::Image) {
                if !images.iter().any(|it| it.id == *name || it.name.as_ref() == Some(name)) {
                    images.extend(self.image(name)?);
                }
            }
        }
        for same in wanted.chunk_by(|one, next| one.0 == next.0) {
            let thing = same[0].0;
            let offered = self.offered(thing, images.as_deref(), flavors.as_deref());
            let offered = verdict.if_told(&format!("{thing}s"), offered)?.flatten();
            let Some(offered) = offered else { continue };
            verdict
                .shortfalls
                .extend(same.iter().filter_map(|(_, name)| thing.judge(name, &offered)));
        }
        let (flavors, images) = (flavors.unwrap_or_default(), images.unwrap_or_default());
        verdict.shortfalls.extend(sizes::judge(stack, &needs.sizes, &flavors, &images));
        if !needs.subnets.is_empty() {
            let subnets = self.list(Service::Neutron, &["subnets"], "subnets", &[]);
            let subnets = verdict.if_told("subnets", subnets)?.unwrap_or_default();
            let unfit = needs.subnets.iter().flat_map(|it| it.judge(&subnets, &self.project_id()));
            verdict.shortfalls.extend(unfit);
        }
        self.judge_quota(stack, quota, &flavors, &mut verdict)?;
        Ok(verdict)
    }
}
