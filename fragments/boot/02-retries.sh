log() { printf 'heatgen: %s\n' "$*" >&2; }

# The reason is kept in a file because it may be given in a subshell. The first one is the cause;
# later ones are only its callers failing in turn.
blame() { [[ -s $WORK/reason ]] || printf %s "$*" >"$WORK/reason"; }

fail() {
  log "$*"
  blame "$*"
  exit 1
}

# attempt COUNT COMMAND...: repeats until it succeeds. Bash ignores errexit in COMMAND, so a
# function must join its parts with &&. Arguments may be secret, and are never logged.
attempt() {
  local left=$1 pause=1
  shift
  until "$@"; do
    ((--left > 0)) || return 1
    log "trying $1 again in ${pause}s"
    sleep "$pause"
    pause=$((pause < 32 ? pause * 2 : pause))
  done
}

# For what a passing fault can break.
retry() { attempt 10 "$@" || fail "$1 failed 10 times"; }

# For what takes as long as it takes; boot_timeout ends it. It looks often at first, since other
# nodes may be waiting for this one.
wait_until() {
  local tries=0
  until "$@"; do
    ((tries++ % 30)) || log "waiting for $1"
    ((tries < 9000)) || fail "gave up waiting for $1"
    sleep $((tries < 240 ? 1 + tries / 60 : 5))
  done
}
