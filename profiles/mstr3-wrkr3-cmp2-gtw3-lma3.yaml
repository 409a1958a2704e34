description: Computes, gateways and monitoring
extends: common/monitoring
