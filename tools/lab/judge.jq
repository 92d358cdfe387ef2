# SPDX-License-Identifier: GPL-2.0
# Hold an answer of "explain --json" against a scene. The victim's largest reason counts.

# An empty pattern asks for nothing.
def fits($pattern): $pattern == "" or (. // "" | test("^(\($pattern))$"));
def is($path): $path == "" or . == $path;

def by_reason:
	if . == null or (.kind == "unknown" and (.kind | fits($kind) | not)) then "unknown"
	elif (.kind | fits($kind) | not) then "wrong"
	elif .limit and (.limit.cgroup | is($limit) | not) then "wrong"
	elif .culprit and (.culprit.cgroup | is($culprit) | not) then "wrong"
	elif .culprit and (.culprit.kind | fits($holder) | not) then "wrong"
	elif $limit != "" and .limit == null then "unknown"
	elif $culprit + $holder != "" and .culprit == null then "unknown"
	else "right" end;

(.reasons | map(select(.cgroup == $victim and .state == $state + "_some")) | first) as $reason |
(.causes | join(" ")) as $screen |
($reason | by_reason) as $by_reason |
(if $note == "" or ($kind != "" and $by_reason != "unknown") then $by_reason
 elif any(.notes[]; .kind == $note and any(.tasks[]; .cgroup == $victim)) then "right"
 else "unknown" end) as $verdict |
(if $verdict == "right" and ($screen | test($says) | not) then "unknown" else $verdict end) +
" \($reason.kind // "-") \($reason.limit.cgroup // "-") \($reason.culprit.kind // "-")" +
" \($reason.culprit.cgroup // "-")"
