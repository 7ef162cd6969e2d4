# shellcheck shell=bash
# Sourced by run-jar.sh: keeps the JVM's AOT cache (JEP 483) for the command. A command never depends on the cache, and
# waits for it only if VERBENA_AOT is 'wait'. If that is 'off', no cache is made or used.

# suits_aot_cache JVM_OPTION...
# Other options may make the JVM refuse the cache, or refuse to start with one.
suits_aot_cache() {
  local option
  for option; do
    [[ $option == -D* || $option == -Xm[sx]* || $option == -Xss* ]] || return
  done
}

# is_current JAR CACHE
# A cache has the modification time of its jar. One of another user's is not trusted, since it holds code.
is_current() {
  [[ -f $2 && -O $2 && ! $1 -nt $2 && ! $1 -ot $2 ]]
}

# make_aot_cache JAR CACHE NICENESS
# An empty cache records that this failed, so that it is not tried again for the same jar and JDK.
make_aot_cache() (
  local jar=$1 cache=$2 work=$2.work
  # The folder is the lock too. An old one was left by a run that was killed.
  find "$work" -prune -mmin +10 -exec rm -rf {} + || true
  mkdir "$work" || exit 0
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' HUP INT TERM
  sh -c 'echo $PPID' >"$work/$HOSTNAME.pid"
  is_current "$jar" "$cache" && exit 0
  touch -r "$jar" "$work/time"
  # On a file system that rounds times or changes owners, no cache would be current, and every command would make one.
  is_current "$jar" "$work/time" || exit 0
  unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
  local java=(nice -n "$3" "$JAVA_HOME/bin/java" -XX:+UseSerialGC)
  # Method profiles (JEP 515) are left out, since code that is compiled from them was measured to be slower at its peak.
  # Machine code is left out, since hosts with different processors may share a home folder.
  "${java[@]}" -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching -XX:-AOTRecordTraining \
    -XX:AOTCacheOutput="$work/new" -jar "$jar" --train-aot-cache || true
  "${java[@]}" -XX:AOTMode=on -XX:AOTCache="$work/new" -jar "$jar" --version || : >"$work/new"
  touch -r "$work/time" "$work/new"
  rm -f "${cache%-*}"-*.aot
  mv -f "$work/new" "$cache"
)

# is_being_made CACHE
# Removes the lock of a run on this host that was killed, so that no command waits for it.
is_being_made() {
  local pid
  if read -r pid <"$1.work/$HOSTNAME.pid" && ! kill -0 "$pid"; then rm -rf "$1.work"; fi
  [[ -d $1.work && -z $(find "$1.work" -prune -mmin +10) ]]
}

# make_aot_cache_later JAR CACHE
# Starts once this process has ended, so that it takes no CPU from a measurement. It gives up on a long-lived server.
make_aot_cache_later() (
  {
    # Whoever waits for the end of a pipe or for a lock that the command inherited must not wait for this too.
    local descriptor
    for descriptor in /dev/fd/*; do
      descriptor=${descriptor##*/}
      if [[ $descriptor != [012*] ]]; then eval "exec $descriptor>&-"; fi
    done
    cd /
    while kill -0 $$; do
      ((SECONDS < 600)) || exit 0
      sleep 1
    done
    is_current "$1" "$2" || make_aot_cache "$1" "$2" 19
  } &
)

# find_aot_cache JAR FOLDER
# Sets aot_cache to a cache that can be used, or else leaves it and sees that one is made.
find_aot_cache() {
  local jar=$1 folder=$2 place content cache
  [[ ${VERBENA_AOT:-} != off && $folder == /* ]] || return 0
  # The name depends on the contents, because two releases may have one path and one modification time.
  place=$(cksum <<<"$jar $JAVA_HOME $EUID")
  content=$(cksum "$jar" "$JAVA_HOME/release" 2>/dev/null | cksum) || return 0
  cache=$folder/verbena-${place%% *}-${content%% *}.aot
  if ! is_current "$jar" "$cache"; then
    mkdir -p "$folder" 2>/dev/null && [[ -w $folder ]] || return 0
    if [[ ${VERBENA_AOT:-} == wait ]]; then
      is_being_made "$cache" || make_aot_cache "$jar" "$cache" 0
      # Another command may be making it.
      local deadline=$((SECONDS + 120))
      while is_being_made "$cache" && ((SECONDS < deadline)); do sleep 1; done
    else
      make_aot_cache_later "$jar" "$cache"
    fi </dev/null >/dev/null 2>&1 || true
  fi
  if is_current "$jar" "$cache" && [[ -s $cache ]]; then
    # shellcheck disable=SC2034 # It is the caller's.
    aot_cache=$cache
  fi
}
