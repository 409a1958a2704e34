description: Three managers behind Octavia
extends: mstr3-wrkr3
