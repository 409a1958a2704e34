# With these profiles, the fewest servers that use every standard fragment. CI deploys them.
roles:
  ucp: {root_volume_size: 0}
