# Usage: awk -f folders.awk PAGE USES
#
# PAGE has a table whose first column names folders, from the lowest row to the highest. Each line
# of USES is a file and a file that it uses. This prints each use of a folder that is neither the
# file's own nor in an earlier row, and each file whose folder the table lacks.

function folder_of(path) {
  sub("/[^/]*$", "", path)
  return path
}

FILENAME == ARGV[1] {
  cells = split($0, cell, "|")
  for (rest = cells > 2 ? cell[2] : ""; match(rest, /`(kernels|lib)[a-z_\/]*`/);) {
    row[substr(rest, RSTART + 1, RLENGTH - 2)] = FNR
    rest = substr(rest, RSTART + RLENGTH)
  }
  next
}

{
  own = folder_of($1)
  other = folder_of($2)
  if (!(own in row)) {
    print $1 ": the table lacks " own
  } else if (other != own && !((other in row) && row[other] < row[own])) {
    print $1 ": it uses " $2
  }
}
