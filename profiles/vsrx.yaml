description: A vSRX beside the cluster
extends: mstr1-wrkr3
external_router: {kind: vsrx}
