description: Dedicated computes and gateways
extends: [common/quick-start, mstr3-wrkr3-cmp2-gtw2]
