# Works if: api.endpoint=vip
# Needs: equal_managers
# Values: api.address api.endpoint

# A manager with a ready API outranks the others, and among equals the address stays where it is. The
# founder has to hold it before any API is ready. Two heirs may take it at once, and the router believes
# whichever spoke last. So the loser prompts the winner to speak again, which else takes five seconds.
hold_virtual_ip() {
  local address nic
  address=$(checked api.address '[0-9.]+')
  nic=$(find_nic control)
  retry apt_install keepalived
  write_file /etc/keepalived/keepalived.conf <<END
global_defs {
  enable_script_security
  script_user nobody nogroup
}
vrrp_script api_is_ready {
  script "/usr/bin/curl -fsk -o /dev/null https://127.0.0.1:6443/readyz"
  interval 1
  timeout 3
  fall 3
  weight 50
  init_fail
}
vrrp_instance api {
  interface $nic
  virtual_router_id $((${address##*.} % 255 + 1))
  priority 100
  higher_prio_send_advert true
  virtual_ipaddress {
    $address
  }
  track_script {
    api_is_ready
  }
}
END
  # Its package has enabled it. Any other manager starts it once it has joined, so that the founder
  # need not win the address.
  if founds_cluster; then systemctl start keepalived; fi
}

# At first boot:
if manages_cluster && [[ $(value api.endpoint) == vip ]]; then step virtual_ip hold_virtual_ip; fi
