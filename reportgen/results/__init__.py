from reportgen.results.inputs import Design, InputFile, Note, PositiveReason, ScoreKind

__all__ = ["Design", "InputFile", "Note", "PositiveReason", "ScoreKind"]
