description: Computes, monitoring and dedicated storage
extends: common/large-flavors
