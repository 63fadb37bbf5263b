# Fills in the man page's template from the --help of the program that $PCSAMPLE names.

function fail(message) {
  print "cannot make the man page: " message > "/dev/stderr"
  exit 1
}

# Puts the lines that the program prints in `lines`, and returns their number.
function run(words, lines,    command, count, line) {
  command = "\"$PCSAMPLE\" " words
  while ((command | getline line) > 0) lines[++count] = line
  close(command)
  if (!count) fail("`" ENVIRON["PCSAMPLE"] " " words "` printed nothing")
  return count
}

# A bare hyphen or quote would be typeset as one that a shell does not know.
function roff(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  gsub(/'/, "\\(aq", text)
  gsub(/`/, "\\(ga", text)
  gsub(/\^/, "\\(ha", text)
  gsub(/~/, "\\(ti", text)
  return "\\&" text
}

function trim(text) {
  gsub(/^ +| +$/, "", text)
  return text
}

function is_continuation(line) {
  return match(line, /^ +/) && RLENGTH >= HELP_COLUMN
}

# One option or positional. Names that reach the help's column have the help on the next line.
function print_entry(line, following,    spec, help) {
  spec = is_continuation(following) && trim(line) !~ /[^, ]  / ? line : substr(line, 1, HELP_COLUMN)
  help = trim(substr(line, length(spec) + 1))
  spec = trim(spec)
  gsub(/, *-/, ", -", spec)
  sub(/:\{/, "{", spec)
  gsub(/ REQUIRED| \.\.\./, "", spec)
  if (match(spec, /=[a-z0-9.]+$/)) spec = substr(spec, 1, RSTART - 1) " (default " substr(spec, RSTART + 1) ")"
  print ".TP\n\\fB" roff(spec) "\\fR"
  if (help != "") print roff(help)
}

function print_command(verb,    lines, count, i, line, part) {
  print ".SS pcsample " verb
  count = run(verb " --help", lines)
  for (i = 1; i <= count; i++) {
    line = lines[i]
    if (line == "" || line ~ /^Usage: / || (part == "" && line ~ /^ +pcsample /)) continue
    if (tolower(line) ~ /^(positionals|options):$/) {
      part = "entries"
    } else if (line ~ /^Examples?:$/) {
      part = "examples"
      print ".PP\n" line "\n.PP\n.RS 4\n.EX"
    } else if (part == "entries" && !is_continuation(line)) {
      print_entry(line, lines[i + 1])
    } else {
      print roff(trim(line))
    }
  }
  if (part == "examples") print ".EE\n.RE"
}

# The program's own help lists each verb as "  pcsample VERB OPERANDS   what it does".
BEGIN {
  HELP_COLUMN = 30
  run("--version", version)
  count = run("--help", overview)
  for (i = 1; i <= count && overview[i] !~ /^(Usage|Options|OPTIONS):/; i++) {
    if (overview[i] !~ /^ +pcsample /) continue
    usage = trim(overview[i])
    sub(/  .*/, "", usage)
    usages[++verbs] = usage
    split(usage, words, " ")
    gsub(/\[|\]/, "", words[2])
    names[verbs] = words[2]
  }
  if (!verbs) fail("the program's --help lists no verbs")
}

$0 == "@SYNOPSIS@" {
  print ".nf"
  for (i = 1; i <= verbs; i++) print roff(usages[i])
  print ".fi"
  next
}

$0 == "@COMMANDS@" {
  for (i = 1; i <= verbs; i++) print_command(names[i])
  next
}

{
  sub(/@VERSION@/, version[1])
  print
}
