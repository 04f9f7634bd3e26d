# Writes an OpenCL C file as a C array of its lines. Each #include "..." is replaced by that file,
# the first time that it is met.
# Usage: awk -v folder=DIR -v file=NAME [-v array=NAME -v header=NAME] -f embed.awk

function embed(name,    path, line, status, parts) {
  if (name in seen) {
    return
  }
  seen[name] = 1
  path = folder "/" name
  while ((status = (getline line < path)) > 0) {
    if (line ~ /^#include "/) {
      split(line, parts, "\"")
      if (parts[2] != "kernels/dialect/real_c.h") {
        embed(parts[2])
      }
    } else {
      gsub(/[\\"]/, "\\\\&", line)
      print "    \"" line "\\n\","
      ++lines
    }
  }
  if (status < 0) {
    print "cannot read " path > "/dev/stderr"
    exit 1
  }
  close(path)
}

BEGIN {
  print "/* Generated from kernels/ by embed.awk. */"
  print "#include \"" (header != "" ? header : "backends/gpu/gpu.h") "\""
  array = array != "" ? array : "sxl_kernel_source"
  print "const char *const " array "[] = {"
  embed(file)
  print "};"
  print "const unsigned " array "_lines = " lines ";"
}
