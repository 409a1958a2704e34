# Values: boot_timeout functions_override role

# Gives up a little before Heat would, so that the failure names a step.
watch_clock() {
  local limit=$(($1 * 9 / 10))
  # Nothing is ever written to the pipe: it closes when the script ends, or the read times out.
  read -rt "$limit" || (($? > 128)) || return 0
  blame "not done after ${limit}s, which is most of boot_timeout" && kill $$
}

main() {
  local timeout entry call
  if is_set boot_timeout; then
    timeout=$(checked boot_timeout '[0-9.]+')
    exec 8> >(watch_clock "${timeout%.*}")
  fi
  STEP=functions_override
  value functions_override | sed 's/\r$//' >"$WORK/functions_override"
  bash -n "$WORK/functions_override" || fail "it is not valid bash"
  source "$WORK/functions_override"
  for entry in "${STEPS[@]}"; do
    read -ra call <<<"$entry"
    STEP=${call[0]}
    log "step $STEP: ${call[*]:1}"
    rm -f "$WORK/reason"
    "${call[@]:1}"
  done
  # Once for all the units that the steps have enabled.
  systemctl daemon-reload
  trap 'rm -rf "$WORK"' EXIT
  wait_condition_send SUCCESS "$(hostname) ($(value role)) is ready" "$SIGNAL_DATA"
  log SUCCESS
}

# At first boot:
main
