"""launch.py PROGRAM --config-file FILE [ARG...]: runs one OpenStack program.

Debian keeps the scripts (nova-api, heat-engine, ...) in packages that also set up system
services, so the lab calls the same entry points from the python3-* packages directly.
"""

import importlib.metadata
import os
import sys
from typing import Any

import consoles
import short_tokens
import tuning


def keystone_application() -> object:
    from keystone.server import wsgi

    short_tokens.install()
    return wsgi.initialize_public_application()


def placement_application() -> object:
    from placement import wsgi

    os.environ["OS_PLACEMENT_CONFIG_DIR"] = os.path.dirname(sys.argv[2])
    return wsgi.init_application()


# These two come without a server of their own.
WSGI = {"keystone": keystone_application, "placement": placement_application}


def main() -> Any:
    del sys.argv[0]
    program = sys.argv[0]
    if program in WSGI:
        import waitress

        tuning.apply(program)
        port = int(os.environ[f"LAB_PORT_{program.upper()}"])
        return waitress.serve(WSGI[program](), host="127.0.0.1", port=port, connection_limit=900)
    # Loading comes first, because eventlet must patch the standard library before all else.
    run = importlib.metadata.entry_points(group="console_scripts")[program].load()
    tuning.apply(program)
    if program == "nova-compute":
        consoles.install()
    return run()


if __name__ == "__main__":
    sys.exit(main())
