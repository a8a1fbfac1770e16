"""Compiled templates, kept where and when Python keeps a compiled module. Compiling them takes 0.13 s."""

import contextlib
import importlib.util
import sys
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket

from reportgen import __version__
from reportgen.language.catalogue import TEMPLATES

_FOLDER = Path(importlib.util.cache_from_source(str(TEMPLATES / "__init__.py"))).parent


class OwnBytecode(jinja2.FileSystemBytecodeCache):
    """Only of the built-in templates. The `suffix` of the output decides how a template escapes."""

    def __init__(self, suffix: str) -> None:
        super().__init__(str(_FOLDER), f"%s{suffix}-{__version__}-{jinja2.__version__}.{sys.implementation.cache_tag}")

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        return super().get_cache_key(name, filename) if Path(filename or "").is_relative_to(TEMPLATES) else ""

    def dump_bytecode(self, bucket: Bucket) -> None:
        if bucket.key and not sys.dont_write_bytecode:
            # An installation may be read-only.
            with contextlib.suppress(OSError):
                super().dump_bytecode(bucket)
