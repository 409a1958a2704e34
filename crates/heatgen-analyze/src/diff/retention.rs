//! What `deletion_policy: Retain` keeps. It only makes Heat skip the deletion.

use std::collections::BTreeSet;

use heatgen_hot::Value;

use super::rules::{self, KEY_PAIR, PORT, SERVER};
use super::{Action, Change};
use crate::{Resource, Stack};

const KEPT: &str = "`deletion_policy: Retain` leaves the old one in the cloud";
const WITH_SERVER: &str = "`delete_on_termination` makes Nova delete the volume with its server";

pub(super) fn mark_loss(change: &mut Change, old: &Resource, is_retained: bool) {
    let lost = lost_all_the_same(old, change.action).filter(|_| is_retained);
    change.destructive = rules::is_precious(old) && (!is_retained || lost.is_some());
    let kept = (old.is_retained() && is_retained).then_some(KEPT);
    change.notes.extend(lost.or(kept).map(str::to_owned));
}

fn lost_all_the_same(old: &Resource, action: Action) -> Option<&'static str> {
    let has_private_key =
        old.property("save_private_key").is_some_and(|it| it.as_bool() != Some(false));
    Some(match (old.builtin_name(), action) {
        ("OS::Heat::RandomString" | "AWS::IAM::AccessKey", _) => {
            "only Heat has the secret, so `Retain` does not keep it"
        }
        (KEY_PAIR, _) if has_private_key => {
            "only Heat has the private key, so `Retain` does not keep it"
        }
        (KEY_PAIR, Action::Replace) => "in spite of `Retain`, Heat may delete it to free its name",
        (SERVER, Action::Replace) => "in spite of `Retain`, Heat takes the old server's NICs away",
        (PORT, Action::Replace) => "in spite of `Retain`, Heat takes the old port's addresses away",
        _ => return None,
    })
}

pub(super) fn lose_volumes_with_servers(changes: &mut [Change], old: &Stack) {
    let mut lost = BTreeSet::new();
    for change in changes.iter_mut().filter(|it| it.action >= Action::Replace && it.destructive) {
        let server = old.find(&change.path).filter(|it| it.is(SERVER) && !it.is_retained());
        let goes = |disk: &&Value| {
            disk.get("delete_on_termination").is_some_and(|it| it.as_bool() != Some(false))
        };
        let disks = server.into_iter().flat_map(Resource::disks).filter(goes);
        let volumes = Vec::from_iter(disks.filter_map(|it| it.get("volume_id")));
        change.notes.extend((!volumes.is_empty()).then(|| WITH_SERVER.to_owned()));
        lost.extend(volumes.into_iter().filter_map(|it| it.as_symbol()?.resource()));
    }
    let is_lost = |it: &&mut Change| it.action >= Action::Replace && lost.contains(&it.path);
    for volume in changes.iter_mut().filter(is_lost) {
        volume.destructive = true;
        volume.notes.retain(|it| it != KEPT);
    }
}
