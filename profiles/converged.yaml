description: Workers that also compute and store
extends: [common/quick-start, mstr3-wrkr3-cmp0]
