"""Memory sizes, which wgpu does not give, from Vulkan's loader. The offsets are those of vulkan_core.h."""

import ctypes
import struct
import sys

from advisor.machine.records import pci_id

_INSTANCE_CREATE_INFO = struct.pack("I60x", 1)
_MAX_DEVICES = 64
_DEVICE_LOCAL = 1


def memory_sizes() -> dict[tuple[str, str], int]:
    """The bytes of each device's largest heap of its own, by PCI id and name. Empty without Vulkan."""
    try:
        vulkan = ctypes.CDLL("vulkan-1.dll" if sys.platform == "win32" else "libvulkan.so.1")
    except OSError:
        return {}
    instance = ctypes.c_void_p()
    if vulkan.vkCreateInstance(ctypes.create_string_buffer(_INSTANCE_CREATE_INFO), None, ctypes.byref(instance)):
        return {}
    count, devices = ctypes.c_uint32(_MAX_DEVICES), (ctypes.c_void_p * _MAX_DEVICES)()
    failed = vulkan.vkEnumeratePhysicalDevices(instance, ctypes.byref(count), devices) < 0
    sizes = {}
    for device in map(ctypes.c_void_p, [] if failed else devices[: count.value]):
        properties, memory = ctypes.create_string_buffer(824), ctypes.create_string_buffer(520)
        vulkan.vkGetPhysicalDeviceProperties(device, properties)
        vulkan.vkGetPhysicalDeviceMemoryProperties(device, memory)
        vendor_id, device_id, name = struct.unpack_from("II4x256s", properties, 8)
        heaps = list(struct.iter_unpack("QI4x", memory.raw[264:]))[: struct.unpack_from("I", memory, 260)[0]]
        key = pci_id(vendor_id, device_id), name.split(b"\0")[0].decode(errors="replace")
        sizes[key] = max((size for size, flags in heaps if flags & _DEVICE_LOCAL), default=0)
    vulkan.vkDestroyInstance(instance, None)
    return sizes
