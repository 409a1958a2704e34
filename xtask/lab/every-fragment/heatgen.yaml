# With these profiles, the fewest servers that use every standard fragment.
roles:
  ucp: {root_volume_size: 0}
