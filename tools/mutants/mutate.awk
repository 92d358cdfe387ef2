# SPDX-License-Identifier: GPL-2.0
#
# Print the mechanical mutants of a C file, one in a line, with tabs between:
# the line's number, the mutant's name, and what replaces the line. A name is the
# function and the change, so that it stays when other lines move.

function emit(change, text,	name)
{
	name = scope ": " change
	if (seen[name]++)
		name = name " (" seen[name] ")"
	gsub(/\t/, " ", name)
	gsub(/\t/, " ", text)
	print NR "\t" name "\t" text
}

# Replace each match of a pattern in turn. A replacement of "+1" counts a number up.
function each(pattern, replacement,	at, old, new, change)
{
	for (at = 0; match(substr(code, at + 1), pattern); at += length(old) - 1) {
		at += RSTART
		old = substr(code, at, RLENGTH)
		new = replacement
		if (old == "!" && substr(code, at + 1, 1) == "=")
			continue
		if (new == "+1") {
			if (substr(code, at - 1, 1) ~ /[A-Za-z_]/)
				continue
			new = old + 1
		}
		change = old
		sub(/[^ ]+/, "{&}", change)
		emit(trim(substr(code, 1, at - 1) change substr(code, at + length(old))) \
		     " gets " (new == "" ? "nothing" : trim(new)),
		     substr($0, 1, at - 1) new substr($0, at + length(old)))
	}
}

function trim(text)
{
	gsub(/^[ \t]+|[ \t]+$/, "", text)
	return text
}

# Blank out comments and strings, and keep every column where it is.
function strip(text,	out, i, two, c)
{
	for (i = 1; i <= length(text); i++) {
		c = substr(text, i, 1)
		two = substr(text, i, 2)
		if (in_comment && two == "*/") {
			in_comment = 0
			out = out "  "
			i++
			continue
		}
		if (!in_comment && !in_string && two == "//")
			break
		if (!in_string && two == "/*")
			in_comment = 1
		if (!in_comment && c == "\"")
			in_string = !in_string
		out = out (in_comment || in_string && c != "\"" ? " " : c)
	}
	return out
}

{
	code = strip($0)
	if (code !~ /[^ \t]/ || code ~ /^#(if|e|inc)/)
		next
	if (!in_body && code ~ /^[a-z_#]/)
		scope = code !~ /^#/ && match(code, /[a-z_]+\(/) ? \
			substr(code, RSTART, RLENGTH - 1) : "top"

	each(" < ", " <= "); each(" <= ", " < "); each(" > ", " >= "); each(" >= ", " > ")
	each(" == ", " != "); each(" != ", " == "); each(" &&", " ||"); each(" [|][|]", " &&")
	each(" [+] ", " - "); each(" - ", " + "); each(" [*] ", " / "); each(" % ", " / ")
	each(" [+]= ", " -= "); each(" [|]= ", " = "); each(" &= ", " |= ")
	each(" & ", " | "); each(" [|] ", " & "); each(" << ", " >> ")
	each("[+][+]", "--"); each("--", "++")
	each("true", "false"); each("false", "true"); each("min[(]", "max("); each("max[(]", "min(")
	each("!", ""); each("[0-9]+", "+1")

	# A whole statement in one line, which declares and returns nothing.
	if (in_body && starts && code ~ /;[ \t]*$/ && code ~ /^\t+([a-z_*][^ ]*( [-+|&]?= |\(|;)|goto )/ &&
	    code !~ /^\t+(typeof|return [^;])/)
		emit("drop " trim(code), ";")

	starts = code ~ /([;{}):]|else)[ \t]*$/
	in_body = code ~ /^\{/ || in_body && code !~ /^\}/
}
