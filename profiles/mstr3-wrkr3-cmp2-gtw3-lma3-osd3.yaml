description: Computes, gateways, monitoring and dedicated storage
extends: common/large-flavors
