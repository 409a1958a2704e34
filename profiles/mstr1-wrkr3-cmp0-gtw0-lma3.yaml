description: One manager, converged workers and monitoring
extends: common/monitoring
