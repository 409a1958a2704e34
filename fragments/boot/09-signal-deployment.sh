# Works if: boot.signal=deployment
# Needs: signal_login
# Values: boot.signal

# deployments_under KEY: prints the software deployments that Heat has filed so.
deployments_under() {
  log_in_to_cloud && call_heat "${SIGNAL_URL%%/stacks/*}/software_deployments/metadata/$1"
}

# Heat drops a signal that comes before it waits for this very server.
heat_awaits_this_server() {
  deployments_under "$(value signal.key)" >"$WORK/deployments" &&
    grep -qF "$(</var/lib/cloud/data/instance-id)" "$WORK/deployments"
}

post_signal_to_deployment() {
  python3 /opt/heatgen/deployment_outputs.py <"$WORK/signal" >"$WORK/outputs" &&
    attempt 10 heat_awaits_this_server &&
    call_heat "${SIGNAL_URL%wait_handle/signal}ready/signal" -o /dev/null \
      --data-binary "@$WORK/outputs"
}

# At first boot:
if [[ $(value boot.signal) == deployment ]]; then
  post_signal() { post_signal_to_deployment; }
fi
