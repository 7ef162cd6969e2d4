# shellcheck shell=bash
# Sourced by both launchers, before anything else: it prepares the descriptors and the locale for all that they start.

# A closed standard descriptor would be taken by the next file that is opened. So each is filled with /dev/null, opened
# in the wrong direction: using it fails as it would have, and the command can tell that it was closed.
# Standard error stays writable until the JVM starts, so that a launcher's own messages do not fail.
stderr_was_closed=''
# If only standard error is closed, bash leaves the launcher's own text open on it.
if [[ /dev/fd/2 -ef $0 ]] || ! true 9>&2; then
  exec 2>/dev/null
  stderr_was_closed=yes
fi
true 2>/dev/null 9<&0 || exec 0>/dev/null
true 2>/dev/null 9>&1 || exec 1</dev/null

# The JVM decodes file names by the locale, and knows only ASCII if none is set or if one that is named is not installed.
# In the second case 'locale' prints a warning, which has spaces. UTF-8 includes ASCII, so no name stops working.
case $(locale charmap 2>&1) in
  ANSI_X3.4-1968 | *ASCII | *' '*) { export LC_ALL=C.UTF-8; } 2>/dev/null ;;
esac

# archive_classes JAR ARCHIVE
# Keeps the classes that explaining a log loads, ready to be mapped. An empty archive records that this failed.
archive_classes() {
  mkdir -p "${2%/*}" && : >"$2.$$" || return
  "$JAVA_HOME/bin/java" -XX:ArchiveClassesAtExit="$2.$$" -jar "$1" explain --json >/dev/null \
    <<<'Jan  1 00:00:00 host kernel: Failed status 12: wr_id 0 syndrom 0x81' || : >"$2.$$"
  mv -f "$2.$$" "$2"
}

# run_jar JAR CACHE_FOLDER ARGUMENT...
run_jar() {
  local jar=$1 cache=$2 options archive key
  shift 2
  read -ra options <<<"${VERBENA_JAVA_OPTS:-}"
  local given="${options[*]:-} ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${_JAVA_OPTIONS:-}"
  # The commands make little garbage, and this collector starts soonest and costs the data path least.
  if [[ $given != *-XX:+Use*GC* ]]; then
    options=(-XX:+UseSerialGC ${options[@]+"${options[@]}"})
  fi
  # Most of a run of explain is the JVM's start.
  if [[ ${1:-} == explain ]]; then
    key=$(cksum <<<"$jar $JAVA_HOME")
    archive=$cache/explain-${key%% *}.jsa
    if [[ ! -f $archive || $jar -nt $archive || $JAVA_HOME/release -nt $archive ]]; then
      archive_classes "$jar" "$archive" 2>/dev/null || true
    fi
    if [[ -s $archive ]]; then
      # A JVM that cannot use the archive does without, and must not say so on standard output.
      options=(-XX:SharedArchiveFile="$archive" '-Xlog:cds*=off,aot*=off' ${options[@]+"${options[@]}"})
    fi
  fi
  # The JVM prints its warnings, such as that a thread cannot start, on standard output, where they would corrupt data.
  if [[ $given != *-Xlog* && $given != *-verbose* ]]; then
    options=(-Xlog:disable '-Xlog:all=warning,cds*=off,aot*=off:stderr' ${options[@]+"${options[@]}"})
  fi
  [[ -z $stderr_was_closed ]] || exec 2</dev/null
  exec "$JAVA_HOME/bin/java" ${options[@]+"${options[@]}"} -jar "$jar" "$@"
}
