"""The parameters, points and analog channels of a .c3d file, in the file's own units."""

import io
import math
from itertools import count, takewhile

import c3d
import numpy as np
from c3d.c3d import DEC_to_IEEE_BYTES

BLOCK_BYTES = 512
WORD = 2**16  # the header counts frames in 16 bits


class C3dFile(c3d.Reader):
    """The header gives the layout, and the parameters its meaning. A fault is a ValueError."""

    def __init__(self, raw: bytes) -> None:
        super().__init__(io.BytesIO(raw))
        header = self.header
        channels = int(self.number("ANALOG:USED"))
        self.samples = header.analog_count // channels if channels else header.analog_per_frame
        self.rate_hz = self._rate_hz()
        words, self.first = self._frames(raw[(header.data_block - 1) * BLOCK_BYTES :])
        points = words[:, : 4 * header.point_count].reshape(len(words), -1, 4)
        scale = self.number("POINT:SCALE") or header.scale_factor
        self.points = np.where(points[..., 3:] < 0, np.nan, points[..., :3])  # by the residual
        self.points *= scale if header.scale_factor > 0 else 1  # (frame, point, axis)
        analog = words[:, 4 * header.point_count :]
        self.analog = self._scaled(analog.reshape(len(words) * max(self.samples, 1), -1))

    def numbers(self, key: str) -> np.ndarray:
        """A parameter's values, with its last dimension first; none if it is absent."""
        if (found := self.get(key)) is None or not found.bytes or found.bytes_per_element < 0:
            return np.zeros(0)
        found.dimensions = found.dimensions or [1]
        return np.array(
            found.float_array if found.bytes_per_element > 2 else found.int_array, float
        )

    def number(self, key: str) -> float:
        """A parameter's first value, or zero."""
        return float(self.numbers(key).ravel()[:1].sum())

    def texts(self, key: str) -> list[str]:
        """A parameter's strings. Past 255 of them, LABELS goes on in LABELS2, LABELS3, …"""
        parts = takewhile(bool, (self.get(f"{key}{n if n > 1 else ''}") for n in count(1)))
        return [str(text).strip(" \0") for part in parts for text in part.string_array.ravel()]

    def _check_metadata(self) -> None:
        """Replaces the library's assertions, which refuse rounded rates and files of no markers."""

    def _rate_hz(self) -> float:
        analog_hz = self.number("ANALOG:RATE") if self.header.analog_count else 0
        implied_hz = analog_hz / max(self.samples, 1)
        rate_hz = self.number("POINT:RATE") or float(self.header.frame_rate) or implied_hz
        if not 0 < rate_hz < math.inf:
            raise ValueError("neither POINT:RATE nor ANALOG:RATE gives a rate")
        if analog_hz and not math.isclose(implied_hz, rate_hz, rel_tol=0.01):
            layout = f"{self.samples} samples in each of {rate_hz:g} frames a second"
            raise ValueError(f"ANALOG:RATE is {analog_hz:g} Hz, but the file holds {layout}")
        return rate_hz

    def _frames(self, data: bytes) -> tuple[np.ndarray, int]:
        """A row of numbers for each frame, and the number of the first."""
        header, order = self.header, ">" if self.proc_type == "MIPS" else "<"
        kind = np.dtype(order + ("f4" if header.scale_factor < 0 else "i2"))
        frame_bytes = (4 * header.point_count + header.analog_count) * kind.itemsize
        if not frame_bytes:
            raise ValueError("it has neither markers nor analog channels")
        # Zeros pad the last block, and are no frames
        held = min(math.ceil(len(data.rstrip(b"\0")) / frame_bytes), len(data) // frame_bytes)
        first, frames = self._span(held)
        if frames < 1:
            raise ValueError("it has no frames")
        if len(data) < frames * frame_bytes:
            raise ValueError(f"cut off after {len(data) // frame_bytes} of {frames} frames")
        is_disputed = self.number("POINT:USED") not in (0, header.point_count) or (
            self.number("ANALOG:USED") and self.number("ANALOG:RATE") and not header.analog_count
        )
        if is_disputed and held > frames:
            raise ValueError("its header disagrees with POINT:USED or ANALOG:USED, and its size")
        data = data[: frames * frame_bytes]
        is_dec_float = self.proc_type == "DEC" and kind.kind == "f"
        words = DEC_to_IEEE_BYTES(data) if is_dec_float else np.frombuffer(data, kind)
        return np.where(np.isfinite(words), words.astype(float), np.nan).reshape(frames, -1), first

    def _span(self, held: int) -> tuple[int, int]:
        """The first frame and the count, which each maker stores elsewhere if the header cannot."""
        first, last = self.header.first_frame, self.header.last_frame
        start, end = (
            int(sum(word % WORD * WORD**i for i, word in enumerate(self.numbers(key).ravel())))
            for key in ("TRIAL:ACTUAL_START_FIELD", "TRIAL:ACTUAL_END_FIELD")
        )
        stated = int(max(self.number("POINT:LONG_FRAMES"), self.number("POINT:FRAMES")))
        if end >= WORD:
            return start, end - start + 1
        if stated >= WORD:
            return first, stated
        return first, max(last - first + 1, held if max(last, held) >= WORD - 1 else 0)

    def _scaled(self, analog: np.ndarray) -> np.ndarray:
        offset, scale = np.zeros(analog.shape[1]), np.ones(analog.shape[1])
        for values, key in ((offset, "ANALOG:OFFSET"), (scale, "ANALOG:SCALE")):
            given = np.append(self.numbers(key), self.numbers(f"{key}2"))[: len(values)]
            values[: len(given)] = given
        if self.texts("ANALOG:FORMAT") == ["UNSIGNED"]:
            offset %= WORD
            analog = analog % WORD if self.header.scale_factor > 0 else analog
        return np.asarray((analog - offset) * scale * (self.number("ANALOG:GEN_SCALE") or 1))
