"""Real libraries and tools for the tests, from conda-forge and Debian, kept in the build tree."""

import fcntl
import os
import shutil
import subprocess
import unittest
from pathlib import Path

RIGS = Path(os.environ.get("CLUSTERDETECT_RIGS") or Path(os.environ["CLUSTERDETECT_BUILD"]) / "rigs")


def require(*programs):
    """The first of these that is installed. Without any, CI fails and a user's run skips."""
    for program in programs:
        if shutil.which(program):
            return shutil.which(program)
    if os.environ.get("CI"):
        raise AssertionError(f"{programs[0]} must be installed in CI")
    raise unittest.SkipTest(f"needs {' or '.join(programs)} on PATH")


def _run(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    if done.returncode != 0:
        raise AssertionError(f"{command}\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout


def rig(name, make):
    """A directory that `make` fills once, also when tests run side by side."""
    directory = RIGS / name
    RIGS.mkdir(parents=True, exist_ok=True)
    with open(RIGS / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (RIGS / f"{name}.done").exists():
            shutil.rmtree(directory, ignore_errors=True)
            make(directory)
            (RIGS / f"{name}.done").touch()
    return directory


def change_conda_environment(prefix, command, *arguments):
    conda = require("micromamba", "mamba", "conda")
    _run(conda, command, "--quiet", "--yes", "--prefix", prefix, "--override-channels", "-c", "conda-forge", *arguments)


def create_conda_environment(prefix, *packages):
    change_conda_environment(prefix, "create", *packages)


def conda(name, *packages):
    return rig(name, lambda prefix: create_conda_environment(prefix, *packages))


def activated(prefix):
    """The part of activation that matters to a build."""
    return {"CONDA_PREFIX": prefix, "PATH": f"{prefix}/bin:/usr/bin:/bin"}


def cmake(version):
    if version == "system":
        return require("cmake")
    return str(conda(f"cmake-{version}", f"cmake={version}") / "bin/cmake")


def _apt(release, architecture=None):
    """apt-get with a state of its own, for any release of the machine's Debian mirror."""
    require("apt-get")

    def options(state):
        settings = {
            "Dir::Etc::sourcelist": state / "sources.list",
            "Dir::Etc::sourceparts": "-",
            "Dir::State::lists": state / "lists",
            "Dir::State::status": os.devnull,
            "Dir::Cache": state,
            "APT::Sandbox::User": "root",
        }
        if architecture:
            settings.update({"APT::Architecture": architecture, "APT::Architectures": architecture})
        return ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in settings.items())]

    def make(state):
        listed = _run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian")
        signed = "[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"
        (state / "lists/partial").mkdir(parents=True)
        lines = (f"{kind} {signed} {listed.split()[0]} {release} main\n" for kind in ("deb", "deb-src"))
        (state / "sources.list").write_text("".join(lines))
        _run(*options(state), "update")

    return options(rig(f"apt-{release}-{architecture or 'native'}", make))


def unpack_debian(directory, *packages, release="bookworm", architecture=None):
    downloads = directory / "debs"
    downloads.mkdir(parents=True)
    _run(*_apt(release, architecture), "download", *packages, cwd=downloads)
    for package in downloads.iterdir():
        _run("dpkg", "-x", package, directory)
    shutil.rmtree(downloads)


def debian(name, *packages, **where):
    """Packages unpacked in a private tree; its prefix is the result / "usr"."""
    return rig(name, lambda directory: unpack_debian(directory, *packages, **where))


def debian_source(package):
    def make(directory):
        directory.mkdir()
        _run(*_apt("trixie"), "source", package, cwd=directory)
        next(path for path in directory.iterdir() if path.is_dir()).rename(directory / "source")

    return rig(f"source-{package}", make) / "source"


def conda_with_gloo():
    """A real conda environment with rdma-core, into which Debian's shared Gloo is copied."""

    def make(prefix):
        create_conda_environment(prefix, "rdma-core")
        gloo = debian("gloo", "libgloo-dev", "libgloo0") / "usr"
        for part in ("include", "lib"):
            shutil.copytree(gloo / part, prefix / part, symlinks=True, dirs_exist_ok=True)

    return rig("conda-gloo", make)


def static_gloo():
    """Gloo as its own build makes it, with the verbs transport."""

    def make(prefix):
        settings = ["-DUSE_IBVERBS=ON", "-DCMAKE_BUILD_TYPE=None", f"-DCMAKE_INSTALL_PREFIX={prefix}"]
        _run("cmake", "-S", debian_source("gloo"), "-B", prefix / "build", "-GNinja", *settings)
        _run("cmake", "--build", prefix / "build", "--target", "install")
        shutil.rmtree(prefix / "build")

    return rig("static-gloo", make)


def conda_pinned(*packages):
    """An environment that is named after its packages."""
    return conda("-".join(packages).replace("=", "-"), *packages)


def torch_environment():
    return conda_pinned("pytorch-cpu=2.9.1", "mpi4py", "python=3.12", "setuptools", "ninja")


def activated_compiler(prefix):
    """The variables that the activation of conda's compilers sets."""
    script = 'for file in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$file"; done >/dev/null; env -0'
    listed = _run("bash", "-c", script, env={name: str(value) for name, value in activated(prefix).items()})
    variables = dict(entry.split("=", 1) for entry in listed.split("\0") if entry)
    return {**{name: str(prefix / "bin" / variables[name]) for name in ("CC", "CXX")},
            **{name: variables[name] for name in ("CFLAGS", "CXXFLAGS", "LDFLAGS")}}


def debian_tree(name, libraries, others, *, with_libc, release, architecture=None):
    """A tree with `libraries` and the libraries that they need, and with `others` alone."""

    def make(directory):
        planned = _run(*_apt(release, architecture), "--simulate", "--no-install-recommends", "install", *libraries)
        needed = {line.split()[1] for line in planned.splitlines() if line.startswith(("Inst lib", "Inst zlib", "Inst ibverbs"))}
        toolchain = {"libc6", "libc6-dev", "linux-libc-dev", "libgcc-s1", "libstdc++6"}
        (directory / "usr/lib").mkdir(parents=True)
        unpack_debian(directory, *(needed | toolchain if with_libc else needed - toolchain), *others, release=release, architecture=architecture)
        for name in ("lib", "lib64"):
            if (directory / name).is_dir():
                shutil.copytree(directory / name, directory / "usr" / name, symlinks=True, dirs_exist_ok=True)
                shutil.rmtree(directory / name)
            (directory / name).symlink_to(f"usr/{name}")
        for link in directory.glob("usr/**/*"):
            if link.is_symlink() and os.readlink(link).startswith("/"):
                target = os.path.relpath(f"{directory}{os.readlink(link)}", link.parent)
                link.unlink()
                link.symlink_to(target)

    return rig(name, make)
