# SPDX-License-Identifier: GPL-2.0
# Sphinx's configuration, for "make docs".

project = "psiscope"
version = release = "1.1"
author = "The psiscope maintainers"
highlight_language = "none"
html_show_copyright = False
