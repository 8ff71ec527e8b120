"""Packs what `make install` installs, as a tarball and as a wheel.

`make dist` runs this as a script. pip imports it as a build backend (PEP 517).
"""

from __future__ import annotations

import base64
import hashlib
import os
import platform
import re
import shlex
import shutil
import stat
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SOURCES = Path(__file__).resolve().parent.parent
NAME = "runnel_mpi"
SUMMARY = "An MPI library built around streams, with mpiexec and the compiler wrappers"


def version() -> str:
    found = re.search(r'^version = "(.+)"$', (SOURCES / "Cargo.toml").read_text(), re.MULTILINE)
    if not found:
        sys.exit("Cargo.toml has no version")
    return found[1]


@contextmanager
def installation() -> Iterator[Path]:
    if platform.system() != "Linux":
        sys.exit("Runnel runs only on Linux")
    for tool in ("cargo", "make", "cc"):
        if not shutil.which(tool):
            sys.exit(f"building Runnel needs Rust, make and a C compiler, and {tool} is missing")
    with tempfile.TemporaryDirectory() as directory:
        prefix = Path(directory, f"runnel-{version()}")
        command = ["make", "-C", str(SOURCES), "install", "DESTDIR=", f"PREFIX={prefix}"]
        subprocess.run(command, check=True)
        yield prefix


def write_tarball(prefix: Path, directory: Path) -> Path:
    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = 0
        member.uname = member.gname = "root"
        return member

    path = directory / f"{prefix.name}-linux-{platform.machine()}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        archive.add(prefix, prefix.name, filter=anonymous)
    return path


def replace_link(link: Path) -> None:
    """A wheel cannot hold a link, and a copy of a library would be a second MPI in the process."""
    target = link.resolve()
    link.unlink()
    if link.parent.name == "bin":
        shutil.copy(target, link)
    elif link.suffix == ".so":
        link.write_text(f"INPUT({target.name})\n")
    else:
        # An empty filter, which the loader replaces with the library itself.
        flags = f"-Wl,-soname,{target.name},--filter,$ORIGIN/{target.name},-z,noexecstack"
        compiler = shlex.split(os.environ.get("CC") or "cc")
        command = [*compiler, "-shared", "-nostdlib", flags, "-xc", os.devnull, "-o", str(link)]
        subprocess.run(command, check=True)


def platform_tag(files: list[bytes]) -> str:
    """Names the oldest C library that will do, so that pip refuses an older system."""
    needed = max(int(minor) for data in files for minor in re.findall(rb"GLIBC_2\.(\d+)", data))
    return f"manylinux_2_{needed}_{platform.machine()}"


def record(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def metadata() -> bytes:
    fields = f"Metadata-Version: 2.1\nName: {NAME}\nVersion: {version()}\nSummary: {SUMMARY}\n"
    fields += "Description-Content-Type: text/markdown\n\n"
    return fields.encode() + (SOURCES / "README.md").read_bytes()


def write_wheel(prefix: Path, directory: Path) -> Path:
    """Changes the tree at `prefix`. The wheel puts it at the root of the environment."""
    for link in [path for path in prefix.rglob("*") if path.is_symlink()]:
        replace_link(link)
    stem = f"{NAME}-{version()}"
    paths = {
        f"{stem}.data/data/{path.relative_to(prefix)}": path
        for path in sorted(prefix.rglob("*"))
        if path.is_file()
    }
    files = {name: path.read_bytes() for name, path in paths.items()}
    tag = f"py3-none-{platform_tag(list(files.values()))}"
    about = f"{stem}.dist-info"
    files[f"{about}/METADATA"] = metadata()
    files[f"{about}/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: runnel_build\nRoot-Is-Purelib: false\nTag: {tag}\n"
    ).encode()
    records = "".join(record(name, data) for name, data in files.items())
    files[f"{about}/RECORD"] = f"{records}{about}/RECORD,,\n".encode()

    wheel = directory / f"{stem}-{tag}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            is_executable = name in paths and paths[name].stat().st_mode & stat.S_IXUSR
            entry.external_attr = (stat.S_IFREG | (0o755 if is_executable else 0o644)) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    with installation() as prefix:
        return write_wheel(prefix, Path(wheel_directory)).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    stem = f"{NAME}-{version()}"
    path = Path(sdist_directory, f"{stem}.tar.gz").resolve()
    with tempfile.TemporaryDirectory() as directory:
        information = Path(directory, "PKG-INFO")
        information.write_bytes(metadata())
        command = ["git", "archive", f"--prefix={stem}/", f"--add-file={information}", "-o"]
        subprocess.run([*command, str(path), "HEAD"], cwd=SOURCES, check=True)
    return path.name


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: runnel_build.py DIRECTORY")
    directory = Path(sys.argv[1])
    directory.mkdir(parents=True, exist_ok=True)
    with installation() as prefix:
        print(write_tarball(prefix, directory))
        print(write_wheel(prefix, directory))


if __name__ == "__main__":
    main()
