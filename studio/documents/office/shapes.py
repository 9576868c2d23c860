"""Shapes that do not show on their slide or sheet."""

from studio.documents.office.relations import ON, Element


def frame_of(shape: Element) -> Element | None:
    """The element that gives a shape its place and size, if it has its own."""
    return next((found for path in ("{*}xfrm", "*/{*}xfrm") for found in shape.iterfind(path)), None)


def is_hidden(shape: Element, presentation: Element | None = None) -> bool:
    """Whether a shape is switched off or parked beside the slide. Places within a group are not the slide's."""
    if any(about.get("hidden") in ON for about in shape.iterfind("*/{*}cNvPr")):
        return True
    frame = frame_of(shape)
    if frame is None or presentation is None or next(shape.iterancestors("{*}grpSp"), None) is not None:
        return False
    corner, size, slide = frame.find("{*}off"), frame.find("{*}ext"), presentation.find("{*}sldSz")
    if corner is None or size is None or slide is None:
        return False
    return not all(
        -float(size.get(f"c{axis}", 0)) <= float(corner.get(axis, 0)) < float(slide.get(f"c{axis}", 0)) for axis in "xy"
    )
