"""Gives some users' tokens a shorter life. Keystone has only one setting for all."""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any


def seconds_file(user_id: str) -> Path:
    return Path(os.environ["LAB_DIR"], "state", f"token-seconds-{user_id}")


def install() -> None:
    from keystone.token.provider import Manager

    issue = Manager.issue_token

    def issue_briefly(self: Any, user_id: str, *args: Any, **options: Any) -> Any:
        file = seconds_file(user_id)
        if file.exists() and not options.get("expires_at"):
            options["expires_at"] = datetime.now(UTC) + timedelta(seconds=int(file.read_text()))
        return issue(self, user_id, *args, **options)

    Manager.issue_token = issue_briefly
