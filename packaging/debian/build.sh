#!/usr/bin/env bash
# The launcher's `package`: builds a Debian package for this system's release, and prints its path.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../../scripts/setup.sh"

(($# == 0)) || fail "usage: ./gr-sparsefusion package"
has dpkg-deb || fail "a Debian package can be built only on Debian, Ubuntu and their kin"
prepare _native package
[[ $python == /usr/bin/* && $(cached Gnuradio_DIR) == /usr/lib/* ]] ||
    fail "build/ does not use the system's Python and GNU Radio, which a package must. Delete it, and leave any environment."

umask 022
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
stage=$work/debian/gr-sparsefusion
DESTDIR=$stage cmake --install "$build" --prefix /usr --strip >/dev/null
chmod -R u=rwX,go=rX "$stage"
mv "$stage"/usr/share/doc/gr-sparsefusion/{LICENSE,copyright}
install -D -t "$stage/DEBIAN" "$root"/packaging/debian/{postinst,prerm}
echo "activate-noawait ldconfig" >"$stage/DEBIAN/triggers"

# The bindings work with one minor version of Python. dpkg-shlibdeps ties GNU Radio's the same way.
minor=$("$python" -c 'import sys; print(sys.version_info.minor)')
version=$(cached CMAKE_PROJECT_VERSION)
cd "$work"
cp "$root/packaging/debian/control" debian/
cat >debian/changelog <<TEXT
gr-sparsefusion ($version) unstable; urgency=medium

  * Release $version.

 -- gr-sparsefusion developers <>  $(date -R)
TEXT
echo "libgnuradio-sparsefusion ${version%.*} gr-sparsefusion" >"$stage/DEBIAN/shlibs"
find "$stage" -type f -name '*.so*' -exec dpkg-shlibdeps -xgr-sparsefusion --warnings=0 {} +
dpkg-gencontrol -P"$stage" \
    -V"python:Depends=python3 (>= 3.$minor~), python3 (<< 3.$((minor + 1)))" \
    -V"run:Depends=$(listed "$root/requirements/run.apt" | paste -sd,)"
(cd "$stage" && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)

package=$build/gr-sparsefusion_${version}_$(dpkg --print-architecture).deb
dpkg-deb --root-owner-group --build "$stage" package.deb >/dev/null
mv package.deb "$package"
say "install it with: sudo apt install $package"
echo "$package"
