#!/usr/bin/env bash
# install.sh SOURCE BUILD checks what `cmake --install` gives, after it has been moved to another folder.
set -euxo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cmake --install "$2" --prefix first >/dev/null
mv first moved

[[ $(cd moved/include && LC_ALL=C && echo *) == "voxflow.h voxflow_errors.h" ]]
nm --dynamic --demangle --defined-only "$(find moved -name libvoxflow.so)" >symbols
grep -q voxflow::v1::register_pair symbols
[[ $(sed 's/voxflow::v1:://g' symbols | grep -c voxflow::) == 0 ]]

zcat moved/share/man/man1/voxflow.1.gz | sed 's/\\[&]//g; s/\\-/-/g' >page
for command in register apply devices; do grep -qx ".SH \"VOXFLOW ${command^^}\"" page; done
grep -qx -- '.B -o, --output FIELD' page
moved/bin/voxflow register --help | grep -oE -- '^  --[a-z-]+' | while read -r flag; do grep -q -- "^.B $flag" page; done

cmake -S "$1/examples/library" -B outside -DCMAKE_PREFIX_PATH="$work/moved" --log-level=WARNING
[[ $(grep -ciE '^(ITK|fmt|Boost|OpenCL)_' outside/CMakeCache.txt) == 0 ]]
cmake --build outside
[[ $(outside/register_files absent.nii absent.nii field.nii 2>&1) == "error: absent.nii: "* ]]
