"""Fills the GPU's memory with patterns, and reads them back."""

import numpy as np

from advisor.machine.engines import network
from advisor.machine.engines.gpu import BLOCK_GROUP_BYTES, Buffer, Gpu
from advisor.machine.messages import report

_BLOCK_BYTES = 128 * 2**20
_BLOCKS_AT_ONCE = 4


class MemoryTest:
    def __init__(self, gpu: Gpu, wanted_bytes: int) -> None:
        self._gpu, self._wrong = gpu, gpu.buffer(4)
        self.blocks: list[Buffer] = []
        size = min(_BLOCK_BYTES, gpu.largest_buffer_bytes, wanted_bytes) // BLOCK_GROUP_BYTES * BLOCK_GROUP_BYTES
        try:
            while size and (len(self.blocks) + 1) * size <= wanted_bytes:
                self.blocks.append(gpu.buffer(size))
                report("alive")
        except MemoryError:  # less was free than was said; leave the driver some room, and test the rest
            for block in self.blocks[-2:]:
                block.destroy()
            del self.blocks[-2:]

    @property
    def size_bytes(self) -> int:
        return sum(block.size for block in self.blocks)

    def fill(self, number: int) -> None:
        """An odd pass inverts the one before, so that every bit has held both values."""
        self._sweep("fill", number)

    def verify(self, number: int) -> int:
        """How many words have been wrong so far. Every block is filled before any is read, so no cache helps."""
        self._sweep("verify", number, self._wrong)
        return int(self._gpu.read(self._wrong, np.uint32)[0])

    def _sweep(self, job: str, number: int, *more: Buffer) -> None:
        keys = network.mix(np.arange(len(self.blocks), dtype=np.uint32) + np.uint32((number // 2 << 16) % 2**32))
        patterns = (self._gpu.uniform("2I", int(key), 0xFFFFFFFF * (number % 2)) for key in keys)
        work = [self._gpu.block_kernel(job, *pair, *more) for pair in zip(patterns, self.blocks, strict=True)]
        for start in range(0, len(work), _BLOCKS_AT_ONCE):
            self._gpu.run(work[start : start + _BLOCKS_AT_ONCE])
            report("alive")
