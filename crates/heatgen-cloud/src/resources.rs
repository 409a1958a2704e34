//! The resources of a running stack, and what can be done to one of them.

use std::time::Duration;

use heatgen_fleet::{LiveResource, LiveResources};
use http::{Method, StatusCode};
use serde_json::{Value as Json, json};

use crate::Service::{Heat, Nova};
use crate::stacks::comes_true;
use crate::{CloudError, LiveStack, Service, Session};

const DELETING: Duration = Duration::from_secs(600);

impl Session {
    /// Those of a stack that is gone are none.
    pub fn resources(&self, stack: &LiveStack) -> Result<LiveResources, CloudError> {
        // Heat cuts this down to its own limit.
        let depth = [("nested_depth", "20")];
        let rows = unless_gone(self.list(Heat, &stack.path(&["resources"]), "resources", &depth))?;
        Ok(LiveResources::of(&rows.unwrap_or_default()))
    }

    /// Has the next update replace it. Twice does no more than once.
    pub(crate) fn mark_unhealthy(&self, resource: &LiveResource) -> Result<(), CloudError> {
        let body =
            json!({"mark_unhealthy": true, "resource_status_reason": "heatgen makes it anew"});
        self.repeat(Heat, Method::PATCH, &resource.address(), Some(&body))
    }

    /// Tells a deployment or a wait handle that its server has failed.
    pub fn signal_failure(&self, resource: &LiveResource, reason: &str) -> Result<(), CloudError> {
        if resource.is_deployment() {
            return self
                .end_deployment(resource, json!({"status": "FAILED", "status_reason": reason}));
        }
        let path = [&resource.address()[..], &["signal"]].concat();
        self.repeat(
            Heat,
            Method::POST,
            &path,
            Some(&json!({"status": "FAILURE", "reason": reason})),
        )
    }

    pub fn relay_success(&self, deployment: &LiveResource) -> Result<(), CloudError> {
        let outputs = json!({"data": r#"{"1": "empty"}"#});
        self.end_deployment(deployment, json!({"status": "COMPLETE", "output_values": outputs}))
    }

    /// Unlike a signal, this needs no stored login, which a nested stack may have lost.
    fn end_deployment(&self, deployment: &LiveResource, body: Json) -> Result<(), CloudError> {
        let path = ["software_deployments", deployment.id().unwrap_or_default()];
        self.repeat(Heat, Method::PUT, &path, Some(&body))
    }

    /// Gives whether it is gone in time.
    pub(crate) fn delete_server(&self, id: &str) -> Result<bool, CloudError> {
        unless_gone(self.repeat(Nova, Method::DELETE, &["servers", id], None))?;
        comes_true(DELETING, || Ok(self.get_if_there(Nova, &["servers", id])?.is_none()))
    }

    pub fn console(&self, server: &str, lines: usize) -> Result<String, CloudError> {
        let url = self.url(Nova, &["servers", server, "action"])?;
        let body = json!({"os-getConsoleOutput": {"length": lines}});
        let answer = self.send(Nova, &Method::POST, &url, Some(&body))?;
        Ok(answer["output"].as_str().unwrap_or_default().to_owned())
    }

    pub(crate) fn get_if_there(
        &self,
        service: Service,
        path: &[&str],
    ) -> Result<Option<Json>, CloudError> {
        unless_gone(self.get(service, path, &[]))
    }

    /// For a request that does no harm if it arrives twice.
    pub(crate) fn repeat(
        &self,
        service: Service,
        method: Method,
        path: &[&str],
        body: Option<&Json>,
    ) -> Result<(), CloudError> {
        let url = self.url(service, path)?;
        self.patience.get().persist(|| self.send(service, &method, &url, body).map(drop))
    }
}

fn unless_gone<T>(answer: Result<T, CloudError>) -> Result<Option<T>, CloudError> {
    match answer {
        Err(error) if error.status() == Some(StatusCode::NOT_FOUND) => Ok(None),
        answer => answer.map(Some),
    }
}
