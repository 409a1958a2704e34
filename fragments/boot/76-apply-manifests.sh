# Works if: kubernetes.manifests
# Needed if: node_type=ucp
# Needed if: node_type=master api.address
# Needs: join_service
# Values: kubernetes.manifests

# Each manifest is its text, or a URL with an optional `#sha256=` and checksum.
apply_manifests() {
  local count number file=$WORK/manifest.yaml
  count=$(value kubernetes.manifests | jq length)
  for ((number = 1; number <= count; number++)); do
    value kubernetes.manifests | jq -j ".[$number - 1]" >"$file"
    if [[ $(<"$file") =~ ^(https?://[^#[:space:]]+)(#sha256=([0-9a-f]+))?$ ]]; then
      download_manifest "${BASH_REMATCH[1]}" "${BASH_REMATCH[3]}" "$file"
    fi
    # Again, because a resource is refused until the definition above it is in force. On the server,
    # because large definitions do not fit in the annotation that the client would keep.
    attempt 10 admin_kubectl apply --server-side --force-conflicts --filename "$file" ||
      fail "Kubernetes refuses manifest $number of $count"
  done
}

# download_manifest URL CHECKSUM FILE
download_manifest() {
  retry download "$1" "$3"
  [[ -z $2 || $(sha256sum <"$3") == "$2 "* ]] || fail "${1%%\?*} does not match its checksum"
}

# At first boot:
if founds_cluster && is_set kubernetes.manifests; then step apply_manifests apply_manifests; fi
