#!/usr/bin/env bash
# Installs the last commit as a wheel and from a git URL, builds the stand-alone app,
# and runs the main job with each, away from the checkout.
set -euo pipefail
project="$(cd "$(dirname "$0")/.." && pwd)"
cd "$project"
. scripts/set-up.sh
install_system_packages scripts/debian/*.txt
install_uv

place="$(mktemp -d)"
trap 'chmod -R u+w "$place"; rm -rf "$place"' EXIT
chmod 755 "$place"
uv run --frozen scripts/make_sample_files.py "$place/data"
uv export --frozen --quiet --no-dev --no-emit-project --no-hashes -o "$place/versions.txt"

main_job() {
    "$@" train "$place/data/samples.npz" -o "$out/model.neucube"
    "$@" predict "$out/model.neucube" "$place/data/samples.npz" | grep -c ',fast,fast,'
    "$@" inspect "$place/data/recording.edf" --json | grep -o '"placed": {"[^"]*C3"'
    "$@" inspect "$place/data/workbook.xlsx" --target count --json | grep -o '"rain"'
    "$@" optimise "$place/data/samples.npz" --preset m1 --trials 2 --folds 2 --json | grep -o search_score
    "$@" report "$place/data/samples.npz" --preset m1 -o "$out/report.html"
}

rm -rf build/lib
uv build --quiet --wheel --out-dir "$place/wheel"
for source in "$(echo "$place"/wheel/*.whl)" "git+file://$project"; do
    echo "== $source"
    out="$(mktemp -d -p "$place")"
    uv venv --quiet --python "$project/.venv/bin/python" "$out/environment"
    uv pip install --quiet --python "$out/environment" --constraint "$place/versions.txt" "$source"
    cd "$out"
    main_job "$out/environment/bin/neucube-gui"
    xvfb-run -a "$out/environment/bin/neucube-gui" check
    cd "$project"
done

echo "== the stand-alone app, from a read-only folder, with no Python on the path"
scripts/build_app.sh
cp -r dist/neucube-gui "$place/app"
chmod -R a-w,a+rX "$place/app" "$place/data"
out="$(mktemp -d -p "$place")"
chmod 777 "$out"
app=(env PATH=/nowhere HOME="$out" "$place/app/neucube-gui")
# Nothing is read-only to root.
[ "$(id -u)" -ne 0 ] || app=(setpriv --reuid=nobody --regid=nogroup --clear-groups "${app[@]}")
cd "$out"
main_job "${app[@]}"
xvfb-run -a -f "$out/authority" sh -c 'chmod a+r "$XAUTHORITY" && exec "$@"' - "${app[@]}" check
