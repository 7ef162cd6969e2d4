#!/usr/bin/env bash
# build.sh LIBRARY: compiles the shim. Without Linux or a C compiler it makes nothing, and `verbena run` then says so.
set -euo pipefail
library=$1
sources=$(dirname "$0")
read -ra compiler <<<"${CC:-cc}"

if [[ $(uname) != Linux ]] || ! "${compiler[@]}" -E -include dlfcn.h - </dev/null >/dev/null 2>&1; then
  echo "The shim for 'verbena run' is left out: it needs Linux, a C compiler and libc's headers." >&2
  exit 0
fi
[[ -f $library && -z $(find "$sources" -newer "$library") ]] && exit 0
# Linking to glibc itself would record symbol versions that older hosts lack, so it is loaded through these two libraries.
libraries=(-ldl)
if [[ $("${compiler[@]}" -print-file-name=libdl.so.2) == /* ]]; then
  libraries=(-nodefaultlibs -lc_nonshared -lgcc -l:libdl.so.2 -l:libpthread.so.0)
fi
mkdir -p "$(dirname "$library")"
"${compiler[@]}" -std=gnu11 -O2 -Wall -Wextra -Werror -fno-delete-null-pointer-checks -shared -fPIC -pthread \
  -o "$library" "$sources"/*.c -Wl,-Bsymbolic,--no-as-needed "${libraries[@]}"
