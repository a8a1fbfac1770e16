"""What WeasyPrint leaves undone for a PDF to be PDF/A and PDF/UA at once, and to look the same in every viewer."""

import io
import struct
from typing import Any

_JPEG_QUALITY = 95
_ACCESSIBLE = b"""\
<rdf:Description rdf:about="" xmlns:pdfuaid="http://www.aiim.org/pdfua/ns/id/" pdfuaid:part="1"/>
<rdf:Description rdf:about="" xmlns:pdfaExtension="http://www.aiim.org/pdfa/ns/extension/"
 xmlns:pdfaSchema="http://www.aiim.org/pdfa/ns/schema#" xmlns:pdfaProperty="http://www.aiim.org/pdfa/ns/property#">
<pdfaExtension:schemas><rdf:Bag><rdf:li rdf:parseType="Resource">
<pdfaSchema:schema>PDF/UA identification</pdfaSchema:schema>
<pdfaSchema:namespaceURI>http://www.aiim.org/pdfua/ns/id/</pdfaSchema:namespaceURI>
<pdfaSchema:prefix>pdfuaid</pdfaSchema:prefix>
<pdfaSchema:property><rdf:Seq><rdf:li rdf:parseType="Resource">
<pdfaProperty:name>part</pdfaProperty:name>
<pdfaProperty:valueType>Integer</pdfaProperty:valueType>
<pdfaProperty:category>internal</pdfaProperty:category>
<pdfaProperty:description>The part of ISO 14289 that the file meets</pdfaProperty:description>
</rdf:li></rdf:Seq></pdfaSchema:property>
</rdf:li></rdf:Bag></pdfaExtension:schemas>
</rdf:Description>
"""
"""PDF/UA's identifier, with the description that PDF/A asks of any metadata that it does not define."""


def repair(_: object, pdf: Any) -> None:
    """Change WeasyPrint's objects in place, just before they are written."""
    # WeasyPrint gives each element inside a link an annotation of its own, which must be in a Link too.
    records: list[Any] = [own for own in pdf.objects if isinstance(own, dict)]
    links = {own.reference for own in records if own.get("Subtype") == "/Link"}
    pointers = {own.reference for own in records if own.get("Obj") in links}
    for element in records:
        if element.get("Type") == "/StructElem" and not pointers.isdisjoint(element["K"]):
            element["S"] = "/Link"
    for stream in pdf.objects:
        entries = getattr(stream, "extra", {})
        if entries.get("Subtype") == "/OpenType":
            stream.stream = [_with_identity_charset(b"".join(stream.stream))]
        elif entries.get("Subtype") == "/Image":
            entries["Interpolate"] = "false"  # ISO 19005-3, 6.2.8
        elif entries.get("Type") == "/Metadata":
            stream.stream = [b"".join(stream.stream).replace(b"</rdf:RDF>", _ACCESSIBLE + b"</rdf:RDF>")]


def _with_identity_charset(font: bytes) -> bytes:
    """The font with each glyph's CID equal to its index.

    WeasyPrint writes indices, which pdf.js, MuPDF and Ghostscript look up as CIDs. In the Chinese fonts the two differ.
    """
    from fontTools.ttLib import TTFont

    parsed = TTFont(io.BytesIO(font), lazy=True)
    if "CFF " not in parsed:
        return font
    top, glyphs = parsed["CFF "].cff.topDictIndex[0].rawDict, parsed["maxp"].numGlyphs
    if "ROS" not in top or glyphs < 2:
        return font
    # One range of CIDs from 1 is never longer than the charset that it overwrites, so no offset moves. Saving the
    # font with fontTools would take half a second.
    charset = struct.pack(">BHH", 2, 1, glyphs - 2) if glyphs > 257 else struct.pack(">BHB", 1, 1, glyphs - 2)
    charset = struct.pack(">BH", 0, 1) if glyphs == 2 else charset
    start = parsed.reader.tables["CFF "].offset + top["charset"]
    return font[:start] + charset + font[start + len(charset) :]


def in_rgb(content: bytes) -> bytes:
    """A CMYK picture in the document's own colour space, sRGB, as PDF/A asks. Anything else stays as it is."""
    from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

    try:
        opened = Image.open(io.BytesIO(content))
    except UnidentifiedImageError:
        return content
    if opened.mode != "CMYK":
        return content
    picture: Any = ImageOps.exif_transpose(opened)
    if profile := opened.info.get("icc_profile"):
        source, target = ImageCms.ImageCmsProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
        picture = ImageCms.profileToProfile(picture, source, target, outputMode="RGB")
    converted = io.BytesIO()
    picture.convert("RGB").save(converted, "JPEG", quality=_JPEG_QUALITY, subsampling=0)
    return converted.getvalue()
