# Each is run in the folder of its name. tests/cli/cases.rs says what the answers mean.
check/address-of-dhcp: {run: check -t top.yaml, expect: noticed}
check/boolean-read-later: {run: check -t top.yaml, expect: clean}
check/braces-beside-plain: {run: check -t top.yaml, expect: warning}
check/cloud-configs-collide: {run: check -t top.yaml, expect: warning}
check/crlf-boot-script: {run: check -t top.yaml, expect: warning, says: carriage return}
check/default-egress-again: {run: check -t top.yaml, expect: warning, says: one for TCP}
check/fip-no-router: {run: check -t top.yaml, expect: noticed}
check/fip-race-server-port: {run: check -t top.yaml, expect: warning}
check/group-never-attached: {run: check -t top.yaml, expect: warning}
check/groups-on-open-network: {run: check -t top.yaml, expect: error}
check/icmp-port-range: {run: check -t top.yaml, expect: error}
check/identical-duplicate: {run: check -t top.yaml, expect: warning}
check/key-beside-underscore: {run: check -t top.yaml, expect: clean}
check/no-break-space: {run: check -t top.yaml, expect: error, says: 'U+00A0'}
check/octal-permissions: {run: check -t top.yaml, expect: clean}
check/ports-without-protocol: {run: check -t top.yaml, expect: error}
check/protocol-number: {run: check -t top.yaml, expect: clean}
check/raw-without-header: {run: check -t top.yaml, expect: warning}
check/subnet-too-small: {run: check -t top.yaml, expect: error}
check/user-data-through-mime: {run: check -t top.yaml, expect: error}
check/utf16-template-skipped: {run: check ., expect: noticed}
diff/addresses-swapped: {run: diff env.yaml env.yaml -t old.yaml -t new.yaml, expect: fails}
diff/create-only-deployment: {run: diff env.yaml env.yaml -t old.yaml -t new.yaml, expect: deferred}
diff/json-env-ignored: {run: diff old new, expect: destructive}
diff/open-count-becomes-known: {run: diff old-env.yaml new-env.yaml -t old.yaml -t new.yaml, expect: destructive}
diff/remote-stack-loses-volume: {run: diff old-env.yaml new-env.yaml -t old.yaml -t new.yaml, expect: destructive}
diff/removal-by-id: {run: diff old-env.yaml new-env.yaml -t old.yaml -t new.yaml, expect: destructive}
diff/removal-list-from-attribute: {run: diff old-env.yaml new-env.yaml -t old.yaml -t new.yaml, expect: destructive}
diff/removal-under-open-count: {run: diff old-env.yaml new-env.yaml -t old.yaml -t new.yaml, expect: destructive}
diff/scaling-group-shrinks: {run: diff env.yaml env.yaml -t old.yaml -t new.yaml --fail-on destructive, expect: destructive, says: '3 to delete'}
diff/two-templates: {run: diff old.yaml new.yaml, expect: destructive}
diff/unread-group-shrinks: {run: diff old-env.yaml new-env.yaml -t old.yaml -t new.yaml, expect: destructive}
diff/url-template-swapped: {run: diff old-env.yaml new-env.yaml -t old.yaml -t new.yaml, expect: destructive}
diff/volume-backup-restored: {run: diff old-env.yaml new-env.yaml -t old.yaml -t new.yaml, expect: destructive}
render/pod-range-too-small: {run: render --profile k0s --out out --set kubernetes.pod_cidr=172.20.0.0/23, expect: refused}
