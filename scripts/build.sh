# shellcheck shell=bash
# Sourced by the project's launchers, after find-jdk.sh: builds what is out of date, quietly and with no tests.

# build_if_stale ROOT PRODUCT MODULE PHASE SOURCE...
# Takes MODULE to Maven's PHASE, unless the file PRODUCT is newer than everything in the SOURCEs.
build_if_stale() (
  cd "$1" || exit 1
  local product=$2 module=$3 phase=$4 profiles=() log
  shift 4
  # Maven downloads the BOMs of every module that it reads, so only a system's own build reads those modules.
  [[ $module == testing/systems/* ]] && profiles=(-Psystems)
  [[ $product == */suite.classpath ]] && profiles=(-Psuite)
  [[ $product == */simulate.classpath ]] && profiles=(-Psimulate)
  # The check is under the lock too, or a second launcher would take a half-written jar for a fresh one.
  exec 9<.
  if command -v flock >/dev/null; then flock 9; elif command -v lockf >/dev/null; then lockf -s 9; fi
  [[ -f $product && -z $(find "$@" -newer "$product" -print -quit) ]] && exit 0

  need_maven
  echo "verbena: building $module" >&2
  # A running JVM keeps a jar that is removed, but not one that is overwritten.
  rm -f "$product"
  [[ $module != cli ]] || rm -f {cli,nio}/target/verbena-nio.jar
  trap 'rm -f "$product"; exit 1' INT TERM HUP
  if ! log=$(mvn -B -ntp -q -Dstyle.color=never -Dquick -Dmaven.test.skip=true ${profiles[@]+"${profiles[@]}"} -pl "$module" -am "$phase" 2>&1 </dev/null); then
    rm -f "$product"
    printf '%s\nverbena: the build failed\n' "$log" >&2
    exit 1
  fi
  touch "$product"
)

# build_cli ROOT
build_cli() {
  build_if_stale "$1" cli/target/verbena.jar cli package pom.xml {verbs,soft,ibverbs,srp,sdp,nio,doctor,explain,testkit,uverbs,cli}/{pom.xml,src/main}
}

# build_acceptance ROOT
build_acceptance() {
  build_cli "$1"
  build_if_stale "$1" testing/acceptance/target/main.built testing/acceptance compile {testing/acceptance,testkit}/{pom.xml,src/main}
}

# acceptance_class_path ROOT
acceptance_class_path() {
  echo "$1/testing/acceptance/target/classes:$1/testkit/target/classes:$1/cli/target/verbena.jar"
}

# build_contract_suite ROOT
build_contract_suite() {
  build_if_stale "$1" testing/acceptance/target/suite.classpath testing/acceptance test-compile pom.xml \
    {verbs,soft,ibverbs,srp,sdp,nio,doctor,explain,testkit,uverbs,cli}/{pom.xml,src/main} testing/acceptance/{pom.xml,src}
}

# contract_suite_class_path ROOT
contract_suite_class_path() {
  local target=$1/testing/acceptance/target
  echo "$target/test-classes:$target/classes:$(<"$target/suite.classpath")"
}
