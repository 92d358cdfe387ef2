# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The guest's root file system, assembled in $ROOT. Part of "boot".

# Copy the shared libraries that the program $1 needs, the loader included.
add_libraries()
{
	local library

	{ ldd "$1" 2>/dev/null || true; } | { grep -o '/[^ ]*' || true; } | while read -r library; do
		[[ -e $ROOT/$library ]] || install -D "$library" "$ROOT/$library"
	done
}

# The same for another architecture, where ldd cannot run.
add_cross_libraries()
{
	local name path

	for name in $("${CROSS}readelf" -d "$1" 2>/dev/null | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p'); do
		[[ ! -e $ROOT/lib/$name ]] || continue
		: "${SYSROOT:=$(sysroot)}"
		path=$(find "/usr/${CROSS%-}/lib" "$SYSROOT"/{,usr/}lib -name "$name" -print -quit)
		[[ $path ]] || die "$1 needs $name, which there is not for $ROW_ARCH"
		install -D "$path" "$ROOT/lib/$name"
		add_cross_libraries "$path"
	done
}

# add_file HOST_PATH GUEST_PATH: a file or a directory, with its libraries.
add_file()
{
	local file

	[[ -e $1 ]] || die "cannot copy $1 into the guest: no such file"
	mkdir -p "$(dirname "$ROOT/$2")"
	cp -RLT --remove-destination "$1" "$ROOT/$2"
	find -L "$1" -type f -perm -u+x ! -name '*.sh' | while read -r file; do
		"add${CROSS:+_cross}_libraries" "$file"
	done
}

add_program()
{
	local path

	path=$(type -P "$1") || die "cannot copy $1 into the guest: no such program"
	add_file "$path" "/usr/bin/${path##*/}"
}

add_base()
{
	local busybox

	if has_apt; then
		busybox=$("$VM/fetch" bookworm "$DEB_ARCH" busybox-static)/bin/busybox
	else
		busybox=$(type -P busybox)
	fi
	mkdir -p "$ROOT"/{bin,sbin,dev,etc,guest,out,proc,root,run,scratch,sys,tmp,usr/bin}
	mkdir -p "$ROOT/lib/modules/$RELEASE"
	chmod 1777 "$ROOT/tmp"
	add_file "$busybox" /bin/busybox
	cp "$VM/guest/init" "$ROOT/"
	[[ ! -d $KERNEL_DIR/drivers ]] || cp -R "$KERNEL_DIR/drivers" "$ROOT/guest/"
	printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/:/bin/sh >"$ROOT/etc/passwd"
	printf '%s\n' root:x:0: nogroup:x:65534: >"$ROOT/etc/group"
}

add_own_programs()
{
	local programs program

	programs=$("$VM/programs" "$ROW")
	while read -r program; do
		add_program "$program"
	done <<<"$programs"
	# For "psiscope top" at a prompt.
	for program in {,/usr}/lib/terminfo/{l/linux,v/vt100,x/xterm,x/xterm-256color}; do
		[[ ! -f $program ]] || add_file "$program" "$program"
	done
}

pack()
{
	touch "$ROOT/lib/modules/$RELEASE"/modules.{order,builtin,builtin.modinfo}
	depmod -b "$ROOT" "$RELEASE"
	chmod -R go+rX "$ROOT"
	(cd "$ROOT" && find . -print0 | cpio -o0 -H newc -R 0:0 --quiet) >"$1"
}
