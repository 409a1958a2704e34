description: Three managers, two workers and two databases
extends: mstr3-wrkr2-db2
