# shellcheck shell=bash
# Sourced by the scripts of PreviousReleaseTest, in a folder that has the old release's build in old/.

export XDG_STATE_HOME=$PWD/state
quick=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC)
declare -A jars=([old]=$PWD/old/cli/target/verbena.jar [new]=$CHECKOUT/cli/target/verbena.jar)

# verbena old|new ARGUMENT...
verbena() {
  "$JAVA_HOME/bin/java" "${quick[@]}" -jar "${jars[$1]}" "${@:2}"
}

# serve old|new ARGUMENT...
# Sets 'server' to its process and 'address' to where it listens. Its standard output goes to served.out.
serve() {
  : >served.err
  "$JAVA_HOME/bin/java" "${quick[@]}" -jar "${jars[$1]}" "${@:2}" >served.out 2>served.err </dev/null &
  server=$!
  trap 'kill "$server" 2>/dev/null || true' EXIT
  until address=$(grep -aohm1 'listening on [0-9.]*:[0-9]*' served.out served.err); do
    kill -0 "$server" || { cat served.err && false; }
    sleep 0.05
  done
  address=${address##* }
}

stop() {
  kill "$server"
  wait "$server"
}
