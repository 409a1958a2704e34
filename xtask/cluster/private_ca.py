"""A certificate authority that lasts for one run."""

import ssl
from pathlib import Path

from programs import run


class PrivateCa:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._certificate, self._key = self._issue("lab-ca", "-addext", "keyUsage=keyCertSign")

    @property
    def pem(self) -> str:
        return self._certificate.read_text()

    def server_context(self, *hosts: str) -> ssl.SSLContext:
        names = ",".join(f"DNS:{host}" for host in hosts)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        # An emulated guest knows best which cipher it is least slow at.
        context.options &= ~ssl.OP_CIPHER_SERVER_PREFERENCE
        context.load_cert_chain(
            *self._issue(
                hosts[0],
                *("-CA", str(self._certificate), "-CAkey", str(self._key)),
                *("-addext", f"subjectAltName={names}", "-addext", "basicConstraints=CA:false"),
            )
        )
        return context

    def _issue(self, name: str, *options: str) -> tuple[Path, Path]:
        certificate, key = self._folder / f"{name}.pem", self._folder / f"{name}.key"
        run(
            *("openssl", "req", "-x509", "-days", "7", "-subj", f"/CN={name}", *options),
            *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"),
            *("-out", certificate, "-keyout", key),
        )
        return certificate, key
