# Needed if: boot.ca_certificates
# Values: boot.ca_certificates

# The system's store serves curl, apt and every container runtime.
trust_certificates() {
  value boot.ca_certificates | write_file /usr/local/share/ca-certificates/heatgen.crt
  update-ca-certificates
}

# At first boot:
# Not as a step, since the failure of any step must reach a Heat that has such a certificate.
if is_set boot.ca_certificates; then trust_certificates; fi
