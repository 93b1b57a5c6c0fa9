#!/usr/bin/env bash
# Grades on a disk that a submission fills, and runs the Gradescope autograder as Gradescope does.
set -euo pipefail
# shellcheck source=.ci/install.sh
source .ci/install.sh

aalab=$PWD/target/release/aalab
released=$PWD/host/runner/tests/cli/released/0.1.0

# Writes a program that draws each case rightly, by handing over a student's image of it.
write_program() {
    cat >"$1" <<SCRIPT
#!/bin/sh
$2
output=\$(sed -n 's/^ *output = //p' "\$1")
case \$1 in
*grid*) echo $(base64 -w0 "$released/ada/grid.png") ;;
*) echo $(base64 -w0 "$released/ada/stratified.png") ;;
esac | base64 -d >"\$output"
SCRIPT
    chmod +x "$1"
}

if [ "${1-}" = full-disk ]; then
    cd "$2"
    mkdir disk
    mount -t tmpfs -o size=20m tmpfs disk
    printf '#!/bin/sh\nyes "pixel 1 2 3" >debug.log; sleep 1\n' >ada
    chmod +x ada
    write_program ben 'sleep 0.5'
    grade() { TMPDIR=$PWD/disk "$aalab" grade --course course --program "$@" --threads 2 --out grades; }
    grade ada ben
    jq --exit-status '.submissions | .[0].cases[0].causes == ["not-run"] and .[1].score == 11' grades/grades.json
    [ -z "$(ls -A disk)" ]
    # With room for a case's files but not for its image, nobody is graded, and the grades stay as they were.
    cp grades/grades.json before.json
    head -c 20M /dev/zero >disk/other || true
    truncate --size=-8K disk/other
    status=0
    grade ben || status=$?
    [ $status = 2 ]
    cmp before.json grades/grades.json
    exit
fi

install_packages jq unzip
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export AALAB_CACHE=$work/cache
cp -R "$released/course" "$work"
unshare --mount --map-root-user bash "$0" full-disk "$work"

cd "$work"
chmod 755 .
# Lays the files out as Gradescope's Autograder Specifications say, in the folder $1.
install_autograder() {
    "$aalab" autograder --course course "${@:2}" --out "$1.zip"
    mkdir -p "$1/submission"
    unzip -q "$1.zip" -d "$1/source"
    bash "$1/source/setup.sh"
    cp "$1/source/run_autograder" "$1"
}

install_autograder images
cp "$released/ada/stratified.png" "$released/bo/grid.png" images/submission
images/run_autograder
jq --exit-status '.score == 6 and any(.tests[]; .output | contains("<img src=\"data:image/png"))' images/results/results.json

if [ "$(id -u)" != 0 ]; then
    skip_part "only root can run the autograder's programs as another user"
    exit
fi
install_autograder programs --build 'cp ray.sh ray' --packages
# shellcheck disable=SC2016 # The program is to expand it.
write_program programs/submission/ray.sh '[ "$(id -un)" = nobody ] || exit; sleep 1'
programs/run_autograder &
sleep 1
jq --exit-status '.output | contains("not final")' programs/results/results.json
wait $!
jq --exit-status '.score == 11' programs/results/results.json
