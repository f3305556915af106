"""bundle.py PREFIX FOLDER LICENCES copies what the binaries in FOLDER need from a conda PREFIX to FOLDER/lib.

`auditwheel repair` cannot do this: conda-forge's libraries need a newer libstdc++ than old systems have, and it never
bundles that one.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import elf

# Every Linux has these.
HOST_LIBRARIES = re.compile(r"(ld-linux-x86-64|libc|libdl|libgcc_s|libm|libpthread|librt)\.so\.\d+")
# HDF5 links these to read from S3, which voxflow never asks of it. With all that they need, they would double the size.
NETWORK_LIBRARIES = re.compile(r"lib(curl|crypto)\.so\.\d+")
# Packages that give no library, but code or data that is compiled in, or the licence of a library.
ALSO_LICENSED = {
    "clhpp",
    "font-ttf-dejavu-sans-mono",
    "freetype",
    "libboost-headers",
    "nlohmann_json",
    "opencl-headers",
}


def private_name(library: str) -> str:
    """A process loads each name once, so the usual name could get us the host's library, or the host ours."""
    return library.replace("lib", "libvoxflow-", 1)


def find_libraries(binaries: list[Path], source: Path) -> set[str]:
    found: set[str] = set()
    waiting = list(binaries)
    while waiting:
        for name in elf.needed_libraries(waiting.pop()):
            if name not in found and not HOST_LIBRARIES.fullmatch(name):
                found.add(name)
                if not NETWORK_LIBRARIES.fullmatch(name):
                    waiting.append(source / name)
    return found


def write_stand_in(library: Path, users: list[Path], target: Path) -> None:
    """A library that has the functions which `users` take from `library`, and stops the process if one is called."""
    wanted = elf.symbols(library, defined=True) & set().union(*(elf.symbols(user, defined=False) for user in users))
    code = "".join(f"void {name}(void) {{ __builtin_trap(); }}\n" for name in sorted(wanted))
    command = [os.environ["CC"], "-shared", "-fPIC", "-nostdlib", "-xc", "-", "-o", str(target)]
    script = target.with_suffix(".map")
    if library.name.startswith("libcrypto"):
        script.write_text("OPENSSL_3.0.0 { global: *; };")
        command.append(f"-Wl,--version-script={script}")
    subprocess.run(command, input=code, text=True, check=True)
    script.unlink(missing_ok=True)


def forget_prefix(binary: Path, prefix: Path) -> None:
    """Libraries look for drivers and plugins under their prefix, which may be anybody's folder on another machine."""
    text = os.fsencode(prefix)
    pattern = re.escape(text) + rb"[^\0]*"
    binary.write_bytes(re.sub(pattern, lambda m: m[0].replace(text, b"").ljust(len(m[0]), b"\0"), binary.read_bytes()))


def link_privately(binary: Path, libraries: set[str], folder: Path) -> None:
    # Unlike a RUNPATH, an RPATH comes before LD_LIBRARY_PATH.
    options = ["--force-rpath", "--set-rpath", f"$ORIGIN/{os.path.relpath(folder, binary.parent)}"]
    for name in libraries.intersection(elf.needed_libraries(binary)):
        options += ["--replace-needed", name, private_name(name)]
    if binary.parent == folder:
        options += ["--set-soname", binary.name]
    subprocess.run(["patchelf", *options, binary], check=True)


def copy_licences(prefix: Path, libraries: set[str], folder: Path) -> None:
    files = {f"lib/{name}" for name in libraries}
    lines = []
    for record in sorted(prefix.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if package["name"] in ALSO_LICENSED or not files.isdisjoint(package["files"]):
            lines.append(f"{package['name']} {package['version']}: {package['license']}\n")
            texts = Path(package["link"]["source"]) / "info" / "licenses"
            if not texts.parent.is_dir():
                sys.exit(f"conda's cache has lost the licence of {package['name']}; remove {prefix} and run this again")
            if texts.is_dir():
                shutil.copytree(texts, folder / package["name"])
    shutil.copytree(prefix / "share/licenses/libstdc++", folder / "libstdcxx", dirs_exist_ok=True)
    (folder / "packages.txt").write_text("From conda-forge, which has their recipes and sources:\n\n" + "".join(lines))


def bundle(prefix: Path, root: Path, licences: Path) -> None:
    source, folder = prefix / "lib", root / "lib"
    folder.mkdir(exist_ok=True)
    binaries = [path for path in root.rglob("*") if elf.is_elf(path)]
    libraries = find_libraries(binaries, source)
    real = {name for name in libraries if not NETWORK_LIBRARIES.fullmatch(name)}
    binaries += [shutil.copyfile(source / name, folder / private_name(name)) for name in real]
    subprocess.run([os.environ["STRIP"], "--strip-unneeded", *binaries], check=True)
    for name in libraries - real:
        users = [binary for binary in binaries if name in elf.needed_libraries(binary)]
        write_stand_in(source / name, users, folder / private_name(name))
        binaries.append(folder / private_name(name))
    for binary in binaries:
        forget_prefix(binary, prefix)
        elf.keep_cpp_runtime_private(binary)
        link_privately(binary, libraries, folder)
    copy_licences(prefix, real, licences)


if __name__ == "__main__":
    bundle(*map(Path, sys.argv[1:]))
