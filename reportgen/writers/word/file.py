"""A Word file to fill: ours or a firm's template, with the styles, language and page numbers that a report needs."""

import io
import zipfile
from copy import deepcopy
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from reportgen.errors import InputError
from reportgen.writers.colours import Palette
from reportgen.writers.fitting import LINES_ON_A_SHEET

MOST_TEMPLATE_BYTES = 100_000_000
# In millimetres: the sheet's width and height, and its margins at the top, sides and bottom, as in the PDF.
_SHEETS = {"a4": (210, 297, 15, 20, 17), "letter": (215.9, 279.4, 13, 23, 15)}
_BODY_SIZE = 10
# Word sets page one a little looser than the PDF has it, and a firm's font and spacing may be looser still.
_OUR_FILL, _THEIR_FILL = 0.95, 0.8
_TEMPLATE_TYPE, _DOCUMENT_TYPE = (f"wordprocessingml.{kind}.main+xml".encode() for kind in ("template", "document"))


class Style(NamedTuple):
    # Against the body text.
    size: float
    colour: str
    # Of space, in points.
    before: float = 0
    after: float = 0
    bold: bool = False
    keeps_with_next: bool = False
    # In Word's outline, from 0.
    level: int | None = None


# A firm's style of one of these names is kept. Word stores its built-in names in English in every language.
STYLES = {
    "Heading 1": Style(1.9, "ink", 3, 5, bold=True, keeps_with_next=True, level=0),
    "Heading 2": Style(1.45, "ink", 0, 4, bold=True, keeps_with_next=True, level=1),
    "Heading 3": Style(1.08, "ink", 9, 3, bold=True, keeps_with_next=True, level=2),
    "Report Text": Style(1, "ink", 0, 6),
    "Report Lead": Style(1.1, "ink", 0, 6),
    "Report Small": Style(0.86, "grey", 3, 5),
    "Report Question": Style(1, "grey", 18, 1, keeps_with_next=True),
    "Report Part": Style(1, "accent", 6, 0, bold=True, keeps_with_next=True),
    "Report Figure": Style(2, "accent", 2, 0, bold=True),
    "Report Cell": Style(0.94, "ink", 2, 2),
    "Report Close Cell": Style(0.84, "ink", 2, 2),
    "Report Picture": Style(1, "ink", 2, 4),
}


def element(tag: str, **attributes: object) -> Any:
    """Of Word's own namespace."""
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


class WordFile:
    def __init__(self, template: Path | None, paper: str, language: str, colours: Palette) -> None:
        self.document: Any = _emptied(_opened(template)) if template else docx.Document()
        self._is_ours = template is None
        self._section: Any = self.document.sections[0]
        if self._is_ours:
            self.document.styles["Normal"].font.name = "Calibri"
            self.document.styles["Normal"].font.size = Pt(_BODY_SIZE)
        self._set_sheet(paper)
        self.body_size = self._size_of_normal()
        # python-docx would search all styles for each paragraph.
        self.style_ids = {name: self._style(name, style, colours).style_id for name, style in STYLES.items()}
        self._set_language(language)
        self._number_the_pages()

    @property
    def width(self) -> float:
        """Of the text, in points."""
        section = self._section
        return float(section.page_width.pt - section.left_margin.pt - section.right_margin.pt)

    @property
    def lines(self) -> float:
        """How many of the lines that `fitting` counts in fit on a sheet."""
        section, (width, height, top, side, bottom) = self._section, _SHEETS["a4"]
        own_height = section.page_height.mm - abs(section.top_margin.mm) - abs(section.bottom_margin.mm)
        narrower = min(self.width / Mm(width - 2 * side).pt, 1)
        room = own_height / (height - top - bottom) * narrower**0.5 * min(_BODY_SIZE / self.body_size, 1) ** 1.5
        return float(LINES_ON_A_SHEET["a4"] * room * (_OUR_FILL if self._is_ours else _THEIR_FILL))

    def content(self, title: str, created: datetime) -> bytes:
        properties = self.document.core_properties
        properties.title, properties.created, properties.modified = title[:255], created, created
        properties.author = properties.last_modified_by = properties.comments = ""
        self.document.save(written := io.BytesIO())
        return _repacked(zipfile.ZipFile(written))

    def _set_sheet(self, paper: str) -> None:
        width, height, top, side, bottom = _SHEETS[paper]
        lengths = {"page_width": width, "page_height": height, "top_margin": top, "bottom_margin": bottom}
        for name, length in (lengths | {"left_margin": side, "right_margin": side, "footer_distance": 8}).items():
            if self._is_ours or getattr(self._section, name) is None:
                setattr(self._section, name, Mm(length))

    def _size_of_normal(self) -> float:
        styles = self.document.styles.element
        sizes = styles.xpath("w:docDefaults//w:sz/@w:val | w:style[@w:type='paragraph'][@w:default='1']//w:sz/@w:val")
        return float(sizes[-1]) / 2 if sizes and sizes[-1].isdecimal() else _BODY_SIZE

    def _style(self, name: str, look: Style, colours: Palette) -> Any:
        styles = self.document.styles
        if name in styles and not self._is_ours:
            return styles[name]
        if name in styles:
            styles[name].delete()
        style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin=look.level is not None)
        style.base_style, style.quick_style = styles.default(WD_STYLE_TYPE.PARAGRAPH), True
        style.font.size, style.font.bold = Pt(round(2 * look.size * self.body_size) / 2), look.bold
        if self._is_ours or look.colour != "ink":
            style.font.color.rgb = RGBColor.from_string(getattr(colours, look.colour)[1:])
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(look.before), Pt(look.after), 1
        spacing.keep_with_next, spacing.first_line_indent = look.keeps_with_next, 0
        if look.level is not None:
            style.element.get_or_add_pPr().append(element("outlineLvl", val=look.level))
        return style

    def _set_language(self, language: str) -> None:
        styles = self.document.styles.element
        if not styles.xpath("w:docDefaults//w:lang"):
            for style_id in self.style_ids.values():
                if not (own := styles.get_by_id(style_id).get_or_add_rPr()).xpath("w:lang"):
                    own.append(element("lang"))
        for stated in styles.xpath(".//w:lang"):
            stated.set(qn("w:val"), language)
        self.document.core_properties.language = language

    def _number_the_pages(self) -> None:
        """Unless the template does."""
        section = self._section
        if any(
            "PAGE" in part._element.xml for part in (section.header, section.footer) if not part.is_linked_to_previous
        ):
            return
        footer = section.footer
        paragraph = footer.paragraphs[0] if footer.is_linked_to_previous else footer.add_paragraph()
        paragraph.style, paragraph.alignment = "Report Small", WD_ALIGN_PARAGRAPH.RIGHT
        for before, field in (("", "PAGE"), (" / ", "NUMPAGES")):
            paragraph.add_run(before)
            paragraph._p.append(holder := element("fldSimple", instr=field))
            holder.append(paragraph.add_run("1")._r)


def _opened(template: Path) -> Any:
    try:
        with zipfile.ZipFile(template) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_TEMPLATE_BYTES:
                raise InputError(f"{template} is over the limit of {MOST_TEMPLATE_BYTES:,} bytes unpacked.")
            return docx.Document(io.BytesIO(_repacked(archive)))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read the Word template {template}: {error.strerror}.") from None
    # A damaged file fails in the zip, the XML or python-docx, each in its own way.
    except Exception:
        raise InputError(
            f"{template} is no Word document. Save it in Word as .docx or .dotx, without macros."
        ) from None


def _repacked(archive: zipfile.ZipFile) -> bytes:
    """As a document rather than a template, and without the time of writing."""
    written = io.BytesIO()
    with zipfile.ZipFile(written, "w") as copy:
        for name in archive.namelist():
            content = archive.read(name)
            if name == "[Content_Types].xml":
                content = content.replace(_TEMPLATE_TYPE, _DOCUMENT_TYPE)
            copy.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return written.getvalue()


def _emptied(document: Any) -> Any:
    """Without the template's own text. Its first section gives the sheet, the header and the footer."""
    body = document.element.body
    sections = body.xpath(".//w:sectPr")
    body[:] = [deepcopy(sections[0]) if sections else element("sectPr")]
    return document
