"""Detects aliasing that addresses do not reveal: a file or shared memory mapped twice, or a store opened twice."""

import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds

from .annotations import Array, NumPyArray
from .host_memory import is_library_allocation
from .stores import is_store

DISJOINT, IDENTICAL, OVERLAPPING = range(3)  # as in Go's stream.Aliasing


def find_aliasing(source: Array, target: Array) -> int:
    """Return how writing `target` can modify `source`, ignoring the overlap that Go detects from their addresses.

    Each is a NumPy array, a CPU tensor or a store. The result is DISJOINT only if they are known to be distinct.
    """
    if is_store(source) and is_store(target):
        return _compare_stores(source, target)
    if is_store(source):
        return _compare_store_with_memory(source, target)
    if is_store(target):
        return _compare_store_with_memory(target, source)
    return _compare_memory(_to_numpy(source), _to_numpy(target))


def has_unique_address(array: Array) -> bool:
    """Return whether NumPy, PyTorch or this library allocated `array`, so that no other mapping aliases it."""
    owner = _get_owner(array)
    if isinstance(owner, np.ndarray):
        return bool(owner.flags.owndata)
    if hasattr(owner, "untyped_storage"):
        storage = owner.untyped_storage()
        return bool(storage.resizable() and not storage.is_shared())
    return is_library_allocation(owner)


def _get_owner(array: Array) -> Any:
    while isinstance(array, np.ndarray) and array.base is not None:
        array = array.base
    return array


def _to_numpy(array: Array) -> NumPyArray:
    return array if isinstance(array, np.ndarray) else np.asarray(array.detach())


class _Mapping(NamedTuple):
    """A line of /proc/self/maps."""

    is_shared: bool
    device: bytes
    inode: int
    path: str
    offset_of_address_zero: int


def _find_mappings(*arrays: NumPyArray) -> list[_Mapping]:
    """Return the mapping that holds the first sample of each array."""
    addresses, mappings = [array.ctypes.data for array in arrays], {}
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        start, stop = (int(bound, 16) for bound in line[: line.index(b" ")].split(b"-"))
        for address in addresses:
            if start <= address < stop:
                _, permissions, offset, device, inode, *path = line.split(maxsplit=5)
                name = os.fsdecode(b"".join(path))
                mappings[address] = _Mapping(
                    permissions.endswith(b"s"), device, int(inode), name, int(offset, 16) - start
                )
    return [mappings[address] for address in addresses]


def _compare_memory(source: NumPyArray, target: NumPyArray) -> int:
    if not (source.size and target.size):
        return DISJOINT
    address_offset = 0  # from an address in target to the address of the same byte in source
    if not (has_unique_address(source) or has_unique_address(target) or _get_owner(source) is _get_owner(target)):
        source_mapping, target_mapping = _find_mappings(source, target)
        if target_mapping.is_shared and (source_mapping.device, source_mapping.inode) == (
            target_mapping.device,
            target_mapping.inode,
        ):
            address_offset = target_mapping.offset_of_address_zero - source_mapping.offset_of_address_zero
    # Go compares the addresses, unless one array needs byte swapping and so is passed as a store or a copy.
    if address_offset == 0 and source.dtype.isnative and target.dtype.isnative:
        return DISJOINT
    (source_low, source_high), (target_low, target_high) = byte_bounds(source), byte_bounds(target)
    if target_high + address_offset <= source_low or source_high <= target_low + address_offset:
        return DISJOINT
    is_same_layout = (source.shape, source.strides, source.itemsize) == (target.shape, target.strides, target.itemsize)
    return IDENTICAL if is_same_layout and source_low == target_low + address_offset else OVERLAPPING


_IN_MEMORY = ""


def _get_store_path(store: Array) -> str | None:
    """Return the real path of the file or directory that holds all of `store`, _IN_MEMORY, or None if unknown."""
    if hasattr(store, "file"):
        if store.is_virtual or store.external or store.file.driver != "sec2":
            return None
        return os.path.realpath(f"/proc/self/fd/{store.file.id.get_vfd_handle()}")
    storage = sys.modules["zarr"].storage
    if isinstance(store.store, storage.MemoryStore):
        return _IN_MEMORY
    if type(store.store).__name__ == "LocalStore":
        return os.path.realpath(Path(store.store.root, store.path))
    return None


def _may_share_files(first: str | None, second: str | None) -> bool:
    if first is None or second is None:
        return True
    if _IN_MEMORY in (first, second):
        return first == second
    return Path(first).is_relative_to(second) or Path(second).is_relative_to(first) or _is_same_file(first, second)


def _is_same_file(first: str, second: str) -> bool:
    """Return whether two paths are hard links or bind mounts of one file. Two deleted files may be the same."""
    try:
        return os.path.samefile(first, second)
    except FileNotFoundError:
        return first.endswith(" (deleted)") and second.endswith(" (deleted)")


def _compare_store_with_memory(store: Array, array: Array) -> int:
    if has_unique_address(array) or 0 in array.shape:
        return DISJOINT
    (mapping,) = _find_mappings(_to_numpy(array))
    is_in_file = mapping.path.startswith("/") and mapping.inode != 0
    return OVERLAPPING if is_in_file and _may_share_files(_get_store_path(store), mapping.path) else DISJOINT


def _compare_stores(source: Array, target: Array) -> int:
    if not _may_share_files(_get_store_path(source), _get_store_path(target)):
        return DISJOINT
    datasets = [store for store in (source, target) if hasattr(store, "file")]
    if source is target:
        return IDENTICAL
    if len(datasets) == 1 or any(dataset.is_virtual or dataset.external for dataset in datasets):
        return OVERLAPPING
    if datasets:
        are_distinct = source.id.fileno == target.id.fileno and source.id != target.id
    else:
        are_distinct = source.store is target.store and source.path != target.path
    return DISJOINT if are_distinct or (source.shape, source.dtype) != (target.shape, target.dtype) else IDENTICAL
