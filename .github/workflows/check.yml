name: check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    # The tests expect Debian's builds of the native programs, and make network namespaces.
    container:
      image: debian:12
      options: --privileged --init --shm-size 1g
    env:
      # The cache is kept from the container's HOME, and Java takes root's home from the password file.
      MAVEN_OPTS: -Duser.home=/github/home
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates curl bzip2
      - uses: actions/checkout@v5
        with:
          # The tests build the last release from its commit.
          fetch-depth: 0
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "25"
          cache: maven
      - uses: mamba-org/setup-micromamba@v2
      - shell: bash
        run: |
          git config --global --add safe.directory "$PWD"
          source .ci/install.sh
          ./check all

  archives:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "25"
          cache: maven
      - run: mvn -B -ntp -Dquick -DskipTests -pl dist -am package
      - uses: actions/upload-artifact@v4
        with:
          name: archives
          path: dist/target/verbena-*.tar.gz
          if-no-files-found: error
