# SPDX-License-Identifier: GPL-2.0
# Give get_recent_times() the clamp: a delta above one and a half periods
# counts as 0. times_prev has moved by then, which rewinds the reader.
/^\t\ttimes\[s\] = delta;$/i\
\t\tif (delta > psi_period + (psi_period >> 1))\
\t\t\tdelta = 0;
