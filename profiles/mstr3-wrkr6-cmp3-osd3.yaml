description: Six workers, computes and dedicated storage
extends: common/large-flavors
