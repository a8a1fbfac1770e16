#!/bin/sh
# Install what pip cannot, where it is missing and that is possible.
# `pdf` is Pango; `tests` is Chromium, Firefox, Poppler and MuPDF; `java` is for Spark.
# `verapdf` is the PDF validator, from conda-forge. `compiler` builds clevercsv, which has no wheel for Python 3.15.
# PYTHON is the environment's interpreter.
set -u

has_library() {
    "$PYTHON" -c "import ctypes.util, sys; sys.exit(not ctypes.util.find_library('$1'))"
}

debian="" brew=""
for wanted in "$@"; do
    case $wanted in
    pdf)
        has_library pangoft2-1.0 || { debian="$debian libpango-1.0-0 libpangoft2-1.0-0" brew="$brew pango"; }
        has_library harfbuzz-subset || debian="$debian libharfbuzz-subset0"
        ;;
    tests)
        command -v chromium >/dev/null || debian="$debian chromium"
        command -v firefox-esr >/dev/null || command -v firefox >/dev/null || debian="$debian firefox-esr"
        command -v pdftotext >/dev/null || { debian="$debian poppler-utils" brew="$brew poppler"; }
        command -v mutool >/dev/null || { debian="$debian mupdf-tools" brew="$brew mupdf-tools"; }
        ;;
    compiler)
        "$PYTHON" -c "import sys; sys.exit(sys.version_info >= (3, 15))" || command -v cc >/dev/null ||
            debian="$debian gcc libc6-dev"
        ;;
    java)
        command -v java >/dev/null || { debian="$debian default-jre-headless" brew="$brew openjdk@17"; }
        ;;
    verapdf)
        command -v verapdf >/dev/null || [ -x .venv/verapdf/bin/verapdf ] ||
            micromamba create --quiet --yes --prefix "$PWD/.venv/verapdf" --channel conda-forge verapdf ||
            echo "Put verapdf on the PATH, or install micromamba to fetch it." >&2
        ;;
    esac
done

# shellcheck disable=SC2086
if [ -n "$debian" ] && command -v apt-get >/dev/null; then
    [ "$(id -u)" = 0 ] && as_root="env" || as_root="sudo -n"
    echo "Installing$debian"
    $as_root apt-get update -qq &&
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $debian >/dev/null ||
        echo "That failed. As root, run: apt-get install$debian" >&2
elif [ -n "$brew" ] && command -v brew >/dev/null; then
    brew install $brew
fi
exit 0
