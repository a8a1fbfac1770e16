"""Matplotlib's SVG, made fit to stand inside a page."""

import re

_FONT = "'Report Sans','Report Han',sans-serif"


def tidy(svg: str) -> str:
    """With our fonts, and with no prologue, no style rule and no ids that other figures repeat."""
    svg = re.sub(r"<defs>\s*<style.*?</defs>", "", svg[svg.index("<svg") :], count=1, flags=re.DOTALL)
    svg = re.sub(r'<g id="[a-z\d]+_\d+">\s*(<(?:path|text)[^>]*(?:/>|>[^<]*</text>))\s*</g>', r"\1", svg)
    return re.sub(r"<[^>]+>", lambda tag: _tidy_tag(tag[0]), svg).replace("<svg", '<svg stroke-linejoin="round"', 1)


def _tidy_tag(tag: str) -> str:
    if tag.startswith("<text"):
        return re.sub(r'font-family: [^;"]+', f"font-family: {_FONT}", tag)
    return re.sub(r"(\.\d\d)\d+(?= )", r"\1", re.sub(r' id="[a-z\d]+_\d+"', "", " ".join(tag.split())))
