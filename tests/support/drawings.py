"""Saved drawings, as programs other than Qt show them."""

from io import BytesIO

import numpy as np
import pypdfium2
import resvg_py
from PIL import Image
from scipy.ndimage import uniform_filter

from .user import pixels_of


def share_unlike(drawing, image):
    """Of an image, beside a PDF or an SVG. Blurring forgives the edges of letters."""
    if drawing.startswith(b"%PDF"):
        page = pypdfium2.PdfDocument(drawing)[0]
        shown = page.render(scale=image.width() / page.get_width()).to_pil()
    else:
        png = resvg_py.svg_to_bytes(svg_string=drawing.decode(), width=image.width(), dpi=96)
        shown = Image.open(BytesIO(bytes(png)))
    difference = np.array(shown.convert("RGB").resize(image.size().toTuple())) - pixels_of(image)
    blur = image.width() // 110
    return (abs(uniform_filter(difference, (blur, blur, 1))).max(axis=2) > 30).mean()
