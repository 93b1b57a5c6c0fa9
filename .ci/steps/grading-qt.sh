#!/usr/bin/env bash
# Builds a Qt 6 program as a submission, confined, and checks what QSettings reads in its config.
set -euo pipefail
# shellcheck source=.ci/install.sh
source .ci/install.sh
install_packages jq cmake make g++ patchelf qt6-base-dev

aalab=$PWD/target/release/aalab
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export AALAB_CACHE=$work/cache LC_ALL=C.UTF-8
cp -R .ci/qt-submission "$work/ada"
scene='scenefiles/é, b=c/edges.json'
install -D scenefiles/grading/edges.json "$work/course/$scene"
cd "$work"

# Qt would read nearly every line of this otherwise than aalab does.
mkdir course/template_inis
cat >course/template_inis/odd.ini <<INI
[io]
Scene = ${scene//\//\\}
output = '@out; put/odd.png'
[Canvas]
width = 64.0
height = 48
[Feature]
shadows = off
super-sample = Yes
texture-filter = 'Bilinear'
blur = no
note = "a, b; c\\d"
[Settings]
samples-per-pixel = 4.0
super-sampler-pattern = grid # or random
INI
"$aalab" render course/template_inis/odd.ini --out course/scenefiles/odd.png

cat >expected <<TEXT
IO/scene: $scene
IO/output: @out; put/odd.png
Feature/texture-filter: bilinear
Feature/note: a, b; c\\d
Settings/super-sampler-pattern: grid
Feature/shadows: 0
Feature/super-sample: 1
Feature/parallel: 1
Feature/blur: 0
Canvas/width: 64
Settings/samples-per-pixel: 4
the scene exists: 1
TEXT

# The program draws nothing, so its case fails, and keeps its log.
check() {
    "$aalab" grade --course course "$@" --set parallel=on --fresh --out grades || [ $? = 1 ]
    jq --join-output '.submissions[0].cases[0].log' grades/grades.json | diff expected -
}
check --program ada --build 'cmake -B build && cmake --build build'

# Qt's installer puts it in the home folder, where a program finds it by the path that it was linked with.
libraries=$(qmake6 -query QT_INSTALL_LIBS)
mkdir -p home/tools/6/lib
cp "$libraries/libQt6Core.so.6" home/tools/6/lib/libQtHome.so.6
headers=$(qmake6 -query QT_INSTALL_HEADERS)
g++ -std=c++17 -fPIC -isystem "$headers" -isystem "$headers/QtCore" ada/main.cpp -o ray \
    "$libraries/libQt6Core.so.6" -Wl,-rpath,"$work/home/tools/6/lib"
# Under another name, the system's copy cannot stand in for it.
patchelf --set-soname libQtHome.so.6 home/tools/6/lib/libQtHome.so.6
patchelf --replace-needed libQt6Core.so.6 libQtHome.so.6 ray
HOME=$work/home check --program ray
