"""validate_once.py TOP ENV: the least that Heat does to validate one deployment, for timing."""

import sys
from pathlib import Path

import offline_heat
from project import new_public_key

if __name__ == "__main__":
    top, env = (Path(argument).resolve() for argument in sys.argv[1:])
    offline_heat.start()
    request = offline_heat.Request.load(top, [env], {"cluster_public_key": new_public_key()})
    sys.exit(offline_heat.validate(request))
