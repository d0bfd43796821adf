"""The devices that wgpu can compute on. Run as a module, it lists them, and AMD's cards with them."""

from dataclasses import asdict, replace
from typing import Any

from advisor.machine.messages import report
from advisor.machine.probes import amdgpu, vulkan
from advisor.machine.records import Adapter, gib, pci_id

# Not OpenGL, which hides all GPUs but one.
_BACKENDS = ("Vulkan", "Metal", "D3D12")
_KINDS = {"IntegratedGPU": "integrated", "CPU": "software"}


def list_adapters() -> list[tuple[Adapter, Any]]:
    """Each with wgpu's own object. wgpu lists a device once for each backend, so one backend is taken."""
    import wgpu  # here, so that AMD's cards are reported even if this fails
    from wgpu.backends.wgpu_native.extras import set_instance_extras

    set_instance_extras(backends=["Primary"])
    found = [(_describe(handle.info), handle) for handle in wgpu.gpu.enumerate_adapters_sync()]
    backend = one_backend([adapter for adapter, _ in found])
    return [(adapter, handle) for adapter, handle in found if adapter.backend == backend]


def one_backend(adapters: list[Adapter]) -> str:
    """The one that sees the most kinds of GPU, or failing that a software adapter."""

    def reach(backend: str) -> tuple[int, bool]:
        seen = [adapter for adapter in adapters if adapter.backend == backend]
        return len({adapter.pci_id for adapter in seen if adapter.kind != "software"}), bool(seen)

    return max(_BACKENDS, key=reach)


def _describe(info: Any) -> Adapter:
    kind = _KINDS.get(info["adapter_type"], "dedicated")
    ids = pci_id(info["vendor_id"], info["device_id"])
    return Adapter(info["device"], ids, kind, info["backend_type"], info["description"])


def main() -> None:
    report("amdgpu", gpus=list(amdgpu.list_gpus()))
    adapters = [adapter for adapter, _ in list_adapters()]
    report("adapters", adapters=[asdict(adapter) for adapter in adapters])
    sizes = vulkan.memory_sizes()
    sized = (replace(adapter, memory_gib=gib(sizes.get((adapter.pci_id, adapter.name)))) for adapter in adapters)
    report("adapters", adapters=[asdict(adapter) for adapter in sized])


if __name__ == "__main__":
    main()
