# Writes make's rules for the order of compilation: each file follows the modules that it uses.
$1 == "use" && $2 ~ /^sixlane/ {
  user = FILENAME
  sub(/.*\//, "", user)
  sub(/\.f90$/, "", user)
  sub(/,.*/, "", $2)
  print user ".lo: " $2 ".lo"
}
