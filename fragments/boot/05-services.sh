# add_service NAME CALL SETTING...: makes a unit that calls one of these functions at boot. So no
# value is ever written into a unit or a script.
add_service() {
  project_functions | write_file /opt/heatgen/project.sh 600
  write_file /usr/local/sbin/heatgen-boot 700 <<'END'
#!/bin/bash
for module in /opt/heatgen/*.sh; do source "$module"; done
start
"$@"
END
  lines '[Unit]' "Description=heatgen: $2" \
    Wants=network-online.target After=network-online.target "Before=docker.service ${NODE_UNITS-}" \
    '[Service]' "ExecStart=/usr/local/sbin/heatgen-boot $2" "${@:3}" \
    '[Install]' WantedBy=multi-user.target |
    write_file "/etc/systemd/system/heatgen-$1.service"
  systemctl enable --no-reload "heatgen-$1.service"
}

# Those of the project's steps and of functions_override, which have no file on the node. Their
# other lines are for the first boot alone.
project_functions() (
  shopt -s extdebug
  for name in $(compgen -A function -X heatgen_keep); do
    [[ $(declare -F "$name") == *" /opt/heatgen/"* ]] || declare -f "$name"
  done
)

# on_every_boot FUNCTION: calls it now, and before Kubernetes starts after each reboot.
on_every_boot() {
  "$1"
  add_service "$1" "$1" Type=oneshot RemainAfterExit=yes
}
