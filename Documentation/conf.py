# SPDX-License-Identifier: GPL-2.0
# Sphinx's configuration, for "make docs".

project = "psiscope"
author = "The psiscope maintainers"
highlight_language = "none"
html_show_copyright = False
