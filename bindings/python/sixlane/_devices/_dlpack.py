"""DLPack's structures, as a capsule holds them."""

import ctypes

CUDA, CUDA_MANAGED = 2, 13

_READ_ONLY = 1

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Tensor(ctypes.Structure):
    """DLTensor, with its device and its type written out. The strides count items."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("type_code", ctypes.c_uint8),
        ("type_bits", ctypes.c_uint8),
        ("type_lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )

    def type_name(self) -> str:
        """Return the type of the items, as NumPy would name it."""
        kinds = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}
        lanes = f"x{self.type_lanes}" if self.type_lanes != 1 else ""
        return f"{kinds.get(self.type_code, 'bits')}{self.type_bits}{lanes}"


class _VersionedTensor(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", Tensor),
    )


def open_capsule(capsule: object) -> tuple[Tensor, bool]:
    """Return the tensor in a capsule, which still owns it, and whether it is writable."""
    name = _capsule_name(capsule)
    address = _capsule_pointer(capsule, name)
    if name == b"dltensor":
        return Tensor.from_address(address), True
    if name != b"dltensor_versioned" or ctypes.c_uint32.from_address(address).value != 1:
        raise BufferError(f"{capsule!r} holds no tensor of DLPack 0 or 1")
    versioned = _VersionedTensor.from_address(address)
    return versioned.tensor, not versioned.flags & _READ_ONLY
