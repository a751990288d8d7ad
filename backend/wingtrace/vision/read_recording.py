"""Sorts video files into cameras and chapters, and reads every frame's timestamp. It decodes one frame of each."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

import numpy as np

from wingtrace import limits
from wingtrace.arrays import Floats, Ints
from wingtrace.errors import InputError, listed, reading
from wingtrace.files import move, sha256
from wingtrace.tables.sources import Source
from wingtrace.vision import gopro
from wingtrace.vision.names import natural_order
from wingtrace.vision.recording import Chapter, Footage, RecordingInfo
lazy from wingtrace.vision.decoding import opened

VIDEOS = (".mp4", ".mov", ".m4v", ".mkv", ".avi", ".webm", ".mts", ".wmv")
_CARD_FOLDERS = ("dcim", "gopro")


def is_video(source: Source) -> bool:
    return PurePosixPath(source.name).suffix.lower() in VIDEOS


def read_recording(sources: Sequence[Source], folder: Path, progress: Callable[[float], None]) -> RecordingInfo:
    """A file that was unpacked beside `folder` is moved into it. The others stay where they are."""
    side = [
        one for one in sources if one.name.lower().endswith(gopro.SIDE_FILES) or (one.bundled and not is_video(one))
    ]
    cameras = _sort_into_cameras([one for one in sources if one not in side])
    if not 0 < len(cameras) <= limits.CAMERAS:
        raise InputError(
            f"The files are of {len(cameras)} cameras, and a recording has 1 to {limits.CAMERAS}. Give the video files "
            "of one recording, and the night's others apart."
        )
    folder.mkdir()
    footage = []
    for number, (name, chapters) in enumerate(cameras.items()):
        progress(number / len(cameras))
        footage.append(_read_camera(name, chapters, folder / f"stamps-{number}.npy"))
        for source, chapter in zip(chapters, footage[-1].chapters, strict=True):
            if source.path.parent == folder.parent:
                move(source.path, folder / f"{chapter.sha256}.video")
    hashes = [chapter.sha256 for one in footage for chapter in one.chapters]
    if twins := [c.file for one in footage for c in one.chapters if hashes.count(c.sha256) > 1]:
        raise InputError(f"These are copies of one file: {listed(twins)}. Give each camera's own file, once.")
    notes = [
        f"{one.name} was filmed with stabilisation on, so it cannot give 3D positions."
        for one in footage
        if one.stabilised
    ]
    info = RecordingInfo(cameras=footage, notes=notes)
    (folder / "recording.json").write_text(info.model_dump_json(), encoding="utf-8")
    return info


def _sort_into_cameras(sources: Sequence[Source]) -> dict[str, list[Source]]:
    """A camera is named after its first file, or after its folder if each camera has its own."""
    groups: dict[tuple[str, str], list[tuple[int, Source]]] = defaultdict(list)
    for source in sources:
        series, chapter = gopro.chapter_of(source.name)
        folders = [part for part in PurePosixPath(source.name).parent.parts if not part.lower().endswith(_CARD_FOLDERS)]
        groups[folders[-1] if folders else "", series].append((chapter, source))
    if (
        len(cards := {folder for folder, _ in groups}) > 1
        and min(sum(f == card for f, _ in groups) for card in cards) > 1
    ):
        raise InputError(
            f"Each folder holds several recordings: {listed([' '.join(key) for key in groups])}. Give one "
            f"recording at a time."
        )
    by_folder = len({folder for folder, _ in groups}) == len(groups) > 1
    generic = all(gopro.chapter_of(f"{series}.mp4") != (series, 0) or series.startswith("GOPR") for _, series in groups)
    repeated = len({series for _, series in groups}) < len(groups)
    cameras = {}
    for (folder, series), chapters in groups.items():
        numbers = sorted(number for number, _ in chapters)
        files = [source for _, source in sorted(chapters, key=lambda pair: pair[0])]
        if numbers != list(range(numbers[0], numbers[0] + len(numbers))):
            raise InputError(
                f"{listed([one.name for one in files])}: a chapter is missing or is there twice. Give all the chapters "
                "of a camera, and if two cameras use the same file names, put each one's in a folder of its own."
            )
        name = folder if by_folder and (generic or repeated) else f"{folder} {series}" if repeated else files[0].stem
        cameras[name] = files
    return {name: cameras[name] for name in natural_order(cameras)}


def _read_camera(name: str, sources: Sequence[Source], stamps: Path) -> Footage:
    chapters: list[Chapter] = []
    parts, start = [], 0.0
    for source in sources:
        with reading(source.name):
            footage, pts, times = _read_file(name, source.path)
            if not chapters:
                first = footage
            elif (footage.width, footage.height, round(footage.fps)) != (first.width, first.height, round(first.fps)):
                raise InputError(
                    "its picture or frame rate differs from the chapter before. Give it as another recording."
                )
        chapters.append(
            Chapter(file=PurePosixPath(source.name).name, sha256=sha256(source.path), frames=len(pts), start_s=start)
        )
        parts.append(np.rec.fromarrays([pts, start + times], dtype=[("pts", "i8"), ("time", "f8")]))
        start += footage.duration_s  # the picture's own: a container can claim more
    np.save(stamps, np.concatenate(parts))
    return first.model_copy(update={"chapters": chapters, "frames": sum(map(len, parts)), "duration_s": start})


def _read_file(name: str, path: Path) -> tuple[Footage, Ints, Floats]:
    settings = gopro.header(path)
    with opened(path) as container:
        stream, stamps, telemetry = container.streams.video[0], [], b""
        listed_frames, timed = (
            stream.frames,
            [one for one in container.streams.data if "MET" in one.metadata.get("handler_name", "")],
        )
        packets = 0
        for packet in container.demux(stream, *timed):
            if packet.stream_index != stream.index:
                telemetry = telemetry or bytes(packet)
            elif packet.size:
                packets += 1
                if not packet.is_discard:
                    stamps.append(packet.pts if packet.pts is not None else packet.dts)
        if packets < listed_frames:
            raise InputError(f"it is cut short: it has {packets:,} of its {listed_frames:,} frames. Copy it again.")
        pts = np.unique(np.array([stamp for stamp in stamps if stamp is not None], np.int64))
        if len(stamps) < 2:
            raise InputError("it has one frame at most. Give the whole video.")
        if len(pts) < len(stamps):
            raise InputError("its frames have no timestamps of their own. Give the camera's own file, or an MP4.")
        container.seek(int(pts[0]), stream=stream)
        frame = next(container.decode(stream), None)
        if frame is None or frame.width * frame.height > limits.VIDEO_PIXELS:
            raise InputError(f"its picture cannot be decoded, or has more than {limits.VIDEO_PIXELS:,} pixels.")
        pts = pts[pts >= (frame.pts or 0)]
        times, rotation = (pts - pts[0]) * float(stream.time_base or 0), round(frame.rotation / 90) % 4 * 90
        steps = np.diff(times)
        step = float(steps[steps < 1.5 * np.median(steps)].mean())
        width, height = (frame.height, frame.width) if rotation % 180 else (frame.width, frame.height)
        footage = Footage(
            name=name,
            width=width,
            height=height,
            fps=1 / step,
            frames=len(pts),
            duration_s=float(times[-1]) + step,
            codec=stream.cctx.name,
            rotation=rotation,
            sound=bool(container.streams.audio),
            readout_s=gopro.readout_s(settings) or gopro.readout_s(telemetry),
            stabilised=gopro.is_stabilised(settings) or gopro.is_stabilised(telemetry),
            chapters=[],
        )
    return footage, pts, times
