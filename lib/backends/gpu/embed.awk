# Writes an OpenCL C file as a C array of its lines. Each #include "..." is replaced by that file,
# the first time that it is met. The file that NVRTC reads first becomes a second array.
# Usage: awk -v folder=DIR -v file=NAME [-v cuda_dialect=NAME] -f embed.awk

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

function write_array(array, header, name) {
  lines = 0
  print "#include \"" header "\""
  print "const char *const " array "[] = {"
  embed(name)
  print "};"
  print "const unsigned " array "_lines = " lines ";"
}

BEGIN {
  print "/* Generated from kernels/ by embed.awk. */"
  write_array("sxl_kernel_source", "backends/gpu/gpu.h", file)
  if (cuda_dialect != "") {
    write_array("sxl_cuda_dialect", "backends/cuda/nvrtc.h", cuda_dialect)
  }
}
