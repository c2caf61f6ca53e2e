"""Opens a file with FFmpeg, safely, and finds its video track or says why there is none."""

import errno
import io
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import BinaryIO, Self

import av
from av.container import Flags, InputContainer
from av.stream import Discard, Disposition

from annotator.video import limits, signatures
from annotator.video.errors import VideoRefused

# These demuxers read other files or the network, or draw text as pictures.
_BARRED_FORMATS = {
    *("concat", "dash", "hls", "imf", "lavfi", "rtp", "rtsp", "sap", "sdp", "vobsub", "webm_dash_manifest"),
    *("avisynth", "vapoursynth", "image2", "adf", "bin", "idf", "tty", "xbin"),
}
_OPTIONS = {
    "format_whitelist": ",".join(sorted(av.formats_available - _BARRED_FORMATS)),
    # The file itself is read through Python, so FFmpeg needs no protocol and can open nothing else.
    "protocol_whitelist": "none",
    # Show every MP4 tag, since a file with unusual tags must not reach annotators as it is.
    "export_all": "1",
    "export_xmp": "1",
}
# The format is not known until the file is open, and the others have no use for MP4's options.
warnings.filterwarnings("ignore", category=av.error.UnusedOptionWarning)
_NOT_FOOTAGE = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image
_FORMATS_THAT_STATE_LENGTH = {"asf", "avi", "flv", "matroska"}
_PHOTO_BRANDS = {"avif", "heic", "heix", "mif1"}
# A photograph can hold a few pictures: a preview, a depth map, a gain map.
_MOST_PICTURES_IN_A_PHOTO = 4
_PACKETS_TO_COMPARE_TRACKS = 500
_CLOCK_MAY_JUMP = av.format.Flags.ts_discont.value
_INVENT_TIMESTAMPS = Flags.gen_pts.value
_ASSUMED_RATE = Fraction(25)


class _ContentOnly:
    """A file without its name, so that the extension has no say, and with FFmpeg's manner of failing a seek."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.read = file.read
        self.tell = file.tell

    def seek(self, offset: int, whence: int) -> int:
        try:
            self._file.seek(offset, whence)
        except (OSError, ValueError) as error:
            # A damaged header points outside any file. Failing storage must not pass for that.
            if getattr(error, "errno", None) == errno.EIO:
                raise
            return -1
        return self._file.tell()


class Source:
    """A file's video track, read from its start. Closing it leaves the file open."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.size = file.seek(0, io.SEEK_END)
        limits.check_bytes(self.size)
        signatures.check_not_archive(file)
        self.container = _open_container(file)
        try:
            self.tracks = self._moving_tracks()
            self.stream = self._choose_track()
        except VideoRefused:
            self.container.close()
            raise
        for other in self.container.streams:
            if other is not self.stream:
                other.discard = Discard.all
        self.format = self.container.format.name.split(",")[0]
        self.codec = self.stream.codec_context.codec.canonical_name
        self.extradata = self.stream.codec_context.extradata or b""
        self.time_base = _exact(self.stream.time_base) or 1 / _ASSUMED_RATE
        self.pixel_shape = _exact(self.stream.sample_aspect_ratio)
        self.unreadable_tail = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.container.close()

    @property
    def frame_period(self) -> Fraction:
        """The seconds from frame to frame that the file declares. Only for frames that have no timestamp."""
        return 1 / (_exact(self.stream.guessed_rate) or _exact(self.stream.average_rate) or _ASSUMED_RATE)

    @property
    def clock_may_jump(self) -> bool:
        """Whether this is a broadcast format, such as MPEG-TS, whose clock can restart or wrap at any point."""
        return bool(self.container.format.flags & _CLOCK_MAY_JUMP)

    @property
    def fraction_read(self) -> float:
        return min(self.file.tell() / self.size, 1.0)

    @property
    def declared_end_s(self) -> float:
        """When the header says that the pictures end; 0 where it does not, or the length may be the sound's."""
        alone = self.format in _FORMATS_THAT_STATE_LENGTH and len(self.container.streams) == 1
        return self._declared_length_s if alone or self.format == "mov" else 0

    @property
    def _declared_length_s(self) -> float:
        return float((self.stream.duration or 0) * self.time_base or (self.container.duration or 0) / av.time_base)

    def packets(self) -> Iterator[av.Packet]:
        """The track's packets from the current position, as far as they can be read."""
        try:
            yield from (packet for packet in self.container.demux(self.stream) if packet.size)
        except av.FFmpegError:
            self.unreadable_tail = True

    def check_is_footage(self) -> None:
        """Refuse photographs, and videos whose header already breaks a limit. This may consume packets."""
        if self._is_photo():
            raise VideoRefused("The file is a still image, not a video.")
        limits.check_picture(self.stream.codec_context.width, self.stream.codec_context.height)
        if not self.clock_may_jump:
            # Some containers count their length from time 0 rather than from their first frame.
            start_s = max(self.container.start_time or 0, 0) / av.time_base
            limits.check_length(seconds=self._declared_length_s - start_s)

    def _is_photo(self) -> bool:
        if self.format.endswith("_pipe") or self.format in {"ico", "mjpeg"}:
            return not any(islice(self.packets(), _MOST_PICTURES_IN_A_PHOTO, None))
        if self.format in {"gif", "apng"}:
            return not any(islice(self.packets(), 1, None))
        return self.container.metadata.get("major_brand") in _PHOTO_BRANDS

    def _moving_tracks(self) -> list[av.VideoStream]:
        """The video tracks, less cover art, which not every container marks as such."""
        tracks = [track for track in self.container.streams.video if not track.disposition & _NOT_FOOTAGE]
        if len(tracks) < 2:
            return tracks
        packets: Counter[int] = Counter()
        with suppress(av.FFmpegError):
            opening = islice(self.container.demux(tuple(tracks)), _PACKETS_TO_COMPARE_TRACKS)
            packets.update(packet.stream_index for packet in opening if packet.size)
        wanted = {track.index for track in tracks if packets[track.index] > 1} or {track.index for track in tracks}
        self.container.close()
        self.container = _open_container(self.file)
        return [track for track in self.container.streams.video if track.index in wanted]

    def _choose_track(self) -> av.VideoStream:
        if not self.tracks:
            if self.container.streams.audio:
                raise VideoRefused("The file holds only sound, no video.")
            raise VideoRefused(signatures.why_unreadable(self.file))
        decodable = [track for track in self.tracks if track.codec_context is not None]
        if not decodable:
            raise VideoRefused("The video is in a codec that FFmpeg cannot decode. Export it again as H.264.")
        return max(decodable, key=lambda track: track.codec_context.width * track.codec_context.height)


def _exact(ratio: av.AVRational | None) -> Fraction | None:
    return Fraction(ratio.numerator, ratio.denominator) if ratio else None


def _open_container(file: BinaryIO) -> InputContainer:
    file.seek(0)
    try:
        container = av.open(_ContentOnly(file), "r", container_options=_OPTIONS)
    except av.FFmpegError as error:
        raise VideoRefused(signatures.why_unreadable(file)) from error
    # PyAV asks FFmpeg to invent missing timestamps, which puts B-frames in AVI out of order.
    container.flags &= ~_INVENT_TIMESTAMPS
    return container
