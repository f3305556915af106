"""Reads what a program or library needs and defines, and makes the change to it that patchelf cannot."""

import io
import struct
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.hash import ELFHashTable

# Of equal length, so that they fit in place.
PRIVATE_VERSIONS = {"GLIBCXX_": "VOXFCXX_", "CXXABI_": "VOXABI_"}
STB_GLOBAL = 1
STB_GNU_UNIQUE = 10


def is_elf(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(b"\x7fELF")


def parsed(path: Path) -> ELFFile:
    return ELFFile(io.BytesIO(path.read_bytes()))


def needed_libraries(path: Path) -> list[str]:
    return [tag.needed for tag in parsed(path).get_section_by_name(".dynamic").iter_tags("DT_NEEDED")]


def symbols(path: Path, defined: bool) -> set[str]:
    table = parsed(path).get_section_by_name(".dynsym")
    return {symbol.name for symbol in table.iter_symbols() if (symbol["st_shndx"] != "SHN_UNDEF") == defined}


def version_records(elf: ELFFile) -> list[tuple[str, int, int]]:
    """Each symbol version that it needs or defines: the name, its place in .dynstr, and its hash's in the file."""
    records = []
    if needs := elf.get_section_by_name(".gnu.version_r"):
        start = needs["sh_offset"]
        for library, versions in needs.iter_versions():
            place = start + library["vn_aux"]
            for version in versions:
                records.append((version.name, version["vna_name"], place))
                place += version["vna_next"]
            start += library["vn_next"]
    if definitions := elf.get_section_by_name(".gnu.version_d"):
        start = definitions["sh_offset"]
        for definition, names in definitions.iter_versions():
            version = next(names)
            records.append((version.name, version["vda_name"], start + 8))
            start += definition["vd_next"]
    return records


def keep_cpp_runtime_private(path: Path) -> None:
    """Lets the bundled libstdc++ share a process with the host's, which drivers and other Python modules load.

    The dynamic linker binds a symbol only to one of the same version, so ours get versions of their own. It merges
    "unique" symbols across the process whatever their version, so those become ordinary ones.
    """
    elf = parsed(path)
    content = bytearray(path.read_bytes())
    strings = elf.get_section_by_name(".dynstr")["sh_offset"]
    for name, name_place, hash_place in version_records(elf):
        for shared, private in PRIVATE_VERSIONS.items():
            if name.startswith(shared):
                struct.pack_into(f"{len(private)}s", content, strings + name_place, private.encode())
                struct.pack_into("<I", content, hash_place, ELFHashTable.elf_hash(name.replace(shared, private)))

    table = elf.get_section_by_name(".dynsym")
    for place in range(table["sh_offset"] + 4, table["sh_offset"] + table["sh_size"], table["sh_entsize"]):
        if content[place] >> 4 == STB_GNU_UNIQUE:
            content[place] = STB_GLOBAL << 4 | content[place] & 0xF
    path.write_bytes(content)
