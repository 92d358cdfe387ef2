# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What every script on the host shares. It knows nothing of kernels. Results go to
# standard output, progress to standard error.

set -euo pipefail
shopt -s inherit_errexit nullglob

SCRIPTS=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
TOP=${SCRIPTS%/scripts}
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/psiscope
JOBS=${JOBS:-$(nproc)}
PATH=$PATH:/usr/sbin:/sbin

# The variables of a calling make must not reach the kernel's.
unset MAKEFLAGS MFLAGS MAKELEVEL MAKEOVERRIDES

say() { printf '  %-8s%s\n' "$1" "${*:2}" >&2; }
die() { printf '%s: %s\n' "${0##*/}" "$*" >&2; exit "${DIE_STATUS:-2}"; }
among() { [[ " $2 " == *" $1 "* ]]; }
has_apt() { command -v apt-get >/dev/null; }
digest() { sha256sum | cut -c1-12; }

# The comment at the top of the calling script is its manual.
usage() { sed -n '3,/^$/s/^# \?//p' "$0"; }

# Wait for the lock on $1, and hold it until unlock or the end of this shell.
lock()
{
	mkdir -p "${1%/*}"
	exec 9>"$1.lock"
	flock -n 9 || { say WAIT "for another user of $1"; flock 9; }
}

unlock() { exec 9>&-; }

# logged LOG COMMAND...: show the command's output only if it fails.
logged()
{
	"${@:2}" >"$1" 2>&1 && return
	tail -n 40 "$1" >&2
	die "$2 failed; its whole output is in $1"
}

# List the files of the checkout, the current directory, under the given paths.
source_files()
{
	if [[ -e .git ]]; then
		git ls-files -co --exclude-standard -- "$@"
	else
		find "$@" -type f ! -name '*.o' ! -name '*.mod*' ! -name '.*.cmd' | sed 's|^\./||'
	fi | while read -r file; do
		[[ ! -f $file ]] || echo "$file"
	done
}

# This checkout's own part of the cache.
workdir() { echo "$CACHE/work/${TOP##*/}-$(digest <<<"$TOP")"; }
