description: Ironic on a flat network, with simulated machines
extends: mstr1-wrkr3-vbmc1
