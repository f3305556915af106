#!/usr/bin/env bash
# build.sh TOOLS leaves the self-contained wheel and the tarball in dist/. `./dev wheel` runs it with environment.yml
# active, and gives the folder in which packaging/environment.yml is installed.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(cd "$here/../.." && pwd)
export PATH=$1/bin:$PATH
platform=manylinux_2_28_x86_64
most_bytes=25000000

fail() { echo "wheel: $*" >&2 && exit 1; }

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$CONDA_PREFIX/bin/python" -m pip wheel --disable-pip-version-check --no-deps --wheel-dir plain \
  --config-settings build-dir="$root/build/wheel" "$root"
wheel unpack plain/*.whl
name=$(echo voxflow-*)
licences=$name/$name.dist-info/licenses
python -B "$here/bundle.py" "$CONDA_PREFIX" "$name/voxflow" "$licences/bundled"
wheel pack "$name"
wheel=$(wheel tags --platform-tag $platform ./*.whl)

# The same files, less those for Python.
tree=$name-linux-x86_64
mkdir "$tree"
cp -r "$name"/voxflow/{bin,lib} "$licences" "$root"/{README.md,CHANGELOG.md,docs} "$tree"
tar --create --gzip --owner=0 --group=0 --sort=name --file "$tree.tar.gz" "$tree"

audit=$(auditwheel show "$wheel" | tr '\n' ' ')
confirmation='following platform tag: "manylinux_2_(17|2[4-8])_x86_64"'
[[ $audit =~ $confirmation ]] || fail "auditwheel does not confirm $platform: $audit"
(($(stat -c %s "$wheel") < most_bytes)) || fail "$wheel is larger than $most_bytes bytes"

mkdir -p "$root/dist"
cp "$wheel" "$tree.tar.gz" "$root/dist"
cd "$root" && du -h "dist/$wheel" "dist/$tree.tar.gz"
