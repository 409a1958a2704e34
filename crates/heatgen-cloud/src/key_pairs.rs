//! Nova keeps key pairs for each user, and Heat acts as whoever calls it. So the one that a stack has
//! made is lent to each other member of the project, for the time of an update.

use heatgen_fleet::Running;
use http::Method;
use serde_json::json;

use crate::Service::Nova;
use crate::{CloudError, Session};

const KEY_PAIRS: &str = "os-keypairs";

pub(crate) struct LentKeyPairs<'a> {
    session: &'a Session,
    names: Vec<String>,
}

impl Session {
    /// The names and public keys of those of the stack that the caller does not have.
    pub fn foreign_key_pairs(&self, running: &Running) -> Result<Vec<[String; 2]>, CloudError> {
        let foreign = |pair: [String; 2]| {
            let own = self.get_if_there(Nova, &[KEY_PAIRS, &pair[0]]);
            own.map(|it| it.is_none().then_some(pair)).transpose()
        };
        running.key_pairs().into_iter().filter_map(foreign).collect()
    }

    pub(crate) fn borrow_key_pairs(
        &self,
        running: &Running,
    ) -> Result<LentKeyPairs<'_>, CloudError> {
        let mut lent = LentKeyPairs { session: self, names: Vec::new() };
        for [name, public_key] in self.foreign_key_pairs(running)? {
            let body = json!({"keypair": {"name": name, "public_key": public_key}});
            lent.names.push(name);
            match self.repeat(Nova, Method::POST, &[KEY_PAIRS], Some(&body)) {
                Err(error) if error.status() == Some(http::StatusCode::CONFLICT) => {}
                made => made?,
            }
        }
        Ok(lent)
    }
}

impl LentKeyPairs<'_> {
    /// Only once Heat is done. One that stays goes when the same member deletes the stack.
    pub(crate) fn give_back(self) {
        for name in &self.names {
            let _ = self.session.repeat(Nova, Method::DELETE, &[KEY_PAIRS, name], None);
        }
    }
}
