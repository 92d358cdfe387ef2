# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Disks with Debian on them, for the tests that install packages. Needs lib.sh.

# Print the name of a disk image of Debian 12 with the packages $1.
debian_disk()
{
	local disk

	disk=$CACHE/disks/$(digest <<<"$1").ext2
	lock "$disk"
	if [[ ! -f $disk ]]; then
		logged "$disk.log" mmdebstrap --variant=apt --format=ext2 "--include=$1" \
			--keyring=/usr/share/keyrings/debian-archive-keyring.gpg bookworm \
			"$disk.new" "$CACHE/apt/bookworm-amd64/sources.list"
		resize2fs "$disk.new" 2G >&2
		mv "$disk.new" "$disk"
	fi
	echo "$disk"
}

# disk_for DEB PACKAGES: make $tmp/disk a system with what DEB depends on, and PACKAGES.
disk_for()
{
	local needs disk

	needs=$(dpkg-deb -f "$1" Depends | sed 's/([^)]*)//g; s/ //g')
	disk=$(debian_disk "$needs,$2")
	cp --sparse=always "$disk" "$tmp/disk"
}
