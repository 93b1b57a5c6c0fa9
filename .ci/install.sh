# shellcheck shell=bash
# What the CI steps use to get their tools, or to say that they cannot. Source it from the repository's root.

# Installs those of the named Debian packages that are missing.
install_packages() {
    local missing=() package sudo=()
    for package in "$@"; do
        dpkg-query --show --showformat '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs PyPI packages into target/venv, and puts that first on PATH.
install_python() {
    if [ ! -x target/venv/bin/pip ]; then
        python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
        python3 -m venv target/venv
    fi
    target/venv/bin/pip install --quiet --disable-pip-version-check "$@"
    PATH=$PWD/target/venv/bin:$PATH
}

# Says that part of a step was left out, and why. The summary of `.ci/run` repeats it.
skip_part() {
    echo "skipped: $1" | tee -a "${AALAB_CI_SKIPS:-/dev/null}"
}

# Leaves out the whole step. 77 is the status that Automake's test driver uses for that.
skip_step() {
    skip_part "$1"
    exit 77
}
