description: Dedicated computes
extends: [common/quick-start, mstr3-wrkr3-cmp2]
