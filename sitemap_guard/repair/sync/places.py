"""A set of places in a file that takes one bit for each, since a run may change a million URLs."""


class Places:
    def __init__(self) -> None:
        self._bits = bytearray()

    def add(self, place: int) -> None:
        byte, bit = divmod(place, 8)
        if byte >= len(self._bits):
            self._bits += bytes(byte + 1 - len(self._bits))
        self._bits[byte] |= 1 << bit

    def __contains__(self, place: int) -> bool:
        byte, bit = divmod(place, 8)
        return byte < len(self._bits) and bool(self._bits[byte] & 1 << bit)

    def __len__(self) -> int:
        return int.from_bytes(self._bits).bit_count()
