description: Converged workers and monitoring
extends: common/monitoring
