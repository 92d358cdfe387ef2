# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for psiscope(1).

_psiscope()
{
	local current=$2 previous=$3 subcommand='' words i
	local common='--cgroup --from --source --vmlinux --help'

	for ((i = 1; i < COMP_CWORD; i++)); do
		case ${COMP_WORDS[i]} in
		show | top | explain | check | record | plot)
			: "${subcommand:=${COMP_WORDS[i]}}" ;;
		--)
			# From the bash-completion package, if it is there.
			declare -F _command_offset >/dev/null && _command_offset $((i + 1))
			return ;;
		esac
	done

	case $previous in
	-f | --from | -o | --output | --vmlinux)
		compopt -o filenames
		mapfile -t COMPREPLY < <(compgen -f -- "$current")
		return ;;
	-c | --cgroup)
		compopt -o filenames
		mapfile -t COMPREPLY < <(compgen -d -- "${current:-/sys/fs/cgroup/}")
		return ;;
	-d | --duration | -r | --rate | --at)
		return ;;
	--source)
		words='module kcore files' ;;
	--state)
		words='io_some io_full mem_some mem_full cpu_some cpu_full irq_full nonidle' ;;
	*)
		case $subcommand in
		show) words="$common --at --json --raw --prometheus" ;;
		top) words="$common --rate" ;;
		explain) words="$common --at --duration --json --verbose" ;;
		check) words="$common --all --duration --json --ktap --" ;;
		record) words="$common --duration --rate --output --force --" ;;
		plot) words="$common --duration --rate --output --force --state" ;;
		*) words='show top explain check record plot --help --version --features' ;;
		esac ;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -F _psiscope psiscope
