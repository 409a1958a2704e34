# Turns the signal for a wait condition into that for a software deployment.
import json
import sys

signal = json.load(sys.stdin)
if signal["status"] == "SUCCESS":
    print(json.dumps({"data": json.dumps({signal["id"]: signal["data"]})}))
else:
    print(json.dumps({"failure": signal["reason"]}))
