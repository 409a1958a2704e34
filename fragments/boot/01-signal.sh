# Values: proxy.url

# wait_condition_send STATUS REASON [JSON]: tells Heat the result. JSON becomes wc_data.
wait_condition_send() {
  python3 /opt/heatgen/signal_body.py "$1" "$2" "${3:-\"empty\"}" >"$WORK/signal"
  attempt 8 post_signal
}

post_signal() {
  local command options=()
  command=$(value signal)
  [[ $command =~ X-Auth-Token:\ ([^\']+)\' ]] || return
  local header="X-Auth-Token: ${BASH_REMATCH[1]}"
  [[ $command != "curl --insecure "* ]] || options+=(--insecure)
  if is_set proxy.url; then options+=(--noproxy '*'); fi
  curl -fsS --max-time 60 "${options[@]}" -o /dev/null -H @<(echo "$header") \
    -H 'Content-Type: application/json' --data-binary "@$WORK/signal" --url "${command##* }"
}
