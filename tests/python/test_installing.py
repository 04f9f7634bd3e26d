"""pip installs the package from a wheel, an sdist and a git URL, and the command then works."""

import os
import re
import shutil
import sys
import venv
import zipfile
from pathlib import Path

import pytest

import sixlane as sl
from support import EXAMPLE_RING, PATIENCE, ROOT, assert_same_bits, output_of, run

pytest.importorskip("auditwheel")
pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")

AUTOTOOLS = r"aclocal.*|auto(conf|header|m4te|make|reconf).*|libtoolize"

# Nothing here leads to the checkout. With the flags of ./dev, ccache has every object already.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("PYTHON", "SIXLANE_", "LD_LIBRARY_PATH", "GIT_"))
} | {"SIXLANE_CONFIGURE_FLAGS": os.environ.get("CONFIGURE_FLAGS", "")}


def attempt(*command, cwd=None, **variables):
    return run(*command, cwd=cwd, env=ENVIRONMENT | variables, timeout=10 * PATIENCE)


def succeed(*command, **options):
    result = attempt(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def path_without(pattern, folder):
    """Return a PATH that has all the programs of ours but those that match."""
    copies = []
    for place in dict.fromkeys(Path(entry).resolve() for entry in os.get_exec_path()):
        copies.append(folder / f"programs-{len(copies)}")
        copies[-1].mkdir()
        for program in place.glob("*"):
            if not re.fullmatch(pattern, program.name):
                (copies[-1] / program.name).symlink_to(program)
    return os.pathsep.join(map(str, copies))


def install(package, folder, **variables):
    """Install into a new environment, and return its folder."""
    venv.create(folder / "venv", symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "venv/bin/python"]
    succeed(*pip, "install", "--no-compile", package, cwd=folder, **variables)
    return folder / "venv"


def make_repository(folder):
    """Return a new repository of the project's files, as they are now."""
    repository = folder / "repository"
    listing = succeed(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT
    )
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@invalid"]
    succeed(*git, "init")
    succeed(*git, "add", "--all")
    succeed(*git, "commit", "--no-gpg-sign", "--no-verify", "--message", "Test")
    return repository


def assert_works(environment, beam):
    """Assert that an installation tracks as we do, with its own library and without OpenCL."""
    folder = environment.parent
    (folder / "libOpenCL.so.1").touch()  # The search for the loader ends here, and fails.
    options = {"cwd": folder, "LD_LIBRARY_PATH": str(folder)}
    shutil.copy(EXAMPLE_RING, folder)
    beam.save(folder / "in.csv")
    track = [environment / "bin/sixlane", "track", "ring.json", "--particles", "in.csv"]
    track += ["--turns", 20, "-o", "out.csv"]

    succeed(*track, **options)
    ring = sl.Elements.load(EXAMPLE_RING)
    expected = sl.Particles.load(folder / "in.csv", ring.reference)
    sl.TrackJob(ring, expected).track(20)
    assert_same_bits(sl.Particles.load(folder / "out.csv", ring.reference), expected)
    assert "No OpenCL driver was found" in attempt(*track, "--device", "opencl", **options).stderr

    script = "from sixlane._ffi import _library; print(_library.load()._name)"
    library = Path(output_of(attempt(environment / "bin/python", "-c", script, **options)).strip())
    assert library.is_relative_to(environment)
    return library


def assert_is_self_contained(wheel, library):
    assert re.fullmatch(rf"sixlane-{sl.version()}-py3-none-manylinux.+\.whl", wheel.name)
    linked = dict(re.findall(r"(lib[\w-]+)\S* => (\S+)", succeed("ldd", library)))
    bundled = {name for name, path in linked.items() if "/sixlane.libs/" in path}
    assert [name.rpartition("-")[0] for name in bundled] == ["libjson-c"]
    assert set(linked) - bundled <= {"libc", "libdl", "libm", "libpthread", "libz"}
    with zipfile.ZipFile(wheel) as archive:
        names = " ".join(archive.namelist())
    assert "licenses/libjson-c" in names
    assert "sixlane/py.typed" in names


def test_wheel_and_sdist(tmp_path, beam):
    """One test, since the wheel is built from the sdist and two workers would each make both."""
    repository = make_repository(tmp_path)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    succeed(repository / "bindings/packages/make_packages.sh", tmp_path, PATH=path)
    shutil.rmtree(repository)
    (wheel,), (sdist,) = tmp_path.glob("*.whl"), tmp_path.glob("*.tar.gz")
    for name in ("wheel", "sdist"):
        (tmp_path / name).mkdir()

    library = assert_works(install(wheel, tmp_path / "wheel", PATH=""), beam)
    assert_is_self_contained(wheel, library)

    path = path_without(f"{AUTOTOOLS}|.*fortran.*|f77|f95", tmp_path)
    assert_works(install(sdist, tmp_path / "sdist", PATH=path), beam)


def test_git_url(tmp_path, beam):
    repository = make_repository(tmp_path)
    environment = install(f"git+{repository.as_uri()}", tmp_path)
    shutil.rmtree(repository)
    assert_works(environment, beam)


def call_backend(hook, folder, **variables):
    script = f"import hatchling.build; hatchling.build.{hook}('..')"
    return attempt(sys.executable, "-c", script, cwd=make_repository(folder), **variables)


def test_missing_tools_are_named(tmp_path):
    path = path_without("cc|make|libtoolize", tmp_path)
    assert call_backend("build_wheel", tmp_path, PATH=path, CC="").stderr == (
        "sixlane cannot be built from source: PATH has no libtoolize, make, cc.\n"
        "On Debian or Ubuntu: sudo apt-get install libtool make build-essential\n"
    )


def test_editable_install_builds_nothing(tmp_path):
    output_of(call_backend("build_editable", tmp_path, PATH=""))
    assert len(list(tmp_path.glob("*-py3-none-any.whl"))) == 1


@pytest.mark.slow
def test_the_arm_wheel_gives_our_bits_under_qemu(tmp_path, beam):
    if not (shutil.which("qemu-aarch64") and shutil.which("aarch64-linux-gnu-gcc")):
        pytest.skip("QEMU and the cross-compiler for Arm are needed")
    scripts = make_repository(tmp_path) / "bindings/packages"
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    succeed(scripts / "make_arm_wheel.sh", tmp_path, PATH=path)
    (wheel,) = tmp_path.glob("*manylinux*_aarch64.whl")

    # This system has no json-c, so the wheel must bring its own.
    system, site = tmp_path / "system", tmp_path / "site"
    succeed(scripts / "unpack_arm_packages.sh", system, "python3", "libstdc++6")
    python = (system / "usr/bin/python3").resolve()
    target = ["--python-version", python.name.removeprefix("python"), "--only-binary=:all:"]
    for glibc in range(17, int(re.findall(r"manylinux_2_(\d+)", wheel.name)[-1]) + 1):
        target += ["--platform", f"manylinux_2_{glibc}_aarch64"]
    succeed(sys.executable, "-m", "pip", "install", "--target", site, *target, wheel)

    command = ["qemu-aarch64", "-L", system, python, "-m", "sixlane"]
    options = {"cwd": tmp_path, "PYTHONPATH": str(site), "PYTHONHOME": str(system / "usr")}
    assert "cpu:neon" in succeed(*command, "devices", **options)
    beam.save(tmp_path / "in.csv")
    track = ["track", EXAMPLE_RING, "--particles", "in.csv", "--turns", 20, "-o", "out.csv"]
    succeed(*command, *track, **options)
    ring = sl.Elements.load(EXAMPLE_RING)
    expected = sl.Particles.load(tmp_path / "in.csv", ring.reference)
    sl.TrackJob(ring, expected).track(20)
    assert_same_bits(sl.Particles.load(tmp_path / "out.csv", ring.reference), expected)
