# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for psiscope(1).

_psiscope()
{
	local current=$2 previous=$3 subcommand='' words i
	local live='--cgroup --pid --from --source --vmlinux --help' span='--since --until'

	for ((i = 1; i < COMP_CWORD; i++)); do
		case ${COMP_WORDS[i]} in
		show | top | explain | check | record | plot | timeline | episodes | triggers | \
		balloon)
			: "${subcommand:=${COMP_WORDS[i]}}" ;;
		--)
			# From the bash-completion package, if it is there.
			declare -F _command_offset >/dev/null && _command_offset $((i + 1))
			return ;;
		esac
	done

	case $previous in
	-f | --from | -o | --output | --vmlinux | --qmp | --metrics)
		compopt -o filenames
		mapfile -t COMPREPLY < <(compgen -f -- "$current")
		return ;;
	-c | --cgroup | --host-cgroup)
		compopt -o filenames
		mapfile -t COMPREPLY < <(compgen -d -- "${current:-/sys/fs/cgroup/}")
		return ;;
	-d | --duration | -r | --rate | --at | --pid | --since | --until | --try | --max-size | \
	--guest-critical | --host-critical | --bias | --threshold)
		return ;;
	--max)
		compopt -o nospace
		words='io_some= io_full= mem_some= mem_full= cpu_some= cpu_full= irq_full=' ;;
	--source)
		words='module kcore files' ;;
	--stalls)
		words='module bpf none' ;;
	--state)
		words='io_some io_full mem_some mem_full cpu_some cpu_full irq_full nonidle' ;;
	*)
		case $subcommand in
		show) words="$live --all --at --json --raw --prometheus" ;;
		top) words="$live --stalls $span --rate" ;;
		explain) words="$live --stalls $span --at --duration --output --force --json --verbose" ;;
		check) words="$live --stalls $span --all --duration --max --isolate --json --ktap --" ;;
		record) words="$live --stalls --all --duration --rate --output --force --max-size
			--shrink --metrics --" ;;
		plot) words="$live $span --duration --rate --output --force --state --threshold" ;;
		timeline) words="--cgroup --from --help $span --duration --threshold
			--verbose --json" ;;
		episodes) words="--cgroup --from --help $span --duration --threshold
			--state --json" ;;
		triggers) words="$live $span --duration --try --json" ;;
		balloon) words='--qmp --from --vmlinux --help --duration --rate --max --dry-run
			--guest-critical --host-critical --bias --host-cgroup --json' ;;
		*) words='show top explain check record plot timeline episodes triggers balloon
			--help --version --features' ;;
		esac ;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -F _psiscope psiscope
