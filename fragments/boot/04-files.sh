# Values: binary_base_url

# write_file PATH [MODE]: saves standard input. The `install` of Ubuntu's Rust coreutils cannot
# read that over a file that exists.
write_file() {
  local draft
  draft=$(mktemp -p "$WORK") && cat >"$draft" && install -D -m "${2:-644}" "$draft" "$1" &&
    rm "$draft"
}
lines() { printf '%s\n' "$@"; }

# The lists are fetched again only after a failure, or for new sources.
# After a library is upgraded, needrestart could restart cloud-init, and so end this script.
apt_install() {
  [[ -e $WORK/apt && -z $(find /etc/apt -newer "$WORK/apt") ]] || apt-get -q update || return
  rm -f "$WORK/apt" && NEEDRESTART_SUSPEND=1 DEBIAN_FRONTEND=noninteractive \
    apt-get -qy -o DPkg::Lock::Timeout=300 --no-install-recommends install -- "$@" && touch "$WORK/apt"
}

# download URL FILE
download() { curl -fsSL --connect-timeout 20 --speed-time 60 -o "$2" --url "$1"; }

# What is fetched here runs as root, so it never comes over plain HTTP.
# download_release HOST/PATH FILE: from under binary_base_url if that is HTTPS, else from HOST.
download_release() {
  local mirror
  mirror=$(value binary_base_url)
  [[ $mirror == https://* ]] && download "${mirror%/}/$1" "$2" && return
  download "https://$1" "$2"
}
