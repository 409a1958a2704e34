description: Computes and monitoring
extends: common/monitoring
