"""Reads a server's user_data as cloud-init would, and runs none of it."""

import base64
import email
import json
from typing import Any

import yaml

from cloud import Json

VALUES_FILE = "/etc/heatgen/values.json"


def parts(server: Json) -> list[str]:
    """Returns the documents in it: the parts if it is MIME, or else the whole."""
    whole = base64.b64decode(server["OS-EXT-SRV-ATTR:user_data"] or "")
    bodies: list[Any] = [whole]
    if whole.lower().startswith((b"content-type:", b"mime-version:")):
        leaves = (
            part for part in email.message_from_bytes(whole).walk() if not part.is_multipart()
        )
        bodies = [part.get_payload(decode=True) for part in leaves]
    return [body.decode(errors="replace") for body in bodies]


def cloud_config(part: str) -> Json | None:
    return yaml.load(part, yaml.CSafeLoader) if part.startswith("#cloud-config") else None


def values_of(server: Json) -> Json:
    """Returns the values that the server's boot script would read."""
    configs = filter(None, map(cloud_config, parts(server)))
    files = (file for config in configs for file in config.get("write_files", []))
    return next((json.loads(file["content"]) for file in files if file["path"] == VALUES_FILE), {})
