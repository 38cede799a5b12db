#!/usr/bin/env bash
# Follows a new user on a bare Debian, in chroots: scripts/routes/debian.sh [SUITE [MIRROR]]
# On one system, `demo` and `test` set themselves up, and the module is installed and packaged. A
# second, which never has a checkout, installs that package with apt. Needs root.
# shellcheck source=scripts/routes/common.sh
source "$(dirname "$0")/common.sh"

((EUID == 0)) || fail "chroots need root"
install_system_packages debootstrap git

# inside SYSTEM USER <SCRIPT. The mounts live in a namespace of their own, and end with it.
inside() {
    # shellcheck disable=SC2016
    unshare --mount --pid --fork --kill-child bash -euc '
        mount -t proc proc "$1/proc"
        mount --rbind /dev "$1/dev"
        mount -t tmpfs shm "$1/dev/shm"
        exec env -u TMPDIR -u PYTHONPATH -u CMAKE_CXX_COMPILER_LAUNCHER -u CMAKE_ARGS \
            PATH=/usr/local/bin:/usr/bin:/usr/sbin:/bin:/sbin LC_ALL=C.UTF-8 \
            chroot "$1" setpriv --reuid="$2" --regid="$2" --init-groups \
            bash -euxc "unset HOME; export HOME=~; cd; $3"' inside "$work/$1" "$2" "$(cat)" </dev/null
}

debootstrap --variant=minbase --include=sudo,ca-certificates "${1:-bookworm}" "$work/builder" "${@:2}" >/dev/null
cp /etc/hosts "$work/builder/etc/"
cp -r /usr/local/share/ca-certificates "$work/builder/usr/local/share/" # a site's own, for its mirrors
cp -r "$root/scripts/routes" "$work/builder/opt/"
inside builder root <<'SCRIPT'
update-ca-certificates >/dev/null
printf '#!/bin/sh\nexit 101\n' | install /dev/stdin /usr/sbin/policy-rc.d # start no services
echo force-unsafe-io >/etc/dpkg/dpkg.cfg.d/quick
useradd --create-home user
echo 'user ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/user
SCRIPT
cp -a "$work/builder" "$work/bare"

clone_into "$work/builder/home/user/clone"
inside builder user <<'SCRIPT'
sudo chown -R user: clone
clone/gr-sparsefusion demo
clone/gr-sparsefusion test
cp "$(clone/gr-sparsefusion package)" /tmp/
clone/gr-sparsefusion install 2>&1 | tee log
if grep ^export log; then exit 1; fi # the system's own prefix needs no variable
rm -rf clone
/opt/routes/use_install.sh --cpp
sudo cmake -P /usr/local/share/gr-sparsefusion/uninstall.cmake
[[ -z $(find /usr/local -name '*sparsefusion*') ]]
SCRIPT

cp "$work"/builder/tmp/*.deb "$work/bare/tmp/"
inside bare user <<'SCRIPT'
sudo apt-get update -qq
sudo DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends /tmp/*.deb >/dev/null
/opt/routes/use_install.sh
sudo apt-get remove -y -qq gr-sparsefusion >/dev/null
[[ -z $(find /usr -name '*sparsefusion*') ]]
SCRIPT
