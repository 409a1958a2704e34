description: One manager, computes and monitoring
extends: common/monitoring
