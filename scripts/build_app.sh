#!/usr/bin/env bash
# Builds dist/neucube-gui. PyInstaller cannot follow an editable install, so it gets a plain one.
set -euo pipefail
project="$(cd "$(dirname "$0")/.." && pwd)"
cd "$project"
. scripts/set-up.sh
install_uv
export UV_PROJECT_ENVIRONMENT=build/environment
rm -rf build/lib # setuptools would pack files that have since been deleted
uv sync --quiet --frozen --no-editable --no-dev --group build --reinstall-package neucube-gui
uv run --no-sync pyinstaller --noconfirm --log-level WARN neucube_gui.spec

# Running the example leaves its compiled kernels in the app. A Mac's bundle is signed, and must
# not change.
[ "$(uname)" != Darwin ] || exit 0
for program in dist/neucube-gui/[nN]eu*; do
    NEUCUBE_BUILDING=1 QT_QPA_PLATFORM=offscreen "$program" check
done
