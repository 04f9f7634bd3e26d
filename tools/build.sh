# shellcheck shell=bash
# Builds the library and the Python package.

# The tests build the same sources again in other folders, and ccache answers for the compilers.
# It hashes paths as they are given, so each such build lies two folders below its sources.
export PATH=/usr/lib/ccache:$PATH
export CCACHE_DIR=${CCACHE_DIR:-$root/build/cache/ccache} CCACHE_NOHASHDIR=1
# libtool runs for every file, and bash takes twice as long as dash to read it.
export CONFIG_SHELL=${CONFIG_SHELL:-/bin/sh}
# Describing the variables of the inlined kernels to a debugger takes a third of their build.
export KERNEL_CFLAGS=${KERNEL_CFLAGS--g1}

# make_in FOLDER ARGUMENTS...: shows only what the compiler and the tests have to say.
make_in() {
  make -j "$jobs" --silent --no-print-directory V=1 LIBTOOLFLAGS=--silent -C "$@" |
    sed -u '/^Making .* in /d'
}

configure_afresh() {
  local folder=$1 flags
  say "Configuring"
  read -ra flags <<<"${CONFIGURE_FLAGS:-}"
  quietly autoreconf --install
  rm -rf "$folder" # Make does not notice changed flags.
  mkdir -p "$folder"
  (cd "$folder" && quietly ../../configure "${flags[@]}" "${@:2}")
  say "Compiling"
}

# configure_in FOLDER OPTIONS...: does nothing where that was done before, in the same conditions.
configure_in() {
  [[ -x configure ]] || rm -f "$1/dev.stamp"
  local inputs="$* ${CONFIGURE_FLAGS:-} ${CC:-} ${CFLAGS:-} $KERNEL_CFLAGS"
  # configure looks for the tests' packages, so it runs again once they are there.
  inputs+=" without $(missing_packages "${test_packages[@]}")"
  when_changed "$1/dev.stamp" "$inputs" configure_afresh "$@"
}

build_library() {
  configure_in "$objects" --prefix="$prefix" --libdir="$prefix/lib"
  make_in "$objects" all
  # With -C, a library that has not changed is not replaced under a running program.
  quietly make -C "$objects" install INSTALL="install -C"
}

build_package() {
  local list
  [[ -x $venv/bin/python ]] || rm -f "$venv/dev.stamp"
  when_changed "$venv/dev.stamp" "$root $python" create_venv
  when_changed "$venv/package.stamp" "$(cksum pyproject.toml)" pip_install --editable .
  # As pip does for other packages: where Python may not cache bytecode, each start would compile.
  quietly "$venv/bin/python" -m compileall -q bindings/python/sixlane
  for list in "${requirements[@]}"; do
    when_changed "$venv/${list//\//-}.stamp" "$(cksum "$list")" pip_install -r "$list"
  done
}

# build [REQUIREMENTS...]: builds everything, and installs these lists of Python packages too.
build() {
  local requirements=("$@")
  mkdir -p build
  (
    flock 9 # Two builds at once would overwrite each other's files.
    side_by_side build_library build_package
  ) 9>build/lock
}
