# shellcheck shell=bash
# For the scripts that NativeRun starts. Their deadline is the test's.

# await_tcp PORT
# Waits until something listens on the port. It fails if the last job in the background ends first.
await_tcp() {
  until grep -qsE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$1") [0-9A-F:]+ 0A " /proc/net/tcp /proc/net/tcp6; do
    kill -0 $! || return
    sleep 0.02
  done
}

# await_text FILE TEXT
# Waits until the file has the text. It fails if the last job in the background ends first.
await_text() {
  until grep -qsF -- "$2" "$1"; do
    kill -0 $! || grep -qF -- "$2" "$1" || return
    sleep 0.02
  done
}

# await_rdma PORT [SPACE]
# Waits until this run has bound the port of the RDMA CM, in RDMA_PS_TCP or in the port space given in hex. It fails if
# the last job in the background ends first.
await_rdma() {
  local gid
  gid=$(tr -d : </sys/class/infiniband/rxe0/ports/1/gids/0)
  until grep -qsiE "@verbena-run/$EUID/${2:-106}$(printf %04x "$1")/[0-9a-f]*${gid: -8}$" /proc/net/unix; do
    kill -0 $! || return
    sleep 0.02
  done
}
