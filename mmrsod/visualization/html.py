"""Helpers for self-contained HTML reports: Jinja2 templates and embedded images."""

import io
from base64 import b64encode
from hashlib import sha256

import jinja2
from markupsafe import Markup
from PIL import Image


def render_template(path: str, /, **variables: object) -> str:
    """Render a Jinja2 template of this package, such as `predict/report.html`.

    Every variable is escaped unless it is `Markup`, because names come from users' files.
    """
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mmrsod", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(path).render(variables)


def img_tag(image: Image.Image | bytes, alt: str, format: str = "png", **options: object) -> Markup:
    """Return an `<img>` element that holds the image as a data URL.

    Args:
        image: A Pillow image, or the bytes of a file that is already in `format`.
        alt: The text for readers who cannot see the image.
        format: `png` or `jpeg`.
        **options: Options of `Image.save`, such as `quality`.
    """
    if isinstance(image, Image.Image):
        buffer = io.BytesIO()
        image.save(buffer, format, **options)
        image = buffer.getvalue()
    return Markup('<img alt="{}" src="{}">').format(alt, data_url(image, format))


def data_url(image: bytes, format: str) -> str:
    """Return the URL that embeds the bytes of a `png` or `jpeg` file."""
    return f"data:image/{format};base64,{b64encode(image).decode()}"


def script_hash(script: str) -> str:
    """Return the source by which a Content Security Policy allows this inline script alone."""
    return f"sha256-{b64encode(sha256(script.encode()).digest()).decode()}"
