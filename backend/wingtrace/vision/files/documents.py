"""Lenses from JSON, YAML and XML: Wingtrace's own, OpenCV's and Gyroflow's; and from MultiCamSelfCal's .rad."""

import json
import re
from typing import Any, Literal
from xml.etree.ElementTree import Element, ParseError

import numpy as np
import yaml
from defusedxml import DefusedXmlException, ElementTree
from numpy.typing import NDArray

from wingtrace.errors import InputError, Question
from wingtrace.tables.names import squash
from wingtrace.tables.table import NotATable
from wingtrace.vision.files.options import LensOptions, ModelOptions, PixelOptions
from wingtrace.vision.lens import Lens

MATRIX = "cam(?:era)?(?:matrix|mtx|mat)|intrinsicmatrix|intrinsics?|mtx|k|m"
TERMS = "dist(ortion)?(coef+(icient)?s?)?|d"
LOOK = re.compile(
    r'(?i)"fx"\s*:|fisheye_params|camera_?matrix|opencv-matrix|"(mtx|K)"\s*:\s*\[|^\s*K11\s*=', re.MULTILINE
)


def is_document(text: str) -> bool:
    return bool(re.match(r"\s*([{<]|%YAML|---)", text) or LOOK.search(text[:100_000]))


def read_document(text: str, options: LensOptions, notes: list[str]) -> dict[str, Lens]:
    """By camera, with the name "" for a file of one lens that it does not name."""
    if re.search(r"(?m)^\s*K11\s*=", text):
        return {"": read_rad(text, options)}
    document = parse(text)
    if isinstance(document, dict):
        if "fisheye_params" in document:
            return {"": _gyroflow(document, notes)}
        if isinstance(document.get("cameras"), list):
            return {camera["name"]: Lens.model_validate(camera["lens"]) for camera in document["cameras"]}
        if lenses := _lenses(document, options):
            return lenses
        named = {str(name): _lenses(one, options) for name, one in document.items() if isinstance(one, dict)}
        if lenses := {f"{name} {end}".strip(): one for name, found in named.items() for end, one in found.items()}:
            return lenses
    raise NotATable("it holds no lens. Give a lenses.json, or a calibration from OpenCV, Gyroflow or Argus.")


def read_rad(text: str, options: PixelOptions, size: tuple[int, int] | tuple[None, None] = (None, None)) -> Lens:
    values = dict(re.findall(r"(?m)^\s*(\w+)\s*=\s*([^\s;]+)", text))
    fx, fy, cx, cy, *terms = (float(values[key]) for key in ("K11", "K22", "K13", "K23", "kc1", "kc2", "kc3", "kc4"))
    width, height = options.known("width", size[0]), options.known("height", size[1])
    return Lens(width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy, distortion=tuple(terms))


def parse(text: str) -> Any:
    try:
        if text.lstrip().startswith("{"):
            return json.loads(text)
        if text.lstrip().startswith("<"):
            return _from_xml(ElementTree.fromstring(text.strip()))
        # OpenCV's first line and its "key:value" are not YAML. Without anchors, a small file cannot expand.
        plain = re.sub(r"(?m)^%YAML.*|!!opencv-\S+|[&*](?=\w)", "", text.replace("\xa0", " "))
        return yaml.safe_load(re.sub(r"(?<=[A-Za-z]):(?=[\d\[-])", ": ", plain))
    except (ValueError, ParseError, DefusedXmlException, yaml.YAMLError, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"it is cut short or damaged ({cause:.120}). Save or copy it again.") from error


def _from_xml(element: Element) -> Any:
    if len(element):
        return {child.tag: _from_xml(child) for child in element}
    cells = (element.text or "").split()
    return cells[0] if len(cells) == 1 else cells


def cells(value: Any) -> NDArray[np.object_]:
    """Of a matrix, however it is written."""
    value = value["data"] if isinstance(value, dict) else value
    return np.array(value.split() if isinstance(value, str) else value, object).ravel()


def flat(value: Any) -> list[float]:
    return [float(cell) for cell in cells(value)]


def _lenses(document: dict[str, Any], options: LensOptions) -> dict[str, Lens]:
    if "fx" in document and "width" in document:
        terms = tuple(document.get("distortion", ()))
        loose = [key for key in document if key != "distortion" and re.fullmatch(f"[kp][1-6]|{TERMS}", squash(key))]
        if loose:
            raise InputError(f"it has '{loose[0]}'. Give the terms as one list, called distortion.")
        return {"": _checked(Lens.model_validate(document | {"model": _model(document, terms, options)}))}
    keys = {squash(str(key)): value for key, value in document.items()}
    lenses = {}
    for key, value in keys.items():
        found = re.fullmatch(rf"(?:{MATRIX})(\d*|left|right|l|r)", key)
        if not found or not isinstance(value, dict | list) or len(matrix := flat(value)) != 9:
            continue
        given = next((one for name, one in keys.items() if re.fullmatch(f"(?:{TERMS}){found[1]}", name)), None)
        lenses[found[1]] = opencv_lens(matrix, given, keys, stated_size(keys), options)
    return lenses


def stated_size(keys: dict[str, Any]) -> tuple[float, float]:
    """0 for a side that it does not give."""
    names = ("imagesize", "imgsize", "framesize", "resolution", "size", "dim")
    size = next((found for name in names if name in keys and len(found := flat(keys[name])) > 1), [0, 0])
    return (
        float(keys.get("imagewidth", keys.get("width", size[0]))),
        float(keys.get("imageheight", keys.get("height", size[1]))),
    )


def opencv_lens(
    matrix: list[float], given: Any, keys: dict[str, Any], size: tuple[float, float], options: ModelOptions
) -> Lens:
    """`given` holds the distortion terms, and `keys` may say of which model."""
    if given is None:
        raise InputError("it has a camera matrix but no distortion_coefficients. Add them, as zeros if it has none.")
    width, height, terms = options.known("width", size[0]), options.known("height", size[1]), tuple(flat(given))
    return _lens(_model(keys, terms, options), width, height, matrix, terms)


def _model(keys: dict[str, Any], terms: tuple[float, ...], options: ModelOptions) -> Literal["pinhole", "fisheye"]:
    stated = " ".join(str(keys.get(key, "")) for key in ("model", "distortionmodel", "cameramodel")).lower()
    flag = str(keys.get("fisheyemodel", keys.get("fisheye"))).lower()
    if "xi" in keys:
        raise InputError("it is of OpenCV's omnidirectional model, which is not read. Use calibrate-lens.")
    if re.search("fisheye|equidistant|kannala", stated) or flag in ("1", "true"):
        return "fisheye"
    if re.search("pinhole|plumb|rational|radtan", stated) or flag in ("0", "false") or len(terms) != 4:
        return "pinhole"
    if options.model is None:
        raise Question(
            "it has four distortion terms, and does not say of which model.",
            "model",
            {"pinhole": "k1, k2, p1, p2, from calibrateCamera", "fisheye": "k1 to k4, from fisheye.calibrate"},
        )
    return options.model


def _lens(
    model: Literal["pinhole", "fisheye"], width: int, height: int, matrix: list[float], terms: tuple[float, ...]
) -> Lens:
    if matrix[6] or matrix[7]:  # by columns, as MATLAB writes it
        matrix = np.reshape(matrix, (3, 3)).T.ravel().tolist()
    fx, skew, cx, _, fy, cy = matrix[:6]
    if any(terms[8:]) or abs(skew) > 1e-3 * abs(fx):
        raise InputError("it has skew, thin-prism or tilt terms, which are not read. Calibrate without them.")
    return _checked(Lens(model=model, width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy, distortion=terms[:8]))


def _checked(lens: Lens) -> Lens:
    if lens.model == "fisheye" and any(lens.distortion[4:]):
        raise InputError(f"it has {len(lens.distortion)} distortion terms, and a fisheye has four. Check its model.")
    return lens


def _gyroflow(document: dict[str, Any], notes: list[str]) -> Lens:
    stretched = any(document.get(f"input_{way}_stretch") not in (None, 0, 1) for way in ("horizontal", "vertical"))
    if stretched or document.get("digital_lens"):
        raise InputError(
            "it is of a stretched picture, such as SuperView or HyperView, which no lens model fits. Film in Wide or "
            "Linear, and give that profile."
        )
    model = document.get("distortion_model") or "opencv_fisheye"
    if model not in ("opencv_fisheye", "opencv_standard"):
        raise InputError(f"its model, {model}, is not read. Calibrate the lens from a board with calibrate-lens.")
    label = " ".join(str(document.get(key, "")) for key in ("name", "note", "identifier", "camera_setting"))
    if re.search(r"(?i)eis-(y|on)|(?<!no[- ])hypersmooth(?![- ]off)", label):
        notes.append(
            f"{document.get('name', 'This profile')} was made with stabilisation on. Such video cannot give 3D "
            "positions, and the profile does not fit video without it."
        )
    size, numbers = document["calib_dimension"], document["fisheye_params"]
    lens = _lens(
        "fisheye" if model == "opencv_fisheye" else "pinhole",
        size["w"],
        size["h"],
        flat(numbers["camera_matrix"]),
        tuple(flat(numbers["distortion_coeffs"])),
    )
    return lens.model_copy(update={"readout_s": abs(document.get("frame_readout_time") or 0) / 1000 or None})
