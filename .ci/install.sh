# shellcheck shell=bash
# Sourced as root on Debian 12, from the checkout's top: installs what ./check all needs and is missing.

# What the tests of 'verbena run' compile against and run.
packages=(
  gcc libc6-dev gdb python3 libibverbs-dev librdmacm-dev ibverbs-providers ibverbs-utils rdmacm-utils rdma-core python3-pyverbs
  perftest qperf fio ucx-utils libfabric-bin openmpi-bin libopenmpi-dev iproute2 tshark
)

missing=()
command -v mvn >/dev/null || missing+=(maven)
command -v shellcheck >/dev/null || missing+=(shellcheck)
command -v git >/dev/null || missing+=(git)
for package in "${packages[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
if ((${#missing[@]})); then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
fi

# Those tests run as nobody, who must be able to read what is installed here.
shared=/opt/verbena

# They also run on a much newer rdma-core than Debian's. With no micromamba, the tests that need it say how to get it.
if [[ ! -x $shared/rdma-core/bin/rping ]] && command -v micromamba >/dev/null; then
  micromamba create -y -q -p "$shared/rdma-core" -c conda-forge 'rdma-core>=60'
fi

# Debian 12 has no JDK 25 of its own. With no micromamba either, ./check says how to get one.
if ! bash scripts/find-jdk.sh 2>/dev/null && command -v micromamba >/dev/null; then
  prefix=$shared/openjdk-25
  export JAVA_HOME=$prefix/lib/jvm
  [[ -x $JAVA_HOME/bin/javac ]] || micromamba create -y -q -p "$prefix" -c conda-forge 'openjdk=25'
fi
