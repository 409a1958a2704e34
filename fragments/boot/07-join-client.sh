# Works if: kubernetes_installer
# Needs: equal_managers one_first_node
# Values: api.voucher manager_secret worker_secret

# Both ends of a join derive the same certificate authority from the role's secret, and each
# trusts only that. So TLS proves that both know the secret, which itself is never sent.
join_role() { if node_is worker; then echo worker; else echo manager; fi; }
join_port() { if [[ $1 == worker ]]; then echo 9451; else echo 9450; fi; }
join_secret() { value "$1_secret"; }

# make_join_keys ROLE: fills /etc/heatgen/ROLE with ca.pem, cert.pem and key.pem.
make_join_keys() {
  local keys=/etc/heatgen/$1
  [[ $(join_secret "$1") ]] || fail "this node has no $1_secret"
  install -d -m 700 "$keys"
  # The prefix is the fixed PKCS #8 header of an Ed25519 key (RFC 8410); the hash is the key.
  {
    base64 -d <<<MC4CAQAwBQYDK2VwBCIEIA==
    join_secret "$1" | openssl dgst -sha256 -binary
  } | openssl pkey -inform DER -out "$WORK/ca.key"
  openssl req -x509 -key "$WORK/ca.key" -subj "/CN=heatgen $1s" -days 36500 -out "$keys/ca.pem"
  openssl ecparam -genkey -name prime256v1 -noout -out "$keys/key.pem"
  openssl req -new -key "$keys/key.pem" -subj /CN=heatgen-node |
    openssl x509 -req -CA "$keys/ca.pem" -CAkey "$WORK/ca.key" -set_serial 1 -days 36500 \
      -extfile <(echo "subjectAltName=IP:$(value nic.control.address)") -out "$keys/cert.pem"
}

call_first_node() {
  local keys node
  keys=/etc/heatgen/$(join_role)
  node=$(first_node)
  jq '.metadata + {voucher: ."api.voucher"}' /etc/heatgen/values.json |
    curl -fsS --noproxy '*' --max-time 120 --data-binary @- -o "$WORK/answer" \
      --cacert "$keys/ca.pem" --cert "$keys/cert.pem" --key "$keys/key.pem" \
      --url "https://$node:$(join_port "$(join_role)")/$1" && return 0
  echo "$node" >>"$WORK/unhelpful"
  return 1
}

# An empty answer means "not yet".
answer_from_first_node() {
  : >"$WORK/answer"
  retry call_first_node "$1"
  [[ -s $WORK/answer ]]
}

# ask QUESTION: prints the first node's answer, once it has one.
ask() {
  [[ -e /etc/heatgen/$(join_role)/cert.pem ]] || make_join_keys "$(join_role)"
  wait_until answer_from_first_node "$1"
  cat "$WORK/answer"
}
