#!/usr/bin/env bash
# Cross-compiles for 64-bit Arm into build/arm, and runs the C++ tests on an emulated Raspberry Pi 4
# processor. Arm's libraries are unpacked into a folder, not installed. Arguments go to ctest.
# shellcheck source=scripts/routes/common.sh
source "$(dirname "$0")/common.sh"

has apt-get || fail "Arm's libraries come from apt"
install_system_packages cmake ninja-build pkg-config g++-aarch64-linux-gnu qemu-user
out=$build/arm
sysroot=$out/sysroot

unpack_sysroot() {
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User=root
        -o Dir::State="$work" -o Dir::State::status=/dev/null -o Dir::Cache="$work")
    local package link
    mkdir -p "$work"/{lists,archives}/partial "$work/root"
    "${apt[@]}" update
    # shellcheck disable=SC2046
    "${apt[@]}" install --download-only --no-install-recommends $(listed "$root/requirements/build.apt" | grep -e '-dev$')
    for package in "$work"/archives/{lib,gnuradio,nlohmann,linux-libc,zlib}*.deb; do
        dpkg-deb --extract "$package" "$work/root"
    done
    [[ -e $work/root/lib ]] || ln -s usr/lib "$work/root/lib"
    find "$work/root" -lname '/*' | while read -r link; do # these would lead out of the folder
        ln -sfnr "$work/root$(readlink "$link")" "$link"
    done
    mkdir -p "$out"
    mv "$work/root" "$sysroot"
}
[[ -d $sysroot ]] || unpack_sysroot

export PKG_CONFIG_SYSROOT_DIR=$sysroot PKG_CONFIG_LIBDIR=$sysroot/usr/lib/aarch64-linux-gnu/pkgconfig
cmake -S "$root" -B "$out" -G Ninja --log-level=WARNING -Wno-dev --toolchain "$root/cmake/aarch64.cmake" \
    -DCMAKE_SYSROOT="$sysroot" -DENABLE_PYTHON=OFF -DCMAKE_UNITY_BUILD=ON
cmake --build "$out" --parallel "$(job_count)"

# The Pi 4 lacks the crypto extension, which qemu's Cortex-A72 has and some Highway releases ask
# of NEON. So each kernel must be NEON code, and neither use crypto nor test for it.
grep -l HWY_DYNAMIC_DISPATCH "$root"/lib/kernels/*.cc | while read -r kernel; do
    aarch64-linux-gnu-objdump -dr "$out/lib/CMakeFiles/gnuradio-sparsefusion.dir/kernels/${kernel##*/}.o" >"$work/code"
    grep -q N_NEON "$work/code" || fail "$kernel is not compiled for NEON"
    ! grep -Eq '\s(aes[a-z]+|sha[0-9][a-z0-9]*|pmull2?)\s+[vqs][0-9]|ChosenTarget' "$work/code" ||
        fail "$kernel depends on the crypto extension"
done

HOME=$work ctest --test-dir "$out" --output-on-failure --no-tests=error "$@"
