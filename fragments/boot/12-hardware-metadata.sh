# Works if: hardware_metadata
# Values: hardware_metadata

prepare_metadata_files() {
  local file=/usr/share/metadata/lab-metadata.yaml problem
  value hardware_metadata | write_file "$file" 600
  problem=$(python3 /opt/heatgen/hardware_metadata.py "$file" </etc/heatgen/values.json)
  [[ -z $problem ]] || fail "$problem"
}

# At first boot:
if is_set hardware_metadata; then step hardware_metadata prepare_metadata_files; fi
