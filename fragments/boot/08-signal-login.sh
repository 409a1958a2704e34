# Works if: boot.signal=HEAT_SIGNAL|deployment
# Values: boot.signal proxy.url

# A token may expire before the node is done, so here Heat gives the node a user instead, and the
# node gets a new token for each call.
call_cloud() {
  local options=(-fsS --max-time 60 -H 'Content-Type: application/json')
  if is_set proxy.url; then options+=(--noproxy '*'); fi
  curl "${options[@]}" "$@"
}

# Sets SIGNAL_URL, and the token for call_heat.
log_in_to_cloud() {
  local urls
  urls=$(value signal.user | python3 /opt/heatgen/keystone_login.py "$WORK/login") &&
    SIGNAL_URL=${urls#* } &&
    call_cloud -o /dev/null -D - --data-binary "@$WORK/login" --url "${urls% *}" |
    sed -En 's/^X-Subject-Token: *(\S+).*/X-Auth-Token: \1/ip' >"$WORK/token"
}

call_heat() { call_cloud -H "@$WORK/token" --url "$@"; }

post_signal_as_user() {
  log_in_to_cloud && call_heat "$SIGNAL_URL" -o /dev/null --data-binary "@$WORK/signal"
}

# At first boot:
if [[ $(value boot.signal) == HEAT_SIGNAL ]]; then
  post_signal() { post_signal_as_user; }
fi
